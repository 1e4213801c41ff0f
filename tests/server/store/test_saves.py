"""One process: what is kept, who gets which hero, and what happens when the store fails."""

import contextlib
import json
import sqlite3
import sys

import pytest

from tests.server.store.coins import write_game
from tests.server.store.hosts import hero_of, hosted, login
from tests.server.store.processes import key_of, play, until
from tests.support.maps import floor, write_map
from tests.support.postgres import query
from tileglide_client.bot import ConnectionLostError, RefusedError
from tileglide_protocol.closing import CloseCode
from tileglide_server import GameError, load_game
from tileglide_server.rules.saved import MAX_SAVED_BYTES
from tileglide_server.store import StoreError, keeper, open_store
from tileglide_server.store.ledger import Baseline


@pytest.fixture
def game(tmp_path):
    return write_game(tmp_path / "game")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "world.sqlite"


@pytest.fixture
def often(monkeypatch):
    monkeypatch.setattr(keeper, "CHECKPOINT_S", 0.05)


def stored(location, name):
    [(text,)] = query(location, f"SELECT data FROM tileglide_heroes WHERE name = '{name}'")
    return json.loads(text)


async def walk_to_the_second_hall(bot):
    bot.walk_to((3, 0, 0))
    await play(bot, lambda: bot.hud.get("warps"))
    bot.walk_to((2, 0, 0))
    await play(bot, lambda: bot.hero.tile.x == 2)


async def test_a_clean_stop_keeps_the_hero_its_place_and_the_world(game, location):
    async with contextlib.AsyncExitStack() as stays, hosted(game, location) as host:
        ann = await stays.enter_async_context(login(host, "ann"))
        await walk_to_the_second_hall(ann)
        ann.press("bank")
        await play(ann, lambda: ann.hud.get("bank") == "1")
        figure = hero_of(host, "ann").figure.name
    async with hosted(game, location) as host, login(host, "bob"), login(host, "ann") as ann:
        assert (ann.inventory, ann.hero.tile.x) == ({"coin": 99}, 2)
        assert hero_of(host, "ann")._player.region.index == 1
        assert hero_of(host, "ann").figure.name == figure
        assert host.server.rules.world.saved["bank"] == 1


@pytest.mark.parametrize("change", ["shrunk", "gone"])
async def test_a_place_that_the_map_no_longer_has_falls_back_to_the_start(game, file, change):
    async with hosted(game, file) as host, login(host, "ann") as ann:
        await walk_to_the_second_hall(ann)
    write_map(game / "hall1.tmj", floor(1, 1))
    if change == "gone":
        (game / "hall1.tmj").unlink()
    async with hosted(game, file) as host, login(host, "ann") as ann:
        assert hero_of(host, "ann").location == host.server.rules.world.start
        assert ann.inventory == {"coin": 100}


async def test_a_second_login_takes_the_hero_over(game, file):
    async with hosted(game, file) as host, login(host, "ann") as first:
        hero_of(host, "ann").inventory["coin"] = 7
        async with login(host, "ann") as second:
            assert (second.inventory, host.server.heroes) == ({"coin": 7}, 1)
            with pytest.raises(ConnectionLostError) as lost:
                await play(first, lambda: False)
            assert lost.value.code == CloseCode.REPLACED


async def test_a_player_who_comes_straight_back_loses_nothing(game, location):
    async with hosted(game, location) as host:
        for coins in range(100, 90, -1):
            async with login(host, "ann") as ann:
                assert ann.inventory == {"coin": coins}
                hero_of(host, "ann").inventory["coin"] -= 1


async def test_a_name_is_refused_to_another_key_and_lent_to_a_guest(game, file):
    async with hosted(game, file) as host, login(host, "ann"):
        with pytest.raises(RefusedError, match="'ANN' belongs to another player"):
            async with login(host, "ANN"):
                pass
        async with login(host, "ann", key=b""), login(host, "cy", key=b""):
            assert hero_of(host, "ann (guest)").is_guest
            assert hero_of(host, "cy").is_guest
    assert query(file, "SELECT name FROM tileglide_heroes") == [("ann",)]
    assert key_of("ann") not in file.read_bytes()


async def test_nobody_is_refused_the_default_name(game, file):
    async with hosted(game, file) as host, login(host, "player"):
        for visit in (1, 2):
            async with login(host, "player", key=key_of("another")):
                assert host.server.rules.world.heroes[-1].saved["visits"] == visit


