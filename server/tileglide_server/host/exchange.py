"""A connection's HTTP requests: each gets a response, or is the upgrade to a WebSocket."""

import asyncio
from http import HTTPStatus

from websockets.http11 import Request, Response

from tileglide_protocol import limits
from tileglide_protocol.text import plain
from tileglide_server.host.clock import now_us
from tileglide_server.host.dispatcher import Dispatcher
from tileglide_server.host.options import HostOptions
from tileglide_server.host.peer import Peer
from tileglide_server.host.quotas import Quotas
from tileglide_server.host.routes import Routes, refusal
from tileglide_server.host.visitors import Visitor, identify
from tileglide_server.host.websocket import WebSocket, new_protocol

# Room for a browser's cookies and a reverse proxy's additions.
MAX_REQUEST_BYTES = 16 * 1024
_DOWNLOAD_CHUNK_BYTES = 64 * 1024


class Exchange:
    """Handles a connection until it becomes a WebSocket, or ends."""

    def __init__(
        self,
        peer: Peer,
        routes: Routes,
        dispatcher: Dispatcher,
        quotas: Quotas,
        options: HostOptions,
    ) -> None:
        self._peer = peer
        self._routes = routes
        self._dispatcher = dispatcher
        self._quotas = quotas
        self._options = options
        self._download: memoryview | None = None
        self._expect_a_request()

    def begin(self) -> None:
        peer, options = self._peer, self._options
        peer.transport.set_write_buffer_limits(
            min(options.max_backlog_bytes, _DOWNLOAD_CHUNK_BYTES)
        )
        peer.abort_in(
            options.handshake_timeout_s,
            lambda: self._dispatcher.turned_away(peer, "its handshake took too long"),
        )

    def receive(self, data: bytes) -> None:
        self._received_bytes += len(data)
        if self._received_bytes > MAX_REQUEST_BYTES:
            self._peer.transport.pause_reading()
            if not self._answered:
                self._respond(refusal(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE, "too long"))
        if self._answered:
            return
        self._protocol.receive_data(data)
        events = self._protocol.events_received()
        if self._protocol.close_expected():
            self._respond(refusal(HTTPStatus.BAD_REQUEST, "this is not a valid HTTP request"))
        elif events and isinstance(events[0], Request) and (websocket := self._answer(events[0])):
            websocket.take(events[1:])

    def drained(self) -> None:
        if self._download is not None:
            # A transport may not be closed from inside its own callback.
            asyncio.get_running_loop().call_soon(self._continue_download)

    def has_more_to_send(self) -> bool:
        return self._download is not None

    def lost(self) -> None:
        self._download = None

    def _expect_a_request(self) -> None:
        self._protocol = new_protocol()
        self._received_bytes = 0
        self._answered = self._keeps_alive = False

    def _answer(self, request: Request) -> WebSocket | None:
        peer = self._peer
        scheme = "https" if self._options.certificate else "http"
        visitor = identify(peer.ip, request.headers, self._quotas.trusted_proxies, scheme)
        if visitor.ip != peer.ip:
            peer.label = visitor.ip
        response = self._routes.answer(request, visitor) or self._protocol.accept(request)
        if response.status_code == HTTPStatus.SWITCHING_PROTOCOLS:
            return self._upgrade(response, visitor)
        if not self._quotas.may_download(visitor.ip, len(response.body), now_us()):
            response = refusal(HTTPStatus.TOO_MANY_REQUESTS, "this address has downloaded too much")
        # A browser asks for this, and saves a round trip or three on each of the page's files.
        asked = "keep-alive" in ",".join(request.headers.get_all("Connection")).lower()
        if asked and response.status_code < HTTPStatus.BAD_REQUEST:
            self._keeps_alive = True
            del response.headers["Connection"]
            response.headers["Connection"] = "keep-alive"
        self._respond(response)
        return None

    def _upgrade(self, response: Response, visitor: Visitor) -> WebSocket:
        self._protocol.data_to_send()  # Nothing may go ahead of the response, not even a pong.
        self._protocol.send_response(response)
        backlog_bytes = self._options.max_backlog_bytes
        websocket = WebSocket(self._peer, visitor, self._protocol, self._dispatcher, backlog_bytes)
        self._peer.handler = websocket
        websocket.begin()
        return websocket

    def _respond(self, response: Response) -> None:
        self._answered = True
        if response.status_code >= HTTPStatus.BAD_REQUEST:
            why = response.body.decode().partition("\n")[0] or response.reason_phrase
            reason = f"{response.status_code} {plain(why, limits.MAX_TEXT_BYTES)}"
            self._dispatcher.turned_away(self._peer, reason)
        self._download, response.body = memoryview(response.body), b""
        self._peer.write(response.serialize())
        self._continue_download()

    def _continue_download(self) -> None:
        """Writes only as fast as the client reads, so that no file is ever copied whole."""
        peer, transport = self._peer, self._peer.transport
        while self._download and not peer.congested and not transport.is_closing():
            transport.write(self._download[:_DOWNLOAD_CHUNK_BYTES])
            self._download = self._download[_DOWNLOAD_CHUNK_BYTES:]
        if self._download is None or transport.is_closing():
            return
        peer.abort_in(self._options.download_timeout_s)
        if not self._download:
            self._download = None
            if self._keeps_alive and not peer.congested:
                self._expect_a_request()
            else:
                peer.write(b"")
