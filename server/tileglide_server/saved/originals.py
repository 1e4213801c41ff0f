"""The plain dicts and lists that a game has saved and still holds.

    bag = []
    hero.saved["bag"] = bag
    bag.append("rope")

Saved data keeps a checking copy of `bag`, and Python cannot tell the copy that the original has
changed. So the two are kept equal for as long as the game holds the original. A write to the copy
is repeated on the original. The original is compared with the copy around every hook, and
whenever the copy is used. Most originals are literals, which nobody holds once their line has run:
their reference count shows that, and they are forgotten.
"""

import sys
from collections.abc import Callable, Iterable
from types import FrameType
from typing import Any

from tileglide_server.saved.containers import Container, Tracker, new_container
from tileglide_server.saved.errors import GoneError, RaceError

REFUSALS = (TypeError, ValueError, GoneError, RaceError)
# Comparing this many items takes some tens of microseconds, which every hook pays twice. Any more
# are compared only when their key is used, and at each checkpoint.
MAX_WATCHED_ITEMS = 4000
_INNER_MODULES = (__name__.rpartition(".")[0], "collections.abc")


class Originals:
    """The copies whose originals the game may still hold."""

    def __init__(self, tracker: Tracker, warn: Callable[[str], object]) -> None:
        self.copies: dict[int, Container] = {}
        """By the `id` of the original. A container comes before those within it."""
        self._tracker, self._warn = tracker, warn
        self._saved_at: dict[int, str] = {}
        self._in_use: dict[int, Container] = {}
        """Made or used in this hook, and not watched."""
        # Two lists, so that one comparison in C checks them all.
        self._watched: list[Container] = []
        self._watched_originals: list[Any] = []
        self._watched_keys: set[int] = set()
        self._watched_items = 0
        self._has_warned = False
        self._taking_in_from = ""

    def adopt(self, value: Any, line: str = "") -> Any:
        """A value with containers in place of its plain dicts and lists."""
        is_ours = isinstance(value, Container) and value.tracker is self._tracker
        if is_ours or not isinstance(value, dict | list):
            return value
        key = id(value)
        if key in self.copies:
            return self.copies[key]
        copy = new_container(value, self._tracker)
        line = line or self._taking_in_from or _games_line()
        if not isinstance(value, Container):
            copy.original, self._saved_at[key] = value, line
            self.copies[key] = self._in_use[key] = copy
        if isinstance(value, dict):
            copy.fill({name: self.adopt(each, line) for name, each in value.items()})
        else:
            copy.fill([self.adopt(each, line) for each in value])
        return copy

    def is_followed(self, copy: Container) -> bool:
        """Whether any change to the copy's original must have been made by the current hook."""
        return id(copy.original) in self._watched_keys or id(copy.original) in self._in_use

    def follow(self, copy: Container) -> None:
        """Compares the copy with its original until the current hook ends."""
        self._in_use[id(copy.original)] = copy

    def take_in(self, copy: Container, *, exactly: bool = False) -> None:
        """Repeats on a copy the changes to its original. Those that are refused are taken back.

        Only `exactly`, which is slower, tells 1 from True, and a dict from an equal Counter.
        """
        if copy.original is None:
            return
        if exactly or _differ(copy, copy.original):
            line = self._taking_in_from = self._saved_at[id(copy.original)]
            try:
                copy.take_in_original()
            except REFUSALS as error:
                copy.restore_original()
                kind = type(copy.original).__name__
                raise type(error)(f"{error} (through the {kind} that {line} saved)") from None
            finally:
                self._taking_in_from = ""
        if id(copy.original) not in self._watched_keys and _references(copy) == _UNHELD:
            self._forget(copy)

    def suspects(self) -> list[Container]:
        """The followed copies whose originals may have changed."""
        has_changed = _differ(self._watched, self._watched_originals)
        return [*(self._watched if has_changed else ()), *self._in_use.values()]

    def end_hook(self) -> None:
        """Goes on watching those of the hook's originals that the game still holds."""
        if self._in_use:
            used, self._in_use = self._in_use.values(), {}
            if self._watch(used) is not None and not self._has_warned:
                self.review()  # The game may have let go of some that are watched.

    def review(self) -> None:
        """Forgets the originals that the game has let go of, and chooses which to watch."""
        self._watched, self._watched_originals, self._watched_keys = [], [], set()
        self._watched_items, self._in_use = 0, {}
        if (left_out := self._watch(list(self.copies.values()))) is not None:
            self._warn_of(left_out)

    def _watch(self, copies: Iterable[Any]) -> Container | None:
        """Gives one of the copies that there was no room for."""
        left_out = None
        for copy in copies:
            if not (copy.places or copy.left_with) or _references(copy) == _UNHELD:
                self._forget(copy)
            elif self._watched_items + len(copy) >= MAX_WATCHED_ITEMS:
                left_out = copy
            else:
                self._watched.append(copy)
                self._watched_originals.append(copy.original)
                self._watched_keys.add(id(copy.original))
                self._watched_items += len(copy) + 1
        return left_out

    def _forget(self, copy: Container) -> None:
        key, copy.original = id(copy.original), None
        del self.copies[key], self._saved_at[key]
        self._in_use.pop(key, None)
        for place in copy.places:
            place.root.held.pop(id(copy), None)

    def _warn_of(self, copy: Container) -> None:
        if not self._has_warned:
            self._has_warned = True
            self._warn(
                f"{self._saved_at[id(copy.original)]}: the game still holds the plain "
                f"{type(copy.original).__name__} that it put in {copy.name}, and over "
                f"{MAX_WATCHED_ITEMS} such items in all. Changes through it are saved, but slowly, "
                "and are not undone when a hook raises. Hold what `saved` gives back instead."
            )


def _references(copy: Container) -> int:
    return sys.getrefcount(copy.original)


def _count_for_nobody() -> int:
    """Measures what `_references` gives for an original that only its copy holds."""
    copy = new_container([], None)  # type: ignore[arg-type]
    copy.original = []
    return _references(copy)


_UNHELD = _count_for_nobody()


def _differ(copy: object, original: object) -> bool:
    try:
        return bool(copy != original)
    except Exception:  # An original can hold anything, such as an array that will not be compared.
        return True


def _games_line() -> str:
    frame: FrameType = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(_INNER_MODULES):
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"
