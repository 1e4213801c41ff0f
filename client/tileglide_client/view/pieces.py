"""The sprites of tiles, placed in world pixels and kept in the painter's order."""

from bisect import bisect_left
from collections.abc import Container, Mapping
from dataclasses import dataclass

from pygame import Rect

from tileglide_client.view.art import Stub, Subject
from tileglide_client.view.order import Key, Phase
from tileglide_client.view.shades import FULL
from tileglide_protocol.grid import Cell, Tile


@dataclass(slots=True, eq=False)
class TilePiece:
    """One sprite of one tile."""

    key: Key
    tile: Tile
    cell: Cell
    sprite: int
    phase: Phase
    x: int  # the centre of the tile's floor
    y: int
    box: Rect  # holds all of its pixels
    opacity: int  # this and its clarity are as last drawn, and may be part way through a fade
    clarity: int = FULL
    height: int = FULL  # falls to 0 as a near wall is cut down to its stub
    rank: int = 0  # of its key, if it stands

    def subject(self, showing: Mapping[int, int]) -> Subject:
        """What to draw, given the frames that animated sprites are showing."""
        sprite = showing.get(self.sprite, self.sprite)
        return sprite if self.height == FULL else Stub(sprite, self.height)


class Pieces:
    """Always sorted, so that a frame sorts only its actors."""

    def __init__(self) -> None:
        self._keys: list[Key] = []
        self._boxes: list[Rect] = []
        self._pieces: list[TilePiece] = []

    def __len__(self) -> int:
        return len(self._pieces)

    def add(self, piece: TilePiece) -> None:
        """Puts a piece in its place."""
        at = bisect_left(self._keys, piece.key)
        self._keys.insert(at, piece.key)
        self._boxes.insert(at, piece.box)
        self._pieces.insert(at, piece)

    def remove(self, piece: TilePiece) -> None:
        """Takes a piece out."""
        at = self._pieces.index(piece, bisect_left(self._keys, piece.key))
        del self._keys[at], self._boxes[at], self._pieces[at]

    def boxes_of(self, sprites: Container[int]) -> list[Rect]:
        """Where any of some sprites lie."""
        return [piece.box for piece in self._pieces if piece.sprite in sprites]

    def within(self, area: Rect) -> list[TilePiece]:
        """Those that may show in some world pixels, back to front."""
        pieces = self._pieces
        return [pieces[at] for at in area.collidelistall(self._boxes)]
