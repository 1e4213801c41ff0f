"""Which web pages may connect.

A browser names the page in `Origin` and the server in `Host`. If the two agree, the page came from
this address. That alone proves nothing for a name: whoever owns the name can serve a page, and then
point the name at this server. So it counts only for an address that no stranger can point anywhere.
"""

import ipaddress
from typing import NamedTuple
from urllib.parse import urlsplit

from tileglide_server.host.options import HostOptions

_DEFAULT_PORTS = {"http": 80, "https": 443}
_PAGE_SCHEMES = {"ws": "http", "wss": "https"}


class Origin(NamedTuple):
    """What a browser compares."""

    scheme: str
    host: str
    port: int


def origin_of(url: str) -> Origin | None:
    """The origin of a page's URL, or of the page beside a WebSocket's URL."""
    try:
        parts = urlsplit(url)
        scheme = _PAGE_SCHEMES.get(parts.scheme, parts.scheme)
        host = (parts.hostname or "").encode("idna").decode()
        return Origin(scheme, host, parts.port or _DEFAULT_PORTS[scheme]) if host else None
    except (KeyError, ValueError):
        return None


def may_connect(origin: str, host_header: str, options: HostOptions) -> bool:
    """Whether a page may talk to the server that it reached as `host_header`."""
    if options.allows(origin):
        return True
    page = origin_of(origin)
    if page is None or not options.web:
        return False
    if options.public_url is not None and page == origin_of(options.public_url):
        return True
    if page != origin_of(f"{page.scheme}://{host_header}"):
        return False
    if options.certificate is not None:
        return page.scheme == "https"  # The browser has checked the name against the certificate.
    return page.host in ("localhost", options.host.lower()) or is_numeric(page.host)


def is_numeric(host: str) -> bool:
    """Whether a host is an IP address, and not a name."""
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True
