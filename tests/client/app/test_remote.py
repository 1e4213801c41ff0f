"""The real-time client on real sockets, against the real host and against hostile servers."""

import asyncio
import contextlib
import json
from hashlib import sha256
from http import HTTPStatus

import pytest

from tests.support.live import LOOPBACK, PATIENCE_S, PLAN, Client, hostile, opening
from tileglide_client.address import Address
from tileglide_client.app.remote import RemoteGame
from tileglide_client.assets import Assets
from tileglide_client.bot import join
from tileglide_client.game import Game, GameOptions
from tileglide_client.keyring import Keyring
from tileglide_client.profile import Profile
from tileglide_protocol.closing import CloseCode, Farewell
from tileglide_protocol.messages import Login, Refusal, Welcome
from tileglide_protocol.records import Motion
from tileglide_protocol.wire import encode
from tileglide_server import Host, HostOptions, Server, load_game
from tileglide_server.store import StoreKeeper, open_store
from tileglide_tools.link import load_net
from tileglide_tools.proxy import Proxy

WELCOME = encode(Welcome(0, 125_000, bytes(16)))


@contextlib.asynccontextmanager
async def hosted(net="none", port=0, **settings):
    server = Server(PLAN, **settings)
    async with Host(server, HostOptions(port=port)) as host:
        proxy = Proxy(LOOPBACK, host.port, load_net(net))
        try:
            yield host, proxy, await proxy.start(LOOPBACK, 0)
        finally:
            await proxy.close()


def sending(*messages):
    async def handler(socket):
        await socket.recv()
        for message in messages:
            await socket.send(message)
        await socket.wait_closed()

    return handler


def named(frame, name):
    return next((actor for actor in frame.actors if actor.look.name == name), None)


async def test_two_players_see_each_other_glide_and_shoot_through_a_jittery_proxy():
    async with hosted("jitter-150") as (_, _, port), Client(port, "a") as a, Client(port, "b") as b:
        for player, watcher, name in ((a, b, "a"), (b, a, "b")):
            await watcher.until(lambda frame, name=name: named(frame, name))
            await player.until(lambda frame: True)
            seen = len(watcher.frames)
            player.game.run_script(
                f"input seq 0:{'left' if player is a else 'right'}:6/6:throw:400"
            )

            await watcher.until(lambda frame, name=name: named(frame, name).clip.name == "THROW")
            await watcher.until(lambda f: any(x.motion_flags & Motion.PROJECTILE for x in f.actors))

            xs = [named(frame, name).x for frame in watcher.frames[seen:]]
            assert xs == sorted(xs, reverse=player is a)
            assert any(x % 1 for x in xs)
            player.game.run_script("input off")


async def test_the_art_comes_from_the_server():
    async with hosted() as (host, _, port), Client(port) as client:
        await client.until(lambda _: all(map(client.assets.get, host.server.images)))

        assert all(client.assets.get(name) == data for name, data in host.server.images.items())


async def test_after_a_cut_the_client_resumes_its_hero_and_leaves_no_ghost():
    async with hosted() as (host, proxy, port), Client(port) as client:
        client.game.run_script("input right+run 2")
        await client.until(lambda frame: frame.hero.x == 12)
        hero = client.frames[-1].hero.identity

        proxy.cut()
        await client.until(lambda frame: len(client.reports) == 2)

        assert client.reports[0].startswith("lost the connection")
        assert [(actor.identity, actor.x) for actor in client.frames[-1].actors] == [(hero, 12)]
        assert len(host.server.engine.players) == 1


async def test_the_client_recovers_from_a_server_that_restarts_at_tick_zero():
    async with contextlib.AsyncExitStack() as stack:
        async with hosted(first_tick=2**32 - 3) as (host, _, _):
            client = await stack.enter_async_context(Client(port := host.port))
            await client.until(lambda frame: frame.tick > 2**32)

        async with hosted(port=port):
            await client.until(lambda frame: frame.tick < 2**31)

        assert "shutting down" in client.reports[0]


async def test_a_client_that_quits_takes_its_hero_with_it():
    async with hosted() as (_, _, port), Client(port) as watcher:
        async with Client(port, "leaver"):
            await watcher.until(lambda frame: named(frame, "leaver"))
        left_on = watcher.frames[-1].tick

        await watcher.until(lambda frame: not named(frame, "leaver"))

        assert watcher.frames[-1].tick - left_on < 80  # well short of the grace period


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        ([encode(Farewell(CloseCode.KICKED, "be polite"))], "be polite"),
        ([encode(Refusal("too old", version=1))], "version 1"),
        (["hello"], "not a tileglide server"),
        ([b"\xff"], r"bad message \(tag"),
        ([WELCOME, WELCOME], "came twice"),
        ([bytes(20_000)], "16384"),
    ],
)
async def test_a_server_that_will_not_do_is_one_plain_error(messages, cause):
    async with hostile(sending(*messages)) as port:
        with pytest.raises(ConnectionError, match=f"cannot join .*{cause}"):
            await Client(port).running


