"""The one clock that arrivals, input and frames are all stamped by."""

import time

# Unlike `monotonic`, this is precise on Windows. Neither follows the wall clock.
_ORIGIN_NS = time.perf_counter_ns()


def now_us() -> int:
    """Microseconds since the program started."""
    return (time.perf_counter_ns() - _ORIGIN_NS) // 1000


def sleep_us(duration_us: int) -> None:
    """Sleeps, with about a tenth of a millisecond of precision."""
    time.sleep(max(duration_us, 0) / 1e6)
