"""The tick, and what is due on later ones."""

from collections import defaultdict
from collections.abc import Callable


class Calendar:
    """Ticks here never wrap."""

    def __init__(self, tick: int) -> None:
        self.tick = tick
        """The tick that is being simulated, or else the next."""
        self._due: defaultdict[int, list[Callable[[], object]]] = defaultdict(list)

    def after(self, ticks: int, event: Callable[[], object]) -> None:
        """Plans an event, at least one tick ahead."""
        self._due[self.tick + max(ticks, 1)].append(event)

    def run_due(self) -> None:
        """Runs this tick's events, in the order that they were planned."""
        for event in self._due.pop(self.tick, ()):
            event()
