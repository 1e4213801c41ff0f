"""Accepts connections, and keeps their number within bounds."""

import asyncio
import contextlib
import socket

from tileglide_protocol.closing import Farewell
from tileglide_server.host.certificate import Certificate
from tileglide_server.host.dispatcher import Dispatcher, log
from tileglide_server.host.exchange import Exchange
from tileglide_server.host.options import HostOptions
from tileglide_server.host.peer import LINGER_S, Peer
from tileglide_server.host.quotas import Quotas
from tileglide_server.host.routes import Routes
from tileglide_server.host.visitors import read_ip
from tileglide_server.server import ServerCore

# After running out of file descriptors, trying again at once would only spin.
_ACCEPT_RETRY_S = 0.25
# An overloaded server gives its sockets one turn a tick, and a queue must not take a tick for each.
# This many cost a few milliseconds.
_ACCEPTS_PER_TURN = 64


class Acceptor:
    """Holds every open socket. It accepts them itself, to count each before its TLS handshake."""

    def __init__(
        self,
        server: ServerCore,
        routes: Routes,
        dispatcher: Dispatcher,
        quotas: Quotas,
        options: HostOptions,
    ) -> None:
        self.connections: dict[Peer, asyncio.Task[None]] = {}
        """Oldest first."""
        self._server = server
        self._routes = routes
        self._dispatcher = dispatcher
        self._quotas = quotas
        self._options = options

    async def run(self, listener: socket.socket, tls: Certificate | None) -> None:
        """Accepts until cancelled."""
        loop = asyncio.get_running_loop()
        while True:
            try:
                self._let_in(*await loop.sock_accept(listener), tls)
                with contextlib.suppress(BlockingIOError):
                    for _ in range(min(_ACCEPTS_PER_TURN - 1, self._room_without_eviction())):
                        self._let_in(*listener.accept(), tls)
                await asyncio.sleep(0)
            except ConnectionError:
                pass  # The client gave up while it waited.
            except OSError as error:
                log.warning("cannot accept a connection: %s", error.strerror)
                self.evict_oldest_without_hero()
                await asyncio.sleep(_ACCEPT_RETRY_S)

    async def hang_up(self, farewell: Farewell) -> None:
        """Ends every connection, and waits for the sockets to close."""
        for peer, task in self.connections.items():
            if not self._dispatcher.has_session(peer):
                task.cancel()
        self._dispatcher.close(farewell)
        if self.connections:
            await asyncio.wait(self.connections.values(), timeout=2 * LINGER_S)

    def evict_oldest_without_hero(self) -> None:
        """Ends the oldest connection with no hero, so that idle sockets keep nobody out."""
        for peer, task in self.connections.items():
            if not self._dispatcher.is_playing(peer) and not task.cancelling():
                self._dispatcher.turned_away(peer, "there are too many connections")
                task.cancel()
                return

    def _room_without_eviction(self) -> int:
        """Near the cap, connections are accepted singly, or a burst would evict its own first."""
        half_spare = self._options.spare_connections // 2
        return self._server.max_players + half_spare - len(self.connections)

    def _let_in(
        self, connection: socket.socket, address: tuple[str, int], tls: Certificate | None
    ) -> None:
        peer = Peer(str(read_ip(address[0])), address[1])
        if not self._quotas.take_socket(peer.ip):
            self._dispatcher.turned_away(peer, "its address has too many connections")
            connection.close()
            return
        if len(self.connections) >= self._server.max_players + self._options.spare_connections:
            self.evict_oldest_without_hero()
        peer.handler = Exchange(peer, self._routes, self._dispatcher, self._quotas, self._options)
        task = self.connections[peer] = asyncio.create_task(self._attend(peer, connection, tls))
        # Not in the task itself, which may be cancelled before it starts.
        task.add_done_callback(lambda _: self._forget(peer, connection))

    def _forget(self, peer: Peer, connection: socket.socket) -> None:
        del self.connections[peer]
        self._quotas.free_socket(peer.ip)
        peer.connection_lost(None)  # uvloop does not say so if it is cancelled as it connects
        connection.close()

    async def _attend(self, peer: Peer, connection: socket.socket, tls: Certificate | None) -> None:
        try:
            connection.setblocking(False)
            with contextlib.suppress(OSError):
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            transport, _ = await asyncio.get_running_loop().connect_accepted_socket(
                lambda: peer,
                connection,
                ssl=tls.context() if tls else None,
                ssl_handshake_timeout=self._options.handshake_timeout_s if tls else None,
            )
            try:
                await peer.gone.wait()
            finally:
                transport.abort()
        except OSError:
            self._dispatcher.turned_away(peer, "its TLS handshake failed or took too long")
