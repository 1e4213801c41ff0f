"""Compare render clocks on the same arrivals: 8 Hz, 60 fps, two minutes of virtual time.

    python tools/benchmarks/clocks/compare.py [NET ...] [--max-allowance MS ...] [--seed N ...]

geckos needs Node.js, and `npm install` is run in this folder the first time. docs/smoothness.md
defines the figures.
"""

import argparse
import json
import math
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from tileglide_client.diagnostics import HITCH, WARM_UP_US
from tileglide_client.motion import Timeline
from tileglide_client.motion.jitter import DEFAULT_MAX_ALLOWANCE_US, LARGEST_MAX_ALLOWANCE_US
from tileglide_protocol.limits import DEFAULT_TICK_US as TICK_US
from tileglide_tools.link import NAMED_NETS, NetError, load_net

HERE = Path(__file__).parent
TICKS = 960
FRAMES_US = [round(frame * 1_000_000 / 60) for frame in range(TICKS * TICK_US * 60 // 1_000_000)]
# About a MAP with one step in it. Size matters only to a link with loss or a bandwidth cap.
SNAPSHOT_BYTES = 24

Clock = Callable[[list[int]], list[float]]
"""From the time at which each tick arrives to the tick that each frame draws."""


class Score(NamedTuple):
    delay_ms: float
    hitch: float
    wobble: float

    def beats(self, other: "Score") -> bool:
        """Less delay, and at most 0.2 points more hitches: a clock at the limit has no buffer."""
        return self.delay_ms < other.delay_ms and self.hitch <= other.hitch + 0.002


def tileglide(max_allowance_us: int, arrivals_us: list[int]) -> list[float]:
    timeline, arrived, drawn = Timeline(max_allowance_us), 0, []
    for now_us in FRAMES_US:
        while arrived < len(arrivals_us) and arrivals_us[arrived] <= now_us:
            timeline.commit(arrived, TICK_US, arrivals_us[arrived])
            arrived += 1
        time = timeline.advance(now_us)
        drawn.append(time.tick if time else 0.0)
    return drawn


def mirror(arrivals_us: list[int]) -> list[float]:
    """A model of the timeline of Mirror, the Unity library, at its defaults. Times are in ticks.

    It aims two ticks, plus the deviation of the gaps between arrivals, behind the newest snapshot.
    """
    arrived, time, speed, drawn = 0, -2.0, 1.0, []
    gaps, trail, last_us = _Average(samples=16), _Average(samples=8), 0
    for before_us, now_us in pairwise([0, *FRAMES_US]):
        while arrived < len(arrivals_us) and arrivals_us[arrived] <= now_us:
            buffer = 2 + math.sqrt(gaps.variance)
            if arrived:
                gaps.add((now_us - last_us) / TICK_US)
            time = min(max(time, arrived - 2 * buffer), arrived)
            trail.add(arrived - time)
            drift = trail.mean - buffer
            speed = 1.02 if drift > 1 else 0.96 if drift < -1 else 1
            arrived, last_us = arrived + 1, now_us
        if arrived:
            time += speed * (now_us - before_us) / TICK_US
        drawn.append(min(time, arrived - 1))
    return drawn


class _Average:
    """An exponential moving mean and variance."""

    def __init__(self, samples: int) -> None:
        self.mean = self.variance = 0.0
        self._weight, self._is_empty = 2 / (samples + 1), True

    def add(self, value: float) -> None:
        error = 0 if self._is_empty else value - self.mean
        self.mean = value if self._is_empty else self.mean + self._weight * error
        self.variance = (1 - self._weight) * (self.variance + self._weight * error**2)
        self._is_empty = False


def geckos(arrivals_us: list[int]) -> list[float]:
    if not (HERE / "node_modules" / "@geckos.io" / "snapshot-interpolation").exists():
        _run("npm", "install", "--no-package-lock", "--ignore-scripts")
    job = {"tick_us": TICK_US, "arrivals_us": arrivals_us, "frames_us": FRAMES_US}
    return list(json.loads(_run("node", "geckos.mjs", stdin=json.dumps(job))))


def score(drawn: list[float], arrivals_us: list[int]) -> Score:
    fastest_us = min(arrived - tick * TICK_US for tick, arrived in enumerate(arrivals_us))
    frames = zip(FRAMES_US, drawn, strict=True)
    path = [(now_us, tick * TICK_US) for now_us, tick in frames if now_us >= WARM_UP_US]
    errors = [(b - a) / (t1 - t0) - 1 for (t0, a), (t1, b) in pairwise(path)]
    steady = [error for error in errors if abs(error) <= HITCH]
    return Score(
        (fmean(now_us - shown_us for now_us, shown_us in path) - fastest_us) / 1000,
        1 - len(steady) / len(errors),
        math.sqrt(fmean(error**2 for error in steady or [0])),
    )


def _run(program: str, *arguments: str, stdin: str = "") -> str:
    path = shutil.which(program) or sys.exit(f"{program} is not on the PATH: install Node.js")
    run = subprocess.run([path, *arguments], cwd=HERE, input=stdin, capture_output=True, text=True)
    if run.returncode:
        sys.exit(f"{program} failed:\n{run.stderr}")
    return run.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare render clocks on the same arrivals.")
    parser.add_argument("nets", nargs="*", metavar="NET", default=NAMED_NETS)
    parser.add_argument("--seed", type=int, nargs="+", default=[0], help="figures are their mean")
    parser.add_argument("--no-geckos", action="store_true", help="so that Node.js is not needed")
    default_caps_ms, most_ms = [DEFAULT_MAX_ALLOWANCE_US // 1000], LARGEST_MAX_ALLOWANCE_US // 1000
    parser.add_argument(
        "--max-allowance", type=int, nargs="+", metavar="MS", default=default_caps_ms
    )
    options = parser.parse_args()
    if not all(0 <= cap_ms <= most_ms for cap_ms in options.max_allowance):
        parser.error(f"--max-allowance must be 0 to {most_ms}")
    try:
        nets = [load_net(spec) for spec in options.nets]
    except NetError as error:
        parser.error(str(error))

    clocks: dict[str, Clock] = {
        f"tileglide, cap {cap_ms} ms": partial(tileglide, cap_ms * 1000)
        for cap_ms in options.max_allowance
    }
    clocks |= {"Mirror": mirror} | ({} if options.no_geckos else {"geckos": geckos})
    for net in nets:
        links = [net.links(seed)[0] for seed in options.seed]
        runs = [[ln.delivery_us(t * TICK_US, SNAPSHOT_BYTES) for t in range(TICKS)] for ln in links]
        scores = {name: [score(clock(run), run) for run in runs] for name, clock in clocks.items()}
        print(f"{net.name:26}{'delay':>9}{'hitch':>9}{'wobble':>9}  beats Mirror")
        for name, each in scores.items():
            delay_ms, hitch, wobble = map(fmean, zip(*each, strict=True))
            wins = f"{sum(map(Score.beats, each, scores['Mirror']))} of {len(runs)}"
            print(f"  {name:24}{delay_ms:6.0f} ms{hitch:9.2%}{wobble:9.2%}  {wins}")


if __name__ == "__main__":
    main()
