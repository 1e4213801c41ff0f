"""When to connect again, and when to give up."""

from random import Random

_FIRST_WAIT_US, _LONGEST_WAIT_US = 100_000, 2_000_000
# Long enough for a server to be restarted by hand.
GIVE_UP_US = 30_000_000
# A connection that ends sooner than this has not mended anything.
_HEALTHY_US = 5_000_000


class Retries:
    """Waits that double, and are spread at random so that a crowd does not return at once."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._wait_us = _FIRST_WAIT_US
        self._failing_since_us: int | None = None

    def after_failure(self, now_us: int, playing_since_us: int | None) -> int | None:
        """The time of the next attempt, or None for no more."""
        was_healthy = playing_since_us is not None and now_us - playing_since_us >= _HEALTHY_US
        if was_healthy or self._failing_since_us is None:
            self._failing_since_us, self._wait_us = now_us, _FIRST_WAIT_US
        if now_us - self._failing_since_us >= GIVE_UP_US:
            return None
        wait_us, self._wait_us = self._wait_us, min(2 * self._wait_us, _LONGEST_WAIT_US)
        return now_us + round(wait_us * self._random.uniform(0.5, 1))
