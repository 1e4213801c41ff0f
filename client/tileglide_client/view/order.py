"""The painter's order: one key for everything that stands, at any depth.

A foot point's *nearness* is how far down the screen it lies, in tiles, whatever its height. Tiles
have whole ones, which makes them *rows*. Rows are drawn from far to near; each from its lowest
depth up; each depth by `Phase`. An actor joins the row that it is about to reach, ahead of that
row's uprights, so it passes a wall at the instant that its foot point does.

A key depends on position alone, so the way that an actor came makes no difference.
"""

from enum import IntEnum
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import Cell, Terrain, Tile
from tileglide_protocol.limits import MAX_DEPTH, MIN_DEPTH
from tileglide_protocol.manifest import Stance

Key = tuple[float, ...]
Floats = NDArray[np.float64]
_Whole = TypeVar("_Whole", int, NDArray[np.int64])

# In a step straight across an isometric screen, x + y wavers in its last bit, which would flicker.
# Adding this and taking it away again rounds to 1/1024 of a tile, far faster than `round`.
_ROUNDER = 1.5 * 2**42
# Feet and a shadow reach this far beyond the foot point, onto the floor of the next row.
_TOES = 0.5
# Under a higher depth, overhead art waits this many rows: more than any figure is tall.
_OVERHEAD_ROWS = 8
_LAST_ROW = 2**30
_DEPTHS = MAX_DEPTH - MIN_DEPTH + 1
# The map of platforms wraps round at this many tiles, which is more than a vicinity spans.
_WRAP = 256

_SLOPE, _DOOR = int(Terrain.SLOPE), int(Terrain.DOOR)


class Phase(IntEnum):
    """The sequence within one row and depth."""

    BEHIND_PLATFORM = 0  # actors on the ground, about to pass a terrace or stairs
    FLOOR = 1  # upper floors, terraces and stairs
    APPROACHING = 2  # actors between the row before and this one
    UPRIGHT = 3
    ABREAST = 4  # actors exactly in the row
    LINTEL = 5  # a door's frame, over whoever stands in it
    OVERHEAD = 6


_BEHIND_PLATFORM, _, _APPROACHING, _, _ABREAST, _, _ = map(int, Phase)
_PHASES = len(Phase)


class ActorKeys(NamedTuple):
    """The start of many actors' keys, column by column. Sub-layer and ID follow."""

    rows: NDArray[np.int64]
    depths: NDArray[np.int64]
    phases: NDArray[np.int64]
    nearness: Floats


def is_platform(cell: Cell) -> bool:
    """Whether a cell's first upright sprite is something to stand on."""
    return bool(cell.height or cell.terrain & _SLOPE)


def phase_of(stance: Stance, cell: Cell, *, first_upright: bool) -> Phase:
    """When one of a cell's sprites is drawn."""
    if stance is Stance.OVERHEAD:
        return Phase.OVERHEAD
    if stance is Stance.GROUND or (first_upright and is_platform(cell)):
        return Phase.FLOOR
    return Phase.LINTEL if cell.terrain & _DOOR else Phase.UPRIGHT


class Order:
    """The keys of a region whose known depths run from `lowest` to `highest`."""

    def __init__(self, lowest: int, highest: int, *, isometric: bool) -> None:
        self.lowest, self.highest = lowest, highest
        self._slant = int(isometric)  # how much x adds to nearness
        self._platforms = np.zeros((_WRAP, _WRAP), np.bool_)

    def mark_platform(self, tile: Tile, is_one: bool) -> None:
        """Notes whether a tile holds a terrace or stairs that actors on the ground go behind."""
        if tile.depth == self.lowest:
            self._platforms[tile.x % _WRAP, tile.y % _WRAP] = is_one

    def of_ground(self, tile: Tile, layer: int) -> Key:
        """The lowest floor lies under the whole queue, layer upon layer as in Tiled."""
        return layer, tile.x * self._slant + tile.y, tile.x

    def of_scenery(self, tile: Tile, layer: int, phase: Phase) -> Key:
        """The key of one of a tile's sprites."""
        row = tile.x * self._slant + tile.y
        if phase is not Phase.OVERHEAD:
            return row, tile.depth, int(phase), layer, row, tile.x
        late = _LAST_ROW if tile.depth == self.highest else row + _OVERHEAD_ROWS
        return late, tile.depth, int(phase), layer, row, tile.x

    def of_actors(self, xs: Floats, ys: Floats, zs: Floats, spreads: Floats) -> ActorKeys:
        """The keys of actors. One of several tiles sorts by its middle, `spread` from its head."""
        slant, xs = self._slant, xs + spreads
        nearness = (xs * slant + ys + spreads + _ROUNDER) - _ROUNDER
        # Above the ground its floor is in the queue too, so it waits for all under its feet.
        raised = zs > self.lowest
        rows = np.ceil(nearness + raised * (spreads * (1 + slant) + _TOES)).astype(np.int64)
        depths = np.maximum(np.floor(zs), self.lowest).astype(np.int64)
        left = np.floor(xs).astype(np.int64)
        ahead = rows - left * slant
        hidden = self._platforms[left % _WRAP, ahead % _WRAP]
        hidden |= self._platforms[(left + 1) % _WRAP, (ahead - slant) % _WRAP]
        phases = np.where(hidden, _BEHIND_PLATFORM, _APPROACHING)
        phases[rows == nearness] = _ABREAST
        phases[raised] = _APPROACHING
        return ActorKeys(rows, depths, phases, nearness)


def rank(row: _Whole, depth: _Whole, phase: _Whole) -> _Whole:
    """The start of a key, as one number. Scenery and actors share no phase, so this merges them."""
    ranked: _Whole = (row * _DEPTHS + depth - MIN_DEPTH) * _PHASES + phase
    return ranked
