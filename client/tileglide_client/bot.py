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
from tileglide_client.connection import Connection, RefusedError
from tileglide_client.dialing import dial
from tileglide_client.replica import Entity, Replica
from tileglide_protocol import limits
from tileglide_protocol.commands import Command, InputFlag, Target, WalkTo
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.grid import Tile
from tileglide_protocol.text import plain

__all__ = ["DEFAULT_URL", "Bot", "ConnectionLostError", "InputFlag", "RefusedError", "join"]

# A server sends every tick, and would itself have given up on a link this slow.
SILENCE_S = 15


class ConnectionLostError(ConnectionError):
    """The connection has ended. `code` is the server's close code, if it gave one."""

    def __init__(self, message: str, code: int | None = None) -> None:
        super().__init__(message)
        self.code = code


class Bot:
    """One hero, made by `join`. What it is told to do during a tick is sent as that tick ends."""

    def __init__(self, socket: ClientConnection, connection: Connection) -> None:
        self.replica = connection.replica
        self.received_bytes = 0
        self._socket = socket
        self._connection = connection
        self._held = self._held_before = 0
        self._click: WalkTo | Target | None = None
        self._command_number = 0

    @property
    def hero(self) -> Entity:
        """Its own entity, as of the newest tick."""
        assert self.replica.hero is not None, "`join` waits for the first MAP"
        return self.replica.hero

    @property
    def token(self) -> bytes:
        """Give this to `join` after a lost connection, to get the same hero."""
        assert self._connection.welcome is not None, "`join` waits for the welcome"
        return self._connection.welcome.token

    def hold(self, flags: int) -> None:
        """Holds these `InputFlag`s down from now on, and no others."""
        if not 0 <= flags <= ~InputFlag(0):
            raise ValueError(f"{flags} is not a set of input flags")
        self._held = int(flags)

    def walk_to(self, tile: Tile) -> None:
        """Clicks on the ground. The server finds the way."""
        self._click = WalkTo(Tile(*tile))

    def target(self, entity: Entity) -> None:
        """Clicks on an entity, so that attacks aim at it."""
        self._click = Target(entity.entity_id, entity.generation, entity.tile)

    async def ticks(self) -> AsyncIterator[Replica]:
        """Yields the replica now, and after each tick. The server drops a bot that stops asking.

        Raises `ConnectionLostError`, or `ProtocolError` for a bad message.
        """
        while True:
            yield self.replica
            self._end_tick()
            await self._next_map()

    def _end_tick(self) -> None:
        held, before = self._held, self._held_before
        self._command_number += 1
        command = Command(self._command_number, held, held & ~before, before & ~held, self._click)
        self._held_before, self._click = held, None
        self._connection.send(command, now_us())

    async def _next_map(self) -> None:
        try:
            async with asyncio.timeout(SILENCE_S):
                await self._report()
                before = self._connection.header
                while self._connection.header is before:
                    self._connection.receive(await self._receive())
        except ConnectionClosed as closed:
            raise _explain(closed) from None
        except TimeoutError:
            self._socket.transport.abort()  # A proper goodbye would give up the hero.
            raise ConnectionLostError(f"the server has been silent for {SILENCE_S} s") from None

    async def _report(self) -> None:
        # If it has closed, the server's last messages are still to be read, and may say why.
        with suppress(ConnectionClosed):
            for message in self._connection.outgoing(now_us()):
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
) -> AsyncIterator[Bot]:
    """Connects, and waits for the first tick. Leaving the block takes the hero out of the game.

    Raises `ValueError` for a bad URL, `ConnectionError` if no server answers, and `RefusedError`
    if it says no. `tls` is for a wss:// server whose certificate the system does not trust.
    """
    address = read_address(url)
    address = address._replace(tls=address.tls and (tls or address.tls))
    async with join_with(Connection(plain(name, limits.MAX_NAME_BYTES), token), address) as bot:
        yield bot


@asynccontextmanager
async def join_with(connection: Connection, address: Address) -> AsyncIterator[Bot]:
    """`join`, for the tools, which need a hand on the connection."""
    try:
        socket = await dial(address, SILENCE_S)
    except ConnectionError as error:
        raise ConnectionError(f"cannot connect to {address.url}: {error}") from None
    try:
        bot = Bot(socket, connection)
        await bot._next_map()
        yield bot
    finally:
        await socket.close()


def _explain(closed: ConnectionClosed) -> ConnectionLostError | ProtocolError:
    ours = None if closed.rcvd_then_sent else closed.sent
    if ours and ours.code in (CloseCode.PROTOCOL_ERROR, CloseCode.MESSAGE_TOO_BIG):
        return ProtocolError("message", ours.reason)
    if closed.rcvd is None:
        return ConnectionLostError("the connection was lost")
    reason = plain(closed.rcvd.reason, limits.MAX_TEXT_BYTES) or f"code {closed.rcvd.code}"
    return ConnectionLostError(f"the server closed the connection: {reason}", closed.rcvd.code)
