"""Makes a failed write say which file it was for. Python does so only for a failed `open`."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def writing(path: Path | str) -> Iterator[None]:
    """Adds this file's name to any OSError that is raised inside the block without one."""
    try:
        yield
    except OSError as error:
        error.filename = error.filename or str(path)
        raise


def create(path: Path) -> io.BufferedWriter:
    """Opens a file that is written bit by bit, among others."""
    return io.BufferedWriter(_NamedFile(str(path), "w"))


class _NamedFile(io.FileIO):
    def write(self, data: Any, /) -> int:
        with writing(str(self.name)):
            return super().write(data)
