"""Where things are on screen on one frame."""

from math import floor

from pygame import Rect

from tileglide_client.presentation.frame import Actor, Frame
from tileglide_client.view.lens import Lens, Pixel, Size

# To the nearest pixel. The excess settles exact halves, which rounding errors would toss about.
_ROUNDING = 0.5 + 2**-20


class Camera:
    """Holds the hero on one pixel of the window."""

    def __init__(self, lens: Lens, window: Size, frame: Frame) -> None:
        self._lens = lens
        stature = frame.manifest.figures[frame.hero.look.figure].stature_px * lens.figure_zoom
        self._centre = window[0] // 2, window[1] // 2 + min(round(stature), window[1] // 8)
        self._across, self._down = self._foot(frame.hero)
        self.shift = self._shifted(0, 0)
        """Where world pixel (0, 0) is on screen."""
        self.window = Rect((-self.shift[0], -self.shift[1]), window)
        """The world pixels that show."""

    def foot_of(self, actor: Actor) -> Pixel:
        """Rounded once, relative to the hero, so that one who keeps pace with it does not shake."""
        return self._shifted(*self._foot(actor))

    def _foot(self, actor: Actor) -> tuple[float, float]:
        spread = (actor.look.size - 1) / 2
        point = actor.x + spread, actor.y + spread, actor.z
        # At rest it takes a whole pixel, as tiles do, and so never slips on its floor.
        return (
            self._lens.project(*point) if actor.x % 1 or actor.y % 1 else self._lens.pixel(*point)
        )

    def _shifted(self, across: float, down: float) -> Pixel:
        return (
            self._centre[0] + floor(across - self._across + _ROUNDING),
            self._centre[1] + floor(down - self._down + _ROUNDING),
        )
