"""The data that a game keeps between sessions."""

import json
from collections import deque
from collections.abc import Callable, Iterator, MutableMapping
from enum import IntEnum
from typing import Any

from tileglide_server.rules.mistakes import GoneError

MAX_SAVED_BYTES = 256 * 2**10
MAX_TRANSACTIONS = 10_000


class LoginRefusedError(Exception):
    """`Rules.check_login` raises it to turn a player away. The player is shown its message."""


class Entrance(IntEnum):
    """Why a hero enters a process. These numbers are stored."""

    LOGIN = 0
    RESUMED = 1  # its last process stopped or died
    WARP = 2


class Transactions:
    """Changes that wait until this process has the sole right to the world's data."""

    def __init__(self, inbox: deque[Callable[[], object]]) -> None:
        self.waiting: deque[Callable[[], object]] = deque()
        self._inbox = inbox
        self._ask: Callable[[], object] = lambda: inbox.append(self.run)

    def take_over(self, ask: Callable[[], object]) -> None:
        """A lone process always has that right. From now on `ask` must get it, then call `run`."""
        self._ask = ask
        if self.waiting:
            self._inbox.remove(self.run)
            ask()

    def add(self, change: Callable[[], object]) -> None:
        if len(self.waiting) >= MAX_TRANSACTIONS:
            raise RuntimeError(f"{MAX_TRANSACTIONS} transactions are waiting already")
        self.waiting.append(change)
        if len(self.waiting) == 1:
            self._ask()

    def run(self) -> None:
        """Makes the changes that wait now. Any that they add wait for the next turn."""
        changes, self.waiting = self.waiting, deque()
        for change in changes:
            change()


class SavedData(MutableMapping[str, Any]):
    """A dict of JSON values, which refuses anything else as it is put in."""

    def __init__(self, values: dict[str, Any] | None = None) -> None:
        self._values = {} if values is None else values
        self._is_final = False

    def __getitem__(self, key: str) -> Any:
        return self._values[key]

    def __setitem__(self, key: str, value: Any) -> None:
        self._check_is_kept()
        if not isinstance(key, str):
            raise TypeError(f"a key of saved data is {key!r}, not a text")
        try:
            text = json.dumps(value, allow_nan=False)
        except (TypeError, ValueError, RecursionError) as error:
            raise TypeError(f"saved[{key!r}] must be JSON: {error}") from None
        if json.loads(text) != value:
            raise TypeError(f"saved[{key!r}] would come back changed: use lists, and texts as keys")
        if len(text) > MAX_SAVED_BYTES:
            raise ValueError(
                f"saved[{key!r}] has {len(text)} bytes, and may have {MAX_SAVED_BYTES}"
            )
        self._values[key] = value

    def __delitem__(self, key: str) -> None:
        self._check_is_kept()
        del self._values[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)

    def _check_is_kept(self) -> None:
        """Otherwise a trade with a hero who has just left would make or lose something."""
        if self._is_final:
            raise GoneError("this hero has left, so a change to its saved data would be lost")
