"""A server stops when it is told to, and a worker is replaced, whatever the game does."""

import asyncio
import signal
import sys
import time
from threading import Event, Thread

import pytest

from tests.support.command import said, started, succeeds
from tileglide_client.bot import join
from tileglide_tools.cli import workers

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it takes signals")

RULES = """\
import re, threading, time
from tileglide_server.rules import Rules

class Game(Rules):
    map = "map.tmj"

    def on_start(self):
        threading.Thread(target=time.sleep, args=[3600]).start()
        self.world.background(lambda: time.sleep(3600), print)
        print("rolled", self.world.random.random())

    def on_join(self, hero):
        if hero.name == "endless":
            re.fullmatch("(a+)+b", "a" * 99)
"""


@pytest.fixture
def game(tmp_path):
    succeeds("new", tmp_path / "game")
    (tmp_path / "game" / "rules.py").write_text(RULES)
    return tmp_path / "game"


async def visit(url, name):
    async with join(url, name):
        pass


async def test_an_endless_hook_is_named_and_a_signal_still_stops_the_server(game):
    async with started("serve", game, "--port", 0, "--store", "none") as server:
        visiting = asyncio.create_task(visit((await said(server, r"ws://\S+"))[0], "endless"))
        await said(server, r"stuck for \d+ s: .*rules.py:14, in Game.on_join", server.stderr)
        visiting.cancel()
        server.send_signal(signal.SIGTERM)

        await said(server, r"rules.py:14.*with the last whole save", server.stderr)
        assert await server.wait() == 1


async def test_hung_threads_do_not_hold_up_the_exit_and_the_logged_seed_repeats_a_game(game):
    async def run(*words):
        async with started("serve", game, "--port", 0, "--store", "none", *words) as server:
            roll = (await said(server, "rolled (.*)"))[1]
            seed = (await said(server, r"seed (\d+)", server.stderr))[1]
            server.send_signal(signal.SIGTERM)
            assert await server.wait() == 0
        return roll, seed

    first, second = await asyncio.gather(run(), run())

    assert first[0] != second[0]
    assert await run("--seed", first[1]) == first


def get_stuck(port, parent):
    async def work():
        parent.report(workers.Listening(port, "", []))
        parent.show_life()
        time.sleep(3600)

    asyncio.run(work())


def test_a_stuck_worker_is_killed_and_started_again(monkeypatch):
    stop, lines = Event(), []
    monkeypatch.setattr(workers, "_STUCK_S", 0.4)
    monkeypatch.setattr(workers, "_RESTART_WAIT_S", 0)
    monkeypatch.setattr(workers, "say", lambda line: (lines.append(line), lines[2:] and stop.set()))
    running = workers.Workers(get_stuck, 1, 0)
    list(running.wait_until_listening())

    supervisor = Thread(target=running.keep_running, args=[stop])
    supervisor.start()
    supervisor.join(90)
    stop.set()

    assert not running.close()
    assert lines[0] == lines[2] == "worker 1 has been stuck for 0.4 s, and is killed"
    assert lines[1].endswith("starting worker 1 again")
