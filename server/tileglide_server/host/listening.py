"""Opens the listening socket and loads the certificate, with a plain error for each failure."""

import errno
import ipaddress
import socket
import ssl
from urllib.parse import urlsplit

import ifaddr

from tileglide_protocol.endpoint import LOOPBACK, address_text
from tileglide_server.host.options import HostError, HostOptions
from tileglide_server.host.origins import origin_of

_CAUSES: dict[int | None, str] = {
    errno.EADDRINUSE: "the port is already in use",
    errno.EADDRNOTAVAIL: "that is not an address of this machine",
}


def listen(host: str, port: int) -> socket.socket:
    """A listening socket that does not block."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        # Looked up first, since `create_server` hides which kind of error it met.
        address = socket.getaddrinfo(host, None, family, socket.SOCK_STREAM)[0][4][0]
        listener = socket.create_server((address, port), family=family, backlog=socket.SOMAXCONN)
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
        if each.is_IPv6 == (host == "::")
    )
    shared = [str(each) for each in own if not (each.is_loopback or each.is_link_local)]
    return shared or ["::1" if host == "::" else LOOPBACK]


def public_page_url(public_url: str) -> str:
    """A public URL as a browser opens it. Raises `HostError` if it is none."""
    origin = origin_of(public_url)
    if origin is None or not public_url.isprintable() or {*" ?#@"} & {*public_url}:
        raise HostError(
            f"bad public URL {public_url!r}: expected one such as https://example.com/game/"
        )
    url = urlsplit(public_url)
    return f"{origin.scheme}://{url.netloc}{url.path.rstrip('/')}/"


def tls_context(options: HostOptions) -> ssl.SSLContext | None:
    """What wss:// needs, if the options ask for it."""
    if options.certificate is None:
        if options.key is not None:
            raise HostError("a key needs a certificate")
        return None
    for path in (options.certificate, options.key):
        if path is not None and not path.is_file():
            raise HostError(f"cannot serve TLS: {str(path)!r} is not a file")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        # Without a password, OpenSSL would stop and ask the terminal for one.
        context.load_cert_chain(options.certificate, options.key, password="")
    except ssl.SSLError:
        raise HostError(
            f"cannot serve TLS: {str(options.certificate)!r} needs to be a PEM certificate, "
            "with a matching key that has no password"
        ) from None
    except OSError as error:
        raise HostError(f"cannot read the certificate or its key: {error.strerror}") from None
    return context
