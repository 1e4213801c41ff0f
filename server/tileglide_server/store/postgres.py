"""A store in PostgreSQL, which any number of processes share.

Nothing here depends on a session, so a pooler in transaction mode will do: settings last for one
transaction, no statement is prepared, and a notification only brings the next poll forward.
"""

import contextlib
import os
import re
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Event
from typing import Any

import psycopg
import sqlalchemy as sa
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from sqlalchemy.dialects.postgresql import JSON

from tileglide_server.store.database import FILE_MODE, LOCK_WAIT_S, Database
from tileglide_server.store.errors import StoreError
from tileglide_server.store.leases import LEASE_S

_CHANNEL = "tileglide"
_SETUP_LOCK = int.from_bytes(b"tileglid")
# Without the second limit, a process that froze within a transaction would keep its locks.
_LIMITS = "SET LOCAL lock_timeout = '{}s'; SET LOCAL idle_in_transaction_session_timeout = '{}s'"
_IDLE_S, _SETUP_S = 2, 600
# Without these, a database that has vanished from the network is waited for over many minutes.
_TIMEOUTS = {
    "connect_timeout": "3",
    "tcp_user_timeout": "5000",
    "keepalives_idle": "2",
    "keepalives_interval": "1",
}
# PostgreSQL refuses to look into JSON that has an escaped NUL or half of a surrogate pair.
_BAD_ESCAPES = r"\\u(0000|d[89a-f][0-9a-f]{2})"


class PostgresDatabase(Database):
    """`location` is any connection string of libpq: a URL, or words such as `host=db user=me`."""

    is_shared = True
    now = sa.literal_column("extract(epoch FROM clock_timestamp())::float8", sa.Double)
    signature = sa.literal_column("set_config('application_name', 'tileglide ' || epoch, true)")

    def __init__(self, location: str) -> None:
        self._location, self._given = location, _parse(location)
        engine = sa.create_engine(
            "postgresql+psycopg://", creator=self._connect, isolation_level="READ COMMITTED"
        )
        super().__init__(engine, _shown(self._given))

    def for_operator(self) -> Database:
        return PostgresDatabase(self._location)

    def back_up(self, path: Path) -> None:
        given, environment = dict(self._given), dict(os.environ)
        if password := given.pop("password", ""):  # Any user can read a command line.
            environment["PGPASSWORD"] = password
        partial = Path(f"{path}.partial")
        words = ["--format=custom", "--no-password", "--table=tileglide_*", f"--file={partial}"]
        try:
            partial.touch(FILE_MODE)
        except OSError as error:
            raise StoreError(f"cannot write {path}: {error.strerror}") from None
        try:
            subprocess.run(
                ["pg_dump", *words, f"--dbname={make_conninfo(**given)}"],
                env=environment,
                capture_output=True,
                text=True,
                errors="replace",
                check=True,
            )
            partial.replace(path)
        except FileNotFoundError:
            raise StoreError("a backup needs pg_dump: apt install postgresql-client") from None
        except subprocess.CalledProcessError as error:
            raise StoreError(" ".join(error.stderr.split())) from None
        finally:
            partial.unlink(missing_ok=True)

    def number_in(
        self, rows: sa.Select[Any], text: sa.ColumnElement[str], path: Sequence[str]
    ) -> sa.Select[Any]:
        value: sa.ColumnElement[Any] = text
        if path:
            value = sa.cast(sa.func.regexp_replace(text, _BAD_ESCAPES, r"\\u0001", "g"), JSON)
        for key in path:
            value = value.op("->")(sa.cast(sa.literal(key), sa.Text))
        # Only a number's JSON begins with a digit or a minus.
        digits = sa.func.substring(sa.cast(value, sa.Text), "^[-0-9].*")
        return rows.add_columns(sa.cast(digits, sa.Numeric).label("number"))

    def is_running(self, silent_s: float) -> bool:
        return silent_s < LEASE_S

    def listen(self, wake: Callable[[], None], stop: Event) -> None:
        while not stop.is_set():
            with contextlib.suppress(psycopg.Error), self._open() as listener:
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

    def _open(self) -> psycopg.Connection[Any]:
        settings = {**_TIMEOUTS, **self._given, "client_encoding": "UTF8"}
        return psycopg.connect(make_conninfo(**settings), prepare_threshold=None)

    def _connect(self) -> psycopg.Connection[Any]:
        connection = self._open()
        # SQL_ASCII converts nothing, so it too gives back whatever it was given.
        encoding = connection.info.parameter_status("server_encoding")
        if encoding not in ("UTF8", "SQL_ASCII"):
            connection.close()
            raise StoreError(
                f"its encoding is {encoding}, which cannot hold every name: "
                "make the database with createdb --encoding=UTF8 --template=template0"
            )
        # Behind a pooler the listener's notifications arrive here, and would pile up unread.
        connection.add_notify_handler(lambda _: None)
        return connection

    def _begin(self, connection: sa.Connection, *, is_long: bool) -> None:
        if is_long:
            limits = _LIMITS.format(_SETUP_S, _SETUP_S)
            connection.exec_driver_sql(f"{limits}; SELECT pg_advisory_xact_lock({_SETUP_LOCK})")
        else:
            connection.exec_driver_sql(_LIMITS.format(LOCK_WAIT_S, _IDLE_S))


def _parse(location: str) -> dict[str, str]:
    text = re.sub(r"^postgres\w*(\+\w+)?://", "postgresql://", location.strip(), flags=re.I)
    try:
        given = {key: str(value) for key, value in conninfo_to_dict(text).items()}
    except (psycopg.Error, UnicodeError):  # Its message could quote a password.
        raise StoreError(
            "expected a store such as postgresql://user@host:5432/name or 'host=db dbname=world'"
        ) from None
    # A part of the password would be taken for one of these, and be shown.
    if "://" in text and any("@" in given.get(key, "") for key in ("host", "port", "dbname")):
        raise StoreError("in a store's password, write @ as %40 and / as %2F")
    if not re.fullmatch(r"[\d,]*", given.get("port", "")):
        raise StoreError("the store's port is not valid")
    return given


def _shown(given: dict[str, str]) -> str:
    user = f"{given['user']}@" if "user" in given else ""
    port = f":{given['port']}" if "port" in given else ""
    host = given.get("host") or given.get("hostaddr") or given.get("service", "")
    return f"postgresql://{user}{host}{port}/{given.get('dbname', '')}"
