"""Notices when a game's files are saved, by looking at them a few times a second.

A game has dozens of files, so that costs nothing, and it works on every file system and editor.
"""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from threading import Event, Thread

_POLL_S = 0.1
# A reload that is under way is waited for, unless the new game never finishes starting.
_RELOAD_PATIENCE_S = 30
_GAME_SUFFIXES = {
    *(".py", ".json", ".xml", ".tmx", ".tmj", ".tsx", ".tsj", ".tx", ".tj", ".world"),
    *(".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".wav", ".ogg"),
}
# A map may lie in a home folder, with everything else below it.
_MOST_SEARCHED = 3000

_Stamps = dict[Path, tuple[int, int] | None]
Reload = Callable[[], Collection[Path] | None]
"""Loads the game again. Returns the files that it was read from, or None after a mistake."""


class Watcher:
    """Reloads once files have changed and come to rest, since a save can take several writes."""

    def __init__(self, files: Collection[Path], folder: Path, reload: Reload) -> None:
        self._files = files
        self._folder = folder
        self._reload = reload
        self._is_broken = False
        self._loaded = self._seen = self._look()

    def poll(self) -> None:
        """Looks once."""
        before, self._seen = self._seen, self._look()
        if self._seen != before or self._seen == self._loaded:
            return
        # Noted first, so that a save during the reload is not missed.
        stamps = self._seen | _stamps(_game_files(self._folder))
        files = self._reload()
        self._is_broken = files is None
        self._files = self._files if files is None else files
        self._loaded = {path: stamps.get(path, stamp) for path, stamp in self._look().items()}

    def _look(self) -> _Stamps:
        # After a mistake, the cure may be a file that the last good game never read.
        return _stamps([*self._files, *(_game_files(self._folder) if self._is_broken else ())])


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Polls on a thread of its own."""
    stop = Event()

    def poll() -> None:
        while not stop.wait(_POLL_S):
            watcher.poll()

    thread = Thread(target=poll, name="watcher", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(_RELOAD_PATIENCE_S)


def _stamps(paths: Collection[Path]) -> _Stamps:
    stamps: _Stamps = dict.fromkeys(paths)
    for path in paths:
        try:
            status = path.stat()
        except OSError:
            continue
        stamps[path] = status.st_mtime_ns, status.st_size
    return stamps


def _game_files(folder: Path) -> list[Path]:
    found = islice(_walk(folder), _MOST_SEARCHED)
    return [path for path in found if path.suffix.lower() in _GAME_SUFFIXES]


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__"))]
        yield from (Path(parent, name) for name in (".", *names))
