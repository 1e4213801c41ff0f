"""What /metrics tells Prometheus. Each host has a registry of its own."""

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

from tileglide_server.host.keeper import Keeper
from tileglide_server.host.output import lost_lines
from tileglide_server.server import ServerCore

# Seconds, closest around the default tick of 0.125.
_WORK_BUCKETS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.04, 0.06, 0.08, 0.1, 0.125, 0.25, 1.0)
_LATENESS_BUCKETS = (0.00025, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.025, 0.125, 1.0)


class Metrics:
    """Counters that the host adds to, and gauges that read the server."""

    def __init__(self, server: ServerCore, keeper: Keeper) -> None:
        self._server = server
        self._page: tuple[int, bytes] | None = None
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.registry.register(lost_lines)
        self.work = self._histogram("tick_work", "Simulating and sending a tick", _WORK_BUCKETS)
        self.lateness = self._histogram("tick_lateness", "How late it began", _LATENESS_BUCKETS)
        self.lost = self._counter("lost_seconds", "Time written off after overload or suspension")
        self.sent = self._counter("sent_bytes", "Bytes of messages to players")
        self.drops = self._counter("drops", "Connections that the server ended", "cause")
        self.slow_hooks = self._counter("slow_hooks", "Calls of a game's hook that took over 0.1 s")
        unsaved = self._gauge("unsaved_seconds", "How long the store has been failing to save")
        unsaved.set_function(lambda: keeper.unsaved_s)
        self.connections = self._gauge("connections", "Open sockets of any kind")
        self._gauge("players", "Connected players").set_function(lambda: server.players)
        self._gauge("heroes", "Players, connected or awaited").set_function(lambda: server.heroes)
        duration = self._gauge("tick_duration_seconds", "The announced length of a tick")
        duration.set_function(lambda: server.tick_duration_us / 1e6)

    def page(self) -> bytes:
        """The text format. It is made once a tick at most, however often it is asked for."""
        if self._page is None or self._page[0] != self._server.tick:
            self._page = self._server.tick, generate_latest(self.registry)
        return self._page[1]

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"tileglide_{name}", meaning, labels, registry=self.registry)

    def _gauge(self, name: str, meaning: str) -> Gauge:
        return Gauge(f"tileglide_{name}", meaning, registry=self.registry)

    def _histogram(self, name: str, meaning: str, buckets: tuple[float, ...]) -> Histogram:
        name = f"tileglide_{name}_seconds"
        return Histogram(name, meaning, buckets=buckets, registry=self.registry)
