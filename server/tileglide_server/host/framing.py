"""The one WebSocket frame that the host writes for itself, since it does so for every MAP.

A server's frames are not masked, and without extensions a whole frame depends on no state.
"""

_FINAL_BINARY = b"\x82"
_LONG = 126  # From this size on, the size follows in two bytes.
_SHORT_HEADERS = [_FINAL_BINARY + bytes([size]) for size in range(_LONG)]
_LONG_HEADER = _FINAL_BINARY + bytes([_LONG])


def binary_frame(message: bytes) -> bytes:
    """A message of under 64 KiB as one frame."""
    size = len(message)
    header = _SHORT_HEADERS[size] if size < _LONG else _LONG_HEADER + size.to_bytes(2)
    return header + message
