"""Walks a hero through a list of places by clicking, as a player who knew the way would."""

from collections import deque
from collections.abc import Iterable, Iterator

from tileglide_client.game import Game
from tileglide_client.input import Click
from tileglide_paths import find_path
from tileglide_protocol.commands import WalkTo
from tileglide_protocol.grid import Terrain, Tile
from tileglide_server import WorldPlan
from tileglide_server.world.ground import Ground

# The bundled region has about this many tiles to stand on.
_SEARCH_BUDGET = 4000
# It clicks again this near to its last click, so that the hero does not stop.
_LOOK_AHEAD = 3
# And after this long on one tile, in case a click came to nothing.
_PATIENCE_US = 1_000_000


class Guide:
    """Call it before each frame. The places are in the region where the world starts."""

    def __init__(self, game: Game, plan: WorldPlan, places: Iterable[Tile]) -> None:
        self._game = game
        self._ground = Ground(plan.regions[plan.start.region])
        self._places = deque(places)
        self._here: Tile | None = None
        self._clicked: Tile | None = None
        self._since_us = 0

    def __call__(self, now_us: int) -> None:
        replica = self._game.connection.replica if self._game.connection else None
        if replica is None or replica.hero is None or replica.place is None or not self._places:
            return
        if all(each.bounds != replica.place.bounds for each in self._ground.plan.maps):
            return  # it has warped to another region, perhaps between two frames
        here, stuck = replica.hero.tile, now_us - self._since_us > _PATIENCE_US
        if here == self._here and not stuck:
            return
        self._here, self._since_us = here, now_us
        if here == self._places[0]:
            self._places.popleft()
        near = self._clicked is None or here.distance(self._clicked) <= _LOOK_AHEAD
        if not self._places or not (near or stuck):
            return

        farthest = None
        for tile in find_path(self._neighbours, here, self._places[0], _SEARCH_BUDGET).tiles:
            if tile not in replica.cells:
                break
            farthest = tile
        if farthest is not None and (farthest != self._clicked or stuck):
            self._clicked = farthest
            self._game.post(Click(now_us, WalkTo(farthest)))

    def _neighbours(self, tile: Tile) -> Iterator[Tile]:
        for there in self._ground.exits(tile):
            if there and (not there.terrain & Terrain.WARP or there.tile == self._places[0]):
                yield there.tile
