"""Counts the hero's stumbles: pauses in mid-walk that the player did not ask for.

The render time can run evenly while the hero stumbles, since a command that comes late leaves a
server tick with no step. So this watches the drawn hero. Each press or click explains one start.
When the hero picks up speed after a short dip, and no press is left to explain it, it stumbled.
"""

import math
from collections import deque

# A frame under this share of the hero's speed is a dip. Slewing and corners stay above it.
_DIP = 0.5
# After a longer pause, moving on is a new walk.
_LONGEST_STUMBLE_US = 1_000_000
# Keys that go down together, as for a diagonal, ask for one start.
_CHORD_US = 60_000
# A press that has moved nothing by then was against a wall, or came in mid-walk.
PRESS_PATIENCE_US = 1_500_000


class StumbleCounter:
    """Is told of each press, and of the hero's place on each frame."""

    def __init__(self) -> None:
        self.count = 0
        self._presses_us: deque[int] = deque()
        self._last: tuple[int, float, float] | None = None
        self._speed = 0.0  # on the last frame; in a dip, the lowest so far
        self._dip_since_us: float | None = -math.inf

    def note_press(self, time_us: int) -> None:
        """Takes a key or a click that may set the hero moving."""
        if not self._presses_us or time_us - self._presses_us[-1] > _CHORD_US:
            self._presses_us.append(time_us)

    def start_afresh(self) -> None:
        """Forgets the walk so far, so that moving on after a break is no stumble."""
        self._speed, self._dip_since_us = 0.0, -math.inf

    def note_frame(self, now_us: int, x: float, y: float, *, snapped: bool) -> bool:
        """Returns whether a stumble ended on this frame."""
        while self._presses_us and now_us - self._presses_us[0] > PRESS_PATIENCE_US:
            self._presses_us.popleft()
        last, self._last = self._last, (now_us, x, y)
        if snapped:
            self.start_afresh()
        if snapped or last is None or now_us <= last[0]:
            return False

        before, speed = self._speed, math.dist(last[1:], (x, y)) / (now_us - last[0])
        if self._dip_since_us is None:
            self._speed = speed
            self._dip_since_us = now_us if speed < _DIP * before else None
            return False
        if _DIP * speed <= before:
            self._speed = min(before, speed)
            return False

        paused_us, self._dip_since_us, self._speed = now_us - self._dip_since_us, None, speed
        if self._presses_us:
            self._presses_us.popleft()
            return False
        stumbled = paused_us <= _LONGEST_STUMBLE_US
        self.count += stumbled
        return stumbled
