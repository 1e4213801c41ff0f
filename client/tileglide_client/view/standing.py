"""The scenery in the painter's queue: walls, trees, roofs and upper floors, each with its shade."""

from collections.abc import Container, Mapping

from pygame import Rect, Surface

from tileglide_client.view.cutaway import Cutaway
from tileglide_client.view.fog import REMEMBERED, Fields
from tileglide_client.view.lens import Pixel
from tileglide_client.view.order import Key
from tileglide_client.view.pieces import Piece
from tileglide_client.view.shades import FULL, shade
from tileglide_client.view.sprites import Sprites
from tileglide_protocol.grid import Tile

Blit = tuple[Surface, Pixel]
_Levels = tuple[int, int]  # clarity and opacity

# A fade passes through this many shades. More would make more tints than the eye can tell.
_FADE_STAGES = 4
# At the very edge of the known, a tree still shows as a silhouette.
_FAINTEST = 0.12


class Standing:
    """The pieces that are near the window, back to front."""

    def __init__(self, sprites: Sprites) -> None:
        self.pieces: list[Piece] = []
        self.keys: list[Key] = []
        self.boxes: list[Rect] = []
        self._sprites = sprites
        self._shades: list[int] = []
        self._levels: dict[Key, _Levels] = {}
        self._fades: list[tuple[int, _Levels, _Levels]] = []
        self._stage = 0

    def arrange(
        self,
        pieces: list[Piece],
        fields: Fields,
        sight: Container[Tile],
        cutaway: Cutaway,
        *,
        disclosed: Container[Tile],
    ) -> None:
        """Aims each piece at its new shade. Those of tiles just `disclosed` start from nothing."""
        edge = (_FAINTEST + (1 - _FAINTEST) * fields.edge) * FULL
        live, remembered = (each.round().astype(int).tolist() for each in (edge, edge * REMEMBERED))
        left, top, width, height = fields.tiles
        before, self._levels = self._levels, {}
        self.pieces, self._shades, self._fades, self._stage = [], [], [], -1
        for piece in pieces:
            x, y, depth = tile = piece.tile
            if not (0 <= x - left < width and 0 <= y - top < height):
                continue
            clarity = (live if tile in sight else remembered)[x - left][y - top]
            aim = clarity, 0 if cutaway.hides(x, y, depth) else FULL
            now = before.get(piece.key) or ((clarity, 0) if tile in disclosed else aim)
            self._levels[piece.key] = now
            if now[1] or aim[1]:
                if now != aim:
                    self._fades.append((len(self.pieces), now, aim))
                self.pieces.append(piece)
                self._shades.append(shade(piece.cell.light, *now))
        self.keys = [piece.key for piece in self.pieces]
        self.boxes = [piece.box for piece in self.pieces]

    def fade(self, progress: float) -> None:
        """Moves the shades some of the way to their aims."""
        stage = int(progress * _FADE_STAGES)
        if stage == self._stage:
            return
        self._stage, share = stage, stage / _FADE_STAGES
        for at, (clarity, opacity), aim in self._fades:
            piece = self.pieces[at]
            now = (
                round(clarity + (aim[0] - clarity) * share),
                round(opacity + (aim[1] - opacity) * share),
            )
            self._levels[piece.key], self._shades[at] = now, shade(piece.cell.light, *now)

    def is_solid(self, at: int) -> bool:
        """Whether a piece hides what is behind it."""
        return self._shades[at] & FULL > FULL // 2

    def blits(self, shift: Pixel, showing: Mapping[int, int]) -> list[Blit]:
        """One for each piece."""
        tints, (across, down), blits = self._sprites.tints, shift, []
        for piece, packed in zip(self.pieces, self._shades, strict=True):
            surface, dx, dy = tints[showing.get(piece.sprite, piece.sprite), packed]
            blits.append((surface, (piece.x + dx + across, piece.y + dy + down)))
        return blits
