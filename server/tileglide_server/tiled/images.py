"""Reads the images that a map draws, without decoding them.

What is read here is served to anyone who joins, and a map may name any path. So a file counts only
if its header is an image's. The header also gives the size, which old maps leave out.
"""

import base64
import hashlib
import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass

from tileglide_protocol.limits import MAX_IMAGE_BYTES, MAX_IMAGE_PIXELS, MAX_TOTAL_IMAGE_BYTES
from tileglide_protocol.manifest import MISSING_IMAGE
from tileglide_server.tiled.document import ImageSource
from tileglide_server.tiled.errors import MapError
from tileglide_server.tiled.files import FileFinder, identity, read_bytes

Size = tuple[int, int]

# The manifest's rectangles have 16 bits.
_MAX_SIDE_PX = 32_767
_JPEG_FRAME_MARKERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_BMP_HEADER_SIZES = frozenset({40, 52, 56, 64, 108, 124})


@dataclass(frozen=True, slots=True)
class ImageFile:
    """An image's hash and true size, or else the reason why it has none."""

    sha256: bytes = MISSING_IMAGE
    size: Size | None = None
    problem: str = ""


class ImageStore:
    """Every image read so far, each once."""

    def __init__(self, finder: FileFinder) -> None:
        self.contents: dict[bytes, bytes] = {}
        self._finder = finder
        self._by_source: dict[ImageSource, ImageFile] = {}
        self._by_path: dict[str, ImageFile] = {}
        self._total_bytes = 0

    def open(self, source: ImageSource) -> ImageFile:
        """Never fails: a map is worth playing with placeholders."""
        if source not in self._by_source:
            self._by_source[source] = self._read(source)
        return self._by_source[source]

    def size(self, source: ImageSource) -> Size:
        """The true size, or else the declared one, which may be 0."""
        return self.open(source).size or (source.width, source.height)

    def _read(self, source: ImageSource) -> ImageFile:
        if source.embedded:
            try:
                return self._keep(base64.b64decode(source.embedded))
            except ValueError:
                return ImageFile(problem="not valid base64")
        # Stardew Valley's maps leave out the suffix.
        guesses = (source.reference, f"{source.reference}.png")
        paths = (self._finder.find(guess, source.referrer) for guess in guesses)
        if (path := next(filter(None, paths), None)) is None:
            return ImageFile(problem="not found")
        if (key := identity(path)) not in self._by_path:
            try:
                self._by_path[key] = self._keep(read_bytes(path, MAX_IMAGE_BYTES))
            except MapError as error:
                self._by_path[key] = ImageFile(problem=error.cause)
        return self._by_path[key]

    def _keep(self, content: bytes) -> ImageFile:
        if (size := measure(content)) is None:
            return ImageFile(problem="not a whole PNG, JPEG, GIF, BMP or WebP image")
        if size[0] * size[1] > MAX_IMAGE_PIXELS or max(size) > _MAX_SIDE_PX:
            return ImageFile(problem=f"too large at {size[0]}×{size[1]} pixels")
        sha256 = hashlib.sha256(content).digest()
        if sha256 not in self.contents:
            if len(content) > min(MAX_IMAGE_BYTES, MAX_TOTAL_IMAGE_BYTES - self._total_bytes):
                return ImageFile(size=size, problem="over the limit on bytes of images")
            self.contents[sha256] = content
            self._total_bytes += len(content)
        return ImageFile(sha256, size)


def measure(content: bytes) -> Size | None:
    """An image's width and height, or None if it is no image."""
    for signature, read_size in _FORMATS.items():
        if content.startswith(signature):
            try:
                size = read_size(content)
            except struct.error:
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
        if lead != 0xFF:
            return None
        if marker in _JPEG_FRAME_MARKERS:
            height, width = _pair(">HH", content, offset + 5)
            return width, height
        offset += 1 if marker == 0xFF else 2 + length


def _gif_size(content: bytes) -> Size | None:
    return _pair("<HH", content, 6)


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
