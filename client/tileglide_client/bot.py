"""A player with no window, for bots and tests.

async with join("ws://127.0.0.1:8765", "scout") as bot:
    async for replica in bot.ticks():
        bot.hold(InputFlag.RIGHT if bot.hero.tile.x < 30 else 0)
"""

import asyncio
import ssl
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress

from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode as StandardCode

from tileglide_client.address import DEFAULT_URL, Address, read_address
from tileglide_client.app.clock import now_us
from tileglide_client.connection import Connection, RefusedError
from tileglide_client.dialing import check_login_texts, dial
from tileglide_client.reconnect import Reconnection, Retry, Stop
from tileglide_client.replica import Entity, Replica
from tileglide_protocol import limits, ticks
from tileglide_protocol.closing import CloseCode
from tileglide_protocol.commands import ALL_FLAGS, Command, InputFlag, Target, WalkTo
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.game_info import Cue, flags_by_name
from tileglide_protocol.grid import Tile
from tileglide_protocol.messages import Login
from tileglide_protocol.panels import NO_KEY, Bar, Panel
from tileglide_protocol.standard_panels import DIALOGUE, inventory_of, texts_of, values_of
from tileglide_protocol.steps import SUBTICKS
from tileglide_protocol.text import plain

__all__ = ["DEFAULT_URL", "Bot", "ConnectionLostError", "InputFlag", "RefusedError", "join"]

# A server sends every tick, and would itself have given up on a link this slow.
SILENCE_S = 15
_FOR_EVER_S = 1e9
# A login that ends with one of these was answered with a no. Any other ending is a failure.
_REFUSALS = {
    CloseCode.FULL,
    CloseCode.NAME_TAKEN,
    CloseCode.BAD_RECOVERY_CODE,
    CloseCode.KICKED,
    CloseCode.REFUSED,
}


class ConnectionLostError(ConnectionError):
    """The connection has ended. `code` is the server's close code, if it gave one."""

    def __init__(self, message: str, code: int | None = None) -> None:
        super().__init__(message)
        self.code = code


