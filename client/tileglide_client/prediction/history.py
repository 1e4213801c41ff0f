"""Values by tick, with gaps, written in any order."""

from bisect import bisect_right, insort
from typing import Generic, TypeVar

Value = TypeVar("Value")


class TickHistory(Generic[Value]):
    """Values by tick. The value from before a gap is kept, so the history is never empty."""

    def __init__(self, tick: int, value: Value) -> None:
        self._values = {tick: value}
        self._ticks = [tick]

    def __contains__(self, tick: int) -> bool:
        return tick in self._values

    def __getitem__(self, tick: int) -> Value:
        return self._values[tick]

    def put(self, tick: int, value: Value) -> bool:
        """Store a value, and return whether that changed anything."""
        is_new = tick not in self._values
        if is_new:
            insort(self._ticks, tick)
        changed = is_new or self._values[tick] != value
        self._values[tick] = value
        return changed

    def discard(self, tick: int) -> None:
        if tick in self._values:
            del self._values[tick]
            self._ticks.remove(tick)

    def latest_tick(self, tick: int) -> int:
        """The newest tick with a value, up to `tick`. Before the first, it is the first."""
        return self._ticks[max(bisect_right(self._ticks, tick) - 1, 0)]

    def latest(self, tick: int) -> Value:
        return self._values[self.latest_tick(tick)]

    def forget_before(self, tick: int) -> None:
        """Drop all that `latest` no longer needs to answer for `tick` and later."""
        while len(self._ticks) > 1 and self._ticks[1] <= tick:
            del self._values[self._ticks.pop(0)]
