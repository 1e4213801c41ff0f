"""The way that a hero takes to a clicked tile."""

from collections.abc import Callable, Iterable

from tileglide_paths.search import Path, find_path
from tileglide_protocol.grid import Tile

# Tiles to search: enough to find the way round a building and up its stairs.
CLICK_BUDGET = 1500


def path_to_click(
    exits: Callable[[Tile], Iterable[Tile]],
    is_warp: Callable[[Tile], bool],
    start: Tile,
    goal: Tile,
    budget: int = CLICK_BUDGET,
) -> Path:
    """The way to a tile, or as near to it as `exits` lead. It enters a warp only to end there."""

    def neighbours(tile: Tile) -> Iterable[Tile]:
        if is_warp(tile):
            return exits(tile)
        return (there for there in exits(tile) if there == goal or not is_warp(there))

    return find_path(neighbours, start, goal, budget)