class Bot:
    """One hero, made by `join`. What it is told to do during a tick is sent as that tick ends."""

    def __init__(self, connection: Connection, address: Address, patience_s: float) -> None:
        self.connection = connection
        """The current one: a hand-over or a reconnection replaces it."""
        self.received_bytes = 0
        self.cues: tuple[Cue, ...] = ()
        """The speech and sounds of the newest tick."""
        self.notice: str | None = None
        """The newest notice that the server has sent."""
        self._home = self._address = address
        self._policy = Reconnection(address.url, round(min(patience_s, _FOR_EVER_S) * 1e6))
        self._socket: ClientConnection | None = None
        self._held = self._held_before = self._tapped = 0
        self._click: WalkTo | Target | None = None
        self._command_number = 0

    @property
    def replica(self) -> Replica:
        """What the server has disclosed. A hand-over replaces it."""
        return self.connection.replica

    @property
    def hero(self) -> Entity:
        """The bot's own entity, as of the newest tick."""
        assert self.replica.hero is not None, "`join` waits for the first MAP"
        return self.replica.hero

    @property
    def hud(self) -> dict[str, str | int]:
        """By label, the text of each value and the level of each bar."""
        values = values_of(self.panels).items()
        return {label: each.value if isinstance(each, Bar) else each for label, each in values}

    @property
    def inventory(self) -> dict[str, int]:
        """How many the hero carries of each thing."""
        return inventory_of(self.panels)

    @property
    def panels(self) -> Mapping[str, Panel]:
        """The open panels, by name."""
        return self.replica.panels

    @property
    def token(self) -> bytes:
        """Give this to `join` after a lost connection, to get the same hero."""
        return self.connection.token

    @property
    def url(self) -> str:
        """The process that the bot plays on now."""
        return self._address.url

    @property
    def addresses(self) -> tuple[str, ...]:
        """The URLs of the world's other processes, to `join` if this one is lost."""
        return self.connection.addresses

    def hold(self, flags: int | str = 0, *more: int | str) -> None:
        """Holds these down from now on, and no others. Each is `InputFlag`s or an action's name."""
        self._held = self._flags((flags, *more))

    def press(self, *controls: int | str) -> None:
        """Taps these once, on this tick."""
        self._tapped |= self._flags(controls)

    def say(self, text: str) -> None:
        """Sends a line of chat."""
        if not self.connection.say(text):
            raise ValueError("this game has no chat" if text.strip() else "the line is empty")

    def choose(self, choice: int | str = 0) -> None:
        """Answers the open dialogue, with a choice's text or its index from 0."""
        if (dialogue := self.replica.dialogue) is None:
            raise ValueError("no dialogue is open")
        choices = dialogue.choices or ("Continue",)
        if choice not in (choices if isinstance(choice, str) else range(len(choices))):
            raise ValueError(f"{choice!r} is not one of the choices {list(choices)}")
        index = choices.index(choice) if isinstance(choice, str) else choice
        self.connection.pick((dialogue.keys or (dialogue.dismiss_key,))[index])

    def pick(self, panel: str, row: int | str, text: str = "") -> None:
        """Picks a panel's row, by one of its texts or its index among those that can be picked.

        `text` is what the row's field is to hold.
        """
        rows = [each for each in self._panel(panel).rows if each.key != NO_KEY and each.is_enabled]
        for index, each in enumerate(rows):
            if row == index or row in texts_of(each):
                self.connection.pick(each.key, text)
                return
        offered = [" ".join(texts_of(each)) for each in rows]
        raise ValueError(f"{row!r} is not one of the rows that can be picked: {offered}")

    def dismiss(self, panel: str = DIALOGUE) -> None:
        """Closes the open dialogue without an answer, or else the panel of that name."""
        if (key := self._panel(panel).dismiss_key) == NO_KEY:
            raise ValueError(f"the panel {panel!r} cannot be dismissed")
        self.connection.pick(key)

    def walk_to(self, tile: Tile) -> None:
        """Clicks on the ground. The server finds the way."""
        self._click = WalkTo(Tile(*tile))

    def target(self, entity: Entity) -> None:
        """Clicks on an entity, so that attacks aim at it."""
        self._click = Target(entity.entity_id, entity.generation, entity.tile)

    async def ticks(self) -> AsyncIterator[Replica]:
        """Yields the replica now, and after each tick. The server drops a bot that stops asking.

        It follows a hand-over to another process by itself.
        Raises `ConnectionLostError`, or `ProtocolError` for a bad message.
        """
        while True:
            yield self.replica
            self._end_tick()
            await self._next_map()

    def _flags(self, controls: tuple[int | str, ...]) -> int:
        flags = 0
        for control in controls:
            if isinstance(control, str):
                if control not in (known := flags_by_name(self.replica.game)):
                    raise ValueError(
                        f"no action is named {control!r}: there are {', '.join(known)}"
                    )
                control = known[control]
            elif not 0 <= control <= ALL_FLAGS:
                raise ValueError(f"{control} is not a set of input flags")
            flags |= int(control)
        return flags

    def _panel(self, name: str) -> Panel:
        if name in self.panels:
            return self.panels[name]
        if name == DIALOGUE:
            raise ValueError("no dialogue is open")
        raise ValueError(f"no panel named {name!r} is open: there are {list(self.panels)}")

    def _end_tick(self) -> None:
        held, before, tapped = self._held, self._held_before, self._tapped
        pressed, released = held & ~before | tapped, (before | tapped) & ~held
        self._command_number += 1
        header = self.connection.header  # A bot acts on the newest tick, with no delay.
        seen = ticks.wrap(header.simulation_tick * SUBTICKS) if header else 0
        command = Command(self._command_number, held, pressed, released, self._click, seen)
        self._held_before, self._tapped, self._click = held, 0, None
        self.connection.send(command, now_us())

    async def _next_map(self) -> None:
        while (decision := await self._try_to_read_on()) is not None:
            if self._socket is not None:
                self._socket.transport.abort()  # A proper goodbye would give up the hero.
            self._socket, self.connection = None, self.connection.successor()
            await asyncio.sleep((decision.at_us - now_us()) / 1e6)

    async def _try_to_read_on(self) -> Retry | None:
        """Reads one MAP, or says when to connect again."""
        connection, policy = self.connection, self._policy
        addresses = connection.addresses
        try:
            self._socket = self._socket or await self._dial()
            await self._read_on(self._socket)
        except ConnectionError as error:
            farewell = connection.farewell
            code, reason = farewell or (None, str(error))
            if isinstance(decision := policy.ended(code, reason, now_us()), Retry):
                return decision
            if connection.welcome is None and code in _REFUSALS:
                raise RefusedError(reason) from None
            raise
        if connection.transfer is not None:
            if isinstance(decision := policy.handed_over(connection.transfer.url, now_us()), Stop):
                raise ConnectionLostError(f"a hand-over failed: {decision.reason}")
            return decision
        policy.played(now_us())
        if connection.addresses is not addresses:
            policy.learn(connection.addresses)
        return None

    async def _dial(self) -> ClientConnection:
        try:
            self._address = self._home.leads_to(self._policy.url)
            return await dial(self._address, SILENCE_S)
        except (ValueError, ConnectionError) as error:
            is_first = self._policy.url == self._home.url and not self._command_number
            kind = ConnectionError if is_first else ConnectionLostError
            raise kind(f"cannot connect to {self._policy.url}: {error}") from None

    async def _read_on(self, socket: ClientConnection) -> None:
        """Reports, then reads up to the end of a MAP or a transfer."""
        connection, before = self.connection, self.connection.header
        try:
            async with asyncio.timeout(SILENCE_S):
                # If it has closed, the server's last messages are still to be read, and say why.
                with suppress(ConnectionClosed):
                    for message in connection.outgoing(now_us()):
                        await socket.send(message)
                while connection.header is before and connection.transfer is None:
                    self._take(await socket.recv())
        except ConnectionClosed as closed:
            raise _explain(closed) from None
        except TimeoutError:
            socket.transport.abort()  # A proper goodbye would give up the hero.
            raise ConnectionLostError(f"the server has been silent for {SILENCE_S} s") from None

    def _take(self, message: bytes | str) -> None:
        if isinstance(message, str):
            raise ProtocolError("message", "it is text, not binary")
        self.received_bytes += len(message)
        if commit := self.connection.receive(message):
            self.cues = commit.snapshot.cues
            self.notice = commit.snapshot.notice or self.notice
        elif farewell := self.connection.farewell:
            why = f"the server closed the connection: {farewell.reason}"
            raise ConnectionLostError(why, farewell.code)


