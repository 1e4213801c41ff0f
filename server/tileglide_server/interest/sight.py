"""What can be seen from a tile.

At its own depth a hero sees what no opaque tile hides, within a square. Where that has no floor it
sees down, to the first thing below. Under the open sky it also sees the *shell* of each building:
its roof and outer walls, but nobody on or behind them. A camera that frames a room sees all of it.
"""

from collections.abc import Collection
from itertools import islice
from typing import NamedTuple
from weakref import WeakSet

import numpy as np

from tileglide_protocol.grid import Terrain, Tile
from tileglide_protocol.view import Frame
from tileglide_protocol.wire.trusted import write_sight
from tileglide_server.interest.areas import area_of
from tileglide_server.interest.arrays import EditedArray, Integers, Mask
from tileglide_server.interest.scenery import scenery_of
from tileglide_server.world.ground import Footing, Ground
from tileglide_server.world.light import line_of_sight

# For a whole server. It holds the 19,000 tiles that the benchmark's 1,000 heroes walk on.
MAX_CACHED_BYTES = 8 * 2**20
_OVERHEAD_BYTES = 300  # of the Python objects of a sight


class Sight(NamedTuple):
    """A square round a tile. Masks have a bit for each [row, column, depth], as addresses run."""

    corner: int  # the address of its first tile
    tiles: bytes
    entities: bytes  # the tiles on which they are seen, which leaves out shells
    section: bytes


class SightBatch(NamedTuple):
    """Many sights as arrays. Masks are indexed [sight, row, column, depth]."""

    corners: Integers
    tiles: Mask
    entities: Mask


class SightBudget:
    """Bounds the memory that the cached sights of all a server's regions take."""

    def __init__(self, most_bytes: int = MAX_CACHED_BYTES) -> None:
        self.users: WeakSet[Sights] = WeakSet()
        self._most_bytes = self._spare_bytes = most_bytes

    def spend(self, size: int) -> None:
        """Counts a new sight. If it is one too many, every region forgets its oldest."""
        self._spare_bytes -= size
        if self._spare_bytes < 0:
            # Only now is it worth finding out how much has been freed since the last time.
            if self.used_bytes > self._most_bytes * 15 // 16:
                for sights in self.users:
                    sights.forget_oldest(share=1 / 8)
            self._spare_bytes = self._most_bytes - self.used_bytes

    @property
    def used_bytes(self) -> int:
        """An estimate."""
        return sum(sights.cached_bytes for sights in self.users)


