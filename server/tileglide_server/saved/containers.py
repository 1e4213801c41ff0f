"""The dicts and lists inside saved data. They check each write, and note how to undo it.

Every way to change a dict comes down to `SavedDict.put`, and every way to change a list to
`SavedList.splice`. Reading is Python's own. As in plain Python, one container can be in several
places, such as a sword that is put on before it is taken out of the bag.
"""

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self, SupportsIndex

from tileglide_server.saved.errors import GoneError
from tileglide_server.saved.values import ABSENT, Checked, check_value, size_of


class Root(Protocol):
    """A top-level key, as the containers under it see it."""

    name: str
    held: dict[int, "Container"]
    """The containers under this key that have an original, by their `id`."""

    @property
    def document(self) -> object:
        """The data of one hero, or of the world, that the key is in."""

    def check_item(self, key: str | None, value: object) -> None:
        """Raises if this key's own rules forbid the item."""

    def prepare(self, growth: int) -> None:
        """Raises if the value may not be changed now, or may not grow by so many bytes."""

    def changed(self, growth: int, *, is_undo: bool) -> None:
        """The value has been changed."""


class Tracker(Protocol):
    """The journal, as the containers see it."""

    warn: Callable[[str], object]

    def on_undo(self, step: Callable[[], object]) -> None:
        """Notes how to undo a change."""

    def keep_order(self, values: dict[str, Any]) -> None:
        """Notes the order of a dict's keys, before one is deleted."""

    def adopt(self, value: Any) -> Any:
        """Gives a checked value as it is kept: with containers for its plain dicts and lists."""

    def catch_up(self, container: "Container") -> None:
        """Takes in the changes that were made through the container's original."""


class Place(NamedTuple):
    """Where a container is: under which key, and within how many other containers."""

    root: Root
    depth: int


class Container(Checked):
    """What a saved dict and a saved list share."""

    if not TYPE_CHECKING:  # The subclasses have the slots, as dict and list allow none here.
        __slots__ = ()

    tracker: Tracker
    places: list[Place]
    original: Any
    """The plain dict or list that this is a copy of, while the game holds that; otherwise None."""
    left_with: str
    """The name of the key that it was under when its hero left, if it is nowhere else."""

    @property
    def name(self) -> str:
        """How a message names it."""
        return self.places[0].root.name if self.places else self.left_with or "a saved value"

    def children(self) -> Iterable[Any]:
        """Its items, or its values."""
        raise NotImplementedError

    def fill(self, items: Any) -> None:
        """Replaces its contents, unchecked. It must be in no place."""
        raise NotImplementedError

    def restore_original(self) -> None:
        """Makes the original equal to this again."""
        raise NotImplementedError

    def take_in_original(self) -> None:
        """Makes this equal to the original, by checked writes."""
        raise NotImplementedError

    def _catch_up(self) -> None:
        if self.original is not None:
            self.tracker.catch_up(self)

    def _admit(
        self, key: str | None, removed: Sequence[Any], added: Sequence[Any], overhead: int
    ) -> tuple[list[Any], int]:
        """Checks a write. Gives the items as they are kept, and the bytes that it grows by."""
        name, places = self.name, self.places
        if self.left_with and not places:
            raise GoneError(f"this hero has left, so a change to its {name} would be lost")
        depth = max((place.depth for place in places), default=0) + 1
        kept = []
        for value in added:
            check_value(name, value, depth)
            kept.append(self.tracker.adopt(value))
            if isinstance(kept[-1], Container):
                check_value(name, kept[-1], depth, inside=self)
            for place in places:
                place.root.check_item(key, value)
        growth = overhead + sum(map(size_of, kept)) - sum(map(size_of, removed))
        roots: dict[Root, int] = {}
        for root, _ in places:
            roots[root] = roots.get(root, 0) + 1
        for root, times in roots.items():
            root.prepare(growth * times)
            if root.document is not places[0].root.document:
                self.tracker.warn(
                    f"one list or dict is in {name} and in another owner's {root.name}, so a "
                    "change to it reaches both: save a copy.deepcopy of it for each"
                )
        return kept, growth

    def _account(
        self, removed: Sequence[Any], added: Sequence[Any], growth: int, is_undo: bool
    ) -> None:
        for root, depth in self.places:
            for value in removed:
                unlink(value, root, depth + 1)
            for value in added:
                link(value, root, depth + 1)
            root.changed(growth, is_undo=is_undo)


_STATE = ("left_with", "original", "places", "tracker")


