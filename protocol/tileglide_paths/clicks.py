"""The way that a hero takes to a clicked tile."""

from collections.abc import Callable, Iterable

from tileglide_paths.search import IsGoal, Neighbours, Path, find_path
from tileglide_protocol.grid import Tile
from tileglide_protocol.steps import CellAt, walkable, walled_off

# Tiles to search: enough to find the way round a building and up its stairs.
CLICK_BUDGET = 1500


def path_to_click(
    exits: Neighbours,
    is_warp: Callable[[Tile], bool],
    start: Tile,
    goal: Tile,
    budget: int = CLICK_BUDGET,
    is_goal: IsGoal | None = None,
) -> Path:
    """The way to a tile, or as near to it as `exits` lead. It enters a warp only to end there."""

    def neighbours(tile: Tile) -> Iterable[Tile]:
        if is_warp(tile):
            return exits(tile)
        return (there for there in exits(tile) if there == goal or not is_warp(there))

    return find_path(neighbours, start, goal, budget, is_goal)


def beside_solid(cell_at: CellAt, goal: Tile) -> IsGoal | None:
    """Where a walk to a solid tile ends: beside it. None if the tile is open or unknown."""
    cell = cell_at(goal)
    if cell is None or walkable(cell):
        return None

    def is_beside(tile: Tile) -> bool:
        is_adjacent = tile.depth == goal.depth and tile.distance(goal) <= 1
        return is_adjacent and not walled_off(cell_at, tile, goal)

    return is_beside
