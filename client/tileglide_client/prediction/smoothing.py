"""Hides the jump of a rollback.

A correction moves a node at once, and the simulation must have it so. The picture need not: draw
the node at its new place plus the distance that it jumped, and let that offset fade to nothing.
"""

import math
from collections.abc import Sequence

# Long enough to read as motion, and short enough that the picture is soon true again.
DEFAULT_DURATION_US = 250_000


class CorrectionSmoother:
    """Smooths one node's drawn position, which may have any number of coordinates.

    A correction fades evenly over `duration_us`. If it would leave the picture over
    `snap_distance` from the truth, it shows at once.
    """

    def __init__(
        self, duration_us: int = DEFAULT_DURATION_US, *, snap_distance: float = math.inf
    ) -> None:
        if not (0 < duration_us < math.inf and snap_distance >= 0):
            given = f"{duration_us!r} and {snap_distance!r}"
            raise ValueError(f"duration_us must be positive and snap_distance 0 or more: {given}")
        self._duration_us = duration_us
        self._snap_distance = snap_distance
        self._offset: tuple[float, ...] = ()
        self._since_us = 0

    def correct(self, before: Sequence[float], after: Sequence[float], now_us: int) -> bool:
        """Takes the positions of one instant, before and after a rollback. True if it snaps."""
        if len(before) != len(after) or not all(map(math.isfinite, (*before, *after))):
            raise ValueError(f"{before!r} and {after!r} must be finite, and of one length")
        if tuple(before) == tuple(after):
            return False
        drawn = self.apply(before, now_us)
        snaps = math.dist(drawn, after) > self._snap_distance
        self._offset = () if snaps else tuple(a - b for a, b in zip(drawn, after, strict=True))
        self._since_us = now_us
        return snaps

    def apply(self, position: Sequence[float], now_us: int) -> tuple[float, ...]:
        """Where to draw the node, given where the simulation has it."""
        left = min(1 - (now_us - self._since_us) / self._duration_us, 1)
        if left <= 0 or not self._offset:
            return tuple(position)
        if len(position) != len(self._offset):
            raise ValueError(f"{position!r} must have {len(self._offset)} coordinates")
        return tuple(at + off * left for at, off in zip(position, self._offset, strict=True))
