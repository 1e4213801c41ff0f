"""What a store refuses, and how its tables and a game's data are migrated."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tests.server.store.cluster import Cluster
from tests.server.store.coins import write_game
from tests.support.postgres import free_port, query
from tileglide_server import GameError, Server, load_game
from tileglide_server.store import StoreError, StoreInUseError, open_store, schema
from tileglide_server.store.inline import read_hero

RELEASED = Path(__file__).with_name("released")
TO_SILVER = (
    "saved_version = 2; migrate_hero = staticmethod(lambda saved, version: saved.update("
    "silver=10 * saved.pop('inventory')['coin'] + version)); "
    "migrate_world = staticmethod(lambda saved, _: saved.update(bank=saved['bank'] + 1))"
)


def fill(game, location):
    with Cluster(game, location) as world:
        server = world.start()
        for name in ("ann", "bob"):
            world.login(server, name)
        world.stop(server)


def opened(location, game):
    return open_store(location, load_game(game))


def restore_released(location):
    if isinstance(location, Path):
        with contextlib.closing(sqlite3.connect(location)) as database:
            database.executescript((RELEASED / "sqlite.sql").read_text("utf-8"))
    else:
        with psycopg.connect(location) as database:
            database.execute((RELEASED / "postgresql.sql").read_text("utf-8"))


def test_a_store_of_the_first_release_opens_whole(tmp_path, location):
    restore_released(location)
    with Cluster(write_game(tmp_path / "coins"), location) as world:
        server = world.start(strict=True)
        hero = world.login(server, "Łucja").hero
        assert (hero.location.map, hero.tile.x, hero.inventory["coin"]) == ("hall1", 2, 99)
        notes = {"zeta": [1, 2.5, None, True], "alpha": "Żółć \0 \ud83d"}
        assert repr(dict(hero.saved["notes"])) == repr(notes)
        assert hero.saved["odd\0key"] == 1
        houses = {"Łucja": [3, 4]}
        assert server.world.saved == {"bank": 1, "houses": houses, "k" * 600: "long", "chest": 50}
        # Names that look alike, and that both had owners, are both kept.
        for name, more in [("Ann", {}), ("\u0410nn", {}), ("bob", {"credential": "user 17"})]:
            assert world.login(server, name, **more).hero.saved["visits"] == 2
        assert world.login(server, "\u0391nn").code == "NAME_TAKEN"
        assert world.login(server, "newcomer").welcome
        hero.saved["notes"]["zeta"].append(7)
        world.stop(server)
    with opened(location, tmp_path / "coins") as store:
        assert read_hero(store, "Łucja")["notes"] == {**notes, "zeta": [1, 2.5, None, True, 7]}
        with store.database.transaction() as connection:
            options = {"version_table": schema.VERSION_TABLE}
            context = MigrationContext.configure(connection, opts=options)
            assert context.get_current_revision() == str(schema.REVISION)
            assert compare_metadata(context, schema.metadata) == []


def test_a_released_store_is_not_upgraded_under_a_running_process(tmp_path, shared):
    restore_released(shared)
    query(shared, "INSERT INTO tileglide_processes VALUES (9, 'ws://old', 1, 1e12, 0)")
    with pytest.raises(StoreError, match="first stop every process: ws://old"):
        opened(shared, write_game(tmp_path / "coins"))


def test_a_damaged_hero_of_a_released_store_holds_nothing_up(tmp_path, file, caplog):
    restore_released(file)
    query(file, "UPDATE tileglide_heroes SET data = '[1' WHERE name = 'Ann'")
    query(file, "DELETE FROM tileglide_heroes WHERE id = 1")
    query(file, """UPDATE tileglide_world SET data = '{"bank":1}'""")
    with Cluster(write_game(tmp_path / "coins", settings=TO_SILVER), file) as world:
        assert "damaged" in world.login(world.start(), "Ann").farewell.reason
    assert "'Ann' is damaged" in caplog.text
    assert ("![1",) in query(file, "SELECT value FROM tileglide_hero_data")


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
        (lambda path: query(path, "UPDATE tileglide_world_data SET value = '[1'"), "damaged"),
        (lambda path: query(path, "UPDATE tileglide_world SET saved_version = 2"), "newer version"),
    ],
)
def test_a_file_that_is_newer_or_damaged_is_refused_untouched(game, tmp_path, spoil, cause):
    fill(game, path := tmp_path / "my world #1.sqlite")
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(StoreError, match=cause):
        opened(path, game)
    assert path.read_bytes() == before


def test_a_newer_postgresql_store_is_refused(game, shared):
    fill(game, shared)
    newer(shared)
    with pytest.raises(StoreError, match="newer tileglide"):
        opened(shared, game)


def test_a_database_that_cannot_hold_every_name_is_refused(game, shared):
    query(shared, "CREATE DATABASE latin ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
    with pytest.raises(StoreError, match=r"LATIN1.*UTF8"):
        opened(shared.removesuffix("postgres") + "latin", game)


def test_a_file_has_one_server_at_a_time(game, file):
    with opened(file, game), pytest.raises(StoreInUseError, match="another server"):
        opened(file, game)
    with opened(file, game) as store:
        assert store.saved == {}


def test_any_libpq_string_works_and_its_password_is_not_shown(game, shared, postgres):
    words = f"sslmode=prefer host=127.0.0.1 port={postgres.port} user=test password='a secret'"
    with opened(f"{words} dbname = postgres", game) as store:
        assert store.database.name == shared


@pytest.mark.parametrize(
    ("location", "cause"),
    [
        ("mysql://me:secret@127.0.0.1/db", "not 'mysql'"),
        ("postgresql://me:secret@127.0.0.1:port/db", "port is not valid"),
        ("postgres://me:secret@127.0.0.1:{port}/db?password=secret", "refused"),
        ("postgresql+psycopg://me:secret@127.0.0.1:{port}/db", "refused"),
        ("{folder}", "is a folder"),
        ("{folder}/missing/world.sqlite", "there is no folder"),
        ("host=127.0.0.1 port={port} password=secret", "refused"),
        ("host=127.0.0.1 password=my secret", "such as postgresql://"),
        ("'host=127.0.0.1 password=secret'", "must begin with"),
        ("postgresql://me:p@secret@127.0.0.1:{port}/db", "%40"),
        ("postgresql://me:secret/x@127.0.0.1:{port}/db", "%2F"),
    ],
)
def test_a_bad_location_is_named_without_its_password(game, tmp_path, location, cause):
    with pytest.raises(StoreError, match=cause) as caught:
        opened(location.format(port=free_port(), folder=tmp_path), game)
    assert "secret" not in str(caught.value).replace(str(tmp_path), "")
    assert "\n" not in str(caught.value)


def test_another_games_store_is_refused_untouched_with_the_remedy(game, tmp_path, file):
    fill(game, file)
    other, before = write_game(tmp_path / "heist", settings=TO_SILVER), file.read_bytes()
    with pytest.raises(StoreError, match=r"another game, 'game'.* line (\S+) into game.id") as why:
        opened(file, other)
    assert (file.read_bytes(), list(tmp_path.glob("*.bak"))) == (before, [])
    game_id = str(why.value).partition("the line ")[2].split()[0]
    (other / "game.id").write_text(f"\ufeff{game_id}\r\n", "utf-8")
    with opened(file, other) as store:
        assert store.opened.heroes == 2


def test_two_games_with_ids_are_apart_whatever_they_are_called(tmp_path, file):
    one, other = (write_game(tmp_path / each / "game") for each in "ab")
    for folder in (one, other):
        (folder / "game.id").write_text(folder.parent.name)
    fill(one, file)
    with pytest.raises(StoreError, match="another game"):
        opened(file, other)


@pytest.mark.parametrize(("folder", "edit"), [("app", ""), ("game", "# a later version\n")])
def test_a_game_with_no_id_finds_its_store_from_another_machine(game, tmp_path, file, folder, edit):
    fill(game, file)
    copy = shutil.copytree(game, tmp_path / "other machine" / folder)
    (copy / "rules.py").write_text(edit + (copy / "rules.py").read_text(), newline="\r\n")
    with opened(file, copy) as store:
        assert store.opened.game_id.startswith("game-")


@pytest.mark.parametrize("text", [b"", b"one\ntwo", b"../up", "id".encode("utf-16"), b"x" * 65])
def test_an_id_that_cannot_be_read_is_named(game, file, text):
    (game / "game.id").write_bytes(text)
    with pytest.raises(StoreError, match=r"game\.id must be one line"):
        opened(file, game)


def test_a_game_migrates_its_own_data_once(game, location):
    fill(game, location)
    for _ in range(2):
        with opened(location, write_game(game, settings=TO_SILVER)) as store:
            assert store.saved["bank"] == "1"
            store.commit_migration()
            assert read_hero(store, "bob") == {"visits": 1, "silver": 1001}


def test_a_file_is_copied_before_it_is_migrated(game, file):
    fill(game, file)
    with opened(file, write_game(game, settings=TO_SILVER)):
        [copy] = file.parent.glob("*.bak")
    with opened(copy, write_game(game)) as store:
        assert read_hero(store, "ann")["inventory"] == {"coin": 100}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("", "no migrate_hero or migrate_world"),
        (
            "migrate_hero = staticmethod(lambda it, _: it['gold'])",
            r"rules.py:\d+: KeyError: 'gold'",
        ),
        ("migrate_hero = staticmethod(lambda it, _: it['inventory'].update(coin=0.5))", "coin"),
        ("migrate_world = staticmethod(lambda it, _: it.update(quests={7: 1}))", "quests"),
        (f"{TO_SILVER}; __init__ = lambda self: 1 / 0", "ZeroDivisionError"),
    ],
)
def test_a_migration_or_a_start_that_fails_changes_nothing(game, location, settings, cause):
    fill(game, location)
    plan = load_game(write_game(game, settings=f"saved_version = 2; {settings}"))
    with pytest.raises((GameError, StoreError), match=cause), open_store(location, plan) as store:
        Server(plan, saved=store.saved)
    with opened(location, write_game(game)) as store:
        assert read_hero(store, "ann") == {"inventory": {"coin": 100}, "visits": 1}


def test_data_is_not_migrated_under_a_running_process(game, shared):
    with opened(shared, game) as old:
        old.url = "ws://old"
        old.join()
        with pytest.raises(StoreError, match="first stop every process: ws://old"):
            opened(shared, write_game(game, settings=TO_SILVER))
