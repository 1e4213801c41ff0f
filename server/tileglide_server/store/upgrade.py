"""Makes a store ready for a game, in one transaction: if any of it fails, nothing has changed."""

from collections.abc import Mapping
from typing import NamedTuple

import sqlalchemy as sa

from tileglide_server.saved import Texts, encode
from tileglide_server.store import leases, rows, schema
from tileglide_server.store.database import Database, revision_of
from tileglide_server.store.errors import StoreError, log
from tileglide_server.store.game_id import ID_FILE, GameIdentity
from tileglide_server.store.records import NOWHERE, GameSettings, Migration
from tileglide_server.store.schema import hero_data, heroes, processes, world, world_data

_HEROES_AT_A_TIME = 500
_VERSION = sa.Table(
    schema.VERSION_TABLE, sa.MetaData(), sa.Column("version_num", sa.String(32), primary_key=True)
)


class Opened(NamedTuple):
    """What a store holds, once it is ready."""

    world: Texts
    edition: int
    game_id: str
    heroes: int
    """How many are kept, and so no guests."""
    was_migrated: bool


def set_up(database: Database, connection: sa.Connection, settings: GameSettings) -> Opened:
    """Makes or migrates the tables and the game's own data. Raises StoreError or GameError."""
    if not (revision := revision_of(connection)):
        schema.metadata.create_all(connection)
        _VERSION.create(connection)
        connection.execute(_VERSION.insert().values(version_num=str(schema.REVISION)))
        connection.execute(
            world.insert().values(id=1, edition=0, saved_version=settings.saved_version)
        )
    elif revision < schema.REVISION:
        _require_stillness(database, connection, "its tables must be upgraded")
        _upgrade_tables(connection)
    if lost := set(schema.metadata.tables) - set(sa.inspect(connection).get_table_names()):
        raise StoreError(f"it is damaged: the table {min(lost)} is missing")
    if (row := connection.execute(world.select()).first()) is None:
        raise StoreError("it is damaged: the table tileglide_world is empty")
    recorded = GameIdentity(row.game, row.game_id, row.fingerprint)
    identity = _own_identity(settings.identity, recorded)

    is_old = _needs_migration(settings, row.saved_version)
    if is_old:
        _require_stillness(database, connection, "the game's saved_version has risen")
        _migrate(connection, settings, row.saved_version, row.edition)
    if not database.is_shared:
        _end_all_leases(database, connection)
    # The rows of deleted keys are kept only for processes that have yet to hear of them.
    is_unheard = sa.select(processes.c.epoch).exists()
    connection.execute(world_data.delete().where(world_data.c.value.is_(None), ~is_unheard))
    texts = rows.read_world(connection)
    rows.values_of(texts)
    if was_migrated := is_old or 0 < revision < schema.REVISION:
        database.keep_copy(f"schema-{revision}.version-{row.saved_version}")
    if identity != recorded:
        record = {"game": identity.name, "game_id": identity.id}
        connection.execute(world.update().values(fingerprint=identity.fingerprint, **record))
    count = connection.scalars(sa.select(sa.func.count(heroes.c.account))).one()
    return Opened(texts, row.edition, identity.stand_in_id, count, was_migrated)


def _own_identity(game: GameIdentity, recorded: GameIdentity) -> GameIdentity:
    """What the store is to record. Raises StoreError if it is another game's."""
    if not game.may_use(recorded):
        raise StoreError(
            f"it belongs to another game, {recorded.name!r}; if that is this game, "
            f"write the line {recorded.stand_in_id} into {ID_FILE} in its folder"
        )
    return GameIdentity(game.name, recorded.id or game.id, game.fingerprint)


def _needs_migration(settings: GameSettings, stored: int) -> bool:
    versions = f"its saved_version is {stored}, and the rules have {settings.saved_version}"
    if stored > settings.saved_version:
        raise StoreError(f"it is from a newer version of the game: {versions}")
    if stored < settings.saved_version and not (settings.migrate_hero or settings.migrate_world):
        raise StoreError(f"{versions}, but no migrate_hero or migrate_world: write one first")
    return stored < settings.saved_version


def _require_stillness(database: Database, connection: sa.Connection, why: str) -> None:
    # A process that is joining holds this row, and one that joins later checks the version.
    connection.execute(sa.select(world.c.id).with_for_update())
    if running := leases.read_running(connection, database):
        raise StoreError(f"{why}, so first stop every process: {min(running.values())} runs")
    _end_all_leases(database, connection)


def _end_all_leases(database: Database, connection: sa.Connection) -> None:
    for epoch, now in connection.execute(sa.select(processes.c.epoch, database.now)).all():
        leases.end_lease(connection, epoch, now)


def _upgrade_tables(connection: sa.Connection) -> None:
    from alembic import command, config  # slow to import, and rarely needed

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", f"{__package__}:migrations")
    command.upgrade(settings, str(schema.REVISION))


def _migrate(connection: sa.Connection, settings: GameSettings, version: int, edition: int) -> None:
    if settings.migrate_hero:
        _migrate_heroes(connection, settings.migrate_hero, version)
    if settings.migrate_world:
        changes = _migrated(rows.read_world(connection), settings.migrate_world, version)
        rows.write_world(connection, changes, edition)
    connection.execute(world.update().values(saved_version=settings.saved_version))


def _migrate_heroes(connection: sa.Connection, migrate: Migration, version: int) -> None:
    was_played = (heroes.c.map != NOWHERE.map) | sa.exists().where(hero_data.c.hero == heroes.c.id)
    played = sa.select(heroes.c.id, heroes.c.name).where(was_played)
    page, last = played.order_by(heroes.c.id).limit(_HEROES_AT_A_TIME), 0
    while names := dict(connection.execute(page.where(heroes.c.id > last)).all()):
        data, changes = rows.read_heroes(connection, list(names)), []
        for hero, name in names.items():
            try:
                changes.append((hero, _migrated(data[hero], migrate, version)))
            except StoreError:
                log.error("the data of the hero %r is damaged, so it is not migrated", name)
        rows.write_heroes(connection, changes)
        last = max(names)


def _migrated(texts: Mapping[str, str], migrate: Migration, version: int) -> rows.Changes:
    values = rows.values_of(texts)
    migrate(values, version)
    after: dict[str, str | None] = dict.fromkeys(texts)
    after |= {key: encode(value) for key, value in values.items()}
    return {key: text for key, text in after.items() if text != texts.get(key)}