class SavedDict(Container, dict[str, Any]):
    """A dict in saved data. Its copies are plain dicts."""

    __slots__ = _STATE

    def __new__(cls, *arguments: Any, **keywords: Any) -> Any:
        """Code such as `dataclasses.asdict` copies a dict by calling its type."""
        return dict(*arguments, **keywords)

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        return dict, (), None, None, iter(self.items())

    def __setitem__(self, key: str, value: Any) -> None:
        self._catch_up()
        self.put(key, value)

    def __delitem__(self, key: str) -> None:
        self.pop(key)

    def __ior__(self, other: Any) -> Self:  # type: ignore[override, misc]
        self.update(other)
        return self

    def update(self, *arguments: Any, **keywords: Any) -> None:
        """As `dict.update`. Nothing is changed if one of the values cannot be saved."""
        self._catch_up()
        new = dict(*arguments, **keywords)
        check_value(self.name, new)
        for key, value in new.items():
            self.put(key, value)

    def setdefault(self, key: str, default: Any = None) -> Any:
        """As `dict.setdefault`."""
        self._catch_up()
        if key not in self:
            self.put(key, default)
        return self[key]

    def pop(self, key: str, default: Any = ABSENT) -> Any:
        """As `dict.pop`."""
        self._catch_up()
        if key not in self and default is not ABSENT:
            return default
        value = self[key]
        self.put(key, ABSENT)
        return value

    def popitem(self) -> tuple[str, Any]:
        """As `dict.popitem`."""
        self._catch_up()
        if not self:
            raise KeyError("popitem(): dictionary is empty")
        key = next(reversed(self))
        return key, self.pop(key)

    def clear(self) -> None:
        """As `dict.clear`."""
        self._catch_up()
        for key in list(self):
            self.put(key, ABSENT)

    def put(self, key: str, value: Any) -> None:
        """Sets a key, or deletes it if the value is `ABSENT`."""
        old = self.get(key, ABSENT)
        if old is value and isinstance(value, Container):  # as after `saved["a"]["b"] += [1]`
            return
        overhead = 0
        if old is ABSENT:
            check_value(self.name, {key: None})
            overhead = size_of(key) + len(":") + bool(self)
        elif value is ABSENT:
            overhead = -size_of(key) - len(":") - (len(self) > 1)
        kept, growth = self._admit(key, _present(old), _present(value), overhead)
        if not kept:
            self.tracker.keep_order(self)
        self._apply(key, kept[0] if kept else ABSENT, growth, False)
        self.tracker.on_undo(partial(self._apply, key, old, -growth, True))

    def children(self) -> Iterable[Any]:
        """See `Container`."""
        return self.values()

    def fill(self, items: Any) -> None:
        """See `Container`."""
        dict.clear(self)
        dict.update(self, items)

    def restore_original(self) -> None:
        """See `Container`."""
        self.original.clear()
        self.original.update({key: _as_held(value) for key, value in self.items()})

    def take_in_original(self) -> None:
        """See `Container`."""
        wanted = dict(self.original)
        for key in [key for key in self if key not in wanted]:
            self.put(key, ABSENT)
        for key, value in wanted.items():
            if not _is_same(self.get(key, ABSENT), value):
                self.put(key, value)

    def _apply(self, key: str, value: Any, growth: int, is_undo: bool) -> None:
        old = self.get(key, ABSENT)
        if value is ABSENT:
            dict.pop(self, key, None)
            if self.original is not None:
                self.original.pop(key, None)
        else:
            dict.__setitem__(self, key, value)
            if self.original is not None:
                self.original[key] = _as_held(value)
        self._account([old], [value], growth, is_undo)


