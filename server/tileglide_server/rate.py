"""How fast a client may send. A burst is allowed for, since a stall anywhere ends in one."""

from collections import deque

# A stalled link delivers at once all that it held. A client is given up after a stall this long.
BURST_US = 10_000_000
# An honest client sends one message a tick and one a second.
_MESSAGES_PER_TICK, _MESSAGES_PER_SECOND = 2, 8
# By this many ticks after a suspension, a server has read all that piled up.
_BACKLOG_TICKS = 8


class RateLimit:
    """Each event books a share of time. Booking too far ahead is a flood."""

    def __init__(self, now_us: int) -> None:
        self._booked_until_us = now_us

    def exceeded(self, now_us: int, per_second: float, since_us: int | None = None) -> bool:
        """Counts an event, which may date from `since_us`. Returns whether it is one too many."""
        start_us = max(self._booked_until_us, now_us if since_us is None else since_us)
        self._booked_until_us = start_us + round(1_000_000 / per_second)
        return self._booked_until_us - now_us > BURST_US


class Allowance:
    """The rate of messages that a server's recent ticks call for.

    It keeps clients from being blamed for the server's own doing: a pause, or a change of speed
    that they have not heard of yet.
    """

    def __init__(self) -> None:
        self.per_second = float(_MESSAGES_PER_SECOND)
        self._holds_until_us = 0
        self._tick_times_us: deque[int] = deque(maxlen=_BACKLOG_TICKS)

    @property
    def since_us(self) -> int | None:
        """The earliest that a message which is read now may have come."""
        return self._tick_times_us[0] if self._tick_times_us else None

    def raise_for(self, duration_us: int) -> None:
        """Allows at once for a tick length that is about to be announced."""
        self.per_second = max(self.per_second, _rate_for(duration_us))

    def note_tick(self, now_us: int, duration_us: int) -> None:
        """Call it on every tick."""
        self._tick_times_us.append(now_us)
        per_second = _rate_for(duration_us)
        if per_second >= self.per_second or now_us >= self._holds_until_us:
            self.per_second, self._holds_until_us = per_second, now_us + BURST_US


def _rate_for(tick_duration_us: int) -> float:
    return _MESSAGES_PER_SECOND + _MESSAGES_PER_TICK * 1_000_000 / tick_duration_us
