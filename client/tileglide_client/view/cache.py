"""A cache that is bounded in bytes, and whose hits cost no more than a dict's."""

from collections.abc import Callable
from typing import TypeVar

from pygame import Surface

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")

# Charged for each entry, so that a flood of tiny ones meets the bound too.
_ENTRY_BYTES = 512


def surface_bytes(surface: Surface) -> int:
    """What a surface's pixels take."""
    return surface.get_width() * surface.get_height() * 4


class Cache(dict[_Key, _Value]):
    """Makes what it lacks, and keeps two generations of half the limit each.

    When the young one is full, the old one goes. What is asked for in between becomes young again.
    """

    def __init__(
        self, make: Callable[[_Key], _Value], weigh: Callable[[_Value], int], limit_bytes: int
    ) -> None:
        super().__init__()
        self._make, self._weigh, self._limit_bytes = make, weigh, limit_bytes
        self._old: dict[_Key, _Value] = {}
        self._young_bytes = self._old_bytes = 0

    @property
    def size(self) -> int:
        """The bytes held."""
        return self._young_bytes + self._old_bytes

    def __missing__(self, key: _Key) -> _Value:
        revived = key in self._old
        value = self._old.pop(key) if revived else self._make(key)
        weight = self._weigh(value) + _ENTRY_BYTES
        self._old_bytes -= weight * revived
        if weight > self._limit_bytes // 2:
            return value
        if self._young_bytes + weight > self._limit_bytes // 2:
            self._old, self._old_bytes, self._young_bytes = dict(self), self._young_bytes, 0
            self.clear()
        self[key] = value
        self._young_bytes += weight
        return value
