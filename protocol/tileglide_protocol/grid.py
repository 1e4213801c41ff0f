"""Places and directions on the integer grid, and what stands on a tile."""

from enum import IntEnum, IntFlag
from typing import NamedTuple

# Heights count in 1/32 of the distance between two depths.
STOREY = 32


class Projection(IntEnum):
    """How a map is drawn, which also decides what `right` means."""

    ISOMETRIC = 0
    ORTHOGONAL = 1


class Direction(IntEnum):
    """The eight neighbours, clockwise in map coordinates. East is +x and south is +y."""

    EAST = 0
    SOUTH_EAST = 1
    SOUTH = 2
    SOUTH_WEST = 3
    WEST = 4
    NORTH_WEST = 5
    NORTH = 6
    NORTH_EAST = 7


DIRECTIONS = tuple(Direction)
OFFSETS = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))
_BY_OFFSET = dict(zip(OFFSETS, DIRECTIONS, strict=True))


def direction_of(dx: float, dy: float) -> Direction | None:
    """The direction with the same signs as an offset, or None for no offset."""
    return _BY_OFFSET.get(((dx > 0) - (dx < 0), (dy > 0) - (dy < 0)))


def on_screen(direction: Direction, projection: Projection) -> int:
    """Where a direction points on screen, in eighths of a turn clockwise from the right."""
    return (direction + (projection is Projection.ISOMETRIC)) % 8


def from_screen(eighths: int, projection: Projection) -> Direction:
    """The inverse of `on_screen`."""
    return DIRECTIONS[(eighths - (projection is Projection.ISOMETRIC)) % 8]


class Tile(NamedTuple):
    """A place. Connected maps share one coordinate space, so a seam is an ordinary step."""

    x: int
    y: int
    depth: int = 0

    def neighbour(self, direction: int) -> "Tile":
        """The adjacent tile at the same depth."""
        dx, dy = OFFSETS[direction]
        return Tile(self.x + dx, self.y + dy, self.depth)

    def distance(self, other: "Tile") -> int:
        """Steps to another tile over open ground, whatever its depth."""
        return max(abs(self.x - other.x), abs(self.y - other.y))


class Terrain(IntFlag):
    """What the rules need to know about a tile."""

    FLOOR = 0x01
    BLOCKED = 0x02
    OPAQUE = 0x04
    SLOPE = 0x08  # stairs or a ramp: joins tiles of different elevation
    DOOR = 0x10
    WARP = 0x20
    MIRROR = 0x40  # reflects projectiles
    LOW = 0x80  # blocked, yet projectiles pass over: water, a fence


class Cell(NamedTuple):
    """Everything that a server discloses about one tile."""

    terrain: int  # Terrain bits, as a plain int because IntFlag arithmetic is slow
    height: int = 0
    light: int = 255
    sprites: tuple[tuple[int, int], ...] = ()  # (layer, sprite number), lowest layer first
    edges: int = 0  # the walls on its edges, as a mask


class Bounds(NamedTuple):
    """A rectangle of tiles."""

    x: int
    y: int
    width: int
    height: int

    def holds(self, x: int, y: int) -> bool:
        """Whether a tile lies inside."""
        return 0 <= x - self.x < self.width and 0 <= y - self.y < self.height
