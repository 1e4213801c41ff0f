"""A server's address, as a person types it."""

import ssl
from typing import NamedTuple
from urllib.parse import urlsplit

from tileglide_protocol.endpoint import DEFAULT_PORT, LOOPBACK, address_text
from tileglide_protocol.text import plain

DEFAULT_URL = f"ws://{address_text(LOOPBACK, DEFAULT_PORT)}"
_SECURE = {"ws": False, "http": False, "wss": True, "https": True}


class Address(NamedTuple):
    """Where the WebSocket is. The game's files are under the same path."""

    host: str
    port: int
    path: str = ""
    tls: ssl.SSLContext | None = None

    @property
    def url(self) -> str:
        """Of the WebSocket."""
        return f"{'wss' if self.tls else 'ws'}://{address_text(self.host, self.port)}{self.path}"

    def leads_to(self, url: str) -> "Address":
        """An address that this server names, with the same trust. Raises ValueError."""
        other = read_address(url)
        if self.tls and not other.tls:
            raise ValueError(f"{url} has no TLS, and the key must stay secret")
        return other._replace(tls=self.tls or other.tls)


def read_address(text: str, ca_file: str | None = None) -> Address:
    """Reads a URL, HOST:PORT or HOST. Raises ValueError, with a message for the user."""
    try:
        url = urlsplit(text if "://" in text else f"ws://{text}")
        secure, host, port = _SECURE[url.scheme], url.hostname or "", url.port
        fits = host.encode("idna") and text.isprintable() and " " not in text and url.path.isascii()
    except (KeyError, ValueError):
        fits = False
    if not fits:
        raise ValueError(f"bad address {plain(text, 80)!r}: expected a URL such as {DEFAULT_URL}")
    if port is None:
        port = (443 if secure else 80) if "://" in text else DEFAULT_PORT
    try:
        tls = ssl.create_default_context(cafile=ca_file) if secure else None
    except OSError:
        raise ValueError(f"{ca_file}: cannot read a certificate from it") from None
    return Address(host, port, "" if url.path == "/" else url.path, tls)
