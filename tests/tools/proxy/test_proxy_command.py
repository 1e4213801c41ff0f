import contextlib
import io
import re
import signal
import socket
import subprocess
import sys

import pytest
from rich.console import Console

from tileglide_tools.cli.proxy_command import proxy_command
from tileglide_tools.errors import UsageError
from tileglide_tools.link import load_net
from tileglide_tools.proxy import Proxy, display

PROGRAM = (
    "import typer; from tileglide_tools.cli.proxy_command import proxy_command as p; typer.run(p)"
)


@pytest.fixture
def service():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(20)
        yield listener


@contextlib.contextmanager
def running(service, *flags, stdin=subprocess.PIPE):
    target = f"127.0.0.1:{service.getsockname()[1]}"
    command = [sys.executable, "-c", PROGRAM, "--listen", "0", "--to", target, *flags]
    pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, bufsize=1, **pipes) as process:
        try:
            port = int(re.match(r"listening on 127.0.0.1:(\d+)", process.stdout.readline())[1])
            with socket.create_connection(("127.0.0.1", port), timeout=20) as client:
                client.sendall(b"!")
                with service.accept()[0] as server:
                    assert server.recv(1) == b"!"
                    yield process
        finally:
            process.kill()


def test_flags_set_the_net_and_typed_lines_change_it(service):
    with running(service, "--net", "clean", "--jitter", "5", "--up", "latency=8") as process:
        process.stdin.write("loss=1%\n\nnone\ncut\nquit\n")
        assert process.wait(20) == 0
        assert [line for line in process.stdout.read().splitlines() if "|" not in line] == [
            "net: down latency=20ms,jitter=5ms; up latency=8ms,jitter=5ms",
            "net: down latency=20ms,jitter=5ms,loss=1%; up latency=8ms,jitter=5ms,loss=1%",
            "net: none each way",
            "connections cut: 1",
        ]
        assert process.stderr.read() == ""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these to a child")
@pytest.mark.parametrize(
    ("number", "stdin"), [(signal.SIGINT, subprocess.PIPE), (signal.SIGTERM, subprocess.DEVNULL)]
)
def test_it_outlives_its_input_and_a_signal_ends_it_cleanly(service, number, stdin):
    with running(service, stdin=stdin) as process:
        process.send_signal(number)
        assert process.wait(20) == 0
        assert "stopped: 0 open, 1 in all, 0 failed" in process.stdout.read()
        assert process.stderr.read() == ""


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"to": "localhost"}, "bad --to 'localhost': expected HOST:PORT"),
        ({"to": "localhost:99999"}, "expected HOST:PORT"),
        ({"to": "[::1"}, "expected HOST:PORT"),
        ({"latency": "fast"}, "bad latency 'fast'"),
        ({"up": "loss=2"}, "bad loss '2'"),
        ({"cut_after": "never"}, "bad --cut-after 'never'"),
    ],
)
def test_a_bad_flag_is_a_usage_error(service, flags, message):
    with pytest.raises(UsageError, match=message):
        proxy_command(**{"listen": 0, "to": f"127.0.0.1:{service.getsockname()[1]}", **flags})


def test_a_log_gets_counts_only_when_they_change_and_a_complaint_once(capsys, monkeypatch):
    now_s = 0
    monkeypatch.setattr(display, "monotonic", lambda: now_s)
    proxy, plain = Proxy("127.0.0.1", 0, load_net("none")), display.PlainDisplay()
    for now_s in range(30):
        proxy.counts.accepted = min(now_s, 7)
        plain.refresh(proxy)
    plain.complain("refused")
    plain.complain("refused")
    lines = capsys.readouterr().out.splitlines()
    assert [line[:16] for line in lines] == ["0 open, 5 in all", "0 open, 7 in all", "refused"]


def test_a_terminal_redraws_the_table_and_puts_the_cursor_back(capfd, monkeypatch):
    monkeypatch.setattr(display, "monotonic", lambda: 0)
    proxy = Proxy("127.0.0.1", 0, load_net("none"))
    terminal = display.TerminalDisplay(Console(file=io.StringIO(), width=80))
    terminal.refresh(proxy)
    first = capfd.readouterr().out
    proxy.counts.down.delivered_bytes = 2500
    terminal.refresh(proxy)
    second = capfd.readouterr().out

    assert first.endswith("\n> ")
    assert second.startswith(f"\x1b7\x1b[{len(first.splitlines()) - 1}F")
    assert second.endswith("\x1b8")
    assert "2.5 kB" in second
