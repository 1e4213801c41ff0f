"""When and where a client connects again, and when it stops. It has no clock and no socket.

The window and the bots run this code, and `protocol/fixtures/reconnect.json` holds the browser to
the same decisions. They go by a farewell's code, never by its words.
"""

import random
from collections.abc import Callable, Iterable
from typing import NamedTuple

from tileglide_protocol.closing import CloseCode

_FIRST_WAIT_US, _LONGEST_WAIT_US = 100_000, 2_000_000
# Long enough for a server to be restarted by hand. After that, a crowd should not hammer at it.
SLOW_AFTER_US = 30_000_000
_SLOW_WAIT_US = 10_000_000
# A reload is over in a moment, and an author is waiting to see it.
_RELOAD_WAIT_US = 250_000
# A connection that ends sooner than this has not mended anything.
_HEALTHY_US = 5_000_000
# Hand-overs with no play between them. More mean that the processes disagree, and need time.
MAX_HAND_OVERS = 4
# Longer than a stall that TCP is worth waiting out, than the longest tick, and than a server may
# hold a login.
_SILENCE_US = 8_000_000
# With other processes to go to, one that has frozen is not worth that wait.
_SHORT_SILENCE_US, _SHORT_DIAL_US = 5_000_000, 2_000_000

# Trying again would only get the same answer, or fight another window for the hero.
_FINAL = {
    CloseCode.REPLACED,
    CloseCode.KICKED,
    CloseCode.REFUSED,
    CloseCode.NAME_TAKEN,
    CloseCode.BAD_RECOVERY_CODE,
}
# The server means to be back, so these are no failures, however soon they follow each other.
_RESTARTS = {CloseCode.GOING_AWAY, CloseCode.RELOADING}
# These are worth waiting out even for a player who has never been let in.
_PASSING = {CloseCode.FULL, CloseCode.NOT_NOW, *_RESTARTS}


class Retry(NamedTuple):
    """Connect to `Reconnection.url` at this time, and show the sentence until play goes on."""

    at_us: int
    sentence: str


class Stop(NamedTuple):
    """Do not connect again unless the player asks. The code is None if the server gave none."""

    code: int | None
    reason: str

    @property
    def sentence(self) -> str:
        """The reason, for the screen."""
        return _sentence(self.reason)


class Reconnection:
    """Follows one player's connections to one world.

    It stops after `patience_us` of failures, or never if that is None. Waits double, and are spread
    by `chance` so that a crowd does not return all at once.
    """

    def __init__(
        self,
        home: str,
        patience_us: int | None = None,
        chance: Callable[[], float] = random.random,
    ) -> None:
        self._home = home
        self._patience_us = patience_us
        self._chance = chance
        self._urls = [home]  # the current one first, and the one that failed last at the end
        self._has_answered = False
        self._playing_since_us: int | None = None
        self._failing_since_us: int | None = None
        self._wait_us = _FIRST_WAIT_US
        self._hand_overs = 0
        self._last_farewell: Stop | None = None

    @property
    def url(self) -> str:
        """The process that is in use, or is to be tried next."""
        return self._urls[0]

    @property
    def timeout_us(self) -> int:
        """How long the server may be silent, from dialling on, before the connection is lost."""
        has_others = len(self._urls) > 1 and self._playing_since_us is not None
        return _SHORT_SILENCE_US if has_others else _SILENCE_US

    @property
    def dial_timeout_us(self) -> int:
        """How long a WebSocket may take to open."""
        return _SHORT_DIAL_US if len(self._urls) > 1 else _SILENCE_US

    def played(self, now_us: int) -> None:
        """Notes that a MAP has been committed."""
        if self._playing_since_us is None:
            self._playing_since_us, self._has_answered = now_us, True
            self._hand_overs, self._last_farewell = 0, None

    def learn(self, urls: Iterable[str]) -> None:
        """Takes a server's list of the world's other processes, in place of any earlier list."""
        self._urls = list(dict.fromkeys([self.url, self._home, *filter(self._is_safe, urls)]))

    def handed_over(self, url: str, now_us: int) -> Retry | Stop:
        """The server has sent the hero on to another process."""
        if not self._is_safe(url):
            why = f"the server sent you on to {url}, which has no TLS to keep your key secret"
            return Stop(None, why)
        self._has_answered = True
        self._hand_overs += 1
        if self._hand_overs > MAX_HAND_OVERS:
            why = "the server's processes keep handing the hero on"
            return self.ended(CloseCode.NOT_NOW, why, now_us)
        if self._playing_since_us is not None:
            self._playing_since_us = self._failing_since_us = None
        self._urls = list(dict.fromkeys([url, *self._urls]))
        return Retry(now_us, "")

    def ended(self, code: int | None, reason: str, now_us: int) -> Retry | Stop:
        """A connection has ended, or could not be made. `code` is that of the server's farewell."""
        since_us, self._playing_since_us, self._hand_overs = self._playing_since_us, None, 0
        self._has_answered |= code in _PASSING
        if code in _FINAL or not self._has_answered:  # A wrong address should fail at once.
            return Stop(code, reason)
        if since_us is not None and (code in _RESTARTS or now_us - since_us >= _HEALTHY_US):
            self._failing_since_us = None
        if self._failing_since_us is None:
            self._failing_since_us, self._wait_us = now_us, _FIRST_WAIT_US
        failing_us = now_us - self._failing_since_us
        if self._patience_us is not None and failing_us >= self._patience_us:
            return Stop(code, reason)
        if code is not None:  # Failures to connect after a farewell tell nothing new.
            self._last_farewell = Stop(code, reason)
        self._urls.append(self._urls.pop(0))
        return self._retry(now_us, is_slow=failing_us >= SLOW_AFTER_US)

    def _retry(self, now_us: int, *, is_slow: bool) -> Retry:
        farewell = self._last_farewell
        is_reload = farewell is not None and farewell.code == CloseCode.RELOADING
        cause = farewell.sentence if farewell and not is_reload else "The connection was lost."
        if is_slow:
            wait_us = _SLOW_WAIT_US
            sentence = f"{cause} Still trying; your saved progress is safe."
        elif is_reload:
            wait_us, sentence = min(self._wait_us, _RELOAD_WAIT_US), "The game is reloading…"
        else:
            wait_us, sentence = self._wait_us, f"{cause} Reconnecting…"
        self._wait_us = min(2 * self._wait_us, _LONGEST_WAIT_US)
        return Retry(now_us + round(wait_us * (1 + self._chance()) / 2), sentence)

    def _is_safe(self, url: str) -> bool:
        """A key that first travelled over TLS never travels in the clear."""
        return url.startswith("wss://") or not self._home.startswith("wss://")


def _sentence(words: str) -> str:
    return words[:1].upper() + words[1:] + ("" if words.endswith((".", "!", "?", "…")) else ".")
