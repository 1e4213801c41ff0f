"""A player with no window, for bots and tests.

async with join("ws://127.0.0.1:8765", "scout") as bot:
    async for replica in bot.ticks():
        bot.hold(InputFlag.RIGHT if bot.hero.tile.x < 30 else 0)
"""

import asyncio
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode

from tileglide_client.address import DEFAULT_URL, Address, read_address
from tileglide_client.app.clock import now_us
from tileglide_client.connection import Connection, Credentials, RefusedError
from tileglide_client.dialing import dial
from tileglide_client.replica import Entity, Replica
from tileglide_protocol import limits
from tileglide_protocol.commands import ALL_FLAGS, Command, InputFlag, Target, WalkTo
from tileglide_protocol.endpoint import LOGIN_SUBPROTOCOL
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.extensions import DISMISS, Cue, Dialogue, flags_by_name
from tileglide_protocol.grid import Tile
from tileglide_protocol.text import plain

__all__ = ["DEFAULT_URL", "Bot", "ConnectionLostError", "InputFlag", "RefusedError", "join"]

# A server sends every tick, and would itself have given up on a link this slow.
SILENCE_S = 15
# Hand-overs in a row with no tick between them. More than this, and the servers are in a loop.
MAX_HOPS = 8
_GUEST = Credentials()


class ConnectionLostError(ConnectionError):
    """The connection has ended. `code` is the server's close code, if it gave one."""

    def __init__(self, message: str, code: int | None = None) -> None:
        super().__init__(message)
        self.code = code


class Bot:
    """One hero, made by `join`. What it is told to do during a tick is sent as that tick ends."""

    def __init__(self, connection: Connection, address: Address, credentials: Credentials) -> None:
        self.connection = connection
        """The current one: a hand-over replaces it."""
        self.received_bytes = 0
        self.cues: tuple[Cue, ...] = ()
        """The speech and sounds of the newest tick."""
        self.notice: str | None = None
        """The newest that the server has sent."""
        self._address, self._credentials = address, credentials
        self._socket: ClientConnection
        self._held = self._held_before = self._tapped = 0
        self._click: WalkTo | Target | None = None
        self._command_number = 0

    @property
    def replica(self) -> Replica:
        """What the server has disclosed. A hand-over replaces it."""
        return self.connection.replica

    @property
    def hero(self) -> Entity:
        """Its own entity, as of the newest tick."""
        assert self.replica.hero is not None, "`join` waits for the first MAP"
        return self.replica.hero

    @property
    def hud(self) -> dict[str, str | int]:
        """By label, the text of each value and the level of each bar."""
        return {row.label: row.value if row.maximum else row.text for row in self.replica.hud.rows}

    @property
    def inventory(self) -> dict[str, int]:
        """How many it carries of each thing."""
        return {item.name: item.count for item in self.replica.inventory.items}

    @property
    def token(self) -> bytes:
        """Give this to `join` after a lost connection, to get the same hero."""
        return self.connection.token

    @property
    def url(self) -> str:
        """Where it plays now."""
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
        dialogue = self._dialogue()
        choices = dialogue.choices or ("Continue",)
        if choice not in (choices if isinstance(choice, str) else range(len(choices))):
            raise ValueError(f"{choice!r} is not one of the choices {list(choices)}")
        index = choices.index(choice) if isinstance(choice, str) else choice
        self.connection.choose(dialogue.number, index)

    def dismiss(self) -> None:
        """Closes the open dialogue without an answer."""
        self.connection.choose(self._dialogue().number, DISMISS)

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

    def _dialogue(self) -> Dialogue:
        if self.replica.dialogue is None:
            raise ValueError("no dialogue is open")
        return self.replica.dialogue

    def _end_tick(self) -> None:
        held, before, tapped = self._held, self._held_before, self._tapped
        pressed, released = held & ~before | tapped, (before | tapped) & ~held
        self._command_number += 1
        command = Command(self._command_number, held, pressed, released, self._click)
        self._held_before, self._tapped, self._click = held, 0, None
        self.connection.send(command, now_us())

    async def _dial(self) -> None:
        try:
            self._socket = await dial(self._address, SILENCE_S)
        except ConnectionError as error:
            raise ConnectionError(f"cannot connect to {self.url}: {error}") from None
        if self._socket.subprotocol == LOGIN_SUBPROTOCOL:
            self.connection.log_in(self._credentials)

    async def _next_map(self) -> None:
        for _ in range(MAX_HOPS):
            await self._read_on()
            if (transfer := self.connection.transfer) is None:
                return
            self._socket.transport.abort()  # The hero has left it, and a goodbye would take time.
            self.connection = self.connection.successor()
            try:
                self._address = self._address.leads_to(transfer.url)
                await self._dial()
            except (ValueError, ConnectionError) as error:
                raise ConnectionLostError(f"a hand-over failed: {error}") from None
        raise ConnectionLostError(f"it was handed over {MAX_HOPS} times in a row")

    async def _read_on(self) -> None:
        """Reports, then reads up to the end of a MAP or a transfer."""
        connection = self.connection
        try:
            async with asyncio.timeout(SILENCE_S):
                await self._report()
                before = connection.header
                while connection.header is before and connection.transfer is None:
                    if commit := connection.receive(await self._receive()):
                        self.cues = commit.snapshot.cues
                        self.notice = commit.snapshot.notice or self.notice
        except ConnectionClosed as closed:
            raise _explain(closed) from None
        except TimeoutError:
            self._socket.transport.abort()  # A proper goodbye would give up the hero.
            raise ConnectionLostError(f"the server has been silent for {SILENCE_S} s") from None

    async def _report(self) -> None:
        # If it has closed, the server's last messages are still to be read, and may say why.
        with suppress(ConnectionClosed):
            for message in self.connection.outgoing(now_us()):
                await self._socket.send(message)

    async def _receive(self) -> bytes:
        message = await self._socket.recv()
        if isinstance(message, str):
            raise ProtocolError("message", "it is text, not binary")
        self.received_bytes += len(message)
        return message


