import contextlib
import signal
import subprocess
import sys

import pytest

from tileglide_client.bot import ConnectionLostError, join
from tileglide_tools.cli import main

TILEGLIDE = [sys.executable, "-m", "tileglide_tools"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


@contextlib.contextmanager
def started(*words, stdin=subprocess.PIPE):
    with subprocess.Popen([*TILEGLIDE, *words], stdin=stdin, **PIPES) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def serving(*flags, **options):
    with started("serve", "ring", "--port", "0", "--speed", "4", *flags, **options) as server:
        yield server, server.stdout.readline().removeprefix("listening on ").strip()


def type_in(server, line):
    print(line, file=server.stdin, flush=True)
    return server.stdout.readline()


async def test_the_operator_changes_the_speed_by_typing():
    with serving() as (server, url):
        async with join(url) as bot:
            assert "bad speed 'nan'" in type_in(server, "speed nan")
            assert "the commands are" in type_in(server, "faster")
            assert type_in(server, "players").startswith("bot")
            assert "a tick lasts 62.5 ms" in type_in(server, "speed 2")
            async for replica in bot.ticks():
                if replica.header.tick_duration_us == 62_500:
                    break
        type_in(server, "quit")

        assert server.wait() == 0


@pytest.mark.skipif(sys.platform == "win32", reason="signals cannot be sent there")
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
async def test_a_signal_closes_connections_with_a_reason(number):
    with serving(stdin=subprocess.DEVNULL) as (server, url):
        async with join(url) as bot:
            server.send_signal(number)
            with pytest.raises(ConnectionLostError, match="shutting down") as lost:
                async for _ in bot.ticks():
                    pass

        assert (lost.value.code, server.wait()) == (1001, 0)
        assert "Traceback" not in server.stderr.read()


def test_bots_exit_with_0_only_if_all_played_to_the_end():
    with serving("--max-players", "3") as (server, url):
        with started("bots", url, "--count", "3", "--seconds", "0.2") as bots:
            assert bots.wait() == 0
            assert "3 of 3 bots joined and 0 failed" in bots.stdout.read()
        with started("bots", url, "--count", "4", "--seconds", "0.2") as bots:
            assert bots.wait() == 1
            assert "1 of 4 bots: refused: the server is full" in bots.stderr.read()
        with started("bots", url, "--count", "1", "--quiet") as bots:
            while "players 1" not in type_in(server, "status"):
                assert bots.poll() is None
            type_in(server, "quit")
            assert (bots.communicate(), bots.returncode) == (("", ""), 0)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("serve ring --port 0 --speed 0", "bad speed '0': expected 0.0625 to 125"),
        ("serve ring --port 0 --speed fast", "bad speed 'fast'"),
        ("serve ring --port 0 --origin example.com", "bad --origin"),
        ("serve ring --port 0 --max-players 0", "bad --max-players"),
        ("serve ring --port 0 --certificate missing.pem", "is not a file"),
        ("serve missing.tmx --port 0", "missing.tmx"),
        ("bots ftp://x --count 3", "bad address 'ftp://x'"),
        ("bots nonsense --walking 2", "bad --walking"),
        ("bots nonsense --seconds nan", "bad --seconds"),
    ],
)
def test_bad_input_is_one_line_and_status_2(words, cause, capsys):
    with pytest.raises(SystemExit) as ending:
        main(words.split())

    [line] = capsys.readouterr().err.splitlines()
    assert (ending.value.code, cause in line) == (2, True)
