"""What a hero carries. It lives in the hero's saved data, so a migration can reach it."""

from collections.abc import Callable, Iterator, MutableMapping
from typing import Any

from tileglide_protocol import limits
from tileglide_server.rules import checks
from tileglide_server.rules.saved import SavedData

_KEY = "inventory"
_MOST = 2**32 - 1


class HeroData(SavedData):
    """A hero's saved data. Its key `inventory` takes only counts by name, and they are shown."""

    def __init__(self, values: dict[str, Any] | None, show_inventory: Callable[[], object]) -> None:
        super().__init__(values)
        self._show_inventory = show_inventory

    def __setitem__(self, key: str, value: Any) -> None:
        super().__setitem__(key, _checked(value) if key == _KEY else value)
        if key == _KEY:
            self._show_inventory()

    def __delitem__(self, key: str) -> None:
        super().__delitem__(key)
        if key == _KEY:
            self._show_inventory()

    def checked_inventory(self) -> dict[str, int]:
        """It may have been changed in place, or by a migration."""
        return _checked(self.get(_KEY, {}))


def _checked(counts: object) -> dict[str, int]:
    if not isinstance(counts, dict):
        raise TypeError(f"saved[{_KEY!r}] is hero.inventory, a dict of counts, not {counts!r}")
    for name, count in counts.items():
        checks.label("an item's name", name, limits.MAX_NAME_BYTES)
        checks.whole(f"the count of {name!r}", count, 0, _MOST)
    held = {name: int(count) for name, count in counts.items() if count}
    checks.whole("the number of kinds of thing carried", len(held), 0, limits.MAX_INVENTORY_ITEMS)
    return held


class ItemCounts(MutableMapping[str, int]):
    """How many of each thing a hero carries. What it lacks counts 0."""

    def __init__(self, saved: HeroData) -> None:
        self._saved = saved

    @property
    def _counts(self) -> dict[str, int]:
        counts: dict[str, int] = self._saved.get(_KEY, {})
        return counts

    def __getitem__(self, name: str) -> int:
        return self._counts.get(name, 0)

    def __contains__(self, name: object) -> bool:
        return name in self._counts

    def __setitem__(self, name: str, count: int) -> None:
        self._saved[_KEY] = self._counts | {name: count}

    def __delitem__(self, name: str) -> None:
        self[name] = 0

    def __iter__(self) -> Iterator[str]:
        return iter(self._counts)

    def __len__(self) -> int:
        return len(self._counts)

    def __repr__(self) -> str:
        return repr(self._counts)
