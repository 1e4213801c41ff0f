"""Works out the walls that stand between two tiles, such as a fence, a counter or a ledge.

A tile has four sides, numbered clockwise from the east. In its byte, the low four bits are the
sides by which it cannot be left, and the high four those by which it cannot be entered.
"""

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import OFFSETS, Bounds
from tileglide_protocol.manifest import Flip
from tileglide_server.maps.errors import quoted
from tileglide_server.maps.interpret import conventions as known
from tileglide_server.maps.interpret.context import STAMP, MapContext
from tileglide_server.maps.interpret.markings import marked_blocking
from tileglide_server.maps.interpret.roles import LayerRole
from tileglide_server.maps.interpret.shapes import Outline
from tileglide_server.maps.read.document import Cells, Objects, Shape, TiledObject
from tileglide_server.maps.read.properties import Properties, as_flag, key_of, split_words

_EAST, _SOUTH, _WEST, _NORTH = 1, 2, 4, 8
_ALL_SIDES = 0x0F
_NO_ENTRY, _BOTH_WAYS = 0x10, 0x11  # multiply a set of sides
_SIDES = {word: 1 << side for side, words in enumerate(known.SIDE_WORDS) for word in words}
_SWAPS = {
    Flip.DIAGONAL: (_SOUTH, _EAST, _NORTH, _WEST),
    Flip.HORIZONTAL: (_WEST, _SOUTH, _EAST, _NORTH),
    Flip.VERTICAL: (_EAST, _NORTH, _WEST, _SOUTH),
}
# A line drawn by hand along the grid misses it by up to this much of a tile.
_SLACK = 0.13
_NUDGE = 1e-6
# Walling one edge costs about as much time as this many tests of a cell.
_TESTS_PER_EDGE = 200


def has_sides(properties: Properties) -> bool:
    """Whether properties speak of the sides of a tile, and so not of all of it."""
    return _shut_sides(properties) is not None


def is_side_property(key: str, value: object) -> bool:
    """Whether one property is understood as speaking of sides."""
    return has_sides(Properties([(key, value)])) or _side_flag(key) > 0


def is_edge_shape(shape: TiledObject, outline: Outline) -> bool:
    """Whether a collision shape is a wall between tiles: by its class, or as a line on the grid."""
    if key_of(shape.kind) in known.EDGE_KINDS:
        return len(shape.points) > 1
    return shape.shape is Shape.POLYLINE and len(shape.points) > 1 and _follows_the_grid(outline)


def is_edge(context: MapContext, role: LayerRole, thing: TiledObject) -> bool:
    """Whether an object of a map is a wall between tiles."""
    if not thing.points or (marked := marked_blocking(thing.properties, context.options)) is False:
        return False
    kinds = known.EDGE_KINDS + known.BLOCKING_KINDS
    collides = marked or role.blocks_because or key_of(thing.kind or thing.name) in kinds
    return bool(collides) and is_edge_shape(thing, context.outline(thing, role))


def read_sides(context: MapContext, roles: list[LayerRole]) -> NDArray[np.uint8]:
    """The shut sides of one depth. Lines add up, while of properties the topmost count."""
    stated, lines = np.zeros((2, *context.shape), np.uint8)
    for role in roles:
        if isinstance(content := role.layer.content, Cells):
            _tile_layer(context, role, content, stated, lines)
        elif isinstance(content, Objects):
            for thing in content.objects:
                _object(context, role, thing, stated, lines)
    return stated | lines


