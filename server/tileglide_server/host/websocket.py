"""A player's WebSocket, on the sans-io protocol of `websockets`.

A message costs no task switch, and every frame is seen and counted.
"""

import contextlib
import logging
import socket
from collections.abc import Iterable, Sequence
from typing import Protocol

from websockets.frames import CloseCode as StandardCode
from websockets.frames import Frame, Opcode
from websockets.server import ServerProtocol

from tileglide_protocol import limits
from tileglide_protocol.bucket import TokenBucket
from tileglide_protocol.closing import CloseCode, Farewell
from tileglide_protocol.text import plain
from tileglide_protocol.wire import encode
from tileglide_server.host.clock import now_us
from tileglide_server.host.framing import binary_frame
from tileglide_server.host.peer import Peer
from tileglide_server.host.tail_probe import TailProbe
from tileglide_server.host.visitors import Visitor

# Pings, pongs and fragments, which the server's core never sees. Keep-alives need far fewer.
_EXTRA_FRAME_INTERVAL_US, _EXTRA_FRAME_BURST = 100_000, 100
# Left to itself, the kernel takes 4 MB for each client that has stopped reading.
KERNEL_BUFFER_BYTES = 128 * 1024
_MAX_REASON_BYTES = 123  # what fits in a close frame
# What was on its way when the connection ended. Nothing more is read.
_MAX_BYTES_AFTER_THE_END = 16 * 1024

# The library would log every connection a second time, and peers' headers as they came.
_library_log = logging.getLogger(f"{__name__}.library")
_library_log.setLevel(logging.WARNING)


def new_protocol() -> ServerProtocol:
    """A parser for one connection, from its request on."""
    return ServerProtocol(
        # A browser hangs up unless a subprotocol that it offers is accepted. A page of any other
        # version must get far enough to be told to upgrade.
        select_subprotocol=lambda _, offered: next(iter(offered), None),
        max_size=limits.MAX_CLIENT_MESSAGE_BYTES,
        logger=_library_log,
    )


class Listener(Protocol):
    """Hears of a WebSocket: `opened`, any number of `received`, and one `ended`."""

    def opened(self, websocket: "WebSocket") -> None: ...

    def received(self, websocket: "WebSocket", message: bytes) -> None: ...

    def ended(
        self, websocket: "WebSocket", farewell: Farewell | None, *, for_good: bool
    ) -> None: ...


class WebSocket:
    """Handles a connection after its upgrade."""

    def __init__(
        self,
        peer: Peer,
        visitor: Visitor,
        protocol: ServerProtocol,
        listener: Listener,
        max_backlog_bytes: int,
    ) -> None:
        self.peer = peer
        self.visitor = visitor
        self._is_open = True  # until either side begins to close
        self._transport = peer.transport
        self._protocol = protocol
        self._listener = listener
        self._max_backlog_bytes = max_backlog_bytes
        self._fragments = b""
        self._extra_frames = TokenBucket(_EXTRA_FRAME_INTERVAL_US, _EXTRA_FRAME_BURST)
        self._largest_send_bytes = 0
        self._late_bytes = 0
        self._tail_probe = TailProbe(self._transport.get_extra_info("socket"), peer.write)

    def send(self, messages: Sequence[bytes]) -> int:
        """Writes binary messages at once, and returns their size with framing."""
        if not self._is_open or self._transport.is_closing():
            return 0
        data = b"".join(map(binary_frame, messages))
        self._transport.write(data)
        self._tail_probe.sent()
        if self.peer.congested:
            self._largest_send_bytes = max(self._largest_send_bytes, len(data))
            backlog_bytes = self._transport.get_write_buffer_size() - self._largest_send_bytes
            if backlog_bytes > self._max_backlog_bytes:
                self._end(Farewell(CloseCode.LAGGING, "the client stopped reading"))
                self._transport.abort()
        return len(data)

    def close(self, farewell: Farewell) -> None:
        """Tells the client why it ends. Whatever the client does, the socket soon closes."""
        if self._is_open:
            message = Farewell(farewell.code, plain(farewell.reason, limits.MAX_TEXT_BYTES))
            self.peer.write(binary_frame(encode(message)))
            self._protocol.fail(farewell.code, plain(farewell.reason, _MAX_REASON_BYTES))
            self._end(farewell)
            self._flush()

    def take(self, frames: Iterable[object]) -> None:
        """Acts on what the library has parsed."""
        for frame in frames:
            if isinstance(frame, Frame) and self._is_open:
                self._take_frame(frame)
        if self._protocol.close_expected():
            self._note_closing()
        self._flush()

    def begin(self) -> None:
        self._flush()
        self.peer.cancel_deadline()
        with contextlib.suppress(OSError):
            connection = self._transport.get_extra_info("socket")
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, KERNEL_BUFFER_BYTES)
        self._listener.opened(self)

    def receive(self, data: bytes) -> None:
        if self._is_open:
            self._protocol.receive_data(data)
            self.take(self._protocol.events_received())
            return
        self._late_bytes += len(data)
        if self._late_bytes > _MAX_BYTES_AFTER_THE_END:
            self._transport.pause_reading()

    def drained(self) -> None:
        self._largest_send_bytes = 0

    def has_more_to_send(self) -> bool:
        return False

    def lost(self) -> None:
        self._end(None)

    def _take_frame(self, frame: Frame) -> None:
        if frame.opcode is Opcode.BINARY and frame.fin:
            self._listener.received(self, bytes(frame.data))
        elif frame.opcode is Opcode.TEXT:
            self.close(Farewell(CloseCode.TEXT_MESSAGE, "messages must be binary"))
        elif not self._extra_frames.take(now_us()):
            self.close(Farewell(CloseCode.POLICY, "too many control frames or fragments"))
        elif frame.opcode in (Opcode.BINARY, Opcode.CONT):
            self._fragments += frame.data
            if frame.fin:
                message, self._fragments = self._fragments, b""
                self._listener.received(self, message)

    def _note_closing(self) -> None:
        """The library has met a close frame, or something that is no frame."""
        received, sent = self._protocol.close_rcvd, self._protocol.close_sent
        if received is not None:
            self._end(None, for_good=received.code == StandardCode.NORMAL_CLOSURE)
        elif sent is not None:
            too_big = sent.code == CloseCode.TOO_BIG
            self._end(
                Farewell(CloseCode.TOO_BIG if too_big else CloseCode.BAD_MESSAGE, sent.reason)
            )

    def _end(self, farewell: Farewell | None, *, for_good: bool = False) -> None:
        if self._is_open:
            self._is_open = False
            self._tail_probe.cancel()
            self.peer.linger()
            self._listener.ended(self, farewell, for_good=for_good)

    def _flush(self) -> None:
        for data in self._protocol.data_to_send():
            self.peer.write(data)
