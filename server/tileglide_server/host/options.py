"""What an operator can choose about a host."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from tileglide_protocol.endpoint import DEFAULT_PORT, LOOPBACK

ANY_ORIGIN = "*"
# Several times a large school behind one router.
DEFAULT_MAX_PER_ADDRESS = 500


class HostError(Exception):
    """The host cannot start. The message is one line that names the cause."""


@dataclass(frozen=True, kw_only=True)
class HostOptions:
    """Where a host listens, whom it lets in, and its limits for each connection."""

    host: str = LOOPBACK
    port: int = DEFAULT_PORT
    """0 picks a free one."""
    origins: Collection[str] = ()
    """The sites that may connect or frame the page, such as "https://example.com", or "*"."""
    web: bool = True
    """Whether `/` serves the browser client, whose pages may then connect."""
    public_url: str | None = None
    """The address that players use, if that is a name or a proxy: "https://example.com/game/"."""
    certificate: Path | None = None
    """A PEM certificate chain, to serve wss:// and https://."""
    key: Path | None = None
    """Its private key, unless that is in the same file."""
    metrics: bool = True
    """Whether /metrics answers at all."""
    metrics_from: Collection[str] = ()
    """The addresses or networks that /metrics answers, besides this machine."""
    max_per_address: int = DEFAULT_MAX_PER_ADDRESS
    """The most players from one address. An address's other limits follow from this."""
    trusted_proxies: Collection[str] = ()
    """The addresses or networks whose `X-Forwarded-For` is believed, such as "10.0.0.0/8"."""
    spare_connections: int = 256
    """How many more connections than the server's most players: handshakes and downloads."""
    handshake_timeout_s: float = 5.0
    """For TLS, and again for the HTTP request."""
    download_timeout_s: float = 30.0
    """How long an HTTP response may make no progress."""
    max_backlog_bytes: int = 256 * 1024
    """Unsent bytes that a player may have, besides one large MAP: over a minute of busy play."""

    @property
    def allowed_origins(self) -> list[str]:
        """`origins`, as browsers write them."""
        listed = [self.origins] if isinstance(self.origins, str) else self.origins
        return [each.lower().rstrip("/") for each in listed]

    def allows(self, origin: str) -> bool:
        """Whether `origins` lists a web page's origin."""
        return not {ANY_ORIGIN, origin.lower()}.isdisjoint(self.allowed_origins)
