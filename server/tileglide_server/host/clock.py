"""The host's time, and a sleep that ends within a fraction of a millisecond.

An event loop rounds its timers to a millisecond, or to 15.6 ms on Windows, and every client would
have to buffer for that jitter. So the last stretch is slept in short naps, reading input between.
"""

import asyncio
import sys
import time

_TIMER_ERROR_US = 17_000 if sys.platform == "win32" else 1_500
# The longest that input, and whatever else shares the loop, is kept waiting.
_NAP_US = 500


def now_us() -> int:
    """A monotonic clock that is precise on every platform."""
    return time.perf_counter_ns() // 1000


async def sleep_until(due_us: int) -> None:
    """Never returns early. Sockets get a turn even if the time has passed."""
    await asyncio.sleep(0)
    while (left_us := due_us - now_us()) > 0:
        if left_us > _TIMER_ERROR_US + _NAP_US:
            await asyncio.sleep((left_us - _TIMER_ERROR_US) / 1e6)
        else:
            time.sleep(min(left_us, _NAP_US) / 1e6)
            if left_us > _NAP_US:
                await asyncio.sleep(0)
