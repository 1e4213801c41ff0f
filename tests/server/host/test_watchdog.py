import re
import shutil
import threading
from pathlib import Path

import pytest

from tests.support.hosting import TICK_US, hosting, metric, until
from tileglide_client.bot import join
from tileglide_server import Server, games, load_game
from tileglide_server.host import watchdog

RULES = """\
from tileglide_server.rules import Rules

class Game(Rules):
    map = "map.tmj"

    def on_chat(self, hero, text):
        self.think()

    def think(self):
        self.may_return.wait(30)
"""


@pytest.fixture
def server(tmp_path):
    folder = shutil.copytree(Path(games.__file__).parent / "template", tmp_path / "game")
    (folder / "rules.py").write_text(RULES)
    server = Server(load_game(folder), tick_duration_us=TICK_US)
    server.rules.may_return = threading.Event()
    return server


async def speak(host):
    async with join(host.url) as bot:
        bot.say("hello")
        async for _ in bot.ticks():
            if host.server.rules.may_return.is_set():
                return


async def test_a_slow_hook_is_named_with_its_line_and_counted(server, caplog):
    async with hosting(server) as host:
        think = server.rules.may_return.wait
        server.rules.may_return.wait = lambda _: (think(0.4), server.rules.may_return.set())
        await speak(host)
        await until(host, lambda: "slow hook" in caplog.text)

        assert metric(host, "slow_hooks_total") == 1
    assert re.search(r"a slow hook took about \d+0 ms: .*, in Game.on_chat", caplog.text)


async def test_a_hook_that_does_not_return_is_named_while_it_runs(server, caplog, monkeypatch):
    monkeypatch.setattr(watchdog, "STUCK_S", 0.2)
    monkeypatch.setattr(watchdog.log, "filters", [lambda record: free_on(record) or True])

    def free_on(record):
        if "stuck" in record.msg and "on_chat" in record.getMessage():
            server.rules.may_return.set()

    async with hosting(server) as host:
        await speak(host)

    assert re.search(r"stuck for \d+ s: .*rules.py:10, in Game.on_chat", caplog.text)


def test_a_program_that_runs_a_server_is_not_taken_for_a_hook():
    assert watchdog.running_hook(threading.get_ident()) is None