async def test_a_close_reason_stays_text():
    async with hostile(lambda socket: socket.close(1011, "\x1b[2Jgone")) as port:
        with pytest.raises(ConnectionError, match=r": \?\[2Jgone$"):
            await Client(port).running


async def test_a_silent_server_is_given_up(monkeypatch):
    monkeypatch.setattr("tileglide_client.reconnect._SILENCE_US", 500_000)
    async with hostile(sending(WELCOME)) as port:
        with pytest.raises(ConnectionError, match="the server sent nothing"):
            await Client(port).running


async def test_a_bad_message_in_play_makes_the_client_reconnect_for_a_fresh_state():
    handlers = iter([sending(*opening(), b"\x83junk"), sending(*opening())])
    async with hostile(lambda socket: next(handlers)(socket)) as port, Client(port) as client:
        await client.until(lambda frame: len(client.reports) == 2)

        assert "bad message (map.header" in client.reports[0]


async def test_an_image_that_is_not_the_one_named_is_not_kept():
    def answer(connection, request):
        return None if request.path == "/" else connection.respond(HTTPStatus.OK, "other bytes")

    async with hostile(sending(*opening()), process_request=answer) as port, Client(port) as client:
        await client.until(lambda frame: not client.assets.loading)

        assert client.assets.get(sha256(b"other bytes").digest()) is None
        assert client.assets.size == 0
        await client.until(lambda frame: client.lost_files)
        assert client.lost_files[0].endswith("not the one asked for")


class TestWithAPlayerWatching:
    """The window's side of a refusal, on a real store."""

    @pytest.fixture
    async def host(self, tmp_path):
        game = load_game("ring")
        with open_store(tmp_path / "world.sqlite", game) as store:
            server = Server(game, saved=store.saved, tick_duration_us=20_000)
            async with Host(server, HostOptions(port=0), StoreKeeper(store, server)) as host:
                yield host

    @staticmethod
    def remote(host, profile, name):
        address = Address(LOOPBACK, host.port)
        keyring = Keyring(Profile(profile), address)
        game, login = Game(GameOptions()), Login(name)
        return contextlib.closing(
            RemoteGame(game, address, Assets(), print, login, keyring=keyring, is_attended=True)
        )

    @staticmethod
    async def settled(remote):
        """The name of the hero that it plays, or the code that stopped it."""
        async with asyncio.timeout(PATIENCE_S):
            while not (remote.ending or (remote.game.connection and remote.game.connection.header)):
                await asyncio.sleep(0.01)
                remote.read()
        return remote.ending.code if remote.ending else remote.game.connection.welcome.name

    async def test_a_code_brings_a_hero_to_a_new_profile_which_remembers_it(self, host, tmp_path):
        async with join(host.url, "ann", key=b"a" * 32) as ann:
            ann.connection.ask_recovery_code()
            async for _ in ann.ticks():
                if code := ann.connection.recovery_code:
                    break
        profile = tmp_path / "new.json"
        with self.remote(host, profile, "ann") as remote:
            assert await self.settled(remote) == CloseCode.NAME_TAKEN
            remote.join_again(name="bob", recovery_code="AAAA-AAAA")
            assert await self.settled(remote) == CloseCode.BAD_RECOVERY_CODE
            assert Keyring(Profile(profile), None).name is None

            remote.join_again(recovery_code=f" {code}\n")
            assert await self.settled(remote) == "ann"
            assert Keyring(Profile(profile), None).name == "ann"

    async def test_a_hero_whose_key_was_made_for_another_port_is_found(self, host, tmp_path):
        async with join(host.url, "ann", key=b"\2" * 32):
            pass
        keys = {"ws://127.0.0.1:1": "01" * 32, "play": "02" * 32}
        (tmp_path / "old.json").write_text(json.dumps({"version": 1, "server_keys": keys}))

        with self.remote(host, tmp_path / "old.json", "ann") as remote:
            assert await self.settled(remote) == "ann"

    async def test_a_kicked_player_reads_why_and_does_not_come_back(self, host, tmp_path):
        with self.remote(host, tmp_path / "me.json", "ann") as remote:
            await self.settled(remote)
            host.server.rules.world.heroes[0].kick("be polite")
            while remote.game.connection:
                await asyncio.sleep(0.01)
                remote.read()

            assert remote.ending.code == CloseCode.KICKED
            assert "be polite" in remote.status


async def test_a_bot_with_patience_comes_back_as_the_same_hero():
    async with (
        hosted(tick_duration_us=20_000) as (host, proxy, port),
        join(f"ws://{LOOPBACK}:{port}", patience_s=30) as bot,
    ):
        first = bot.connection
        proxy.cut()
        async for _ in bot.ticks():
            if bot.connection is not first:
                break

        assert (bot.connection.welcome.resumed, host.server.heroes) == (True, 1)
