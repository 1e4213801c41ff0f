"""What can be seen from a tile.

At its own depth a hero sees what no opaque tile hides, within a square. Where that has no floor it
sees down, to the first thing below. Under the open sky it also sees the *shell* of each building:
its roof and outer walls, but nobody on or behind them.
"""

from collections import OrderedDict
from collections.abc import Collection, Iterable
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import Terrain, Tile
from tileglide_protocol.wire.trusted import write_sight
from tileglide_server.interest.areas import area_of
from tileglide_server.interest.arrays import Integers, Mask
from tileglide_server.world.ground import Footing, Ground
from tileglide_server.world.light import line_of_sight

_Item = TypeVar("_Item", bound=np.generic)

# Sights are shared by all who stand on a tile. This bounds the memory that they take.
_KEPT_BYTES = 32 * 2**20
_OVERHEAD_BYTES = 1000


class Sight(NamedTuple):
    """A square round a tile. Masks have a byte for each [row, column, depth], as addresses run."""

    corner: int  # the address of its first tile
    tiles: bytes
    entities: bytes  # the tiles on which they are seen, which leaves out shells
    section: bytes


class SightBatch(NamedTuple):
    """Many sights as arrays. Masks are indexed [sight, row, column, depth]."""

    corners: Integers
    tiles: Mask
    entities: Mask


class Sights:
    """Works out sights in one region."""

    def __init__(self, ground: Ground) -> None:
        plan = ground.plan
        exists = plan.terrain != 0
        for level, layers in enumerate(plan.layers):
            for sprites in layers.values():
                exists[level] |= sprites != 0
        self._ground = ground
        self._exists = _with_margin(exists, ground)
        self._opaque = _with_margin(plan.terrain & Terrain.OPAQUE != 0, ground)
        self._covered = np.zeros_like(self._exists)
        for level in range(len(ground.depths) - 1):
            self._covered[..., level] = self._exists[..., level + 1 :].any(axis=2)
        self._roofs = self._exists & ~self._covered
        # A wall with a window in it blocks, but is not opaque.
        walls = _with_margin(plan.terrain & (Terrain.OPAQUE | Terrain.BLOCKED) != 0, ground)
        open_air = _grown(~self._covered) & ~walls  # with the ground under eaves
        self._outer_walls = self._covered & walls & _grown(open_air)
        self.side = 2 * plan.view_radius + 1
        sight_bytes = 2 * self.side**2 * len(ground.depths) + _OVERHEAD_BYTES
        self._most_kept = _KEPT_BYTES // sight_bytes
        # The oldest gives way. Keeping them in order of use would make every hit dearer.
        self._kept: OrderedDict[int | tuple[int, frozenset[Tile]], Sight] = OrderedDict()

    def seen_from(self, footing: Footing) -> Sight:
        """The sight from a tile, with the doors as they are now."""
        if doors := self._ground.open_doors:
            doors = self._doors_near(footing.tile)
        key = (footing.address, doors) if doors else footing.address
        if (sight := self._kept.get(key)) is None:
            sight = self._kept[key] = self._work_out(footing.tile, doors)
            if len(self._kept) > self._most_kept:
                self._kept.popitem(last=False)
        return sight

    def refresh(self, tiles: Iterable[Tile]) -> None:
        """Catches up with tiles that a game has changed. Roofs and shells stay as planned."""
        ground = self._ground
        for tile in tiles:
            at, terrain = ground.address(*tile), ground.footing(tile).terrain
            now = bool(terrain & Terrain.OPAQUE), True
            if (self._opaque.item(at), self._exists.item(at)) != now:
                self._opaque.flat[at], self._exists.flat[at] = now
                self._kept.clear()

    def batch(self, sights: Collection[Sight]) -> SightBatch:
        """Some sights as arrays. Joining their bytes is far faster than `np.stack`."""
        corners, tiles, entities, _ = zip(*sights, strict=True)
        shape = len(sights), self.side, self.side, len(self._ground.depths)
        in_view = np.frombuffer(b"".join(entities), np.bool_).reshape(shape)
        if tiles == entities:
            return SightBatch(np.array(corners), in_view, in_view)
        with_shells = np.frombuffer(b"".join(tiles), np.bool_).reshape(shape)
        return SightBatch(np.array(corners), with_shells, in_view)

    def _doors_near(self, tile: Tile) -> frozenset[Tile]:
        doors, radius = self._ground.open_doors, self._ground.plan.view_radius
        return frozenset(d for d in doors if d.depth == tile.depth and d.distance(tile) <= radius)

    def _work_out(self, tile: Tile, open_doors: frozenset[Tile]) -> Sight:
        ground, radius = self._ground, self._ground.plan.view_radius
        left, top, lowest = tile.x - radius, tile.y - radius, ground.depths.start
        row, column = top - ground.bounds.y + ground.margin, left - ground.bounds.x + ground.margin
        window = slice(row, row + self.side), slice(column, column + self.side)
        exists, level = self._exists[window], tile.depth - lowest

        opaque = self._opaque[window][..., level].copy()
        for door in open_doors:
            opaque[door.y - top, door.x - left] = False
        clear = line_of_sight(opaque, radius, radius)
        entities = np.zeros_like(exists)
        for below in range(level, -1, -1):
            entities[..., below] = clear & exists[..., below]
            clear &= ~exists[..., below]
        # The next stair may be at another depth, and a client needs it to draw the climb.
        for x, y, depth in (tile, *(way.tile for way in ground.exits(tile) if way)):
            entities[y - top, x - left, depth - lowest] = True

        tiles = entities
        if len(ground.depths) > 1 and not self._covered[window][radius, radius, level]:
            tiles, surface = entities.copy(), max(min(tile.depth, 0) - lowest, 0)
            tiles[..., surface:] |= self._outer_walls[window][..., surface:]  # but no cellar's
            tiles[..., level + 1 :] |= self._roofs[window][..., level + 1 :]
        areas = (
            area_of(tiles[..., at], left, top, depth) for at, depth in enumerate(ground.depths)
        )
        section = write_sight([area for area in areas if area])
        masks = (
            (entities.tobytes(),) * 2
            if tiles is entities
            else (tiles.tobytes(), entities.tobytes())
        )
        return Sight(ground.address(left, top, lowest), *masks, section)


def _with_margin(by_depth: NDArray[_Item], ground: Ground) -> NDArray[_Item]:
    """A plan's array, [depth, row, column], as [row, column, depth] with the ground's margin."""
    margin = (ground.margin, ground.margin)
    return np.ascontiguousarray(np.pad(by_depth.transpose(1, 2, 0), (margin, margin, (0, 0))))


def _grown(mask: Mask) -> Mask:
    """With the eight neighbours of each tile. The margin keeps edges from wrapping."""
    for axis in (0, 1):
        mask = mask | np.roll(mask, 1, axis) | np.roll(mask, -1, axis)
    return mask
