"""The sun's shadows on a map's ground, cut into translucent tiles.

Shadows are merged before they are cut, so those that overlap are no darker than one.
"""

from collections.abc import Iterable
from functools import cache

import numpy as np

from art.ground import INSIDE
from art.palette import SHADOW
from art.pieces import DIAMOND, STOREY_PX, Piece
from art.raycast import Mask, Viewport, shaded
from art.solids import Model

# Large enough for the shadow of a whole roof, and for that of any single tile.
_ROOF_REACH, _TILE_REACH = Viewport(352, 176, 96, 40), Viewport(160, 64, 32, 32)
# A tile with fewer shaded pixels than this is not worth a sprite.
LEAST_PIXELS = 5
ANKLE_PX = 3


def _feet(piece: Piece) -> Model:
    low = [s for s in piece.caster if s.centre[2] - np.abs(s.axes[2]).sum() < ANKLE_PX]
    return [solid.cut((0, 0, 1), (0, 0, ANKLE_PX)) for solid in low]


@cache
def _shadow(piece: Piece, depth: int) -> tuple[Viewport, Mask]:
    frame = _TILE_REACH if piece.properties.get("floor", True) else _ROOF_REACH
    x, y = frame.grid()
    floor = np.stack([y + x / 2, y - x / 2, np.full(x.shape, -depth * STOREY_PX)])
    mask = shaded(piece.caster, floor.reshape(3, -1), margin=0.5).reshape(x.shape)
    if depth == 0:
        # A pool around whatever touches the ground, so that nothing seems to float.
        for dx, dy in ((-2, 0), (2, 0), (0, -2), (0, 2)):
            ankles = floor.reshape(3, -1) + np.array([[dx], [dy], [1.5]])
            mask |= shaded(_feet(piece), ankles, margin=0).reshape(x.shape)
    return frame, mask


def cast_shadows(
    pieces: Iterable[tuple[int, int, int, Piece]], width: int, height: int
) -> dict[tuple[int, int], Piece]:
    """The shadow on each tile that has one, from pieces at their x, y and depth."""
    margin = _ROOF_REACH.width
    span = width + height
    screen = np.zeros((8 * span + 2 * margin, 16 * span + 2 * margin), dtype=np.bool_)

    def window(x: int, y: int, frame: Viewport) -> Mask:
        left = margin + 16 * (height + x - y) - frame.origin_x
        top = margin + 8 * (x + y) - frame.origin_y
        return screen[top : top + frame.height, left : left + frame.width]

    for x, y, depth, piece in pieces:
        if piece.caster:
            frame, mask = _shadow(piece, depth)
            window(x, y, frame)[mask] = True
    masks = {(x, y): window(x, y, DIAMOND) & INSIDE for y, x in np.ndindex(height, width)}
    return {
        place: Piece((mask * SHADOW).astype(np.uint8)[None], DIAMOND)
        for place, mask in masks.items()
        if mask.sum() >= LEAST_PIXELS
    }
