"""One socket: an HTTP request, and then either a response or a WebSocket.

It drives the sans-io protocol of `websockets` from the transport's callbacks. A message costs no
task switch, every frame is seen and counted, and nothing ever waits for a client.
"""

import asyncio
import contextlib
import logging
import socket
from collections.abc import Sequence
from http import HTTPStatus
from typing import Protocol, cast

from websockets.frames import CloseCode as StandardCode
from websockets.frames import Frame, Opcode
from websockets.http11 import Request, Response
from websockets.server import ServerProtocol

from tileglide_protocol import limits
from tileglide_protocol.closing import CloseCode
from tileglide_protocol.text import plain
from tileglide_server.host.clock import now_us
from tileglide_server.host.framing import binary_frame
from tileglide_server.host.options import HostOptions
from tileglide_server.host.routes import Routes, refusal
from tileglide_server.rate import RateLimit
from tileglide_server.session import Farewell

# All of one read is parsed before a flood can be noticed, so reads are small.
READ_BYTES = 1024
# Room for a browser's cookies and a reverse proxy's additions.
MAX_REQUEST_BYTES = 16 * 1024
# Pings, pongs and fragments, which the server's core never sees. Keep-alives need far fewer.
EXTRA_FRAMES_PER_SECOND = 10
# Time for a farewell to arrive. Closing at once could reset the connection and destroy it.
LINGER_S = 1.0
# Left to itself, the kernel takes 4 MB for each client that has stopped reading.
KERNEL_BUFFER_BYTES = 128 * 1024
_DOWNLOAD_CHUNK_BYTES = 64 * 1024
_MAX_REASON_BYTES = 123  # what fits in a close frame

# The library would log every connection a second time, and peers' headers as they came.
_library_log = logging.getLogger(f"{__name__}.websockets")
_library_log.setLevel(logging.WARNING)


class Listener(Protocol):
    """Hears of a peer's WebSocket: `opened`, any number of `received`, and one `ended`."""

    def opened(self, peer: "Peer") -> None: ...

    def received(self, peer: "Peer", message: bytes) -> None: ...

    def ended(self, peer: "Peer", farewell: Farewell | None, *, for_good: bool) -> None: ...

    def turned_away(self, peer: "Peer", reason: str) -> None:
        """A connection was ended before it became a WebSocket."""


