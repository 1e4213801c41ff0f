"""How fast a client may send. A burst is allowed for, since a stall anywhere ends in one."""

from collections import deque

from tileglide_protocol.bucket import TokenBucket

# A stalled link delivers at once all that it held. A client is given up after a stall this long.
BURST_US = 10_000_000
# An honest client sends one message a tick and one a second.
_MESSAGES_PER_TICK, _MESSAGES_PER_SECOND = 2, 8
# By this many ticks after a suspension, a server has read all that piled up.
_BACKLOG_TICKS = 8


class MessageRate:
    """The rate of messages that a server's recent ticks call for.

    It keeps clients from being blamed for the server's own doing: a pause, or a change of speed
    that they have not heard of yet.
    """

    def __init__(self) -> None:
        self._interval_us = 1_000_000 / _MESSAGES_PER_SECOND
        self._holds_until_us = 0
        self._tick_times_us: deque[int] = deque(maxlen=_BACKLOG_TICKS)

    def allows(self, bucket: TokenBucket, now_us: int) -> bool:
        """Takes one message from a connection's bucket, at the present rate."""
        bucket.interval_us, bucket.burst = self._interval_us, BURST_US / self._interval_us
        return bucket.take(now_us, since_us=self._tick_times_us[0] if self._tick_times_us else None)

    def raise_for(self, duration_us: int) -> None:
        """Allows at once for a tick length that is about to be announced."""
        self._interval_us = min(self._interval_us, _interval_for(duration_us))

    def note_tick(self, now_us: int, duration_us: int) -> None:
        """Call it on every tick."""
        self._tick_times_us.append(now_us)
        interval_us = _interval_for(duration_us)
        if interval_us <= self._interval_us or now_us >= self._holds_until_us:
            self._interval_us, self._holds_until_us = interval_us, now_us + BURST_US


def _interval_for(tick_duration_us: int) -> float:
    return 1_000_000 / (_MESSAGES_PER_SECOND + _MESSAGES_PER_TICK * 1_000_000 / tick_duration_us)
