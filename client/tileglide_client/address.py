"""A server's address, as a person types it."""

import ssl
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from tileglide_protocol.endpoint import DEFAULT_PORT, LOOPBACK, address_text
from tileglide_protocol.text import plain

DEFAULT_URL = f"ws://{address_text(LOOPBACK, DEFAULT_PORT)}"
_OWN_NAMES = ("localhost", "::1", "0.0.0.0", "::")
_SECURE = {"ws": False, "http": False, "wss": True, "https": True}


class Address(NamedTuple):
    """Where the WebSocket is. The game's files are under the same path."""

    host: str
    port: int
    path: str = ""
    tls: ssl.SSLContext | None = None

    @property
    def url(self) -> str:
        """The WebSocket's URL."""
        return f"{'wss' if self.tls else 'ws'}://{address_text(self.host, self.port)}{self.path}"

    @property
    def canonical_url(self) -> str:
        """The same for each way of writing it: loopback has one name, and a last slash goes."""
        host = LOOPBACK if self.host in _OWN_NAMES else self.host
        return self._replace(host=host).url.rstrip("/")

    @property
    def page_url(self) -> str:
        """The URL of the server's browser client."""
        scheme, usual_port = ("https", ":443") if self.tls else ("http", ":80")
        where = address_text(self.host, self.port).removesuffix(usual_port)
        return f"{scheme}://{where}{self.path.rstrip('/')}/"

    @property
    def is_loopback(self) -> bool:
        """Whether it is on this machine. A name that merely resolves to it does not count."""
        try:
            return self.host in _OWN_NAMES or ip_address(self.host).is_loopback
        except ValueError:
            return False

    def leads_to(self, url: str) -> "Address":
        """An address that this server names, with the same trust. Raises ValueError."""
        if url == self.url:
            return self
        other = read_address(url)
        return other._replace(tls=other.tls and (self.tls or other.tls))


def read_address(text: str, ca_file: str | None = None) -> Address:
    """Reads a URL, HOST:PORT or HOST. Raises ValueError, with a message for the user."""
    text = text.strip().partition("#")[0]  # What follows is for `link_fields`, and may be secret.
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


def link_fields(link: str) -> dict[str, str]:
    """What a link carries after its `#`, such as `room=CODE`. A plus sign stays as it is."""
    pairs = (each.partition("=") for each in link.strip().partition("#")[2].split("&") if each)
    return {name: unquote(value) for name, _, value in pairs}
