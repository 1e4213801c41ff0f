"""Measures the worst tick while a game does ordinary things in bulk.

Each row runs at a tenth of its size and at full size, on the server's core with no sockets. Work
that is in proportion to its size grows ten times. Figures are CPU time, and a tick lasts 125 ms.
"""

import argparse
import base64
import gc
import json
import logging
import math
import tempfile
import time
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image

from tileglide_protocol import ticks
from tileglide_protocol.commands import Command, InputFlag
from tileglide_protocol.limits import DEFAULT_TICK_US
from tileglide_protocol.messages import Login, Report, Say
from tileglide_protocol.steps import SUBTICKS
from tileglide_protocol.wire import encode
from tileglide_server import Server, load_game
from tileglide_server.rules import Hero, Rules, Ticks, action
from tileglide_server.session import Session

_TILE = 16
_STEP = Command(1, int(InputFlag.RIGHT | InputFlag.RUN))
_FLOOR = {"id": 0, "type": "floor"}
_PLANKS = {"id": 1, "type": "planks"}


def write_field(folder: Path, side: int) -> Path:
    """An open square map, with its start in the middle."""
    Image.new("RGB", (2 * _TILE, _TILE), "grey").save(folder / "tiles.png")
    size, grid = {"width": side, "height": side}, {"tilewidth": _TILE, "tileheight": _TILE}
    image = {"image": "tiles.png", "imagewidth": 2 * _TILE, "imageheight": _TILE, "columns": 2}
    tileset = {"firstgid": 1, "name": "tiles", "tilecount": 2, "tiles": [_FLOOR, _PLANKS]}
    data = base64.b64encode(zlib.compress(np.ones(side * side, "<u4").tobytes())).decode()
    start = {"id": 1, "type": "start", "x": side // 2 * _TILE, "y": side // 2 * _TILE}
    ground = {"name": "ground", "data": data, "encoding": "base64", "compression": "zlib"}
    layers = [
        {"type": "tilelayer", **ground, **size},
        {"type": "objectgroup", "name": "marks", "objects": [start]},
    ]
    document = {"orientation": "orthogonal", "tilesets": [tileset | image | grid], "layers": layers}
    (path := folder / "field.tmj").write_text(json.dumps(document | size | grid))
    return path


class Field(Rules):
    """A game whose one action asks what is in reach, as a blow does."""

    hero = "hero"

    @action(key="space")
    def strike(self, hero: Hero) -> None:
        hero.seen_in_reach()


class Bench:
    """A server whose clients only confirm each tick."""

    def __init__(self, folder: Path, side: int = 128, heroes: int = 1) -> None:
        self.map = write_field(folder, side)
        rules = type("Field", (Field,), {"map": self.map})
        self.server, self.now_us = Server(load_game(rules)), 0
        self.world = self.server.rules.world
        self.sessions: list[Session] = []
        for number in range(heroes):
            self.sessions.append(session := self.server.connect(self.now_us))
            self.server.receive(session, encode(Login(f"player {number}")), self.now_us)
        self.worst_tick_ms(2)

    @property
    def hero(self) -> Hero:
        """The first."""
        return self.world.heroes[0]

    def send(self, command: Command, clients: int) -> None:
        """Has the first so many clients send a command."""
        report = encode(Report(self.server.tick - 1, ticks.wrap(self.now_us), command))
        for session in self.sessions[:clients]:
            self.server.receive(session, report, self.now_us)

    def worst_tick_ms(self, count: int, work: Callable[[], object] | None = None) -> float:
        """Runs some ticks. The first of them includes the work."""
        gc.collect()
        worst_s = 0.0
        for number in range(count):
            began_s = time.process_time()
            if work and not number:
                work()
            self.server.step(self.now_us)
            self.server.outgoing()
            worst_s = max(worst_s, time.process_time() - began_s)
            self.now_us += DEFAULT_TICK_US
            report = encode(Report(ticks.wrap(self.server.tick - 1), ticks.wrap(self.now_us)))
            for session in self.sessions:
                self.server.receive(session, report, self.now_us)
        return worst_s * 1000


def chase(folder: Path, count: int, *, order: str) -> float:
    """Creatures are sent after a hero who is walled in, once a second."""
    bench, random = Bench(folder), Random(0)
    (x, y, _), span = bench.hero.tile, range(-2, 3)
    for dx, dy in ((dx, dy) for dx in span for dy in span if 2 in (abs(dx), abs(dy))):
        bench.world.at(x + dx, y + dy).blocked = True
    for _ in range(count):
        angle = random.random() * math.tau
        wolf = bench.world.spawn(
            "wolf", (x + int(20 * math.cos(angle)), y + int(20 * math.sin(angle)))
        )
        wolf.every(1, getattr(wolf, order), bench.hero)
    bench.worst_tick_ms(1)
    return bench.worst_tick_ms(80)


def raise_in_timers(folder: Path, count: int) -> float:
    """Each timer raises on every tick."""
    bench = Bench(folder)
    for _ in range(count):
        bench.world.every(Ticks(1), lambda: 1 / 0)
    return bench.worst_tick_ms(8)


def crowd(folder: Path, count: int) -> Bench:
    """Heroes that all see each other."""
    bench, random = Bench(folder, heroes=count), Random(0)
    for hero in bench.world.heroes:
        hero.teleport((58 + random.randrange(13), 58 + random.randrange(13)))
    bench.worst_tick_ms(12)
    return bench


def stand(folder: Path, count: int) -> float:
    """The crowd does nothing, for comparison."""
    return crowd(folder, count).worst_tick_ms(8)


def speak(folder: Path, count: int) -> float:
    """An eighth of the crowd says a line on one tick."""
    bench, line = crowd(folder, count), encode(Say("Good evening to you all."))

    def work() -> None:
        for session in bench.sessions[: count // 8]:
            bench.server.receive(session, line, bench.now_us)

    return bench.worst_tick_ms(8, work)


def strike(folder: Path, count: int) -> float:
    """An eighth of the crowd strikes on one tick, each looking three ticks back."""
    bench = crowd(folder, count)
    render_time = (bench.server.tick - 3) * SUBTICKS
    blow = Command(1, pressed=int(InputFlag.ACTION), render_time=render_time)
    return bench.worst_tick_ms(4, partial(bench.send, blow, count // 8))


def run(folder: Path, count: int) -> float:
    """The whole crowd steps on one tick."""
    bench = crowd(folder, count)
    return bench.worst_tick_ms(4, partial(bench.send, _STEP, count))


def run_in_rooms(folder: Path, count: int) -> float:
    """Heroes in instances of four all step on one tick."""
    bench = Bench(folder, side=16, heroes=count)
    heroes = bench.world.heroes
    for first in range(0, count, 4):
        room = bench.world.open(bench.map)
        for hero in heroes[first : first + 4]:
            hero.teleport(room.start)
    bench.worst_tick_ms(12)
    return bench.worst_tick_ms(4, partial(bench.send, _STEP, count))


def cut_off(folder: Path, count: int) -> float:
    """Every connection of the crowd ends on one tick."""
    bench = crowd(folder, count)

    def work() -> None:
        for session in bench.sessions:
            bench.server.disconnect(session, for_good=True)

    return bench.worst_tick_ms(8, work)


def paint(folder: Path, count: int, *, block: bool = False) -> float:
    """A game changes a square of tiles one by one, some of them in a hero's view."""
    bench, side = Bench(folder), math.isqrt(count)

    def work() -> None:
        for number in range(count):
            there = bench.world.at(66 - number % side + side // 2, 63 - number // side + side // 2)
            if block:
                there.blocked = True
            else:
                there.paint("ground", "planks")

    return bench.worst_tick_ms(4, work)


def spawn(folder: Path, count: int) -> float:
    """A game puts entities on one tile, in a hero's view."""
    bench = Bench(folder)
    there = bench.world.at(66, 64)
    return bench.worst_tick_ms(
        4, lambda: [bench.world.spawn("potion", there) for _ in range(count)]
    )


def open_copy(folder: Path, tiles: int) -> float:
    """A game opens a copy of a map, and sends a hero into it."""
    bench = Bench(folder, side=math.isqrt(tiles))
    return bench.worst_tick_ms(4, lambda: bench.hero.teleport(bench.world.open(bench.map).start))


ROWS: dict[str, tuple[str, int, Callable[[Path, int], float]]] = {
    "walk": ("creatures walk_to a hero out of reach", 500, partial(chase, order="walk_to")),
    "follow": ("creatures follow a hero out of reach", 500, partial(chase, order="follow")),
    "timers": ("timers raise", 1000, raise_in_timers),
    "stand": ("heroes in one view stand still", 1000, stand),
    "speak": ("heroes in one view; an eighth speak", 1000, speak),
    "strike": ("heroes in one view; an eighth strike", 1000, strike),
    "run": ("heroes in one view all step", 1000, run),
    "rooms": ("heroes in instances of four all step", 1000, run_in_rooms),
    "cut": ("heroes in one view are cut off", 1000, cut_off),
    "paint": ("tiles are painted", 10_000, paint),
    "block": ("tiles are blocked", 10_000, partial(paint, block=True)),
    "spawn": ("entities are spawned on one tile", 10_000, spawn),
    "open": ("tiles in a copy that a hero enters", 4096**2, open_copy),
}


def main() -> None:
    """Prints a line for each row."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=ROWS, default=list(ROWS))
    logging.disable()  # of the timers' mistakes
    print(f"{'worst tick, in ms of CPU':50}{'a tenth':>9}{'all':>9}{'growth':>9}")
    for name in parser.parse_args().only:
        title, size, measure = ROWS[name]
        with tempfile.TemporaryDirectory() as folder:
            tenth_ms, full_ms = (measure(Path(folder), each) for each in (size // 10, size))
        label = f"{size:,} {title}"
        print(f"{label:50}{tenth_ms:9.1f}{full_ms:9.1f}{full_ms / tenth_ms:8.1f}x", flush=True)


if __name__ == "__main__":
    main()
