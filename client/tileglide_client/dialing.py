"""Opens a WebSocket to a server, and puts its failures into plain words."""

import os
import socket
import ssl

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import InvalidStatus, WebSocketException

from tileglide_client.address import Address
from tileglide_protocol.limits import MAX_SERVER_MESSAGE_BYTES, MAX_TEXT_BYTES
from tileglide_protocol.text import plain

# Long enough for a goodbye to cross a bad link.
CLOSE_TIMEOUT_S = 1


async def dial(address: Address, timeout_s: float) -> ClientConnection:
    """Raises ConnectionError, whose message is the cause."""
    try:
        return await connect(
            address.url,
            ssl=address.tls,
            proxy=None,
            compression=None,
            ping_interval=None,
            max_size=MAX_SERVER_MESSAGE_BYTES,
            open_timeout=timeout_s,
            close_timeout=CLOSE_TIMEOUT_S,
        )
    except (OSError, ValueError, EOFError, WebSocketException) as error:
        raise ConnectionError(plain(_cause(error), MAX_TEXT_BYTES)) from None


def _cause(error: Exception) -> str:
    # A name with several addresses fails with one plain OSError for them all.
    if isinstance(error, ConnectionRefusedError) or "Connect call failed" in str(error):
        return "the connection was refused; is the server running?"
    if isinstance(error, TimeoutError):
        return "no answer"
    if isinstance(error, socket.gaierror):
        return "no such host"
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({error.verify_message})"
    if isinstance(error, ssl.SSLError):
        return "it does not speak TLS; try ws://"
    if isinstance(error, InvalidStatus):
        return f"it answered with HTTP {error.response.status_code}"
    if isinstance(error.__cause__ or error, EOFError | ConnectionResetError):
        return "it hung up at once; is the server running?"
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno).lower()
    return "it did not answer as a WebSocket server does"
