"""Parses a map file into a `Document`.

Tile layers are decoded only after the extent of all of them is known and paid for, so that an
oversized map is refused before anything is unpacked.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import Bounds, Projection
from tileglide_protocol.limits import MAX_REGION_SIDE, MAX_SPRITES, MAX_TILE_PX
from tileglide_protocol.manifest import CLEAR, WHITE, Colour
from tileglide_server.maps.errors import quoted
from tileglide_server.maps.limits import (
    MAX_COORDINATE,
    MAX_MAP_LAYERS,
    MAX_NESTING,
    MAX_OBJECTS,
    Budget,
)
from tileglide_server.maps.read.document import (
    Cells,
    Document,
    ImageLayer,
    Objects,
    TiledLayer,
    TileRef,
)
from tileglide_server.maps.read.geometry import enclosing, overlap, window
from tileglide_server.maps.read.nodes import TiledNode, open_node
from tileglide_server.maps.read.project import ClassDefaults
from tileglide_server.maps.read.properties import Properties, key_of
from tileglide_server.maps.read.tile_data import decode_cells
from tileglide_server.maps.read.tilesets import SharedFiles, TileNumbering, image_of

_PROJECTIONS = {"orthogonal": Projection.ORTHOGONAL, "isometric": Projection.ISOMETRIC}
# Up to here, a table indexed by tile ID is small, and much quicker than sorting the cells.
_TABLED_IDS = 2**20

Block = tuple[Bounds, TiledNode]


def parse_map(path: Path, shared: SharedFiles, cells: Budget) -> Document:
    """Reads a map, and the tilesets and templates that it uses."""
    root = open_node(path, "map")
    projection = _projection(root)
    tile_width, tile_height = (root.integer(key, least=1) for key in ("tilewidth", "tileheight"))
    if max(tile_width, tile_height) > MAX_TILE_PX:
        raise root.error(f"its tiles are over the limit of {MAX_TILE_PX:,} pixels a side")
    flat = list(_flatten(root, TiledLayer(), shared.classes))
    if len(flat) > MAX_MAP_LAYERS:
        raise root.error(f"too large: over the limit of {MAX_MAP_LAYERS:,} layers")
    if sum(len(node.children("objects")) for _, node in flat) > MAX_OBJECTS:
        raise root.error(f"too large: over the limit of {MAX_OBJECTS:,} objects")

    numbering = shared.numbering(root.children("tilesets"))
    tile_layers = {layer: node for layer, node in flat if _type_of(node) == "tilelayer"}
    bounds, grids = _read_tile_layers(root, tile_layers, numbering, cells)
    return Document(
        path=path,
        projection=projection,
        bounds=bounds,
        tile_width=tile_width,
        tile_height=tile_height,
        declared_height=root.integer("height", 0),
        render_order=root.text("renderorder", "right-down"),
        background=root.colour("backgroundcolor", CLEAR),
        properties=_properties(root, "map", shared.classes),
        layers=tuple(
            replace(layer, content=grids.get(layer) or _other_content(node, shared, numbering))
            for layer, node in flat
        ),
        read_tilesets=numbering.tilesets,
    )


def _projection(root: TiledNode) -> Projection:
    if not any(map(root.has, ("type", "orientation", "layers"))):
        raise root.error("not a Tiled map: it has no orientation and no layers")
    orientation = root.text("orientation", "orthogonal").strip().casefold()
    if orientation not in _PROJECTIONS:
        raise root.error(
            f"{quoted(orientation)} maps are not supported, only orthogonal and isometric ones"
        )
    return _PROJECTIONS[orientation]


def _type_of(layer: TiledNode) -> str:
    return key_of(layer.text("type"))


def _flatten(
    parent: TiledNode, group: TiledLayer, classes: ClassDefaults
) -> Iterator[tuple[TiledLayer, TiledNode]]:
    if len(group.names) >= MAX_NESTING:
        raise parent.called("").error(f"nested too deeply: the limit is {MAX_NESTING} levels")
    for child in parent.children("layers"):
        node = child.called(f"layer {quoted(child.text('name'))}")
        layer = _within(group, node, _properties(node, "layer", classes))
        if _type_of(node) == "group":
            yield from _flatten(node, layer, classes)
        else:
            yield layer, node


def _properties(node: TiledNode, use: str, classes: ClassDefaults) -> Properties:
    return classes.properties(node).over(classes.of(node.text("class"), use))


def _within(group: TiledLayer, node: TiledNode, properties: Properties) -> TiledLayer:
    red, green, blue, alpha = (
        outer * own / 255
        for outer, own in zip(group.tint, node.colour("tintcolor", WHITE), strict=True)
    )
    alpha *= min(max(node.number("opacity", 1), 0), 1)
    # Before Tiled 0.15, an image layer's offset was its position.
    x, y = (node.number(key, 0) if _type_of(node) == "imagelayer" else 0 for key in "xy")
    effects = list(group.effects)
    if (node.number("parallaxx", 1), node.number("parallaxy", 1)) != (1, 1):
        effects.append("parallax")
    if node.text("mode", "normal") != "normal":
        effects.append("blend mode")
    return TiledLayer(
        names=(*group.names, node.text("name")),
        kind=node.text("class") or group.kind,
        visible=group.visible and node.flag("visible", True),
        tint=Colour(round(red), round(green), round(blue), round(alpha)),
        offset=(
            group.offset[0] + node.number("offsetx", x),
            group.offset[1] + node.number("offsety", y),
        ),
        effects=tuple(dict.fromkeys(effects)),
        properties=properties.over(group.properties),
    )


def _other_content(
    node: TiledNode, shared: SharedFiles, numbering: TileNumbering
) -> Objects | ImageLayer | None:
    match _type_of(node):
        case "objectgroup":
            objects = tuple(shared.object(each, numbering) for each in node.children("objects"))
            return Objects(objects, top_down=node.text("draworder") != "index")
        case "imagelayer":
            return ImageLayer(image_of(node), node.flag("repeatx"), node.flag("repeaty"))
    return None


def _read_tile_layers(
    root: TiledNode, nodes: dict[TiledLayer, TiledNode], numbering: TileNumbering, cells: Budget
) -> tuple[Bounds, dict[TiledLayer, Cells]]:
    infinite = root.flag("infinite") or any(node.has("chunks") for node in nodes.values())
    default, least = (0, 0) if infinite else (None, 1)
    width, height = (root.integer(key, default, least=least) for key in ("width", "height"))
    bounds = Bounds(0, 0, max(width, 1), max(height, 1))
    blocks = {layer: _blocks(node, bounds, infinite) for layer, node in nodes.items()}
    areas = [area for each in blocks.values() for area, _ in each]
    if infinite and areas:
        bounds = enclosing(areas)
    _check_extent(root, bounds)
    unpacked = sum(area.width * area.height for area in areas)
    cells.spend(max(unpacked, bounds.width * bounds.height * max(len(nodes), 1)), root.file)

    grids = {
        layer: _index(_assemble(node, blocks[layer], bounds), bounds, numbering, node)
        for layer, node in nodes.items()
    }
    # Chunks are padded with empty cells, which are no part of the map.
    if infinite and (used := [area for each in grids.values() if (area := _used_area(each))]):
        part = window(bounds, trimmed := enclosing(used))
        return trimmed, {k: Cells(trimmed, v.palette, v.indices[part]) for k, v in grids.items()}
    return bounds, grids


def _blocks(layer: TiledNode, whole: Bounds, infinite: bool) -> list[Block]:
    def area(node: TiledNode) -> Bounds:
        width = node.integer("width", whole.width, least=0)
        height = node.integer("height", whole.height, least=0)
        return Bounds(node.integer("x", 0), node.integer("y", 0), width, height)

    nodes = layer.children("chunks")
    if not nodes and (not infinite or layer.record.get("data") not in (None, [])):
        blank = isinstance(data := layer.record.get("data"), str) and not data.strip()
        nodes = [] if blank and infinite else [layer]
    blocks = [(area(node), node) for node in nodes]
    return [(bounds, node) for bounds, node in blocks if bounds.width and bounds.height]


def _check_extent(root: TiledNode, bounds: Bounds) -> None:
    if max(bounds.width, bounds.height) > MAX_REGION_SIDE:
        raise root.error(
            f"too large: {bounds.width:,}×{bounds.height:,} tiles, "
            f"and the limit is {MAX_REGION_SIDE:,} a side"
        )
    if max(abs(bounds.x), abs(bounds.y)) > MAX_COORDINATE:
        raise root.error(f"its tiles lie over {MAX_COORDINATE:,} from the origin, the limit")


def _assemble(layer: TiledNode, blocks: list[Block], bounds: Bounds) -> NDArray[np.uint32]:
    gids = np.zeros((bounds.height, bounds.width), np.uint32)
    for area, node in blocks:
        block = decode_cells(layer, node, area.width, area.height)
        if shared := overlap(area, bounds):
            gids[window(bounds, shared)] = block[window(area, shared)]
    return gids


def _index(
    gids: NDArray[np.uint32], bounds: Bounds, numbering: TileNumbering, node: TiledNode
) -> Cells:
    largest = int(gids.max())
    tabled = largest < _TABLED_IDS
    distinct = np.flatnonzero(np.bincount(gids.ravel())) if tabled else np.unique(gids)
    if len(distinct) > MAX_SPRITES:
        raise node.error(f"too large: over the limit of {MAX_SPRITES:,} different tiles")
    palette: list[TileRef | None] = [None]
    places = np.zeros(len(distinct), np.uint16)
    for place, gid in enumerate(distinct.tolist()):
        if tile := numbering.tile(gid, node):
            places[place] = len(palette)
            palette.append(tile)
    if not tabled:
        return Cells(bounds, tuple(palette), places[np.searchsorted(distinct, gids)])
    table = np.zeros(largest + 1, np.uint16)
    table[distinct] = places
    return Cells(bounds, tuple(palette), table[gids])


def _used_area(cells: Cells) -> Bounds | None:
    columns, rows = (np.flatnonzero(cells.indices.any(axis=axis)).tolist() for axis in (0, 1))
    if not rows:
        return None
    x, y = cells.bounds.x + columns[0], cells.bounds.y + rows[0]
    return Bounds(x, y, columns[-1] - columns[0] + 1, rows[-1] - rows[0] + 1)
