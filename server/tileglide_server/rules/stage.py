"""The services that every handle uses."""

from collections.abc import Callable
from dataclasses import dataclass

from tileglide_server.rules import checks
from tileglide_server.rules.calls import Calls
from tileglide_server.rules.catalogue import Catalogue
from tileglide_server.rules.outside import Outside
from tileglide_server.rules.timers import Owner, Timer, Timers
from tileglide_server.world import Engine


@dataclass(slots=True)
class Stage:
    """One running game's engine, art, timers and way out to the server."""

    engine: Engine
    catalogue: Catalogue
    calls: Calls
    timers: Timers
    outside: Outside
    tick_duration_us: int

    def ticks(self, what: str, seconds: object) -> int:
        """A game's time, checked, in ticks of today's length."""
        return checks.ticks(what, seconds, self.tick_duration_us)

    def timer(
        self,
        owner: Owner,
        seconds: float,
        hook: Callable[..., object],
        arguments: tuple[object, ...],
        *,
        repeats: bool,
        about: object = None,
    ) -> Timer:
        """Checks what a game gave to `after` or `every`, and plans the call."""
        ticks = self.ticks("the time", seconds)
        checks.hook("a timer's callback", hook, *checks.arguments(len(arguments)))
        return self.timers.add(hook, arguments, ticks, repeats=repeats, owner=owner, about=about)
