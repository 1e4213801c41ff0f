"""Changes that wait for the render time to reach their tick."""

import heapq
from collections.abc import Callable
from itertools import count

# About 50 MB, counting each change and each tile or row in one. It is reached only when nothing
# draws for a long time, or a server is hostile. Then the oldest changes apply early.
_MOST_PENDING = 250_000


class Schedule:
    """Keeps a door from opening, or damage from showing, before the actor is seen to get there."""

    def __init__(self) -> None:
        self._pending: list[tuple[float, int, int, Callable[[], object]]] = []
        self._size = 0
        self._order = count()

    def at(self, tick: float, change: Callable[[], object], items: int = 0) -> None:
        """Queues a change. Those for the same tick keep their order."""
        heapq.heappush(self._pending, (tick, next(self._order), 1 + items, change))
        self._size += 1 + items
        while self._size > _MOST_PENDING:
            self._run_oldest()

    def run_until(self, tick: float) -> None:
        """Applies every change that is due."""
        while self._pending and self._pending[0][0] <= tick:
            self._run_oldest()

    def _run_oldest(self) -> None:
        _, _, size, change = heapq.heappop(self._pending)
        self._size -= size
        change()
