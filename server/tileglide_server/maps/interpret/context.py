"""One map being interpreted: what every stage reads, and the ways to measure it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import Bounds, Tile
from tileglide_protocol.manifest import Flip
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
    outline_on_tile,
    path_of,
)
from tileglide_server.maps.interpret.sprites import Box, SpriteMaker
from tileglide_server.maps.limits import Budget
from tileglide_server.maps.options import MapOptions
from tileglide_server.maps.read.document import (
    Cells,
    Document,
    Objects,
    Point,
    TiledObject,
    TileRef,
)
from tileglide_server.maps.read.files import FileFinder
from tileglide_server.maps.read.geometry import Grid, overlap, tile_at, window
from tileglide_server.maps.read.properties import key_of

# Collision shapes on a tile are followed this far from its cell.
STAMP = Bounds(-16, -16, 33, 33)


@dataclass(frozen=True, eq=False)
class MapContext:
    """A document, with the roles of its layers and the means to measure its art."""

    document: Document
    grid: Grid
    options: MapOptions
    roles: list[LayerRole]
    depths: range
    art: SpriteMaker
    findings: Findings
    cells: Budget
    shape_tests: Budget
    finder: FileFinder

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
    def maps_beside(self) -> dict[str, str]:
        """The file names of the other maps in this one's folder, by the key of their stem."""
        path = self.document.path
        files = self.finder.files(path.parent, path.suffix.casefold())
        return {key_of(file.stem): file.name for file in files if file.stem != path.stem}

    @cached_property
    def objects(self) -> list[TiledObject]:
        """Those of every object layer."""
        contents = (role.layer.content for role in self.roles)
        return [thing for each in contents if isinstance(each, Objects) for thing in each.objects]

    @cached_property
    def tiles(self) -> list[TileRef]:
        """The tiles that its layers and its objects use."""
        painted = [tile for role in self.roles for tile in role.layer.tiles]
        return list(dict.fromkeys(painted + [each.tile for each in self.objects if each.tile]))

    @cached_property
    def has_storeys(self) -> bool:
        """Whether the map is built in this project's depths and heights."""
        return has_storeys(self.document)

    @cached_property
    def uses_tile_shapes(self) -> bool:
        """A map that paints its collision seldom means the shapes that came with its tilesets."""
        options = self.options
        if options.tile_shapes is not None:
            return options.tile_shapes
        painted = any(role.is_mask and isinstance(role.layer.content, Cells) for role in self.roles)
        return not (painted or options.collision_layers or options.collision_property)

    def shapes_on(
        self, tile: TileRef, role: LayerRole, box: Box | None = None
    ) -> list[tuple[TiledObject, Outline]]:
        """A tile's collision shapes, where its art is. By default, that is on tile (0, 0)."""
        picture = self.art.find_picture(tile) if tile.details.shapes else None
        if picture is None or not self.uses_tile_shapes:
            return []
        if box is None:
            box = self.art.box_in_cell(tile, picture)
            box = box.moved(*self.grid.centre(0, 0)).moved(*role.offset)
        if not box.width * box.height:
            return []
        art = picture.source.width, picture.source.height
        turned = art[::-1] if box.flip & Flip.DIAGONAL else art
        place = box[:2], (box.width / turned[0], box.height / turned[1])
        return [
            (shape, outline_on_tile(shape, tile.tileset, self.grid, art, box.flip, place))
            for shape in tile.details.shapes
            if shape.points or shape.width or shape.height
        ]

    def cover(self, outline: Outline, bounds: Bounds | None = None) -> Coverage:
        """The tiles under an outline."""
        return cover(outline, bounds or self.bounds, self.shape_tests, self.document.path)

    def stamp(
        self, cells: Cells, stamps: dict[int, NDArray[np.uint8]], onto: NDArray[np.uint8]
    ) -> None:
        """Marks the bits of each stamp, which covers `STAMP`, around every cell with its tile."""
        tables: dict[tuple[int, int], NDArray[np.uint8]] = {}
        for index, stamp in stamps.items():
            for row, column in np.argwhere(stamp).tolist():
                step = column + STAMP.x, row + STAMP.y
                if step not in tables:
                    self.shape_tests.spend(onto.size, self.document.path)
                    tables[step] = np.zeros(len(cells.palette), np.uint8)
                tables[step][index] = stamp[row, column]
        whole = Bounds(0, 0, self.bounds.width, self.bounds.height)
        for (dx, dy), table in tables.items():
            moved = whole._replace(x=dx, y=dy)
            if shared := overlap(whole, moved):
                onto[window(whole, shared)] |= table[cells.indices[window(moved, shared)]]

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
        picture = self.art.picture(thing.tile, thing.label)
        return self.art.box_of_object(thing, thing.tile, picture).moved(*role.offset)

    def foot(self, box: Box) -> Point:
        """The pixel on which art stands: the centre of the cell that it would fill as a tile."""
        return box.x + box.width / 2, box.y + box.height - min(self.grid.height, box.height) / 2

    def tile_of(self, thing: TiledObject, role: LayerRole) -> Tile:
        """The one tile that stands for an object."""
        return Tile(*tile_at(middle_of(self.outline(thing, role))), role.depth)
