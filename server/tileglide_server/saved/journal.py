"""Savepoints over all of a game's saved data."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from types import TracebackType
from typing import Any, Protocol

from tileglide_server.saved.containers import Container, SavedDict
from tileglide_server.saved.originals import REFUSALS, Originals

# About a millisecond of each checkpoint.
_AUDITED_BYTES = 64 * 2**10


class Auditable(Protocol):
    """A value that can find out whether it was changed without a write, as `heapq` does it."""

    def audit(self) -> int:
        """Looks, and gives the bytes that it looked at."""


class Journal:
    """`with journal:` is a savepoint: if the block raises, its changes are undone in place.

    Savepoints nest, and the outermost one is a hook. `warn` is told of the mistakes that cannot be
    raised on the line that made them.
    """

    def __init__(self, warn: Callable[[str], object]) -> None:
        self.warn = warn
        self.reads: set[object] = set()
        """What the current hook has read of the world's data."""
        self.to_audit: dict[Auditable, None] = {}
        self._steps: list[Callable[[], object]] = []
        self._savepoints: list[int] = []
        self._orders_kept: set[int] = set()
        self._originals = Originals(self, warn)

    def __enter__(self) -> None:
        if self._originals.copies:
            for copy in self._originals.suspects():
                with nullcontext() if self._savepoints else self.reporting():
                    self._originals.take_in(copy)
        if self._orders_kept:
            self._orders_kept.clear()
        if self.reads and not self._savepoints:
            self.reads.clear()
        self._savepoints.append(len(self._steps))

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        originals = self._originals
        if error is None and not self._steps and not originals.copies:
            self._savepoints.pop()
            return
        has_failed = True
        try:
            if error is None:
                for copy in originals.suspects():
                    originals.take_in(copy)
                has_failed = False
        finally:
            savepoint = self._savepoints.pop()
            if has_failed:
                self._undo_to(savepoint)
            if not self._savepoints:
                self._steps.clear()
                originals.end_hook()

    def on_undo(self, step: Callable[[], object]) -> None:
        """Calls `step()` if the current savepoint is undone. Later steps are called first."""
        if self._savepoints:
            self._steps.append(step)

    def settle(self) -> None:
        """Finds the changes that were made without a write. Call it before each checkpoint."""
        for copy in list(self._originals.copies.values()):
            with self.reporting():
                self._originals.take_in(copy, exactly=True)
        self._originals.review()
        budget = _AUDITED_BYTES
        while self.to_audit and budget > 0:
            value = next(iter(self.to_audit))
            del self.to_audit[value]
            budget -= value.audit()

    def keep_order(self, values: dict[str, Any]) -> None:
        """See `Tracker`. Undoing the deletion puts the key back last, so this then sorts them."""
        if self._savepoints and id(values) not in self._orders_kept:
            self._orders_kept.add(id(values))
            self._steps.append(partial(_put_in_order, values, list(values)))

    def adopt(self, value: Any) -> Any:
        """See `Tracker`."""
        return self._originals.adopt(value)

    def catch_up(self, container: Container) -> None:
        """See `Tracker`."""
        if container.original is None:
            return
        if self._originals.is_followed(container):
            self._originals.take_in(container)
            return
        # Earlier hooks may have made these changes, so this one must not undo them.
        with self.reporting():
            self._originals.take_in(container)
        if container.original is not None:
            self._originals.follow(container)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """For changes that belong to no hook: none is undone, and a refusal is a warning."""
        savepoints, self._savepoints = self._savepoints, []
        try:
            yield
        except REFUSALS as error:
            self.warn(f"a change was refused and taken back: {error}")
        finally:
            self._savepoints = savepoints

    def _undo_to(self, savepoint: int) -> None:
        for copy in self._originals.suspects():
            copy.restore_original()
        while len(self._steps) > savepoint:
            self._steps.pop()()
        self._orders_kept.clear()


def _put_in_order(values: dict[str, Any], keys: list[str]) -> None:
    for key in keys:
        dict.__setitem__(values, key, dict.pop(values, key))
    if isinstance(values, SavedDict) and values.original is not None:
        values.restore_original()
