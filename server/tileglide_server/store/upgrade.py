"""Makes a store ready for a game, in one transaction: if any of it fails, nothing has changed."""

from collections.abc import Callable

import sqlalchemy as sa

from tileglide_server.store import leases
from tileglide_server.store.database import Database
from tileglide_server.store.errors import StoreError, log
from tileglide_server.store.records import NOWHERE, Data, GameSettings, read_data, write_data
from tileglide_server.store.schema import heroes, processes, world

_HEROES_AT_A_TIME = 1000


def set_up(database: Database, settings: GameSettings) -> Data:
    """Migrates the tables and the game's own data, and returns the world's."""
    with database.setting_up() as connection:
        row = connection.execute(world.select().with_for_update()).first()
        if row is None:
            first = {"id": 1, "saved_version": settings.saved_version, "data": "{}", "edition": 0}
            connection.execute(world.insert().values(game=settings.name, **first))
            return {}
        if row.saved_version > settings.saved_version:
            raise StoreError(
                f"it is from a newer version of the game: its saved_version is "
                f"{row.saved_version}, and the rules have {settings.saved_version}"
            )
        if row.game != settings.name:
            if row.game is not None:
                log.warning(
                    "the store %s was last used by another game, %r", database.name, row.game
                )
            connection.execute(world.update().values(game=settings.name))
        is_old = row.saved_version < settings.saved_version
        if is_old or not database.is_shared:
            _end_all_leases(connection, database)
        if not is_old:
            return read_data(row.data)
        _migrate_heroes(connection, settings, row.saved_version)
        text = _migrated(row.data, settings.migrate_world, row.saved_version)
        connection.execute(world.update().values(saved_version=settings.saved_version, data=text))
        return read_data(text)


def count_heroes(database: Database) -> int:
    """Those that are kept, and so no guests."""
    with database.transaction() as connection:
        return connection.scalars(sa.select(sa.func.count(heroes.c.account))).one()


def _end_all_leases(connection: sa.Connection, database: Database) -> None:
    now = connection.scalars(sa.select(database.now)).one()
    for each in connection.execute(processes.select().with_for_update()).all():
        if database.is_shared and now - each.renewed < leases.LEASE_S:
            raise StoreError(
                f"the game's saved_version has risen, so first stop every process: {each.url} runs"
            )
        leases.end_lease(connection, each.epoch, now)


def _migrate_heroes(connection: sa.Connection, settings: GameSettings, version: int) -> None:
    played = sa.select(heroes.c.id, heroes.c.name, heroes.c.data).where(heroes.c.map != NOWHERE.map)
    change = heroes.update().where(heroes.c.id == sa.bindparam("hero"))
    page, last = played.order_by(heroes.c.id).limit(_HEROES_AT_A_TIME), 0
    while rows := connection.execute(page.where(heroes.c.id > last)).all():
        migrated = []
        for hero, name, text in rows:
            try:
                migrated.append(
                    {"hero": hero, "data": _migrated(text, settings.migrate_hero, version)}
                )
            except StoreError:
                log.error("the data of the hero %r is damaged, so it is not migrated", name)
        if migrated:
            connection.execute(change, migrated)
        last = rows[-1].id


def _migrated(text: str, migrate: Callable[[Data, int], None], version: int) -> str:
    data = read_data(text)
    migrate(data, version)
    return write_data(data)
