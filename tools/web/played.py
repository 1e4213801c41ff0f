"""Runs of a predicting client, recorded from the real server in the lab."""

import json
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from tileglide_client.game import GameOptions
from tileglide_protocol.commands import InputFlag
from tileglide_server import load_game
from tileglide_server.rules import Hero, World
from tileglide_tools.lab import Simulation
from tileglide_tools.link import load_net
from web.replay import Tape
from web.runs import Run, apply_input

UP, DOWN, LEFT, RIGHT, RUN, THROW, CAST, ACTION = map(int, InputFlag)
_FRAME_US = 16_667
_TILE_PX = 16
_MAZE = "....#.... .##...##. .#..#..#. ...#@#... .#.....#. .##.#.##. ........."
_HALL = f"{'.' * 20} .@{'.' * 18} {'.' * 20}"

# An input's time in microseconds, its kind and its arguments, as the fixtures have it.
Input = list[Any]
# What the game does on a tick.
Meddling = dict[int, Callable[[Hero, World], object]]


def _hold(at_s: float, for_s: float, flags: int) -> list[Input]:
    at_us = round(at_s * 1e6)
    key = f"key{at_us}"
    return [[at_us, "hold", key, flags], [at_us + round(for_s * 1e6), "hold", key, 0]]


def _click(at_s: float, x: int, y: int) -> list[Input]:
    return [[round(at_s * 1e6), "click", {"type": "walk_to", "tile": [x, y, 0]}]]


def _mashing(seed: int, until_s: float) -> list[Input]:
    random, inputs = Random(seed), []
    for flags in (UP, DOWN, LEFT, RIGHT, RUN):
        at_s = 0.5
        while (at_s := at_s + random.uniform(0, 1.2)) < until_s:
            for_s = random.choice([0.001, 0.03, 0.2, 0.9])
            inputs += _hold(at_s, for_s, flags)
            at_s += for_s
    return inputs


def _write_map(path: Path, drawing: str, orientation: str) -> None:
    """Rows are separated by spaces. `#` is a wall, and `@` the start."""
    rows = drawing.split()
    size = {"width": len(rows[0]), "height": len(rows)}
    marks, grid = "".join(rows), {"tilewidth": _TILE_PX, "tileheight": _TILE_PX}
    layers = [
        {"type": "tilelayer", "name": name, "data": [int(each in kinds) for each in marks], **size}
        for name, kinds in (("ground", ".@#"), ("collision", "#"), ("start", "@"))
    ]
    tileset = {"firstgid": 1, "name": "art", "image": "none.png", "tilecount": 1, "columns": 1}
    tileset |= grid | {"imagewidth": _TILE_PX, "imageheight": _TILE_PX}
    whole = {"orientation": orientation, **size, **grid, "tilesets": [tileset], "layers": layers}
    path.write_text(json.dumps(whole), encoding="utf-8")


def record(
    about: str,
    drawing: str,
    inputs: list[Input],
    ticks: int,
    meddling: Meddling | None = None,
    *,
    net: str = "50-150",
    seed: int = 1,
    orientation: str = "orthogonal",
) -> Run:
    """A run under the stock combat, with nothing expected yet. Prediction is on from the start."""
    with TemporaryDirectory() as folder:
        _write_map(Path(folder, "yard.tmj"), drawing, orientation)
        plan = load_game(str(Path(folder, "yard.tmj")))
    simulation = Simulation(
        plan, net=load_net(net), seed=seed, options=GameOptions(), frame_us=_FRAME_US
    )
    inputs = sorted([[0, "predict", True], *inputs], key=lambda each: each[0])
    tape, waiting, world = Tape(), deque(inputs), simulation.server.rules.world

    def hands(now_us: int) -> None:
        while waiting and waiting[0][0] <= now_us:
            apply_input(simulation.game, waiting.popleft())

    simulation.game.observers.append(tape)
    simulation.before_frame.append(hands)
    for tick, meddle in sorted((meddling or {}).items()):
        list(simulation.frames(tick))
        meddle(world.heroes[0], world)
    list(simulation.frames(ticks))
    frames = [[0, _FRAME_US, len(tape.frames_us)]]
    return {"about": about, "arrivals": tape.arrivals, "inputs": inputs, "frames": frames}


def _setting(**values: object) -> Callable[[Hero, World], object]:
    def meddle(hero: Hero, _world: World) -> None:
        for name, value in values.items():
            setattr(hero, name, value)

    return meddle


def _put_crate(_hero: Hero, world: World) -> None:
    world.spawn("dummy", (4, 1), blocks=True).on_push(lambda crate, _, way: crate.step(way))


def rough(seed: int, ticks: int, net: str = "latency=200,jitter=100") -> Run:
    """Random keys and clicks in a maze, while the game changes the hero's speed and freezes it."""
    random, seconds = Random(seed), ticks / 8 - 2
    inputs = _mashing(seed, seconds)
    for at_s in range(1, int(seconds)):
        inputs += _click(at_s + random.random(), random.randrange(9), random.randrange(7))
    meddling: Meddling = {
        tick: _setting(speed=random.choice([0.2, 0.5, 0.7]), frozen=random.random() < 0.2)
        for tick in range(8, ticks - 16, 7)
    }
    about = "Random keys and clicks in a maze, with many wrong guesses"
    return record(about, _MAZE, inputs, ticks, meddling, net=net, seed=seed)


def all_runs() -> Iterator[tuple[str, Run]]:
    """Each prediction run, with its name."""
    about = "Taps, holds and slides along walls, on an isometric map"
    yield "keys", record(about, _MAZE, _mashing(2, 5), 56, orientation="isometric")

    clicks = _click(0.6, 8, 0) + _click(2.2, 0, 6) + _hold(2.6, 0.6, RUN) + _hold(3.3, 0.3, LEFT)
    clicks += _click(3.55, 1, 1) + _click(5.5, 4, 2)
    yield "clicks", record("Paths that end, are changed and are left", _MAZE, clicks, 64)

    yield "rough", rough(1, 72)

    held = _hold(0.6, 4, RIGHT) + _click(2.05, 1, 0)
    frozen: Meddling = {12: _setting(frozen=True), 22: _setting(frozen=False, speed=0.8)}
    yield "frozen", record("The hero is frozen in mid-walk, then freed", _HALL, held, 48, frozen)

    pushes = _hold(0.9, 2, RIGHT) + _hold(3.9, 0.05, RIGHT) + _hold(5, 0.3, DOWN)
    yield "push", record("The hero pushes a crate", _HALL, pushes, 52, {1: _put_crate})

    attacks = _hold(0.71, 0.05, ACTION) + _hold(1.2, 1.4, RIGHT | RUN) + _hold(1.63, 0.7, THROW)
    attacks += _hold(3.3, 0.4, CAST)
    yield "actions", record("A blow, throws on the run, and a spell", _HALL, attacks, 44)

    switches: list[Input] = [[1_500_000, "predict", False], [2_600_000, "predict", True]]
    about = "Prediction is switched off and on in mid-walk"
    yield "switch", record(about, _HALL, _hold(0.6, 3.4, RIGHT) + switches, 44)
