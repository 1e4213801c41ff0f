"""Two hosts on one PostgreSQL store are one world."""

import asyncio
import contextlib

import pytest

from tests.server.store.coins import write_game
from tests.server.store.hosts import hero_of, hosted, login
from tests.server.store.processes import key_of, play, until
from tests.support.postgres import pooled, query
from tileglide_client.bot import ConnectionLostError
from tileglide_protocol.closing import CloseCode
from tileglide_protocol.game_info import ChatLine
from tileglide_server.store import leases


@pytest.fixture
async def pair(tmp_path, shared, monkeypatch):
    monkeypatch.setattr(leases, "RENEWAL_S", 0.1)
    game = write_game(tmp_path / "game", settings="region_capacity = 2")
    async with hosted(game, shared) as a, hosted(game, shared) as b:
        await until(lambda: all(len(host.keeper.urls) == 2 for host in (a, b)))
        yield a, b


@pytest.mark.parametrize("key", [key_of("ann"), b""], ids=["with a key", "as a guest"])
async def test_a_warp_hands_the_hero_over(pair, key):
    a, b = pair
    async with login(a, "bob"), login(b, "ann", key=key) as ann:
        assert ann.hud["travelling"] == "0"
        here = hero_of(a, "ann")
        here.inventory["coin"] = 7
        ann.walk_to((3, 0, 0))
        await play(ann, lambda: ann.hud.get("warps"))
        there = hero_of(b, "ann")
        assert (here.gone, there.figure.name, there.is_guest) == (True, here.figure.name, not key)
        assert (ann.inventory, ann.hud["travelling"]) == ({"coin": 7}, "1")
        assert (ann.hero.tile.x, there.location.map) == (0, "hall1")
        await play(ann, lambda: [url.rstrip("/") for url in ann.addresses] == [a.url])
        assert [region.asleep for region in b.server.engine.first_regions] == [True, False, True]


async def test_a_full_region_opens_a_copy_on_the_least_loaded_process(pair):
    a, b = pair
    async with contextlib.AsyncExitStack() as bots:
        for name in "vwxyz":
            await bots.enter_async_context(login(a, name))
        assert [bool(hero_of(b, name)) for name in "vwxyz"] == [False, False, True, True, False]
        assert hero_of(a, "z").instance is not hero_of(a, "v").instance


@contextlib.asynccontextmanager
async def one_on_each(pair):
    a, b = pair
    async with login(a, "ann") as ann, login(a, "bob", key=b"") as bob:
        bob.walk_to((3, 0, 0))
        await play(bob, lambda: hero_of(b, "bob") and bob.hud.get("warps"))
        yield ann, bob


async def test_chat_and_the_list_of_players_span_the_processes(pair):
    async with one_on_each(pair) as (ann, bob):
        ann.say("hello")
        await asyncio.gather(
            *(play(each, lambda: ann.replica.chat and bob.replica.chat) for each in (ann, bob))
        )
        assert list(ann.replica.chat) == list(bob.replica.chat) == [ChatLine("ann", "hello")]
        everybody = [("ann", False), ("bob", True)]
        for each in (ann, bob):
            await play(each, lambda each=each: sorted(each.replica.players.players) == everybody)


async def test_transactions_on_two_processes_lose_no_change(pair, shared):
    async with one_on_each(pair):
        for _ in range(40):
            for host, name in zip(pair, ["ann", "bob"], strict=True):
                host.server.rules.bank(hero_of(host, name))
            await asyncio.sleep(0.005)
        await until(lambda: all(host.server.rules.world.saved["bank"] == 80 for host in pair))
    assert ('"bank"', "80") in query(shared, "SELECT key, value FROM tileglide_world_data")


async def test_a_second_login_elsewhere_takes_the_hero_over_with_its_unsaved_changes(pair):
    a, b = pair
    async with login(a, "ann") as first:
        hero_of(a, "ann").inventory["coin"] = 7
        async with login(b, "ann") as second:
            assert (second.inventory, a.server.heroes, b.server.heroes) == ({"coin": 7}, 1, 0)
            with pytest.raises(ConnectionLostError) as lost:
                await play(first, lambda: False)
            assert lost.value.code == CloseCode.REPLACED


async def test_a_process_that_stops_hands_its_players_over_first(pair):
    a, b = pair
    async with login(a, "ann") as ann, login(a, "bob", key=b"") as bob:
        hero_of(a, "bob").inventory["coin"] = 7
        await a.close()
        await play(ann, lambda: hero_of(b, "ann"))
        await play(bob, lambda: hero_of(b, "bob"))
        assert (bob.inventory, bob.hud.get("warps")) == ({"coin": 7}, None)


async def test_a_process_that_finds_its_lease_gone_drops_its_unsaved_changes(pair, shared, caplog):
    a, b = pair
    async with login(a, "ann") as ann:
        await play(ann, lambda: query(shared, "SELECT * FROM tileglide_hero_data"))
        doomed = hero_of(a, "ann")
        with b.keeper.store.database.transaction() as connection:
            leases.end_lease(connection, a.keeper.store.epoch, now=1e12)
        doomed.inventory["coin"] = 7
        a.server.runtime.calls.call(a.server.rules.world.saved.update, {"bank": 7})
        await play(ann, lambda: ann.hud["travelling"] == "1")
        assert (doomed.gone, ann.inventory) == (True, {"coin": 100})
        assert a.server.rules.world.saved.get("bank", 0) == 0
        assert "given up for dead" in caplog.text


async def test_without_the_database_a_warp_stays_in_its_process(pair, postgres, caplog):
    a, _ = pair
    async with login(a, "bob"), login(a, "ann") as ann:
        await asyncio.to_thread(postgres.stop)
        try:
            await play(ann, lambda: a.keeper.unsaved_s)
            ann.walk_to((3, 0, 0))
            await play(ann, lambda: ann.hud.get("warps"))
        finally:
            await asyncio.to_thread(postgres.start)
        await play(ann, lambda: caplog.text.count("saving has resumed") == 2)
        assert hero_of(a, "ann").saved["visits"] == 1


async def test_a_pooler_in_transaction_mode_will_do(game, shared, postgres, pgbouncer, caplog):
    with pooled(postgres, pgbouncer) as url:
        async with hosted(game, url) as a, hosted(game, url) as b, login(a, "ann") as ann:
            for coins in range(1, 9):  # A driver would prepare a statement at its fifth use.
                ann.press("bank")
                await play(ann, lambda coins=coins: ann.hud.get("bank") == str(coins))
            await until(lambda: b.server.rules.world.saved["bank"] == 8)
    assert "cannot save" not in caplog.text
    assert ('"bank"', "8") in query(shared, "SELECT key, value FROM tileglide_world_data")
