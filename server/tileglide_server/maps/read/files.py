"""Finds and reads the files that a map names.

A map saved on one system is often opened on another, so a reference may have backslashes, another
letter case, or accents composed another way. It may also point into folders that only its author
has. The exact path is tried first. Then the finder guesses, with ever shorter tails of the path
from the folders around the file that refers to it. Images are sent to every player, so a guess
must lie within the map's project, and it is reported.
"""

import os
import re
import stat
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

from tileglide_server.maps.errors import MapError

# The longest path that common systems allow.
_MAX_REFERENCE_CHARACTERS = 4096
# How many of a lost file's folders are looked for near the map.
_TAIL_PARTS = 4
# How far up a project, a world or a lost file is looked for.
_FOLDERS_ABOVE = 4
# A folder with more folders than this in it is no game's.
_MAX_SIBLINGS = 200
# A path that only its author has: absolute, or climbing up to a home folder.
_AUTHORS_OWN = re.compile(
    r"/|[a-z]:/|file:/|(\.\./)+(users|home|desktop|documents|downloads)/", re.I
)
# The nearest folder with one of these files is a project.
_PROJECT_FILES = re.compile(r"rules\.py|.*\.tiled-project")
# Without such a file, the project is the folder that holds the map's folders of these names.
_INNER_FOLDERS = re.compile(
    r"(tile)?maps?|levels?|worlds?|rooms|areas|zones|stages|scenes|tiled|tmx|data|assets|resources"
)
# A folder that has one of these names, or that holds one, is a person's and not a project.
_PERSONAL_FOLDERS = frozenset({"desktop", "documents", "downloads", "pictures"})


class FoundFile(NamedTuple):
    """The file that a reference means."""

    path: Path
    is_a_guess: bool  # it is not where the reference says


class FileFinder:
    """Resolves the references of one world, listing each folder at most once."""

    def __init__(self, first_map: Path) -> None:
        self.found: dict[Path, None] = {}  # in the order first found
        self.guesses: dict[str, Path] = {}  # by the reference that each stands in for
        self._listings: dict[Path, dict[str, str]] = {}
        self._first_map = first_map

    def find(self, reference: str, referrer: Path) -> Path | None:
        """The file that a reference means. It is noted, since it is about to be read."""
        path = self.search(reference, referrer)
        return path and self.note(path)

    def note(self, path: Path) -> Path:
        """Adds a file to those that the world is made from."""
        self.found[Path(os.path.realpath(path))] = None
        return path

    def search(self, reference: str, referrer: Path) -> Path | None:
        """The file that a reference means. If it is a guess, it is added to `guesses`."""
        found = self.locate(reference, referrer)
        # Games often name a map from their top folder, as in maps/cave.tmx. That is no lost file.
        if found and found.is_a_guess and not found.path.as_posix().endswith(f"/{reference}"):
            self.guesses[reference] = found.path
        return found.path if found else None

    def locate(self, reference: str, referrer: Path) -> FoundFile | None:
        """The regular file that `reference`, written in the file `referrer`, means."""
        if len(reference) > _MAX_REFERENCE_CHARACTERS or "\0" in reference:
            return None
        reference = reference.strip().replace("\\", "/")
        # Merely looking at //host/share makes Windows contact that host.
        if not reference.startswith("//"):
            anchor = Path(reference).anchor
            steps = [part for part in Path(reference).parts if part != anchor]
            if path := self._walk(referrer.parent / anchor, steps):
                return FoundFile(path, is_a_guess=False)
        for origin, steps in self._guessed_routes(reference, referrer):
            if (path := self._walk(origin, steps)) and self._may_guess(path, referrer):
                return FoundFile(path, is_a_guess=True)
        return None

    def files(self, folder: Path, suffix: str | tuple[str, ...]) -> list[Path]:
        """The regular files of a folder whose names end so, in any letter case."""
        names = (name for key, name in self._listing(folder).items() if key.endswith(suffix))
        return [folder / name for name in names if os.path.isfile(folder / name)]  # noqa: PTH113

    def folders(self, folder: Path) -> list[Path]:
        """The folders in a folder, apart from hidden ones."""
        paths = (folder / name for name in self._listing(folder).values() if name[0] != ".")
        found = list(islice(filter(os.path.isdir, paths), _MAX_SIBLINGS + 1))
        return found if len(found) <= _MAX_SIBLINGS else []

    def _may_guess(self, file: Path, referrer: Path) -> bool:
        if Path(identity(file)).parent == Path(identity(referrer.parent)):
            return True
        project = self._project
        return project is not None and is_within(file, project)

    @cached_property
    def _project(self) -> Path | None:
        """The folder of the first map's game. None if the map lies among a person's own files."""
        home = Path(os.path.expanduser("~"))  # noqa: PTH111
        folders = [each for each in folders_above(self._first_map) if not is_within(home, each)]
        folders = list(takewhile(lambda each: _folded(each.name) not in _PERSONAL_FOLDERS, folders))
        for folder in folders:
            if any(map(_PROJECT_FILES.fullmatch, self._listing(folder))):
                return folder
        folders = list(takewhile(lambda f: _PERSONAL_FOLDERS.isdisjoint(self._listing(f)), folders))
        is_inner = [bool(_INNER_FOLDERS.fullmatch(_folded(each.name))) for each in folders]
        # A map may lie one folder down in its folder of maps, as in maps/caves/.
        start = int(is_inner[1:2] == [True])
        outer = (f for f, inner in zip(folders[start:], is_inner[start:], strict=True) if not inner)
        return next(outer, folders[-1] if folders else None)

    def _guessed_routes(self, reference: str, referrer: Path) -> Iterator[tuple[Path, list[str]]]:
        parts = [part for part in reference.split("/") if part not in ("", ".")]
        tails = [parts[-count:] for count in range(min(_TAIL_PARTS, len(parts)), 0, -1)]
        above = folders_above(referrer)[1:] if _AUTHORS_OWN.match(reference) else []
        for tail in tails:
            yield referrer.parent, tail
            if len(tail) > 1:
                yield from ((folder, tail) for folder in above)
        if above:
            # The author's folder may have been renamed. A name alone counts if it is unique.
            near = [above[0], *self.folders(above[0]), *self.folders(referrer.parent)]
            holders = [each for each in near if parts and _folded(parts[-1]) in self._listing(each)]
            yield from ((folder, parts[-1:]) for folder in holders if len(holders) == 1)

    def _walk(self, path: Path, steps: list[str]) -> Path | None:
        """The regular file at the end of some steps, each in any letter case."""
        with suppress(OSError, ValueError):
            for step in steps:
                exists = (path / step).exists()
                path /= step if exists else self._listing(path).get(_folded(step), step)
            return path if path.is_file() else None
        return None

    def _listing(self, folder: Path) -> dict[str, str]:
        if folder not in self._listings:
            try:
                names = sorted(entry.name for entry in folder.iterdir())
            except (OSError, ValueError):
                names = []
            self._listings[folder] = {_folded(name): name for name in names}
        return self._listings[folder]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def folders_above(file: Path) -> list[Path]:
    """A file's own folder, and the next few that hold it."""
    return list(Path(os.path.realpath(file.parent), "_").parents)[: _FOLDERS_ABOVE + 1]


def is_within(file: Path, folder: Path) -> bool:
    """Whether a file lies in a folder, at any depth."""
    return "\0" not in str(folder) and Path(identity(file)).is_relative_to(identity(folder))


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