class SavedList(Container, list[Any]):
    """A list in saved data. Its copies are plain lists."""

    __slots__ = _STATE

    def __new__(cls, *arguments: Any) -> Any:
        """Code such as `dataclasses.asdict` copies a list by calling its type."""
        return list(*arguments)

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        return list, (), None, iter(self)

    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(index, slice):
            self._rewrite(lambda items: items.__setitem__(index, value))
        else:
            self._catch_up()
            at = self._position(index)
            if not (self[at] is value and isinstance(value, Container)):
                self.splice(at, at + 1, [value])

    def __delitem__(self, index: Any) -> None:
        if isinstance(index, slice):
            self._rewrite(lambda items: items.__delitem__(index))
        else:
            self.pop(index)

    def __iadd__(self, other: Iterable[Any]) -> Self:  # type: ignore[misc]
        self.extend(other)
        return self

    def __imul__(self, times: SupportsIndex) -> Self:
        self._rewrite(lambda items: items.__imul__(times))
        return self

    def append(self, value: Any) -> None:
        """As `list.append`."""
        self.extend([value])

    def extend(self, values: Iterable[Any]) -> None:
        """As `list.extend`."""
        added = list(values)
        self._catch_up()
        self.splice(len(self), len(self), added)

    def insert(self, index: SupportsIndex, value: Any) -> None:
        """As `list.insert`."""
        self._catch_up()
        at = slice(operator.index(index)).indices(len(self))[1]
        self.splice(at, at, [value])

    def pop(self, index: SupportsIndex = -1) -> Any:
        """As `list.pop`."""
        self._catch_up()
        at = self._position(index)
        value = self[at]
        self.splice(at, at + 1, [])
        return value

    def remove(self, value: Any) -> None:
        """As `list.remove`."""
        self._catch_up()
        self.pop(self.index(value))

    def clear(self) -> None:
        """As `list.clear`."""
        self._rewrite(list.clear)

    def reverse(self) -> None:
        """As `list.reverse`."""
        self._rewrite(list.reverse)

    def sort(self, **how: Any) -> None:
        """As `list.sort`."""
        self._rewrite(lambda items: items.sort(**how))

    def splice(self, start: int, stop: int, added: list[Any]) -> None:
        """Replaces `self[start:stop]`."""
        removed = self[start:stop]
        if removed or added:
            commas = max(len(self) + len(added) - len(removed), 1) - max(len(self), 1)
            kept, growth = self._admit(None, removed, added, commas)
            self._apply(start, stop, kept, growth, False)
            undo = partial(self._apply, start, start + len(kept), removed, -growth, True)
            self.tracker.on_undo(undo)

    def children(self) -> Iterable[Any]:
        """See `Container`."""
        return self

    def fill(self, items: Any) -> None:
        """See `Container`."""
        list.__setitem__(self, slice(None), items)

    def restore_original(self) -> None:
        """See `Container`."""
        self.original[:] = map(_as_held, self)

    def take_in_original(self) -> None:
        """See `Container`."""
        original, self.original = self.original, None  # It has the change already.
        try:
            self._become(original)
        finally:
            self.original = original

    def _position(self, index: SupportsIndex) -> int:
        self[index]  # It raises as a list does.
        return operator.index(index) % len(self)

    def _rewrite(self, change: Callable[[list[Any]], object]) -> None:
        self._catch_up()
        items = list(self)
        change(items)
        self._become(items)

    def _become(self, items: list[Any]) -> None:
        """Splices only the part between the ends that are unchanged."""
        start, stop, new_stop = 0, len(self), len(items)
        while start < min(stop, new_stop) and _is_same(self[start], items[start]):
            start += 1
        while start < min(stop, new_stop) and _is_same(self[stop - 1], items[new_stop - 1]):
            stop, new_stop = stop - 1, new_stop - 1
        self.splice(start, stop, items[start:new_stop])

    def _apply(self, start: int, stop: int, added: list[Any], growth: int, is_undo: bool) -> None:
        removed = self[start:stop]
        list.__setitem__(self, slice(start, stop), added)
        if self.original is not None:
            self.original[start:stop] = map(_as_held, added)
        self._account(removed, added, growth, is_undo)


def new_container(like: object, tracker: Tracker) -> Container:
    """An empty container, of the same kind as a plain dict or list."""
    container = dict.__new__(SavedDict) if isinstance(like, dict) else list.__new__(SavedList)
    container.tracker, container.places = tracker, []
    container.original, container.left_with = None, ""
    return container


def link(value: object, root: Root, depth: int = 0) -> None:
    """Tells every container in a value that it is under a key."""
    if isinstance(value, Container):
        value.places.append(Place(root, depth))
        value.left_with = ""
        if value.original is not None:
            root.held[id(value)] = value
        for child in value.children():
            link(child, root, depth + 1)


def unlink(value: object, root: Root, depth: int = 0, *, has_left: bool = False) -> None:
    """The reverse of `link`. With `has_left`, the containers refuse writes from now on."""
    if isinstance(value, Container):
        if (root, depth) in value.places:  # `heapq` can put a container in a list unnoticed.
            value.places.remove(Place(root, depth))
        if has_left and not value.places:
            value.left_with = root.name
        if value.original is not None and all(each.root is not root for each in value.places):
            root.held.pop(id(value), None)
        for child in value.children():
            unlink(child, root, depth + 1, has_left=has_left)


def graft(old: Any, value: Any, tracker: Tracker, root: Root, depth: int = 0) -> Any:
    """Makes a value that was read from a store into containers under a key.

    It fills those of the unlinked `old` value again, so that the ones that a game holds stay the
    saved ones.
    """
    if not isinstance(value, dict | list):
        return value
    is_reusable = isinstance(old, Container) and isinstance(old, type(value)) and not old.places
    container: Any = old if is_reusable else new_container(value, tracker)
    container.places.append(Place(root, depth))
    child = partial(graft, tracker=tracker, root=root, depth=depth + 1)
    if isinstance(value, dict):
        container.fill({key: child(container.get(key), each) for key, each in value.items()})
    else:
        # In a list that has shrunk, a position no longer says which item is which.
        has_shrunk = len(value) < len(container)
        pairs = zip_longest(container[: len(value)], value)
        container.fill([child(None if has_shrunk and a != b else a, b) for a, b in pairs])
    if container.original is not None:
        root.held[id(container)] = container
        container.restore_original()
    return container


def _present(value: Any) -> list[Any]:
    return [] if value is ABSENT else [value]


def _as_held(value: Any) -> Any:
    """An item as it stands in its container's original."""
    has_original = isinstance(value, Container) and value.original is not None
    return value.original if has_original else value


def _is_same(kept: Any, value: Any) -> bool:
    return kept is value or _as_held(kept) is value
