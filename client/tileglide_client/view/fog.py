"""How clearly each place shows, as a smooth field over the tiles.

Sight is tile by tile, and its outline is a staircase. Blurring it inward makes what is known sink
into the background before it ends, and nothing is ever drawn of a tile that was not disclosed.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pygame import Rect
from tcod.constants import FOV_SYMMETRIC_SHADOWCAST
from tcod.map import compute_fov

from tileglide_protocol.grid import Bounds, Cell, Terrain, Tile
from tileglide_protocol.limits import MIN_DEPTH

Field = NDArray[np.float32]
Flags = NDArray[np.bool_]

# The clarity of a tile that is only remembered: plainly not live, yet easy to read.
REMEMBERED = 0.56
# The arrays wrap round at this many tiles, which is more than a vicinity spans.
_WRAP = 256
# Where nothing is seen this far away, it is taken that the land ends, not the sight.
_LEAST_SIGHT = 14
# The drawn hero may be this many tiles from where the server last looked.
_DOUBT = 2
_OPAQUE = int(Terrain.OPAQUE)


class Fields(NamedTuple):
    """Values over a rectangle of tiles, indexed [x, y] from its corner."""

    tiles: Rect
    depth: int  # of the ground
    seen: NDArray[np.uint16]  # at each tile: a bit for each depth in sight, from MIN_DEPTH up
    glimpsed: NDArray[np.uint16]  # likewise, of the tile or any beside it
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
        self._opaque = np.zeros((_WRAP, _WRAP), np.uint16)
        self._light = np.zeros((_WRAP, _WRAP), np.uint8)  # of the lowest depth

    def learn(self, tile: Tile, cell: Cell, in_sight: bool) -> None:
        """Takes in a tile."""
        _mark(self._known, tile, True)
        _mark(self._seen, tile, in_sight)
        _mark(self._opaque, tile, cell.terrain & _OPAQUE != 0)
        if tile.depth == self._lowest_depth:
            self._light[tile.x % _WRAP, tile.y % _WRAP] = cell.light

    def see(self, tile: Tile, in_sight: bool) -> None:
        """Notes that a known tile has entered or left sight."""
        _mark(self._seen, tile, in_sight)

    def forget(self, tile: Tile) -> None:
        """Lets a tile go."""
        for bits in (self._known, self._seen, self._opaque):
            _mark(bits, tile, False)

    def fields(self, tiles: Rect, hero: Tile) -> Fields:
        """The fields over some tiles. Beyond the region its rim goes on, so that edge is crisp."""
        left, top, width, height = self._bounds
        xs = np.arange(tiles.left, tiles.right).clip(left, left + width - 1) % _WRAP
        ys = np.arange(tiles.top, tiles.bottom).clip(top, top + height - 1) % _WRAP
        known, seen, opaque, light = (
            each.take(xs, 0).take(ys, 1)
            for each in (self._known, self._seen, self._opaque, self._light)
        )
        ground = _bit(self._lowest_depth)
        floored = known & ground != 0
        eye = hero.x - tiles.x, hero.y - tiles.y
        settled = floored | _in_plain_view(opaque & _bit(hero.depth) != 0, seen != 0, eye)

        # A wall is reason enough for sight to end, so what lies behind one dims nothing.
        accounted = settled | (known != 0) | (_blurred(opaque & ground != 0, 2) > 0)
        edge = _ramp(_blurred(accounted, 4), 0.35, 0.95)
        live = _ramp(_mean(seen & ground != 0, floored, 2), 0.15, 0.85)
        clarity = _corners(edge * (REMEMBERED + (1 - REMEMBERED) * live))
        clarity *= _corners(settled.astype(np.float32)) == 1

        in_daylight = (light[floored] == 255).all()
        lit = None if in_daylight else _corners(np.where(floored, light, _mean(light, floored, 1)))
        return Fields(tiles, self._lowest_depth, seen, _spread(seen), edge, clarity, lit)


def _bit(depth: int) -> int:
    return 1 << depth - MIN_DEPTH


def _mark(bits: NDArray[np.uint16], tile: Tile, on: bool) -> None:
    x, y, bit = tile.x % _WRAP, tile.y % _WRAP, 1 << tile.depth - MIN_DEPTH
    if (bits.item(x, y) & bit != 0) != on:
        bits[x, y] = bits.item(x, y) ^ bit


def _in_plain_view(walls: Flags, seen: Flags, eye: tuple[int, int]) -> Flags:
    """Where a tile would surely have been disclosed, if there were one.

    An empty tile is never sent. Without this, a bridge over nothing would sink into fog.
    """
    if not (0 <= eye[0] < walls.shape[0] and 0 <= eye[1] < walls.shape[1]):
        return np.zeros_like(walls)
    across, down = (abs(np.arange(side) - at) for side, at in zip(walls.shape, eye, strict=True))
    distance = np.maximum(across[:, None], down)
    near = distance <= distance[seen].max(initial=_LEAST_SIGHT) - _DOUBT
    if not walls.any():
        return np.asarray(near)
    clear = compute_fov(~walls, eye, algorithm=FOV_SYMMETRIC_SHADOWCAST)
    return np.asarray(near & (_blurred(~clear, _DOUBT) == 0))


def _spread(bits: NDArray[np.uint16]) -> NDArray[np.uint16]:
    """Each tile's bits, with those of the four beside it."""
    spread = bits.copy()
    spread[1:] |= bits[:-1]
    spread[:-1] |= bits[1:]
    spread[:, 1:] |= bits[:, :-1]
    spread[:, :-1] |= bits[:, 1:]
    return spread


def _corners(field: Field) -> Field:
    """The mean of the four tiles around each corner."""
    wide = np.concatenate((field[:1], field, field[-1:]))
    wide = wide[1:] + wide[:-1]
    tall = np.concatenate((wide[:, :1], wide, wide[:, -1:]), axis=1)
    return (tall[:, 1:] + tall[:, :-1]) * np.float32(0.25)


def _blurred(values: NDArray[np.generic], tiles: int) -> Field:
    """A binomial blur that reaches some tiles each way."""
    field = values.astype(np.float32)
    for _ in range(2):
        field = field.take(np.arange(-tiles, len(field) + tiles), axis=0, mode="clip")
        for _ in range(2 * tiles):
            field = field[1:] + field[:-1]
        field = field.T
    return field * np.float32(16**-tiles)


def _mean(values: NDArray[np.bool_ | np.uint8], counted: Flags, tiles: int) -> Field:
    """A blur that takes no notice of the tiles that are not counted."""
    return _blurred(values * counted, tiles) / (_blurred(counted, tiles) + np.float32(1e-6))


def _ramp(field: Field, low: float, high: float) -> Field:
    rise = ((field - low) / (high - low)).clip(0, 1)
    return np.asarray(rise * rise * (3 - 2 * rise), np.float32)
