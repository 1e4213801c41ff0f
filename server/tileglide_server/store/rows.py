"""Reads and writes saved data, which has one row for each top-level key."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from tileglide_server.admission import digest
from tileglide_server.saved import Texts
from tileglide_server.store.errors import StoreError
from tileglide_server.store.schema import hero_data, world_data

Changes = Mapping[str, str | None]
"""The new JSON of each key that has changed, or None if it was deleted."""

# PostgreSQL ends a transaction that stays idle while a long list of rows is being prepared.
_ROWS_AT_A_TIME = 2000
_DELETE = hero_data.delete().where(
    hero_data.c.hero == sa.bindparam("whose"), hero_data.c.key_hash == sa.bindparam("hash")
)


def key_columns(key: str) -> dict[str, Any]:
    """A key as it is stored. As JSON in ASCII, any text fits any database."""
    text = json.dumps(key)
    return {"key": text, "key_hash": digest(text.encode())[:16]}


def insert(connection: sa.Connection, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that can be told what to do on a conflict."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def execute_for_each(
    connection: sa.Connection, statement: sa.Executable, rows: Sequence[Mapping[str, Any]]
) -> None:
    """Runs a statement for each row, in one round trip for many."""
    for first in range(0, len(rows), _ROWS_AT_A_TIME):
        connection.execute(statement, rows[first : first + _ROWS_AT_A_TIME])


def read_heroes(connection: sa.Connection, ids: Collection[int]) -> Mapping[int, Texts]:
    """The data of some heroes. One that has none gives an empty dict."""
    found: dict[int, Texts] = defaultdict(Texts)
    if ids:
        query = sa.select(hero_data.c.hero, hero_data.c.key, hero_data.c.value)
        query = query.where(hero_data.c.hero.in_(ids)).order_by(hero_data.c.id)
        for hero, key, value in connection.execute(query):
            found[hero][_parse(key)] = value
    return found


def write_heroes(connection: sa.Connection, changes: Iterable[tuple[int, Changes]]) -> None:
    """Writes the keys that have changed, of any number of heroes."""
    written, deleted = [], []
    for hero, keys in changes:
        for key, text in keys.items():
            columns = key_columns(key)
            if text is None:
                deleted.append({"whose": hero, "hash": columns["key_hash"]})
            else:
                written.append({"hero": hero, "value": text, **columns})
    if written:
        new = insert(connection, hero_data)
        update = {"value": new.excluded.value}
        upsert = new.on_conflict_do_update(index_elements=["hero", "key_hash"], set_=update)
        execute_for_each(connection, upsert, written)
    execute_for_each(connection, _DELETE, deleted)


def read_world(connection: sa.Connection) -> Texts:
    """All of the world's data."""
    query = sa.select(world_data.c.key, world_data.c.value).where(world_data.c.value.is_not(None))
    rows = connection.execute(query.order_by(world_data.c.id))
    return Texts({_parse(key): value for key, value in rows})


def read_world_changes(connection: sa.Connection, after: int, until: int) -> Changes:
    """What has changed in the world's data between two editions."""
    columns = world_data.c
    query = sa.select(columns.id, columns.key, columns.value).where(columns.edition > after)
    rows = sorted(connection.execute(query)) if until > after else []
    return {_parse(key): value for _, key, value in rows}


def write_world(connection: sa.Connection, changes: Changes, edition: int) -> None:
    """Writes the world's keys that have changed. Only the process whose turn it is may do so."""
    new = insert(connection, world_data)
    update = {"value": new.excluded.value, "edition": new.excluded.edition}
    execute_for_each(
        connection,
        new.on_conflict_do_update(index_elements=["key_hash"], set_=update),
        [{"value": text, "edition": edition, **key_columns(key)} for key, text in changes.items()],
    )


def values_of(texts: Mapping[str, str]) -> dict[str, Any]:
    """Parses saved data. Raises StoreError if it is damaged."""
    return {key: _parse(text) for key, text in texts.items()}


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, TypeError, RecursionError):
        raise StoreError("it is damaged: some saved data is not JSON") from None
