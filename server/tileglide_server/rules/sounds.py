"""What a game can play."""

import sys
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from tileglide_protocol import limits
from tileglide_protocol.extensions import FULL_VOLUME
from tileglide_server.rules import checks


class Sound:
    """A WAV or Ogg Vorbis file, whose path is relative to the file that names it."""

    def __init__(self, path: str | Path, volume: float = 1) -> None:
        self._file = checks.file_beside(sys._getframe(1), path)
        self._data, self._sha256 = _read(self._file, self._file.stat().st_mtime_ns)
        self._volume = round(checks.number("the volume", volume, 0, 1) * FULL_VOLUME)

    def __repr__(self) -> str:
        return f"<Sound {self.name}>"

    @property
    def name(self) -> str:
        """Its file's, without the ending."""
        return self._file.stem


@lru_cache(limits.MAX_SOUNDS)
def _read(file: Path, _changed_ns: int) -> tuple[bytes, bytes]:
    checks.whole(f"the size of {file.name}", file.stat().st_size, 1, limits.MAX_SOUND_BYTES)
    data = file.read_bytes()
    if not (data.startswith(b"OggS") or (data[:4], data[8:12]) == (b"RIFF", b"WAVE")):
        raise ValueError(f"{file.name} is neither a WAV nor an Ogg Vorbis file")
    return data, sha256(data).digest()
