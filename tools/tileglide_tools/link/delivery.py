"""The journey of a message over one direction of a TCP connection.

A message waits its turn for the bandwidth, waits for a stall to pass, is sent again for as long
as it is lost, and then crosses. Last, it waits for the message before it: TCP never reorders, so
one slow message turns those behind it into a burst. That burst is what a game really feels.
"""

import math
from random import Random

from tileglide_tools.link.conditions import MAX_DELAY_US, Conditions

# The payload of one Ethernet frame. Loss strikes segments, so a long message runs more risk.
SEGMENT_BYTES = 1460
# Linux waits this long, beyond the round trip, before it sends a lone segment again.
RETRANSMIT_MARGIN_US = 200_000
# Eight doubled waits come to about a minute. The next try always gets through.
MAX_RETRANSMITS = 8
# A Pareto tail of shape 2 has a mean but no variance: 1 draw in 100 is over nine times the mean.
TAIL_SHAPE = 2


class Link:
    """One direction of one connection. Time counts from the moment that it opened."""

    def __init__(self, conditions: Conditions, seed: int | str = 0) -> None:
        self.conditions = conditions
        """May be replaced at any time. What is already under way is never overtaken."""
        self.retransmits = 0
        self._random = Random(seed)
        self._busy_until_ns = 0
        self._last_delivery_us = 0

    @property
    def busy_until_us(self) -> int:
        """When the bandwidth cap will have let out everything that was sent so far."""
        return -(-self._busy_until_ns // 1000)

    def delivery_us(self, sent_us: int, size: int) -> int:
        """When the last of `size` bytes arrives. Ask once for each message, in sending order."""
        left_us = self._after_queue(sent_us, size)
        left_us = self._after_losses(self._after_stall(left_us), size)
        arrival_us = left_us + self._crossing_us(left_us)
        self._last_delivery_us = max(self._last_delivery_us, arrival_us)
        return self._last_delivery_us

    def _after_queue(self, sent_us: int, size: int) -> int:
        # Nanoseconds, since a small message on a fast link takes less than a microsecond.
        rate = self.conditions.bits_per_second
        sending_ns = size * 8 * 10**9 // rate if rate else 0
        self._busy_until_ns = max(self._busy_until_ns, sent_us * 1000) + sending_ns
        return self.busy_until_us

    def _after_stall(self, now_us: int) -> int:
        period_us = self.conditions.stall_period_us
        if not period_us:
            return now_us
        rest_of_period_us = period_us - now_us % period_us
        stalled = rest_of_period_us <= self.conditions.stall_us
        return now_us + rest_of_period_us if stalled else now_us

    def _after_losses(self, now_us: int, size: int) -> int:
        timeout_us = 2 * self.conditions.typical_delay_us + RETRANSMIT_MARGIN_US
        segments = math.ceil(size / SEGMENT_BYTES)
        for _ in range(MAX_RETRANSMITS):
            if self._recorded_us(now_us) is not None:
                segments = self._count_lost(segments)
            if not segments:
                break
            self.retransmits += segments
            now_us = self._after_stall(now_us + timeout_us)
            timeout_us *= 2
        return now_us

    def _count_lost(self, segments: int) -> int:
        loss = self.conditions.loss
        return sum(self._random.random() < loss for _ in range(segments)) if loss else 0

    def _crossing_us(self, now_us: int) -> int:
        conditions = self.conditions
        recorded_us = self._recorded_us(now_us)
        if recorded_us is None:
            return conditions.typical_delay_us
        # Only `random()` is promised to give the same numbers on every version of Python.
        jitter_us = conditions.jitter_us * self._random.random()
        tail_us = conditions.tail_us * ((1 - self._random.random()) ** (-1 / TAIL_SHAPE) - 1)
        return conditions.latency_us + recorded_us + round(jitter_us + min(tail_us, MAX_DELAY_US))

    def _recorded_us(self, now_us: int) -> int | None:
        recording = self.conditions.recording
        return recording[now_us // self.conditions.slot_us % len(recording)] if recording else 0