@asynccontextmanager
async def join(
    url: str = DEFAULT_URL,
    name: str = "bot",
    *,
    token: bytes = b"",
    tls: ssl.SSLContext | None = None,
    key: bytes = b"",
    credential: str = "",
    recovery_code: str = "",
    room: str = "",
    patience_s: float = 0,
) -> AsyncIterator[Bot]:
    """Connects, and waits for the first tick. Leaving the block takes the hero out of the game.

    Raises `ValueError` for a bad URL, `ConnectionError` if no server answers, and `RefusedError`
    if it says no. `tls` is for a wss:// server whose certificate the system does not trust.
    `key` is 32 secret bytes that own the name and its saved hero; without it the bot is a guest.
    `credential` is for a game that checks who joins. `recovery_code` adds the key to the hero that
    has that code, and `room` is the code of an instance to join. After a lost connection, the bot
    tries for `patience_s` to come back, as a player's client does.
    """
    if len(key) not in (0, limits.KEY_BYTES):
        raise ValueError(f"a key has {limits.KEY_BYTES} bytes, not {len(key)}")
    address = read_address(url)
    address = address._replace(tls=address.tls and (tls or address.tls))
    login = Login(plain(name, limits.MAX_NAME_BYTES), token, key, credential, recovery_code, room)
    check_login_texts(login)
    async with join_with(Connection(login), address, patience_s) as bot:
        yield bot


@asynccontextmanager
async def join_with(
    connection: Connection, address: Address, patience_s: float = 0
) -> AsyncIterator[Bot]:
    """`join`, for the tools, which make the connection themselves."""
    bot = Bot(connection, address, patience_s)
    try:
        await bot._next_map()
        yield bot
    finally:
        if bot._socket is not None:
            await bot._socket.close()


def _explain(closed: ConnectionClosed) -> ConnectionLostError | ProtocolError:
    ours = None if closed.rcvd_then_sent else closed.sent
    if ours and ours.code in (StandardCode.PROTOCOL_ERROR, StandardCode.MESSAGE_TOO_BIG):
        return ProtocolError("message", ours.reason)
    if closed.rcvd is None:
        return ConnectionLostError("the connection was lost")
    reason = plain(closed.rcvd.reason, limits.MAX_TEXT_BYTES) or f"code {closed.rcvd.code}"
    return ConnectionLostError(f"the server closed the connection: {reason}", closed.rcvd.code)
