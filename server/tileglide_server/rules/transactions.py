"""Changes that wait until this process has the sole right to the world's data."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress

MAX_TRANSACTIONS = 10_000


class Transactions:
    """The server decides when to `run` them."""

    def __init__(self) -> None:
        self.waiting: deque[Callable[[], object]] = deque()

    def add(self, change: Callable[[], object]) -> None:
        """Raises RuntimeError if too many are waiting."""
        if len(self.waiting) >= MAX_TRANSACTIONS:
            raise RuntimeError(f"{MAX_TRANSACTIONS} transactions are waiting already")
        self.waiting.append(change)

    def withdraw(self, change: Callable[[], object]) -> None:
        """Forgets a change, since the hook that asked for it has been undone."""
        with suppress(ValueError):
            self.waiting.remove(change)

    def run(self) -> None:
        """Makes the changes that wait now. Any that they add wait for the next turn."""
        changes, self.waiting = self.waiting, deque()
        for change in changes:
            change()
