"""The commands as separate processes, as people run them."""

import signal
import socket
import subprocess
import sys

import pytest
from PIL import Image

from tests.support.command import read_trace, said, started, succeeds, tileglide


async def interrupted(process):
    process.send_signal(signal.SIGINT)
    out, err = await process.communicate()
    assert b"Traceback" not in err
    assert process.returncode == 0
    return out.decode()


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
async def test_serve_proxy_and_join_play_together_and_ctrl_c_ends_each_cleanly(tmp_path):
    files = ["--trace", tmp_path / "live", "--record", tmp_path / "run.tgr"]
    script = ["--exec", "input trace 1; input right+run 6"]
    async with started("serve", "field", "--port", 0) as server:
        to = (await said(server, r"ws://(\S+)"))[1]
        async with started("proxy", "--listen", 0, "--to", to, "--net", "jitter-150") as proxy:
            url = (await said(proxy, r"listening on (\S+),"))[1]
            async with started("join", url, "--headless", *script, *files) as client:
                await said(client, r"tile \(134, 122, 0\), clip idle")

                assert "hitches" in await interrupted(client)
            await interrupted(proxy)
        await interrupted(server)

    xs = [line["camera"][0] for line in read_trace(tmp_path / "live")]
    assert xs == sorted(xs)
    assert any(x % 1 for x in xs)
    succeeds("replay", tmp_path / "run.tgr", "--trace", tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == (tmp_path / "live").read_bytes()


async def test_with_no_display_play_says_so_tours_and_saves_a_screenshot(tmp_path):
    async with started("play", "--seconds", 1, "--size", "320x200", cwd=tmp_path) as play:
        out, err = await play.communicate()

    assert (play.returncode, err) == (0, b"")
    assert b"There is no display" in out
    assert b"delay" in out
    with Image.open(tmp_path / "tileglide-tour.png") as picture:
        assert len(picture.getcolors(10**6)) > 50


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_ctrl_c_while_the_libraries_load_is_quiet():
    code = (
        "import signal, sys; from tileglide_tools.__main__ import start;"
        "sys.addaudithook(lambda event, args: event == 'import' and args[0] == 'numpy'"
        " and signal.raise_signal(signal.SIGINT)); start()"
    )

    done = subprocess.run([sys.executable, "-c", code], capture_output=True)

    assert (done.returncode, done.stderr) == (130, b"")


def test_a_refused_connection_is_one_plain_line():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))

        outcome = tileglide("join", f"127.0.0.1:{unused.getsockname()[1]}", "--headless")

    assert outcome.status == 1
    assert outcome.err.endswith("the connection was refused; is the server running?\n")
    assert outcome.err.count("\n") == 1
