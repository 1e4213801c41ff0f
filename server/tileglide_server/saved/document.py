"""The saved data of one hero or of the world, by top-level key.

A key's value stays the text that the store gave until the game reads it. So data that is not used
costs neither time nor work for the garbage collector.
"""

import json
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from enum import IntEnum
from functools import partial
from typing import Any

from tileglide_server.saved import containers
from tileglide_server.saved.containers import Container
from tileglide_server.saved.errors import GoneError, RaceError
from tileglide_server.saved.journal import Journal
from tileglide_server.saved.values import (
    ABSENT,
    check_key,
    check_size,
    check_value,
    encode,
    size_of,
)

# Noting the order of the keys costs a deletion their number. A world's rows have no order anyway.
_MAX_ORDERED_KEYS = 256
_EVERY_KEY = object()


class Texts(dict[str, str]):
    """Saved data as a store has it: the JSON of each key. It is taken wherever values are."""


class Write(IntEnum):
    """What a change depends on. That decides its fate if another process changes the key too.

    A key's unsaved changes count as the highest of them, since all that follows a blind write
    depends on that write alone.
    """

    DEFAULT = 1  # by `setdefault`: it gives way
    DEPENDENT = 2  # on the value that was there: it is lost, and that is reported
    BLIND = 3  # on nothing: it wins


class Entry:
    """A top-level key whose value is in use. It is the `Root` of the containers in that value."""

    __slots__ = ("document", "held", "key", "name", "size", "value")

    def __init__(self, document: "Document", key: str) -> None:
        self.document, self.key, self.name = document, key, f"saved[{key!r}]"
        self.value: Any = ABSENT
        self.size = 0
        self.held: dict[int, Container] = {}

    def check_item(self, key: str | None, value: object) -> None:
        """See `Root`."""
        self.document.check_item(self, key, value)

    def prepare(self, growth: int) -> None:
        """See `Root`."""
        self.document.prepare(self, growth, Write.DEPENDENT)

    def changed(self, growth: int, *, is_undo: bool) -> None:
        """See `Root`."""
        self.size += growth
        self.document.changed(self.key, growth, None if is_undo else Write.DEPENDENT)

    def audit(self) -> int:
        """See `Auditable`."""
        return self.document.audit(self)


