"""Decides when each input tick happens.

Input ticks are a plain fixed timestep at the server's tick length, but their phase matters. Left to
chance, a key waits half a tick for its input tick, and its command waits half a tick more for the
server's. So the server echoes how early each report came, which gives the latest moment at which it
could have been sent, and the phase is steered to just before that.
"""

from collections import deque
from statistics import median_high

from tileglide_protocol import ticks
from tileglide_protocol.messages import Echo

# An idle client reports once a second, so this is up to 16 s of the link's worst case.
_DEADLINES_KEPT = 16
# A margin for a timer that fires late, on the client or the server.
_SAFETY_US = 2_000
# The length of a frame that is assumed until real ones have been timed.
_USUAL_FRAME_US = 16_667
_FRAMES_KEPT = 32
# The most that one tick is stretched or shrunk. Any more would merge taps that are a tick apart.
_MAX_STEER = 0.08


class InputClock:
    """Gives each input tick its logical time."""

    def __init__(self, tick_duration_us: int, now_us: int) -> None:
        self.duration_us = tick_duration_us
        self._frames_us = deque([_USUAL_FRAME_US], maxlen=_FRAMES_KEPT)
        self._frame_us = now_us
        self._server_us = 0  # the sum of the lengths of the ticks seen
        self._tick: int | None = None
        self._deadlines_us: deque[int] = deque(maxlen=_DEADLINES_KEPT)  # each less `_server_us`
        # Before frames have been timed, half a tick early is in time at any usual frame rate.
        self.next_us = now_us + tick_duration_us - max(self.lead_us, tick_duration_us // 2)
        """The logical time of the next tick."""

    @property
    def lead_us(self) -> int:
        """How far a tick precedes its deadline: its command goes out on the frame after it."""
        usual_us = sorted(self._frames_us)[len(self._frames_us) * 3 // 4]
        return min(usual_us + _SAFETY_US, self.duration_us)

    def observe(self, tick: int, duration_us: int, echo: Echo | None, arrived_us: int) -> None:
        """Takes in what a MAP says about time."""
        if self._tick is not None:
            self._server_us += (tick - self._tick) * self.duration_us
        self._tick, self.duration_us = tick, duration_us
        if echo is not None:
            sent_us = arrived_us + ticks.difference(echo.stamp_us, arrived_us)
            self._deadlines_us.append(sent_us + echo.early_us - self._server_us)

    def due(self, now_us: int) -> list[int]:
        """The logical times of the ticks that a frame at `now_us` must run."""
        self._frames_us.append(max(now_us - self._frame_us, 0) or _USUAL_FRAME_US)
        self._frame_us = now_us
        times = []
        while self.next_us <= now_us:
            times.append(self.next_us)
            self.next_us += self.duration_us
        return times

    def skip_to(self, now_us: int) -> None:
        """Discards the ticks up to a time, keeping their phase."""
        if self.next_us <= now_us:
            self.next_us = now_us + self.duration_us - (now_us - self.next_us) % self.duration_us
        self._frame_us = now_us

    def steer(self, now_us: int) -> None:
        """Moves the next tick a little towards the best phase. Call it at most once a tick."""
        # When a frame spans ticks, their commands leave together, and phase makes no difference.
        if not self._deadlines_us or self.lead_us >= self.duration_us:
            return
        wanted_us = self._server_us + self._deadline_us() - self.lead_us
        half_us, most_us = self.duration_us // 2, int(self.duration_us * _MAX_STEER)
        error_us = (wanted_us - self.next_us + half_us) % self.duration_us - half_us
        self.next_us += max(-most_us, now_us + 1 - self.next_us, min(error_us, most_us))

    def _deadline_us(self) -> int:
        # A report that a stall held up for over a tick would have been late at any phase.
        stalled_us = median_high(self._deadlines_us) - self.duration_us
        return min(each for each in self._deadlines_us if each > stalled_us)