@asynccontextmanager
async def join(
    url: str = DEFAULT_URL,
    name: str = "bot",
    *,
    token: bytes = b"",
    tls: ssl.SSLContext | None = None,
    key: bytes = b"",
    credential: str = "",
) -> AsyncIterator[Bot]:
    """Connects, and waits for the first tick. Leaving the block takes the hero out of the game.

    Raises `ValueError` for a bad URL, `ConnectionError` if no server answers, and `RefusedError`
    if it says no. `tls` is for a wss:// server whose certificate the system does not trust.
    `key` is 32 secret bytes that own the name and its saved hero; without it the bot is a guest.
    `credential` is for a game that checks who joins.
    """
    if len(key) not in (0, limits.KEY_BYTES):
        raise ValueError(f"a key has {limits.KEY_BYTES} bytes, not {len(key)}")
    if credential != plain(credential, limits.MAX_CREDENTIAL_BYTES):
        raise ValueError(f"a credential is one line of at most {limits.MAX_CREDENTIAL_BYTES} bytes")
    address = read_address(url)
    address = address._replace(tls=address.tls and (tls or address.tls))
    connection = Connection(plain(name, limits.MAX_NAME_BYTES), token)
    async with join_with(connection, address, Credentials(key, credential)) as bot:
        yield bot


@asynccontextmanager
async def join_with(
    connection: Connection, address: Address, credentials: Credentials = _GUEST
) -> AsyncIterator[Bot]:
    """`join`, for the tools, which need a hand on the connection."""
    bot = Bot(connection, address, credentials)
    await bot._dial()
    try:
        await bot._next_map()
        yield bot
    finally:
        await bot._socket.close()


def _explain(closed: ConnectionClosed) -> ConnectionLostError | ProtocolError:
    ours = None if closed.rcvd_then_sent else closed.sent
    if ours and ours.code in (CloseCode.PROTOCOL_ERROR, CloseCode.MESSAGE_TOO_BIG):
        return ProtocolError("message", ours.reason)
    if closed.rcvd is None:
        return ConnectionLostError("the connection was lost")
    reason = plain(closed.rcvd.reason, limits.MAX_TEXT_BYTES) or f"code {closed.rcvd.code}"
    return ConnectionLostError(f"the server closed the connection: {reason}", closed.rcvd.code)
