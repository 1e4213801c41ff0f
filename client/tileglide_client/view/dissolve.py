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


class Dissolve:
    """Holds the picture that is fading out."""

    def __init__(self, size: Size) -> None:
        # Blending a surface that has no alpha channel is twenty times slower.
        self._before = Surface(size, pygame.SRCALPHA)
        self._area = Rect()
        self._patches: list[Rect] = []  # in world pixels

    def keep(self, picture: Surface, area: Rect, progress: float) -> None:
        """Keeps what shows of a picture of some world pixels, `progress` through the last fade."""
        self.draw(picture, (-area.x, -area.y), progress)
        self._before.blit(picture, (0, 0))
        self._area = area

    def compare(self, picture: Surface, area: Rect) -> None:
        """Finds where the next picture differs from the one kept."""
        both, self._patches = area.clip(self._area), []
        columns, rows = both.width // _SQUARE_PX, both.height // _SQUARE_PX
        if not columns or not rows:
            return
        both.size = columns * _SQUARE_PX, rows * _SQUARE_PX
        before = _probes(self._before, both.move(-self._area.x, -self._area.y))
        differs = before != _probes(picture, both.move(-area.x, -area.y))
        squares = differs.reshape(rows, _PROBES, columns, _PROBES).any(axis=(1, 3))
        # Each run of squares in a row starts and ends where the row changes.
        edges = np.argwhere(np.diff(squares, axis=1, prepend=False, append=False)) * _SQUARE_PX
        for top, left, _, right in edges.reshape(-1, 4).tolist():
            self._patches.append(Rect(both.x + left, both.y + top, right - left, _SQUARE_PX))

    def draw(self, surface: Surface, shift: Pixel, progress: float) -> None:
        """Lays what remains of the old picture on a surface whose world pixel (0, 0) is `shift`."""
        if progress < 1:
            self._before.set_alpha(round(255 * (1 - progress)))
            back = -self._area.x, -self._area.y
            for patch in self._patches:
                surface.blit(self._before, patch.move(shift), patch.move(back))


def _probes(picture: Surface, part: Rect) -> NDArray[np.uint32]:
    """Colours without their alpha, indexed [row, column]."""
    pixels = pygame.surfarray.pixels2d(picture).T
    probes = pixels[part.top : part.bottom : _PROBE_PX, part.left : part.right : _PROBE_PX]
    return np.asarray(probes & 0xFFFFFF, np.uint32)
