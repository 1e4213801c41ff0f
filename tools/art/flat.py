"""Top-down art, 16 pixels to a tile, for the template and the crate puzzle."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw

from art.palette import CLEAR, INK, Pixels, Ramp, shade

TILE = 16
_CELL = 16, 22  # of a walker


class Pad:
    """A small picture of palette indices, to draw boxes and discs on. Corners are inclusive."""

    def __init__(self, size: tuple[int, int] = (TILE, TILE)) -> None:
        self._image = Image.new("L", size, CLEAR)
        self._pen = ImageDraw.Draw(self._image)

    def box(self, corners: tuple[int, int, int, int], ramp: Ramp, level: int) -> "Pad":
        """Fills a rectangle."""
        self._pen.rectangle(corners, int(shade(ramp, level)))
        return self

    def disc(self, corners: tuple[int, int, int, int], ramp: Ramp, level: int) -> "Pad":
        """Fills an ellipse."""
        self._pen.ellipse(corners, int(shade(ramp, level)))
        return self

    def line(
        self, ends: tuple[int, int, int, int], ramp: Ramp, level: int, width: int = 1
    ) -> "Pad":
        """Draws a stroke."""
        self._pen.line(ends, int(shade(ramp, level)), width)
        return self

    def pixels(self, *, inked: bool = False) -> Pixels:
        """The picture, with an outline if it is `inked`."""
        pixels = np.array(self._image)
        drawn = np.pad(pixels != CLEAR, 1)
        beside = drawn[:-2, 1:-1] | drawn[2:, 1:-1] | drawn[1:-1, :-2] | drawn[1:-1, 2:]
        pixels[inked & beside & (pixels == CLEAR)] = INK
        return pixels


def _floor() -> Pad:
    pad = Pad().box((0, 0, 15, 15), Ramp.COBBLE, 2).box((0, 0, 14, 14), Ramp.COBBLE, 3)
    return pad.line((0, 0, 14, 0), Ramp.COBBLE, 4).line((3, 9, 4, 9), Ramp.COBBLE, 2)


def _wall() -> Pad:
    pad = Pad().box((0, 0, 15, 15), Ramp.SLATE, 1)
    for row in range(4):
        for left in range(-4 * (row % 2), TILE, 8):
            pad.box((left, 4 * row, left + 6, 4 * row + 2), Ramp.SLATE, 2)
            pad.line((left, 4 * row, left + 6, 4 * row), Ramp.SLATE, 3)
    return pad


def _door() -> Pad:
    pad = Pad().box((0, 0, 15, 15), Ramp.WOOD, 1)
    for left in range(1, 15, 5):
        pad.box((left, 1, left + 3, 15), Ramp.WOOD, 3)
    return pad.box((5, 6, 10, 11), Ramp.GOLD, 3).box((7, 8, 8, 10), Ramp.TIMBER, 0)


def _bars() -> Pad:
    pad = Pad().box((0, 2, 15, 3), Ramp.STEEL, 1).box((0, 12, 15, 13), Ramp.STEEL, 1)
    for left in range(1, 15, 4):
        pad.box((left, 0, left + 1, 15), Ramp.STEEL, 2).line((left, 0, left, 15), Ramp.STEEL, 4)
    return pad


def _plate() -> Pad:
    pad = Pad().box((1, 1, 13, 13), Ramp.GREEN, 2).box((2, 2, 12, 12), Ramp.GREEN, 4)
    return pad.box((4, 4, 10, 10), Ramp.GREEN, 3)


def _switch() -> Pad:
    return (
        Pad()
        .disc((1, 2, 13, 14), Ramp.STEEL, 1)
        .disc((3, 3, 11, 11), Ramp.RED, 3)
        .line((5, 5, 7, 4), Ramp.RED, 5)
    )


# A tile's class, and its picture. Tile IDs follow this order.
TILES: dict[str, Callable[[], Pad]] = {
    "floor": _floor,
    "wall": _wall,
    "door": _door,
    "bars": _bars,
    "plate": _plate,
    "switch": _switch,
}


def tiles() -> Pixels:
    """The tileset: one row."""
    return np.hstack([draw().pixels() for draw in TILES.values()])


def crate() -> Pixels:
    """A still picture."""
    pad = Pad().box((1, 1, 14, 14), Ramp.WOOD, 4).box((3, 3, 12, 12), Ramp.WOOD, 2)
    pad.line((3, 3, 12, 12), Ramp.WOOD, 3, 2).line((12, 3, 3, 12), Ramp.WOOD, 3, 2)
    return (
        pad.line((1, 1, 14, 1), Ramp.WOOD, 5).line((1, 14, 14, 14), Ramp.WOOD, 1).pixels(inked=True)
    )


def key() -> Pixels:
    """A still picture."""
    pad = Pad().disc((1, 4, 7, 10), Ramp.STEEL, 4).box((7, 6, 14, 7), Ramp.STEEL, 4)
    pad.box((10, 8, 11, 10), Ramp.STEEL, 3).box((13, 8, 14, 10), Ramp.STEEL, 3)
    return pad.box((3, 6, 4, 8), Ramp.STEEL, 1).pixels(inked=True)


def coin() -> Pixels:
    """Four frames in a row, as it spins."""
    pads = (
        Pad().disc((8 - half, 4, 7 + half, 11), Ramp.GOLD, 3).line((7, 6, 7, 9), Ramp.GOLD, 5)
        for half in (4, 3, 1, 3)
    )
    return np.hstack([pad.pixels(inked=True) for pad in pads])


def walker(coat: Ramp, hair: Ramp) -> Pixels:
    """A character as RPG Maker lays one out: three frames across, and four facings down."""
    rows = []
    for facing in ("down", "left", "left", "up"):
        rows.append([_walker_frame(coat, hair, facing, pace) for pace in (-1, 0, 1)])
    rows[2] = [np.fliplr(frame) for frame in rows[2]]
    return np.block(rows)


def _walker_frame(coat: Ramp, hair: Ramp, facing: str, pace: int) -> Pixels:
    pad, bob, sideways = Pad(_CELL), abs(pace), facing == "left"
    for side in (-1, 1):
        left = 7 + 2 * side * pace if sideways else 7 + 2 * side
        lifted = not sideways and pace == side
        pad.box((left, 16, left + 1, 20 - lifted), Ramp.TIMBER, 2 + (side > 0))
    pad.box((4 + sideways, 10 + bob, 11 - sideways, 16 + bob), coat, 3)
    pad.line((4 + sideways, 15 + bob, 11 - sideways, 15 + bob), Ramp.TIMBER, 1)
    for x, swing in ((7 - 2 * pace, 0),) if sideways else ((3, pace), (11, -pace)):
        pad.box((x, 11 + bob, x + 1, 13 + bob + swing), coat, 2)
        pad.box((x, 14 + bob + swing, x + 1, 14 + bob + swing), Ramp.SKIN, 3)
    pad.disc((3, 1 + bob, 12, 10 + bob), hair, 2).line((6, 2 + bob, 9, 2 + bob), hair, 4)
    if facing != "up":
        left, right = (3, 8) if sideways else (5, 10)
        pad.box((left, 5 + bob, right, 9 + bob), Ramp.SKIN, 4)
        for x in (5,) if sideways else (6, 9):
            pad.line((x, 6 + bob, x, 7 + bob), Ramp.TIMBER, 0)
    return pad.pixels(inked=True)
