"""A replay with pause, speed and seeking. It has no window, and is told how much time has passed.

A client cannot run backward, so a seek to the past starts a new one and runs it forward again.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from tileglide_client.game import Game, GameOptions
from tileglide_client.presentation.frame import Frame
from tileglide_tools.recording.reader import Recording
from tileglide_tools.recording.replay import Replay

SLOWEST, FASTEST = 1 / 8, 8.0
SKIP_US = 5_000_000
# On the way to a far goal, most frames are left out. These are close enough not to count as stalls.
_SPARSE_FRAME_US = 200_000
# Every frame is run over this last stretch, for the clock and the animations to settle.
_RUN_UP_US = 3_000_000


class Playhead:
    """Keeps a game at a position in a recording. Times count from the first frame."""

    game: Game
    """Replaced by each seek to the past."""
    shown_us: int
    """The time of the last frame run, or -1."""
    has_ended: bool
    _before_us: int  # the time of the frame before that
    _frames: Iterator[tuple[int, Frame | None]]
    _frame: Frame | None
    _untaken: int  # frames run since `take_frame`

    def __init__(
        self, recording: Recording, options: GameOptions, frame_us: Fraction | None = None
    ) -> None:
        self.length_us = recording.last_us - recording.first_us
        self.position_us = 0.0
        self.speed = 1.0
        self.is_paused = False
        self.is_seeking = False
        self._recording, self._options, self._frame_us = recording, options, frame_us
        self._restart()

    @property
    def is_behind(self) -> bool:
        """Whether `run_frame` has work to do before the game is at the position."""
        return not self.has_ended and self.shown_us < self.position_us

    def pass_time(self, elapsed_us: int) -> None:
        """Moves the position on, unless it is paused or has yet to get there."""
        self.is_seeking &= self.is_behind
        if not (self.is_paused or self.is_seeking):
            self.position_us += elapsed_us * self.speed

    def run_frame(self) -> None:
        """Runs the game's next frame."""
        time_us, frame = next(self._frames, (None, self._frame))
        if time_us is None:
            self.has_ended = True
            return
        self._before_us, self.shown_us = self.shown_us, time_us - self._recording.first_us
        self._frame = frame
        self._untaken += 1

    def take_frame(self) -> Frame | None:
        """The frame to show. It makes its sounds once, and none on arriving from a seek."""
        frame, untaken, self._untaken = self._frame, self._untaken, 0
        if frame is None:
            return None
        sounds = frame.sounds if untaken and not self.is_seeking else ()
        changed = untaken > 1 or (untaken == 1 and frame.changed)
        return replace(frame, changed=changed, sounds=sounds)

    def seek(self, position_us: float) -> None:
        """Makes for the first frame at or after a time."""
        self.position_us, self.is_seeking = min(max(position_us, 0), self.length_us), True
        if self.position_us <= self._before_us:
            self._restart()

    def press(self, key: str) -> bool:
        """Acts on a key or a click on the bar, and returns whether it means anything here."""
        here_us = self.position_us if self.is_seeking else self.shown_us
        match key:
            case "space" | "pause":
                self.is_paused, self.position_us = not self.is_paused, here_us
                if self.has_ended and not self.is_paused:
                    self.seek(0)
            case "up" | "down":
                self.speed = min(max(self.speed * (2 if key == "up" else 0.5), SLOWEST), FASTEST)
            case "left" | "right":
                self.seek(here_us + (SKIP_US if key == "right" else -SKIP_US))
            case "comma" | "period":
                self.is_paused = True
                if not self.is_seeking:
                    self.seek(self.shown_us + 1 if key == "period" else self._before_us)
            case _ if len(key) == 1 and key.isdecimal():
                self.seek(self.length_us * int(key) / 10)
            case _ if on_the_bar := re.fullmatch(r"seek-([0-9]{1,2})", key):
                self.seek(self.length_us * int(on_the_bar[1]) / 100)
            case _:
                return False
        return True

    def _restart(self) -> None:
        self.game = Game(self._options)
        self.shown_us = self._before_us = -1
        self.has_ended = False
        self._frame = None
        self._untaken = 0
        self._frames = Replay(self._recording, self.game).frames(self._frame_us, self._is_wanted)

    def _is_wanted(self, time_us: int) -> bool:
        time_us -= self._recording.first_us
        is_far = time_us < min(self.position_us, self.length_us) - _RUN_UP_US
        is_sparse = self.shown_us < 0 or time_us - self.shown_us >= _SPARSE_FRAME_US
        # Prediction needs the very commands of the original, which follow from its frame times.
        return not is_far or is_sparse or self.game.is_predicting
