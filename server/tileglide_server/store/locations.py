"""Reads what `--store` says, and opens that database."""

import re
from pathlib import Path

from tileglide_server.store.database import Database
from tileglide_server.store.errors import StoreError
from tileglide_server.store.sqlite import IN_MEMORY, SqliteDatabase, SqliteFile

_POSTGRES = re.compile(r"\s*(postgres(ql)?(\+\w+)?://|\w+\s*=)", re.IGNORECASE)


def is_postgres(location: str | Path) -> bool:
    """Whether a location is a connection string of libpq, and so can be shared."""
    return isinstance(location, str) and bool(_POSTGRES.match(location))


def open_database(location: str | Path, *, is_server: bool = True) -> Database:
    """Raises StoreError, whose message never has a password in it."""
    if is_postgres(location):
        try:
            from tileglide_server.store.postgres import PostgresDatabase
        except ImportError:
            raise StoreError(
                "a PostgreSQL store needs a driver: pip install 'tileglide[postgres]'"
            ) from None
        return PostgresDatabase(str(location))
    if isinstance(location, str) and "://" in location:
        scheme = re.split(r"\W", location.strip())[0].lower()
        raise StoreError(f"a store is a file's path or a postgresql:// URL, not {scheme!r}")
    if isinstance(location, str) and re.search(r"password\s*=", location, re.IGNORECASE):
        raise StoreError("a store with a password must begin with a word such as host=")
    if location == IN_MEMORY:
        return SqliteDatabase()
    path = Path(location).expanduser()
    try:
        return SqliteFile(path, is_server=is_server)
    except StoreError as error:
        raise type(error)(f"cannot use the store {path}: {error}") from None
