"""What a store refuses, and how its schema and a game's data are migrated."""

import json
import sqlite3
from dataclasses import replace

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tests.support.postgres import free_port, query
from tileglide_server.store import schema
from tileglide_server.store.errors import StoreError, StoreInUseError
from tileglide_server.store.records import (
    Checkpoint,
    Claim,
    GameSettings,
    HeroSave,
    KeyChange,
    SavedPlace,
)
from tileglide_server.store.store import Store

SETTINGS = GameSettings({"town": "town"}, "town", 10)


def fill(location, heroes=1):
    with Store(location, SETTINGS) as store:
        store.room = heroes
        store.join()
        claims = [Claim(b"%d" % n, [f"hero {n}"], b"key") for n in range(heroes)]
        saves = [
            HeroSave(each.id, SavedPlace("town", 1, 2, 0), '{"gold":3}')
            for each in store.claim(claims)
        ]
        store.save(Checkpoint(1, saves, world={"day": KeyChange(None, "7")}))
        store.leave()


def test_the_migrations_make_the_tables_of_the_schema(location):
    with Store(location, SETTINGS) as store, store.database.transaction() as connection:
        options = {"version_table": schema.VERSION_TABLE}
        context = MigrationContext.configure(connection, opts=options)
        assert context.get_current_revision() == str(schema.REVISION)
        assert compare_metadata(context, schema.metadata) == []


def newer(path):
    query(path, "UPDATE tileglide_version SET version_num = '99'")


def scribbled(path):
    with path.open("r+b") as file:
        file.seek(8192)
        file.write(b"\xff" * 8192)


def foreign(path):
    path.unlink()
    query(path, "CREATE TABLE recipes (name)")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (newer, "newer tileglide"),
        (scribbled, "damaged|malformed"),
        (foreign, "another program's"),
        (lambda path: path.write_bytes(path.read_bytes()[:10_000]), "restore it from a backup"),
        (lambda path: path.write_text("my notes\n" * 99), "not a database"),
        (lambda path: query(path, "DROP TABLE tileglide_homes"), "tileglide_homes is missing"),
        (lambda path: query(path, "UPDATE tileglide_world SET data = '[1'"), "damaged"),
        (lambda path: query(path, "UPDATE tileglide_world SET saved_version = 2"), "newer version"),
    ],
)
def test_a_file_that_is_newer_or_damaged_is_refused_untouched(tmp_path, spoil, cause):
    fill(path := tmp_path / "my world #1.sqlite")
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(StoreError, match=cause):
        Store(path, SETTINGS)
    assert path.read_bytes() == before


def test_a_newer_postgresql_store_is_refused(shared):
    fill(shared)
    newer(shared)
    with pytest.raises(StoreError, match="newer tileglide"):
        Store(shared, SETTINGS)


def test_a_file_has_one_server_at_a_time(tmp_path):
    with Store(tmp_path / "a", SETTINGS), pytest.raises(StoreInUseError, match="another server"):
        Store(tmp_path / "a", SETTINGS)
    with Store(tmp_path / "a", SETTINGS) as store:
        assert store.saved == {}


@pytest.mark.parametrize(
    ("location", "cause"),
    [
        ("mysql://me:secret@127.0.0.1/db", "not 'mysql'"),
        ("postgresql://me:secret@127.0.0.1:port/db", "such as postgresql://"),
        ("postgres://me:secret@127.0.0.1:{port}/db?password=secret", "refused"),
        ("{folder}", "is a folder"),
        ("{folder}/missing/world.sqlite", "there is no folder"),
        ("host=127.0.0.1 password=secret", "such as postgresql://"),
        ("postgresql://me:p@secret@127.0.0.1:{port}/db", "%40"),
        ("postgresql://me:secret@/db?host=127.0.0.1&port=x", "port is not valid"),
    ],
)
def test_a_bad_location_is_named_without_its_password(tmp_path, location, cause):
    with pytest.raises(StoreError, match=cause) as caught:
        Store(location.format(port=free_port(), folder=tmp_path), SETTINGS)
    assert "secret" not in str(caught.value)
    assert "\n" not in str(caught.value)


def to_silver(data, version):
    data["silver"] = 10 * data.pop("gold") + version


def test_a_game_migrates_its_own_data_once(location):
    fill(location, heroes=2)
    second = replace(
        SETTINGS,
        saved_version=2,
        migrate_hero=to_silver,
        migrate_world=lambda data, _: data.update(day=data["day"] + 1),
    )
    for _ in range(2):
        with Store(location, second) as store:
            assert store.saved == {"day": 8}
    texts = query(location, "SELECT data FROM tileglide_heroes")
    assert [json.loads(text) for (text,) in texts] == [{"silver": 31}] * 2


def test_a_migration_that_fails_changes_nothing(location):
    fill(location)
    broken = replace(SETTINGS, saved_version=2, migrate_hero=to_silver, migrate_world=to_silver)
    with pytest.raises(KeyError):
        Store(location, broken)
    assert query(location, "SELECT data FROM tileglide_heroes") == [('{"gold":3}',)]
    assert query(location, "SELECT saved_version FROM tileglide_world") == [(1,)]


def test_data_is_not_migrated_under_a_running_process(shared):
    with Store(shared, SETTINGS) as old:
        old.url = "ws://old"
        old.join()
        with pytest.raises(StoreError, match="first stop every process: ws://old"):
            Store(shared, replace(SETTINGS, saved_version=2))


def test_a_backup_of_a_running_server_opens(tmp_path):
    with Store(tmp_path / "live", SETTINGS) as store:
        store.join()
        store.save(Checkpoint(1, world={"day": KeyChange(None, "7")}))
        sqlite3.connect(tmp_path / "live").execute("VACUUM INTO ?", [str(tmp_path / "copy")])
        with Store(tmp_path / "copy", SETTINGS) as copy:
            assert copy.saved == {"day": 7}


def test_a_damaged_hero_is_named_and_holds_up_no_migration(location, caplog):
    fill(location, heroes=2)
    query(location, "UPDATE tileglide_heroes SET data = 'oops' WHERE name = 'hero 0'")
    with Store(location, replace(SETTINGS, saved_version=2, migrate_hero=to_silver)):
        texts = query(location, "SELECT data FROM tileglide_heroes ORDER BY name")
    assert texts == [("oops",), ('{"silver":31}',)]
    assert "'hero 0' is damaged" in caplog.text


def test_an_older_schema_is_migrated_and_another_game_is_noticed(location, caplog):
    fill(location)
    query(location, "ALTER TABLE tileglide_world DROP COLUMN game")
    query(location, "UPDATE tileglide_version SET version_num = '1'")
    for name in ("heist", "village"):
        assert caplog.text == ""
        with Store(location, replace(SETTINGS, name=name)) as store:
            assert (store.saved, store.heroes_at_opening) == ({"day": 7}, 1)
    assert "another game, 'heist'" in caplog.text
