"""Keeps Tiled's order among tile objects that overlap.

A client draws upright sprites row by row, and others layer by layer. So a cup would vanish behind
the table that it stands on, whose foot is lower on the screen. Here an object that Tiled draws
over another moves down to the other's row, or up to a higher layer.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from tileglide_protocol.limits import MAX_SPRITE_PX
from tileglide_protocol.manifest import Stance
from tileglide_server.maps.assemble.canvas import MAX_DROP
from tileglide_server.maps.interpret.context import MapContext
from tileglide_server.maps.interpret.roles import LayerRole
from tileglide_server.maps.interpret.sprites import Box

# Objects are looked up in squares of this many tiles a side, each of which keeps its latest few.
_SQUARE_TILES, _KEPT_IN_A_SQUARE = 2, 16
# Looking into one square takes about as long as this many tests of a tile against a shape.
_TESTS_A_SQUARE = 200
# Each level takes one of the map's layers, so a long chain of overlaps stops climbing here.
_HIGHEST_LEVEL = 15


class PlacedObject(NamedTuple):
    """A tile object, and where a client sorts it."""

    box: Box  # on screen
    tile: tuple[int, int]  # that carries its sprite
    stance: Stance
    layer: LayerRole
    level: int = 0  # the lowest of that layer's sheets that it may take


class ObjectOrder:
    """The tile objects of one depth, in the order that Tiled draws them."""

    def __init__(self, context: MapContext) -> None:
        self._context = context
        self._slant = int(context.grid.isometric)
        self._squares: defaultdict[tuple[int, int], deque[PlacedObject]] = defaultdict(
            lambda: deque(maxlen=_KEPT_IN_A_SQUARE)
        )
        self._next_levels: dict[tuple[LayerRole, tuple[int, int]], int] = {}

    def place(self, new: PlacedObject, *, may_change_stance: bool) -> PlacedObject:
        """The next object, moved so that a client draws it over those that it overlaps."""
        squares = [self._squares[each] for each in self._squares_under(new.box)]
        under = {each for square in squares for each in square if _overlap(each.box, new.box)}
        if may_change_stance:
            carriers = (each.stance for each in under if _holds_middle(each.box, new.box))
            new = new._replace(stance=max([new.stance, *carriers]))
        under = {each for each in under if each.stance is new.stance}
        if new.stance is Stance.UPRIGHT:
            new = self._moved_down(new, max(map(self._row, [new, *under])))
            under = {each for each in under if self._row(each) == self._row(new)}
        levels = [
            min(each.level + (self._key(each) >= self._key(new)), _HIGHEST_LEVEL)
            for each in under
            if each.layer is new.layer
        ]
        new = new._replace(level=max([self._next_levels.get((new.layer, new.tile), 0), *levels]))
        self._next_levels[new.layer, new.tile] = new.level + 1
        for square in squares:
            square.append(new)
        return new

    def _row(self, placed: PlacedObject) -> int:
        x, y = placed.tile
        return y + self._slant * x

    def _key(self, placed: PlacedObject) -> tuple[int, int]:
        return self._row(placed), placed.tile[0]

    def _moved_down(self, placed: PlacedObject, row: int) -> PlacedObject:
        x, y = placed.tile
        for step in range(min(row - self._row(placed), MAX_DROP << self._slant)):
            # Down an isometric screen, x and y grow in turn.
            steps = ((x + 1, y), (x, y + 1)) if self._slant else ((x, y + 1),)
            inside = [each for each in steps if self._context.bounds.holds(*each)]
            x, y = inside[step % len(inside)] if inside else (x, y)
        return placed._replace(tile=(x, y))

    def _squares_under(self, box: Box) -> Iterator[tuple[int, int]]:
        context = self._context
        side = _SQUARE_TILES * max(context.grid.width, context.grid.height)
        across, down = (
            range(int(start // side), int((start + min(length, MAX_SPRITE_PX)) // side) + 1)
            for start, length in ((box.x, box.width), (box.y, box.height))
        )
        context.shape_tests.spend(len(across) * len(down) * _TESTS_A_SQUARE, context.document.path)
        return product(across, down)


def _overlap(a: Box, b: Box) -> bool:
    across = a.x < b.x + b.width and b.x < a.x + a.width
    return across and a.y < b.y + b.height and b.y < a.y + a.height


def _holds_middle(outer: Box, inner: Box) -> bool:
    return _overlap(outer, Box(inner.x + inner.width / 2, inner.y + inner.height / 2, 0, 0))
