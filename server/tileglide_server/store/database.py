"""What the store needs of a database. `sqlite.py` and `postgres.py` hold all that differs."""

import contextlib
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from threading import Event
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from tileglide_server.store import schema
from tileglide_server.store.errors import StoreError

# Longer, and the wait for one lock would eat into the lease.
LOCK_WAIT_S = 1
# A store and its backups hold personal data, which other users of the machine may not read.
FILE_MODE = 0o660


class Database:
    """An open database. `name` is fit to show: it has no password."""

    is_shared = False
    now: sa.ColumnElement[float]
    """The time, in seconds since 1970."""
    signature: sa.ColumnElement[Any] = sa.null()
    """Selected from a process's row, it marks the transaction as that process's."""

    def __init__(self, engine: sa.Engine, name: str) -> None:
        self.name = name
        self.answers = 0
        """Counts the statements that have been answered, which tells slow from silent."""
        self._engine = engine
        sa.event.listen(engine, "after_cursor_execute", self._count_answer)

    def use_clock(self, clock: Callable[[], float]) -> None:
        """Takes the time from a function in place of the database's own clock."""
        self.now = sa.cast(sa.bindparam("clock", callable_=clock, type_=sa.Double), sa.Double)

    @contextlib.contextmanager
    def transaction(self, *, is_long: bool = False) -> Iterator[sa.Connection]:
        """Raises StoreError. If that is at the commit, the commit may still have happened.

        A long transaction sets the store up. It waits for any other long one.
        """
        try:
            self._before_transaction()
            with self._engine.begin() as connection:
                self._begin(connection, is_long=is_long)
                yield connection
        except (SQLAlchemyError, sqlite3.Error, OSError) as error:
            cause = str(error.orig if isinstance(error, DBAPIError) else error)
            raise StoreError(cause.strip().partition("\n")[0]) from None

    def close(self) -> None:
        self._engine.dispose()

    def for_operator(self) -> "Database":
        """The same database for an operator's commands, which run beside the server's own."""
        raise NotImplementedError

    def back_up(self, path: Path) -> None:
        """Writes a copy, as of one save, to a new file. Raises StoreError."""
        raise NotImplementedError

    def number_in(
        self, rows: sa.Select[Any], text: sa.ColumnElement[str], path: Sequence[str]
    ) -> sa.Select[Any]:
        """Selects the number at a path of the JSON `text` as `number`.

        A row that has none there is left out, or has null.
        """
        raise NotImplementedError

    def is_running(self, silent_s: float) -> bool:
        """Whether a process may still run, if it last renewed its lease so long ago."""
        raise NotImplementedError

    def keep_copy(self, label: str) -> None:
        """Called before a migration. Keeps the store as it was last committed, if it can."""

    def listen(self, wake: Callable[[], None], stop: Event) -> None:
        """Calls `wake` for each `wake_others` of any process, until `stop`. Some may be missed."""

    def wake_others(self, connection: sa.Connection) -> None:
        """Takes effect at the commit."""

    def disconnect(self, connection: sa.Connection, epoch: int) -> None:
        """Frees the locks of a process that froze in the middle of a statement."""

    def _before_transaction(self) -> None:
        pass

    def _begin(self, connection: sa.Connection, *, is_long: bool) -> None:
        pass

    def _count_answer(self, *_: object) -> None:
        self.answers += 1


def revision_of(connection: sa.Connection) -> int:
    """The version of a store's tables, or 0 if it has none. Raises StoreError if it is unknown."""
    if not sa.inspect(connection).has_table(schema.VERSION_TABLE):
        return 0
    found = str(connection.scalar(sa.text(f"SELECT version_num FROM {schema.VERSION_TABLE}")))
    if not (found.isdecimal() and 1 <= int(found) <= schema.REVISION):
        raise StoreError(
            f"it is damaged or from a newer tileglide: its schema is version {found!r}, "
            f"and this one knows up to {schema.REVISION}"
        )
    return int(found)