class Document:
    """What the engine and the store do with saved data. The game is given `data`."""

    def __init__(self, journal: Journal, values: Mapping[str, Any] | None = None) -> None:
        self.data = SavedData(self)
        self.is_shared = False
        """Whether other processes may change it too."""
        self._journal = journal
        self._stored: dict[str, str] = (
            dict(values)
            if isinstance(values, Texts)
            else {key: encode(value) for key, value in (values or {}).items()}
        )
        self._entries: dict[str, Entry | None] = dict.fromkeys(self._stored)
        """Every key that is present. It is None while its value is only the stored text."""
        self._changed: dict[str, Write] = {}
        self._is_closed = False

    # For the store

    @property
    def has_changes(self) -> bool:
        """Whether `take_changes` may have anything to give."""
        return bool(self._changed)

    def take_changes(self) -> dict[str, str | None]:
        """The JSON of each changed key, or None if it was deleted. They now count as stored."""
        changes = {}
        for key in list(self._changed):
            if entry := self._entries.get(key):
                self.audit(entry)
            before, after = self._stored.get(key), encode(entry.value) if entry else None
            is_blind = self._changed.pop(key) is Write.BLIND
            # Another process may have changed the key since, so a blind write is always made.
            if after != before or (is_blind and self.is_shared):
                changes[key] = after
            self._note_stored(key, after)
        return changes

    def receive(self, rows: Mapping[str, str | None]) -> list[str]:
        """Takes in what the store has now. Gives the keys whose unsaved changes lost to it."""
        lost = []
        for key, text in rows.items():
            if text == self._stored.get(key):
                continue
            self._note_stored(key, text)
            if self._changed.get(key) is Write.BLIND:
                continue
            if self._changed.pop(key, None) is Write.DEPENDENT:
                lost.append(key)
            self._load(key, text)
        return lost

    def reset(self, rows: Mapping[str, str]) -> None:
        """Drops every unsaved change. These are all the rows that the store has."""
        unsaved, self._changed = self._changed, {}
        for key in unsaved:
            self._load(key, self._stored.get(key))
        self.receive({**dict.fromkeys(self._stored), **rows})

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        """While no other process can change the data."""
        was_shared, self.is_shared = self.is_shared, False
        try:
            yield
        finally:
            self.is_shared = was_shared

    def close(self) -> None:
        """Refuses every later write, as it would not be saved. Call it between hooks."""
        for entry in filter(None, list(self._entries.values())):
            with self._journal.reporting():
                self._catch_up(entry)
            self.audit(entry)
            self._journal.to_audit.pop(entry, None)
            containers.unlink(entry.value, entry, has_left=True)
        self._is_closed = True

    # For `SavedData`

    def keys(self) -> Mapping[str, object]:
        """The keys, for a game that looks at them all."""
        self._note_read(_EVERY_KEY)
        return self._entries

    def has(self, key: object) -> bool:
        """Whether a key is present."""
        self._note_read(key)
        return key in self._entries

    def get(self, key: str, default: Any = None) -> Any:
        """A key's value."""
        self._note_read(key)
        entry = self._entry(key)
        if entry is None:
            return default
        if isinstance(entry.value, Container) and not self._is_closed:
            self._journal.to_audit[entry] = None
            if entry.held:
                self._catch_up(entry)
        return entry.value

    def put(self, key: str, value: Any, *, is_default: bool = False) -> None:
        """Sets a key, or deletes it if the value is `ABSENT`."""
        if self._is_closed:
            raise GoneError(f"this hero has left, so a change to its saved[{key!r}] would be lost")
        entry = self._entry(key)
        if entry is None:
            check_key(key)
            entry = Entry(self, key)
        size = 0
        if value is not ABSENT:
            check_value(entry.name, value)
            self.check_whole(entry, value)
            value = self._journal.adopt(value)
            size = size_of(value)
        reads, old = self._journal.reads, entry.value
        write = Write.DEPENDENT if key in reads or _EVERY_KEY in reads else Write.BLIND
        is_equal = old is value or (type(old) is type(value) in (int, str) and old == value)
        if is_equal and write is Write.DEPENDENT:
            return
        # Every process may make the same empty default, and it does not matter whose is kept.
        if not (is_default and not value):
            self.prepare(entry, size - entry.size, write)
        if value is ABSENT and len(self._entries) <= _MAX_ORDERED_KEYS:
            self._journal.keep_order(self._entries)
        undo = partial(self._apply, entry, old, entry.size, None)
        self._apply(entry, value, size, Write.DEFAULT if is_default else write)
        self._journal.on_undo(undo)

    # For `Entry`

    def check_whole(self, entry: Entry, value: object) -> None:
        """Raises if a key has rules of its own that forbid the value."""

    def check_item(self, entry: Entry, key: str | None, value: object) -> None:
        """The same for an item that is put into the key's value."""

    def prepare(self, entry: Entry, growth: int, write: Write) -> None:
        """Raises if a key may not be changed now, or may not grow by so many bytes."""
        if growth > 0:
            check_size(entry.name, entry.size + growth)
        if self.is_shared and write is Write.DEPENDENT:
            raise RaceError(
                f"world.{entry.name} was read and then changed, and another process may be doing "
                "the same: read it and change it within world.transaction"
            )

    def changed(self, key: str, growth: int, write: Write | None) -> None:
        """Marks a key as changed. `write` is None for an undo, which restores the mark itself."""
        before = self._changed.get(key)
        if write and write > (before or 0):
            self._changed[key] = write
            self._journal.on_undo(partial(self._mark, key, before))

    def audit(self, entry: Entry) -> int:
        """Mends a value that was changed without a write. Gives the bytes that it looked at.

        `heapq` does that: it works on a list's memory, and calls none of the list's methods.
        """
        key, value = entry.key, entry.value
        if not isinstance(value, Container) or self._entries.get(key) is not entry:
            return 1
        if self._is_closed or self._is_as_written(entry):
            return entry.size
        try:
            check_value(entry.name, value)
            check_size(entry.name, size_of(value))
        except (TypeError, ValueError) as error:
            text, outcome = self._stored.get(key), f"It is as it was last saved, because {error}"
        else:
            text, outcome = encode(value), "It is saved late, and is not undone if a hook raises"
        self._journal.warn(
            f"a list in {entry.name} was changed directly, as heapq does: use append and sort, or "
            f"bisect.insort. {outcome}"
        )
        self._load(key, text)
        self._changed.setdefault(key, Write.DEPENDENT)
        return entry.size

    def _is_as_written(self, entry: Entry) -> bool:
        try:
            if entry.key in self._changed:
                return size_of(entry.value) == entry.size
            return bool(entry.value == json.loads(self._stored[entry.key]))
        except (TypeError, ValueError, RecursionError):
            return False

    def _note_read(self, key: object) -> None:
        self._journal.reads.add(key)

    def _entry(self, key: str) -> Entry | None:
        entry = self._entries.get(key)
        if entry is None and key in self._entries:
            entry = self._entries[key] = Entry(self, key)
            self._fill(entry, self._stored[key])
            if self._is_closed:
                containers.unlink(entry.value, entry, has_left=True)
        return entry

    def _fill(self, entry: Entry, text: str) -> None:
        value = json.loads(text)
        entry.value = containers.graft(entry.value, value, self._journal, entry)
        entry.size = size_of(value)

    def _load(self, key: str, text: str | None) -> None:
        """Replaces a key's value. Unless the value is in use, the text must be the stored one."""
        if entry := self._entries.get(key):
            containers.unlink(entry.value, entry)
        if text is None:
            self._entries.pop(key, None)
        elif entry:
            self._fill(entry, text)
        else:
            self._entries[key] = None

    def _catch_up(self, entry: Entry) -> None:
        for copy in list(entry.held.values()):
            self._journal.catch_up(copy)

    def _apply(self, entry: Entry, value: Any, size: int, write: Write | None) -> None:
        containers.unlink(entry.value, entry)
        containers.link(value, entry)
        growth, entry.value, entry.size = size - entry.size, value, size
        if value is ABSENT:
            del self._entries[entry.key]
        else:
            self._entries[entry.key] = entry
        self.changed(entry.key, growth, write)

    def _mark(self, key: str, write: Write | None) -> None:
        if write is None:
            self._changed.pop(key, None)
        else:
            self._changed[key] = write

    def _note_stored(self, key: str, text: str | None) -> None:
        if text is None:
            self._stored.pop(key, None)
        else:
            self._stored[key] = text


