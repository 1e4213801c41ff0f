"""What a Tiled map says, whichever format it came in, before any guess at what it means.

Groups are flattened into their layers, templates into their objects and chunks into one array.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import Bounds, Projection
from tileglide_protocol.manifest import CLEAR, WHITE, Colour, Rect
from tileglide_server.maps.errors import quoted
from tileglide_server.maps.read.properties import Properties

Point = tuple[float, float]


class ImageSource(NamedTuple):
    """An image as a file refers to it. Old files leave its size at 0."""

    reference: str
    referrer: Path
    width: int = 0
    height: int = 0
    colour_key: Colour = CLEAR
    embedded: str = ""  # the image itself in base64, instead of a reference


class Shape(Enum):
    """The outline of an object."""

    RECTANGLE = auto()
    ELLIPSE = auto()
    CAPSULE = auto()
    POINT = auto()
    POLYGON = auto()
    POLYLINE = auto()
    TEXT = auto()


@dataclass(frozen=True, slots=True)
class TileDetails:
    """What a tileset says about one of its tiles."""

    kind: str = ""
    properties: Properties = field(default_factory=Properties)
    stated: Properties = field(default_factory=Properties)  # without its class's defaults
    image: ImageSource | None = None  # in a collection of images
    crop: Rect | None = None
    frames: tuple[tuple[int, int], ...] = ()  # tile ID, milliseconds
    shapes: tuple["TiledObject", ...] = ()  # from Tiled's collision editor


_PLAIN = TileDetails()


@dataclass(frozen=True, eq=False)
class Tileset:
    """One sheet cut into a grid, or a collection with an image for each tile."""

    name: str
    tile_width: int
    tile_height: int
    margin: int
    spacing: int
    columns: int  # as declared; the image knows better
    tile_count: int
    offset: Point
    alignment: str  # of its tile objects
    fits_grid: bool  # tiles are scaled to the map's tile size
    keeps_aspect: bool
    isometric_cell: tuple[int, int] | None  # the size of the grid, if shapes are projected on one
    image: ImageSource | None
    tiles: Mapping[int, TileDetails]


class TileRef(NamedTuple):
    """A tile of a tileset, flipped."""

    tileset: Tileset
    id: int
    flip: int = 0
    gid: int = 0  # as the map numbers it, for messages

    @property
    def details(self) -> TileDetails:
        """What its tileset says about it."""
        return self.tileset.tiles.get(self.id, _PLAIN)


@dataclass(frozen=True, slots=True, eq=False)
class TiledObject:
    """An object, in the pixels that Tiled saves."""

    id: int
    name: str
    kind: str  # its class, which Tiled has also called its type
    shape: Shape
    x: float
    y: float
    width: float
    height: float
    rotation: float  # degrees clockwise about (x, y)
    points: tuple[Point, ...]  # relative to (x, y)
    tile: TileRef | None
    visible: bool
    opacity: float
    properties: Properties
    stated: Properties  # by itself and its template, without what its tile and class add

    @property
    def label(self) -> str:
        """What messages call it."""
        return f"object {quoted(self.name)}" if self.name else f"object {self.id}"


@dataclass(frozen=True, eq=False)
class Cells:
    """The content of a tile layer: each distinct tile once, and a grid of indices to them."""

    bounds: Bounds
    palette: tuple[TileRef | None, ...]  # index 0, and no other, is the empty cell
    indices: NDArray[np.uint16]

    def spread(self, values: Iterable[int]) -> NDArray[np.uint8]:
        """Given a value for each distinct tile, each cell's value. An empty cell's is 0."""
        table = np.array([0, *values], np.uint8)
        return table[self.indices] if table.any() else np.zeros(self.indices.shape, np.uint8)


@dataclass(frozen=True, eq=False)
class Objects:
    """The content of an object layer."""

    objects: tuple[TiledObject, ...]
    top_down: bool  # drawn in order of y, not as listed


@dataclass(frozen=True, eq=False)
class ImageLayer:
    """The content of an image layer."""

    image: ImageSource | None
    repeat_x: bool
    repeat_y: bool


@dataclass(frozen=True, eq=False)
class TiledLayer:
    """A layer, with all that its groups add to it."""

    names: tuple[str, ...] = ()  # its groups', outermost first, then its own
    kind: str = ""
    visible: bool = True
    tint: Colour = WHITE  # its alpha includes the opacity
    offset: Point = (0, 0)
    effects: tuple[str, ...] = ()  # what it uses that is not drawn here, such as parallax
    properties: Properties = field(default_factory=Properties)
    content: Cells | Objects | ImageLayer | None = None

    @property
    def tiles(self) -> list[TileRef]:
        """The distinct tiles of a tile layer, in the order of its palette. Others have none."""
        palette = self.content.palette if isinstance(self.content, Cells) else ()
        return [tile for tile in palette if tile]

    @property
    def label(self) -> str:
        """What messages call it."""
        return f"layer {quoted('/'.join(self.names))}"


@dataclass(frozen=True, eq=False)
class Document:
    """A map. Every tile layer's cells cover `bounds` exactly."""

    path: Path
    projection: Projection
    bounds: Bounds
    tile_width: int
    tile_height: int
    declared_height: int  # in tiles; an infinite map may outgrow it
    render_order: str
    background: Colour
    properties: Properties
    layers: tuple[TiledLayer, ...]  # lowest first
    read_tilesets: Callable[[], list[Tileset]]  # also those that no cell uses
