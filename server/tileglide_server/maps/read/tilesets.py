"""Parses the parts that maps share: tilesets, templates, and the objects made from templates.

Each file is read once, and only when something needs it. So a map still loads when a tileset that
it no longer uses has gone.
"""

from bisect import bisect_right
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from tileglide_protocol.limits import MAX_SPRITES
from tileglide_protocol.manifest import CLEAR, Flip, Rect
from tileglide_server.maps.errors import MapError, quoted
from tileglide_server.maps.limits import MAX_INHERITED_PARTS, MAX_NESTING, Budget
from tileglide_server.maps.options import MapOptions
from tileglide_server.maps.read.document import (
    ImageSource,
    Shape,
    TileDetails,
    TiledObject,
    TileRef,
    Tileset,
)
from tileglide_server.maps.read.files import FileFinder, identity
from tileglide_server.maps.read.nodes import TiledNode, open_node
from tileglide_server.maps.read.project import ClassDefaults
from tileglide_server.maps.read.properties import Properties
from tileglide_server.world.plan import TilesetTile

Part = TypeVar("Part", Tileset, TiledObject)

# A global ID's top four bits are flags. The fourth turns hexagons, and is only cleared.
_ID_MASK = 0x0FFF_FFFF
_FLIP_BITS = {1 << 31: Flip.HORIZONTAL, 1 << 30: Flip.VERTICAL, 1 << 29: Flip.DIAGONAL}
_SHAPE_KEYS = {
    "polygon": Shape.POLYGON,
    "polyline": Shape.POLYLINE,
    "ellipse": Shape.ELLIPSE,
    "capsule": Shape.CAPSULE,
    "point": Shape.POINT,
    "text": Shape.TEXT,
}
_BLANK = TiledObject(
    0, "", "", Shape.RECTANGLE, 0, 0, 0, 0, 0, (), None, True, 1, Properties(), Properties()
)


class TileNumbering:
    """The global tile IDs of one map or template."""

    def __init__(self, entries: list[TiledNode], load: Callable[[TiledNode], Tileset]) -> None:
        self._entries = {entry.integer("firstgid", 1): entry for entry in entries}
        self._first_ids = sorted(self._entries)
        self._loaded: dict[int, Tileset] = {}
        self._load = load

    def tile(self, gid: int, user: TiledNode) -> TileRef | None:
        """The tile that an ID stands for, or None for an empty cell."""
        number = gid & _ID_MASK
        if number == 0:
            return None
        place = bisect_right(self._first_ids, number)
        if place == 0:
            raise user.error(f"unknown tile ID {number}: no tileset holds it")
        first = self._first_ids[place - 1]
        flip = sum(flip.value for bit, flip in _FLIP_BITS.items() if gid & bit)
        return TileRef(self._tileset(first), number - first, flip, number)

    def tilesets(self) -> list[Tileset]:
        """All that can be read, whether or not a tile of theirs is used."""
        for first in self._first_ids:
            with suppress(MapError):
                self._tileset(first)
        return [self._loaded[first] for first in self._first_ids if first in self._loaded]

    def _tileset(self, first: int) -> Tileset:
        if first not in self._loaded:
            self._loaded[first] = self._load(self._entries[first])
        return self._loaded[first]


