"""Times whole client frames at 1280×720 against one bare `fblits` of each frame's sprites.

    python tools/benchmarks/rendering.py

A whole frame is all that the client does for it: reading the MAPs that arrived, input, sampling,
its reports, drawing and starting sounds. The game shows a HUD, an inventory, chat and speech, and
every step makes a sound. The bare peer is given every tile and figure in the window, already
placed, sorted, tinted and run-length encoded. It draws no fog, labels or HUD. Both sides are timed
in CPU time, frame by frame in turn. The exit status is 1 if a target is missed.
"""

import os
import sys
import wave
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from statistics import fmean, quantiles
from tempfile import TemporaryDirectory
from time import thread_time_ns
from typing import ParamSpec, TypeVar

import pygame
from pygame import Surface
from rich import box
from rich.console import Console
from rich.table import Table

from tileglide_client.app.garbage import rarely_collected
from tileglide_client.view import Overlay, Speaker, View
from tileglide_client.view.draw_list import Blit
from tileglide_client.view.picture import Picture
from tileglide_client.view.shades import PLAIN
from tileglide_protocol.grid import Tile
from tileglide_protocol.steps import walkable
from tileglide_server import GamePlan, Kind, Side
from tileglide_server.combat import Combat
from tileglide_server.rules import Bar, Hero, Sound
from tileglide_tools.lab import SCENES, Simulation

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

WINDOW = (1280, 720)
FPS = 120
WARM_UP_TICKS, TICKS = 8, 88
MOST_TIMES_BARE, MOST_P99_TIMES_BARE = 2, 3.3

# In both the hero keeps walking, so that sight and the camera change all the time.
WORKLOADS = {
    "village": replace(SCENES["village"], visits=("house", "terrace"), ends_in_warp=False),
    "tower": replace(
        SCENES["tower"],
        start="tower_2",
        visits=(),
        script="input seq " + "/".join(f"{8 * n}:{('down', 'up')[n % 2]}:6" for n in range(12)),
    ),
}
MOVERS = [
    Kind(f"restless {figure}", figure, Side.WILD, speed, rest_ticks=1)
    for figure, speed in (("goblin", 0.5), ("wolf", 0.85), ("villager", 0.3), ("skeleton", 0.4))
]


@dataclass
class Run:
    """Samples, one for each frame drawn."""

    frame_ms: list[float] = field(default_factory=list)
    draw_ms: list[float] = field(default_factory=list)
    bare_ms: list[float] = field(default_factory=list)
    actors: list[int] = field(default_factory=list)

    @property
    def ratio(self) -> float:
        """The whole frame's cost, in bare blits."""
        return fmean(self.frame_ms) / fmean(self.bare_ms)

    @property
    def p99_ratio(self) -> float:
        """That of its 99th percentile."""
        return self.p99_ms / fmean(self.bare_ms)

    @property
    def p99_ms(self) -> float:
        """Of the whole frame."""
        return quantiles(self.frame_ms, n=100)[-1]


