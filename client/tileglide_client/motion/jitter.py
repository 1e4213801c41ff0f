"""How late the next snapshot may be.

A snapshot's *offset* is its arrival time less the server time of its tick. The two clocks have
unrelated origins, so one offset means nothing, but they differ only as the link's delay does. A
snapshot's *lateness* is how far its offset exceeds the fastest recent one.

The *allowance* is the delay that is added to hide lateness. One rule sets it: cover the worst
lateness of the last minute, as far as a budget goes.

- Even jitter is always within the budget, so it costs its own size and no more. An average with a
  safety factor would buffer too much for it, and too little for spikes.
- A rare spike is far over the budget. Covering it whole would delay every frame to save a few, so
  it adds only a reserve, which hides the smaller spikes that tend to follow.
"""

from collections import deque
from typing import NamedTuple

# Past this, delay is felt more than a rare hold. A caller who raises it wants smoothness at any
# price, so the budget then no longer applies.
DEFAULT_MAX_ALLOWANCE_US = 300_000
LARGEST_MAX_ALLOWANCE_US = 1_000_000
# More snapshots than this, missing in a row, are a break in the stream and not packet loss.
MOST_LOST = 3

# Wi-Fi scans and lost segments come tens of seconds apart, and must not be forgotten in between.
_MEMORY_US = 60_000_000
# The fastest and the usual offset are of this long, so that they follow a change of route.
_RECENT_US = 3_000_000
# The budget is the usual lateness, plus a reserve, plus a share of the worst. Three recent
# snapshots in four are no later than the usual.
_USUAL_QUANTILE = 0.75
# With the usual lateness, this spans even jitter of up to the default cap.
_RESERVE_US = 80_000
# The longer a link's worst stall, the longer its lesser ones.
_SHARE_OF_WORST = 0.1
# Two clocks drift apart by less than this, so an old offset is marked down by as much.
_DRIFT = 250e-6
# The next offset can beat every one seen so far. This covers rounding and a late timer.
_PADDING_US = 2_000
# A few samples show only part of the spread. It counts double at this many, a quarter more at 16,
# and 1.6% more at 64.
_FEW_SAMPLES = 8
# Silence this long is an outage. No allowance would hide it, and the link may have changed.
_OUTAGE_US = 2_500_000
# In a backlog, each snapshot makes up at least this share of a tick on the one before.
_BUNCHED = 0.75
# Bounds the work when ticks are very short.
_MOST_SAMPLES = 256


class _Sample(NamedTuple):
    server_us: int
    offset_us: int
    trusted: bool

    def offset_as_of(self, server_us: int) -> float:
        return self.offset_us - _DRIFT * (server_us - self.server_us)


class JitterEstimate:
    """The fastest recent offset, and the allowance on top of it."""

    def __init__(self, max_allowance_us: int) -> None:
        if not 0 <= max_allowance_us <= LARGEST_MAX_ALLOWANCE_US:
            raise ValueError(f"max_allowance_us must be 0 to {LARGEST_MAX_ALLOWANCE_US}")
        self.max_allowance_us = max_allowance_us
        self.fastest_us = 0
        self.allowance_us = 0
        self.overdue_us = 0
        """The offset past which a snapshot is later than any recent one."""
        self._recent: deque[_Sample] = deque(maxlen=_MOST_SAMPLES)
        self._peaks: deque[_Sample] = deque()  # each is worse than all that came after it
        self._count = 0
        self._draining = True
        self._lossy_until_us = 0

    def observe(
        self, server_us: int, arrived_us: int, *, tick_us: int, lost: int, trusted: bool
    ) -> None:
        """Takes in an arrival that follows `lost` missing ones.

        It is no jitter if its stamp is not trusted, or if it is part of a backlog.
        """
        sample = _Sample(server_us, arrived_us - server_us, trusted)
        if self._recent and self._starts_afresh(sample):
            self._recent.clear()
            self._peaks.clear()
            self._count = 0
        self._remember(sample._replace(trusted=False) if self._draining else sample)
        if 0 < lost <= MOST_LOST:
            self._lossy_until_us = server_us + _MEMORY_US
        # Where snapshots get lost, the next one has to come in time to stand in.
        spare_us = tick_us if server_us < self._lossy_until_us else 0

        self.fastest_us = fastest_us = min(s.offset_us for s in self._recent)
        late_us = sorted(s.offset_us - fastest_us for s in self._recent if s.trusted) or [0]
        usual_us = late_us[int(len(late_us) * _USUAL_QUANTILE)]
        worst_us = max(self._peaks[0].offset_as_of(server_us) - fastest_us, 0) if self._peaks else 0
        if self.max_allowance_us <= DEFAULT_MAX_ALLOWANCE_US:
            worst_us = min(worst_us, usual_us + _RESERVE_US + _SHARE_OF_WORST * worst_us)

        headroom = (_FEW_SAMPLES / self._count) ** 2
        wanted_us = worst_us * (1 + headroom) + spare_us + _PADDING_US
        self.allowance_us = min(round(wanted_us), self.max_allowance_us)
        self.overdue_us = fastest_us + late_us[-1] + spare_us + _PADDING_US

    def _remember(self, sample: _Sample) -> None:
        now_us, peaks = sample.server_us, self._peaks
        self._count += 1
        self._recent.append(sample)
        while now_us - self._recent[0].server_us >= _RECENT_US:
            self._recent.popleft()
        if sample.trusted:
            while peaks and peaks[-1].offset_as_of(now_us) <= sample.offset_us:
                peaks.pop()
            peaks.append(sample)
        while peaks and now_us - peaks[0].server_us >= _MEMORY_US:
            peaks.popleft()

    def _starts_afresh(self, sample: _Sample) -> bool:
        """Whether this is part of the backlog that opens a connection or ends an outage."""
        last = self._recent[-1]
        later_us = sample.offset_us - last.offset_us
        bunched = later_us < -(sample.server_us - last.server_us) * _BUNCHED
        self._draining = later_us > _OUTAGE_US or (self._draining and bunched)
        return self._draining
