"""How late the next snapshot may be.

A snapshot's *offset* is its arrival time less the server time of its tick. The two clocks have
unrelated origins, so one offset means nothing, but they differ only as the link's delay does. To
never run dry, a client must expect the worst recent offset: that is the fastest recent offset plus
an *allowance*. An average with a safety factor is worse both ways, since it buffers too much on
a link with bounded jitter and too little on one with spikes.
"""

from collections import deque
from typing import NamedTuple

# Past this, delay is felt more than a rare hold. It covers 150 ms of jitter with room to spare.
DEFAULT_MAX_ALLOWANCE_US = 190_000
LARGEST_MAX_ALLOWANCE_US = 1_000_000

# How long a spike is paid for. A larger cap asks for fewer holds, so it lengthens this in
# proportion: room for a spike is of no use if it is given up before the next one comes.
_WORST_MEMORY_US = 8_000_000
# The fastest offset is forgotten sooner, so that the cap follows a route that has got longer.
_FASTEST_MEMORY_US = 3_000_000
# Bounds the work when ticks are very short.
_MOST_SAMPLES = 256
# The next offset can beat every one seen so far. This covers rounding and a late timer.
_PADDING_US = 2_000
# A few samples show only part of the spread. It counts double at this many, a quarter more at 16,
# and 1.6% more at 64.
_FEW_SAMPLES = 8
# Silence this long is an outage. No allowance would hide it, and the link may have changed.
_OUTAGE_US = 2_500_000


class _Sample(NamedTuple):
    server_us: int
    offset_us: int
    trusted: bool


class JitterEstimate:
    """The fastest recent offset, and the allowance on top of it."""

    def __init__(self, max_allowance_us: int) -> None:
        if not 0 <= max_allowance_us <= LARGEST_MAX_ALLOWANCE_US:
            raise ValueError(f"max_allowance_us must be 0 to {LARGEST_MAX_ALLOWANCE_US}")
        self.max_allowance_us = max_allowance_us
        self.fastest_us = 0
        self.allowance_us = 0
        self._samples: deque[_Sample] = deque(maxlen=_MOST_SAMPLES)
        self._memory_us = _WORST_MEMORY_US * max(max_allowance_us / DEFAULT_MAX_ALLOWANCE_US, 1)
        self._draining = True

    def observe(self, server_us: int, arrived_us: int, *, trusted: bool) -> None:
        """Takes in an arrival. It is no jitter if its stamp is not trusted, or in a backlog."""
        sample = _Sample(server_us, arrived_us - server_us, trusted)
        if self._samples and self._starts_afresh(sample):
            self._samples.clear()
        self._samples.append(sample._replace(trusted=False) if self._draining else sample)
        while server_us - self._samples[0].server_us >= self._memory_us:
            self._samples.popleft()

        since_us = server_us - _FASTEST_MEMORY_US
        self.fastest_us = min(s.offset_us for s in self._samples if s.server_us > since_us)
        worst_us = max((s.offset_us for s in self._samples if s.trusted), default=self.fastest_us)
        headroom = (_FEW_SAMPLES / len(self._samples)) ** 2
        wanted_us = max(worst_us - self.fastest_us, 0) * (1 + headroom) + _PADDING_US
        self.allowance_us = min(round(wanted_us), self.max_allowance_us)

    def _starts_afresh(self, sample: _Sample) -> bool:
        """Whether this is part of the backlog that opens a connection or ends an outage."""
        last = self._samples[-1]
        later_us = sample.offset_us - last.offset_us
        bunched = later_us < -(sample.server_us - last.server_us) * 3 // 4
        self._draining = later_us > _OUTAGE_US or (self._draining and bunched)
        return self._draining
