"""One process: what is kept, who gets which hero, and what happens when the store fails."""

import contextlib
import json
import sqlite3
import sys
import threading

import pytest

from tests.server.store.hosts import hero_of, hosted, login
from tests.server.store.processes import key_of, play
from tests.support.maps import floor, write_map
from tests.support.postgres import query
from tileglide_client.bot import ConnectionLostError, RefusedError
from tileglide_protocol.closing import CloseCode
from tileglide_protocol.messages import Login
from tileglide_protocol.wire import encode
from tileglide_server.store import StoreError, keeper, rounds


@pytest.fixture
def often(monkeypatch):
    monkeypatch.setattr(rounds, "CHECKPOINT_US", 50_000)


def stored(location, name):
    hero = f"SELECT id FROM tileglide_heroes WHERE name = '{name}'"
    rows = query(location, f"SELECT key, value FROM tileglide_hero_data WHERE hero = ({hero})")
    return {json.loads(key): json.loads(value) for key, value in rows}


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
        assert hero_of(host, "ann").location.map == "hall1"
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
            assert host.keeper.unsaved_s > 0
        await play(ann, lambda: stored(file, "ann").get("warps"))
        assert stored(file, "ann")["gold"] == 1
        await play(ann, lambda: "saving has resumed" in caplog.text)
        assert host.keeper.unsaved_s == 0


async def test_a_stop_that_cannot_save_says_so(game, file, monkeypatch):
    monkeypatch.setattr(keeper, "CLOSING_S", 1.5)
    with contextlib.ExitStack() as lock, pytest.raises(StoreError, match="could not be saved"):
        async with hosted(game, file) as host:
            lock.enter_context(locked(file))
            host.server.rules.world.saved["day"] = 2


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not delete a file that is open")
@pytest.mark.parametrize("is_replaced", [False, True])
async def test_a_file_that_is_deleted_under_the_server_is_written_afresh(game, file, is_replaced):
    async with hosted(game, file) as host:
        async with login(host, "bob"):
            pass
        async with login(host, "ann"):
            file.unlink()
            if is_replaced:
                file.write_text("something else")
            hero_of(host, "ann").saved["gold"] = 1
    new = file.with_name("world.rescued-1.sqlite") if is_replaced else file
    assert (stored(new, "ann")["gold"], stored(new, "bob")["visits"]) == (1, 1)
    assert not is_replaced or file.read_text() == "something else"


async def test_hung_checks_of_clients_that_have_gone_hold_up_no_login(game, file):
    async with hosted(game, file) as host:
        released, server = threading.Event(), host.server
        server._checks._check_login = lambda name, _: None if name == "ann" else released.wait()
        for number in range(100):
            server.receive(session := server.connect(0), encode(Login(f"p{number}")), 0)
            server.disconnect(session, for_good=True)
        try:
            async with login(host, "ann"):
                assert server.heroes == 1
        finally:
            released.set()
