"""A host's life: it listens, ticks, and closes with a reason."""

import asyncio
import socket
from dataclasses import replace
from typing import Self

from tileglide_protocol.closing import CloseCode, Farewell
from tileglide_protocol.endpoint import address_text
from tileglide_server.host import clock
from tileglide_server.host.acceptor import Acceptor
from tileglide_server.host.certificate import Certificate
from tileglide_server.host.dispatcher import Dispatcher, log
from tileglide_server.host.keeper import Keeper, NoKeeper
from tileglide_server.host.listening import listen, public_page_url, reachable_hosts
from tileglide_server.host.metrics import Metrics
from tileglide_server.host.options import HostError, HostOptions
from tileglide_server.host.quotas import Quotas
from tileglide_server.host.routes import Routes
from tileglide_server.host.schedule import TickSchedule
from tileglide_server.host.siblings import Siblings
from tileglide_server.host.watchdog import Watchdog
from tileglide_server.server import ServerCore

SHUTTING_DOWN = "the server is shutting down"
# An overloaded server loses time on every tick, and should not also drown its log.
_OVERLOAD_WARNING_INTERVAL_US = 10_000_000


class Host:
    """Runs a `Server` on the current event loop, in any thread. It can be started once.

    Between ticks, code on the same loop may use the server: to spawn, or to change its speed.
    """

    def __init__(
        self, server: ServerCore, options: HostOptions | None = None, keeper: Keeper | None = None
    ) -> None:
        self.server = server
        self.options = options = options or HostOptions()
        self.port = options.port
        self.keeper = keeper = keeper or NoKeeper()
        self.metrics = Metrics(server, keeper)
        self.watchdog = Watchdog(self.metrics.slow_hooks.inc)
        self._siblings = Siblings(options, keeper)
        public_url = options.public_url
        self._public_page = None if public_url is None else public_page_url(public_url)
        quotas = Quotas(options, lambda: sum(map(len, server.images.values())))
        self._routes = Routes(server, self.metrics, options, keeper, self._siblings)
        self._dispatcher = Dispatcher(server, self.metrics, quotas, self._siblings)
        self._acceptor = Acceptor(server, self._routes, self._dispatcher, quotas, options)
        self._running: asyncio.Task[None] | None = None
        self._closing = asyncio.Event()
        self._farewell = Farewell(CloseCode.GOING_AWAY, "the server has failed")  # until `close`
        self.metrics.connections.set_function(lambda: len(self._acceptor.connections))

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
        options = self.options
        if options.key and not options.certificate:
            raise HostError("a key needs a certificate")
        tls = Certificate(options.certificate, options.key) if options.certificate else None
        listener = listen(options.host, options.port)
        self.port = self._siblings.port = int(listener.getsockname()[1])
        try:
            public_url = self.page_urls[0].replace("http", "ws", 1)
            await self.keeper.start(public_url, self._dispatcher.deliver)
        except BaseException:
            listener.close()
            raise
        self._running = asyncio.create_task(self._run(listener, tls))
        return self.port

    async def close(
        self, reason: str = SHUTTING_DOWN, code: CloseCode = CloseCode.GOING_AWAY
    ) -> None:
        """Gives every client the reason, and returns when all sockets are closed."""
        if not self._closing.is_set():
            self._farewell = Farewell(code, reason)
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

    async def _run(self, listener: socket.socket, tls: Certificate | None) -> None:
        with self.watchdog.watching():
            await self._serve(listener, tls)

    async def _serve(self, listener: socket.socket, tls: Certificate | None) -> None:
        accepting = self._acceptor.run(listener, tls)
        jobs = self._keep_time(), accepting, self.keeper.run(), self._drain_when_closing()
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
            await self._acceptor.hang_up(self._farewell)
            await self.keeper.close()

    async def _drain_when_closing(self) -> None:
        await self._closing.wait()
        self._routes.is_draining = True
        await self.keeper.drain()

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
        self._dispatcher.deliver()


async def serve(
    server: ServerCore,
    options: HostOptions | None = None,
    *,
    host: str | None = None,
    port: int | None = None,
    keeper: Keeper | None = None,
) -> None:
    """Runs a server until cancelled, by default at ws://127.0.0.1:8765. Raises `HostError`."""
    options = options or HostOptions()
    options = replace(
        options,
        host=options.host if host is None else host,
        port=options.port if port is None else port,
    )
    async with Host(server, options, keeper) as running:
        log.info("listening on %s", running.url)
        await running.wait_closed()