class SharedFiles:
    """The tilesets and templates read so far."""

    def __init__(self, finder: FileFinder, classes: ClassDefaults, options: MapOptions) -> None:
        self.classes = classes
        self._finder = finder
        self._tile_notation = options.tile_notation
        self._paths: dict[tuple[str, Path], tuple[Path, str]] = {}
        self._tilesets: dict[str, Tileset] = {}
        self._templates: dict[str, TiledObject] = {}
        self._being_read: list[str] = []
        self._parts = Budget(MAX_INHERITED_PARTS, "points and properties taken from templates")

    def numbering(self, entries: list[TiledNode]) -> TileNumbering:
        """The IDs that a file's list of tilesets defines."""
        return TileNumbering(entries, self._tileset)

    def object(self, node: TiledNode, numbering: TileNumbering) -> TiledObject:
        """An object, over the defaults of its template, then of its tile, then of its class."""
        base = _BLANK
        if node.has("template"):
            base = self._shared(node, "template", "template", self._templates, self._template)
        tile = numbering.tile(node.integer("gid"), node) if node.has("gid") else base.tile
        inherited = tile.details if tile else TileDetails()
        kind = node.text("type") or node.text("class") or base.kind or inherited.kind
        defaults = self.classes.of(kind, "object")
        if kind == inherited.kind and not defaults:
            defaults = self.classes.of(kind, "tile")
        stated = self.classes.properties(node).over(base.stated)
        parts = (base.points, base.stated, inherited.stated, defaults)
        self._parts.spend(sum(map(len, parts)), node.file)
        shape = next((s for k, s in _SHAPE_KEYS.items() if node.record.get(k)), base.shape)
        corners = node.children("polygon") or node.children("polyline")
        return TiledObject(
            id=node.integer("id", 0),
            name=node.text("name", base.name),
            kind=kind,
            shape=shape,
            x=node.number("x", 0),
            y=node.number("y", 0),
            width=node.number("width", base.width),
            height=node.number("height", base.height),
            rotation=node.number("rotation", base.rotation),
            points=tuple((c.number("x"), c.number("y")) for c in corners) or base.points,
            tile=tile,
            visible=node.flag("visible", base.visible),
            opacity=node.number("opacity", base.opacity),
            properties=stated.over(inherited.stated).over(defaults),
            stated=stated,
        )

    def _shared(
        self,
        user: TiledNode,
        key: str,
        kind: str,
        known: dict[str, Part],
        parse: Callable[[TiledNode], Part],
    ) -> Part:
        reference = user.text(key)
        if (reference, user.file) not in self._paths:
            if (found := self._finder.find(reference, user.file)) is None:
                raise user.error(f"the {kind} {quoted(reference)} is not there")
            self._paths[reference, user.file] = found, identity(found)
        path, name = self._paths[reference, user.file]
        if name not in known:
            if name in self._being_read:
                raise user.error(f"{kind} cycle: {quoted(reference)} leads back to itself")
            if len(self._being_read) >= MAX_NESTING:
                raise user.error(f"templates nest too deeply: the limit is {MAX_NESTING} levels")
            self._being_read.append(name)
            try:
                known[name] = parse(open_node(path, kind))
            finally:
                self._being_read.pop()
        return known[name]

    def _template(self, root: TiledNode) -> TiledObject:
        entries = [root.child("tileset")] if root.has("tileset") else []
        node = root.child("object")
        # Its tile's class is left for each object to take, since one may have another tile.
        kind = node.text("type") or node.text("class")
        return replace(self.object(node, self.numbering(entries)), kind=kind)

    def _tileset(self, entry: TiledNode) -> Tileset:
        if entry.has("source"):
            return self._shared(entry, "source", "tileset", self._tilesets, self._parse_tileset)
        return self._parse_tileset(entry)

    def _parse_tileset(self, node: TiledNode) -> Tileset:
        name = node.text("name", node.file.stem)
        node = node.called(f"tileset {quoted(name)}")
        image = image_of(node)
        offset, grid = node.child("tileoffset"), node.child("grid")
        cell = grid.integer("width", 0), grid.integer("height", 0)
        projects = grid.text("orientation") == "isometric" and min(cell) > 0
        least_px = 1 if image else 0
        tileset = Tileset(
            name=name,
            tile_width=node.integer("tilewidth", None if image else 0, least=least_px),
            tile_height=node.integer("tileheight", None if image else 0, least=least_px),
            margin=node.integer("margin", 0, least=0),
            spacing=node.integer("spacing", 0, least=0),
            columns=node.integer("columns", 0),
            tile_count=node.integer("tilecount", 0),
            offset=(offset.number("x", 0), offset.number("y", 0)),
            alignment=node.text("objectalignment"),
            fits_grid=node.text("tilerendersize") == "grid",
            keeps_aspect=node.text("fillmode") == "preserve-aspect-fit",
            isometric_cell=cell if projects else None,
            image=image,
            tiles={tile.integer("id"): self._details(tile) for tile in _tile_nodes(node)},
        )
        return self._translated(tileset)

    def _translated(self, tileset: Tileset) -> Tileset:
        """A tileset, after the game has rewritten each tile that is in its own notation."""
        if self._tile_notation is None:
            return tileset
        count, tiles = tileset.tile_count, dict(tileset.tiles)
        if (image := tileset.image) and not count:
            count = (image.width // tileset.tile_width) * (image.height // tileset.tile_height)
        for tile_id in sorted({*tiles, *range(min(count, MAX_SPRITES) if image else 0)}):
            old = TileRef(tileset, tile_id).details
            new = self._tile_notation(TilesetTile(tileset.name, tile_id, old.kind, old.properties))
            if new is not None:
                properties = Properties(new.properties.items())
                tiles[tile_id] = replace(
                    old, kind=new.kind, properties=properties, stated=properties
                )
        return replace(tileset, tiles=tiles)

    def _details(self, node: TiledNode) -> TileDetails:
        crop = Rect(*(node.integer(key, 0, least=0) for key in Rect._fields))
        # A collision shape is only an outline, so it may not pull in tiles or templates.
        outlines = [
            replace(shape, record=shape.record | {"gid": None, "template": None})
            for shape in node.child("objectgroup").children("objects")
        ]
        kind, stated = node.text("type") or node.text("class"), self.classes.properties(node)
        defaults = self.classes.of(kind, "tile")
        self._parts.spend(len(defaults), node.file)
        return TileDetails(
            kind=kind,
            properties=stated.over(defaults),
            stated=stated,
            image=image_of(node),
            crop=crop if crop.width and crop.height else None,
            frames=tuple(
                (frame.integer("tileid"), frame.integer("duration", 0))
                for frame in node.children("animation")
            ),
            shapes=tuple(self.object(shape, self.numbering([])) for shape in outlines),
        )


def _tile_nodes(tileset: TiledNode) -> list[TiledNode]:
    """JSON before Tiled 1.2 keyed tiles by their ID, and kept their properties apart."""
    if not isinstance(tileset.record.get("tiles"), dict) and not tileset.has("tileproperties"):
        return tileset.children("tiles")
    tiles, properties = tileset.child("tiles"), tileset.child("tileproperties")
    return [
        replace(
            tileset,
            record=tiles.child(key).record
            | {"id": key, "properties": properties.child(key).record},
        )
        for key in tiles.record | properties.record
    ]


def image_of(node: TiledNode) -> ImageSource | None:
    """The image of a tileset, a tile or an image layer."""
    reference, embedded = node.text("image"), node.text("imagedata")
    if reference.startswith("data:"):
        reference, embedded = "", reference.partition(",")[2]
    if not (reference or embedded):
        return None
    return ImageSource(
        reference or "embedded image",
        node.file,
        node.integer("imagewidth", 0),
        node.integer("imageheight", 0),
        node.colour("transparentcolor", CLEAR),
        embedded,
    )
