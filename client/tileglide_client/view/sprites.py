"""Cuts tiles and figures out of a region's images, at one zoom, and keeps their tints."""

from itertools import pairwise
from math import ceil, floor

import numpy as np
import pygame
from numpy.typing import NDArray
from pygame import Mask, Rect, Surface

from tileglide_client.view.art import Art, Cel, Stub, Subject, art_bytes, cel_of
from tileglide_client.view.cache import Cache, surface_bytes
from tileglide_client.view.images import Images, excerpt
from tileglide_client.view.lens import Lens
from tileglide_client.view.outfits import Outfits
from tileglide_client.view.shades import FULL, SHADE_BITS, multiply, shaded
from tileglide_protocol import manifest as wire
from tileglide_protocol.limits import MAX_SPRITE_PX
from tileglide_protocol.manifest import WHITE, ClipKind, Flip, Manifest, Stance

_MIB = 2**20
# Bundled scenes use under a tenth of these.
_CUTOUT_CACHE_BYTES = 160 * _MIB
_TINT_CACHE_BYTES, _FIGURE_TINT_CACHE_BYTES = 160 * _MIB, 64 * _MIB
_MASK_CACHE_BYTES = 16 * _MIB
# What one frame may decode, cut and tint. Art beyond that is left out, so that a manifest of
# thousands of huge sprites can take neither all memory nor minutes.
_FRAME_BUDGET_BYTES = 576 * _MIB
# A placeholder needs no detail, and a hostile tile size must not make it large.
_LARGEST_PLACEHOLDER_PX = 512
_FACING_DOWN = 2
# In storeys: what is left of a near wall, and how high a sprite must rise to be cut at all.
_STUB_RISE, _TALL_RISE = 0.25, 0.75
# The cut face of a wall has this share of the wall's mean colour.
_CUT_FACE_LIGHT = 0.6


_NOTHING = Art(Surface((0, 0), pygame.SRCALPHA), 0, 0)


