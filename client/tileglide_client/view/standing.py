"""The scenery in the painter's queue: walls, trees, roofs and upper floors, each with its shade."""

from collections.abc import Mapping

import numpy as np
from pygame import Rect

from tileglide_client.view.art import Art
from tileglide_client.view.cutaway import Cutaway
from tileglide_client.view.draw_list import DrawList, Integers
from tileglide_client.view.fog import REMEMBERED, Fields
from tileglide_client.view.order import Key
from tileglide_client.view.pieces import TilePiece
from tileglide_client.view.shades import FULL, shade
from tileglide_client.view.sprites import Sprites
from tileglide_protocol.grid import Terrain
from tileglide_protocol.limits import MIN_DEPTH

# Fog and roofs take this long to change: about a step, so that walking moves them steadily.
FADE_US = 200_000
# The longest fade passes through this many shades. More would only fill the cache of tints.
_STAGES = 5
# Pieces take turns to move on a stage, so that no frame has to tint them all.
_TURNS = 4
_TURN_US = FADE_US // _STAGES // _TURNS
# At the very edge of the known, a tree still shows as a silhouette.
_FAINTEST = 0.12
_OPAQUE = int(Terrain.OPAQUE)


class Standing:
    """The pieces that are near the window, back to front."""

    def __init__(self, sprites: Sprites) -> None:
        self.pieces: list[TilePiece] = []
        self.keys: list[Key] = []
        self.boxes: list[Rect] = []
        self._sprites = sprites
        self._fading: list[tuple[int, int, int, int]] = []  # an index, and its levels' aims
        self.ranks: Integers = np.zeros(0, np.int64)
        self._placed: list[Art | None] = []  # in world pixels
        self._showing: Mapping[int, int] = {}
        self._list: DrawList | None = None
        self._stale: dict[TilePiece, None] = {}  # whose art is out of date, oldest first
        self._places: dict[TilePiece, int] = {}
        self.edition = 0
        """Goes up whenever what the pieces cover may have changed."""

    @property
    def settled(self) -> bool:
        """Whether every piece has reached its shade."""
        return not (self._fading or self._stale)

    def arrange(self, pieces: list[TilePiece], fields: Fields, cutaway: Cutaway) -> None:
        """Aims each piece at its new shade."""
        edge = (_FAINTEST + (1 - _FAINTEST) * fields.edge) * FULL
        live, remembered = (each.round().astype(int).tolist() for each in (edge, edge * REMEMBERED))
        seen, glimpsed = fields.seen.tolist(), fields.glimpsed.tolist()
        left, top, width, height = fields.tiles
        roof, roofless, landings, near_walls = cutaway
        before = dict(zip(self.pieces, self._placed, strict=True))
        self.pieces, self._fading, self._list = [], [], None
        for piece in pieces:
            x, y, depth = piece.tile
            if not (0 <= x - left < width and 0 <= y - top < height):
                continue
            # A wall is as clear as what it holds up, or a tower would have stripes; and as what
            # lies beside it, or it would darken whenever the hero stood in its doorway.
            sight = glimpsed if piece.cell.terrain & _OPAQUE else seen
            clarities = live if sight[x - left][y - top] >> depth - MIN_DEPTH else remembered
            clarity = clarities[x - left][y - top]
            hidden = depth > roof and (x, y) in roofless and piece.tile not in landings
            opacity = 0 if hidden else FULL
            rise = 0 if piece.tile in near_walls and self._sprites.is_tall(piece.sprite) else FULL
            if piece not in before:
                piece.clarity, piece.opacity = clarity, min(piece.opacity, opacity)
                piece.height = rise
            if piece.opacity or opacity:
                if piece.clarity != clarity or piece.opacity != opacity or piece.height != rise:
                    self._fading.append((len(self.pieces), clarity, opacity, rise))
                self.pieces.append(piece)
        self.edition += 1
        self.keys = [piece.key for piece in self.pieces]
        self.boxes = [piece.box for piece in self.pieces]
        self.ranks = np.fromiter([piece.rank for piece in self.pieces], np.int64)
        self._places = {piece: at for at, piece in enumerate(self.pieces)}
        self._placed = [*map(before.get, self.pieces)]

    def fade(self, before_us: int, now_us: int) -> None:
        """Moves the shades toward their aims, by the stages that fall between two instants."""
        first, last = before_us // _TURN_US, now_us // _TURN_US
        if first == last:
            return
        strides = [
            ((last + turn) // _TURNS - (first + turn) // _TURNS) * FULL // _STAGES
            for turn in range(_TURNS)
        ]
        fading, self._fading = self._fading, []
        for at, clarity, opacity, rise in fading:
            piece = self.pieces[at]
            if most := strides[piece.tile.x % _TURNS]:
                piece.clarity += min(max(clarity - piece.clarity, -most), most)
                piece.opacity += min(max(opacity - piece.opacity, -most), most)
                piece.height += min(max(rise - piece.height, -most), most)
                self._stale[piece] = None
            if piece.clarity != clarity or piece.opacity != opacity or piece.height != rise:
                self._fading.append((at, clarity, opacity, rise))
        self.edition += bool(fading and not self._fading)

    def draw_list(self, showing: Mapping[int, int], budget_bytes: float) -> DrawList:
        """An entry for each piece, in world pixels.

        Once the frame has tinted `budget_bytes` of art, other pieces keep their old art for now.
        """
        if showing != self._showing:
            turned = {sprite for sprite, _ in showing.items() ^ self._showing.items()}
            self._stale |= {each: None for each in self.pieces if each.sprite in turned}
            self._showing = showing
        if self._list is None:
            placed = zip(self._placed, self.pieces, strict=True)
            arts = [art or self._place(piece) for art, piece in placed]
            self._placed, self._list = [*arts], DrawList.of(arts)
        surfaces, lefts, tops = self._list
        while self._stale and self._sprites.spent_bytes < budget_bytes:
            del self._stale[piece := next(iter(self._stale))]
            if (at := self._places.get(piece)) is not None:
                surfaces[at], lefts[at], tops[at] = self._placed[at] = self._place(piece)
        return self._list

    def _place(self, piece: TilePiece) -> Art:
        packed = shade(piece.cell.light, piece.clarity, piece.opacity)
        surface, dx, dy = self._sprites.tints[piece.subject(self._showing), packed]
        return Art(surface, piece.x + dx, piece.y + dy)
