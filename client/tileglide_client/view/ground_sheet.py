"""The lowest floor, kept as one sheet a little larger than the window, with its light and fog.

A frame costs one blit of it. When sight changes, the sheet as it was fades out over the new one,
so fog moves as smoothly as the actors do.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pygame
from pygame import Rect, Surface

from tileglide_client.view.dissolve import Dissolve
from tileglide_client.view.fog import Field, Fields
from tileglide_client.view.lens import Lens, Pixel, Size
from tileglide_client.view.pieces import Pieces
from tileglide_client.view.shades import LIGHT_COLOURS, PLAIN
from tileglide_client.view.sprites import Sprites
from tileglide_protocol.manifest import Colour

# Fog is sampled twice a tile, within these limits in pixels, and smoothed in between.
_FINEST_PX, _COARSEST_PX = 4, 32
# The camera can move this many samples before the sheet must follow: over a step.
_MARGIN_SAMPLES = 3
# With more patches than this, it is quicker to repaint everything.
_MOST_PATCHES = 160


class _Veil(NamedTuple):
    fog: Surface
    light: Surface | None = None


class GroundSheet:
    """The sheet, for one size of window."""

    def __init__(self, window: Size, lens: Lens, sprites: Sprites, background: Colour) -> None:
        self._lens, self._sprites, self._background = lens, sprites, background[:3]
        self._steps = _step(lens.tile_width), _step(lens.tile_height)
        self._counts = [
            -(-side // step) + 2 * _MARGIN_SAMPLES + 1
            for side, step in zip(window, self._steps, strict=True)
        ]
        size = self._counts[0] * self._steps[0], self._counts[1] * self._steps[1]
        self.area = Rect()
        """The world pixels that the sheet holds."""
        self._unlit, self._lit = Surface(size, depth=32), Surface(size, depth=32)
        self._dissolve = Dissolve(size)
        self._veil, self._next_veil = (_Veil(Surface(size, pygame.SRCALPHA)) for _ in range(2))

    def area_around(self, window: Rect) -> Rect:
        """Where the sheet should be for a window, in world pixels."""
        left, top = (
            (edge // step - _MARGIN_SAMPLES) * step
            for edge, step in zip(window.topleft, self._steps, strict=True)
        )
        return self._unlit.get_rect(topleft=(left, top))

    def move(self, area: Rect) -> list[Rect]:
        """Scrolls to another area, and returns the strips that now need painting."""
        kept, before, self.area = area.clip(self.area), self.area, area
        if not kept:
            return [area]
        self._unlit.scroll(before.x - area.x, before.y - area.y)
        side = area.left if kept.left > area.left else kept.right
        end = area.top if kept.top > area.top else kept.bottom
        strips = (
            Rect(side, area.y, area.w - kept.w, area.h),
            Rect(area.x, end, area.w, area.h - kept.h),
        )
        return [strip for strip in strips if strip]

    def paint(self, patches: list[Rect], pieces: Pieces, showing: Mapping[int, int]) -> list[Rect]:
        """Repaints some world pixels without their light and fog. Returns what it did repaint."""
        patches = [patch.clip(self.area) for patch in patches if patch.colliderect(self.area)]
        if len(patches) > _MOST_PATCHES:
            patches = [patches[0].unionall(patches)]
        tints, (left, top) = self._sprites.tints, self.area.topleft
        for patch in patches:
            self._unlit.set_clip(patch.move(-left, -top))
            self._unlit.fill(self._background)
            blits = []
            for piece in pieces.within(patch):
                surface, dx, dy = tints[showing.get(piece.sprite, piece.sprite), PLAIN]
                blits.append((surface, (piece.x + dx - left, piece.y + dy - top)))
            self._unlit.fblits(blits)
        self._unlit.set_clip(None)
        return patches

    def start_fade(self, progress: float) -> None:
        """Keeps what shows now, `progress` through the last fade, to fade from."""
        self._dissolve.keep(self._lit, self.area, progress)

    def prepare_veil(self, fields: Fields, area: Rect) -> None:
        """Works out the light and fog of the area that the sheet is about to hold."""
        samples = self._sample_points(fields, area)
        coarse = Surface(samples[0].shape, pygame.SRCALPHA)
        coarse.fill(self._background)
        pygame.surfarray.pixels_alpha(coarse)[:] = 255.5 - 255 * _sampled(fields.clarity, *samples)
        fog, light = pygame.transform.smoothscale(coarse, area.size, self._next_veil.fog), None
        if fields.light is not None:
            coarse = Surface(samples[0].shape, depth=32)
            levels = _sampled(fields.light, *samples).round().astype(np.uint8)
            pygame.surfarray.blit_array(coarse, LIGHT_COLOURS[levels])
            light = self._next_veil.light or Surface(area.size, depth=32)
            pygame.transform.smoothscale(coarse, area.size, light)
        self._next_veil = _Veil(fog, light)

    def change_veil(self) -> None:
        """Lays the veil that was prepared over the whole sheet."""
        self._veil, self._next_veil = self._next_veil, self._veil
        self.light([self.area])
        self._dissolve.compare(self._lit, self.area)

    def light(self, patches: list[Rect]) -> None:
        """Lays the present light and fog over some world pixels that were repainted."""
        for patch in patches:
            part = patch.move(-self.area.x, -self.area.y)
            self._lit.blit(self._unlit, part, part)
            if self._veil.light is not None:
                self._lit.blit(self._veil.light, part, part, pygame.BLEND_RGB_MULT)
            self._lit.blit(self._veil.fog, part, part)

    def draw(self, surface: Surface, shift: Pixel, progress: float) -> None:
        """Covers a surface, on which world pixel (0, 0) is at `shift`."""
        surface.blit(self._lit, self.area.move(shift))
        self._dissolve.draw(surface, shift, progress)

    def _sample_points(self, fields: Fields, area: Rect) -> tuple[Field, Field]:
        across, down = (
            np.arange(count + 1, dtype=np.float32) * np.float32(step) + np.float32(start)
            for count, step, start in zip(self._counts, self._steps, area.topleft, strict=True)
        )
        columns, rows = np.meshgrid(across, down, indexing="ij")
        xs, ys = self._lens.unproject(columns, rows, fields.depth)
        return xs - np.float32(fields.tiles.x - 0.5), ys - np.float32(fields.tiles.y - 0.5)


def _step(tile_px: float) -> int:
    return min(max(round(tile_px / 2), _FINEST_PX), _COARSEST_PX)


def _sampled(field: Field, xs: Field, ys: Field) -> Field:
    """Bilinear interpolation."""
    xs, ys = xs.clip(0, field.shape[0] - 1.001), ys.clip(0, field.shape[1] - 1.001)
    left, top = xs.astype(np.intp), ys.astype(np.intp)
    across, down = xs % 1, ys % 1
    upper = field[left, top] * (1 - across) + field[left + 1, top] * across
    lower = field[left, top + 1] * (1 - across) + field[left + 1, top + 1] * across
    return np.asarray(upper + (lower - upper) * down, np.float32)
