"""One WebSocket, on a thread of its own, so that arrivals are stamped when they happen.

Reading the socket once a frame would add up to a frame of jitter that the link does not have.
"""

import asyncio
import contextlib
from collections import deque
from threading import Thread
from typing import NamedTuple

from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode

from tileglide_client.address import Address
from tileglide_client.app.clock import now_us
from tileglide_client.dialing import CLOSE_TIMEOUT_S, dial
from tileglide_protocol.limits import MAX_TEXT_BYTES
from tileglide_protocol.text import plain

# With this many messages unread, reading stops and the sender feels it: at most 16 MiB are held.
_MOST_UNREAD = 1024
_UNREAD_POLL_S = 0.01
# Messages that may wait for a server that does not read. Further ones are dropped.
_MOST_UNSENT = 4096


class Opened(NamedTuple):
    """The connection is ready for a login."""


class Received(NamedTuple):
    """A message from the server, with the time at which it arrived."""

    data: bytes
    arrived_us: int


class Closed(NamedTuple):
    """The last event. The reason is plain text."""

    reason: str


class Network:
    """Connects once. Its methods are for the thread that made it."""

    def __init__(self, address: Address, timeout_s: float) -> None:
        self.events: deque[Opened | Received | Closed] = deque()
        """In order, to be taken from the left."""
        self._loop = asyncio.new_event_loop()
        self._unsent: asyncio.Queue[bytes] = asyncio.Queue(_MOST_UNSENT)
        self._close_code = CloseCode.GOING_AWAY
        self._task = self._loop.create_task(self._run(address, timeout_s))
        self._thread = Thread(target=self._serve, name="network", daemon=True)
        self._thread.start()

    def send(self, messages: list[bytes]) -> None:
        """Sends messages, unless the connection has ended."""
        if messages:
            with contextlib.suppress(RuntimeError):
                self._loop.call_soon_threadsafe(self._queue, messages)

    def close(self, *, for_good: bool) -> None:
        """Ends the connection. `for_good` gives up the hero, and waits for that to be said."""
        if for_good:
            self._close_code = CloseCode.NORMAL_CLOSURE
        with contextlib.suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._task.cancel)
        if for_good:
            self._thread.join(2 * CLOSE_TIMEOUT_S)

    def _serve(self) -> None:
        with contextlib.closing(self._loop), contextlib.suppress(asyncio.CancelledError):
            self._loop.run_until_complete(self._task)

    def _queue(self, messages: list[bytes]) -> None:
        with contextlib.suppress(asyncio.QueueFull):
            for message in messages:
                self._unsent.put_nowait(message)

    async def _run(self, address: Address, timeout_s: float) -> None:
        try:
            websocket = await dial(address, timeout_s)
        except ConnectionError as error:
            self.events.append(Closed(str(error)))
            return
        self.events.append(Opened())
        writing = asyncio.create_task(self._write(websocket))
        try:
            self.events.append(await self._read(websocket))
        finally:
            writing.cancel()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(websocket.close(self._close_code), CLOSE_TIMEOUT_S)
            websocket.transport.abort()
            await asyncio.wait([writing])

    async def _read(self, websocket: ClientConnection) -> Closed:
        while True:
            try:
                message = await websocket.recv()
            except ConnectionClosed as closed:
                close = closed.rcvd or closed.sent
                reason = plain(close.reason, MAX_TEXT_BYTES) if close else ""
                return Closed(reason or "the connection was cut")
            if isinstance(message, str):
                return Closed("the server sent text, so it is not a tileglide server")
            self.events.append(Received(message, now_us()))
            while len(self.events) >= _MOST_UNREAD:
                await asyncio.sleep(_UNREAD_POLL_S)

    async def _write(self, websocket: ClientConnection) -> None:
        with contextlib.suppress(ConnectionClosed):
            while True:
                await websocket.send(await self._unsent.get())
