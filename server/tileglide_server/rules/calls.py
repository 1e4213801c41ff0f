"""Calls a game's hooks, so that a mistake in one is undone, logged, and stops nobody else."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

from tileglide_server.rules import checks
from tileglide_server.rules.closures import parts_of
from tileglide_server.rules.mistakes import GameError, blame
from tileglide_server.saved import Journal
from tileglide_server.world.calendar import Calendar

log = logging.getLogger("tileglide_server.rules")
_Result = TypeVar("_Result")
_MOST_WARNINGS = 200


class Calls:
    """Every call into a game goes through `call`."""

    def __init__(
        self, calendar: Calendar, hero_among: Callable[[Iterable[object]], str], *, strict: bool
    ) -> None:
        self.is_strict = strict
        """If so, a hook's exception is raised and not logged."""
        self.is_started = False
        """Until then, a hook's exception is a `GameError`."""
        self.journal = Journal(self.warn)
        self.warnings: list[str] = []
        self.mistakes: Counter[str] = Counter()
        """How often each line of the game has raised."""
        self._calendar, self._hero_among = calendar, hero_among

    def call(
        self,
        hook: Callable[..., _Result],
        *arguments: object,
        about: object = None,
        on_failure: Callable[[], object] | None = None,
    ) -> _Result | None:
        """Returns what the hook returns, or None if it raises.

        `about` is for the log: the entity that the hook runs for, or a Tiled object's source.
        """
        try:
            with self.journal:
                return hook(*arguments)
        except Exception as error:
            if self.is_strict or (isinstance(error, GameError) and not self.is_started):
                raise
            message = blame(error, hook) + (f" (for {about})" if isinstance(about, str) else "")
            if not self.is_started:
                raise GameError(message) from error
            self._log(error, message, (about, *arguments, *parts_of(hook)))
            if on_failure:
                on_failure()
            return None

    def guarded(self, hook: Callable[..., object], *arguments: object) -> Callable[[], object]:
        """A game's function, checked now and made safe for the engine to call."""
        checks.hook("a callback", hook, *checks.arguments(len(arguments)))
        return partial(self.call, hook, *arguments)

    def warn(self, text: str) -> None:
        """Keeps a warning. One that comes during play is logged too."""
        if text not in self.warnings and len(self.warnings) < _MOST_WARNINGS:
            self.warnings.append(text)
            if self.is_started:
                log.warning("%s", text)

    def _log(self, error: Exception, message: str, given: Iterable[object]) -> None:
        line = message.partition(": ")[0]
        self.mistakes[line] += 1
        # A timer may fail on every tick, so a line is logged ever more rarely.
        if (times := self.mistakes[line]).bit_count() == 1:
            context = [f"tick {self._calendar.tick}"]
            context += [f"hero {hero!r}"] if (hero := self._hero_among(given)) else []
            context += [f"{times} times so far"] if times > 1 else []
            log.error(
                "%s (%s)", message, ", ".join(context), exc_info=error if times == 1 else None
            )
