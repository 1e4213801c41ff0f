"""A hero's saved data. What the hero carries is one key of it, so a migration can reach it."""

from collections.abc import Callable, Iterator, Mapping, MutableMapping
from numbers import Integral
from typing import Any

from tileglide_protocol.limits import MAX_NAME_BYTES
from tileglide_protocol.text import UNSAFE
from tileglide_server.saved.document import Document, Entry, Write, check_world
from tileglide_server.saved.journal import Journal
from tileglide_server.saved.values import check_size, size_of

# All of a hero is read at each login.
MAX_HERO_BYTES = 16 * 2**20
MAX_KINDS = 1000
MAX_COUNT = 2**32 - 1
_KEY = "inventory"


class HeroDocument(Document):
    """Its key `inventory` takes only counts by name. `on_inventory` hears of each change to it."""

    def __init__(
        self, journal: Journal, values: Mapping[str, Any] | None, on_inventory: Callable[[], object]
    ) -> None:
        super().__init__(journal, values)
        self.inventory = ItemCounts(self)
        self._on_inventory = on_inventory
        self._size = sum(len(text.encode()) for text in self._stored.values())

    def check_whole(self, entry: Entry, value: object) -> None:
        """See `Document`."""
        if entry.key == _KEY:
            _check_inventory(value)

    def check_item(self, entry: Entry, key: str | None, value: object) -> None:
        """See `Document`."""
        if entry.key == _KEY:
            _check_count(key, value)
            if key not in entry.value:
                _check_kinds(len(entry.value) + 1)

    def prepare(self, entry: Entry, growth: int, write: Write) -> None:
        """See `Document`."""
        super().prepare(entry, growth, write)
        if growth > 0:
            check_size("this hero's saved data", self._size + growth, MAX_HERO_BYTES)

    def changed(self, key: str, growth: int, write: Write | None) -> None:
        """See `Document`."""
        super().changed(key, growth, write)
        self._size += growth
        if key == _KEY:
            self._on_inventory()

    def _note_read(self, key: object) -> None:
        """A hero belongs to one process, so there is no race to look for."""


class ItemCounts(MutableMapping[str, int]):
    """How many of each thing a hero carries. What the hero lacks counts 0."""

    __slots__ = ("_document",)

    def __init__(self, document: Document) -> None:
        self._document = document

    def __getitem__(self, name: str) -> int:
        return self._counts.get(name, 0)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self[name] != 0

    def __setitem__(self, name: str, count: int) -> None:
        count = int(count) if isinstance(count, Integral) else count
        _check_count(name, count)
        if count:
            self._document.data.setdefault(_KEY, {})[name] = count
        else:
            self._counts.pop(name, None)

    def __delitem__(self, name: str) -> None:
        self[name] = 0

    def __iter__(self) -> Iterator[str]:
        # A list, so that a game can change the counts as it goes through them.
        return iter([name for name, count in self._counts.items() if count])

    def __len__(self) -> int:
        return sum(map(bool, self._counts.values()))

    def __repr__(self) -> str:
        return repr(dict(self))

    @property
    def _counts(self) -> dict[str, int]:
        counts: dict[str, int] = self._document.get(_KEY, {})
        return counts


def check_hero(values: Mapping[str, Any]) -> None:
    """Raises TypeError or ValueError for what `hero.saved` would refuse."""
    check_world(values)
    _check_inventory(values.get(_KEY, {}))
    check_size("this hero's saved data", sum(map(size_of, values.values())), MAX_HERO_BYTES)


def _check_inventory(counts: object) -> None:
    if not isinstance(counts, dict):
        raise TypeError(f"saved[{_KEY!r}] is hero.inventory, a dict of counts, not {counts!r}")
    _check_kinds(len(counts))
    for name, count in counts.items():
        _check_count(name, count)


def _check_kinds(kinds: int) -> None:
    if kinds > MAX_KINDS:
        raise ValueError(f"an inventory may hold {MAX_KINDS} kinds of thing, not {kinds}")


def _check_count(name: object, count: object) -> None:
    if not isinstance(name, str):
        raise TypeError(f"an item's name is {name!r}, not a text")
    if UNSAFE.search(name):
        raise ValueError(f"an item's name {name!r} holds a line break or another control character")
    if (size := len(name.encode())) > MAX_NAME_BYTES:
        raise ValueError(f"an item's name {name!r} has {size} bytes, and may have {MAX_NAME_BYTES}")
    if type(count) is not int or not 0 <= count <= MAX_COUNT:
        raise ValueError(
            f"the count of {name!r} is {count!r}, not a whole number from 0 to {MAX_COUNT}"
        )
