"""An image's size, from its header alone. A few bytes can declare gigabytes of pixels.

A server serves only what this accepts, and a client decodes nothing else.
"""

import struct
import zlib
from collections.abc import Callable

Size = tuple[int, int]

_JPEG_FRAME_MARKERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_BMP_HEADER_SIZES = frozenset({40, 52, 56, 64, 108, 124})
_GIF_EXTENSION, _GIF_PICTURE = b"!,"


def measure(content: bytes) -> Size | None:
    """An image's width and height, or None if it is no image."""
    for signature, read_size in _FORMATS.items():
        if content.startswith(signature):
            try:
                size = read_size(content)
            except (struct.error, IndexError):
                return None
            return size if size and min(size) > 0 else None
    return None


def _pair(layout: str, content: bytes, offset: int) -> Size:
    first, second = struct.unpack_from(layout, content, offset)
    return first, second


def _png_size(content: bytes) -> Size | None:
    # Checksums catch a cut download, or line endings converted by version control.
    offset, kind = 8, b""
    while kind != b"IEND":
        length, kind = struct.unpack_from(">I4s", content, offset)
        end = offset + 8 + length
        (checksum,) = struct.unpack_from(">I", content, end)
        # Decoders forgive damage to a chunk whose name starts in lower case.
        if kind[:1].isupper() and checksum != zlib.crc32(content[offset + 4 : end]):
            return None
        if not kind.isalpha():
            return None
        offset = end + 4
    return _pair(">II", content, 16) if content[12:16] == b"IHDR" else None


def _jpeg_size(content: bytes) -> Size | None:
    offset = 2
    while True:
        lead, marker, length = struct.unpack_from(">BBH", content, offset)
        # After a marker with no length, a decoder could find another frame than this does.
        if lead != 0xFF or marker < 0xC0 or 0xD0 <= marker <= 0xDA:
            return None
        if marker in _JPEG_FRAME_MARKERS:
            height, width = _pair(">HH", content, offset + 5)
            return width, height
        offset += 1 if marker == 0xFF else 2 + length


def _gif_size(content: bytes) -> Size | None:
    """That of the first picture, which decoders go by. It may exceed the one in the header."""
    offset = 13 + (3 << (content[10] & 7) + 1 if content[10] & 0x80 else 0)
    while content[offset] == _GIF_EXTENSION:
        offset += 2
        while content[offset]:
            offset += content[offset] + 1
        offset += 1
    return _pair("<HH", content, offset + 5) if content[offset] == _GIF_PICTURE else None


def _bmp_size(content: bytes) -> Size | None:
    (header_size,) = struct.unpack_from("<I", content, 14)
    if header_size == 12:
        return _pair("<HH", content, 18)
    width, height = _pair("<ii", content, 18)
    return (width, abs(height)) if header_size in _BMP_HEADER_SIZES else None


def _webp_size(content: bytes) -> Size | None:
    match content[8:16]:
        case b"WEBPVP8 ":
            width, height = _pair("<HH", content, 26)
            return width & 0x3FFF, height & 0x3FFF
        case b"WEBPVP8L":
            (bits,) = struct.unpack_from("<I", content, 21)
            return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
        case b"WEBPVP8X":
            sides = struct.unpack_from("3s3s", content, 24)
            return int.from_bytes(sides[0], "little") + 1, int.from_bytes(sides[1], "little") + 1
    return None


_FORMATS: dict[bytes, Callable[[bytes], Size | None]] = {
    b"\x89PNG\r\n\x1a\n": _png_size,
    b"\xff\xd8\xff": _jpeg_size,
    b"GIF87a": _gif_size,
    b"GIF89a": _gif_size,
    b"BM": _bmp_size,
    b"RIFF": _webp_size,
}
