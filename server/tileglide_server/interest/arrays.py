"""The kinds of array that interest works with."""

import mmap
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Bytes = NDArray[np.uint8]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]

_LEAST_MAPPED_BYTES = 2**18


def run_starts(values: Integers) -> Integers:
    """Where each run of equal values begins. It takes a third of the time of `np.diff`."""
    begins = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=begins[1:])
    return begins.nonzero()[0]


def sparse_zeros(count: int, dtype: DTypeLike) -> NDArray[Any]:
    """Zeros that take memory only where they are written.

    `np.zeros` does so only until the allocator has a freed block of that size to clear.
    """
    size = count * np.dtype(dtype).itemsize
    if size < _LEAST_MAPPED_BYTES:
        return np.zeros(count, dtype)
    return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), dtype)


class EditedArray:
    """One region's version of an array that all copies of a map share. It keeps only the edits."""

    __slots__ = ("_flipped_bits", "_shared")

    def __init__(self, shared: NDArray[Any]) -> None:
        self._shared = shared
        self._flipped_bits: NDArray[Any] | None = None

    def __getitem__(self, at: Any) -> NDArray[Any]:
        """With slices, the result may be the shared memory: do not write to it."""
        flipped = self._flipped_bits
        values: NDArray[Any] = self._shared[at]
        return values if flipped is None else values ^ flipped[at]

    def put(self, at: Integers, values: Any) -> bool:
        """Sets items by their flat indices. Returns whether that changes any."""
        shared = self._shared
        flipped = shared.take(at) ^ np.asarray(values, shared.dtype)
        if self._flipped_bits is None:
            if not flipped.any():
                return False
            self._flipped_bits = sparse_zeros(shared.size, shared.dtype).reshape(shared.shape)
        has_changed = bool((self._flipped_bits.take(at) != flipped).any())
        self._flipped_bits.put(at, flipped)
        return has_changed


def gathered(data: Bytes, starts: Integers, sizes: Integers) -> bytes:
    """Many slices of some bytes, joined. Python would take a tenth of a microsecond for each."""
    ends = sizes.cumsum()
    at = (starts - ends + sizes).repeat(sizes)
    at += np.arange(len(at))
    joined: bytes = data.take(at).tobytes()
    return joined
