"""`tileglide admin` and the console's words, beside a running server."""

import asyncio
import json
import os
import stat
import subprocess

import pytest

from tests.server.store.cluster import Cluster
from tests.server.store.coins import write_game
from tests.server.store.hosts import hero_of, hosted, login
from tests.server.store.processes import key_of, play, until
from tests.support.command import refusal, succeeds, tileglide
from tests.support.hosting import websocket
from tests.support.postgres import programs, query
from tileglide_client.bot import ConnectionLostError, RefusedError, join
from tileglide_protocol.closing import CloseCode
from tileglide_protocol.messages import Login
from tileglide_protocol.wire import encode
from tileglide_server import Host, HostOptions, Server, load_game
from tileglide_server.store import leases
from tileglide_tools.cli.admin_command import obey


@pytest.fixture(autouse=True)
def quick_heartbeats(monkeypatch):
    monkeypatch.setattr(leases, "RENEWAL_S", 0.1)


def admin(location, *words):
    """On a thread, so that the server in this process can answer."""
    return asyncio.to_thread(succeeds, "admin", "--store", location, *words)


async def ending(bot):
    with pytest.raises(ConnectionLostError) as lost:
        await play(bot, lambda: False)
    return lost.value


async def test_players_are_listed_addressed_kicked_banned_and_unbanned(game, location):
    async with hosted(game, location) as host:
        async with login(host, "Ann Lee") as ann, login(host, "bob", key=b"") as bob:
            listed = (await admin(location, "players")).splitlines()
            assert hero_of(host, "Ann Lee").identity in listed[0]
            assert listed[1].startswith("bob: a guest")
            await admin(location, "announce", "closing", "soon")
            await play(ann, lambda: ("", "closing soon") in ann.replica.chat)
            await admin(location, "kick", "BOB", "too", "loud")
            await admin(location, "ban", "ann lee", "--for", "3h", "spam")
            assert host.server.heroes == 0
            assert "too loud" in str(await ending(bob))
            assert (await ending(ann)).code == CloseCode.KICKED
        with pytest.raises(RefusedError, match="banned for 3 hours: spam"):
            async with login(host, "another name", key=key_of("Ann Lee")):
                pass
        assert await admin(location, "bans") == "Ann Lee: for 3 hours more; spam\n"
        await admin(location, "unban", "Ann Lee")
        async with login(host, "Ann Lee"):
            pass


async def test_an_edit_of_a_hero_in_play_is_not_overwritten_and_loses_nothing(game, location):
    async with hosted(game, location) as host, login(host, "ann") as ann:
        hero_of(host, "ann").saved["unsaved"] = 1
        host.server.rules.on_leave = lambda hero: hero.inventory.update(coin=1)
        await admin(location, "edit", "ann", "inventory", "coin", "=", "5")
        assert (await ending(ann)).code == CloseCode.NOT_NOW
        await admin(location, "edit", "ann", "inventory", "=", '{"gem":', "2}")
        await admin(location, "unset", "ann", "visits")
        exported = json.loads(await admin(location, "export", "ann"))
        assert exported["saved"] == {"inventory": {"gem": 2}, "unsaved": 1}
        assert '- inventory = {"gem": 2}' in await admin(location, "show", "ann")


async def test_a_lost_hero_is_recovered_and_a_deleted_one_frees_its_name(game, file):
    async with hosted(game, file) as host:
        async with login(host, "ann", key=key_of("thief")):
            code = await admin(file, "recover", "ann", "--revoke")
        async with join(host.url, "x", key=key_of("ann"), recovery_code=code.strip()):
            assert hero_of(host, "ann").saved["visits"] == 2
        with pytest.raises(RefusedError, match="belongs to another"):
            async with login(host, "ann", key=key_of("thief")):
                pass
        await admin(file, "delete", "ann")
        assert query(file, "SELECT * FROM tileglide_hero_data") == []
        async with login(host, "ann", key=key_of("thief")):
            assert hero_of(host, "ann").saved["visits"] == 1


async def test_a_ban_outlasts_the_revoking_of_its_heros_keys(game, file):
    async with hosted(game, file) as host:
        async with login(host, "ann"):
            await admin(file, "ban", "ann")
        code = await admin(file, "recover", "ann", "--revoke")
        with pytest.raises(RefusedError, match="banned"):
            async with join(host.url, "x", key=key_of("phone"), recovery_code=code.strip()):
                pass


async def test_a_mistyped_edit_disconnects_nobody(game, file):
    async with hosted(game, file) as host, login(host, "ann"):
        words = "edit", "ann", "inventory", "coin", "=", "-3"
        assert "-3" in await asyncio.to_thread(refusal, "admin", "--store", file, *words)
        assert host.server.players == 1


