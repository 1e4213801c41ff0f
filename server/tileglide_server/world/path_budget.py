"""Shares a bounded amount of path searching on each tick among all of a server's creatures.

Most searches end within a few tiles, and a hopeless one never ends. So each search first gets a
short try. Only one that needs more joins a second queue, whose searches run one at a time, over as
many ticks as they need. A crowd of hopeless searches thus delays neither a tick nor an easy search.
"""

from collections.abc import Collection, Hashable
from typing import NamedTuple, Protocol

from tileglide_paths import Search
from tileglide_protocol.grid import Tile

# Tiles searched on a tick by each of the two queues. Together they take about 15 ms.
SHORT_TILES_PER_TICK, LONG_TILES_PER_TICK = 900, 900
# Enough to go round a house.
_SHORT_TRY = 120
# What starting a search and reading its path costs, counted as tiles.
_OVERHEAD = 5
# A failed search answers for others with the same goal for up to this long.
_DEAD_END_TICKS = 16


class DeadEnd(NamedTuple):
    """What a failed search has learnt."""

    reached: Collection[Tile]
    nearest: Tile


class Seeker(Protocol):
    """Somebody who wants a path."""

    @property
    def limit(self) -> int:
        """How many tiles the path is worth."""

    def start_search(self, dead_ends: dict[Hashable, DeadEnd] | None) -> Search | None:
        """A search from where it is now, or None if it no longer wants one."""

    def end_search(self, search: Search, dead_ends: dict[Hashable, DeadEnd]) -> None:
        """Takes the outcome."""

    def pause_search(self) -> None:
        """Its short try has failed. It may move on until `start_search` is called again."""


class PathBudget:
    """Call `start_tick` once a tick. A seeker is served at once while the tick's budget lasts."""

    def __init__(self) -> None:
        self._short: dict[Seeker, None] = {}
        self._long: dict[Seeker, None] = {}
        self._short_left, self._long_left = SHORT_TILES_PER_TICK, LONG_TILES_PER_TICK
        self._search: Search | None = None  # that of the first in the long queue
        self._dead_ends: dict[Hashable, DeadEnd] = {}

    def ask(self, seeker: Seeker) -> None:
        """Queues a seeker. One that waits already keeps its place."""
        if seeker not in self._long:
            self._short[seeker] = None
            self._serve()

    def start_tick(self, tick: int) -> None:
        """Renews the budget, and spends it on those who wait."""
        self._short_left, self._long_left = SHORT_TILES_PER_TICK, LONG_TILES_PER_TICK
        if tick % _DEAD_END_TICKS == 0:
            self._dead_ends.clear()
        self._serve()

    def _serve(self) -> None:
        while self._short and self._short_left > 0:
            del self._short[seeker := next(iter(self._short))]
            if search := seeker.start_search(None):
                self._short_left -= search.run(_SHORT_TRY) + _OVERHEAD
                if search.is_over:
                    seeker.end_search(search, {})
                else:
                    seeker.pause_search()
                    self._long[seeker] = None
        while self._long and self._long_left > 0:
            seeker = next(iter(self._long))
            if search := self._search or seeker.start_search(self._dead_ends):
                allowed = min(self._long_left, seeker.limit - search.searched)
                self._long_left -= search.run(allowed) + _OVERHEAD
                if not search.is_over and search.searched < seeker.limit:
                    self._search = search
                    return
                seeker.end_search(search, self._dead_ends)
            self._search = None
            del self._long[seeker]
