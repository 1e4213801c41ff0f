"""Whether the store is failing, since when, and what the log says of it."""

from tileglide_server.store.errors import log

# One lock that is held for a moment is no reason to turn a login away.
_AWAY_AFTER_US = 750_000
_REMINDER_US = 60_000_000


class Health:
    """Times are the server's own, in microseconds."""

    def __init__(self, name: str) -> None:
        self.why = ""
        """The cause of the failure, if there is one."""
        self._failed: set[str] = set()
        self._name = name
        self._since_us: int | None = None
        self._reminder_us = 0

    @property
    def is_failing(self) -> bool:
        return self._since_us is not None

    def failing_us(self, now_us: int) -> int:
        """For how long it has been failing, or 0."""
        return 0 if self._since_us is None else now_us - self._since_us

    def is_away(self, now_us: int) -> bool:
        """Whether it has been failing for too long to keep a player waiting."""
        return self.failing_us(now_us) >= _AWAY_AFTER_US

    def note_failure(self, why: str, now_us: int, kind: str) -> None:
        """A full disk can still be read, so only a success of the same `kind` ends a failure."""
        self.why = why
        self._failed.add(kind)
        if self._since_us is None:
            self._since_us = self._reminder_us = now_us
        if now_us >= self._reminder_us:
            self._reminder_us = now_us + _REMINDER_US
            log.error("cannot save to the store %s: %s; play goes on, unsaved", self._name, why)

    def note_success(self, now_us: int, kind: str) -> None:
        """Any success ends a failure that had no kind."""
        self._failed -= {kind, ""}
        if self._since_us is not None and not self._failed:
            away_s = self.failing_us(now_us) / 1e6
            self._since_us, self.why = None, ""
            log.warning("the store works again after %.0f s, and saving has resumed", away_s)
