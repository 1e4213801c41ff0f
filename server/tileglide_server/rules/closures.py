"""Looks inside a game's callback, to learn what it will act on."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from types import FunctionType, MethodType


def parts_of(hook: object) -> Iterator[object]:
    """A callback's code, and each value that is bound to it by `self`, `partial` or a closure."""
    if isinstance(hook, partial):
        yield from (*parts_of(hook.func), *hook.args, *hook.keywords, *hook.keywords.values())
    elif isinstance(hook, MethodType):
        yield from (hook.__func__, hook.__self__)
    elif isinstance(hook, FunctionType):
        yield from (hook.__code__, *(hook.__defaults__ or ()))
        yield from (hook.__kwdefaults__ or {}).values()
        for cell in hook.__closure__ or ():
            with suppress(ValueError):  # a variable that has no value yet
                yield cell.cell_contents
    else:
        yield hook
