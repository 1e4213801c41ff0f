"""Finds somewhere to stand: the nearest walkable tile, or the middle of the largest open area.

Nobody cuts corners, so tiles are connected by their sides alone. Areas are found by joining the
runs of walkable tiles in each row to those in the next, all at once, which takes a few passes
however the area winds.
"""

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import Bounds, Tile
from tileglide_server.maps.interpret.land import TerrainGrid
from tileglide_server.maps.read.geometry import overlap

# A start with this many free tiles on every side is as roomy as any.
_AMPLE_CLEARANCE = 3
# A warp that lands farther than this from open ground was aimed at something else.
_NEARBY_TILES = 8


def nearest_walkable(land: TerrainGrid, tile: Tile) -> Tile | None:
    """The tile itself if it is walkable, or else the closest that is, at its depth if possible."""
    if land.is_walkable(tile):
        return tile
    depths = sorted(land.depths, key=lambda depth: abs(depth - tile.depth))
    found = (_closest_walkable(land, tile._replace(depth=depth), land.bounds) for depth in depths)
    return next(filter(None, found), None)


def walkable_nearby(land: TerrainGrid, tile: Tile) -> Tile | None:
    """As `nearest_walkable`, but within a few tiles, at a cost that the map's size leaves alone."""
    if land.is_walkable(tile):
        return tile
    side = 2 * _NEARBY_TILES + 1
    area = overlap(Bounds(tile.x - _NEARBY_TILES, tile.y - _NEARBY_TILES, side, side), land.bounds)
    return _closest_walkable(land, tile, area) if area and tile.depth in land.depths else None


def _closest_walkable(land: TerrainGrid, tile: Tile, area: Bounds) -> Tile | None:
    if not (walkable := land.walkable(tile.depth, area)).any():
        return None
    row, column = _closest(walkable, tile.y - area.y, tile.x - area.x)
    return Tile(area.x + column, area.y + row, tile.depth)


def roomiest_tile(land: TerrainGrid, avoided: NDArray[np.bool_]) -> Tile | None:
    """A tile well inside the largest open area, on the depth nearest to 0 that has one."""
    for depth in sorted(land.depths, key=abs):
        if not (walkable := land.walkable(depth)).any():
            continue
        area = largest_area(walkable)
        inner = area & ~avoided[depth - land.depths.start]
        for _ in range(_AMPLE_CLEARANCE + 1):
            if not inner.any():
                break
            area, inner = inner, _shrunk(inner)
        rows, columns = np.nonzero(area)
        return land.tile(*_closest(area, float(rows.mean()), float(columns.mean())), depth)
    return None


def largest_area(walkable: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The largest set of walkable tiles that are connected."""
    begins = walkable.copy()
    begins[:, 1:] &= ~walkable[:, :-1]
    runs = np.cumsum(begins, dtype=np.int32).reshape(walkable.shape)
    touching = walkable[:-1] & walkable[1:] & (begins[:-1] | begins[1:])
    upper, lower = runs[:-1][touching], runs[1:][touching]
    roots = np.arange(int(runs[-1, -1]) + 1, dtype=np.int32)
    while (apart := upper != lower).any():
        upper, lower = upper[apart], lower[apart]
        np.minimum.at(roots, np.maximum(upper, lower), np.minimum(upper, lower))
        while not np.array_equal(further := roots[roots], roots):
            roots = further
        upper, lower = roots[upper], roots[lower]
    areas = roots[runs]
    largest: NDArray[np.bool_] = walkable & (areas == np.bincount(areas[walkable]).argmax())
    return largest


def _shrunk(area: NDArray[np.bool_]) -> NDArray[np.bool_]:
    padded = np.pad(area, 1)
    rows = padded[:-2] & padded[1:-1] & padded[2:]
    return rows[:, :-2] & rows[:, 1:-1] & rows[:, 2:]


def _closest(area: NDArray[np.bool_], row: float, column: float) -> tuple[int, int]:
    rows, columns = np.nonzero(area)
    best = np.hypot(rows - row, columns - column).argmin()
    return int(rows[best]), int(columns[best])
