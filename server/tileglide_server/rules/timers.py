"""Calls that a game has planned for later ticks."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from tileglide_server.rules.calls import Calls
from tileglide_server.world import Body, Region
from tileglide_server.world.calendar import Calendar

Owner = Body | Region | None


@dataclass(slots=True, eq=False)
class _Planned:
    hook: Callable[..., object]
    arguments: tuple[object, ...]
    ticks: int
    repeats: bool
    owner: Owner
    about: object
    due: int | None = None  # None while it waits for its entity's region to wake


class Timers:
    """All of a game's timers. One that has ended holds on to nothing."""

    def __init__(self, calendar: Calendar, calls: Calls) -> None:
        self._calendar, self._calls = calendar, calls
        self._by_tick: dict[int, dict[_Planned, None]] = {}
        self._by_owner: dict[Owner, dict[_Planned, None]] = {}

    def add(
        self,
        hook: Callable[..., object],
        arguments: tuple[object, ...],
        ticks: int,
        *,
        repeats: bool = False,
        owner: Owner = None,
        about: object = None,
    ) -> "Timer":
        """Plans a call, at least one tick ahead. `about` is for the log, as in `Calls.call`."""
        planned = _Planned(hook, arguments, max(ticks, 1), repeats, owner, about)
        self._by_owner.setdefault(owner, {})[planned] = None
        self._plan(planned, planned.ticks)
        return Timer(self, planned)

    def is_active(self, planned: _Planned) -> bool:
        """Whether a call is still to be made."""
        owner = planned.owner
        is_orphan = isinstance(owner, Body) and owner.is_gone
        return not is_orphan and planned in self._by_owner.get(owner, ())

    def cancel(self, planned: _Planned) -> None:
        """Forgets a call."""
        self._by_owner.get(planned.owner, {}).pop(planned, None)
        if planned.due is not None and (together := self._by_tick.get(planned.due)):
            together.pop(planned, None)
            if not together:
                del self._by_tick[planned.due]

    def end(self, owner: Body | Region) -> None:
        """Cancels the timers of an entity that is gone, or of a region that has closed."""
        for planned in self._by_owner.pop(owner, ()):
            self.cancel(planned)

    def wake(self, bodies: Iterable[Body]) -> None:
        """Has the timers that came due while these entities were asleep called on the next tick."""
        for body in bodies:
            for planned in self._by_owner.get(body, ()):
                if planned.due is None:
                    self._plan(planned, 1)

    def run_due(self) -> None:
        """Makes this tick's calls, in the order that they were planned."""
        for planned in self._by_tick.pop(self._calendar.tick, ()):
            if not self.is_active(planned):
                continue
            if isinstance(planned.owner, Body) and planned.owner.region.asleep:
                planned.due = None
                continue
            if planned.repeats:
                self._plan(planned, planned.ticks)
            else:
                self.cancel(planned)
            self._calls.call(planned.hook, *planned.arguments, about=planned.about)

    def _plan(self, planned: _Planned, ticks: int) -> None:
        planned.due = due = self._calendar.tick + ticks
        self._by_tick.setdefault(due, {})[planned] = None


class Timer:
    """What `after` and `every` return. It ends with the entity or the instance that owns it."""

    __slots__ = ("_planned", "_timers")

    def __init__(self, timers: Timers, planned: _Planned) -> None:
        self._timers, self._planned = timers, planned

    @property
    def active(self) -> bool:
        """Whether it is still to be called."""
        return self._timers.is_active(self._planned)

    def cancel(self) -> None:
        """Stops it. That is harmless if it has ended."""
        self._timers.cancel(self._planned)
