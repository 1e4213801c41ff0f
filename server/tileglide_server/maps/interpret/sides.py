"""Reads which sides of a tile a property or a line shuts.

A tile has four sides, numbered clockwise from the east. In its byte, the low four bits are the
sides by which it cannot be left, and the high four those by which it cannot be entered.
"""

import math
from functools import lru_cache
from itertools import pairwise

from tileglide_protocol.manifest import Flip
from tileglide_server.maps.interpret import conventions as known
from tileglide_server.maps.interpret.shapes import Outline
from tileglide_server.maps.read.document import Shape, TiledObject
from tileglide_server.maps.read.properties import Properties, as_flag, key_of, split_words

EAST, SOUTH, WEST, NORTH = 1, 2, 4, 8
_ALL_SIDES = 0x0F
_NO_ENTRY, BOTH_WAYS = 0x10, 0x11  # multiply a set of sides
_SIDES = {word: 1 << side for side, words in enumerate(known.SIDE_WORDS) for word in words}
_SIDE_NAMES = (
    *(*known.ENTRY_SIDE_NAMES, *known.EXIT_SIDE_NAMES, "key"),
    *(*known.WALLED_SIDE_NAMES, *known.BLOCKING_NAMES),
)
_SWAPS = {
    Flip.DIAGONAL: (SOUTH, EAST, NORTH, WEST),
    Flip.HORIZONTAL: (WEST, SOUTH, EAST, NORTH),
    Flip.VERTICAL: (EAST, NORTH, WEST, SOUTH),
}
# A line drawn by hand along the grid misses it by up to this much of a tile.
_SLACK = 0.13


def has_sides(properties: Properties) -> bool:
    """Whether properties speak of the sides of a tile, and so not of all of it."""
    return shut_sides(properties) is not None


def is_side_property(key: str, value: object) -> bool:
    """Whether one property is understood as speaking of sides."""
    return has_sides(Properties([(key, value)])) or _side_flag(key) > 0


def is_edge_shape(shape: TiledObject, outline: Outline) -> bool:
    """Whether a collision shape is a wall between tiles: by its class, or as a line on the grid."""
    if key_of(shape.kind) in known.EDGE_KINDS:
        return len(shape.points) > 1
    return shape.shape is Shape.POLYLINE and len(shape.points) > 1 and _follows_the_grid(outline)


def shut_sides(properties: Properties) -> int | None:
    """The sides that properties shut, or None if they do not speak of sides."""
    if not (properties.has(*_SIDE_NAMES) or any(map(_side_flag, properties.by_key))):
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
    shut = _listed(properties, known.WALLED_SIDE_NAMES + known.BLOCKING_NAMES) * BOTH_WAYS
    for key, value in properties.by_key.items():
        if (flag := _side_flag(key)) and as_flag(value):
            shut |= flag
    return shut or None


def _listed(properties: Properties, names: tuple[str, ...]) -> int:
    """The sides in a text such as "left,up". 0, unless every word is a side."""
    sides = [_SIDES.get(word, 0) for word in split_words(properties.text(*names))]
    return sum(set(sides)) if all(sides) else 0


@lru_cache(maxsize=4096)
def _side_flag(key: str) -> int:
    """What a property such as `collides_left` or `north_wall` shuts."""
    for word, side in _SIDES.items():
        rest = key.removesuffix(word) if key.endswith(word) else key.removeprefix(word)
        if len(word) > 1 and rest != key and rest.removesuffix("from") in known.BLOCKING_NAMES:
            return side * (_NO_ENTRY if rest in known.ENTRY_ONLY_PREFIXES else BOTH_WAYS)
    return 0


def flipped_sides(sides: int, flip: int) -> int:
    """The same sides on a flipped tile."""
    for bit, swap in _SWAPS.items():
        if flip & bit:
            sides = sum((sides >> old & BOTH_WAYS) * new for old, new in enumerate(swap))
    return sides


def _follows_the_grid(outline: Outline) -> bool:
    def on_one_line(a: float, b: float) -> bool:
        return max(abs(a - round(a)), abs(b - round(a))) <= _SLACK

    segments = list(pairwise(outline.corners))
    reaches = any(math.dist(a, b) > 0.5 for a, b in segments)
    return reaches and all(on_one_line(a[0], b[0]) or on_one_line(a[1], b[1]) for a, b in segments)
