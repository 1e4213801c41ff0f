"""When frames fall. pygame's `Clock.tick` rounds to milliseconds, which makes 60 fps 62.5."""

from fractions import Fraction


class FramePacer:
    """A fixed grid of instants. A frame that runs late skips some, and never causes a rush."""

    def __init__(self, fps: int, start_us: int) -> None:
        self._frame_us = Fraction(1_000_000, fps) if fps else None
        self._start_us = start_us

    def next_after(self, began_us: int) -> int:
        """When to start the frame after one that began at a time. At 0 fps, at once."""
        if self._frame_us is None:
            return began_us
        # The nearest instant, not the last, in case a sleep ended a little early.
        frame = round((began_us - self._start_us) / self._frame_us)
        return self._start_us + round((frame + 1) * self._frame_us)
