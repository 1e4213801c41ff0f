"""The two kinds of array that interest works with, and runs of equal values in a sorted one."""

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]


def run_starts(values: Integers) -> Integers:
    """Where each run begins. It takes a third of the time of `np.diff`."""
    begins = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=begins[1:])
    return begins.nonzero()[0]