def barred_steps(sides: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Each tile's `Cell.edges`. A diagonal step is barred if either way round its corner is."""

    def next_door(array: NDArray[np.uint8], direction: int) -> NDArray[np.uint8]:
        (dx, dy), (_, height, width) = OFFSETS[direction], array.shape
        padded = np.pad(array, ((0, 0), (1, 1), (1, 1)))
        return padded[:, 1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width]

    straight: list[NDArray[np.uint8]] = []
    for side in range(4):
        no_entry = next_door(sides, 2 * side) >> (4 + (side + 2) % 4)
        straight.append(((sides >> side | no_entry) & 1).astype(np.uint8))
    barred = np.zeros_like(sides)
    for first in range(4):
        second = (first + 1) % 4
        diagonal = straight[first] | next_door(straight[second], 2 * first)
        diagonal |= straight[second] | next_door(straight[first], 2 * second)
        barred |= straight[first] << 2 * first | diagonal << 2 * first + 1
    return barred


def _tile_layer(
    context: MapContext,
    role: LayerRole,
    cells: Cells,
    stated: NDArray[np.uint8],
    lines: NDArray[np.uint8],
) -> None:
    of_layer = _shut_sides(role.layer.properties)
    sides: list[int | None] = []
    stamps: dict[int, NDArray[np.uint8]] = {}
    for index, tile in enumerate(role.layer.tiles, start=1):
        own = _shut_sides(tile.details.properties)
        for shape, outline in context.shapes_on(tile, role):
            if is_edge_shape(shape, outline):
                stamp = stamps.setdefault(index, np.zeros((STAMP.height, STAMP.width), np.uint8))
                _add_line(context, outline, STAMP, stamp)
            elif own is None:
                own = _shut_sides(shape.properties)
        sides.append(own if own is None else _flipped(own, tile.flip))
        if own or index in stamps:
            context.findings.find("walls between tiles", f"tileset {quoted(tile.tileset.name)}")
    context.stamp(cells, stamps, lines)
    if of_layer:
        context.findings.find("walls between tiles", role.layer.label)
        lines |= cells.spread([of_layer] * len(sides))
    if any(each is not None for each in sides):
        says = cells.spread(each is not None for each in sides) > 0
        stated[says] = cells.spread(each or 0 for each in sides)[says]


def _object(
    context: MapContext,
    role: LayerRole,
    thing: TiledObject,
    stated: NDArray[np.uint8],
    lines: NDArray[np.uint8],
) -> None:
    outlines = [context.outline(thing, role)] if is_edge(context, role, thing) else []
    if thing.tile and marked_blocking(thing.properties, context.options) is not False:
        shapes = context.shapes_on(thing.tile, role, context.box(thing, role))
        outlines += [outline for shape, outline in shapes if is_edge_shape(shape, outline)]
    for outline in outlines:
        _add_line(context, outline, context.bounds, lines)
    if (sides := _shut_sides(thing.properties)) is not None:
        flip = thing.tile.flip if thing.tile else 0
        stated[context.cover(context.outline(thing, role))] = _flipped(sides, flip)
    if outlines or sides:
        context.findings.find("walls between tiles", f"the objects of {role.layer.label}")


def _shut_sides(properties: Properties) -> int | None:
    if not properties:
        return None
    entries = _listed(properties, known.ENTRY_SIDE_NAMES)
    exits = _listed(properties, known.EXIT_SIDE_NAMES)
    if entries or exits:
        # As in Tuxemon, a tile with exits alone is entered by its other sides.
        carried = _listed(properties, known.CARRYING_SIDE_NAMES)
        no_exit = _ALL_SIDES ^ (exits | carried) if exits or carried else 0
        return no_exit | (_ALL_SIDES ^ entries if entries else exits) * _NO_ENTRY
    if key_of(properties.text("key")) in known.CARRYING_KEYS:
        return 0
    shut = _listed(properties, known.WALLED_SIDE_NAMES + known.BLOCKING_NAMES) * _BOTH_WAYS
    for key, value in properties.by_key.items():
        if (flag := _side_flag(key)) and as_flag(value):
            shut |= flag
    return shut or None


def _listed(properties: Properties, names: tuple[str, ...]) -> int:
    """The sides in a text such as "left,up". None, unless every word is a side."""
    sides = [_SIDES.get(word, 0) for word in split_words(properties.text(*names))]
    return sum(set(sides)) if all(sides) else 0


@lru_cache(maxsize=4096)
def _side_flag(key: str) -> int:
    """What a property such as `collides_left` or `north_wall` shuts."""
    for word, side in _SIDES.items():
        rest = key.removesuffix(word) if key.endswith(word) else key.removeprefix(word)
        if len(word) > 1 and rest != key and rest.removesuffix("from") in known.BLOCKING_NAMES:
            return side * (_NO_ENTRY if rest in known.ENTRY_ONLY_PREFIXES else _BOTH_WAYS)
    return 0


def _flipped(sides: int, flip: int) -> int:
    for bit, swap in _SWAPS.items():
        if flip & bit:
            sides = sum((sides >> old & _BOTH_WAYS) * new for old, new in enumerate(swap))
    return sides


def _follows_the_grid(outline: Outline) -> bool:
    def on_one_line(a: float, b: float) -> bool:
        return max(abs(a - round(a)), abs(b - round(a))) <= _SLACK

    segments = list(pairwise(outline.corners))
    reaches = any(math.dist(a, b) > 0.5 for a, b in segments)
    return reaches and all(on_one_line(a[0], b[0]) or on_one_line(a[1], b[1]) for a, b in segments)


def _add_line(
    context: MapContext, outline: Outline, bounds: Bounds, sides: NDArray[np.uint8]
) -> None:
    """Walls each step between two centres that a line crosses, once it is snapped to the grid."""
    corners = [
        (math.floor(x + 0.5) - bounds.x, math.floor(y + 0.5) - bounds.y) for x, y in outline.corners
    ]
    for (x0, y0), (x1, y1) in pairwise(corners + corners[: outline.closed]):
        # A slanting line passes just east of any centre that it meets, on both axes alike.
        below = -_NUDGE if (x1 - x0) * (y1 - y0) > 0 else _NUDGE
        _wall_rows(context, sides, (x0 + _NUDGE, y0), (x1 + _NUDGE, y1), (_EAST, _WEST))
        _wall_rows(context, sides.T, (y0 + below, x0), (y1 + below, x1), (_SOUTH, _NORTH))


def _wall_rows(
    context: MapContext,
    sides: NDArray[np.uint8],
    start: tuple[float, int],
    end: tuple[float, int],
    pair: tuple[int, int],
) -> None:
    """In each row that a segment spans, walls off the tile on its left from that on its right."""
    (x0, y0), (x1, y1) = start, end
    rows = range(max(min(y0, y1), 0), min(max(y0, y1), len(sides)))
    context.shape_tests.spend(len(rows) * _TESTS_PER_EDGE, context.document.path)
    for row in rows:
        right = math.floor(x0 + (x1 - x0) * (row + 0.5 - y0) / (y1 - y0) + 0.5)
        for column, side in zip((right - 1, right), pair, strict=True):
            if 0 <= column < sides.shape[1]:
                sides[row, column] |= side * _BOTH_WAYS
