"""Finds the line of a game's own code that an exception came from."""

import functools
import inspect
import sysconfig
import traceback
from pathlib import Path

_SERVER = Path(__file__).resolve().parents[1]
_PACKAGES = {f"tileglide_{name}" for name in ("server", "protocol", "paths", "tools")}
_INSTALLED = {*_PACKAGES, "site-packages", "dist-packages"}
_LIBRARIES = [Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "purelib", "platlib")]


class GameError(Exception):
    """A game cannot be loaded or started. The message names the file and the line."""


def blame(error: BaseException, hook: object = None) -> str:
    """`rules.py:12: ValueError: ...`. A hook that could not even be called is blamed itself."""
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename}:{error.lineno}: {type(error).__name__}: {error.msg}"
    what = f"{type(error).__name__}: {error}"
    stack = traceback.walk_tb(error.__traceback__)
    lines = [(frame.f_code.co_filename, number) for frame, number in stack]
    if code := getattr(_unwrapped(hook), "__code__", None):
        lines.insert(0, (code.co_filename, code.co_firstlineno))
    in_game = [line for line in lines if is_game_file(line[0])]
    return "{}:{}: {}".format(*(in_game or lines)[-1], what) if lines else what


def _unwrapped(hook: object) -> object:
    while isinstance(hook, functools.partial):
        hook = hook.func
    return inspect.unwrap(hook) if callable(hook) else None


# The answer takes several system calls, and a thousand timers may raise on one tick.
@functools.lru_cache(1024)
def is_game_file(filename: str) -> bool:
    """Whether a source file is a game's, and not tileglide's or a library's."""
    file = Path(filename).resolve()
    if file.is_relative_to(_SERVER / "games"):
        return True
    is_installed = not _INSTALLED.isdisjoint(file.parts)
    return file.is_file() and not (is_installed or any(map(file.is_relative_to, _LIBRARIES)))
