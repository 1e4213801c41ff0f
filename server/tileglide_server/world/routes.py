"""Where a creature may step, and the way that it finds round things."""

from collections import deque
from collections.abc import Hashable, Iterable
from functools import partial
from typing import NamedTuple

from tileglide_paths import Search, beside_solid, find_path, path_to_click
from tileglide_protocol.grid import DIRECTIONS, Tile, direction_of
from tileglide_server.world.ground import Footing
from tileglide_server.world.path_budget import DeadEnd
from tileglide_server.world.region import Body
from tileglide_server.world.shape import Shape

# Tiles to search for a long walk: enough to cross a village.
TRAVEL_LIMIT = 4000

# With more closed tiles than this, a failed search is blamed on them without looking.
_MOST_CLOSED_TRIED = 64


def way(body: Body, direction: int, start: Footing | None = None) -> Footing | None:
    """Where an entity's step would land, from where it is or from `start`."""
    ground, here, barred = body.ground, start or body.footing, body.off_limits
    if body.size == 1:
        there = (here.exits or ground.exits(here.tile))[direction]
        return there if there and not there.terrain & barred else None
    # All of its parts share one elevation, so it keeps to level ground.
    (x, y, depth), span = here.tile, range(body.size)
    ways = [ground.exits(Tile(x + dx, y + dy, depth))[direction] for dy in span for dx in span]
    fits = all(
        each
        and (each.height, each.tile.depth) == (here.height, depth)
        and not each.terrain & barred
        for each in ways
    )
    return ways[0] if fits else None


def path_to(body: Body, goal: Tile) -> list[Tile]:
    """An entity's way to a tile, or as near as it can get. It is found now, outside any budget."""
    ground = body.ground
    is_goal = beside_solid(ground.cell_at, goal)
    if body not in body.region.heroes:
        return find_path(partial(_neighbours, body), body.tile, goal, TRAVEL_LIMIT, is_goal).tiles

    def exits(tile: Tile) -> list[Tile]:
        return [there.tile for there in ground.exits(tile) if there]

    return path_to_click(exits, ground.is_warp, body.tile, goal, TRAVEL_LIMIT, is_goal).tiles


def _neighbours(body: Body, tile: Tile) -> Iterable[Tile]:
    if body.size == 1:
        barred, exits = body.off_limits, body.ground.exits(tile)
        return [there.tile for there in exits if there and not there.terrain & barred]
    here = body.ground.footing(tile)
    return [there.tile for each in DIRECTIONS if (there := way(body, each, here))]


class Goal(NamedTuple):
    """Where a creature wants to be: within a distance of a square with its head on a tile."""

    tile: Tile
    size: int = 1
    distance: int = 0

    def is_met_by(self, shape: Shape) -> bool:
        """Whether a shape is near enough. Beside the goal, a wall must not be between them."""
        gap = shape.gap_to(self.tile, self.size)
        if gap > self.distance or shape.tile.depth != self.tile.depth:
            return False
        target = Shape(shape.ground, shape.ground.footing(self.tile), self.size, shape.facing)
        return gap != 1 or shape.touches(target)


class Route:
    """One creature's path. It outlasts a change of mover, and so keeps its place in the queue."""

    def __init__(self, body: Body) -> None:
        self.tiles: deque[Tile] = deque()
        self.goal: Goal | None = None
        """What `tiles` was found for."""
        self.is_complete = False
        """Whether `tiles` gets to the goal, and not merely as near as it can."""
        self.is_barred = False
        """Whether the search met a tile that has been closed in play, and may open again."""
        self.limit = 0
        self.wanted: Goal | None = None
        """The goal that it waits for a search to."""
        self.is_searching = False
        """If so the creature must stay where it is, since the path will start there."""
        self.asked_on = -(2**63)
        self.openings = 0
        """The ground's count of them when the path was found."""
        self._body = body
        self._sought: Goal | None = None
        self._dead_end: DeadEnd | None = None

    def ask(self, goal: Goal, limit: int, tick: int) -> None:
        """Wants a path. The present one stays until that is found, which is usually at once."""
        self.wanted, self.limit, self.asked_on = goal, limit, tick
        self._body.region.shared.paths.ask(self)

    def drop(self) -> None:
        """Forgets the path, and wants none."""
        self.tiles.clear()
        self.goal = self.wanted = None

    def next_step(self) -> tuple[int, Footing] | None:
        """The path's next step. If that has closed, the path is forgotten."""
        if self.is_searching or not self.tiles:
            return None
        here, tile = self._body.tile, self.tiles[0]
        direction = direction_of(tile.x - here.x, tile.y - here.y)
        there = None if direction is None else way(self._body, direction)
        if direction is not None and there and there.tile == tile:
            return direction, there
        self.tiles.clear()
        self.goal = None
        return None

    # For the path budget: see `Seeker`

    def start_search(self, dead_ends: dict[Hashable, DeadEnd] | None) -> Search | None:
        """A search for the goal or, if another has just failed to find it, for the nearest tile."""
        body, goal = self._body, self.wanted
        if goal is None or body not in body.region.movers:
            self.wanted = None
            return None
        self._sought, self.is_searching, neighbours = goal, True, partial(_neighbours, body)
        self._dead_end = dead_ends.get(self._question()) if dead_ends else None
        if self._dead_end and body.tile in self._dead_end.reached:
            return Search(neighbours, body.tile, self._dead_end.nearest)
        self._dead_end, within = None, goal.distance + goal.size + body.size

        def is_goal(tile: Tile) -> bool:
            return tile.distance(goal.tile) <= within and goal.is_met_by(
                Shape(body.ground, body.ground.footing(tile), body.size, body.facing)
            )

        return Search(neighbours, body.tile, goal.tile, is_goal if goal.distance else None)

    def pause_search(self) -> None:
        """Lets the creature move until its long search starts."""
        self.is_searching = False

    def end_search(self, search: Search, dead_ends: dict[Hashable, DeadEnd]) -> None:
        """Takes the path, and tells others of a failure."""
        dead_end, self._dead_end, self.is_searching = self._dead_end, None, False
        if not (dead_end or search.has_arrived):
            dead_end = dead_ends[self._question()] = DeadEnd(search.reached, search.end)
        if self.wanted is None:
            return
        self.tiles, self.goal = deque(search.path().tiles), self._sought
        self.is_complete, self.openings = dead_end is None, self._body.ground.openings
        self.is_barred = dead_end is not None and self._has_met_closed_tile(dead_end)
        self.wanted = None

    def _question(self) -> Hashable:
        """Searches with equal questions fail alike."""
        body, ground = self._body, self._body.ground
        return ground, ground.openings, self._sought, self.limit, body.size, body.uses_doors

    def _has_met_closed_tile(self, dead_end: DeadEnd) -> bool:
        closed, span = self._body.ground.closed, range(-self._body.size, 2)
        return len(closed) > _MOST_CLOSED_TRIED or any(
            (x + dx, y + dy, depth) in dead_end.reached
            for x, y, depth in closed
            for dx in span
            for dy in span
        )
