import errno
import socket

import pytest

from tileglide_client.address import read_address
from tileglide_client.dialing import explain


def failed(number):
    """As asyncio reports it."""
    return OSError(number, "Connect call failed ('::1', 8765)")


def several(*numbers):
    return OSError(f"Multiple exceptions: {', '.join(str(failed(each)) for each in numbers)}")


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (failed(errno.ECONNREFUSED), "the connection was refused; is the server running?"),
        (failed(errno.EHOSTUNREACH), "the host is unreachable"),
        (failed(errno.ENETUNREACH), "the network is unreachable"),
        (failed(errno.EACCES), "permission denied"),
        (several(errno.ENETUNREACH, errno.EHOSTUNREACH), "the host is unreachable"),
        (several(errno.ENETUNREACH, errno.ECONNREFUSED), "the connection was refused; is the"),
        (OSError("[WinError 1231] The network location cannot be reached"), "the network is unre"),
        (OSError(10055, "No buffer space is available."), "no buffer space is available"),
        (socket.gaierror(11001, "getaddrinfo failed"), "no such host"),
        (TimeoutError(), "no answer"),
    ],
)
def test_a_failure_to_connect_is_named_for_what_it_is(error, words):
    assert explain(error).startswith(words)


@pytest.mark.parametrize("path", ["/game/", "/game"])
def test_a_path_is_kept_as_it_was_typed(path):
    assert read_address(f"ws://game.test{path}").url == f"ws://game.test:80{path}"
