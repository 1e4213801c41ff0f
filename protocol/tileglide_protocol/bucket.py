"""The one rate limiter: for messages, chat, connections and guesses."""


class TokenBucket:
    """Allows `burst` events at once, and then one in each `interval_us`. It starts full.

    It keeps no count of tokens, only the time at which it will be full again.
    """

    __slots__ = ("_full_at_us", "burst", "interval_us")

    def __init__(self, interval_us: float, burst: float) -> None:
        self.interval_us = interval_us
        self.burst = burst
        self._full_at_us = float("-inf")

    def take(self, now_us: int, count: int = 1, *, since_us: int | None = None) -> bool:
        """Takes tokens, and returns whether there were enough. A refusal costs nothing.

        An event that may have waited unread gives `since_us`, the earliest that it can have come.
        """
        start_us = max(self._full_at_us, now_us if since_us is None else since_us)
        if start_us - now_us > (self.burst - count) * self.interval_us:
            return False
        self._full_at_us = start_us + count * self.interval_us
        return True

    def wait_us(self, now_us: int) -> int:
        """How long it is until there is a token, or 0 if there is one now."""
        return round(max(self._full_at_us - now_us - (self.burst - 1) * self.interval_us, 0))

    def is_full(self, now_us: int) -> bool:
        """Whether the bucket is as good as a new one, so that it can be forgotten."""
        return self._full_at_us <= now_us
