"""Works out which whole tiles block.

Marks add up: layers, tiles' properties, their shapes and objects. A hidden layer's colliding tiles
still collide, as they do in most engines. Only a bridge takes away, and only what the tiles below
it mark. What a collision layer or an object blocks stays blocked.
"""

from collections.abc import Iterator
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import Terrain
from tileglide_server.maps.errors import quoted
from tileglide_server.maps.interpret import conventions as known
from tileglide_server.maps.interpret.context import STAMP, MapContext
from tileglide_server.maps.interpret.markings import has_word, marked_blocking
from tileglide_server.maps.interpret.roles import LayerRole
from tileglide_server.maps.interpret.shapes import Outline
from tileglide_server.maps.interpret.sides import has_sides, is_edge_shape
from tileglide_server.maps.interpret.sprites import Box
from tileglide_server.maps.read.document import Cells, Objects, Shape, TiledObject, TileRef
from tileglide_server.maps.read.properties import Properties, as_number, key_of, words_of

# The bits that marks add up in. Low is the lack of tall, so a wall in water still stops a missile.
_LOW, _TALL, _MIRROR = 0b001, 0b011, 0b111
_TERRAIN = np.zeros(_MIRROR + 1, np.uint8)
_TERRAIN[[_LOW, _TALL, _MIRROR]] = [
    Terrain.BLOCKED | bit for bit in (Terrain.LOW, Terrain(0), Terrain.MIRROR)
]
# A layer of collision shapes often holds the map's few other objects too.
_NO_OBSTACLES = known.WARP_KINDS + known.START_NAMES + known.DOUBTFUL_START_NAMES + known.OWN_KINDS


class Firmness(IntEnum):
    """How firmly a mark blocks. A bridge of some strength opens every hold up to that one."""

    NOTHING = 0
    WATER = 1
    TILE = 2
    FIXED = 3


def read_collision(context: MapContext, roles: list[LayerRole]) -> NDArray[np.uint8]:
    """The terrain bits of what blocks on the layers of one depth."""
    marks, holds = np.zeros((2, *context.shape), np.uint8)
    top_decides = _is_rpg_js(context)
    for role in roles:
        if isinstance(content := role.layer.content, Cells) and role.layer.tiles:
            if role.drawn and not role.is_mask:
                _lay_bridges(context, role, content, marks, holds, top_decides)
            own, hold = _tile_layer(context, role, content, top_decides)
            marks |= own
            np.maximum(holds, hold, out=holds)
        elif isinstance(content, Objects):
            for covered in map(context.cover, _obstacles(context, role, content)):
                marks[covered] |= _TALL
                holds[covered] = Firmness.FIXED
            for thing in filter(opens, content.objects):
                marks[context.cover(context.outline(thing, role))] = 0
    return _TERRAIN[marks]


def blocks(context: MapContext, role: LayerRole, thing: TiledObject) -> bool:
    """Whether an object is marked as an obstacle."""
    kind, properties = key_of(thing.kind or thing.name), thing.properties
    if key_of(thing.kind) in known.EDGE_KINDS or thing.shape is Shape.TEXT:
        return False
    if (marked := marked_blocking(properties, context.options)) is not None:
        return marked
    if has_sides(properties) or properties.flag(*known.SENSOR_NAMES):
        return False
    if role.blocks_because:
        return kind not in _NO_OBSTACLES
    guessing = not (context.options.collision_layers or context.options.collision_property)
    return guessing and (kind in known.BLOCKING_KINDS or needs_a_boat(properties))


def opens(thing: TiledObject) -> bool:
    """Whether an object makes a way through what the layers below it block."""
    return key_of(thing.name) == known.TILE_DATA_NAME and bool(thing.properties.flag("passable"))


def needs_a_boat(properties: Properties) -> bool:
    """Whether properties mark water that nobody walks on."""
    if not properties:
        return False
    if (speed := as_number(properties.get("surfable"))) is not None:
        return speed == 0
    return bool(properties.mark(*known.BOAT_NAMES))


def _is_rpg_js(context: MapContext) -> bool:
    tiles = [tile.details.properties for tile in context.tiles]
    others = [role.layer.properties for role in context.roles] + [
        o.properties for o in context.objects
    ]
    return any(each.has(known.TOP_TILE_NAME) for each in tiles) and any(
        each.has(*known.RPG_JS_NAMES) for each in tiles + others
    )


def _is_aloft(role: LayerRole, tile: TileRef) -> bool:
    return (role.layer.properties.number("z") or 0) + (tile.details.properties.number("z") or 0) > 0


def _lay_bridges(
    context: MapContext,
    role: LayerRole,
    cells: Cells,
    marks: NDArray[np.uint8],
    holds: NDArray[np.uint8],
    top_decides: bool,
) -> None:
    is_bridge_layer = has_word(role.layer, known.BRIDGE_WORDS) and not role.blocks_because

    def strength(tile: TileRef) -> Firmness:
        properties = tile.details.properties
        marked = marked_blocking(properties, context.options)
        if marked or role.is_overhead(tile) or (top_decides and _is_aloft(role, tile)):
            return Firmness.NOTHING
        is_bridge = is_bridge_layer or not words_of(tile.details.kind).isdisjoint(
            known.BRIDGE_WORDS
        )
        says_so = properties.flag(known.TOP_TILE_NAME) is False
        if is_bridge or says_so or top_decides or properties.flag(*known.BRIDGE_WORDS):
            return Firmness.TILE
        # In most engines a torch that does not collide leaves the wall behind it as it is.
        return Firmness.NOTHING if marked is None else Firmness.WATER

    strengths = cells.spread(map(strength, role.layer.tiles))
    over = (strengths > 0) & (marks > 0)
    opened = over & (holds <= strengths)
    if count := np.count_nonzero(opened):
        context.findings.find("bridges", f"{count:,} tiles of {role.layer.label}")
        marks[opened] = holds[opened] = 0
    if count := np.count_nonzero(over & (holds == Firmness.TILE)):
        guess = "they do not collide, but what is below them does; a bridge needs bridge=true"
        context.findings.guess(f"{count:,} tiles of {role.layer.label}", guess)


