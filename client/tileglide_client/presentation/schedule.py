"""Changes that wait for the render time to reach their tick."""

import heapq
from collections.abc import Callable
from itertools import count

# Reached only when nothing draws for a long time. Then the oldest changes apply early.
_MOST_PENDING = 16_384


class Schedule:
    """Keeps a door from opening, or damage from showing, before the actor is seen to get there."""

    def __init__(self) -> None:
        self._pending: list[tuple[float, int, Callable[[], object]]] = []
        self._order = count()

    def at(self, tick: float, change: Callable[[], object]) -> None:
        """Queues a change. Those for the same tick keep their order."""
        heapq.heappush(self._pending, (tick, next(self._order), change))
        if len(self._pending) > _MOST_PENDING:
            heapq.heappop(self._pending)[2]()

    def run_until(self, tick: float) -> None:
        """Applies every change that is due."""
        while self._pending and self._pending[0][0] <= tick:
            heapq.heappop(self._pending)[2]()
