"""Boolean arrays as the wire's areas."""

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.messages import Area


def area_of(mask: NDArray[np.bool_], left: int, top: int, depth: int) -> Area | None:
    """The smallest area that holds a mask's tiles, or None if it has none."""
    rows, columns = mask.nonzero()
    if not len(rows):
        return None
    across = columns.tolist()
    x, y = min(across), rows.item(0)
    crop = mask[y : rows.item(-1) + 1, x : max(across) + 1]
    height, width = crop.shape
    return Area(depth, left + x, top + y, width, height, np.packbits(crop).tobytes())