def _tile_layer(
    context: MapContext, role: LayerRole, cells: Cells, top_decides: bool
) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """What each cell of a layer marks, and how firmly."""
    tiles = role.layer.tiles
    if role.blocks_because:
        context.findings.find("collision", role.layer.label)
    if role.is_mask:
        marks = cells.spread(_mask_mark(context, role, tile, len(tiles)) for tile in tiles)
        return marks, (marks > 0) * np.uint8(Firmness.FIXED)
    counted = [not (top_decides and _is_aloft(role, tile)) for tile in tiles]
    marks = cells.spread(
        _tile_mark(context, role, t) * c for t, c in zip(tiles, counted, strict=True)
    )
    stamps = {}
    for index, tile in enumerate(tiles, start=1):
        if counted[index - 1] and (
            outlines := _shapes(context, role, tile, tile.details.properties)
        ):
            stamps[index] = np.zeros((STAMP.height, STAMP.width), np.uint8)
            for outline in outlines:
                stamps[index][context.cover(outline, STAMP)] = _TALL
    context.stamp(cells, stamps, marks)
    if not marks.any():
        return marks, marks
    firm = np.uint8(Firmness.FIXED if role.blocks_because else Firmness.TILE)
    is_water_layer = has_word(role.layer, known.WATER_WORDS)
    is_water = cells.spread(is_water_layer or _is_water(tile) for tile in tiles)
    return marks, np.where(is_water, np.uint8(Firmness.WATER), firm) * (marks > 0)


def _is_water(tile: TileRef) -> bool:
    properties = tile.details.properties
    names = [tile.details.kind, tile.tileset.name, properties.text("type", "terrain", "name")]
    named = any(not words_of(name).isdisjoint(known.WATER_WORDS) for name in names)
    return named or bool(properties.flag("water", "iswater")) or needs_a_boat(properties)


def _own_mark(properties: Properties) -> int:
    """This project's own kinds of obstacle."""
    return _MIRROR if properties.flag("mirror") else _LOW if properties.flag("low") else 0


def _mask_mark(context: MapContext, role: LayerRole, tile: TileRef, variety: int) -> int:
    properties = tile.details.properties
    if not role.blocks_because or has_sides(properties) or has_sides(role.layer.properties):
        return 0
    marked_free = marked_blocking(properties, context.options) is False
    if marked_free or (variety > 1 and _is_clear_half_of_pair(context, tile)):
        context.findings.ignore(f"tile {tile.gid} of {role.layer.label}", "it marks free ground")
        return 0
    return _own_mark(properties) or _TALL


def _is_clear_half_of_pair(context: MapContext, tile: TileRef) -> bool:
    """The Mana World's tileset "collision" has two tiles, and the first means free."""
    tileset = tile.tileset
    if (
        tile.id
        or context.grid.isometric
        or not tileset.image
        or key_of(tileset.name) != "collision"
    ):
        return False
    return context.art.images.size(tileset.image) == (2 * tileset.tile_width, tileset.tile_height)


def _tile_mark(context: MapContext, role: LayerRole, tile: TileRef) -> int:
    properties, guessing = tile.details.properties, not context.options.collision_property
    own = _own_mark(properties) if role.drawn else 0
    marked = marked_blocking(properties, context.options)
    if guessing and needs_a_boat(properties) and not properties.flag(*known.PASSABLE_NAMES):
        context.findings.find("collision", f"the water of tileset {quoted(tile.tileset.name)}")
        return own or _LOW
    if marked is None and guessing:
        marked = key_of(tile.details.kind) in known.BLOCKING_KINDS or None
    if marked:
        context.findings.find("collision", f"marked tiles of tileset {quoted(tile.tileset.name)}")
    only_sides = has_sides(properties) or has_sides(role.layer.properties)
    if marked or (role.blocks_because and marked is None and not only_sides):
        return own or _TALL
    return own


def _shapes(
    context: MapContext,
    role: LayerRole,
    tile: TileRef,
    properties: Properties,
    box: Box | None = None,
) -> list[Outline]:
    """Those of a tile's collision shapes that block whole tiles."""
    if not tile.details.shapes or marked_blocking(properties, context.options) is False:
        return []
    outlines = [
        outline
        for shape, outline in context.shapes_on(tile, role, box)
        if not (is_edge_shape(shape, outline) or has_sides(shape.properties))
        and marked_blocking(shape.properties, context.options) is not False
        and not shape.properties.flag(*known.SENSOR_NAMES)
    ]
    if outlines:
        context.findings.find("collision", f"the shapes in tileset {quoted(tile.tileset.name)}")
    return outlines


def _obstacles(context: MapContext, role: LayerRole, layer: Objects) -> Iterator[Outline]:
    for thing in layer.objects:
        if context.uses_tile_shapes and thing.tile and thing.tile.details.shapes:
            yield from _shapes(
                context, role, thing.tile, thing.properties, context.box(thing, role)
            )
            continue
        outline = context.outline(thing, role) if blocks(context, role, thing) else None
        if outline and not is_edge_shape(thing, outline):
            context.findings.find("collision", f"the objects of {role.layer.label}")
            yield outline