class Peer(asyncio.BufferedProtocol):
    """The host's end of one connection."""

    def __init__(self, address: str, listener: Listener, routes: Routes, options: HostOptions):
        self.address = address
        self.is_open = False
        """Whether this is a WebSocket that neither side has begun to close."""
        self.gone = asyncio.Event()
        self._listener = listener
        self._routes = routes
        self._options = options
        self._websocket = ServerProtocol(
            max_size=limits.MAX_CLIENT_MESSAGE_BYTES, logger=_library_log
        )
        self._transport: asyncio.Transport
        self._timer: asyncio.TimerHandle | None = None
        self._buffer = memoryview(bytearray(READ_BYTES))
        self._allowance_bytes = MAX_REQUEST_BYTES  # of what comes while no WebSocket is open
        self._answered = False
        self._fragments = b""
        self._extra_frames = RateLimit(now_us())
        self._congested = False
        self._largest_send_bytes = 0
        self._download: memoryview | None = None

    def send(self, messages: Sequence[bytes]) -> int:
        """Writes binary messages at once, and returns their size with framing."""
        if not self.is_open or self._transport.is_closing():
            return 0
        data = b"".join(map(binary_frame, messages))
        self._transport.write(data)
        if self._congested:
            self._largest_send_bytes = max(self._largest_send_bytes, len(data))
            backlog_bytes = self._transport.get_write_buffer_size() - self._largest_send_bytes
            if backlog_bytes > self._options.max_backlog_bytes:
                self._end(Farewell(CloseCode.LAGGING, "the client stopped reading"))
                self._transport.abort()
        return len(data)

    def close(self, farewell: Farewell) -> None:
        """Tells a WebSocket why it ends. Whatever the client does, the socket soon closes."""
        if self.is_open:
            self._websocket.fail(farewell.code, plain(farewell.reason, _MAX_REASON_BYTES))
            self._end(farewell)
            self._flush()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.set_write_buffer_limits(
            min(self._options.max_backlog_bytes, _DOWNLOAD_CHUNK_BYTES)
        )
        self._abort_in(self._options.handshake_timeout_s, "its handshake took too long")

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._buffer

    def buffer_updated(self, nbytes: int) -> None:
        if not self.is_open and not self._tolerates(nbytes):
            return
        self._websocket.receive_data(bytes(self._buffer[:nbytes]))
        for event in self._websocket.events_received():
            if isinstance(event, Request):
                self._answer(event)
            elif isinstance(event, Frame) and self.is_open:
                self._take(event)
        if self._websocket.close_expected():
            self._note_closing()
        self._flush()

    def eof_received(self) -> bool:
        # A client that has nothing more to say may still be waiting for its download.
        return self._download is not None and self._transport.can_write_eof()

    def pause_writing(self) -> None:
        self._congested = True

    def resume_writing(self) -> None:
        self._congested = False
        self._largest_send_bytes = 0
        if self._download is not None:
            # A transport may not be closed from inside its own callback.
            asyncio.get_running_loop().call_soon(self._continue_download)

    def connection_lost(self, exc: Exception | None) -> None:
        self._end(None)
        self._cancel_timer()
        self._download = None
        self.gone.set()

    def _tolerates(self, nbytes: int) -> bool:
        """Counts bytes of a request or after the end. Returns whether to parse them."""
        self._allowance_bytes -= nbytes
        if self._allowance_bytes < 0:
            self._transport.pause_reading()
            if not self._answered:
                self._respond(refusal(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE, "too long"))
        return not self._answered

    def _answer(self, request: Request) -> None:
        response = self._routes.answer(request)
        if response is None and self._websocket.close_expected():
            response = refusal(HTTPStatus.BAD_REQUEST, "bad frames came before the handshake")
        response = response or self._websocket.accept(request)
        if response.status_code != HTTPStatus.SWITCHING_PROTOCOLS:
            self._respond(response)
            return
        self._websocket.data_to_send()  # Nothing may go ahead of the response, not even a pong.
        self._websocket.send_response(response)
        self._flush()
        self._answered = self.is_open = True
        self._cancel_timer()
        with contextlib.suppress(OSError):
            connection = self._transport.get_extra_info("socket")
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, KERNEL_BUFFER_BYTES)
        self._listener.opened(self)

    def _respond(self, response: Response) -> None:
        self._answered = True
        self._websocket.data_to_send()
        if response.status_code >= HTTPStatus.BAD_REQUEST:
            why = plain(response.body.decode().partition("\n")[0], limits.MAX_TEXT_BYTES)
            self._listener.turned_away(self, f"{response.status_code} {why}")
        self._download, response.body = memoryview(response.body), b""
        self._transport.write(response.serialize())
        self._continue_download()

    def _continue_download(self) -> None:
        """Writes only as fast as the client reads, so that no image is ever copied whole."""
        while self._download and not self._congested and not self._transport.is_closing():
            self._transport.write(self._download[:_DOWNLOAD_CHUNK_BYTES])
            self._download = self._download[_DOWNLOAD_CHUNK_BYTES:]
        if self._download is None or self._transport.is_closing():
            return
        self._abort_in(self._options.download_timeout_s)
        if not self._download:
            self._download = None
            self._finish_writing()

    def _take(self, frame: Frame) -> None:
        if frame.opcode is Opcode.BINARY and frame.fin:
            self._listener.received(self, bytes(frame.data))
        elif frame.opcode is Opcode.TEXT:
            self.close(Farewell(CloseCode.TEXT_MESSAGE, "messages must be binary"))
        elif self._extra_frames.exceeded(now_us(), EXTRA_FRAMES_PER_SECOND):
            self.close(Farewell(CloseCode.POLICY, "too many control frames or fragments"))
        elif frame.opcode in (Opcode.BINARY, Opcode.CONT):
            self._fragments += frame.data
            if frame.fin:
                message, self._fragments = self._fragments, b""
                self._listener.received(self, message)

    def _note_closing(self) -> None:
        """The library has met a close frame, or something that is not HTTP or WebSocket."""
        received, sent = self._websocket.close_rcvd, self._websocket.close_sent
        if not self._answered:
            self._respond(refusal(HTTPStatus.BAD_REQUEST, "this is not a valid HTTP request"))
        elif received is not None:
            self._end(None, for_good=received.code == StandardCode.NORMAL_CLOSURE)
        elif sent is not None and self.is_open:
            too_big = sent.code == CloseCode.TOO_BIG
            self._end(
                Farewell(CloseCode.TOO_BIG if too_big else CloseCode.BAD_MESSAGE, sent.reason)
            )

    def _end(self, farewell: Farewell | None, *, for_good: bool = False) -> None:
        if self.is_open:
            self.is_open = False
            self._abort_in(LINGER_S)
            self._listener.ended(self, farewell, for_good=for_good)

    def _flush(self) -> None:
        for data in self._websocket.data_to_send():
            if self._transport.is_closing():
                return
            if data:
                self._transport.write(data)
            else:
                self._finish_writing()

    def _finish_writing(self) -> None:
        if self._transport.can_write_eof():
            with contextlib.suppress(OSError):  # The client has already gone.
                self._transport.write_eof()
        else:
            self._transport.close()

    def _abort_in(self, seconds: float, reason: str | None = None) -> None:
        def abort() -> None:
            if reason is not None:
                self._listener.turned_away(self, reason)
            self._transport.abort()

        self._cancel_timer()
        self._timer = asyncio.get_running_loop().call_later(seconds, abort)

    def _cancel_timer(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None
