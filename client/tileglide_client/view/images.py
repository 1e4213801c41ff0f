"""Decodes a server's images, which may be anything: a few bytes can declare gigabytes."""

import io
import warnings
from collections.abc import Callable

import PIL.Image
import pygame
from pygame import Rect, Surface

from tileglide_client.assets import Assets
from tileglide_client.view.cache import Cache, surface_bytes
from tileglide_protocol.limits import MAX_IMAGE_PIXELS
from tileglide_protocol.manifest import Colour

# Each generation of the cache can hold the largest image that a server may send.
_CACHE_BYTES = 2 * (4 * MAX_IMAGE_PIXELS + 2**20)
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP")


class Images:
    """Outlives zooms and regions, since decoding is the dearest part of a first frame."""

    def __init__(self, assets: Assets) -> None:
        self._assets = assets
        self._decoded = Cache(decode, _image_bytes, _CACHE_BYTES)

    def get(self, sha256: bytes, afford: Callable[[int], bool]) -> Surface | None:
        """An image, if it is here and sound. `afford` is told what decoding costs, in bytes."""
        data = self._assets.get(sha256)
        if data is None:
            return None
        if data in self._decoded:
            return self._decoded[data]
        if not afford(len(data)):
            return None
        if (image := self._decoded[data]) is None:
            self._assets.fail(sha256, "the image is broken, too large or of no known format")
        afford(_image_bytes(image))
        return image


def _image_bytes(image: Surface | None) -> int:
    return 0 if image is None else surface_bytes(image)


def decode(data: bytes) -> Surface | None:
    """An image, or None if it is broken, too large or of no known format."""
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow has a size limit of its own
            width, height = PIL.Image.open(io.BytesIO(data), formats=_FORMATS).size
        return pygame.image.load(io.BytesIO(data)) if width * height <= MAX_IMAGE_PIXELS else None
    except (pygame.error, OSError, ValueError, PIL.Image.DecompressionBombError):
        return None


def excerpt(image: Surface, part: Rect, colour_key: Colour) -> Surface:
    """Part of an image in any pixel format, with an alpha channel in place of its colour key."""
    surface = Surface(part.size, pygame.SRCALPHA)
    surface.blit(image, (0, 0), part)
    if colour_key.alpha:
        with pygame.PixelArray(surface) as pixels:
            pixels.replace((*colour_key[:3], 255), (0, 0, 0, 0))
    return surface
