"""Decodes a tile layer's cells, in every encoding and compression that Tiled writes.

The layer's size says how many bytes to expect, so decompression stops one byte after that,
however much more the stream would give.
"""

import base64
import re
import sys
import zlib

import numpy as np
from numpy.typing import NDArray

from tileglide_server.maps.errors import quoted
from tileglide_server.maps.read.nodes import TiledNode

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_BYTES_PER_CELL = 4
_LARGEST_GID = 2**32 - 1
_NOT_CSV = re.compile(r"[^0-9, \t\r\n]")
# Makes zlib accept a gzip header as well as its own.
_EITHER_HEADER = zlib.MAX_WBITS | 32


def decode_cells(layer: TiledNode, block: TiledNode, width: int, height: int) -> NDArray[np.uint32]:
    """The global tile IDs, with their flip bits, of a whole layer or of one chunk of it."""
    data = block.record.get("data")
    encoding = layer.text("encoding", "csv").casefold()
    count = width * height
    if isinstance(data, list):
        cells = _from_list(layer, data)
    elif not isinstance(data, str):
        raise layer.error("it has no tile data")
    elif not data.strip():
        cells = np.zeros(count, np.uint32)
    elif encoding == "base64":
        cells = _from_base64(layer, data, count)
    elif encoding == "csv":
        cells = _from_csv(layer, data)
    else:
        raise layer.error(f"unknown encoding {quoted(encoding)}")
    if cells.size != count:
        raise layer.error(f"it has {cells.size:,} tiles, but {width}×{height} needs {count:,}")
    return cells.reshape(height, width)


def _from_list(layer: TiledNode, data: list[object]) -> NDArray[np.uint32]:
    if not set(map(type, data)) <= {int, float, str}:
        raise layer.error("its tile data holds something that is not a number")
    try:
        return _checked(layer, np.array(data, np.float64))
    except (ValueError, OverflowError):
        raise layer.error("its tile data holds something that is not a tile ID") from None


def _from_csv(layer: TiledNode, data: str) -> NDArray[np.uint32]:
    if stray := _NOT_CSV.search(data):
        raise layer.error(f"its tile data holds {quoted(stray[0])} where a number should be")
    spaced = data.replace(",", " ").strip()
    # A number too long for 64 bits comes out as the largest, and is refused with the rest.
    return _checked(layer, np.fromstring(spaced, np.int64, sep=" "))


def _checked(layer: TiledNode, numbers: NDArray[np.float64 | np.int64]) -> NDArray[np.uint32]:
    valid = (numbers >= 0) & (numbers <= _LARGEST_GID) & (numbers == np.floor(numbers))
    if not valid.all():
        raise layer.error(f"its tile data holds {numbers[valid.argmin()]:g}, not a tile ID")
    return numbers.astype(np.uint32)


def _from_base64(layer: TiledNode, data: str, count: int) -> NDArray[np.uint32]:
    try:
        packed = base64.b64decode("".join(data.split()), validate=True)
    except ValueError:
        raise layer.error("its tile data is not valid base64") from None
    size = count * _BYTES_PER_CELL
    raw = _decompress(layer, packed, size + 1)
    if len(raw) != size:
        amount = "more" if len(raw) > size else "less"
        raise layer.error(f"its tile data unpacks to {amount} than its {count:,} tiles need")
    return np.frombuffer(raw, "<u4").astype(np.uint32, copy=False)


def _decompress(layer: TiledNode, packed: bytes, most_bytes: int) -> bytes:
    compression = layer.text("compression").casefold()
    try:
        if compression in ("zlib", "gzip"):
            return zlib.decompressobj(_EITHER_HEADER).decompress(packed, most_bytes)
        if compression == "zstd":
            return zstd.ZstdDecompressor().decompress(packed, most_bytes)
    except (zlib.error, zstd.ZstdError):
        raise layer.error(f"its {compression} data is damaged") from None
    if compression:
        raise layer.error(f"unknown compression {quoted(compression)}")
    return packed
