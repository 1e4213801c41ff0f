"""Sets of tiles as the wire's areas."""

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.messages import Area
from tileglide_protocol.wire.fast import AREA_START
from tileglide_server.interest.runs import Indices, run_ends


def area_of(mask: NDArray[np.bool_], left: int, top: int, depth: int) -> Area | None:
    """The smallest area that holds a mask's tiles, or None if it has none."""
    rows, columns = mask.any(axis=1).tobytes(), mask.any(axis=0).tobytes()
    x, y = columns.find(1), rows.find(1)
    if y < 0:
        return None
    crop = mask[y : rows.rfind(1) + 1, x : columns.rfind(1) + 1]
    height, width = crop.shape
    return Area(depth, left + x, top + y, width, height, np.packbits(crop).tobytes())


def areas_of(xs: Indices, ys: Indices, starts: Indices, depth: int) -> list[bytes]:
    """The bytes of many at once. Each is a run of tiles, row by row, from one of `starts`."""
    lefts, tops = np.minimum.reduceat(xs, starts), ys[starts]
    widths = np.maximum.reduceat(xs, starts) - lefts + 1
    heights = np.maximum.reduceat(ys, starts) - tops + 1
    sizes = (widths * heights + 7) // 8
    ends = sizes.cumsum()

    # All their bits go in one string, where each area starts on a whole byte.
    counts = run_ends(starts, len(xs)) - starts
    origins = 8 * (ends - sizes) - tops * widths - lefts
    bits = np.zeros(8 * ends[-1], np.bool_)
    bits[origins.repeat(counts) + ys * widths.repeat(counts) + xs] = True
    packed = np.packbits(bits).tobytes()
    boxes = np.array((lefts, tops, widths, heights, ends - sizes, ends)).T.tolist()
    return [AREA_START.pack(depth, x, y, w, h) + packed[a:b] for x, y, w, h, a, b in boxes]
