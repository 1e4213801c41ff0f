"""Where things are on screen on one frame."""

from math import floor

import numpy as np
from pygame import Rect, Vector2

from tileglide_client.presentation.frame import Actor, Frame, ShownView
from tileglide_client.view.draw_list import Integers
from tileglide_client.view.lens import Lens, Pixel, Size
from tileglide_client.view.order import Floats

# To the nearest pixel. The excess settles exact halves, which rounding errors would toss about.
_ROUNDING = 0.5 + 2**-20


def is_framing(view: ShownView) -> bool:
    """Whether the zoom is to fit a room. Art is cut for one zoom, so it changes half way."""
    return view.framing >= 0.5


def room_pixels(lens: Lens, frame: Frame) -> Size:
    """How large the room that a camera frames is drawn, with the head of a hero in its top row."""
    width, height = frame.view.width, frame.view.height
    if lens.isometric:
        width = height = (width + height) / 2
    headroom = frame.manifest.figures[frame.hero.look.figure].stature_px * lens.figure_zoom
    headroom = max(headroom - lens.tile_height / 2, 0)
    return round(width * lens.tile_width), round(height * lens.tile_height + headroom)


class Camera:
    """Holds the view's point on one pixel of the window, and a framed room within `stage`."""

    def __init__(self, lens: Lens, window: Size, frame: Frame, stage: Rect) -> None:
        self._lens, view, hero = lens, frame.view, frame.hero
        self.holds_hero = not view.framing and view[:3] == (hero.x, hero.y, hero.z)
        self.shows_room = is_framing(view)
        stature = frame.manifest.figures[hero.look.figure].stature_px * lens.figure_zoom
        centre = window[0] // 2, window[1] // 2 + min(round(stature / 2), window[1] // 8)
        if view.framing:
            room = Rect((0, 0), room_pixels(lens, frame)).move_to(
                center=Rect((0, 0), window).center
            )
            room.clamp_ip(stage)
            lowered = room.centery + round(max(stature - lens.tile_height / 2, 0) / 2)
            x, y = Vector2(centre).lerp((room.centerx, lowered), min(view.framing, 1))
            centre = round(x), round(y)
        across, down = self._foot(hero) if self.holds_hero else self._point(view.x, view.y, view.z)
        self._across, self._down = centre[0] - across + _ROUNDING, centre[1] - down + _ROUNDING
        self.shift = floor(self._across), floor(self._down)
        """Where world pixel (0, 0) is on screen."""
        self.window = Rect((-self.shift[0], -self.shift[1]), window)
        """The world pixels that show."""

    def foot_of(self, actor: Actor) -> Pixel:
        """An actor's foot, rounded once relative to the camera, so that it does not shake."""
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
        return self._point(actor.x, actor.y, actor.z, (actor.look.size - 1) / 2)

    def _point(self, x: float, y: float, z: float, spread: float = 0) -> tuple[float, float]:
        # At rest an actor takes a whole pixel, as tiles do, and so never slips on its floor.
        project = self._lens.project if x % 1 or y % 1 else self._lens.pixel
        return project(x + spread, y + spread, z)