class Sprites:
    """The art of one region. Whatever is missing, broken or absurd becomes a placeholder."""

    def __init__(self, manifest: Manifest, images: Images, lens: Lens) -> None:
        self._manifest, self._images, self._lens = manifest, images, lens
        self._spent_bytes = 0
        self.outfits = Outfits(manifest)
        self._cutouts = Cache(self._cut, art_bytes, _CUTOUT_CACHE_BYTES)
        self.tints = Cache(self._tint, art_bytes, _TINT_CACHE_BYTES)
        """Art by subject and shade."""
        self._figure_tints = Cache(self._tint_figure, art_bytes, _FIGURE_TINT_CACHE_BYTES)
        self.masks = Cache(self._mask, _mask_bytes, _MASK_CACHE_BYTES)
        """The solid pixels of a subject."""

    @property
    def spent_bytes(self) -> int:
        """How much art this frame has prepared."""
        return self._spent_bytes

    def begin_frame(self) -> None:
        """Renews the budget."""
        self._spent_bytes = 0

    def cutout(self, subject: Subject) -> Art:
        """A subject with no tint, whose pixels may be read."""
        return self._cutouts[subject]

    def figure_tints(self, cels: NDArray[np.int64], shades: NDArray[np.int64]) -> list[Art]:
        """The art of many numbered cels, each in its shade."""
        return [*map(self._figure_tints.__getitem__, (cels << SHADE_BITS | shades).tolist())]

    def icon(self, figure: int, side: int) -> Surface:
        """A figure's first frame, facing down the screen, as large as fits a square."""
        art = self._cutouts[Cel(figure, ClipKind.IDLE, _FACING_DOWN, 0)].surface
        zoom = self._lens.figure_zoom
        times = side * zoom / max(*art.size, 1)  # of the sheet's own pixels
        if times >= 1:
            return pygame.transform.scale_by(art, floor(times) / zoom)
        return pygame.transform.smoothscale_by(art, times / zoom)

    def box(self, number: int) -> Rect:
        """Bounds a tile's sprite and its animation, around its foot point, without any decoding."""
        sprites = self._manifest.sprites
        shown = (number, *(frame.sprite for frame in sprites[number - 1].frames))
        boxes = [_zoomed(sprites[each - 1].target, self._lens.zoom) for each in shown]
        return boxes[0].unionall(boxes)

    def is_tall(self, number: int) -> bool:
        """Whether a tile's sprite is high enough to hide somebody who stands behind it."""
        manifest = self._manifest
        rise = -manifest.sprites[number - 1].target.y - manifest.tile_height / 2
        return rise >= _TALL_RISE * manifest.storey_px

    def _afford(self, cost_bytes: int) -> bool:
        self._spent_bytes += cost_bytes
        return self._spent_bytes <= _FRAME_BUDGET_BYTES

    def _tint(self, key: tuple[Subject, int]) -> Art:
        art = self._cutouts[key[0]]
        if not self._afford(art_bytes(art)):
            return _NOTHING
        return Art(shaded(art.surface, key[1], self._manifest.background), art.dx, art.dy)

    def _tint_figure(self, key: int) -> Art:
        return self._tint((cel_of(key >> SHADE_BITS), key % 2**SHADE_BITS))

    def _mask(self, subject: Subject) -> Mask:
        is_outfit = isinstance(subject, Cel) and subject.figure >= len(self._manifest.figures)
        # A tint may have made the whole figure faint.
        return pygame.mask.from_surface(self._cutouts[subject].surface, 16 if is_outfit else 127)

    def _cut(self, subject: Subject) -> Art:
        if isinstance(subject, int):
            return self._cut_tile(subject)
        return self._cut_stub(subject) if isinstance(subject, Stub) else self._cut_figure(subject)

    def _cut_stub(self, stub: Stub) -> Art:
        """A wall sliced level, as in an architect's section. This suits art of any shape."""
        whole, dx, dy = self._cutouts[stub.sprite]
        if not whole.width or not self._afford(3 * surface_bytes(whole)):
            return _NOTHING
        rise = self._lens.storey * (_STUB_RISE + (1 - _STUB_RISE) * stub.height / FULL)
        face = [(x - dx - 0.5, y - dy - rise) for x, y in self._lens.outline()]
        xs = [x for x, _ in face]
        middle = -dy - rise
        kept = Surface(whole.size, pygame.SRCALPHA)
        kept.fill("white", (min(xs), middle, max(xs) - min(xs) + 1.5, whole.height))
        surface, on_face = whole.copy(), Surface(whole.size, pygame.SRCALPHA)
        surface.blit(kept, special_flags=pygame.BLEND_RGBA_MULT)
        pygame.draw.polygon(on_face, "white", face)
        solid = self.masks[stub.sprite].overlap_mask(pygame.mask.from_surface(on_face), (0, 0))
        mean = pygame.transform.average_color(whole, consider_alpha=True)
        colour = [round(band * _CUT_FACE_LIGHT) for band in mean[:3]]
        return Art(solid.to_surface(surface, setcolor=colour, unsetcolor=None), dx, dy)

    def _cut_tile(self, number: int) -> Art:
        sprite = self._manifest.sprites[number - 1]
        box = _zoomed(sprite.target, self._lens.zoom)
        surface = self._source(sprite.image, Rect(sprite.source), box)
        if surface is None:
            return self._tile_placeholder(number, box)
        if sprite.flip:
            surface = _flipped(surface, sprite.flip)
        if sprite.tint != WHITE:
            multiply(surface, sprite.tint)
        return _fitted(surface, box)

    def _cut_figure(self, cel: Cel) -> Art:
        if cel.figure >= len(self._manifest.figures):
            art = self.outfits.bake(cel, self.cutout)
            return art if self._afford(art_bytes(art)) else _NOTHING
        figure = self._manifest.figures[cel.figure]
        clip = next((each for each in figure.clips if each.kind == cel.clip), None)
        if clip is None:  # it has no art for a fall, so it is laid on its side
            upright = self._cutouts[Cel(cel.figure, ClipKind.IDLE, cel.facing, 0)].surface
            lying = pygame.transform.rotate(upright, 90)
            return Art(lying, -lying.width // 2, -lying.height * 3 // 4)
        cell = Rect(clip.first)
        cell.move_ip(cel.frame * cell.width, cel.facing % clip.facings * cell.height)
        around_foot = wire.Rect(-figure.foot_x, -figure.foot_y, *cell.size)
        box = _zoomed(around_foot, self._lens.figure_zoom)
        surface = self._source(figure.image, cell, box)
        return self._figure_placeholder(cel.figure) if surface is None else _fitted(surface, box)

    def _source(self, number: int, source: Rect, box: Rect) -> Surface | None:
        if max(box.size) > MAX_SPRITE_PX:
            return None
        image = self._manifest.images[number]
        sheet = self._images.get(image.sha256, self._afford)
        if sheet is None or not sheet.get_rect().contains(source):
            return None
        cost_bytes = 4 * (source.width * source.height + box.width * box.height)
        return excerpt(sheet, source, image.colour_key) if self._afford(cost_bytes) else None

    def _tile_placeholder(self, number: int, box: Rect) -> Art:
        """The tile's floor in a colour of its own, raised to a block if it stands."""
        stance = self._manifest.sprites[number - 1].stance
        corners = self._lens.outline()
        half_x, half_y = (ceil(max(each)) for each in zip(*corners, strict=True))
        rise = 0 if stance is Stance.GROUND else min(max(-box.top - half_y, 0), 4 * half_y)
        whole = Rect(-half_x, -half_y - rise, 2 * half_x, 2 * half_y + rise)
        shown = whole.clip(box).clip(Rect(0, 0, 0, 0).inflate([_LARGEST_PLACEHOLDER_PX] * 2))
        if not shown or not self._afford(4 * shown.width * shown.height):
            return _NOTHING
        surface, colour = Surface(shown.size, pygame.SRCALPHA), _own_colour(number, 22, 38)
        top = [(x - shown.x, y - shown.y - rise) for x, y in corners]
        for (x, y), (end_x, end_y) in pairwise((*top, top[0])):
            side = (x, y), (end_x, end_y), (end_x, end_y + rise), (x, y + rise)
            pygame.draw.polygon(surface, colour.lerp("black", 0.3), side)
        pygame.draw.polygon(surface, colour, top)
        pygame.draw.polygon(surface, colour.lerp("black", 0.2), top, 1)
        return Art(surface, shown.x, shown.y)

    def _figure_placeholder(self, figure: int) -> Art:
        stature = self._manifest.figures[figure].stature_px * self._lens.figure_zoom
        height = min(max(round(stature), 6), _LARGEST_PLACEHOLDER_PX)
        surface = Surface((height // 2, height), pygame.SRCALPHA)
        for colour, width in ((_own_colour(figure, 70, 62), 0), (pygame.Color("black"), 1)):
            pygame.draw.rect(surface, colour, surface.get_rect(), width, height // 4)
        return Art(surface, -(height // 4), -height)


def _own_colour(number: int, saturation: int, lightness: int) -> pygame.Color:
    return pygame.Color.from_hsla(number * 47 % 360, saturation, lightness, 100)


def _zoomed(rect: wire.Rect, zoom: float) -> Rect:
    left, top = floor(rect.x * zoom), floor(rect.y * zoom)
    right, bottom = ceil((rect.x + rect.width) * zoom), ceil((rect.y + rect.height) * zoom)
    return Rect(left, top, right - left, bottom - top)


def _flipped(surface: Surface, flip: int) -> Surface:
    if flip & Flip.DIAGONAL:
        surface = pygame.transform.flip(pygame.transform.rotate(surface, 90), False, True)
    return pygame.transform.flip(surface, bool(flip & Flip.HORIZONTAL), bool(flip & Flip.VERTICAL))


def _fitted(surface: Surface, box: Rect) -> Art:
    """Scaled to a box, less its empty margins."""
    times = box.width // max(surface.width, 1)
    if box.size != (surface.width * times, surface.height * times):
        surface, times = pygame.transform.scale(surface, box.size), 1
    # Margins are slow to find, so a whole enlargement comes after that.
    used = surface.get_bounding_rect()
    fitted = pygame.transform.scale_by(surface.subsurface(used), times)
    return Art(fitted, box.x + used.x * times, box.y + used.y * times)


def _mask_bytes(mask: Mask) -> int:
    width, height = mask.get_size()
    return (width // 8 + 8) * height