class SavedData(MutableMapping[str, Any]):
    """A dict of JSON values that is kept. It refuses anything else, at any depth."""

    __slots__ = ("_document",)

    def __init__(self, document: Document) -> None:
        self._document = document

    def __getitem__(self, key: str) -> Any:
        if (value := self._document.get(key, ABSENT)) is ABSENT:
            raise KeyError(key)
        return value

    def __setitem__(self, key: str, value: Any) -> None:
        self._document.put(key, value)

    def __delitem__(self, key: str) -> None:
        self[key]  # Whether this raises depends on the key's value, so it counts as a read.
        self._document.put(key, ABSENT)

    def __contains__(self, key: object) -> bool:
        return self._document.has(key)

    def __iter__(self) -> Iterator[str]:
        return iter(self._document.keys())

    def __len__(self) -> int:
        return len(self._document.keys())

    def __repr__(self) -> str:
        return repr(dict(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (), None, None, iter(self.items())

    def get(self, key: str, default: Any = None) -> Any:
        """As `dict.get`."""
        return self._document.get(key, default)

    def setdefault(self, key: str, default: Any = None) -> Any:
        """As `dict.setdefault`."""
        if key not in self:
            self._document.put(key, default, is_default=True)
        return self[key]

    def clear(self) -> None:
        """As `dict.clear`."""
        for key in list(self):
            del self[key]


def check_world(values: Mapping[str, Any]) -> None:
    """Raises TypeError or ValueError for what `world.saved` would refuse."""
    for key, value in values.items():
        check_key(key)
        check_value(f"saved[{key!r}]", value)
        check_size(f"saved[{key!r}]", size_of(value))
