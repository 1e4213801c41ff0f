"""Time that is good to a millisecond on every platform."""

import asyncio
import sys
import time

# The event loop's timers on Windows move in steps of 15.6 ms, while `time.sleep` is precise.
_COARSE_TIMER_US = 16_000 if sys.platform == "win32" else 0


class LinkClock:
    """Microseconds since it was made."""

    def __init__(self) -> None:
        self._start_ns = time.perf_counter_ns()

    def now_us(self) -> int:
        return (time.perf_counter_ns() - self._start_ns) // 1000

    async def sleep_until(self, due_us: int) -> None:
        """Never returns early, though a timer may."""
        while (left_us := due_us - self.now_us()) > 0:
            if left_us > _COARSE_TIMER_US:
                await asyncio.sleep((left_us - _COARSE_TIMER_US) / 1e6)
            else:
                await asyncio.to_thread(time.sleep, left_us / 1e6)
