"""Sets of tiles as the wire's areas."""

from collections.abc import Iterator

import numpy as np

from tileglide_server.interest.arrays import Integers, Mask

AreaFields = tuple[int, int, int, int, int, bytes]  # of a `messages.Area`


def area_of(mask: Mask, left: int, top: int, depth: int) -> AreaFields | None:
    """The smallest area that holds a mask's tiles, or None if it has none."""
    rows, columns = mask.any(axis=1).tobytes(), mask.any(axis=0).tobytes()
    x, y = columns.find(1), rows.find(1)
    if y < 0:
        return None
    crop = mask[y : rows.rfind(1) + 1, x : columns.rfind(1) + 1]
    height, width = crop.shape
    return depth, left + x, top + y, width, height, np.packbits(crop).tobytes()


def areas_of(xs: Integers, ys: Integers, starts: Integers, depth: int) -> Iterator[AreaFields]:
    """The same for many runs of tiles at once. Each begins at one of `starts`, row by row."""
    lefts, tops = np.minimum.reduceat(xs, starts), ys[starts]
    widths = np.maximum.reduceat(xs, starts) - lefts + 1
    heights = np.maximum.reduceat(ys, starts) - tops + 1
    sizes = (widths * heights + 7) // 8
    ends = sizes.cumsum()

    # All their bits go in one string, where each area starts on a whole byte.
    run = starts.searchsorted(np.arange(len(xs)), side="right") - 1
    origins = 8 * (ends - sizes) - tops * widths - lefts
    bits = np.zeros(8 * ends[-1], np.bool_)
    bits[origins[run] + ys * widths[run] + xs] = True
    packed = np.packbits(bits).tobytes()
    boxes = np.array((lefts, tops, widths, heights, ends - sizes, ends)).T.tolist()
    return ((depth, x, y, width, height, packed[a:b]) for x, y, width, height, a, b in boxes)
