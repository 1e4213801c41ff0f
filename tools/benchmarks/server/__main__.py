"""Runs this server and Colyseus in turn, and prints a table in Markdown.

It needs Node 22 on the PATH, and installs Colyseus beside its room on the first run. It exits
with 1 if a target is missed.
"""

import argparse
import shutil
import subprocess
import sys
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean, median, quantiles
from typing import NamedTuple

from benchmarks.server.runs import COLYSEUS, Result, Workload, run_colyseus, run_tileglide
from tileglide_protocol.limits import DEFAULT_TICK_US

_DUEL_CLIENTS = 300
_GROWTH_CLIENTS = (100, 500, 1000)
_WALKING_SHARE = 0.2
# Checking is slow, and the first run with 300 has checked every client.
_CHECKED_LATER = 50
# For the JIT of Node, and for both sides' caches.
_WARM_UP_S = 10
# "Linear": a client costs no more than this much extra in the largest crowd.
_GROWTH_MARGIN = 1.2
_CPU_TARGET = 0.9
_TICK_MS = DEFAULT_TICK_US / 1000


class TableRow(NamedTuple):
    """One line of the table."""

    measure: str
    tileglide: str
    against: str = ""
    ratio: float | None = None
    target: float | None = None

    @property
    def is_missed(self) -> bool:
        return self.ratio is not None and self.target is not None and self.ratio > self.target

    def __str__(self) -> str:
        ratio = "" if self.ratio is None else f"{self.ratio:.2f}"
        target = "" if self.target is None else f"≤ {self.target:.1f}"
        missed = ", missed" if self.is_missed else ""
        return (
            f"| {self.measure} | {self.tileglide} | {self.against} | {ratio} | {target}{missed} |"
        )


def duel(seconds: float, pair_count: int) -> Iterator[TableRow]:
    """Both servers, with 300 clients that send no input."""
    load = Workload(_DUEL_CLIENTS, 0, _WARM_UP_S, seconds)

    def row(measure: str, form: str, mine: float, peer: float, target: float | None) -> TableRow:
        against = f"Colyseus {form.format(peer)}"
        return TableRow(f"300 clients: {measure}", form.format(mine), against, mine / peer, target)

    pairs, cpu_ms = [], []
    for number in range(pair_count):
        pairs.append(pair := _pair(load, number))
        mine, peer = (fmean(each.cpu_ms) for each in pair)
        cpu_ms.append((mine, peer))
        yield row(f"CPU a tick, pair {number + 1}", "{:.1f} ms", mine, peer, None)
    ratio = median(mine / peer for mine, peer in cpu_ms)
    mine, peer = map(median, zip(*cpu_ms, strict=True))
    yield row(f"CPU a tick, median of {pair_count}", "{:.1f} ms", mine, peer, _CPU_TARGET)._replace(
        ratio=ratio
    )
    ours, theirs = pairs[0]
    yield _parts(load.clients, ours)
    yield row("entities in view", "{:.1f}", ours.entities_in_view, theirs.entities_in_view, None)
    rates = ours.bytes_per_second, theirs.bytes_per_second
    yield row("bytes a client a second", "{:,.0f}", *rates, 1)
    yield TableRow("300 clients: terrain bytes besides", f"{ours.terrain_bytes_per_second:,.0f}")


def _pair(load: Workload, number: int) -> tuple[Result, Result]:
    """This server's run and Colyseus's. They take turns to go first, in case the machine drifts."""
    node, checked = _node(), _CHECKED_LATER if number else load.clients
    if number % 2:
        return run_tileglide(load, checked), run_colyseus(load, node)
    theirs = run_colyseus(load, node)
    return run_tileglide(load, checked), theirs


def crowd(seconds: float) -> Iterator[TableRow]:
    """This server alone, at the same density, with a fifth of the clients running."""
    results: dict[int, Result] = {}
    for clients in _GROWTH_CLIENTS:
        load = Workload(clients, round(clients * _WALKING_SHARE), _WARM_UP_S, seconds)
        results[clients] = run_tileglide(load, _CHECKED_LATER)

    most, tick = max(results), f"a tick of {_TICK_MS:g} ms"
    for measure, samples in (
        ("CPU a tick, input included", results[most].cpu_ms),
        ("wall time to simulate and send", results[most].work_ms),
    ):
        p99 = quantiles(samples, n=100, method="inclusive")[-1]
        yield TableRow(
            f"{most:,} clients: p99 of {measure}", f"{p99:.1f} ms", tick, p99 / _TICK_MS, 1
        )

    yield _parts(most, results[most])

    sizes = " / ".join(f"{clients:,}" for clients in results)
    for measure, unit, costs in (
        ("CPU a tick", "µs", [fmean(each.cpu_ms) * 1000 / n for n, each in results.items()]),
        ("memory", "kB", [each.grown_bytes / 1000 / n for n, each in results.items()]),
    ):
        figures = f"{' / '.join(f'{cost:.0f}' for cost in costs)} {unit}"
        growth = costs[-1] / costs[0]
        yield TableRow(
            f"{sizes} clients: {measure}, each", figures, "the first", growth, _GROWTH_MARGIN
        )


def _parts(clients: int, result: Result) -> TableRow:
    sums = [0, *(result.spent_ms[each] for each in ("rules", "step", "tick")), fmean(result.cpu_ms)]
    parts = " + ".join(f"{after - before:.1f}" for before, after in pairwise(sums))
    return TableRow(
        f"{clients:,} clients: rules + interest + sending + input and saving", f"{parts} ms"
    )


def _node() -> str:
    node, npm = shutil.which("node"), shutil.which("npm")
    # Colyseus also starts on an older Node, which it does not support.
    is_new_enough = "process.exit(parseInt(process.versions.node) >= 22 ? 0 : 1)"
    if node is None or npm is None or subprocess.call([node, "-e", is_new_enough]):
        raise SystemExit("Colyseus needs Node 22 and npm on the PATH; or pass --only crowd")
    if not (COLYSEUS / "node_modules").exists():
        install = [npm, "install", "--no-package-lock", "--no-audit", "--no-fund"]
        subprocess.run(install, cwd=COLYSEUS, stdout=sys.stderr, check=True)
    return node


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=25, help="how long each run is measured")
    parser.add_argument(
        "--pairs", type=int, default=5, help="how many runs each side of the duel has"
    )
    parser.add_argument("--only", choices=("duel", "crowd"))
    arguments = parser.parse_args()
    if min(arguments.seconds, arguments.pairs) < 1:
        parser.error("--seconds and --pairs must be at least 1")
    parts = {"duel": duel(arguments.seconds, arguments.pairs), "crowd": crowd(arguments.seconds)}
    print("| Measure | tileglide | Against | Ratio | Target |\n|---|---|---|---|---|", flush=True)
    missed = False
    for name in [arguments.only] if arguments.only else parts:
        for row in parts[name]:
            print(row, flush=True)
            missed |= row.is_missed
    sys.exit(missed)


if __name__ == "__main__":
    main()
