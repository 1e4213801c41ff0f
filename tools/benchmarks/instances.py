"""What instances cost: to open, to keep while empty, and after many have closed.

    python tools/benchmarks/instances.py

Times are the process's CPU time.
"""

import gc
import json
import logging
import statistics
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import click
from PIL import Image

from tileglide_server import Server, load_game
from tileglide_server.admission import Arrival
from tileglide_server.rules import Instance, Invite, Panel, Placement, Rules, Ticks, placed
from tileglide_server.testing import Playtest

SIDE, COINS = 32, 8
GRID = ["#" * SIDE, *["#" + "." * (SIDE - 2) + "#"] * (SIDE - 2), "#" * SIDE]
GRID[5] = "#" + "$" * COINS + GRID[5][1 + COINS :]
LEGEND = {"#": (0, 0), ".": (1, 1), "$": (1, 5)}


class Coins(Rules):
    @placed("coin")
    def coin(self, spot: Placement) -> None:
        self.world.spawn("hare", spot).on_touch(lambda coin, _: coin.remove()).wander()


def write_map(folder: Path) -> Path:
    """A walled room with some objects in it."""
    Image.new("RGB", (32, 16), "grey").save(folder / "tiles.png")
    cell, size = {"tilewidth": 16, "tileheight": 16}, {"width": SIDE, "height": SIDE}
    wall = {"id": 1, "properties": [{"name": "collides", "type": "bool", "value": True}]}
    image = {"image": "tiles.png", "imagewidth": 32, "imageheight": 16, "columns": 2}
    tileset = {"firstgid": 1, "name": "tiles", "tilecount": 2, "tiles": [wall], **image, **cell}
    coins = [{"id": x, "type": "coin", "x": 16 * x + 8, "y": 88} for x in range(1, COINS + 1)]
    tiles = [1 + (mark == "#") for mark in "".join(GRID)]
    layers = [
        {"type": "tilelayer", "name": "ground", "data": tiles, **size},
        {"type": "objectgroup", "name": "things", "objects": coins},
    ]
    document = {"orientation": "orthogonal", "tilesets": [tileset], "layers": layers}
    (path := folder / "room.tmj").write_text(json.dumps(document | cell | size))
    return path


def median_ms(work: Callable[[], object], times: int) -> float:
    """The CPU time of one call."""
    costs = []
    for _ in range(times):
        began = time.thread_time()
        work()
        costs.append(time.thread_time() - began)
    return 1000 * statistics.median(costs)


def kept_kb(work: Callable[[], object]) -> float:
    """What Python and numpy still hold of all that some work allocated."""
    gc.collect()
    before, _ = tracemalloc.get_traced_memory()
    work()
    gc.collect()
    return (tracemalloc.get_traced_memory()[0] - before) / 1000


def measure_opening(game: type[Rules], name: str, *grid: object) -> None:
    """Opens 200 instances for the time, and 200 for the memory."""
    table = Playtest(game)

    def open_one() -> Instance:
        return table.world.open(game.map, *grid, linger=None)  # type: ignore[arg-type]

    milliseconds = median_ms(open_one, 200)
    tracemalloc.start()
    kilobytes = kept_kb(lambda: [open_one() for _ in range(200)]) / 200
    tracemalloc.stop()
    print(f"opening {name}: {milliseconds:.2f} ms and {kilobytes:.0f} kB")


def measure_empty(game: type[Rules], count: int) -> None:
    """Times two games in turn, of which one has empty instances."""
    plain, crowded = tables = Playtest(game), Playtest(game)
    for _ in range(count):
        crowded.world.open(game.map, linger=None)
    for table in tables:
        table.join("ann")
    ratios = [median_ms(crowded.step, 20) / median_ms(plain.step, 20) for _ in range(50)]
    print(f"a tick beside {count} empty instances: {statistics.median(ratios):.2f} times as long")


def measure_closing(game: type[Rules], count: int) -> None:
    """A player visits one instance after another, each with a timer, a panel and a code."""
    server = Server(load_game(game))
    world = server.rules.world

    def visit(times: int) -> None:
        for _ in range(times):
            session = server.connect(0)
            server.enter(session, Arrival("ann"))
            match = world.open(game.map)
            match.after(3600, match.close)
            match.show(Panel("Lobby", [Invite(match)]))
            world.heroes[0].teleport(match.start)
            server.step(0)
            match.close()
            server.disconnect(session, for_good=True)
            server.outgoing()

    blocks = []
    for _ in range(10):
        visit(count // 10)
        gc.collect()
        blocks.append(sys.getallocatedblocks())  # tracing this many would take minutes
    print(f"blocks of memory in use after each {count // 10} have closed:", *blocks)


def measure_raising(game: type[Rules]) -> None:
    """A tick on which 1,000 timers raise."""
    logging.disable()
    server = Server(load_game(game))
    for _ in range(1000):
        server.rules.world.every(Ticks(1), lambda: 1 / 0)
    print(f"a tick with 1,000 timers that raise: {median_ms(lambda: server.step(0), 9):.1f} ms")


@click.command()
@click.option("--count", default=10_000, help="How many instances to keep, and to close.")
def main(count: int) -> None:
    """Measures what instances cost."""
    with tempfile.TemporaryDirectory() as folder:
        game = type("Game", (Coins,), {"map": write_map(Path(folder))})
        measure_opening(game, f"a {SIDE} × {SIDE} map with {COINS} entities")
        measure_opening(game, "the same from a grid", GRID, LEGEND)
        measure_empty(game, count)
        measure_closing(game, count)
        measure_raising(game)


if __name__ == "__main__":
    main()