async def test_a_backup_of_a_running_server_can_be_restored(game, location, tmp_path, monkeypatch):
    backup = tmp_path / "backup"
    async with hosted(game, location) as host:
        async with login(host, "ann"):
            hero_of(host, "ann").inventory["coin"] = 7
        await until(lambda: query(location, "SELECT owner FROM tileglide_heroes") == [(None,)])
        if isinstance(location, str):
            monkeypatch.setenv("PATH", f"{programs()}{os.pathsep}{os.environ['PATH']}")
        await admin(location, "backup", backup)
    assert "exists already" in refusal("admin", "--store", location, "backup", backup)
    for file in [backup] if isinstance(location, str) else [backup, location]:
        assert os.name == "nt" or not file.stat().st_mode & stat.S_IROTH
    if isinstance(location, str):
        query(location, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        subprocess.run(["pg_restore", "--exit-on-error", "-d", location, backup], check=True)
        backup = location
    query(backup, "UPDATE tileglide_processes SET renewed = 0")
    async with hosted(game, backup) as host, login(host, "ann") as ann, login(host, "bob"):
        assert ann.inventory == {"coin": 7}


def test_the_hero_of_a_server_that_was_killed_can_be_edited(game, file):
    with Cluster(game, file) as world:
        server = world.start()
        world.login(server, "ann")
        world.kill(server)
    assert succeeds("admin", "--store", file, "players") == "nobody is playing\n"
    succeeds("admin", "--store", file, "edit", "ann", "title", "=", '"Sir\\u001b[2J"')
    assert "\x1b" not in succeeds("admin", "--store", file, "show", "ann")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("dance", "expected one of: players;"),
        ("kick", "expected: kick NAME"),
        ("kick ann", "nobody called 'ann' is playing"),
        ("announce hello", "no server is running"),
        ("ban bob", "no hero is called 'bob'"),
        ("ban ann --for soon", "such as 90s"),
        ("ban ann --adress", "no such option"),
        ("unban ann", "is not banned"),
        ("edit ann title = Sir", "needs double quotes"),
        ("edit ann title = NaN", "no nan"),
        ("edit ann inventory coin = 2.5", "coin"),
        ("edit ann visits first = 1", "not a dict"),
        ("unset ann nothing", "has no 'nothing'"),
    ],
)
def test_a_bad_command_is_refused_in_one_line_and_changes_nothing(game, file, words, cause):
    with Cluster(game, file) as world:
        server = world.start()
        world.login(server, "ann")
        world.stop(server)
    before = tileglide("admin", "--store", file, "export", "ann")
    assert cause in refusal("admin", "--store", file, *words.split())
    assert tileglide("admin", "--store", file, "export", "ann") == before


def test_a_store_that_is_not_there_is_not_made(game, data_folder):
    assert "no server has saved there" in refusal("admin", game, "players")
    assert list(data_folder.rglob("*.sqlite*")) == []


async def test_the_console_takes_the_same_words(game, file):
    async with hosted(game, file) as host, login(host, "Ann Lee") as ann:

        def typed(line):
            return obey(line, host.server, host.keeper)

        assert await typed("speed 2") is None
        assert await typed("announce it's late") == "announced"
        await play(ann, lambda: ("", "it's late") in ann.replica.chat)
        assert await typed('edit "Ann Lee" title = "the  Bold"') == "changed 'Ann Lee'"
        assert json.loads(await typed("export Ann Lee"))["saved"]["title"] == "the  Bold"
        assert await typed('ban "Ann Lee" for being rude') == "banned 'Ann Lee'"
        assert await typed("bans") == "Ann Lee: for good; for being rude"


async def test_with_no_store_the_console_still_moderates_and_runs_the_games_commands(tmp_path):
    own = "gift = __import__('tileglide').command(lambda self, who: f'for {who}')"
    server = Server(load_game(write_game(tmp_path, settings=own)), tick_duration_us=20_000)
    async with Host(server, HostOptions(port=0)) as host, login(host, "ann") as ann:
        assert await obey('gift "Ann Lee"', server, None) == "for Ann Lee"
        assert await obey("players", server, None) == "ann"
        assert "no store" in await obey("show ann", server, None)
        assert await obey("ban ann", server, None) == "banned 'ann'"
        assert (await ending(ann)).code == CloseCode.KICKED


async def test_behind_an_untrusted_proxy_no_ban_holds_against_the_proxy(game, file, caplog):
    async with hosted(game, file) as host:
        async with websocket(host, additional_headers={"X-Forwarded-For": "203.0.113.1"}) as ann:
            await ann.send(encode(Login("ann", key=key_of("ann"))))
            await until(lambda: host.server.players)
            hero_of(host, "ann").ban("spam", address=True)
        async with login(host, "bob"):
            assert "--trust-proxy 127.0.0.1" in caplog.text
