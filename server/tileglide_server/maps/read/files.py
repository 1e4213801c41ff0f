"""Finds and reads the files that a map names.

A map saved on one system is often opened on another, so a reference may have backslashes, another
letter case, or accents composed another way. It may also point into folders that only its author
has. The exact path is tried first, then ever shorter tails of it beside the file that refers to it.
"""

import os
import stat
import unicodedata
from contextlib import suppress
from pathlib import Path

from tileglide_server.maps.errors import MapError

# The longest path that common systems allow.
_MAX_REFERENCE_CHARACTERS = 4096
# How many of a lost file's folders are looked for beside the map.
_TAIL_PARTS = 4


class FileFinder:
    """Resolves references, listing each folder at most once."""

    def __init__(self) -> None:
        self.found: dict[Path, None] = {}  # in the order first found
        self._listings: dict[Path, dict[str, str]] = {}

    def find(self, reference: str, referrer: Path) -> Path | None:
        """The regular file that `reference`, written in the file `referrer`, means."""
        if len(reference) > _MAX_REFERENCE_CHARACTERS or "\0" in reference:
            return None
        reference = reference.strip().replace("\\", "/")
        parts = [part for part in reference.split("/") if part not in ("", ".")]
        folder = referrer.parent
        routes = [(folder, parts[-count:]) for count in range(_TAIL_PARTS, 0, -1)]
        # Merely looking at //host/share makes Windows contact that host.
        if not reference.startswith("//"):
            anchor = Path(reference).anchor
            steps = [part for part in Path(reference).parts if part != anchor]
            routes.insert(0, (folder / anchor, steps))
        for origin, steps in routes:
            with suppress(OSError, ValueError):
                if (found := self._walk(origin, steps)).is_file():
                    self.found[Path(os.path.realpath(found))] = None
                    return found
        return None

    def _walk(self, path: Path, steps: list[str]) -> Path:
        for step in steps:
            if not (path / step).exists():
                step = self._listing(path).get(_folded(step), step)
            path /= step
        return path

    def _listing(self, folder: Path) -> dict[str, str]:
        if folder not in self._listings:
            names = sorted(entry.name for entry in folder.iterdir())
            self._listings[folder] = {_folded(name): name for name in names}
        return self._listings[folder]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def identity(path: Path) -> str:
    """The same for every spelling of a path."""
    return os.path.normcase(os.path.realpath(path))


def read_bytes(path: Path, limit: int) -> bytes:
    """A regular file's content. A device or a pipe could be endless, or never answer."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise MapError(path, "a folder, not a file" if path.is_dir() else "not a regular file")
        if status.st_size > limit:
            raise MapError(path, f"too large: over the limit of {limit // 2**20} MiB")
        with path.open("rb") as file:
            return file.read(status.st_size)
    except FileNotFoundError:
        raise MapError(path, "no such file") from None
    except OSError as error:
        raise MapError(path, f"cannot be read: {error.strerror}") from None
    except ValueError:
        raise MapError(path, "not a possible file name") from None
