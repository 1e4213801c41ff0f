"""The bundled games. Each is a folder like any user's, and imports only the public rules."""

import shutil
from pathlib import Path

from tileglide_server.rules import GameError

__all__ = ["bundled_games", "write_template"]

_FOLDER = Path(__file__).parent
_TEMPLATE = _FOLDER / "template"


def bundled_games() -> dict[str, Path]:
    """Each one's folder, by name."""
    folders = (file.parent for file in sorted(_FOLDER.glob("*/rules.py")))
    return {folder.name: folder for folder in folders if folder != _TEMPLATE}


def write_template(folder: Path) -> None:
    """Writes a small game into a folder that is new or empty. Raises `GameError`."""
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise GameError(f"{folder} is there already: choose a new name")
        ignored = shutil.ignore_patterns("__*")
        shutil.copytree(
            _TEMPLATE, folder, ignore=ignored, copy_function=shutil.copyfile, dirs_exist_ok=True
        )
    except OSError as error:
        raise GameError(f"cannot write {error.filename or folder}: {error.strerror}") from error
