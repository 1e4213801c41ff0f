"""The dearest things that viewers do, in virtual time and with no sockets.

Each case gives the CPU of its worst tick, with whatever came before that tick.
"""

import gc
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.server.field_server import open_field
from tileglide_protocol import ticks
from tileglide_protocol.commands import Command, InputFlag
from tileglide_protocol.grid import Bounds
from tileglide_protocol.messages import Login, Report, Say
from tileglide_protocol.wire import encode
from tileglide_server import GamePlan, Server, WorldPlan
from tileglide_server.rules import Hero, Rules
from tileglide_server.session import Session
from tileglide_server.world.plan import MapPlan

# Every tile of a square this size can be seen from every other.
_ONE_VIEW = 9
_ROOM_PLAYERS = 4
# Longer than a hero waits for its player.
_GRACE_TICKS = 170
_PACES = int(InputFlag.RIGHT | InputFlag.RUN), int(InputFlag.LEFT | InputFlag.RUN)


class Square(Rules):
    """Heroes stand anywhere, and what they say shows over their heads too."""

    def on_join(self, hero: Hero) -> None:
        place = (self.world.random.randrange(_ONE_VIEW) for _ in "xy")
        hero.teleport(self.world.at(*place))

    def on_chat(self, hero: Hero, text: str) -> str:
        hero.say(text)
        return text


class Rooms(Square):
    """Every few heroes get a copy of the map."""

    region_capacity = _ROOM_PLAYERS

    def on_join(self, hero: Hero) -> None:
        pass


class Crowd:
    """A server, and clients that only confirm its ticks."""

    def __init__(self, rules: type[Rules], plan: WorldPlan, heroes: int) -> None:
        self.server = Server(GamePlan("packed", rules, plan, Path(), plan.files), strict=True)
        self.now_us = 0
        self.sessions = [self.join() for _ in range(heroes)]
        self.worst_ms(ticks=12)

    def join(self) -> Session:
        session = self.server.connect(self.now_us)
        self.server.receive(session, encode(Login(f"hero {id(session):x}")), self.now_us)
        return session

    def worst_ms(
        self, first: Callable[[], object] = lambda: None, ticks: int = 6, *, walks: bool = False
    ) -> float:
        server, worst_s = self.server, 0.0
        gc.collect()
        for number in range(ticks):
            self._report(Command(server.tick + 1, _PACES[number % 2]) if walks else None)
            began_s = time.process_time()
            if number == 0:
                first()
            server.step(self.now_us)
            server.outgoing()
            worst_s = max(worst_s, time.process_time() - began_s)
            self.now_us += server.tick_duration_us
        return worst_s * 1000

    def _report(self, command: Command | None) -> None:
        data = encode(Report(ticks.wrap(self.server.tick - 1), ticks.wrap(self.now_us), command))
        if command or self.server.tick % 8 == 1:
            for session in self.sessions:
                self.server.receive(session, data, self.now_us)


def in_one_view(heroes: int) -> dict[str, float]:
    """Heroes who all see each other."""
    crowd = Crowd(Square, open_field(_ONE_VIEW), heroes)
    server = crowd.server

    def speak() -> None:
        for number, session in enumerate(crowd.sessions[::8]):
            server.receive(session, encode(Say(f"This is line {number} of many.")), crowd.now_us)

    def cut_off() -> None:
        for session in crowd.sessions:
            server.disconnect(session, for_good=False)

    return {
        "heroes in one view stand": crowd.worst_ms(),
        "heroes in one view, and an eighth speak": crowd.worst_ms(speak),
        "heroes in one view all run": crowd.worst_ms(walks=True),
        "heroes in one view are all cut off": crowd.worst_ms(cut_off, _GRACE_TICKS),
    }


def in_rooms(heroes: int) -> dict[str, float]:
    """Heroes in many small instances."""
    crowd = Crowd(Rooms, open_field(16), heroes)
    return {
        "heroes in rooms of four stand": crowd.worst_ms(),
        "heroes in rooms of four all run": crowd.worst_ms(walks=True),
    }


def on_a_vast_map(side: int) -> float:
    """A hero joins, and is the first viewer of a new copy of a map."""
    plan, bounds = open_field(1), Bounds(0, 0, side, side)
    small = plan.regions[0]
    vast = replace(
        small,
        manifest=replace(small.manifest, bounds=bounds),
        maps=(MapPlan("vast", bounds),),
        terrain=np.tile(small.terrain, (side, side)),
        heights=np.tile(small.heights, (side, side)),
        layers=({n: np.tile(layer, (side, side)) for n, layer in small.layers[0].items()},),
    )
    crowd = Crowd(Rooms, replace(plan, regions=(vast,)), _ROOM_PLAYERS)
    return crowd.worst_ms(crowd.join)
