"""Works out the walls that stand between two tiles, such as a fence, a counter or a ledge."""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import OFFSETS, Bounds
from tileglide_server.maps.errors import quoted
from tileglide_server.maps.interpret import conventions as known
from tileglide_server.maps.interpret.context import STAMP, MapContext
from tileglide_server.maps.interpret.markings import marked_blocking
from tileglide_server.maps.interpret.roles import LayerRole
from tileglide_server.maps.interpret.shapes import Outline
from tileglide_server.maps.interpret.sides import (
    BOTH_WAYS,
    EAST,
    NORTH,
    SOUTH,
    WEST,
    flipped_sides,
    is_edge_shape,
    shut_sides,
)
from tileglide_server.maps.read.document import Cells, Objects, TiledObject
from tileglide_server.maps.read.properties import key_of

_NUDGE = 1e-6
# Walling one edge costs about as much time as this many tests of a cell.
_TESTS_PER_EDGE = 200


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
    of_layer = shut_sides(role.layer.properties)
    sides: list[int | None] = []
    stamps: dict[int, NDArray[np.uint8]] = {}
    for index, tile in enumerate(role.layer.tiles, start=1):
        own = shut_sides(tile.details.properties)
        for shape, outline in context.shapes_on(tile, role):
            if is_edge_shape(shape, outline):
                stamp = stamps.setdefault(index, np.zeros((STAMP.height, STAMP.width), np.uint8))
                _add_line(context, outline, STAMP, stamp)
            elif own is None:
                own = shut_sides(shape.properties)
        sides.append(own if own is None else flipped_sides(own, tile.flip))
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
    if (sides := shut_sides(thing.properties)) is not None:
        flip = thing.tile.flip if thing.tile else 0
        stated[context.cover(context.outline(thing, role))] = flipped_sides(sides, flip)
    if outlines or sides:
        context.findings.find("walls between tiles", f"the objects of {role.layer.label}")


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
        _wall_rows(context, sides, (x0 + _NUDGE, y0), (x1 + _NUDGE, y1), (EAST, WEST))
        _wall_rows(context, sides.T, (y0 + below, x0), (y1 + below, x1), (SOUTH, NORTH))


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
                sides[row, column] |= side * BOTH_WAYS
