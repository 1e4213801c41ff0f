import errno
import socket

import pytest
from websockets.asyncio.server import serve

from tileglide_client.address import read_address
from tileglide_client.dialing import dial, explain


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


async def test_a_redirect_is_named_and_not_followed_since_a_key_is_for_one_address():
    asked = []

    def redirect(connection, request):
        asked.append(request.path)
        response = connection.respond(301, "")
        response.headers["Location"] = f"ws://{request.headers['Host']}/other/"
        return response

    async with serve(None, "127.0.0.1", 0, process_request=redirect) as server:
        address = read_address(f"127.0.0.1:{server.sockets[0].getsockname()[1]}")
        with pytest.raises(
            ConnectionError, match=r"HTTP 301; if you trust it, join ws://.*/other/"
        ):
            await dial(address, 5)
    assert asked == ["/"]
