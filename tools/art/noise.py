"""Repeatable randomness, from integer hashes so that no library's generator can change the art."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def speckle(*keys: ArrayLike) -> Floats:
    """A number in [0, 1) that depends only on the whole parts of the keys."""
    state = np.asarray(0x2545F491, dtype=np.int64)
    for key in keys:
        state = state + np.floor(np.asarray(key) + 1e-6).astype(np.int64)
        for _ in range(2):
            state = ((state ^ (state >> 15)) & 0xFFFFFFFF) * 0x2C1B3C6D & 0xFFFFFFFF
    return np.asarray((state ^ (state >> 13)) / 2**32)


def chance(*keys: float) -> float:
    """`speckle` of single numbers."""
    return float(speckle(*keys))


def billow(x: ArrayLike, y: ArrayLike, seed: int, period: int = 1 << 16) -> Floats:
    """Smooth noise in [0, 1), with features one unit wide, that repeats after `period` units."""
    (left, across), (top, down) = np.divmod(np.asarray(x), 1), np.divmod(np.asarray(y), 1)
    across, down = (t * t * (3 - 2 * t) for t in (across, down))
    corners = [
        speckle((left + i) % period, (top + j) % period, seed)
        * (across if i else 1 - across)
        * (down if j else 1 - down)
        for i in (0, 1)
        for j in (0, 1)
    ]
    return np.asarray(np.sum(corners, axis=0))
