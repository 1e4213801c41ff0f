"""The lab's scenes: bundled maps, each with a hero who is steered automatically."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import cycle
from random import Random
from typing import Any

from tileglide_client.game import Game
from tileglide_client.input import Button
from tileglide_client.input.keys import key_event
from tileglide_server import MapOptions, WorldPlan, load_world
from tileglide_tools.lab.guide import Guide
from tileglide_tools.lab.simulation import Simulation

_TAP_US = 30_000
# Long enough for the hero to be at rest again on any named network.
_TAP_EVERY_US = 1_200_000


@dataclass(frozen=True)
class Scene:
    """A bundled map, and what its hero does."""

    summary: str
    map_name: str
    ticks: int
    script: str = ""
    start: str = ""  # a marker of the map, instead of its own start
    visits: tuple[str, ...] = ()  # markers to walk to
    ends_in_warp: bool = False  # and then onto the warp nearest to the last
    taps: bool = False

    def load(self, options: MapOptions | None = None) -> WorldPlan:
        """Loads the scene's map, with the start that the scene asks for."""
        plan = load_world(self.map_name, options)
        return replace(plan, start=plan.markers.get(self.start, plan.start)) if self.start else plan

    def hands(self, game: Game, plan: WorldPlan, seed: int = 0) -> list[Callable[[int], None]]:
        """Starts its script, and returns what must be called before each frame."""
        game.run_script(self.script)
        places = [plan.markers[name].tile for name in self.visits if name in plan.markers]
        if self.ends_in_warp and (warps := plan.regions[plan.start.region].warps):
            places.append(min(warps, key=places[-1].distance))
        guide = Guide(game, plan, places)
        return [guide, _Tapper(game, seed)] if self.taps else [guide]

    def stage(self, **settings: Any) -> Simulation:
        """A simulation of it, with any of `Simulation`'s keyword arguments."""
        plan = self.load()
        simulation = Simulation(plan, **settings)
        simulation.before_frame += self.hands(simulation.game, plan, settings.get("seed", 0))
        return simulation


class _Tapper:
    """Taps left and right at random instants, between frames and ticks, as a person does."""

    def __init__(self, game: Game, seed: int) -> None:
        self._game = game
        self._events = _taps(Random(seed))
        self._next = next(self._events)

    def __call__(self, now_us: int) -> None:
        while self._next.time_us <= now_us:
            self._game.post(self._next)
            self._next = next(self._events)


def _taps(random: Random) -> Iterator[Button]:
    time_us = 2 * _TAP_EVERY_US
    for key in cycle(("right", "left")):
        yield key_event(time_us, key, down=True)
        yield key_event(time_us + _TAP_US, key, down=False)
        time_us += round(_TAP_EVERY_US * (1 + random.random() / 2))


SCENES = {
    "ring": Scene("A runner circles the hero at one tile a tick", "ring", 480),
    "field": Scene("Empty, open ground and unlimited arrows, for scripts", "field", 80),
    "taps": Scene("Key taps at random instants, to time key to motion", "field", 2400, taps=True),
    "village": Scene(
        "A fight at the gate, a door and a roof, a ramp, and a portal to a cave",
        "village",
        96,
        visits=("house", "terrace", "portal"),
        ends_in_warp=True,
    ),
    "crossing": Scene("Twins swap tiles, runners circle a pillar, a giant passes", "crossing", 120),
    "volley": Scene(
        "Arrows and bolts hit, reflect, stop and are picked up",
        "volley",
        80,
        script="input seq 2:right:1/6:throw:9/20:cast:8/40:left:1/44:throw:9/60:left:12",
    ),
    "tower": Scene(
        "Up two flights of stairs and down again",
        "village",
        80,
        start="tower_door",
        visits=("tower_1", "tower_2", "tower_door"),
    ),
    "seam": Scene(
        "Across the seam between two maps, and back",
        "village",
        64,
        start="seam",
        visits=("meadow", "seam"),
    ),
}
