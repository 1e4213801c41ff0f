"""Opens SQLite or PostgreSQL, refuses what it must not touch, and brings the tables up to date.

Everything that differs between the two databases is here.
"""

import contextlib
import re
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path
from threading import Event
from typing import Any

import sqlalchemy as sa
from filelock import FileLock, Timeout
from sqlalchemy.exc import ArgumentError, DBAPIError, SQLAlchemyError

from tileglide_server.store import schema
from tileglide_server.store.errors import StoreError, StoreInUseError

# Longer, and the wait for one lock would eat into the lease.
_LOCK_WAIT_S = 1
_EXPECTED_URL = "expected a store such as postgresql://user@host:5432/name"
_CHANNEL = "tileglide"
_SETUP_LOCK = int.from_bytes(b"tileglid")
_POSTGRES_SETTINGS = (
    f"SET lock_timeout = '{_LOCK_WAIT_S}s'",
    # A process that freezes within a transaction would otherwise keep its locks.
    "SET idle_in_transaction_session_timeout = '2s'",
    "SET default_transaction_isolation = 'read committed'",
)
# Without these, a database that has vanished from the network is waited for over many minutes.
_POSTGRES_TIMEOUTS = {
    "connect_timeout": "3",
    "tcp_user_timeout": "5000",
    "keepalives_idle": "2",
    "keepalives_interval": "1",
}


class Database:
    """What the two kinds have in common. `name` is fit to show: it has no password."""

    is_shared = False
    now: sa.ColumnElement[float]
    signature: sa.ColumnElement[Any] = sa.null()
    """Selected from a process's row, it marks the transaction as that process's."""

    def __init__(self, engine: sa.Engine, name: str) -> None:
        self.name = name
        self._engine = engine

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        """Raises StoreError. If that is at the commit, the commit may still have happened."""
        self.check_exists()
        try:
            with self._engine.begin() as connection:
                yield connection
        except (SQLAlchemyError, sqlite3.Error) as error:
            cause = str(error.orig if isinstance(error, DBAPIError) else error)
            raise StoreError(cause.strip().partition("\n")[0]) from None

    @contextlib.contextmanager
    def setting_up(self) -> Iterator[sa.Connection]:
        """A transaction on tables that are up to date, while no other process sets up."""
        with self.transaction() as connection:
            self._exclude_others(connection)
            if _revision(connection) < schema.REVISION:
                _upgrade(connection)
            if lost := set(schema.metadata.tables) - set(sa.inspect(connection).get_table_names()):
                raise StoreError(f"it is damaged: the table {min(lost)} is missing")
            yield connection

    def close(self) -> None:
        self._engine.dispose()

    def check_exists(self) -> None:
        """Raises StoreError if what is written would go nowhere."""

    def listen(self, wake: Callable[[], None], stop: Event) -> None:
        """Calls `wake` for each `wake_others` of any process, until `stop`. Some may be missed."""

    def wake_others(self, connection: sa.Connection) -> None:
        """Takes effect at the commit."""

    def disconnect(self, connection: sa.Connection, epoch: int) -> None:
        """Frees the locks of a process that froze in the middle of a statement."""

    def _exclude_others(self, connection: sa.Connection) -> None:
        pass


class SqliteDatabase(Database):
    """A file, which one server has to itself."""

    now = sa.literal_column("(julianday('now') - 2440587.5) * 86400", sa.Double)

    def __init__(self, path: Path) -> None:
        engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(path.absolute())),
            connect_args={"timeout": _LOCK_WAIT_S, "isolation_level": None},
        )
        super().__init__(engine, str(path))
        self._path, self._inode = path.absolute(), 0
        sa.event.listen(engine, "connect", self._prepare)
        # Left to itself, Python's driver begins late, and not at all for a change of schema.
        sa.event.listen(engine, "begin", lambda each: each.exec_driver_sql("BEGIN IMMEDIATE"))
        # The system frees this lock however the process ends, so a restart waits for no lease.
        self._lock = FileLock(f"{path.resolve()}.lock", blocking=False, thread_local=False)
        try:
            if path.is_dir():
                raise StoreError("it is a folder")
            if not path.parent.is_dir():
                raise StoreError(f"there is no folder {path.parent}")
            if path.exists():
                _examine(path)
            self._lock.acquire()
            if not path.exists():
                path.touch()
            self._inode = path.stat().st_ino
        except Timeout:
            raise StoreInUseError(
                "another server is using it, and only a postgresql:// store can be shared"
            ) from None
        except OSError as error:
            raise StoreError(str(error.strerror or error).lower()) from None

    def close(self) -> None:
        super().close()
        self._lock.release()

    def check_exists(self) -> None:
        # SQLite would go on writing to a file that has no name any more.
        with contextlib.suppress(OSError):
            if self._path.stat().st_ino == self._inode:
                return
        raise StoreError("its file has been deleted, moved or replaced")

    @staticmethod
    def _prepare(connection: sqlite3.Connection, _: object) -> None:
        # With a write-ahead log, a backup does not hold up a save.
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON")


