"""Light, fog and opacity, rounded to so few levels that tinted sprites can be cached."""

import numpy as np
import pygame
from pygame import Surface

from tileglide_protocol.manifest import Colour

FULL = 15
# From the lowest up: four each of opacity, clarity and light, then a wash.
SHADE_BITS = 16

# Darkness is cool and lamplight is warm. Full light changes nothing.
_LIGHT_RAMP = {
    0: (22, 24, 48),
    60: (74, 78, 124),
    120: (150, 128, 142),
    180: (230, 186, 156),
    240: (255, 228, 184),
    255: (255, 255, 255),
}
LIGHT_COLOURS = np.stack(
    [
        np.interp(range(256), list(_LIGHT_RAMP), band)
        for band in np.array([*_LIGHT_RAMP.values()]).T
    ],
    axis=1,
).astype(np.uint8)


def shade(light: int, clarity: int = FULL, opacity: int = FULL) -> int:
    """Packs a light from 0 to 255 with two levels up to FULL. No clarity is all background."""
    return (light + 8) // 17 << 8 | clarity << 4 | opacity


PLAIN = shade(255)

# A wash is added to a shade: a colour that the art turns toward, by up to `WASH_LEVELS`.
WASH_LEVELS = 4
WHITE_WASH, RED_WASH = range(2)
_WASHES = (255, 255, 255), (255, 70, 60)


def wash(colour: int, strength: float) -> int:
    """What to add to a shade, for a strength from 0 to 1."""
    return (colour << 3 | round(strength * WASH_LEVELS)) << 12


def shaded(source: Surface, packed: int, background: Colour) -> Surface:
    """A tinted copy, run-length encoded: that triples the speed of a blit."""
    surface = source.copy()
    if packed != PLAIN:
        light, clarity, opacity = packed >> 8 & FULL, (packed >> 4 & FULL) / FULL, packed & FULL
        red, green, blue = (round(band * clarity) for band in LIGHT_COLOURS[light * 17].tolist())
        multiply(surface, (red, green, blue, opacity * 17))
        if clarity < 1:
            red, green, blue = (round(band * (1 - clarity)) for band in background[:3])
            surface.fill((red, green, blue, 0), special_flags=pygame.BLEND_RGBA_ADD)
        if share := (packed >> 12 & 7) / WASH_LEVELS:
            kept = round(255 * (1 - share))
            multiply(surface, (kept, kept, kept, 255))
            added = [round(band * share) for band in _WASHES[packed >> 15]]
            surface.fill((*added, 0), special_flags=pygame.BLEND_RGBA_ADD)
    surface.set_alpha(255, pygame.RLEACCEL)
    return surface


def multiply(surface: Surface, colour: tuple[int, int, int, int]) -> None:
    """Multiplies a colour and an opacity in."""
    surface.fill(colour, special_flags=pygame.BLEND_RGBA_MULT)


def radial(size: tuple[int, int], colour: tuple[int, ...], core: float) -> Surface:
    """An ellipse that has the colour's alpha out to `core` of its radius, then fades away."""
    across, down = (np.linspace(-1, 1, side, dtype=np.float32) for side in size)
    fade = np.clip((1 - np.hypot(across[:, None], down)) / (1 - core), 0, 1)
    surface = Surface(size, pygame.SRCALPHA)
    surface.fill(colour)
    pygame.surfarray.pixels_alpha(surface)[:] = colour[3] * fade * fade * (3 - 2 * fade)
    return surface
