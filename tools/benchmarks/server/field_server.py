"""The benchmark's workload on tileglide's own host. Arguments: STORE SIDE CREATURES

It prints its port, then answers each line of standard input with what it has used so far.
"""

import asyncio
import json
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import psutil

from tileglide_protocol.grid import Bounds, Tile
from tileglide_server import GamePlan, Host, HostOptions, Kind, Server, Side, WorldPlan, load_world
from tileglide_server.combat import Combat
from tileglide_server.rules import Hero, Location
from tileglide_server.rules.looks import body_of
from tileglide_server.store import Store, StoreKeeper, open_store
from tileglide_server.world import Gait
from tileglide_server.world.movers import Wander
from tileglide_server.world.plan import MapPlan, Spot
from tileglide_tools.many_sockets import run_with_sockets

VIEW_RADIUS = 8
WALKER_PREFIX = "w"
_RUNNER = Kind("runner", side=Side.FRIENDLY, speed=1, roam=4096, rest_ticks=0)


def open_field(side: int) -> WorldPlan:
    """A corner of the bundled field."""
    plan, bounds = load_world("field"), Bounds(0, 0, side, side)
    whole = plan.regions[0]
    corner = replace(
        whole,
        manifest=replace(whole.manifest, bounds=bounds),
        maps=(MapPlan("field", bounds),),
        terrain=whole.terrain[:, :side, :side],
        heights=whole.heights[:, :side, :side],
        layers=({number: layer[:side, :side] for number, layer in whole.layers[0].items()},),
        view_radius=VIEW_RADIUS,
    )
    return replace(plan, regions=(corner,), start=Spot(0, Tile(0, 0)))


class Field(Combat):
    """Scatters heroes as they join, and makes them wander unless their client walks them."""

    def on_start(self) -> None:
        super().on_start()
        for _ in range(self.world.properties["creatures"]):
            self.spawn(_RUNNER, self._anywhere())

    def on_join(self, hero: Hero) -> None:
        super().on_join(hero)
        hero.teleport(self._anywhere())
        if not hero.name.startswith(WALKER_PREFIX):
            # The public rules let only a player walk a hero.
            body = body_of(hero)
            body.set_gait(Gait(walk=_RUNNER.speed))
            body.region.movers[body] = Wander(body, body.tile, _RUNNER.roam, 0, self.world.random)

    def _anywhere(self) -> Location:
        side, random = self.world.properties["side"], self.world.random
        return self.world.at(random.randrange(side), random.randrange(side))


def field_game(side: int, creatures: int) -> GamePlan:
    """The workload."""
    plan = replace(open_field(side), properties={"side": side, "creatures": creatures})
    return GamePlan("field", Field, plan, Path(), plan.files)


class Stopwatch:
    """Wraps methods, and notes for each call the CPU time before and after it, and its length."""

    def __init__(self, **methods: tuple[object, str]) -> None:
        self._calls: dict[str, list[tuple[float, float, float]]] = {name: [] for name in methods}
        for name, (owner, method) in methods.items():
            setattr(owner, method, partial(self._timed, name, getattr(owner, method)))

    def read(self) -> dict[str, object]:
        """What it has noted since the last time, in milliseconds."""
        calls, self._calls = self._calls, {name: [] for name in self._calls}
        return {
            "ticks": [(before, wall_ms) for before, _, wall_ms in calls["tick"]],
            "spent_ms": {name: sum(b - a for a, b, _ in each) for name, each in calls.items()},
        }

    def _timed(self, name: str, method: Callable[..., None], *arguments: int) -> None:
        cpu_s, began_s = time.process_time(), time.perf_counter()
        method(*arguments)
        wall_s = time.perf_counter() - began_s
        self._calls[name].append((cpu_s * 1000, time.process_time() * 1000, wall_s * 1000))


async def main(server: Server, store: Store) -> None:
    async with Host(server, HostOptions(port=0), StoreKeeper(store, server)) as host:
        stopwatch = Stopwatch(
            tick=(host, "_run_tick"), step=(server, "step"), rules=(server.runtime, "simulate")
        )
        print(host.port, flush=True)
        while await asyncio.to_thread(sys.stdin.readline):
            usage = {**stopwatch.read(), "rss_bytes": psutil.Process().memory_info().rss}
            print(json.dumps(usage), flush=True)


if __name__ == "__main__":
    game = field_game(*map(int, sys.argv[2:]))
    with open_store(sys.argv[1], game) as opened:
        field = Server(game, saved=opened.saved, strict=True)
        run_with_sockets(main(field, opened), field.max_players)
