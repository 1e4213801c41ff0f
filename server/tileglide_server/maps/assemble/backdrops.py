"""Cuts an image layer into pieces of about a tile each, repeating it as Tiled does."""

import math
from collections.abc import Iterator
from itertools import islice

from tileglide_protocol.manifest import Rect
from tileglide_server.maps.interpret.context import MapContext
from tileglide_server.maps.interpret.roles import LayerRole
from tileglide_server.maps.interpret.shapes import Outline
from tileglide_server.maps.interpret.sprites import Box
from tileglide_server.maps.read.document import ImageLayer

# One image takes at most a quarter of the sprite numbers. A large one is cut more coarsely, until
# its pieces would be seen to arrive.
_MAX_PIECES = 16_384
_MAX_PIECE_TILES = 4
# Placing a piece costs about as much time as this many cells of a tile layer.
_CELLS_PER_PIECE = 256


def cut_backdrop(
    context: MapContext, role: LayerRole, backdrop: ImageLayer, size: tuple[int, int]
) -> list[tuple[Rect, Box]] | None:
    """Each piece's part of the image and its place on screen, or None if they are too many."""
    grid, (x, y, width, height) = context.grid, context.bounds
    corners = [grid.to_screen(x + u, y + v) for u in (0, width) for v in (0, height)]
    xs, ys = zip(*corners, strict=True)
    # Tiled measures an image from the left edge of an isometric map, not from its top corner.
    left = role.offset[0] - grid.isometric * context.document.declared_height * grid.width / 2
    for tiles in range(1, _MAX_PIECE_TILES + 1):
        across = _cuts(left, size[0], tiles * grid.width, backdrop.repeat_x, xs)
        down = _cuts(role.offset[1], size[1], tiles * grid.height, backdrop.repeat_y, ys)
        columns, rows = (list(islice(cuts, _MAX_PIECES + 1)) for cuts in (across, down))
        if len(columns) * len(rows) <= _MAX_PIECES:
            context.cells.spend(len(columns) * len(rows) * _CELLS_PER_PIECE, context.document.path)
            return [
                (Rect(u, v, wide, high), Box(screen_x, screen_y, wide, high))
                for screen_y, v, high in rows
                for screen_x, u, wide in columns
            ]
    return None


def _cuts(
    origin: float, length: int, step: int, repeats: bool, extent: tuple[float, ...]
) -> Iterator[tuple[float, int, int]]:
    """Along one axis: each piece's place on screen, its place in the image, and its length."""
    low, high = min(extent), max(extent)
    copies = range(math.floor((low - origin) / length), math.ceil((high - origin) / length))
    for copy in copies if repeats else (0,):
        start = origin + copy * length
        first = max(math.floor((low - start) / step), 0) * step if repeats else 0
        last = min(length, math.ceil(high - start)) if repeats else length
        for cut in range(first, last, step):
            yield start + cut, cut, min(step, length - cut)


def outline_around(context: MapContext, boxes: list[Box]) -> Outline:
    """The ground under the pieces of an image."""
    first, last = boxes[0], boxes[-1]
    left, top, right, bottom = first.x, first.y, last.x + last.width, last.y + last.height
    corners = ((left, top), (right, top), (right, bottom), (left, bottom))
    return Outline([context.grid.from_screen(*corner) for corner in corners], closed=True)
