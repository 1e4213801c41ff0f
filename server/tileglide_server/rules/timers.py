"""Calls that a game has planned for later ticks."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from tileglide_server.rules import checks
from tileglide_server.world.body import Body

if TYPE_CHECKING:
    from tileglide_server.rules.runtime import Runtime


class Timer:
    """What `after` and `every` return. An entity's timers end with it."""

    __slots__ = ("_arguments", "_hook", "_owner", "_repeats", "_runtime", "_ticks")

    def __init__(
        self,
        runtime: Runtime,
        owner: Body | None,
        time: float,
        hook: Callable[..., object],
        arguments: tuple[object, ...],
        *,
        repeats: bool,
    ) -> None:
        self._runtime, self._owner, self._repeats = runtime, owner, repeats
        self._ticks = checks.ticks("the time", time, runtime.tick_duration_us)
        self._hook: Callable[..., object] | None = checks.hook(
            "a timer's callback", hook, *checks.arguments(len(arguments))
        )
        self._arguments = arguments
        runtime.engine.calendar.after(self._ticks, self._fire)

    @property
    def active(self) -> bool:
        """Whether it is still to be called."""
        return self._hook is not None and not (self._owner and self._owner.is_gone)

    def cancel(self) -> None:
        """Stops it. That is harmless if it has ended."""
        self._hook = None

    def _fire(self) -> None:
        hook, owner = self._hook, self._owner
        if hook is None or (owner and owner.is_gone):
            return
        is_asleep = owner and owner.region.asleep
        if self._repeats or is_asleep:
            self._runtime.engine.calendar.after(self._ticks, self._fire)
        else:
            self._hook = None
        if not is_asleep:
            self._runtime.call(hook, *self._arguments)