class Sights:
    """Works out sights in one region. All who stand on a tile share its sight."""

    def __init__(self, ground: Ground, budget: SightBudget) -> None:
        scenery = scenery_of(ground)
        self.side = 2 * ground.plan.view_radius + 1
        self.cached_bytes = 0
        self._ground, self._budget, self._shells = ground, budget, scenery.shells
        self._exists, self._opaque = EditedArray(scenery.exists), EditedArray(scenery.opaque)
        # In order of age. Keeping them in order of use would make every hit dearer.
        self._cached: dict[int | tuple[int, frozenset[Tile]] | Frame, Sight] = {}
        budget.users.add(self)

    def seen_from(self, footing: Footing) -> Sight:
        """The sight from a tile, with the doors as they are now."""
        if doors := self._ground.open_doors:
            doors = self._doors_near(footing.tile)
        key = (footing.address, doors) if doors else footing.address
        return self._cached.get(key) or self._keep(key, self._look(footing.tile, doors))

    def framed(self, frame: Frame) -> Sight:
        """The whole of a rectangle, through any walls, as far as it fits in the square."""
        return self._cached.get(frame) or self._keep(frame, self._look_down(frame))

    def refresh(self, addresses: Integers, terrain: Integers) -> None:
        """Catches up with tiles that a game has changed. Roofs and shells stay as planned."""
        is_opaque = terrain & int(Terrain.OPAQUE) != 0
        if self._opaque.put(addresses, is_opaque) | self._exists.put(addresses, True):
            self._cached, self.cached_bytes = {}, 0

    def forget_oldest(self, share: float) -> None:
        """Makes room in the budget."""
        for key in list(islice(self._cached, int(len(self._cached) * share) + 1)):
            self.cached_bytes -= _size_of(self._cached.pop(key))

    def batch(self, sights: Collection[Sight]) -> SightBatch:
        """Some sights as arrays. Joining their bytes is far faster than `np.stack`."""
        corners, tiles, entities, _ = zip(*sights, strict=True)
        in_view = self._unpacked(entities)
        with_shells = in_view if tiles == entities else self._unpacked(tiles)
        return SightBatch(np.array(corners), with_shells, in_view)

    def _unpacked(self, masks: tuple[bytes, ...]) -> Mask:
        side, levels = self.side, len(self._ground.depths)
        packed = np.frombuffer(b"".join(masks), np.uint8).reshape(len(masks), -1)
        bits = np.unpackbits(packed, axis=1, count=side * side * levels)
        return bits.view(np.bool_).reshape(len(masks), side, side, levels)

    def _keep(self, key: int | tuple[int, frozenset[Tile]] | Frame, sight: Sight) -> Sight:
        self._cached[key] = sight
        self.cached_bytes += _size_of(sight)
        self._budget.spend(_size_of(sight))
        return sight

    def _doors_near(self, tile: Tile) -> frozenset[Tile]:
        doors, radius = self._ground.open_doors, self._ground.plan.view_radius
        return frozenset(d for d in doors if d.depth == tile.depth and d.distance(tile) <= radius)

    def _look(self, tile: Tile, open_doors: frozenset[Tile]) -> Sight:
        ground, radius = self._ground, self._ground.plan.view_radius
        left, top, lowest = tile.x - radius, tile.y - radius, ground.depths.start
        square, level = self._square(left, top), tile.depth - lowest

        opaque = self._opaque[square][..., level].copy()
        for door in open_doors:
            opaque[door.y - top, door.x - left] = False
        entities = self._first_things_below(line_of_sight(opaque, radius, radius), square, level)
        # The next stair may be at another depth, and a client needs it to draw the climb.
        for x, y, depth in (tile, *(way.tile for way in ground.exits(tile) if way)):
            entities[y - top, x - left, depth - lowest] = True

        tiles, shells = entities, self._shells
        if shells and not shells.covered[square][radius, radius, level]:
            tiles, surface = entities.copy(), max(min(tile.depth, 0) - lowest, 0)
            tiles[..., surface:] |= shells.outer_walls[square][..., surface:]  # but no cellar's
            tiles[..., level + 1 :] |= shells.roofs[square][..., level + 1 :]
        return self._sight(left, top, tiles, entities)

    def _look_down(self, frame: Frame) -> Sight:
        (x, y, width, height), radius = frame.bounds, self._ground.plan.view_radius
        left, top = x + width // 2 - radius, y + height // 2 - radius
        inside = np.zeros((self.side, self.side), np.bool_)
        inside[max(y - top, 0) : y - top + height, max(x - left, 0) : x - left + width] = True
        level = frame.depth - self._ground.depths.start
        seen = self._first_things_below(inside, self._square(left, top), level)
        return self._sight(left, top, seen, seen)

    def _square(self, left: int, top: int) -> tuple[slice, slice]:
        ground = self._ground
        row, column = top - ground.bounds.y + ground.margin, left - ground.bounds.x + ground.margin
        return slice(row, row + self.side), slice(column, column + self.side)

    def _first_things_below(self, clear: Mask, square: tuple[slice, slice], level: int) -> Mask:
        exists = self._exists[square]
        seen = np.zeros_like(exists)
        for below in range(level, -1, -1):
            seen[..., below] = clear & exists[..., below]
            clear = clear & ~exists[..., below]
        return seen

    def _sight(self, left: int, top: int, tiles: Mask, entities: Mask) -> Sight:
        depths = self._ground.depths
        areas = (area_of(tiles[..., level], left, top, depth) for level, depth in enumerate(depths))
        section = write_sight([area for area in areas if area])
        in_view = np.packbits(entities).tobytes()
        with_shells = in_view if tiles is entities else np.packbits(tiles).tobytes()
        return Sight(self._ground.address(left, top, depths.start), with_shells, in_view, section)


def _size_of(sight: Sight) -> int:
    shells = 0 if sight.tiles is sight.entities else len(sight.tiles)
    return _OVERHEAD_BYTES + shells + len(sight.entities) + len(sight.section)
