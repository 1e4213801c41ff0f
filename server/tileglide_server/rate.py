"""A limit on how often something may happen, which allows for the burst that follows a stall."""

# A stalled link delivers at once all that it held. A client is given up after a stall this long.
BURST_US = 10_000_000


class RateLimit:
    """Each event books a share of time. Booking too far ahead is a flood."""

    def __init__(self, now_us: int) -> None:
        self._booked_until_us = now_us

    def exceeded(self, now_us: int, per_second: float) -> bool:
        """Counts an event. Returns whether it is one too many."""
        self._booked_until_us = max(self._booked_until_us, now_us) + round(1_000_000 / per_second)
        return self._booked_until_us - now_us > BURST_US
