"""Converts between tiles, the pixels in which Tiled saves objects, and the screen.

An isometric map saves objects as if its tiles were squares as wide as they are high, so both of
an object's coordinates divide by the tile's height.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

from tileglide_protocol.grid import Bounds, Projection
from tileglide_server.maps.read.document import Document, Point


class Grid(NamedTuple):
    """A map's projection. In fractional tiles, the centre of tile (0, 0) is (0.5, 0.5)."""

    isometric: bool
    width: int
    height: int

    @classmethod
    def of(cls, document: Document) -> "Grid":
        """The grid of a map."""
        isometric = document.projection is Projection.ISOMETRIC
        return cls(isometric, document.tile_width, document.tile_height)

    def from_saved(self, x: float, y: float) -> Point:
        """An object's saved position, in fractional tiles."""
        return x / (self.height if self.isometric else self.width), y / self.height

    def to_screen(self, x: float, y: float) -> Point:
        """Fractional tiles, in pixels from the top corner of tile (0, 0)."""
        if self.isometric:
            return (x - y) * self.width / 2, (x + y) * self.height / 2
        return x * self.width, y * self.height

    def from_screen(self, x: float, y: float) -> Point:
        """The inverse of `to_screen`."""
        across, down = x / self.width, y / self.height
        return (down + across, down - across) if self.isometric else (across, down)

    def centre(self, x: int, y: int) -> Point:
        """The pixel that a tile's sprites are placed from. In an odd size it is rounded down."""
        left, top = self.to_screen(x, y)
        return left + (0 if self.isometric else self.width // 2), top + self.height // 2


def tile_at(point: Point) -> tuple[int, int]:
    """The tile that holds a point. Rounding first keeps 2.9999999 out of tile 2."""
    return math.floor(round(point[0], 6)), math.floor(round(point[1], 6))


def turned(point: Point, degrees: float) -> Point:
    """A point turned clockwise on screen about the origin."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return point[0] * cos - point[1] * sin, point[0] * sin + point[1] * cos


def enclosing(areas: Iterable[Bounds]) -> Bounds:
    """The least rectangle around one or more others."""
    edges = [(area.x, area.y, area.x + area.width, area.y + area.height) for area in areas]
    lefts, tops, rights, bottoms = zip(*edges, strict=True)
    return Bounds(min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops))


def overlap(a: Bounds, b: Bounds) -> Bounds | None:
    """The tiles that two rectangles share, if any."""
    x, y = max(a.x, b.x), max(a.y, b.y)
    width = min(a.x + a.width, b.x + b.width) - x
    height = min(a.y + a.height, b.y + b.height) - y
    return Bounds(x, y, width, height) if width > 0 and height > 0 else None


def touch(a: Bounds, b: Bounds) -> bool:
    """Whether two rectangles overlap, or share an edge or a corner."""
    return overlap(Bounds(a.x - 1, a.y - 1, a.width + 2, a.height + 2), b) is not None


def window(whole: Bounds, part: Bounds) -> tuple[slice, slice]:
    """The rows and columns that `part` takes in an array that covers `whole`."""
    row, column = part.y - whole.y, part.x - whole.x
    return slice(row, row + part.height), slice(column, column + part.width)


def clamped(x: int, y: int, bounds: Bounds) -> tuple[int, int]:
    """The nearest tile inside a rectangle."""
    return (
        min(max(x, bounds.x), bounds.x + bounds.width - 1),
        min(max(y, bounds.y), bounds.y + bounds.height - 1),
    )
