"""Refuses a game's bad values at the line that gives them, and not ticks later on the wire."""

import difflib
import inspect
import math
from collections.abc import Callable, Iterable
from enum import Enum
from functools import partial
from numbers import Integral, Real
from pathlib import Path
from types import FrameType, FunctionType, MethodType
from typing import Any, TypeVar

from tileglide_protocol.manifest import Colour
from tileglide_protocol.text import UNSAFE

_Hook = TypeVar("_Hook", bound=Callable[..., Any])
_Member = TypeVar("_Member", bound=Enum)
_ELLIPSIS = "…"


class Ticks(int):
    """A time in ticks, wherever seconds are asked for: `after(Ticks(3), ...)`."""


def whole(what: str, value: object, low: int, high: int) -> int:
    """An integer within limits."""
    if type(value) is int and low <= value <= high:  # a test for `Integral` takes ten times as long
        return value
    if not (isinstance(value, Integral) and low <= int(value) <= high):
        raise ValueError(f"{what} is {value!r}, not a whole number from {low} to {high}")
    return int(value)


def number(what: str, value: object, low: float, high: float) -> float:
    """A number within limits."""
    if not (isinstance(value, float | int | Real) and low <= float(value) <= high):
        raise ValueError(f"{what} is {value!r}, not a number from {low:g} to {high:g}")
    return float(value)


def member(what: str, value: object, kind: type[_Member], known_as: str = "") -> _Member:
    """A member of an enum. `known_as` is the enum's public name, if that is not its own."""
    if not isinstance(value, kind):
        name = known_as or kind.__name__
        raise TypeError(
            f"{what} is {value!r}, not a {name}, such as {name}.{next(iter(kind)).name}"
        )
    return value


def colour(what: str, value: object) -> Colour:
    """Red, green, blue and perhaps alpha."""
    if not (isinstance(value, list | tuple) and len(value) in (3, 4)):
        raise TypeError(f"{what} is {value!r}, not red, green and blue, such as (255, 160, 160)")
    return Colour(*(whole(f"a part of {what}", part, 0, 255) for part in value))


def ticks(what: str, time: object, tick_duration_us: int) -> int:
    """Seconds, or `Ticks`, as the nearest number of ticks."""
    amount = number(what, time, 0, 1e9)
    return (
        int(amount)
        if isinstance(time, Ticks)
        else math.floor(amount * 1e6 / tick_duration_us + 0.5)
    )


def label(what: str, text: object, most_bytes: int) -> str:
    """A short text, which must fit as it is."""
    if not isinstance(text, str):
        raise TypeError(f"{what} is {text!r}, not a text")
    if UNSAFE.search(text):
        raise ValueError(f"{what} {text!r} holds a line break or another control character")
    if (size := len(text.encode())) > most_bytes:
        raise ValueError(f"{what} {text!r} has {size} bytes, and may have {most_bytes}")
    return text


def prose(what: str, text: object, most_bytes: int) -> str:
    """A sentence, on one line. It may quote a player, so a long one is cut and not refused."""
    if not isinstance(text, str):
        raise TypeError(f"{what} is {text!r}, not a text")
    return text and _cut(UNSAFE.sub("?", " ".join(text.split())), most_bytes)


def paragraphs(what: str, text: object, most_bytes: int) -> str:
    """Like `prose`, but it keeps its line breaks."""
    if not isinstance(text, str):
        raise TypeError(f"{what} is {text!r}, not a text")
    lines = (UNSAFE.sub("?", " ".join(line.split())) for line in text.strip().splitlines())
    return _cut("\n".join(lines), most_bytes)


def _cut(text: str, most_bytes: int) -> str:
    if len(data := text.encode()) <= most_bytes:
        return text
    return data[: most_bytes - len(_ELLIPSIS.encode())].decode(errors="ignore") + _ELLIPSIS


def hook(what: str, function: _Hook, *parameters: str) -> _Hook:
    """A function that a tick can call, with an argument for each of these parameters."""
    if not callable(function):
        raise TypeError(f"{what} is {function!r}, not a function: pass it without calling it")
    if isinstance(function, partial) and not function.keywords:
        hook(what, function.func, *arguments(len(function.args)), *parameters)
    plain_function = function.__func__ if isinstance(function, MethodType) else function
    if not isinstance(plain_function, FunctionType):
        return function
    # `inspect.signature` would say the same, but costs more than the shot or timer that asks.
    code, given = plain_function.__code__, len(parameters) + (plain_function is not function)
    if code.co_flags & inspect.CO_COROUTINE:
        raise TypeError(f"{what} is async, and a tick cannot wait: use world.background")
    least = code.co_argcount - len(plain_function.__defaults__ or ())
    if given < least or (given > code.co_argcount and not code.co_flags & inspect.CO_VARARGS):
        has, wanted = inspect.signature(function), ", ".join(parameters)
        raise TypeError(f"{plain_function.__name__}{has} must take ({wanted}), as {what}")
    return function


def arguments(count: int) -> list[str]:
    """Names for the parameters of a hook that is given a game's own arguments."""
    return [f"argument {number + 1}" for number in range(count)]


def file_beside(caller: FrameType, path: str | Path) -> Path:
    """A file, by a path that is relative to the source file of a caller."""
    folder = Path(caller.f_globals.get("__file__", "")).parent
    file = (folder / path).resolve()
    if not file.is_file():
        raise FileNotFoundError(f"there is no file {str(path)!r} in {folder.resolve()}")
    return file


def hint(name: str, names: Iterable[str], likeness: float = 0.6) -> str:
    """The end of a message that suggests the name that was probably meant, if any is near."""
    near = difflib.get_close_matches(name, sorted(names), 1, likeness)
    return f": did you mean {near[0]!r}?" if near else ""
