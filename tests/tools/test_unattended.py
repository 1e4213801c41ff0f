"""Commands whose terminal is stuck, closed or gone."""

import asyncio
import contextlib
import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tests.support.hosting import http
from tileglide_client.bot import ConnectionLostError, join

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it takes a POSIX shell")
PATIENCE_S = 90
SERVE = "serve ring --port 0 --speed 4"


@contextlib.contextmanager
def started(words, before=""):
    line = f'{before} exec "$0" -m tileglide_tools {words}'
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(["sh", "-c", line, sys.executable], text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def url_of(server):
    return server.stdout.readline().removeprefix("listening on ").strip()


async def plays(url):
    async with asyncio.timeout(PATIENCE_S), join(url) as bot:
        first = bot.replica.tick
        async for replica in bot.ticks():
            if replica.tick > first:
                return True
    return False


async def test_ticks_go_on_while_nobody_reads_the_log():
    with started(SERVE) as server:
        url = url_of(server)
        host = SimpleNamespace(port=int(url.rpartition(":")[2]))
        async with asyncio.timeout(PATIENCE_S):
            for _ in range(2000):
                await http(host, "/missing")

        assert await plays(url)
        server.terminate()
        assert server.wait(PATIENCE_S) == 0


async def test_serve_and_bots_run_with_their_streams_closed():
    with started(f"{SERVE} <&- 2>&-") as server:
        url = url_of(server)
        with started(f"bots {url} --count 1 --seconds 0.1 <&- >&- 2>&-") as bots:
            assert bots.wait(PATIENCE_S) == 0
        server.terminate()

        assert server.wait(PATIENCE_S) == 0


def test_quit_works_after_the_reader_has_gone():
    with started(SERVE) as server:
        url_of(server)
        server.stdout.close()
        print("status\nquit", file=server.stdin, flush=True)

        assert server.wait(PATIENCE_S) == 0
        assert "Traceback" not in server.stderr.read()


async def test_a_hangup_says_goodbye_to_the_players():
    with started(SERVE) as server:
        async with join(url_of(server)) as bot:
            os.kill(server.pid, signal.SIGHUP)
            with pytest.raises(ConnectionLostError, match="shutting down"):
                async for _ in bot.ticks():
                    pass

        assert server.wait(PATIENCE_S) == 0


async def test_under_nohup_a_hangup_changes_nothing():
    with started(SERVE, before="trap '' HUP;") as server:
        url = url_of(server)
        os.kill(server.pid, signal.SIGHUP)
        print("status", file=server.stdin, flush=True)

        assert "players 0" in server.stdout.readline()
        assert await plays(url)


async def test_play_raises_its_limit_on_open_files():
    with started("play ring --browser --headless", before="ulimit -Sn 32;") as play:
        url = play.stdout.readline().split()[2]
        async with asyncio.timeout(PATIENCE_S), contextlib.AsyncExitStack() as stack:
            bots = [await stack.enter_async_context(join(url)) for _ in range(12)]

        assert len({bot.token for bot in bots}) == 12
