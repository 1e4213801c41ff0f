import asyncio
import contextlib

import pytest
from websockets.asyncio.server import serve

from tests.support.hosting import TICK_US, hosting, until
from tests.support.worlds import lawn, world
from tileglide_client import bot as bot_module
from tileglide_client.address import read_address
from tileglide_client.bot import ConnectionLostError, InputFlag, join
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.grid import Tile
from tileglide_server import Kind, Server
from tileglide_tools.bots import Crowd, Stroll
from tileglide_tools.link import load_net
from tileglide_tools.proxy import Proxy


@contextlib.asynccontextmanager
async def answering_with(message):
    async def answer(client):
        await client.send(message)
        await client.wait_closed()

    async with serve(answer, "127.0.0.1", 0) as server:
        yield f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"


async def test_clicks_walk_to_a_tile_and_pick_a_target():
    server = Server(world(lawn(15)), tick_duration_us=TICK_US)
    server.spawn(Kind("dummy", roam=0), Tile(9, 4))
    async with hosting(server) as host, join(host.url) as bot:
        [dummy] = [each for each in bot.replica.entities.values() if not each.is_hero]
        bot.walk_to(Tile(10, 5))
        async for replica in bot.ticks():
            if replica.hero_state.target_id:
                break
            if bot.hero.tile == Tile(10, 5):
                bot.target(dummy)

    assert (bot.hero.tile, replica.hero_state.target_id) == (Tile(10, 5), dummy.entity_id)


async def test_a_flag_held_for_six_ticks_walks_three_steps():
    async with (
        hosting(Server(world(lawn(15)), tick_duration_us=TICK_US)) as host,
        join(host.url) as bot,
    ):
        start, first_tick = bot.hero.tile, bot.replica.tick
        async for replica in bot.ticks():
            bot.hold(InputFlag.DOWN if replica.tick < first_tick + 6 else 0)
            if replica.stride.command == 7 and bot.hero.tile == replica.stride.tile:
                break

    assert bot.hero.tile.distance(start) == 3


async def test_a_bot_that_hears_nothing_gives_up_and_can_resume(monkeypatch):
    async with hosting() as host:
        proxy = Proxy("127.0.0.1", host.port, load_net("none"))
        async with join(f"ws://127.0.0.1:{await proxy.start()}") as bot:
            proxy.pause()
            with monkeypatch.context() as patch, pytest.raises(ConnectionLostError, match="silent"):
                patch.setattr(bot_module, "SILENCE_S", 0.05)
                async for _ in bot.ticks():
                    pass
            proxy.resume()
        await until(host, lambda: host.server.players == 0)
        await proxy.close()

        async with join(host.url, token=bot.token) as again:
            assert again.token == bot.token


@pytest.mark.parametrize("message", ["text", b"\xff", bytes(20_000)], ids=["text", "junk", "huge"])
async def test_a_bad_message_is_a_protocol_error(message):
    async with answering_with(message) as url:
        with pytest.raises(ProtocolError):
            await join(url).__aenter__()


async def test_a_crowd_counts_each_bot_that_reads_a_bad_message():
    async with answering_with(b"\xff") as url:
        await (crowd := Crowd(read_address(url), 3)).run()

    [(cause, count)] = crowd.tally.failures.items()
    assert (cause.startswith("read a bad message"), count) == (True, 3)


async def test_a_crowd_that_sheds_load_plays_on_and_one_bot_still_checks():
    async with hosting() as host:
        running = asyncio.create_task((crowd := Crowd(read_address(host.url), 4)).run())
        tally, players = crowd.tally, host.server.engine.players
        await until(host, lambda: tally.playing == 4)
        for _ in range(3):
            crowd.shed_load()
        maps, checked, steps = tally.maps, tally.checked_maps, [p.walk.steps for p in players]

        await until(host, lambda: tally.maps > maps + 400)

        assert tally.checked_maps - checked == pytest.approx((tally.maps - maps) / 4, rel=0.2)
        assert all(each.walk.steps > before for each, before in zip(players, steps, strict=True))
        running.cancel()
        await asyncio.wait([running])
        assert not tally.failures


async def test_only_the_given_share_of_a_crowd_walks_and_all_leave_for_good():
    async with hosting() as host:
        players = host.server.engine.players
        running = asyncio.create_task(
            (crowd := Crowd(read_address(host.url), 6, walking=0.5)).run()
        )
        await until(host, lambda: sum(each.walk.steps > 5 for each in players) == 3)
        assert sum(each.walk.steps == 0 for each in players) == 3
        running.cancel()
        await asyncio.wait([running])

        assert (crowd.tally.joined, crowd.tally.failures, host.server.heroes) == (6, {}, 0)


def test_a_stroll_rests_shoots_and_turns_away_from_walls():
    stroll = Stroll(seed=1)
    keys = [stroll.keys(Tile(0, 0)) for _ in range(400)]

    assert not all(keys)
    assert 0 < sum(InputFlag.THROW in each for each in keys) < 40
    assert all(len(set(keys[at : at + 16])) > 1 for at in range(380) if keys[at])
