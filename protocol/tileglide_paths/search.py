"""The shortest walk between two tiles, within a budget.

The server finds clicked paths with it, and a predicting client its way back from a wrong guess.
tcod's pathfinders cut corners and know nothing of stairs; this asks the step rule.
"""

from collections.abc import Callable, Collection, Iterable
from heapq import heappop, heappush
from typing import NamedTuple

from tileglide_protocol.grid import Tile

# Every step takes the same time. A diagonal costs a little more only to keep paths from weaving.
_STRAIGHT, _DIAGONAL = 100, 101

Neighbours = Callable[[Tile], Iterable[Tile]]
IsGoal = Callable[[Tile], bool]


class Path(NamedTuple):
    """The outcome of a search."""

    tiles: list[Tile]  # after the start, up to the goal or else the nearest tile that was found
    searched: int


class Search:
    """A* that can be run a little at a time. It also ends on any tile that `is_goal` accepts."""

    def __init__(
        self, neighbours: Neighbours, start: Tile, goal: Tile, is_goal: IsGoal | None = None
    ) -> None:
        self.searched = 0
        self.has_arrived = start == goal
        self._neighbours, self._start, self._goal, self._is_goal = neighbours, start, goal, is_goal
        self._came_from, self._costs = {start: start}, {start: 0}
        self._nearest = _estimate(start, goal), start
        self._frontier = [(self._nearest[0], *self._nearest)]

    @property
    def is_over(self) -> bool:
        """Whether it has found the goal, or has run out of tiles to try."""
        return self.has_arrived or not self._frontier

    @property
    def reached(self) -> Collection[Tile]:
        """Every tile that it has found a way to."""
        return self._costs.keys()

    @property
    def end(self) -> Tile:
        """The goal, or else the nearest tile to the goal so far."""
        return self._nearest[1]

    def run(self, budget: int) -> int:
        """Searches up to `budget` more tiles. Returns how many it did search."""
        frontier, costs, came_from, goal = self._frontier, self._costs, self._came_from, self._goal
        searched = 0
        while frontier and searched < budget and not self.has_arrived:
            total, remaining, tile = heappop(frontier)
            if total - remaining > (so_far := costs[tile]):
                continue
            searched += 1
            self.has_arrived = tile == goal or bool(self._is_goal and self._is_goal(tile))
            if self.has_arrived or (remaining, tile) < self._nearest:
                self._nearest = remaining, tile
            x, y, _ = tile
            for there in self._neighbours(tile):
                cost = so_far + (_DIAGONAL if there.x != x and there.y != y else _STRAIGHT)
                if cost < costs.get(there, cost + 1):
                    came_from[there], costs[there] = tile, cost
                    remaining = _estimate(there, goal)
                    heappush(frontier, (cost + remaining, remaining, there))
        self.searched += searched
        return searched

    def path(self) -> Path:
        """The way to `end`."""
        tiles, tile = [], self.end
        while tile != self._start:
            tiles.append(tile)
            tile = self._came_from[tile]
        return Path(tiles[::-1], self.searched)


def find_path(
    neighbours: Neighbours, start: Tile, goal: Tile, budget: int, is_goal: IsGoal | None = None
) -> Path:
    """A whole search at once, which gives up after `budget` tiles."""
    search = Search(neighbours, start, goal, is_goal)
    search.run(budget)
    return search.path()


def _estimate(tile: Tile, goal: Tile) -> int:
    short, long = abs(goal.x - tile.x), abs(goal.y - tile.y)
    if short > long:
        short, long = long, short
    steps = long if goal.depth == tile.depth else max(long, abs(goal.depth - tile.depth))
    return steps * _STRAIGHT + short * (_DIAGONAL - _STRAIGHT)
