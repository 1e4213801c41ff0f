"""Opens a WebSocket to a server, and puts its failures into plain words."""

import errno
import os
import re
import socket
import ssl

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import InvalidStatus, WebSocketException

from tileglide_client.address import Address
from tileglide_protocol import limits
from tileglide_protocol.messages import Login
from tileglide_protocol.text import plain

# Long enough for a goodbye to cross a bad link.
CLOSE_TIMEOUT_S = 1

_NO_ANSWER = "no answer"
_HUNG_UP = "it hung up at once; is the server running?"
# Windows has two numbers for each: Winsock's, and the system's own for a call that completes later.
# Where a name's addresses fail in different ways, the first row that applies says the most.
_CAUSES = {
    "the connection was refused; is the server running?": (errno.ECONNREFUSED, 10061, 1225),
    _HUNG_UP: (errno.ECONNRESET, errno.ECONNABORTED, 10053, 10054, 1236),
    _NO_ANSWER: (errno.ETIMEDOUT, 10060, 121),
    "the host is unreachable": (errno.EHOSTUNREACH, 10065, 1232),
    "the network is unreachable": (errno.ENETUNREACH, 10051, 1231),
}


class _ConnectWithoutRedirects(connect):
    """The login that follows holds a key, and perhaps a credential, for this address alone."""

    def process_redirect(self, exc: Exception) -> Exception:
        return exc


def check_login_texts(login: Login) -> None:
    """Raises ValueError for a text that a login cannot carry. The message never shows the text."""
    for what, text, most_bytes in (
        ("name", login.name, limits.MAX_NAME_BYTES),
        ("credential", login.credential, limits.MAX_CREDENTIAL_BYTES),
        ("recovery code", login.recovery_code, limits.MAX_NAME_BYTES),
        ("room code", login.room, limits.MAX_WORD_BYTES),
    ):
        if text != plain(text, most_bytes):
            raise ValueError(f"a {what} is one line of at most {most_bytes} bytes")


async def dial(address: Address, timeout_s: float) -> ClientConnection:
    """Raises ConnectionError, whose message is the cause."""
    try:
        return await _ConnectWithoutRedirects(
            address.url,
            ssl=address.tls,
            proxy=None,
            compression=None,
            ping_interval=None,
            max_size=limits.MAX_SERVER_MESSAGE_BYTES,
            open_timeout=timeout_s,
            close_timeout=CLOSE_TIMEOUT_S,
        )
    except (OSError, ValueError, EOFError, WebSocketException) as error:
        raise ConnectionError(plain(explain(error), limits.MAX_TEXT_BYTES)) from None


def explain(error: Exception) -> str:
    """Why a connection could not be made, in a few plain words."""
    if isinstance(error, TimeoutError):
        return _NO_ANSWER
    if isinstance(error, socket.gaierror | UnicodeError):
        return "no such host"
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({error.verify_message})"
    if isinstance(error, ssl.SSLError):
        return "it does not speak TLS; try ws://"
    if isinstance(error, InvalidStatus):
        status, places = error.response.status_code, error.response.headers.get_all("Location")
        advice = f"; if you trust it, join {places[0]}" if places and 300 <= status < 400 else ""
        return f"it answered with HTTP {status}{advice}"
    if isinstance(error.__cause__ or error, EOFError | ConnectionResetError):
        return _HUNG_UP
    if isinstance(error, OSError):
        return _system_words(error)
    return "it did not answer as a WebSocket server does"


def _system_words(error: OSError) -> str:
    # A name with several addresses fails with one plain OSError, which only quotes the others.
    numbers = {int(each) for each in re.findall(r"\[(?:Errno|WinError) (\d+)\]", str(error))}
    for cause, its_numbers in _CAUSES.items():
        if numbers.intersection(its_numbers):
            return cause
    if error.errno and str(error.strerror).startswith("Connect call failed"):  # asyncio's words
        return os.strerror(error.errno).lower()
    words = (error.strerror or str(error)).rstrip(".")
    return words[:1].lower() + words[1:]
