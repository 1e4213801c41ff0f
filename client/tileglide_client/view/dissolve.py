"""Fades from one picture of the world to the next, blending only where the two differ."""

import numpy as np
import pygame
from numpy.typing import NDArray
from pygame import Rect, Surface

from tileglide_client.view.lens import Pixel, Size

# Pictures are compared at every so many pixels. What falls between is too small to need a fade.
_PROBE_PX = 8
# Differences are gathered into squares of this many probes a side.
_PROBES = 4
_SQUARE_PX = _PROBE_PX * _PROBES
# So is a change of no more than this in each of red, green and blue.
_UNNOTICED = 3


class Dissolve:
    """Holds the parts of a picture that are fading out."""

    def __init__(self, size: Size) -> None:
        # Blending a surface that has no alpha channel is twenty times slower.
        self._before = Surface(size, pygame.SRCALPHA)
        self._area = Rect()
        self._patches: list[Rect] = []  # in world pixels

    def start(self, old: Surface, old_area: Rect, new: Surface, new_area: Rect) -> None:
        """Keeps the old picture of some world pixels wherever the new one differs."""
        both, self._area, self._patches = new_area.clip(old_area), old_area, []
        columns, rows = both.width // _SQUARE_PX, both.height // _SQUARE_PX
        if not columns or not rows:
            return
        both.size = columns * _SQUARE_PX, rows * _SQUARE_PX
        before = _probes(old, both.move(-old_area.x, -old_area.y))
        after = _probes(new, both.move(-new_area.x, -new_area.y))
        change = np.maximum(before, after) - np.minimum(before, after)
        differs = (change > _UNNOTICED).view(np.uint32) & 0xFFFFFF
        squares = differs.reshape(rows, _PROBES, columns, _PROBES).max(axis=1).max(axis=2) > 0
        # Each run of squares in a row starts and ends where the row changes.
        edges = np.argwhere(np.diff(squares, axis=1, prepend=False, append=False)) * _SQUARE_PX
        for top, left, _, right in edges.reshape(-1, 4).tolist():
            self._patches.append(Rect(both.x + left, both.y + top, right - left, _SQUARE_PX))
            part = self._patches[-1].move(-old_area.x, -old_area.y)
            self._before.blit(old, part, part)

    def draw(self, surface: Surface, shift: Pixel, progress: float) -> None:
        """Lays what remains of the old picture on a surface whose world pixel (0, 0) is `shift`."""
        if progress < 1:
            self._before.set_alpha(round(255 * (1 - progress)))
            back = -self._area.x, -self._area.y
            for patch in self._patches:
                surface.blit(self._before, patch.move(shift), patch.move(back))


def _probes(picture: Surface, part: Rect) -> NDArray[np.uint8]:
    """Four bytes for each probe, row by row."""
    pixels = pygame.surfarray.pixels2d(picture).T
    probes = pixels[part.top : part.bottom : _PROBE_PX, part.left : part.right : _PROBE_PX]
    return np.ascontiguousarray(probes).view(np.uint8)
