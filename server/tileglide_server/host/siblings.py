"""The world's other processes, as a visitor can reach them.

With `--public-url`, each process says where players find it. Without, it knows only its own
address, which is no use from outside a container or a router. A visitor who came straight to this
process's port can reach this machine's other processes by the same host name. One who came through
a reverse proxy cannot, and must never be sent to an internal address with their key. Nor may
anybody be sent to another machine's internal address: where the player is, it names a stranger.
"""

from enum import IntEnum
from ipaddress import ip_network

from tileglide_protocol.endpoint import LOOPBACK, address_text
from tileglide_server.host.keeper import Keeper
from tileglide_server.host.listening import reachable_hosts
from tileglide_server.host.options import HostOptions
from tileglide_server.host.origins import is_numeric, origin_of
from tileglide_server.host.visitors import Visitor, is_local, read_ip

# The addresses that every private network may use for itself (RFC 1918, 6598, 3927 and 4193).
_PRIVATE = "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 100.64.0.0/10 169.254.0.0/16 fc00::/7 fe80::/10"
_PRIVATE_NETWORKS = [ip_network(each) for each in _PRIVATE.split()]


class _Scope(IntEnum):
    """Within what an address names one machine."""

    MACHINE = 1
    NETWORK = 2
    INTERNET = 3


def _scope(host: str) -> _Scope:
    if not is_numeric(host):
        return _Scope.MACHINE if host == "localhost" else _Scope.INTERNET
    if (ip := read_ip(host)).is_loopback:
        return _Scope.MACHINE
    return _Scope.NETWORK if any(ip in each for each in _PRIVATE_NETWORKS) else _Scope.INTERNET


class Siblings:
    """Reads the processes' URLs from the keeper, as they come and go."""

    def __init__(self, options: HostOptions, keeper: Keeper) -> None:
        self.port = options.port
        """This process's. The host sets it once it listens."""
        self.own_hosts = {"localhost", LOOPBACK, "::1", options.host.lower()}
        self.own_hosts.update(reachable_hosts(options.host))
        self._has_public_url = options.public_url is not None
        self._public_origin = origin_of(options.public_url or "")
        self._keeper = keeper

    def are_in_reach_of(self, visitor: Visitor) -> bool:
        """Whether this visitor could follow a hand-over, if there is anybody to hand over to."""
        return (
            self._has_public_url
            or len(self._keeper.urls) < 2
            or is_local(visitor, self.own_hosts)
            or self._direct_host(visitor) is not None
        )

    def url_for(self, visitor: Visitor, url: str) -> str | None:
        """The URL at which a visitor finds a process, if there is one."""
        if (process := origin_of(url)) is None:
            return None
        if (host := self._direct_host(visitor)) and process.host in self.own_hosts:
            return f"{url.partition('://')[0]}://{address_text(host, process.port)}/"
        if (process.host in self.own_hosts and is_local(visitor, self.own_hosts)) or (
            _scope(process.host) >= self._scope_of(visitor)
        ):
            return url
        return None

    def served(self, origin: str, visitor: Visitor) -> bool:
        """Whether a page came from one of the processes. It keeps its origin when handed over."""
        if (page := origin_of(origin)) is None:
            return False
        # A stranger can point a name at this machine, but not a number.
        is_this_machine = page.host in self.own_hosts or (
            page.host == self._direct_host(visitor) and is_numeric(page.host)
        )
        hosts = {page.host, *(self.own_hosts if is_this_machine else ())}
        return any(
            process.host in hosts and process == page._replace(host=process.host)
            for process in filter(None, map(origin_of, self._keeper.urls))
        )

    def _scope_of(self, visitor: Visitor) -> _Scope:
        """The narrowest kind of address that means the same to a visitor as to this process."""
        entrance = self._public_origin or visitor.asked_for
        scope = _scope(entrance.host) if entrance else _Scope.INTERNET
        # A name such as mybox.local says nothing, but a neighbour's own address does.
        is_neighbour = _scope(visitor.ip) is _Scope.NETWORK
        return min(scope, _Scope.NETWORK) if is_neighbour else scope

    def _direct_host(self, visitor: Visitor) -> str | None:
        asked_for = visitor.asked_for
        if self._has_public_url or visitor.is_forwarded or asked_for is None:
            return None
        return asked_for.host if asked_for.port == self.port else None
