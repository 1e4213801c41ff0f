"""The world's other processes, as a visitor can reach them.

With `--public-url`, each process says where players find it. Without, it knows only its own
address, which is no use from outside a container or a router. A visitor who came straight to this
process's port can reach this machine's other processes by the same host name. One who came through
a reverse proxy cannot, and must never be sent to an internal address with their key.
"""

from tileglide_protocol.endpoint import LOOPBACK, address_text
from tileglide_server.host.keeper import Keeper
from tileglide_server.host.listening import reachable_hosts
from tileglide_server.host.options import HostOptions
from tileglide_server.host.origins import is_numeric, origin_of
from tileglide_server.host.visitors import Visitor, is_local


class Siblings:
    """Reads the processes' URLs from the keeper, as they come and go."""

    def __init__(self, options: HostOptions, keeper: Keeper) -> None:
        self.port = options.port
        """This process's. The host sets it once it listens."""
        self.own_hosts = {"localhost", LOOPBACK, "::1", options.host.lower()}
        self.own_hosts.update(reachable_hosts(options.host))
        self._has_public_url = options.public_url is not None
        self._keeper = keeper

    def are_in_reach_of(self, visitor: Visitor) -> bool:
        """Whether this visitor could follow a hand-over, if there is anybody to hand over to."""
        return (
            self._has_public_url
            or len(self._keeper.urls) < 2
            or is_local(visitor, self.own_hosts)
            or self._direct_host(visitor) is not None
        )

    def url_for(self, visitor: Visitor, url: str) -> str:
        """A process's URL, with the host name by which the visitor reached this machine."""
        host, process = self._direct_host(visitor), origin_of(url)
        if host is None or process is None or process.host not in self.own_hosts:
            return url
        return f"{url.partition('://')[0]}://{address_text(host, process.port)}/"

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

    def _direct_host(self, visitor: Visitor) -> str | None:
        asked_for = visitor.asked_for
        if self._has_public_url or visitor.is_forwarded or asked_for is None:
            return None
        return asked_for.host if asked_for.port == self.port else None