class CpuMeter:
    """Adds up the CPU time of some functions, and so leaves out the server's."""

    def __init__(self) -> None:
        self._spent_ns = 0

    def timing(self, function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        """The same function, timed."""

        def timed(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
            started_ns = thread_time_ns()
            result = function(*args, **kwargs)
            self._spent_ns += thread_time_ns() - started_ns
            return result

        return timed

    def lap_ms(self) -> float:
        """What was spent since the last lap."""
        spent_ns, self._spent_ns = self._spent_ns, 0
        return spent_ns / 1e6


class BarePeer:
    """Has its own copies, because SDL encodes a sprite again whenever its target changes."""

    def __init__(self) -> None:
        self._surface = Surface(WINDOW)
        self._copies: dict[Surface, Surface] = {}

    def blits(self, picture: Picture) -> list[Blit]:
        """The sprites that touch the window."""
        across, down = picture.camera.shift
        blits = []
        for piece in picture.landscape.vicinity.ground.within(picture.camera.window):
            surface, dx, dy = picture.sprites.tints[piece.sprite, PLAIN]
            blits.append((surface, (piece.x + dx + across, piece.y + dy + down)))
        blits += [*picture.scenery.blits()] + [
            blit for each in picture.actors for blit in (each.shadow, each.body)
        ]
        window = self._surface.get_rect()
        return [(self._copy(art), at) for art, at in blits if window.colliderect(at, art.size)]

    def time_ms(self, blits: list[Blit]) -> float:
        """One call."""
        started_ns = thread_time_ns()
        self._surface.fblits(blits)
        return (thread_time_ns() - started_ns) / 1e6

    def _copy(self, art: Surface) -> Surface:
        if art not in self._copies:
            self._copies[art] = copy = art.copy()
            copy.set_alpha(255, pygame.RLEACCEL)
            self._surface.blit(copy, (0, 0))
        return self._copies[art]


def busy_rules() -> type[Combat]:
    """The stock combat, with everything that a game can show."""
    with TemporaryDirectory() as folder:
        with wave.open(f"{folder}/step.wav", "wb") as file:
            file.setparams((1, 2, 22_050, 0, "NONE", ""))
            file.writeframes(bytes(4000))
        step = Sound(Path(folder, "step.wav"))

    class Busy(Combat):
        footsteps = dict.fromkeys(("hero", "goblin", "wolf", "villager", "skeleton"), step)
        icons = dict.fromkeys(("Potion", "Elixir"), "potion")

        def on_join(self, hero: Hero) -> None:
            super().on_join(hero)
            hero.hud["Quest"] = "Find the key at the top of the tower, and open the cave."
            hero.every(1, self.chatter, hero)

        def chatter(self, hero: Hero) -> None:
            tick = self.world.tick
            hero.hud["Mana"] = Bar(tick % 20, 20)
            hero.inventory["Potion" if tick % 3 else "Elixir"] += 1
            hero.tell(f"This is the news of tick {tick}.")
            hero.hear(step)
            self.world.random.choice([hero, *hero.nearby(8)]).say(f"I have counted to {tick}!")

    return Busy


def add_movers(simulation: Simulation, count: int) -> None:
    """Puts them on every other free tile, as near the middle of the first frame as there are."""
    plan = simulation.server.engine.plan
    start, ground = (
        plan.start.tile,
        simulation.server.engine.first_regions[plan.start.region].ground,
    )
    around = range(-16, 17)
    tiles = [Tile(start.x + dx, start.y + dy, 0) for dx in around for dy in around if (dx + dy) % 2]
    tiles = [tile._replace(depth=depth) for tile in tiles for depth in {0, start.depth}]

    def in_the_open(tile: Tile) -> bool:
        cell, above = ground.cell_at(tile), ground.cell_at(tile._replace(depth=tile.depth + 1))
        return cell is not None and walkable(cell) and not (above and above.sprites)

    def from_middle(tile: Tile) -> tuple[int, Tile]:
        dx, dy, up = (a - b for a, b in zip(tile, start, strict=True))
        return max(abs(dx - dy), abs(dx + dy - 4 * up)), tile

    for number, tile in enumerate(sorted(filter(in_the_open, tiles), key=from_middle)[:count]):
        simulation.server.spawn(MOVERS[number % len(MOVERS)], tile)


@rarely_collected()  # as the window's loop is
def measure(workload: str, movers: int) -> Run:
    """Plays a workload in the lab, and draws every frame."""
    scene = WORKLOADS[workload]
    plan = GamePlan(workload, busy_rules(), scene.load(), Path())
    simulation = Simulation(plan, frame_us=Fraction(1_000_000, FPS))
    simulation.before_frame += scene.hands(simulation.game, plan.plan)
    add_movers(simulation, movers)
    view, surface, peer, run = View(simulation.assets), Surface(WINDOW), BarePeer(), Run()
    game, meter = simulation.game, CpuMeter()
    for method in ("receive", "frame", "outgoing"):
        setattr(game, method, meter.timing(getattr(game, method)))
    draw, overlay = meter.timing(view.draw), Overlay(game.controls.menu, game.diagnostics)
    play = meter.timing(Speaker(simulation.assets).play)
    for frame in simulation.frames(until_tick=TICKS):
        play(frame, 1)
        game_ms = meter.lap_ms()
        drawn = draw(surface, frame, overlay)
        draw_ms = meter.lap_ms()
        if drawn and view.picture and view.picture.frame.tick >= WARM_UP_TICKS:
            blits = peer.blits(view.picture)
            run.frame_ms.append(game_ms + draw_ms)
            run.draw_ms.append(draw_ms)
            run.bare_ms.append(peer.time_ms(blits))
            run.actors.append(len(view.picture.crowd.actors))
    return run


def main() -> int:
    """Prints a table, and then each miss."""
    os.environ["SDL_AUDIODRIVER"] = "dummy"
    headings = "Scene", "Movers", "Actors", "Frame", "Draw", "p99", "Bare", "Ratio", "p99 ratio"
    table, misses = Table(*headings, box=box.MARKDOWN), []
    for workload in WORKLOADS:
        runs = {movers: measure(workload, movers) for movers in (0, 20, 200)}
        for movers, run in runs.items():
            counts = str(movers), f"{fmean(run.actors):.0f}"
            times_ms = fmean(run.frame_ms), fmean(run.draw_ms), run.p99_ms, fmean(run.bare_ms)
            times = (f"{ms:.1f} ms" for ms in times_ms)
            table.add_row(workload, *counts, *times, f"{run.ratio:.2f}", f"{run.p99_ratio:.2f}")
            if run.ratio > MOST_TIMES_BARE:
                misses.append(f"{workload}, {movers} movers: over {MOST_TIMES_BARE} times bare")
            if run.p99_ratio > MOST_P99_TIMES_BARE:
                misses.append(f"{workload}, {movers} movers: p99 over {MOST_P99_TIMES_BARE} times")
        if fmean(runs[200].frame_ms) > 10 * fmean(runs[20].frame_ms):
            misses.append(f"{workload}: ten times the movers cost over ten times as much")
    Console(width=100).print(table, *misses or ["Every target is met."], sep="\n")
    return bool(misses)


if __name__ == "__main__":
    sys.exit(main())
