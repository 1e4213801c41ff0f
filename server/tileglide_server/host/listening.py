"""Opens the listening socket and loads the certificate, with a plain error for each failure."""

import errno
import ipaddress
import socket
from urllib.parse import urlsplit

import ifaddr

from tileglide_protocol.endpoint import LOOPBACK, address_text
from tileglide_server.host.options import HostError
from tileglide_server.host.origins import origin_of

_CAUSES: dict[int | None, str] = {
    errno.EADDRINUSE: "the port is already in use",
    errno.EADDRNOTAVAIL: "that is not an address of this machine",
}


def listen(host: str, port: int) -> socket.socket:
    """A listening socket that does not block. On `::` it takes IPv4 as well as IPv6."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        # Looked up first, since `create_server` hides which kind of error it met.
        address = socket.getaddrinfo(host, None, family, socket.SOCK_STREAM)[0][4][0]
        listener = socket.create_server(
            (address, port),
            family=family,
            backlog=socket.SOMAXCONN,
            dualstack_ipv6=address == "::" and socket.has_dualstack_ipv6(),
        )
    except (socket.gaierror, ValueError):
        cause = "no such host"
    except OverflowError:
        cause = "a port is 0 to 65535"
    except OSError as error:
        # Not `os.strerror`, which has no words for Winsock's numbers.
        words = str(error.strerror).partition(" (while")[0].rstrip(".").lower()
        cause = _CAUSES.get(error.errno, words)
    else:
        listener.setblocking(False)
        return listener
    raise HostError(f"cannot listen on {address_text(host, port)}: {cause}")


def reachable_hosts(host: str) -> list[str]:
    """Where others find a listener. For 0.0.0.0 or ::, those are the machine's own addresses."""
    if host not in ("0.0.0.0", "::"):
        return [host]
    own = (
        ipaddress.ip_address(each.ip if isinstance(each.ip, str) else each.ip[0])
        for adapter in ifaddr.get_adapters()
        for each in adapter.ips
        if each.is_IPv4 or host == "::"
    )
    shared = [str(each) for each in own if not (each.is_loopback or each.is_link_local)]
    return shared or [LOOPBACK]


def public_page_url(public_url: str) -> str:
    """A public URL as a browser opens it. Raises `HostError` if it is none."""
    origin = origin_of(public_url)
    if origin is None or not public_url.isprintable() or {*" ?#@"} & {*public_url}:
        raise HostError(
            f"bad public URL {public_url!r}: expected one such as https://example.com/game/"
        )
    url = urlsplit(public_url)
    return f"{origin.scheme}://{url.netloc}{url.path.rstrip('/')}/"
