"""Reads the images that a map draws, without decoding them.

What is read here is served to anyone who joins, and a map may name any path. So a file counts only
if its header is an image's, and a guessed file only if it also has the size that the map declares.
The header gives the size, which old maps leave out.
"""

import base64
import hashlib
import io
import warnings
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from tileglide_protocol.limits import MAX_IMAGE_BYTES, MAX_IMAGE_PIXELS, MAX_TOTAL_IMAGE_BYTES
from tileglide_protocol.manifest import MISSING_IMAGE
from tileglide_server.maps.errors import MapError, quoted
from tileglide_server.maps.read.document import ImageSource
from tileglide_server.maps.read.files import FileFinder, identity, read_bytes

# The manifest's rectangles have 16 bits.
_MAX_SIDE_PX = 32_767
# What every client can draw.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP")

Size = tuple[int, int]


def measure(content: bytes) -> Size | None:
    """An image's width and height, or None if it is no image or its checksums are wrong."""
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(content), formats=_FORMATS)
            image.verify()
    except (OSError, SyntaxError, ValueError, IndexError, Image.DecompressionBombError):
        return None
    return image.size


@dataclass(frozen=True, slots=True)
class MapImage:
    """An image's hash and true size, or else the reason why it has none."""

    sha256: bytes = MISSING_IMAGE
    size: Size | None = None
    problem: str = ""


class ImageStore:
    """Every image read so far, each once."""

    def __init__(self, finder: FileFinder) -> None:
        self.contents: dict[bytes, bytes] = {}
        self._finder = finder
        self._by_source: dict[ImageSource, MapImage] = {}
        self._by_path: dict[str, MapImage] = {}
        self._total_bytes = 0

    def open(self, source: ImageSource) -> MapImage:
        """Never fails: a map is worth playing with placeholders."""
        if source not in self._by_source:
            self._by_source[source] = self._read(source)
        return self._by_source[source]

    def size(self, source: ImageSource) -> Size:
        """The true size, or else the declared one, which may be 0."""
        return self.open(source).size or (source.width, source.height)

    def _read(self, source: ImageSource) -> MapImage:
        if source.embedded:
            try:
                return self._keep(base64.b64decode(source.embedded))
            except ValueError:
                return MapImage(problem="not valid base64")
        # Stardew Valley's maps leave out the suffix.
        spellings = (source.reference, f"{source.reference}.png")
        files = (self._finder.locate(each, source.referrer) for each in spellings)
        if (found := next(filter(None, files), None)) is None:
            return MapImage(problem="not found")
        image = self._read_file(self._finder.note(found.path))
        if found.is_a_guess and image.size:
            width, height = image.size
            if source.width not in (0, width) or source.height not in (0, height):
                problem = f"not found; {quoted(found.path)} has another size, {width}×{height}"
                return MapImage(problem=problem)
            self._finder.guesses[source.reference] = found.path
        return image

    def _read_file(self, path: Path) -> MapImage:
        if (key := identity(path)) not in self._by_path:
            try:
                self._by_path[key] = self._keep(read_bytes(path, MAX_IMAGE_BYTES))
            except MapError as error:
                self._by_path[key] = MapImage(problem=error.cause)
        return self._by_path[key]

    def _keep(self, content: bytes) -> MapImage:
        if (size := measure(content)) is None:
            return MapImage(problem="not a whole PNG, JPEG, GIF, BMP or WebP image")
        if size[0] * size[1] > MAX_IMAGE_PIXELS or max(size) > _MAX_SIDE_PX:
            return MapImage(problem=f"too large at {size[0]}×{size[1]} pixels")
        sha256 = hashlib.sha256(content).digest()
        if sha256 not in self.contents:
            if len(content) > min(MAX_IMAGE_BYTES, MAX_TOTAL_IMAGE_BYTES - self._total_bytes):
                return MapImage(size=size, problem="over the limit on bytes of images")
            self.contents[sha256] = content
            self._total_bytes += len(content)
        return MapImage(sha256, size)
