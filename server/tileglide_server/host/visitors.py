"""Who is behind a request, and by which way it came: directly, or through a reverse proxy."""

import contextlib
from collections.abc import Collection
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import NamedTuple

from websockets.datastructures import Headers

from tileglide_server.host.options import HostError
from tileglide_server.host.origins import Origin, origin_of

_PROXY_HEADERS = (
    "X-Forwarded-For",
    "X-Forwarded-Host",
    "X-Forwarded-Proto",
    "X-Real-IP",
    "Forwarded",
)


class Networks:
    """Addresses and networks that an operator has listed. Raises `HostError` for a bad one."""

    def __init__(self, listed: Collection[str], what: str) -> None:
        try:
            self._networks: list[IPv4Network | IPv6Network] = [
                ip_network(each, strict=False)
                for each in ([listed] if isinstance(listed, str) else listed)
            ]
        except ValueError as error:
            raise HostError(f"bad {what}: {error}") from None

    def __contains__(self, ip: str) -> bool:
        return any(read_ip(ip) in network for network in self._networks)


class Visitor(NamedTuple):
    """The sender of one request."""

    ip: str
    """Behind a trusted proxy, the address that the proxy reports."""
    asked_for: Origin | None
    """The host and port in the address that the visitor used."""
    is_forwarded: bool
    """Whether any proxy, trusted or not, says that it passed the request on."""


def identify(ip: str, headers: Headers, trusted_proxies: Networks, scheme: str) -> Visitor:
    """Each proxy adds to the end of `X-Forwarded-For`. What comes before may be forged."""
    hops = [hop for line in headers.get_all("X-Forwarded-For") for hop in line.split(",")]
    with contextlib.suppress(ValueError):
        while hops and ip in trusted_proxies:
            ip = str(read_ip(_without_port(hops.pop().strip())))
    asked_for = origin_of(f"{scheme}://{', '.join(headers.get_all('Host'))}")
    return Visitor(ip, asked_for, any(name in headers for name in _PROXY_HEADERS))


def is_local(visitor: Visitor, own_hosts: Collection[str]) -> bool:
    """Whether a request began on this machine, and was not passed on from elsewhere."""
    asked_for = visitor.asked_for
    return (
        not visitor.is_forwarded
        and (read_ip(visitor.ip).is_loopback or visitor.ip in own_hosts)
        and (asked_for is None or asked_for.host in own_hosts)
    )


def read_ip(text: str) -> IPv4Address | IPv6Address:
    """An IPv4 client of an IPv6 socket comes out as IPv4. Raises ValueError."""
    address = ip_address(text.partition("%")[0])
    return (isinstance(address, IPv6Address) and address.ipv4_mapped) or address


def _without_port(hop: str) -> str:
    if hop.startswith("["):
        return hop[1:].partition("]")[0]
    return hop.partition(":")[0] if hop.count(":") == 1 else hop
