"""The tiles in sight. A MAP sends them all, but a step changes few, and only those are decoded."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tileglide_protocol.grid import Bounds, Tile
from tileglide_protocol.messages import Area

# By y and depth, a bit for each tile. The lowest bit is the region's last column.
_Rows = dict[tuple[int, int], int]


class VisibleTiles(NamedTuple):
    """One set of tiles, in two forms: one to look up and one to compare."""

    tiles: frozenset[Tile]
    rows: _Rows

    def replaced_by(self, areas: Iterable[Area], bounds: Bounds) -> "VisibleTiles":
        """The next sight in the same region. The areas must lie inside it."""
        end = bounds.x + bounds.width
        rows = _rows(areas, end)
        changed = {
            Tile(end - place, y, depth)
            for y, depth in rows.keys() | self.rows.keys()
            for place in _places(rows.get((y, depth), 0) ^ self.rows.get((y, depth), 0))
        }
        return VisibleTiles(self.tiles.symmetric_difference(changed), rows)


NO_SIGHT = VisibleTiles(frozenset(), {})


def _rows(areas: Iterable[Area], end: int) -> _Rows:
    rows: _Rows = {}
    for depth, left, top, width, height, packed in areas:
        bits = int.from_bytes(packed) >> len(packed) * 8 - width * height
        for y in reversed(range(top, top + height)):
            if row := bits & (1 << width) - 1:
                rows[y, depth] = rows.get((y, depth), 0) | row << end - left - width
            bits >>= width
    return rows


def _places(bits: int) -> Iterator[int]:
    """Where the ones are, counting the lowest bit as 1."""
    while place := bits.bit_length():
        yield place
        bits ^= 1 << place - 1
