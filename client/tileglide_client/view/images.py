"""Decodes a server's images, which may be anything: a few bytes can declare gigabytes."""

import io

import pygame
from pygame import Rect, Surface

from tileglide_protocol.image_size import measure
from tileglide_protocol.limits import MAX_IMAGE_PIXELS
from tileglide_protocol.manifest import Colour


def decode(data: bytes) -> Surface | None:
    """An image, or None if it is broken, too large or of no known format."""
    size = measure(data)
    if size is None or size[0] * size[1] > MAX_IMAGE_PIXELS:
        return None
    try:
        return pygame.image.load(io.BytesIO(data))
    except pygame.error:
        return None


def excerpt(image: Surface, part: Rect, colour_key: Colour) -> Surface:
    """Part of an image in any pixel format, with an alpha channel in place of its colour key."""
    surface = Surface(part.size, pygame.SRCALPHA)
    surface.blit(image, (0, 0), part)
    if colour_key.alpha:
        with pygame.PixelArray(surface) as pixels:
            pixels.replace((*colour_key[:3], 255), (0, 0, 0, 0))
    return surface
