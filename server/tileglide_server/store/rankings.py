"""Answers `World.best_heroes`, however often a game asks, without starving saves and logins.

A ranking reads one key of every hero, and the store does nothing else meanwhile. So all who wait
with the same query share one answer, and the store rests from rankings after each.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tileglide_server.memory_store import Ranking
from tileglide_server.store.ledger import Ledger
from tileglide_server.store.records import Job
from tileglide_server.store.store import Store

MAX_WAITING = 10_000
# The rest after a ranking, as a multiple of its length: rankings get a fifth of the store's time.
_REST = 4

_Then = Callable[[Ranking], object]


class Query(NamedTuple):
    """The arguments of `World.best_heroes`."""

    path: tuple[str, ...]
    most: int
    lowest: bool


class Rankings:
    """`now_us` gives the time at which the current job was given out, or has finished."""

    def __init__(self, store: Store, ledger: Ledger, now_us: Callable[[], int]) -> None:
        self._store, self._ledger, self._now_us = store, ledger, now_us
        self._ready: dict[Query, list[_Then]] = {}
        self._waiting = self._rested_us = 0

    @property
    def due_us(self) -> float:
        """When the next ranking can begin."""
        return self._rested_us if self._ready else math.inf

    def ask(self, query: Query, then: _Then) -> None:
        """Raises RuntimeError if too many calls wait. If the store fails, it is asked again."""
        if self._waiting >= MAX_WAITING:
            raise RuntimeError(f"{MAX_WAITING} calls of best_heroes are waiting already")
        self._waiting += 1
        # The answer is to include what this process has changed so far.
        self._ledger.after_next(lambda _: self._queue(query, [then]))

    def next_job(self) -> Job | None:
        """The oldest query, once the rest is over."""
        if self._now_us() < self.due_us:
            return None
        askers = self._ready.pop(query := next(iter(self._ready)))
        rank = partial(self._store.best_heroes, query.path, query.most, lowest=query.lowest)
        answer = partial(self._answer, askers, self._now_us())
        return Job(rank, answer, partial(self._queue, query, askers))

    def _queue(self, query: Query, askers: list[_Then]) -> None:
        self._ready.setdefault(query, []).extend(askers)

    def _answer(self, askers: list[_Then], began_us: int, ranking: Ranking) -> None:
        self._rested_us = self._now_us() + _REST * (self._now_us() - began_us)
        self._waiting -= len(askers)
        for then in askers:
            then(list(ranking))
