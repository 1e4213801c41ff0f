"""The lowest floor, kept as one sheet a little larger than the window, with its light and fog.

A frame costs one blit of it. When sight changes, the sheet as it was fades out over the new one,
so fog moves as smoothly as the actors do.
"""

from collections.abc import Iterator, Mapping
from itertools import pairwise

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
# The camera can move this many samples before it leaves the sheet: two steps. The next sheet is
# begun with the second number to go.
_MARGIN_SAMPLES, _WARNING_SAMPLES = 4, 2
# The next sheet is lit in this many chores.
_BANDS = 3
# With more patches than this, it is quicker to repaint everything.
_MOST_PATCHES = 160
# Two patches become one if that is no more than this many times their area.
_WASTE = 1.3


class _LitSheet:
    """Some world pixels of the ground, with their light and fog."""

    def __init__(self, size: Size) -> None:
        self.area = Rect()
        self.surface, self.fog = Surface(size, depth=32), Surface(size, pygame.SRCALPHA)
        self.light: Surface | None = None


class GroundSheet:
    """For one size of window. One lit sheet shows, while the next is made from the unlit one."""

    def __init__(self, window: Size, lens: Lens, sprites: Sprites, background: Colour) -> None:
        self._lens, self._sprites, self._background = lens, sprites, background[:3]
        self._steps = _step(lens.tile_width), _step(lens.tile_height)
        self._counts = [
            -(-side // step) + 2 * _MARGIN_SAMPLES + 1
            for side, step in zip(window, self._steps, strict=True)
        ]
        size = self._counts[0] * self._steps[0], self._counts[1] * self._steps[1]
        self._unlit, self._unlit_area = Surface(size, depth=32), Rect()
        self._shown, self._next = _LitSheet(size), _LitSheet(size)
        self._dissolve = Dissolve(size)

    @property
    def area(self) -> Rect:
        """The world pixels that can be drawn."""
        return self._shown.area

    def forget(self) -> None:
        """Holds nothing."""
        self._unlit_area = self._shown.area = self._next.area = Rect()

    def wanted_around(self, window: Rect) -> Rect:
        """If the sheet does not hold this much, it is time to start on the next."""
        return window.inflate([2 * _WARNING_SAMPLES * step for step in self._steps])

    def area_around(self, window: Rect) -> Rect:
        """Where the sheet should be for a window, in world pixels."""
        left, top = (
            (edge // step - _MARGIN_SAMPLES) * step
            for edge, step in zip(window.topleft, self._steps, strict=True)
        )
        return self._unlit.get_rect(topleft=(left, top))

    def move(self, area: Rect) -> list[Rect]:
        """Scrolls the unlit sheet to another area. Returns the strips that need painting."""
        kept, before, self._unlit_area = area.clip(self._unlit_area), self._unlit_area, area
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
        area = self._unlit_area
        patches = _gathered([patch.clip(area) for patch in patches if patch.colliderect(area)])
        tints, (left, top) = self._sprites.tints, area.topleft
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

    def prepare_next(self, fields: Fields) -> Iterator[bool]:
        """Lights the unlit sheet as the next to show, band by band. It pauses between chores."""
        sheet, (width, height) = self._next, self._unlit.size
        samples = self._sample_points(fields, self._unlit_area)
        fog, light = Surface(samples[0].shape, pygame.SRCALPHA), None
        fog.fill(self._background)
        pygame.surfarray.pixels_alpha(fog)[:] = 255.5 - 255 * _sampled(fields.clarity, *samples)
        if fields.light is not None:
            light = Surface(samples[0].shape, depth=32)
            levels = _sampled(fields.light, *samples).round().astype(np.uint8)
            pygame.surfarray.blit_array(light, LIGHT_COLOURS[levels])
        sheet.area = self._unlit_area
        sheet.light = light and (sheet.light or Surface((width, height), depth=32))
        rows, step = self._counts[1], self._steps[1]
        for first, last in pairwise(sorted({rows * band // _BANDS for band in range(_BANDS + 1)})):
            yield True
            samples_in_band = Rect(0, first, fog.width, last - first + 1)
            band = Rect(0, first * step, width, (last - first) * step)
            for coarse, fine in ((fog, sheet.fog), (light, sheet.light)):
                if coarse and fine:
                    part = coarse.subsurface(samples_in_band)
                    pygame.transform.smoothscale(part, band.size, fine.subsurface(band))
            self._light(sheet, band.move(sheet.area.topleft))
        yield True

    def show_next(self, progress: float) -> None:
        """Fades to the next sheet from what shows now, `progress` through the last fade."""
        old, new = self._shown, self._next
        self._dissolve.draw(old.surface, (-old.area.x, -old.area.y), progress)
        self._dissolve.start(old.surface, old.area, new.surface, new.area)
        self._shown, self._next, old.area = new, old, Rect()

    def light(self, patches: list[Rect]) -> None:
        """Shows some world pixels that were repainted, at once."""
        for patch in patches:
            for sheet in (self._shown, self._next):
                if part := patch.clip(sheet.area):
                    self._light(sheet, part)

    def draw(self, surface: Surface, shift: Pixel, progress: float) -> None:
        """Covers a surface, on which world pixel (0, 0) is at `shift`."""
        surface.blit(self._shown.surface, self.area.move(shift))
        self._dissolve.draw(surface, shift, progress)

    def _light(self, sheet: _LitSheet, patch: Rect) -> None:
        part = patch.move(-sheet.area.x, -sheet.area.y)
        sheet.surface.blit(self._unlit, part, patch.move(-self._unlit_area.x, -self._unlit_area.y))
        if sheet.light is not None:
            sheet.surface.blit(sheet.light, part, part, pygame.BLEND_RGB_MULT)
        sheet.surface.blit(sheet.fog, part, part)

    def _sample_points(self, fields: Fields, area: Rect) -> tuple[Field, Field]:
        across, down = (
            np.arange(count + 1, dtype=np.float32) * np.float32(step) + np.float32(start)
            for count, step, start in zip(self._counts, self._steps, area.topleft, strict=True)
        )
        columns, rows = np.meshgrid(across, down, indexing="ij")
        xs, ys = self._lens.unproject(columns, rows, fields.depth)
        return xs - np.float32(fields.tiles.x - 0.5), ys - np.float32(fields.tiles.y - 0.5)


def _gathered(patches: list[Rect]) -> list[Rect]:
    """Fewer and larger patches. Each costs a search, and repaints every tile that it touches."""
    gathered: list[Rect] = []
    for patch in patches:
        for at in patch.inflate(2, 2).collidelistall(gathered):
            other, both = gathered[at], gathered[at].union(patch)
            if both.w * both.h <= _WASTE * (other.w * other.h + patch.w * patch.h):
                gathered[at] = both
                break
        else:
            gathered.append(patch)
    return [gathered[0].unionall(gathered)] if len(gathered) > _MOST_PATCHES else gathered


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
