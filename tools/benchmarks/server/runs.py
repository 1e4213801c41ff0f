"""One measured run: a server and its clients, each a process that is steered by lines of text."""

import json
import math
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

COLYSEUS = Path(__file__).with_name("colyseus")
# 300 clients and 600 movers on 76×76 tiles put about 31 entities in a 17×17 view.
_TILES_PER_CLIENT = 76 * 76 / 300
_TICKS_PER_SECOND = 8


@dataclass(frozen=True)
class Workload:
    """Half of the movers are the clients' heroes, and half are creatures."""

    clients: int
    walkers: int
    warm_up_s: float
    seconds: float

    @property
    def side(self) -> int:
        return round(math.sqrt(self.clients * _TILES_PER_CLIENT))


@dataclass(frozen=True)
class Result:
    """What a run used."""

    cpu_ms: list[float]  # of the whole process, from each tick's start to the next's
    work_ms: list[float]  # by the wall clock, to simulate and send each tick
    spent_ms: dict[str, float]  # CPU a tick in tileglide's `tick`, its `step`, and their `rules`
    grown_bytes: int  # of resident memory, since before the first client
    bytes_per_second: float  # for each client, without WebSocket framing
    terrain_bytes_per_second: float
    entities_in_view: float


def run_tileglide(load: Workload, checked: int) -> Result:
    """Measures this project's server, saving to SQLite. `checked` clients check all they get."""
    python = [sys.executable, "-m"]
    server, clients = "benchmarks.server.field_server", "benchmarks.server.field_clients"
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        store = Path(folder, "field.sqlite")
        return _run(load, [*python, server, store], [*python, clients], load.walkers, checked)


def run_colyseus(load: Workload, node: str) -> Result:
    """Measures the Colyseus room. All its clients decode and check all that they get."""
    return _run(load, [node, COLYSEUS / "server.mjs"], [node, COLYSEUS / "clients.mjs"])


def _run(
    load: Workload, serve: Sequence[str | Path], join: Sequence[str | Path], *extras: int
) -> Result:
    with _child(*serve, load.side, load.clients) as server:
        port = server.read()
        empty = json.loads(server.ask())
        with _child(*join, port, load.clients, *extras) as clients:
            clients.read()
            time.sleep(load.warm_up_s)
            server.ask()
            clients.nudge()
            time.sleep(load.seconds)
            used, seen = json.loads(server.ask()), json.loads(clients.ask())
    seconds_played = seen["updates"] / _TICKS_PER_SECOND
    return Result(
        cpu_ms=[after - before for (before, _), (after, _) in pairwise(used["ticks"])],
        work_ms=[work_ms for _, work_ms in used["ticks"]],
        spent_ms={part: ms / len(used["ticks"]) for part, ms in used.get("spent_ms", {}).items()},
        grown_bytes=used["rss_bytes"] - empty["rss_bytes"],
        bytes_per_second=seen["bytes"] / seconds_played,
        terrain_bytes_per_second=seen["terrain_bytes"] / seconds_played,
        entities_in_view=seen["entities"] / seen["updates"],
    )


class _Child:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdin and process.stdout
        self._input, self._output, self._command = process.stdin, process.stdout, process.args

    def read(self) -> str:
        if not (line := self._output.readline()):
            raise SystemExit(f"this ended early: {self._command!r}")
        return line.strip()

    def nudge(self) -> None:
        print(file=self._input, flush=True)

    def ask(self) -> str:
        self.nudge()
        return self.read()


@contextmanager
def _child(*command: object) -> Iterator[_Child]:
    words, pipe, tools = list(map(str, command)), subprocess.PIPE, Path(__file__).parents[2]
    with subprocess.Popen(words, stdin=pipe, stdout=pipe, text=True, cwd=tools) as process:
        try:
            yield _Child(process)
        finally:
            process.kill()
