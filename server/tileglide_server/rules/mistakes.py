"""Finds the line of a game's own code that an exception came from."""

import functools
import inspect
import sysconfig
import traceback
from pathlib import Path

_SERVER = Path(__file__).resolve().parents[1]
_PACKAGES = {f"tileglide_{name}" for name in ("server", "protocol", "paths", "tools")}
_LIBRARIES = [Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "purelib", "platlib")]


class GameError(Exception):
    """A game cannot be loaded or started. The message names the file and the line."""


class GoneError(Exception):
    """A handle was used after its entity had left the world."""


def blame(error: BaseException, hook: object = None) -> str:
    """`rules.py:12: ValueError: ...`. A hook that could not even be called is blamed itself."""
    what = f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename}:{error.lineno}: {type(error).__name__}: {error.msg}"
    lines = [(each.filename, each.lineno) for each in traceback.extract_tb(error.__traceback__)]
    while isinstance(hook, functools.partial):
        hook = hook.func
    if code := getattr(inspect.unwrap(hook) if callable(hook) else None, "__code__", None):
        lines.insert(0, (code.co_filename, code.co_firstlineno))
    in_game = [line for line in lines if _is_a_games(line[0])]
    return "{}:{}: {}".format(*(in_game or lines)[-1], what) if lines else what


def _is_a_games(filename: str) -> bool:
    file = Path(filename).resolve()
    if file.is_relative_to(_SERVER / "games"):
        return True
    in_tileglide = not _PACKAGES.isdisjoint(file.parts)
    return file.is_file() and not (in_tileglide or any(map(file.is_relative_to, _LIBRARIES)))
