"""A host's life: it listens, ticks, and closes with a reason."""

import asyncio
import contextlib
import socket
import ssl
from dataclasses import replace
from typing import Self

from tileglide_protocol.closing import CloseCode
from tileglide_protocol.endpoint import address_text
from tileglide_server.host import clock
from tileglide_server.host.listening import listen, public_page_url, reachable_hosts, tls_context
from tileglide_server.host.metrics import Metrics
from tileglide_server.host.options import HostOptions
from tileglide_server.host.peer import LINGER_S, Peer
from tileglide_server.host.routes import Routes
from tileglide_server.host.schedule import TickSchedule
from tileglide_server.host.switchboard import Switchboard, log
from tileglide_server.server import Server
from tileglide_server.session import Farewell

SHUTTING_DOWN = "the server is shutting down"
# After running out of file descriptors, trying again at once would only spin.
_ACCEPT_RETRY_S = 0.25
# An overloaded server gives its sockets one turn a tick, and a queue must not take a tick for each.
# This many cost a few milliseconds.
_ACCEPTS_PER_TURN = 64
# An overloaded server loses time on every tick, and should not also drown its log.
_OVERLOAD_WARNING_INTERVAL_US = 10_000_000


class Host:
    """Runs a `Server` on the current event loop, in any thread. It can be started once.

    Between ticks, code on the same loop may use the server: to spawn, or to change its speed.
    """

    def __init__(self, server: Server, options: HostOptions | None = None) -> None:
        self.server = server
        self.options = options or HostOptions()
        self.port = self.options.port
        self.metrics = Metrics(server)
        public_url = self.options.public_url
        self._public_page = None if public_url is None else public_page_url(public_url)
        self._routes = Routes(server, self.metrics, self.options)
        self._switchboard = Switchboard(server, self.metrics)
        self._connections: dict[Peer, asyncio.Task[None]] = {}  # oldest first
        self._running: asyncio.Task[None] | None = None
        self._closing = asyncio.Event()
        self._reason = "the server has failed"  # until `close` gives a better one
        self.metrics.connections.set_function(lambda: len(self._connections))

    @property
    def url(self) -> str:
        """Where it listens, once started."""
        scheme = "wss" if self.options.certificate else "ws"
        return f"{scheme}://{address_text(self.options.host, self.port)}"

    @property
    def page_urls(self) -> list[str]:
        """What players can open in a browser, once started: one for each network it is on."""
        if self._public_page is not None:
            return [self._public_page]
        scheme = "https" if self.options.certificate else "http"
        hosts = reachable_hosts(self.options.host)
        return [f"{scheme}://{address_text(host, self.port)}/" for host in hosts]

    async def start(self) -> int:
        """Begins to listen and to tick, and returns the port. Raises `HostError`."""
        if self._running is not None:
            raise RuntimeError("a host can be started only once")
        tls = tls_context(self.options)
        listener = listen(self.options.host, self.options.port)
        self.port = int(listener.getsockname()[1])
        self._running = asyncio.create_task(self._run(listener, tls))
        return self.port

    async def close(self, reason: str = SHUTTING_DOWN) -> None:
        """Gives every client the reason, and returns when all sockets are closed."""
        if not self._closing.is_set():
            self._reason = reason
            self._closing.set()
        await self.wait_closed()

    async def wait_closed(self) -> None:
        """Returns once the host has closed. If a tick raised an error, raises that."""
        if self._running is not None:
            await asyncio.shield(self._running)

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _run(self, listener: socket.socket, tls: ssl.SSLContext | None) -> None:
        jobs = (self._keep_time(), self._accept(listener, tls), self._closing.wait())
        tasks = [asyncio.create_task(job) for job in jobs]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                task.result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            listener.close()
            await self._hang_up()

    async def _hang_up(self) -> None:
        for peer, task in self._connections.items():
            if not peer.is_open:
                task.cancel()
        self._switchboard.close(Farewell(CloseCode.GOING_AWAY, self._reason))
        if self._connections:
            await asyncio.wait(self._connections.values(), timeout=2 * LINGER_S)

    async def _keep_time(self) -> None:
        server, metrics = self.server, self.metrics
        schedule = TickSchedule(clock.now_us())
        quiet_until_us = schedule.due_us
        while True:
            await clock.sleep_until(schedule.due_us)
            began_us = clock.now_us()
            late_us = began_us - schedule.due_us
            lost_us = schedule.begin_tick(began_us, server.tick_duration_us)
            self._run_tick(began_us)
            metrics.work.observe((clock.now_us() - began_us) / 1e6)
            metrics.lateness.observe(late_us / 1e6)
            if lost_us:
                metrics.lost.inc(lost_us / 1e6)
                if began_us >= quiet_until_us:
                    quiet_until_us = began_us + _OVERLOAD_WARNING_INTERVAL_US
                    log.warning("overloaded or suspended: a tick is %d ms late", late_us // 1000)

    def _run_tick(self, now_us: int) -> None:
        self.server.step(now_us)
        self._switchboard.deliver()

    async def _accept(self, listener: socket.socket, tls: ssl.SSLContext | None) -> None:
        # Accepted by hand, so that a connection counts before its TLS handshake, not after.
        loop = asyncio.get_running_loop()
        while True:
            try:
                self._let_in(*await loop.sock_accept(listener), tls)
                with contextlib.suppress(BlockingIOError):
                    for _ in range(min(_ACCEPTS_PER_TURN - 1, self._easy_room())):
                        self._let_in(*listener.accept(), tls)
                await asyncio.sleep(0)
            except ConnectionError:
                pass  # It gave up while it waited.
            except OSError as error:
                log.warning("cannot accept a connection: %s", error.strerror)
                self._evict_a_stranger()
                await asyncio.sleep(_ACCEPT_RETRY_S)

    def _easy_room(self) -> int:
        """Near the cap they come in singly, or a burst would evict its own first, unanswered."""
        half_spare = self.options.spare_connections // 2
        return self.server.max_players + half_spare - len(self._connections)

    def _let_in(
        self, connection: socket.socket, address: tuple[str, int], tls: ssl.SSLContext | None
    ) -> None:
        if len(self._connections) >= self.server.max_players + self.options.spare_connections:
            self._evict_a_stranger()
        peer = Peer(address_text(*address[:2]), self._switchboard, self._routes, self.options)
        task = self._connections[peer] = asyncio.create_task(self._attend(peer, connection, tls))
        # Not in the task itself, which may be cancelled before it starts.
        task.add_done_callback(lambda _: self._forget(peer, connection))

    def _forget(self, peer: Peer, connection: socket.socket) -> None:
        del self._connections[peer]
        peer.connection_lost(None)  # uvloop does not say so if it is cancelled as it connects
        connection.close()

    def _evict_a_stranger(self) -> None:
        """Ends the oldest connection with no hero, so that idle sockets keep nobody out."""
        for peer, task in self._connections.items():
            if not self._switchboard.is_playing(peer) and not task.cancelling():
                self._switchboard.turned_away(peer, "there are too many connections")
                task.cancel()
                return

    async def _attend(
        self, peer: Peer, connection: socket.socket, tls: ssl.SSLContext | None
    ) -> None:
        try:
            connection.setblocking(False)
            with contextlib.suppress(OSError):
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            transport, _ = await asyncio.get_running_loop().connect_accepted_socket(
                lambda: peer,
                connection,
                ssl=tls,
                ssl_handshake_timeout=self.options.handshake_timeout_s if tls else None,
            )
            try:
                await peer.gone.wait()
            finally:
                transport.abort()
        except OSError:
            self._switchboard.turned_away(peer, "its TLS handshake failed or took too long")


async def serve(
    server: Server,
    options: HostOptions | None = None,
    *,
    host: str | None = None,
    port: int | None = None,
) -> None:
    """Runs a server until cancelled, by default at ws://127.0.0.1:8765. Raises `HostError`."""
    options = options or HostOptions()
    options = replace(
        options,
        host=options.host if host is None else host,
        port=options.port if port is None else port,
    )
    async with Host(server, options) as running:
        log.info("listening on %s", running.url)
        await running.wait_closed()
