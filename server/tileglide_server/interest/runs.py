"""Sorted arrays as runs of equal values: one run for each viewer, say."""

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]


def run_starts(values: Indices) -> Indices:
    """Where each run begins. It takes a third of the time of `np.diff`."""
    begins = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=begins[1:])
    return begins.nonzero()[0]


def run_ends(starts: Indices, length: int) -> Indices:
    """Where each run stops, in an array of that length."""
    ends = np.empty_like(starts)
    ends[:-1], ends[-1:] = starts[1:], length
    return ends
