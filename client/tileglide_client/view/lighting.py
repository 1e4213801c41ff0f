"""Multiplies the view's light into the world, but for a pool round each source of light."""

import numpy as np
import pygame
from pygame import Surface

from tileglide_client.view.lens import Lens
from tileglide_client.view.picture import Picture
from tileglide_client.view.shades import LIGHT_COLOURS, radial
from tileglide_protocol.manifest import WHITE

_POOL_TILES = 3.5
_POOL_LIGHT = 240
_LARGEST_POOL_PX = 1024
# Each pool is a large blit, so in a storm of glowing shots only this many have one.
_MOST_POOLS = 16


class Lighting:
    """It costs nothing in full daylight. A light that fades needs no sprite tinted again."""

    def __init__(self, lens: Lens) -> None:
        self._lens = lens
        self._pool: Surface | None = None
        self._light_map = Surface((0, 0))

    def draw(self, surface: Surface, picture: Picture) -> None:
        """Darkens a finished picture of the world. The hero and each glowing figure keep a pool."""
        frame, crowd = picture.frame, picture.crowd
        if frame.view.light[:3] == WHITE[:3]:
            return
        if self._light_map.size != surface.size:
            self._light_map = Surface(surface.size, depth=32)
        pool = self._pool = self._pool or self._make_pool()
        # A fill with a blend flag takes ten times as long as this fill and blit.
        self._light_map.fill(frame.view.light[:3])
        lit = np.flatnonzero(crowd.glowing | (crowd.ids == frame.hero.identity.entity_id))
        lit = lit[np.argsort(crowd.ids[lit] != frame.hero.identity.entity_id, kind="stable")]
        for at in lit[:_MOST_POOLS].tolist():
            stature = frame.manifest.figures[crowd.actors[at].look.figure].stature_px
            middle = (
                crowd.xs.item(at),
                crowd.ys.item(at) - round(stature * self._lens.figure_zoom / 3),
            )
            self._light_map.blit(pool, pool.get_rect(center=middle), None, pygame.BLEND_RGB_MAX)
        surface.blit(self._light_map, special_flags=pygame.BLEND_RGB_MULT)

    def _make_pool(self) -> Surface:
        sides = self._lens.tile_width, self._lens.tile_height
        stretch = 2 * _POOL_TILES * (1.4 if self._lens.isometric else 1)
        width, height = (min(max(round(side * stretch), 1), _LARGEST_POOL_PX) for side in sides)
        pool = Surface((width, height), depth=32)
        pool.blit(radial((width, height), (*LIGHT_COLOURS[_POOL_LIGHT].tolist(), 255), 0.15))
        return pool