class PostgresDatabase(Database):
    """A database that any number of processes share."""

    is_shared = True
    now = sa.literal_column("extract(epoch FROM clock_timestamp())::float8", sa.Double)
    signature = sa.literal_column("set_config('application_name', 'tileglide ' || epoch, true)")

    def __init__(self, url: sa.URL) -> None:
        given = url.set(drivername="postgresql+psycopg", query={**_POSTGRES_TIMEOUTS, **url.query})
        try:
            engine = sa.create_engine(given)
        except ImportError:
            raise StoreError("it needs a driver: pip install 'tileglide[postgres]'") from None
        except ArgumentError:
            raise StoreError("its host or port is not valid") from None
        super().__init__(engine, shown(url))

        @sa.event.listens_for(engine, "connect")
        def prepare(connection: sa.engine.interfaces.DBAPIConnection, _: object) -> None:
            connection.cursor().execute("; ".join(_POSTGRES_SETTINGS))
            connection.commit()

    def listen(self, wake: Callable[[], None], stop: Event) -> None:
        import psycopg

        while not stop.is_set():
            with contextlib.suppress(SQLAlchemyError, psycopg.Error):
                pooled = self._engine.raw_connection()
                listener = pooled.driver_connection
                assert isinstance(listener, psycopg.Connection)
                pooled.detach()
                with contextlib.closing(listener):
                    listener.autocommit = True
                    listener.execute(f"LISTEN {_CHANNEL}")
                    while not stop.is_set():
                        for _ in listener.notifies(timeout=1):
                            wake()
            stop.wait(1)

    def wake_others(self, connection: sa.Connection) -> None:
        connection.exec_driver_sql(f"NOTIFY {_CHANNEL}")

    def disconnect(self, connection: sa.Connection, epoch: int) -> None:
        connection.exec_driver_sql(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
            f" WHERE application_name = 'tileglide {epoch:d}'"
            " AND datname = current_database() AND usename = current_user"
        )

    def _exclude_others(self, connection: sa.Connection) -> None:
        connection.exec_driver_sql(
            "SET LOCAL lock_timeout = '60s'; SET LOCAL idle_in_transaction_session_timeout = '60s';"
            f"SELECT pg_advisory_xact_lock({_SETUP_LOCK})"
        )


def read_location(location: str | Path) -> sa.URL | Path:
    """A PostgreSQL URL or a file's path. Raises StoreError."""
    if isinstance(location, str) and re.match(
        r"\s*(host|hostaddr|port|dbname|user|password|service)\s*=", location
    ):
        raise StoreError(_EXPECTED_URL)
    if isinstance(location, Path) or "://" not in location:
        return Path(location).expanduser()
    scheme = location.strip().partition("://")[0].lower()
    if scheme.partition("+")[0] not in ("postgresql", "postgres"):
        raise StoreError(f"a store is a file's path or a postgresql:// URL, not {scheme!r}")
    try:
        url = sa.make_url(location.strip())
    except (ArgumentError, ValueError):
        raise StoreError(_EXPECTED_URL) from None
    if "@" in f"{url.host}{url.database}":  # It would be shown, with a part of the password.
        raise StoreError("in a store's password, write @ as %40 and / as %2F")
    return url


def shown(location: sa.URL | Path) -> str:
    """A location with no password in it."""
    return str(location if isinstance(location, Path) else location.set(query={}))


def _examine(path: Path) -> None:
    """Reads a file without a chance of writing to it, and refuses all but a sound store."""
    uri = f"{path.resolve().as_uri()}?mode=ro"
    engine = sa.create_engine("sqlite://", creator=lambda: sqlite3.connect(uri, uri=True))
    with contextlib.closing(Database(engine, "")) as reader, reader.transaction() as connection:
        try:
            verdict = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar()
        except DBAPIError as error:
            if getattr(error.orig, "sqlite_errorcode", 0) & 0xFF != sqlite3.SQLITE_CORRUPT:
                raise
            verdict = None
        if verdict != "ok":
            raise StoreError("it is damaged; restore it from a backup")
        if not _revision(connection) and sa.inspect(connection).get_table_names():
            raise StoreError("it is another program's database")


def _revision(connection: sa.Connection) -> int:
    if not sa.inspect(connection).has_table(schema.VERSION_TABLE):
        return 0
    found = str(connection.scalar(sa.text(f"SELECT version_num FROM {schema.VERSION_TABLE}")))
    if not (found.isdecimal() and 1 <= int(found) <= schema.REVISION):
        raise StoreError(
            f"it is damaged or from a newer tileglide: its schema is version {found!r}, "
            f"and this one knows up to {schema.REVISION}"
        )
    return int(found)


def _upgrade(connection: sa.Connection) -> None:
    from alembic import command, config  # slow to import, and rarely needed

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", f"{__package__}:migrations")
    command.upgrade(settings, str(schema.REVISION))
