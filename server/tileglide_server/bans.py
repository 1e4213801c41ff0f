"""Who may not play. Every process keeps all of a world's bans in memory."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from tileglide_protocol.closing import CloseCode, Farewell
from tileglide_protocol.limits import MAX_TEXT_BYTES
from tileglide_protocol.text import plain
from tileglide_server.admission import folded

_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))


class Ban(NamedTuple):
    """A ban is listed and lifted by the name of its hero, and holds by its marks."""

    name: str
    marks: frozenset[bytes]
    """The digests of the heroes, keys, accounts and addresses that it keeps out."""
    reason: str
    left_s: float | None = None
    """None is for good."""

    @property
    def farewell(self) -> Farewell:
        """What the player reads."""
        length = "" if self.left_s is None else f" for {duration_text(self.left_s)}"
        return kick_farewell(self.reason, f"You are banned{length}")

    def joined_to(self, earlier: "Ban | None") -> "Ban":
        """This ban in place of an earlier one on its name, whose marks it keeps."""
        return self._replace(marks=self.marks | earlier.marks) if earlier else self


class Bans:
    """Times are the server's own, in microseconds."""

    def __init__(self) -> None:
        self._by_name: dict[str, tuple[Ban, int]] = {}  # each with the time of its `left_s`
        self._marks: set[bytes] = set()  # so that a player who is not banned costs one look

    def all(self, now_us: int) -> list[Ban]:
        """Those that still hold, with the time that each has left."""
        return [ban for name in self._by_name if (ban := self.named(name, now_us))]

    def named(self, name: str, now_us: int) -> Ban | None:
        """The ban on a name, if it still holds."""
        ban, since_us = self._by_name.get(folded(name), (None, 0))
        if ban is None or ban.left_s is None:
            return ban
        left_s = ban.left_s - (now_us - since_us) / 1e6
        return ban._replace(left_s=left_s) if left_s > 0 else None

    def against(self, marks: set[bytes], now_us: int) -> Ban | None:
        """A ban that holds against any of these marks."""
        if self._marks.isdisjoint(marks):
            return None
        names = (name for name, (ban, _) in self._by_name.items() if ban.marks & marks)
        return next(filter(None, (self.named(name, now_us) for name in names)), None)

    def put(self, name: str, ban: Ban | None, now_us: int) -> None:
        """Replaces the ban on a name. None lifts it."""
        self._by_name.pop(folded(name), None)
        if ban is not None:
            self._by_name[folded(name)] = ban, now_us
            self._marks |= ban.marks

    def replace_all(self, bans: Iterable[Ban], now_us: int) -> None:
        """Takes the bans as the store has them."""
        self._by_name, self._marks = {}, set()
        for ban in bans:
            self.put(ban.name, ban, now_us)


def kick_farewell(reason: str, opening: str = "You were removed from the game") -> Farewell:
    """A client that gets it does not come back by itself."""
    text = f"{opening}: {reason}" if reason else f"{opening}."
    return Farewell(CloseCode.KICKED, plain(text, MAX_TEXT_BYTES))


def duration_text(seconds: float) -> str:
    """A length of time, rounded up, such as "3 hours"."""
    unit, unit_s = next((each for each in _UNITS if seconds > 2 * each[1]), ("second", 1))
    count = math.ceil(seconds / unit_s)
    return f"{count} {unit}{'s' * (count != 1)}"
