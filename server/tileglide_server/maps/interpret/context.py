"""One map under survey: what every stage of its interpretation reads."""

from dataclasses import dataclass
from functools import cached_property

from tileglide_protocol.grid import Bounds, Tile
from tileglide_server.maps.errors import printable
from tileglide_server.maps.interpret import conventions as known
from tileglide_server.maps.interpret.findings import Findings
from tileglide_server.maps.interpret.roles import LayerRole, has_storeys
from tileglide_server.maps.interpret.shapes import (
    Coverage,
    Outline,
    cover,
    middle_of,
    outline_of,
    path_of,
)
from tileglide_server.maps.interpret.sprites import Box, SpriteMaker
from tileglide_server.maps.limits import Budget
from tileglide_server.maps.options import MapOptions
from tileglide_server.maps.read.document import Document, Point, TiledObject
from tileglide_server.maps.read.geometry import Grid, tile_at


@dataclass(frozen=True, eq=False)
class MapContext:
    """A document, with the roles of its layers and the means to measure its art."""

    document: Document
    grid: Grid
    options: MapOptions
    roles: list[LayerRole]
    depths: range
    artist: SpriteMaker
    findings: Findings
    cells: Budget
    shape_tests: Budget

    @property
    def bounds(self) -> Bounds:
        """The map's tiles."""
        return self.document.bounds

    @property
    def shape(self) -> tuple[int, int]:
        """Of an array that covers one depth."""
        return self.bounds.height, self.bounds.width

    @cached_property
    def name(self) -> str:
        """What players see the map called."""
        title = self.document.properties.text(*known.TITLE_NAMES)
        return printable(title or self.document.path.stem)

    @cached_property
    def has_storeys(self) -> bool:
        """Whether the map is built in this project's depths and heights."""
        return has_storeys(self.document)

    def cover(self, outline: Outline, bounds: Bounds | None = None) -> Coverage:
        """The tiles under an outline."""
        return cover(outline, bounds or self.bounds, self.shape_tests, self.document.path)

    def outline(self, thing: TiledObject, role: LayerRole) -> Outline:
        """An object's shape. That of a tile object is the strip of ground under its art."""
        if (box := self.box(thing, role)) is None:
            return outline_of(thing, self.grid, role.offset)
        x, y = self.foot(box)
        reach = max(box.width - self.grid.width, 0) / 2
        ends = [self.grid.from_screen(x + side * reach, y) for side in (-1, 1)]
        return Outline(ends, closed=False)

    def source_of(self, thing: TiledObject) -> str:
        """Where an object is written, for a message."""
        return printable(f"{self.document.path.name}, object {thing.id}")

    def corners(self, thing: TiledObject, role: LayerRole) -> tuple[Tile, ...]:
        """The tiles under the corners of a polygon or a polyline."""
        points = path_of(thing, self.grid, role.offset) if thing.points else ()
        return tuple(Tile(*tile_at(point), role.depth) for point in points)

    def box(self, thing: TiledObject, role: LayerRole) -> Box | None:
        """Where a tile object is on screen."""
        if thing.tile is None:
            return None
        picture = self.artist.picture(thing.tile, thing.label)
        return self.artist.box_of_object(thing, thing.tile, picture).moved(*role.offset)

    def foot(self, box: Box) -> Point:
        """The pixel on which art stands: the centre of the cell that it would fill as a tile."""
        return box.x + box.width / 2, box.y + box.height - min(self.grid.height, box.height) / 2

    def tile_of(self, thing: TiledObject, role: LayerRole) -> Tile:
        """The one tile that stands for an object."""
        return Tile(*tile_at(middle_of(self.outline(thing, role))), role.depth)
