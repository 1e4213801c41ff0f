"""Thins the scenery in front of the hero, in a soft circle, once it hides most of the hero."""

from collections.abc import Iterator
from contextlib import contextmanager

import pygame
from pygame import Mask, Rect, Surface

from tileglide_client.view.lens import Lens
from tileglide_client.view.picture import Picture
from tileglide_client.view.shades import multiply, radial

# In a figure's pixels: the part of the hero that matters, and the circle's diameter.
_BODY = (10, 24)
_DIAMETER = 76
_LARGEST_ZOOM = 8
# It starts to open when this share of the hero is hidden, and is fully open when all is.
_TOLERATED = 0.55
# Enough of the scenery stays to show that the hero is behind it.
_OPACITY = 190


class Peephole:
    """It depends on the hero's position alone, so it opens as smoothly as the hero moves."""

    def __init__(self, lens: Lens) -> None:
        zoom = min(lens.figure_zoom, _LARGEST_ZOOM)
        self._body = max(round(_BODY[0] * zoom), 1), max(round(_BODY[1] * zoom), 1)
        side = round(_DIAMETER * zoom)
        self._circle = radial((side, side), (255, 255, 255, _OPACITY), 0.5)

    @contextmanager
    def kept_open(self, surface: Surface, picture: Picture) -> Iterator[None]:
        """Lets what is on a surface now show through whatever is drawn in the meantime."""
        hero = picture.frame.hero
        body = Rect((0, 0), self._body)
        body.midbottom = picture.camera.foot_of(hero)
        opening = (self._hidden_share(body, picture) - _TOLERATED) / (1 - _TOLERATED)
        if opening <= 0:
            yield
            return
        area = self._circle.get_rect(center=body.center)
        kept = Surface(area.size, pygame.SRCALPHA)
        kept.blit(surface, (0, 0), area)
        kept.blit(self._circle, (0, 0), special_flags=pygame.BLEND_RGBA_MULT)
        multiply(kept, (255, 255, 255, round(255 * opening)))
        yield
        surface.blit(kept, area)

    def _hidden_share(self, body: Rect, picture: Picture) -> float:
        vicinity, hidden = picture.landscape.vicinity, Mask(body.size)
        key = vicinity.order.of_actor(picture.frame.hero, vicinity.platforms)
        for _, mask, (left, top) in picture.covering(body, key):
            hidden.draw(mask, (left - body.x, top - body.y))
        return hidden.count() / (body.width * body.height)
