"""The painter's order: one key for everything that stands, at any depth.

A foot point's *nearness* is how far down the screen it lies, in tiles, whatever its height. Tiles
have whole ones, which makes them *rows*. Rows are drawn from far to near; each from its lowest
depth up; each depth by `Phase`. An actor joins the row that it is about to reach, ahead of that
row's uprights, so it passes a wall at the instant that its foot point does.

A key depends on position alone, so the way that an actor came makes no difference.
"""

from collections.abc import Container
from enum import IntEnum
from math import ceil, floor

from tileglide_client.presentation.frame import Actor
from tileglide_protocol.grid import Cell, Terrain, Tile
from tileglide_protocol.manifest import Stance

Key = tuple[float, ...]

# In a step straight across an isometric screen, x + y wavers in its last bit, which would flicker.
# Adding this and taking it away again rounds to 1/1024 of a tile, far faster than `round`.
_ROUNDER = 1.5 * 2**42
# Feet and a shadow reach this far beyond the foot point, onto the floor of the next row.
_TOES = 0.5
# Under a higher depth, overhead art waits this many rows: more than any figure is tall.
_OVERHEAD_ROWS = 8
_LAST_ROW = 2**30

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

    def of_actor(self, actor: Actor, platforms: Container[tuple[int, int]]) -> Key:
        """The key of an actor. One of several tiles sorts by its middle."""
        look, slant = actor.look, self._slant
        spread = (look.size - 1) / 2
        x = actor.x + spread
        nearness = (x * slant + actor.y + spread + _ROUNDER) - _ROUNDER
        depth = self.lowest
        if actor.z > depth:
            # Its floor is in the queue too, so it waits for all the floor under its feet.
            row, phase = ceil(nearness + spread * (1 + slant) + _TOES), _APPROACHING
            depth = floor(actor.z)
        elif (row := ceil(nearness)) == nearness:
            phase = _ABREAST
        else:
            left = floor(x)
            ahead = (left, row - left * slant), (left + 1, row - (left + 1) * slant)
            hidden = ahead[0] in platforms or ahead[1] in platforms
            phase = _BEHIND_PLATFORM if hidden else _APPROACHING
        return row, depth, phase, nearness, look.sub_layer, actor.identity[0]
