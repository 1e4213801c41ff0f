"""Indexed PNG files. pygame saves no alpha with a palette, and RGBA is several times larger."""

import struct
import zlib

import numpy as np

from art.palette import COLOURS, Pixels


def _chunk(tag: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + tag + body + struct.pack(">I", zlib.crc32(tag + body))


def encode(pixels: Pixels) -> bytes:
    """A PNG file of palette indices."""
    height, width = pixels.shape
    unfiltered_rows = np.pad(pixels, ((0, 0), (1, 0)))
    chunks = (
        (b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 3, 0, 0, 0)),
        (b"PLTE", COLOURS[:, :3].tobytes()),
        (b"tRNS", COLOURS[:, 3].tobytes()),
        (b"IDAT", zlib.compress(unfiltered_rows.tobytes(), 9)),
        (b"IEND", b""),
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(_chunk(*chunk) for chunk in chunks)
