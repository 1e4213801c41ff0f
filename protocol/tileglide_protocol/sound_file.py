"""Which sound files a server may offer, and so which a client must be able to play."""

import struct


def declared_seconds(data: bytes) -> float:
    """A sound's length, by its headers. Raises ValueError unless it is WAV or Ogg Vorbis."""
    try:
        if data.startswith(b"RIFF"):
            channels, rate, bits = struct.unpack_from("<HI6xH", data, data.index(b"fmt ") + 10)
            return float(8 * len(data) / (channels * rate * bits))
        (rate,) = struct.unpack_from("<I", data, data.index(b"\x01vorbis") + 12)
        (samples,) = struct.unpack_from("<Q", data, data.rindex(b"OggS") + 6)
        return float(samples / rate)
    except (ValueError, ZeroDivisionError, struct.error):
        raise ValueError("the sound is not a WAV or Ogg Vorbis file") from None
