"""One socket, driven from its transport's callbacks, so that nothing ever waits for a client.

What its bytes mean is up to its handler: first an HTTP exchange, and then perhaps a WebSocket.
"""

import asyncio
import contextlib
from collections.abc import Callable
from typing import Protocol, cast

from tileglide_protocol.endpoint import address_text

# All of one read is parsed before a flood can be noticed, so reads are small.
READ_BYTES = 1024
# Time for a farewell to arrive. Closing at once could reset the connection and destroy it.
LINGER_S = 1.0


class Handler(Protocol):
    """Speaks one protocol on a peer's socket."""

    def begin(self) -> None:
        """It has the socket from now on."""

    def receive(self, data: bytes) -> None:
        """Bytes have come."""

    def drained(self) -> None:
        """The socket is no longer congested."""

    def has_more_to_send(self) -> bool:
        """Whether to keep the socket of a client that has finished sending."""

    def lost(self) -> None:
        """The socket has closed. This may be said twice."""


class Peer(asyncio.BufferedProtocol):
    """The host's end of one connection."""

    handler: Handler
    transport: asyncio.Transport

    def __init__(self, ip: str, port: int) -> None:
        self.ip = ip
        self.label = address_text(ip, port)
        """For the log. Behind a trusted proxy, it becomes the client's address."""
        self.congested = False
        self.gone = asyncio.Event()
        self._timer: asyncio.TimerHandle | None = None
        self._buffer = memoryview(bytearray(READ_BYTES))

    def write(self, data: bytes) -> None:
        """Sends bytes. None at all mean the end, as they do in `websockets`."""
        if self.transport.is_closing():
            return
        if data:
            self.transport.write(data)
        elif self.transport.can_write_eof():
            with contextlib.suppress(OSError):  # The client has already gone.
                self.transport.write_eof()
        else:
            self.transport.close()

    def abort_in(self, seconds: float, beforehand: Callable[[], None] = lambda: None) -> None:
        """Sets the socket's one deadline."""

        def abort() -> None:
            beforehand()
            self.transport.abort()

        self.cancel_deadline()
        self._timer = asyncio.get_running_loop().call_later(seconds, abort)

    def linger(self) -> None:
        """Closes soon, whatever the client does."""
        self.abort_in(LINGER_S)

    def cancel_deadline(self) -> None:
        """Lets the socket stay."""
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.handler.begin()

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._buffer

    def buffer_updated(self, nbytes: int) -> None:
        self.handler.receive(bytes(self._buffer[:nbytes]))

    def eof_received(self) -> bool:
        return self.handler.has_more_to_send() and self.transport.can_write_eof()

    def pause_writing(self) -> None:
        self.congested = True

    def resume_writing(self) -> None:
        self.congested = False
        self.handler.drained()

    def connection_lost(self, exc: Exception | None) -> None:
        self.handler.lost()
        self.cancel_deadline()
        self.gone.set()
