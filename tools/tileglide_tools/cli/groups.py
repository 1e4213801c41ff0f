"""Lets commands share a group of options, which typer has no way to do."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

Command = Callable[..., None]


def option_group(
    name: str, build: Callable[..., object], *omitted: str
) -> Callable[[Command], Command]:
    """A decorator: a command's parameter `name` becomes the options that `build` takes.

    The command gets what `build` returns. Those of its options that are `omitted` keep their
    defaults.
    """
    options = [
        option.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for option in inspect.signature(build).parameters.values()
        if option.name not in omitted
    ]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_group(**values: Any) -> None:
            group = build(**{option.name: values.pop(option.name) for option in options})
            command(**values, **{name: group})

        signature = inspect.signature(command)
        own = [each for each in signature.parameters.values() if each.name != name]
        with_group.__signature__ = signature.replace(parameters=[*own, *options])  # type: ignore[attr-defined]
        with_group.__annotations__ = {each.name: each.annotation for each in (*own, *options)}
        return with_group

    return decorate
