"""When each tick is due.

A tick is due one announced duration after the last was *due*, not after it ran, so lateness never
adds up. Late ticks run back to back, but only a few: the rest of a long pause is written off.
"""

# Enough to hide a hiccup. More would only fast-forward the monsters while nobody can react.
MAX_CATCH_UP_TICKS = 4


class TickSchedule:
    """The instant of the next tick, on any clock."""

    def __init__(self, start_us: int) -> None:
        self.due_us = start_us

    def begin_tick(self, now_us: int, duration_us: int) -> int:
        """Notes that the due tick starts now. Returns the time written off, usually none."""
        lost_us = max(now_us - self.due_us - MAX_CATCH_UP_TICKS * duration_us, 0)
        self.due_us += lost_us + duration_us
        return lost_us
