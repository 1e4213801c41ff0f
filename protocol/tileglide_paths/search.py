"""The shortest walk between two tiles, within a budget.

The server finds clicked paths with it, and a predicting client its way back from a wrong guess.
tcod's pathfinders cut corners and know nothing of stairs; this asks the step rule.
"""

import heapq
from collections.abc import Callable, Iterable
from typing import NamedTuple

from tileglide_protocol.grid import Tile

# Every step takes the same time. A diagonal costs a little more only to keep paths from weaving.
_STRAIGHT, _DIAGONAL = 100, 101


class Path(NamedTuple):
    """The outcome of a search."""

    tiles: list[Tile]  # after the start, up to the goal or else the nearest tile that was found
    searched: int


def find_path(
    neighbours: Callable[[Tile], Iterable[Tile]], start: Tile, goal: Tile, budget: int
) -> Path:
    """A* that gives up after it has searched `budget` tiles."""
    came_from, costs = {start: start}, {start: 0}
    nearest = _estimate(start, goal), start
    frontier = [(nearest[0], *nearest)]
    searched = 0
    while frontier and searched < budget and nearest[1] != goal:
        total, remaining, tile = heapq.heappop(frontier)
        if total - remaining > costs[tile]:
            continue
        searched += 1
        nearest = min(nearest, (remaining, tile))
        for there in neighbours(tile):
            cost = costs[tile] + (
                _DIAGONAL if there.x != tile.x and there.y != tile.y else _STRAIGHT
            )
            if cost < costs.get(there, cost + 1):
                came_from[there], costs[there] = tile, cost
                remaining = _estimate(there, goal)
                heapq.heappush(frontier, (cost + remaining, remaining, there))

    tiles, tile = [], nearest[1]
    while tile != start:
        tiles.append(tile)
        tile = came_from[tile]
    return Path(tiles[::-1], searched)


def _estimate(tile: Tile, goal: Tile) -> int:
    short, long = sorted((abs(goal.x - tile.x), abs(goal.y - tile.y)))
    steps = max(long, abs(goal.depth - tile.depth))
    return steps * _STRAIGHT + short * (_DIAGONAL - _STRAIGHT)
