"""When and where to connect again, and when to give up."""

import contextlib
from collections.abc import Iterable
from random import Random

from tileglide_client.address import Address

_FIRST_WAIT_US, _LONGEST_WAIT_US = 100_000, 2_000_000
# Long enough for a server to be restarted by hand.
GIVE_UP_US = 30_000_000
# A connection that ends sooner than this has not mended anything.
_HEALTHY_US = 5_000_000


class Retries:
    """Waits that double, and are spread at random so that a crowd does not return at once."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._wait_us = _FIRST_WAIT_US
        self._failing_since_us: int | None = None

    def after_failure(self, now_us: int, playing_since_us: int | None) -> int | None:
        """The time of the next attempt, or None for no more."""
        if playing_since_us is not None and now_us - playing_since_us >= _HEALTHY_US:
            self.start_afresh()
        if self._failing_since_us is None:
            self._failing_since_us, self._wait_us = now_us, _FIRST_WAIT_US
        if now_us - self._failing_since_us >= GIVE_UP_US:
            return None
        wait_us, self._wait_us = self._wait_us, min(2 * self._wait_us, _LONGEST_WAIT_US)
        return now_us + round(wait_us * self._random.uniform(0.5, 1))

    def start_afresh(self) -> None:
        """Forgets earlier failures."""
        self._failing_since_us = None


class Processes:
    """The known addresses of one world. The one that failed last is tried last."""

    def __init__(self, first: Address) -> None:
        self.first = self.current = first
        self._queue = {first.url: first}

    @property
    def has_others(self) -> bool:
        """Whether there is anywhere to go if the current one fails."""
        return bool(self._queue.keys() - {self.current.url})

    def learn(self, urls: Iterable[str]) -> None:
        """Takes a server's list of the other processes, in place of any earlier list."""
        self._queue = {self.first.url: self.first}
        for url in urls:
            with contextlib.suppress(ValueError):
                address = self.current.leads_to(url)
                self._queue[address.url] = address

    def fail(self) -> None:
        """Moves on from the current one."""
        self._queue.pop(self.current.url, None)
        self._queue[self.current.url] = self.current
        self.current = next(iter(self._queue.values()))
