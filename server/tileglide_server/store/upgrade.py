"""Makes a store ready for a game, in one transaction: if any of it fails, nothing has changed."""

from collections.abc import Callable

import sqlalchemy as sa

from tileglide_server.store import leases
from tileglide_server.store.database import Database
from tileglide_server.store.errors import StoreError
from tileglide_server.store.records import NOWHERE, Data, Terms, read_data, write_data
from tileglide_server.store.schema import heroes, processes, world

_HEROES_AT_A_TIME = 1000


def set_up(database: Database, terms: Terms) -> Data:
    """Migrates the tables and the game's own data, and returns the world's."""
    with database.setting_up() as connection:
        row = connection.execute(world.select().with_for_update()).first()
        if row is None:
            first = {"id": 1, "saved_version": terms.saved_version, "data": "{}", "edition": 0}
            connection.execute(world.insert().values(first))
            return {}
        if row.saved_version > terms.saved_version:
            raise StoreError(
                f"it is from a newer version of the game: its saved_version is "
                f"{row.saved_version}, and the rules have {terms.saved_version}"
            )
        is_old = row.saved_version < terms.saved_version
        if is_old or not database.is_shared:
            _end_all_leases(connection, database)
        if not is_old:
            return read_data(row.data)
        _migrate_heroes(connection, terms, row.saved_version)
        text = _migrated(row.data, terms.migrate_world, row.saved_version)
        connection.execute(world.update().values(saved_version=terms.saved_version, data=text))
        return read_data(text)


def _end_all_leases(connection: sa.Connection, database: Database) -> None:
    now = connection.scalars(sa.select(database.now)).one()
    for each in connection.execute(processes.select().with_for_update()).all():
        if database.is_shared and now - each.renewed < leases.LEASE_S:
            raise StoreError(
                f"the game's saved_version has risen, so first stop every process: {each.url} runs"
            )
        leases.end_lease(connection, each.epoch, now)


def _migrate_heroes(connection: sa.Connection, terms: Terms, version: int) -> None:
    played = sa.select(heroes.c.id, heroes.c.data).where(heroes.c.map != NOWHERE.map)
    change = heroes.update().where(heroes.c.id == sa.bindparam("hero"))
    page, last = played.order_by(heroes.c.id).limit(_HEROES_AT_A_TIME), 0
    while rows := connection.execute(page.where(heroes.c.id > last)).all():
        migrated = [
            {"hero": hero, "data": _migrated(text, terms.migrate_hero, version)}
            for hero, text in rows
        ]
        connection.execute(change, migrated)
        last = rows[-1].id


def _migrated(text: str, migrate: Callable[[Data, int], None], version: int) -> str:
    data = read_data(text)
    migrate(data, version)
    return write_data(data)
