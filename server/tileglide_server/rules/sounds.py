"""What a game can play."""

import sys
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from tileglide_protocol import limits
from tileglide_protocol.sound_file import declared_seconds
from tileglide_server.rules import checks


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
    try:
        seconds = declared_seconds(data)
    except ValueError:
        raise ValueError(f"{file.name} is neither a WAV nor an Ogg Vorbis file") from None
    checks.number(f"the length of {file.name} in seconds", seconds, 0, limits.MAX_SOUND_SECONDS)
    return data, sha256(data).digest()
