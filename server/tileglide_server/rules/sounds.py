"""What a game can play."""

import sys
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from tileglide_protocol import limits
from tileglide_server.rules import checks

# The first page of an Ogg file names its codec.
_FIRST_OGG_PAGE_BYTES = 128


class Sound:
    """A WAV or Ogg Vorbis file, whose path is relative to the file that names it."""

    def __init__(self, path: str | Path, volume: float = 1) -> None:
        self.file = checks.file_beside(sys._getframe(1), path)
        self.data, self.sha256 = _read(self.file, self.file.stat().st_mtime_ns)
        self.volume = checks.number("the volume", volume, 0, 1)

    def __repr__(self) -> str:
        return f"<Sound {self.name}>"

    @property
    def name(self) -> str:
        """Its file's name, without the ending."""
        return self.file.stem


@lru_cache(limits.MAX_SOUNDS)
def _read(file: Path, _changed_ns: int) -> tuple[bytes, bytes]:
    checks.whole(f"the size of {file.name}", file.stat().st_size, 1, limits.MAX_SOUND_BYTES)
    data = file.read_bytes()
    if not (data.startswith(b"OggS") or (data[:4], data[8:12]) == (b"RIFF", b"WAVE")):
        raise ValueError(f"{file.name} is neither a WAV nor an Ogg Vorbis file")
    if data.startswith(b"OggS") and b"\x01vorbis" not in data[:_FIRST_OGG_PAGE_BYTES]:
        raise ValueError(f"{file.name} is an Ogg file but not Vorbis, and a window cannot play it")
    return data, sha256(data).digest()
