"""A store in SQLite: a file that one server has to itself, or a database in memory."""

import contextlib
import itertools
import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock, Timeout
from sqlalchemy.exc import DBAPIError

from tileglide_server.store.database import FILE_MODE, LOCK_WAIT_S, Database, revision_of
from tileglide_server.store.errors import StoreError, StoreInUseError, log

IN_MEMORY = ":memory:"
# An operator's command holds the server's lock for an instant, to learn whether a server runs.
_FILE_LOCK_WAIT_S = 0.25
_OPERATOR_WAIT_S = 10


class SqliteDatabase(Database):
    """A database in memory, and what a file has in common with it."""

    now = sa.literal_column("(julianday('now') - 2440587.5) * 86400", sa.Double)

    def __init__(self, name: str = IN_MEMORY) -> None:
        self._connection: sqlite3.Connection | None = None
        engine = sa.create_engine("sqlite://", creator=self._connect, poolclass=sa.StaticPool)
        super().__init__(engine, name)

    def number_in(
        self, rows: sa.Select[Any], text: sa.ColumnElement[str], path: Sequence[str]
    ) -> sa.Select[Any]:
        value: sa.ColumnElement[Any] = sa.case((sa.func.json_valid(text) == 1, text))
        kind: sa.ColumnElement[Any] = sa.func.json_type(value)
        number: sa.ColumnElement[Any] = sa.func.json_extract(value, "$")
        for key in path:  # A JSON path could not spell every key.
            inside = sa.func.json_each(sa.case((kind == "object", value)))
            members = inside.table_valued("key", "value", "type")
            rows = rows.join_from(rows.get_final_froms()[0], members, members.c.key == key)
            value = number = members.c.value
            kind = members.c.type
        return rows.where(kind.in_(["integer", "real"])).add_columns(number.label("number"))

    def is_running(self, silent_s: float) -> bool:
        return False

    def _open(self) -> sqlite3.Connection:
        return sqlite3.connect(IN_MEMORY, isolation_level=None, check_same_thread=False)

    def _connect(self) -> sqlite3.Connection:
        self._connection = connection = self._open()
        # With a write-ahead log, a backup does not hold up a save.
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON")
        return connection

    def _begin(self, connection: sa.Connection, *, is_long: bool) -> None:
        # Left to itself, Python's driver begins late, and not at all for a change of schema.
        connection.exec_driver_sql("BEGIN IMMEDIATE")


class SqliteFile(SqliteDatabase):
    """A file. A server holds its lock, and an operator opens it without."""

    def __init__(self, path: Path, *, is_server: bool) -> None:
        super().__init__(str(path))
        self._path, self._is_server = path.resolve(), is_server
        try:
            if path.is_dir():
                raise StoreError("it is a folder")
            if not (is_server or path.exists()):
                raise StoreError("no server has saved there yet")
            if not path.parent.is_dir():
                raise StoreError(f"there is no folder {path.parent}")
            if path.exists():
                _examine(path, is_thorough=is_server)
            self._lock = _lock_of(self._path)
            if is_server:
                self._lock.acquire()
                if not path.exists():
                    path.touch(FILE_MODE)
            self._inode = path.stat().st_ino
        except Timeout:
            raise StoreInUseError(
                "another server is using it, and only a PostgreSQL store can be shared"
            ) from None
        except OSError as error:
            raise StoreError(str(error.strerror or error).lower()) from None

    def close(self) -> None:
        super().close()
        self._lock.release()

    def for_operator(self) -> Database:
        return SqliteFile(self._path, is_server=False)

    def back_up(self, path: Path) -> None:
        try:
            with contextlib.closing(self._open()) as source:
                _copy(source, path)
        except (sqlite3.Error, OSError) as error:
            raise StoreError(f"cannot write {path}: {error}") from None

    def keep_copy(self, label: str) -> None:
        self.back_up(copy := self._path.with_name(f"{self._path.name}.{label}.bak"))
        log.warning("the store is being migrated; a copy of it as it was is in %s", copy)

    def is_running(self, silent_s: float) -> bool:
        # The system frees the lock however a process ends, so nobody has to wait for a lease.
        if self._is_server:
            return False
        try:
            with self._lock.acquire(timeout=0):
                return False
        except Timeout:
            return True

    def _open(self) -> sqlite3.Connection:
        wait_s = LOCK_WAIT_S if self._is_server else _OPERATOR_WAIT_S
        return sqlite3.connect(self._path, wait_s, isolation_level=None, check_same_thread=False)

    def _before_transaction(self) -> None:
        # SQLite would go on writing to a file that has no name any more.
        with contextlib.suppress(FileNotFoundError):
            if self._path.stat().st_ino == self._inode:
                return
        if not (self._is_server and self._connection):
            raise StoreError("its file has been deleted, moved or replaced")
        self._write_afresh(self._connection)

    def _write_afresh(self, connection: sqlite3.Connection) -> None:
        """Copies the whole store, which the open connection can still read, to a new file."""
        old = self._path
        others = (old.with_name(f"{old.stem}.rescued-{n}{old.suffix}") for n in itertools.count(1))
        new = next(each for each in itertools.chain([old], others) if not each.exists())
        new.parent.mkdir(parents=True, exist_ok=True)
        _copy(connection, new)
        self._inode, self._path, self.name = new.stat().st_ino, new, str(new)
        self.close()
        for ending in ("-wal", "-shm"):  # They belong to the lost file, and would damage another.
            Path(f"{old}{ending}").unlink(missing_ok=True)
        self._lock = _lock_of(new)
        self._lock.acquire()
        log.warning("%s was deleted, moved or replaced, so the world is now saved in %s", old, new)


def _lock_of(path: Path) -> FileLock:
    return FileLock(f"{path}.lock", timeout=_FILE_LOCK_WAIT_S, thread_local=False)


def _copy(source: sqlite3.Connection, path: Path) -> None:
    """The copy gets its name only when it is whole."""
    partial = Path(f"{path}.partial")
    try:
        partial.unlink(missing_ok=True)
        partial.touch(FILE_MODE)
        with contextlib.closing(sqlite3.connect(partial)) as target:
            source.backup(target)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _examine(path: Path, *, is_thorough: bool) -> None:
    """Reads a file without a chance of writing to it, and refuses all but a sound store."""
    uri = f"{path.resolve().as_uri()}?mode=ro"
    engine = sa.create_engine("sqlite://", creator=lambda: sqlite3.connect(uri, uri=True))
    with contextlib.closing(Database(engine, "")) as reader, reader.transaction() as connection:
        if is_thorough and not _is_sound(connection):
            raise StoreError("it is damaged; restore it from a backup")
        if not revision_of(connection) and sa.inspect(connection).get_table_names():
            raise StoreError("it is another program's database")


def _is_sound(connection: sa.Connection) -> bool:
    try:
        return connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() == "ok"
    except DBAPIError as error:
        if getattr(error.orig, "sqlite_errorcode", 0) & 0xFF != sqlite3.SQLITE_CORRUPT:
            raise
        return False