async def test_a_games_own_check_gives_the_account(game, file):
    async with hosted(game, file) as host:
        for visit, key in enumerate([key_of("laptop"), key_of("phone"), b""], 1):
            async with login(host, "ann", key=key, credential="user 17"):
                assert hero_of(host, "ann").saved["visits"] == visit


@pytest.mark.parametrize(
    ("credential", "reason"), [("forged", "on the website first"), ("crash", "could not check")]
)
async def test_a_games_own_check_can_refuse(game, file, credential, reason):
    async with hosted(game, file) as host:
        with pytest.raises(RefusedError, match=reason):
            async with login(host, "ann", credential=credential):
                pass
        assert host.server.heroes == 0


async def test_a_change_deep_in_a_list_is_saved_and_a_bad_one_spoils_nothing_else(
    game, file, often, caplog
):
    async with hosted(game, file) as host, login(host, "ann"):
        saved = hero_of(host, "ann").saved
        saved["bag"] = bag = [[]]
        await until(lambda: stored(file, "ann").get("bag") == [[]])
        bag[0].append("rope")
        await until(lambda: stored(file, "ann")["bag"] == [["rope"]])
        bag.append(object())
        saved["gold"] = 1
        await until(lambda: stored(file, "ann").get("gold"))
    assert stored(file, "ann")["bag"] == [["rope"]]
    assert caplog.text.count("saved['bag'] of 'ann' keeps its last good value") == 1


@contextlib.contextmanager
def locked(file):
    with contextlib.closing(sqlite3.connect(file, isolation_level=None)) as operator:
        operator.execute("BEGIN EXCLUSIVE")
        yield


@contextlib.contextmanager
def full(file):
    refuse = "SELECT RAISE(FAIL, 'database or disk is full')"
    query(file, f"CREATE TRIGGER no BEFORE UPDATE ON tileglide_processes BEGIN {refuse}; END")
    yield
    query(file, "DROP TRIGGER no")


@pytest.mark.parametrize(("trouble", "told"), [(locked, "is locked"), (full, "disk is full")])
async def test_play_goes_on_while_the_store_fails(game, file, often, caplog, trouble, told):
    async with hosted(game, file) as host, login(host, "ann") as ann:
        with trouble(file):
            hero_of(host, "ann").saved["gold"] = 1
            await play(ann, lambda: told in caplog.text)
            await walk_to_the_second_hall(ann)
            async with login(host, "cy", key=b""):
                assert hero_of(host, "cy (guest)")
            assert "gold" not in stored(file, "ann")
        await play(ann, lambda: stored(file, "ann").get("warps"))
        assert stored(file, "ann")["gold"] == 1
        assert "saving has resumed" in caplog.text


async def test_a_stop_that_cannot_save_says_so(game, file, monkeypatch):
    monkeypatch.setattr(keeper, "CLOSING_S", 1.5)
    with contextlib.ExitStack() as lock, pytest.raises(StoreError, match="could not be saved"):
        async with hosted(game, file) as host:
            lock.enter_context(locked(file))
            host.server.rules.world.saved["day"] = 2


async def test_a_mistake_in_a_migration_names_its_line(game, file):
    async with hosted(game, file) as host, login(host, "ann"):
        pass
    migration = "saved_version = 2; migrate_hero = staticmethod(lambda saved, _: saved['gold'])"
    with pytest.raises(GameError, match=r"rules.py:\d+: KeyError: 'gold'; the store is unchanged"):
        open_store(file, load_game(write_game(game, settings=migration)))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not delete a file that is open")
async def test_a_file_that_is_deleted_under_the_server_is_reported(game, file, monkeypatch):
    monkeypatch.setattr(keeper, "CLOSING_S", 1)
    with pytest.raises(StoreError, match="has been deleted"):
        async with hosted(game, file):
            file.unlink()


def test_a_change_that_another_process_saved_first_wins_with_a_warning(caplog):
    world = Baseline({"king": "bob", "day": 2}, {"king": "nobody", "day": 1})
    world.merge({"king": "ann", "day": 1})
    assert world.live == {"king": "ann", "day": 2}
    assert world.changes("the world") == {"day": ("1", "2")}
    assert "world.saved['king']" in caplog.text


def test_a_list_cannot_outgrow_the_limit_and_true_is_not_1(caplog):
    hero = Baseline({"bag": ["x" * MAX_SAVED_BYTES], "won": True}, {"bag": [], "won": 1})
    assert hero.changes("ann", by_text=True) == {"won": ("1", "true")}
    assert "saved['bag'] of ann keeps its last good value" in caplog.text
