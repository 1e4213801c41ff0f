"""Decodes a server's images, which may be anything: a few bytes can declare gigabytes."""

import io
import struct

import pygame
from pygame import Rect, Surface

from tileglide_protocol.limits import MAX_IMAGE_PIXELS
from tileglide_protocol.manifest import Colour

_JPEG_FRAME_MARKERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_GIF_EXTENSION, _GIF_PICTURE = b"!,"


def decode(data: bytes) -> Surface | None:
    """An image, or None if it is broken, too large or of no known format."""
    try:
        width, height = _declared_size(data)
        fits = 0 < width * height <= MAX_IMAGE_PIXELS
        return pygame.image.load(io.BytesIO(data)) if fits else None
    except (struct.error, IndexError, pygame.error):
        return None


def excerpt(image: Surface, part: Rect, colour_key: Colour) -> Surface:
    """Part of an image in any pixel format, with an alpha channel in place of its colour key."""
    surface = Surface(part.size, pygame.SRCALPHA)
    surface.blit(image, (0, 0), part)
    if colour_key.alpha:
        with pygame.PixelArray(surface) as pixels:
            pixels.replace((*colour_key[:3], 255), (0, 0, 0, 0))
    return surface


def _declared_size(data: bytes) -> tuple[int, ...]:
    """What a decoder would allocate. Formats that are not listed here are never decoded."""
    if data.startswith(b"\x89PNG\r\n\x1a\n") and data[12:16] == b"IHDR":
        return struct.unpack_from(">II", data, 16)
    if data.startswith(b"\xff\xd8\xff"):
        return _jpeg_size(data)
    if data.startswith((b"GIF87a", b"GIF89a")):
        return _gif_size(data)
    if data.startswith(b"BM"):
        return tuple(map(abs, struct.unpack_from("<HH" if data[14] == 12 else "<ii", data, 18)))
    return _webp_size(data) if data.startswith(b"RIFF") else (0, 0)


def _jpeg_size(data: bytes) -> tuple[int, ...]:
    at = 2
    while data[at] == 0xFF and data[at + 1] >= 0xC0 and not 0xD0 <= data[at + 1] <= 0xDA:
        if data[at + 1] in _JPEG_FRAME_MARKERS:
            return struct.unpack_from(">HH", data, at + 5)
        at += 1 if data[at + 1] == 0xFF else 2 + int.from_bytes(data[at + 2 : at + 4])
    return 0, 0


def _gif_size(data: bytes) -> tuple[int, ...]:
    """That of the first picture, which may exceed the one in the header."""
    at = 13 + (3 << (data[10] & 7) + 1 if data[10] & 0x80 else 0)
    while data[at] == _GIF_EXTENSION:
        at += 2
        while data[at]:
            at += data[at] + 1
        at += 1
    return struct.unpack_from("<HH", data, at + 5) if data[at] == _GIF_PICTURE else (0, 0)


def _webp_size(data: bytes) -> tuple[int, ...]:
    match data[8:16]:
        case b"WEBPVP8 ":
            return tuple(side & 0x3FFF for side in struct.unpack_from("<HH", data, 26))
        case b"WEBPVP8L":
            bits = int.from_bytes(data[21:25], "little")
            return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
        case b"WEBPVP8X":
            return tuple(int.from_bytes(data[at : at + 3], "little") + 1 for at in (24, 27))
    return 0, 0
