"""Sets of tiles as the wire's areas."""

from typing import NamedTuple

import numpy as np

from tileglide_protocol.wire.derive import leading_numbers
from tileglide_protocol.wire.grid_layout import AREA
from tileglide_server.interest.arrays import Bytes, Integers, Mask

AreaFields = tuple[int, int, int, int, int, bytes]  # of a `messages.Area`

_BOX = np.dtype(list(leading_numbers(AREA)))


class Column(NamedTuple):
    """One field of many records, back to back, and how many bytes each record's has."""

    data: Bytes
    sizes: Integers | int


def area_of(mask: Mask, left: int, top: int, depth: int) -> AreaFields | None:
    """The smallest area that holds a mask's tiles, or None if it has none."""
    rows, columns = mask.any(axis=1).tobytes(), mask.any(axis=0).tobytes()
    x, y = columns.find(1), rows.find(1)
    if y < 0:
        return None
    crop = mask[y : rows.rfind(1) + 1, x : columns.rfind(1) + 1]
    height, width = crop.shape
    return depth, left + x, top + y, width, height, np.packbits(crop).tobytes()


def areas_of(
    xs: Integers, ys: Integers, starts: Integers, counts: Integers, depth: int
) -> tuple[Column, Column]:
    """The boxes and the bits of the areas of many runs of tiles. Each run goes row by row."""
    lefts, tops = np.minimum.reduceat(xs, starts), ys[starts]
    widths = np.maximum.reduceat(xs, starts) - lefts + 1
    heights = ys[starts + counts - 1] - tops + 1
    boxes = np.empty(len(starts), _BOX)
    boxes["depth"], boxes["x"], boxes["y"] = depth, lefts, tops
    boxes["width"], boxes["height"] = widths, heights

    # All their bits go in one string, where each area starts on a whole byte.
    sizes = (widths * heights + 7) // 8
    ends = sizes.cumsum()
    origins = 8 * (ends - sizes) - tops * widths - lefts
    bits = np.zeros(8 * ends[-1], np.bool_)
    bits[origins.repeat(counts) + ys * widths.repeat(counts) + xs] = True
    return Column(boxes.view(np.uint8), _BOX.itemsize), Column(np.packbits(bits), sizes)
