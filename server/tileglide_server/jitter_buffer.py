"""Holds each of a client's reports until the tick that it is meant for.

If a walk's first command crossed the link quickly and were obeyed at once, a slower one would soon
leave a tick empty, and the hero would stumble. So every report waits until it has been under way
for as long as a slow one takes. The client sees a link with no jitter, and aims its input ticks by
that.

A report's *transit* is its arrival by the server's clock less its stamp by the client's. The clocks
differ by an unknown amount, so only differences between transits mean anything.
"""

from bisect import bisect_right
from collections import deque
from typing import NamedTuple

from tileglide_protocol import ticks
from tileglide_protocol.commands import MOVEMENT, Command
from tileglide_protocol.messages import Echo, Report
from tileglide_server.world.command_queue import CommandQueue

# The longest that a report is held. Beyond this, a stumble is better than the wait.
MAX_HOLD_US = 250_000
# A longer delay is a stall. One retransmission or a Wi-Fi scan is shorter, and is sat out.
STALL_US = 350_000
# After a stall, TCP may hand over what it has kept back in several bursts.
_RECOVERY_US = 1_000_000
# 16 s of walking, or two minutes at rest.
_TRANSITS_KEPT = 128
# Sorting costs more than all else here, so a full memory is sorted only this often.
_REPORTS_PER_ESTIMATE = 16
# The slowest of n transits falls short of the link's worst by about 1/n of their spread.
_MARGIN_IN_GAPS = 4
_U32 = 2**32 - 1


class _Held(NamedTuple):
    report: Report
    transit_us: int
    due_us: int


class JitterBuffer:
    """`put` each report as it arrives, and `release` before each tick."""

    def __init__(self) -> None:
        self._held: deque[_Held] = deque()
        self._transits_us: deque[int] = deque(maxlen=_TRANSITS_KEPT)
        self._reports = self._last_transit_us = 0
        self._slow_us = 0  # the transit that every report is stretched to
        self._peak_us = 0  # the longest transit that the waiting commands are delayed by
        self._recovers_until_us: int | None = None
        self._last = Command(0)

    @property
    def is_empty(self) -> bool:
        """Whether no report waits."""
        return not self._held

    def put(self, report: Report, now_us: int) -> None:
        """Takes a report that has just arrived."""
        transit_us = self._slow_us + ticks.difference(now_us - self._slow_us, report.stamp_us)
        # One that was only stuck behind a slower report says nothing of the link's jitter.
        if not (self._reports and self._slow_us < transit_us < self._last_transit_us):
            self._learn(transit_us)
        self._last_transit_us = transit_us
        hold_us = min(max(self._slow_us - transit_us, 0), MAX_HOLD_US)
        self._held.append(_Held(report, transit_us, now_us + hold_us))

    def release(self, queue: CommandQueue, backlog_ticks: int, now_us: int) -> Echo | None:
        """Queues the commands that are due. Returns the echo of the newest report released."""
        held, newest = self._held, None
        while held and (held[0].due_us <= now_us or (not queue and self._walks_on(held[0].report))):
            newest = held.popleft()
            self._watch_for_stall(newest.transit_us, queue, now_us)
            if command := newest.report.command:
                queue.put(command, backlog_ticks)
                self._last = command
        if newest is None:
            return None
        queue.newest_report = newest.report
        return Echo(newest.report.stamp_us, min(max(now_us - newest.due_us, 0), _U32))

    def _learn(self, transit_us: int) -> None:
        self._transits_us.append(transit_us)
        self._reports += 1
        if self._reports < _TRANSITS_KEPT or self._reports % _REPORTS_PER_ESTIMATE == 0:
            self._slow_us = _slow_transit_us(sorted(self._transits_us))

    def _walks_on(self, report: Report) -> bool:
        """Whether it continues a walk. To hold that back would cause the very stumble."""
        command, last = report.command, self._last
        return bool(command and command.number == last.number + 1 and last.held & MOVEMENT)

    def _watch_for_stall(self, transit_us: int, queue: CommandQueue, now_us: int) -> None:
        """A stall shows as it ends: a report waits behind commands that were far slower."""
        self._peak_us = max(self._peak_us, transit_us) if queue else transit_us
        if self._peak_us - max(transit_us, self._slow_us) > STALL_US:
            self._recovers_until_us, self._peak_us = now_us + _RECOVERY_US, transit_us
            queue.is_catching_up = True
        elif self._recovers_until_us is not None and now_us > self._recovers_until_us and not queue:
            self._recovers_until_us, queue.is_catching_up = None, False


def _slow_transit_us(ascending: list[int]) -> int:
    """What the slowest ordinary report is expected to take. Outliers are left to be late."""
    fastest = ascending[0]
    count = bisect_right(ascending, fastest + MAX_HOLD_US)
    lower, upper = ascending[count // 4], ascending[count * 3 // 4]
    count = bisect_right(ascending, upper + (upper - lower) * 3 // 2, hi=count)  # Tukey's fence
    slowest = ascending[count - 1]
    return slowest + (slowest - fastest) * _MARGIN_IN_GAPS // (count + _MARGIN_IN_GAPS)
