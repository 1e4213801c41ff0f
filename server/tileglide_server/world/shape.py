"""The square of tiles that an entity covers, and how it lies to other tiles."""

import math
from dataclasses import dataclass

from tileglide_protocol.grid import DIRECTIONS, Direction, Tile
from tileglide_server.world.ground import Footing, Ground

# Interest gives each part of an entity one bit of four.
MAX_SIZE = 2


@dataclass(slots=True, eq=False)
class Shape:
    """`size` × `size` parts on one ground. Its head is the part with the least x and y."""

    ground: Ground
    footing: Footing  # of its head
    size: int
    facing: Direction

    @property
    def tile(self) -> Tile:
        """Where its head is."""
        return self.footing.tile

    def tiles(self) -> list[Tile]:
        """The tile of each of its parts, in order."""
        size, (x, y, depth) = self.size, self.footing.tile
        if size == 1:
            return [self.footing.tile]
        return [Tile(x + dx, y + dy, depth) for dy in range(size) for dx in range(size)]

    def offset_to(self, tile: Tile, size: int = 1) -> tuple[int, int]:
        """From its nearest part to the nearest part of a square with its head on a tile."""
        here = self.footing.tile
        dx, dy = tile.x - here.x, tile.y - here.y
        own, others = self.size - 1, size - 1
        if not (own or others):
            return dx, dy
        return max(dx - own, 0) + min(dx + others, 0), max(dy - own, 0) + min(dy + others, 0)

    def gap_to(self, tile: Tile, size: int = 1) -> int:
        """That offset, in steps over open ground."""
        dx, dy = self.offset_to(tile, size)
        return max(abs(dx), abs(dy))

    def direction_to(self, tile: Tile, size: int = 1) -> Direction:
        """The direction that points most nearly along that offset."""
        dx, dy = self.offset_to(tile, size)
        eighths = round(math.atan2(dy, dx) / math.tau * 8)
        return DIRECTIONS[eighths % 8] if dx or dy else self.facing

    def can_touch(self, there: Footing) -> bool:
        """Whether one of its parts is on a tile or beside it, with no wall between."""
        ground = self.ground
        if self.size == 1:
            return ground.is_within_reach(self.footing, there)
        return any(ground.is_within_reach(ground.footing(part), there) for part in self.tiles())

    def touches(self, other: "Shape") -> bool:
        """Whether it can touch any part of another shape."""
        if other.ground is not self.ground or self.gap_to(other.tile, other.size) > 1:
            return False
        if other.size == 1:
            return self.can_touch(other.footing)
        return any(self.can_touch(self.ground.footing(part)) for part in other.tiles())
