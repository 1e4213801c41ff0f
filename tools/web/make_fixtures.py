"""Writes protocol/fixtures/runs from what the Python client draws.

    python tools/web/make_fixtures.py

Run it after a deliberate change to the render clock, to glides, to prediction or to the painter's
order. The browser client's tests then fail until it has the same change.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from random import Random

from tileglide_protocol.grid import Projection
from tileglide_protocol.messages import Welcome
from tileglide_protocol.wire import encode, encode_snapshot
from tileglide_tools.link import NAMED_NETS, load_net
from web import played, runs, scripts
from web.runs import Run

FOLDER = Path(__file__).parents[2] / "protocol" / "fixtures" / "runs"
_FRAME_US = 16_667

# When a message of some size, sent at some time, arrives.
Delivery = Callable[[int, int], int]


def run_of(
    about: str, script: scripts.Script, delivery: Delivery, frame_us: int = _FRAME_US
) -> Run:
    """A run with even frames, and nothing expected yet."""
    sent = [(at, part) for at, snapshot in script.snapshots() for part in encode_snapshot(snapshot)]
    times_us = list(accumulate((delivery(at_us, len(data)) for at_us, data in sent), max))
    welcome = encode(Welcome(script.first_tick, script.tick_us[0], bytes(16), resumed=False))
    arrivals = [[at_us, data.hex()] for at_us, (_, data) in zip(times_us, sent, strict=True)]
    frames = [[0, frame_us, times_us[-1] // frame_us + 20]]
    return {"about": about, "arrivals": [[0, welcome.hex()], *arrivals], "frames": frames}


def on_network(name: str, ticks: int, seed: int = 1) -> Run:
    """A runner, behind a named network."""
    down, _ = load_net(name).links(seed)
    return run_of(f"A runner behind the network `{name}`", scripts.runner(ticks), down.delivery_us)


def _stalling(*stalls_s: tuple[float, float], jitter_us: int = 0) -> Delivery:
    """A link of 20 ms that delivers nothing from the start to the end of each stall."""
    random = Random(1)

    def delivery(sent_us: int, _size: int) -> int:
        freed_s = max((end for start, end in stalls_s if start <= sent_us / 1e6), default=0)
        return max(sent_us, round(freed_s * 1e6)) + 20_000 + random.randint(0, jitter_us)

    return delivery


def _motion_runs() -> Iterator[tuple[str, Run, int]]:
    """Each motion run, with its name and how many frames apart its expected frames are."""
    for name in NAMED_NETS:
        yield f"net_{name}", on_network(name, 112), 13
    yield (
        "steps",
        run_of(
            "Every speed, shots, a wrap and two changes of tick length",
            scripts.steps(),
            _stalling(),
        ),
        3,
    )
    yield (
        "snaps",
        run_of("Every way to appear, leave, climb and teleport", scripts.snaps(), _stalling()),
        3,
    )
    cautious = _stalling((0.13, 0.34))
    yield (
        "snaps_far_behind",
        run_of("The same, long before they are drawn", scripts.snaps(), cautious),
        3,
    )
    late = _stalling((0.9, 1.5), (2.9, 3.2))
    yield "holds", run_of("Glides run on through a hold, and then wait", scripts.steps(), late), 3
    rough = _stalling((0, 0.4), (4, 4.25), (7, 7.9), (10, 11.2), (13, 16), jitter_us=40_000)
    yield (
        "stalls",
        run_of("A first backlog, stalls, a jump and an outage", scripts.runner(150), rough),
        9,
    )
    slow = scripts.runner(150, tick_us=500_000)
    yield (
        "memory",
        run_of("One spike, remembered for a minute", slow, _stalling((6, 6.3)), 100_000),
        7,
    )
    yield (
        "cap",
        run_of(
            "More jitter than the cap",
            scripts.runner(40, 500_000),
            _stalling(jitter_us=450_000),
            50_000,
        ),
        7,
    )
    gaps = replace(scripts.Script(56), skipped=(20,))
    yield "skipped_tick", run_of("A tick is left out", gaps, _stalling()), 13
    frozen = run_of(
        "The client freezes, and stamps its backlog late", scripts.runner(64), _stalling((3, 3.6))
    )
    yield "frozen", frozen | {"frames": [[0, 6944, 430], [3_620_000, 33_333, 130]]}, 7


def _has_edges(commands: list[list[float]]) -> bool:
    return any(pressed or released for _, _, pressed, released, _ in commands)


def all_runs() -> Iterator[tuple[str, Run]]:
    """Every fixture, by the name of its file."""
    for name, run, every in _motion_runs():
        yield f"motion_{name}", run | {"expected": list(runs.motion(run))[::every]}
    for name, run in played.all_runs():
        seen = enumerate(runs.prediction(run))
        kept = [each for at, each in seen if at % 5 == 0 or _has_edges(each["commands"])]
        yield f"prediction_{name}", run | {"expected": kept}
    for name, script in (("views", scripts.views), ("panels_and_looks", scripts.panels_and_looks)):
        run = run_of(script.__doc__ or "", script(), _stalling())
        yield f"shown_{name}", run | {"expected": list(runs.shown(run))[::5]}
    for projection in Projection:
        about = "Walls, a door, a terrace, stairs, a roof that gives way, and actors among them"
        run = run_of(about, scripts.building(projection), _stalling(), frame_us=81_000)
        run["frames"][0][2] = 26
        yield f"order_{projection.name.lower()}", run | {"expected": list(runs.order(run))}


if __name__ == "__main__":
    for file_name, whole in all_runs():
        (FOLDER / f"{file_name}.json").write_text(
            runs.text_of(whole), encoding="utf-8", newline="\n"
        )
