"""How clearly each place shows, as a smooth field over the tiles.

Sight is tile by tile, and its outline is a staircase. Blurring it inward makes what is known sink
into the background before it ends, and nothing is ever drawn of a tile that was not disclosed.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pygame import Rect

from tileglide_protocol.grid import Bounds, Cell, Terrain, Tile
from tileglide_protocol.limits import MIN_DEPTH

Field = NDArray[np.float32]

# The clarity of a tile that is only remembered: plainly not live, yet easy to read.
REMEMBERED = 0.56
# The arrays wrap round at this many tiles, which is more than a vicinity spans.
_WRAP = 256
_OPAQUE = int(Terrain.OPAQUE)


class Fields(NamedTuple):
    """Values over a rectangle of tiles, indexed [x, y] from its corner."""

    tiles: Rect
    depth: int  # of the ground
    edge: Field  # at each tile: falls from 1 to 0 toward the unknown
    clarity: Field  # of the ground, at the corners between tiles
    light: Field | None  # likewise; None in full daylight


class Fog:
    """What is known and seen of each column of tiles nearby."""

    def __init__(self, bounds: Bounds, lowest_depth: int) -> None:
        self._bounds, self._lowest_depth = bounds, lowest_depth
        # One bit for each depth.
        self._known = np.zeros((_WRAP, _WRAP), np.uint16)
        self._seen = np.zeros((_WRAP, _WRAP), np.uint16)
        # Of the lowest depth.
        self._walls = np.zeros((_WRAP, _WRAP), np.bool_)
        self._light = np.zeros((_WRAP, _WRAP), np.uint8)

    def learn(self, tile: Tile, cell: Cell, in_sight: bool) -> None:
        """Takes in a tile."""
        at = tile.x % _WRAP, tile.y % _WRAP
        self._known[at] |= 1 << tile.depth - MIN_DEPTH
        if in_sight:
            self._seen[at] |= 1 << tile.depth - MIN_DEPTH
        if tile.depth == self._lowest_depth:
            self._walls[at], self._light[at] = cell.terrain & _OPAQUE, cell.light

    def see(self, tile: Tile, in_sight: bool) -> None:
        """Notes that a known tile has entered or left sight."""
        at, bit = (tile.x % _WRAP, tile.y % _WRAP), 1 << tile.depth - MIN_DEPTH
        self._seen[at] = self._seen.item(at) & ~bit | bit * in_sight

    def forget(self, tile: Tile) -> None:
        """Lets a tile go."""
        at, others = (tile.x % _WRAP, tile.y % _WRAP), 0xFFFF ^ 1 << tile.depth - MIN_DEPTH
        self._known[at] &= others
        self._seen[at] &= others

    def fields(self, tiles: Rect) -> Fields:
        """The fields over some tiles. Beyond the region its rim goes on, so that edge is crisp."""
        left, top, width, height = self._bounds
        xs = np.arange(tiles.left, tiles.right).clip(left, left + width - 1)
        ys = np.arange(tiles.top, tiles.bottom).clip(top, top + height - 1)
        at = np.ix_(xs % _WRAP, ys % _WRAP)
        depths, bit = self._known[at], 1 << self._lowest_depth - MIN_DEPTH
        known, floored, seen = depths != 0, depths & bit != 0, self._seen[at] & bit != 0

        # A wall is reason enough for sight to end, so what lies behind one dims nothing.
        walls = self._walls[at] & floored
        walled_off = ~known & (_blurred(walls.astype(np.float32), 2) > 0)
        edge = _ramp(_blurred((known | walled_off).astype(np.float32), 4), 0.5, 1)
        live = _mean(seen.astype(np.float32), floored, 2)
        clarity = _corners(edge * (REMEMBERED + (1 - REMEMBERED) * _ramp(live, 0.15, 0.85)))
        clarity *= _corners(floored.astype(np.float32)) == 1

        light = self._light[at]
        if (light[floored] == 255).all():
            return Fields(tiles, self._lowest_depth, edge, clarity, None)
        lit = np.where(floored, light, _mean(light.astype(np.float32), floored, 1))
        return Fields(tiles, self._lowest_depth, edge, clarity, _corners(lit))


def _corners(field: Field) -> Field:
    """The mean of the four tiles around each corner."""
    wide = np.concatenate((field[:1], field, field[-1:]))
    wide = wide[1:] + wide[:-1]
    tall = np.concatenate((wide[:, :1], wide, wide[:, -1:]), axis=1)
    return (tall[:, 1:] + tall[:, :-1]) * np.float32(0.25)


def _blurred(field: Field, tiles: int) -> Field:
    for _ in range(tiles):
        field = _corners(field)
        field = field[1:] + field[:-1]
        field = (field[:, 1:] + field[:, :-1]) * np.float32(0.25)
    return field


def _mean(field: Field, counted: NDArray[np.bool_], tiles: int) -> Field:
    """A blur that takes no notice of the tiles that are not counted."""
    weights = counted.astype(np.float32)
    return _blurred(field * weights, tiles) / (_blurred(weights, tiles) + np.float32(1e-6))


def _ramp(field: Field, low: float, high: float) -> Field:
    rise = ((field - low) / (high - low)).clip(0, 1)
    return np.asarray(rise * rise * (3 - 2 * rise), np.float32)
