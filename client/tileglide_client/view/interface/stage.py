"""The part of the window that a framed room is fitted into, clear of the lasting cards."""

from pygame import Rect

from tileglide_client.presentation.frame import Frame
from tileglide_client.view.interface.style import PAD, scale_for
from tileglide_client.view.lens import Size
from tileglide_protocol.grid import Projection
from tileglide_protocol.panels import PanelPlace

# As for the usual window: the key bar's height, and the room for panels at the top and the sides.
_BARS, _TOP, _COLUMN, _CORNER_HEIGHT = 50, 56, 240, 150


def stage_of(window: Size, frame: Frame) -> Rect:
    """It depends only on which places have panels, so a changing value never moves the room."""
    scale, places = scale_for(window), {panel.place for panel in frame.panels}
    has_corner, has_side = PanelPlace.CORNER in places, PanelPlace.SIDE in places
    left, right, top = 0, 0, _TOP * (PanelPlace.TOP in places)
    if window[0] <= window[1]:
        top = max(top, _CORNER_HEIGHT * (has_corner or has_side))
    elif frame.manifest.projection is Projection.ORTHOGONAL:  # a diamond leaves its corners free
        left, right = _COLUMN * has_corner, _COLUMN * has_side
    left, right, top, bottom = (round((each + PAD) * scale) for each in (left, right, top, _BARS))
    return Rect(left, top, max(window[0] - left - right, 1), max(window[1] - top - bottom, 1))
