"""Two hosts on one PostgreSQL store are one world."""

import asyncio
import contextlib
import json

import pytest
from websockets.asyncio.client import connect

from tests.server.store.coins import write_game
from tests.server.store.hosts import hero_of, hosted, login
from tests.server.store.processes import key_of, play, until
from tests.support.postgres import query
from tileglide_client.bot import ConnectionLostError
from tileglide_client.connection import Connection
from tileglide_protocol.closing import CloseCode
from tileglide_protocol.commands import Command, WalkTo
from tileglide_protocol.extensions import ChatLine
from tileglide_protocol.grid import Tile
from tileglide_server.store import leases


@pytest.fixture
async def pair(tmp_path, shared, monkeypatch):
    monkeypatch.setattr(leases, "RENEWAL_S", 0.1)
    game = write_game(tmp_path / "game", settings="region_capacity = 2")
    async with hosted(game, shared) as a, hosted(game, shared) as b:
        await until(lambda: all(len(host._keeper.urls) == 2 for host in (a, b)))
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
        assert (ann.hero.tile.x, there._player.region.index) == (0, 1)
        await play(ann, lambda: [url.rstrip("/") for url in ann.addresses] == [a.url])
        assert [region.asleep for region in b.server.world.regions] == [True, False, True]


async def test_a_released_client_warps_within_its_process(pair):
    a, _ = pair
    async with login(a, "bob"), connect(a.url, proxy=None) as socket:
        old = Connection("old")
        while old.replica.hud.rows[-1:] == () or old.replica.hud.rows[-1].label != "warps":
            for message in old.outgoing(0):
                await socket.send(message)
            if (commit := old.receive(await socket.recv())) and commit.snapshot.manifest:
                old.send(Command(old.header.simulation_tick + 1, click=WalkTo(Tile(3, 0))), 0)
        assert hero_of(a, "old")._player.region.index == 1
        assert (old.transfer, old.addresses) == (None, ())


async def test_a_full_region_opens_a_copy_on_the_least_loaded_process(pair):
    a, b = pair
    async with contextlib.AsyncExitStack() as bots:
        for name in "vwxyz":
            await bots.enter_async_context(login(a, name))
        assert [bool(hero_of(b, name)) for name in "vwxyz"] == [False, False, True, True, False]
        assert hero_of(a, "z")._player.region is not hero_of(a, "v")._player.region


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
    assert json.loads(query(shared, "SELECT data FROM tileglide_world")[0][0]) == {"bank": 80}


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
        await play(ann, lambda: query(shared, "SELECT data FROM tileglide_heroes") != [("{}",)])
        doomed = hero_of(a, "ann")
        with b._keeper._store.database.transaction() as connection:
            leases.end_lease(connection, a._keeper._store.epoch, now=1e12)
        doomed.inventory["coin"] = a.server.rules.world.saved["bank"] = 7
        await play(ann, lambda: ann.hud["travelling"] == "1")
        assert (doomed.gone, ann.inventory) == (True, {"coin": 100})
        assert a.server.rules.world.saved.get("bank", 0) == 0
        assert "given up for dead" in caplog.text


async def test_without_the_database_a_warp_stays_in_its_process(pair, postgres, caplog):
    a, _ = pair
    async with login(a, "bob"), login(a, "ann") as ann:
        await asyncio.to_thread(postgres.stop)
        try:
            await play(ann, lambda: a._keeper._failing_since)
            ann.walk_to((3, 0, 0))
            await play(ann, lambda: ann.hud.get("warps"))
        finally:
            await asyncio.to_thread(postgres.start)
        await play(ann, lambda: caplog.text.count("saving has resumed") == 2)
        assert hero_of(a, "ann").saved["visits"] == 1
