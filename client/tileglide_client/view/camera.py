"""Where things are on screen on one frame."""

from math import floor

import numpy as np
from pygame import Rect

from tileglide_client.presentation.frame import Actor, Frame
from tileglide_client.view.draw_list import Integers
from tileglide_client.view.lens import Lens, Pixel, Size
from tileglide_client.view.order import Floats

# To the nearest pixel. The excess settles exact halves, which rounding errors would toss about.
_ROUNDING = 0.5 + 2**-20


class Camera:
    """Holds the hero on one pixel of the window."""

    def __init__(self, lens: Lens, window: Size, frame: Frame) -> None:
        self._lens = lens
        stature = frame.manifest.figures[frame.hero.look.figure].stature_px * lens.figure_zoom
        centre = window[0] // 2, window[1] // 2 + min(round(stature / 2), window[1] // 8)
        across, down = self._foot(frame.hero)
        self._across, self._down = centre[0] - across + _ROUNDING, centre[1] - down + _ROUNDING
        self.shift = floor(self._across), floor(self._down)
        """Where world pixel (0, 0) is on screen."""
        self.window = Rect((-self.shift[0], -self.shift[1]), window)
        """The world pixels that show."""

    def foot_of(self, actor: Actor) -> Pixel:
        """Rounded once, relative to the hero, so that one who keeps pace with it does not shake."""
        across, down = self._foot(actor)
        return floor(across + self._across), floor(down + self._down)

    def feet(
        self, xs: Floats, ys: Floats, zs: Floats, spreads: Floats
    ) -> tuple[Integers, Integers]:
        """`foot_of` for many actors at once."""
        points = np.array(self._lens.project(xs + spreads, ys + spreads, zs))
        np.floor(points, out=points, where=(xs == np.floor(xs)) & (ys == np.floor(ys)))
        across, down = np.floor(points + np.array([[self._across], [self._down]])).astype(np.int64)
        return across, down

    def _foot(self, actor: Actor) -> tuple[float, float]:
        x, y, z = actor.x, actor.y, actor.z
        # At rest it takes a whole pixel, as tiles do, and so never slips on its floor.
        project = self._lens.project if x % 1 or y % 1 else self._lens.pixel
        if spread := actor.look.size - 1:
            return project(x + spread / 2, y + spread / 2, z)
        return project(x, y, z)
