"""What one address may take: sockets, places and downloads. Loopback is exempt.

All of it follows from one number, `max_per_address`: the players behind one router.
"""

import contextlib
from collections import Counter, OrderedDict
from collections.abc import Callable, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from tileglide_server.host.options import HostError, HostOptions

# All may join, lose their link and come back. More would fill the server with heroes that wait.
_JOINS_EACH, _JOIN_PERIOD_US = 2, 60_000_000
_DOWNLOADS_EACH, _DOWNLOAD_PERIOD_US = 2, 3_600_000_000
# Besides the game's own files: the page, reloads, and a monitor's requests.
_OTHER_BYTES = 2**20
_HEADER_BYTES = 512
# The least recent is forgotten, which only gives it a fresh budget.
_MOST_ADDRESSES = 50_000


class Quotas:
    """Counts by address. `game_bytes` gives the size of all that a player downloads."""

    def __init__(self, options: HostOptions, game_bytes: Callable[[], int]) -> None:
        if options.max_per_address < 1:
            raise HostError(f"an address needs at least 1 place, not {options.max_per_address}")
        listed = options.trusted_proxies
        try:
            self._proxies = [
                ip_network(each, strict=False)
                for each in ([listed] if isinstance(listed, str) else listed)
            ]
        except ValueError as error:
            raise HostError(f"bad trusted proxy: {error}") from None
        self._most = options.max_per_address
        self._game_bytes = game_bytes
        self._sockets = _Count(self._most + options.spare_connections)
        self._places = _Count(self._most)
        self._joins = _Budget(_JOIN_PERIOD_US)
        self._downloads = _Budget(_DOWNLOAD_PERIOD_US)

    def client(self, ip: str, forwarded_for: Sequence[str]) -> str:
        """Whose request it is. Each proxy adds to the header's end; the rest may be forged."""
        hops = ",".join(forwarded_for).split(",") if forwarded_for else []
        with contextlib.suppress(ValueError):
            while hops and self._is_proxy(ip):
                ip = str(_address(hops.pop().strip()))
        return ip

    def take_socket(self, ip: str) -> bool:
        """Counts a new connection, unless it is one too many."""
        return self._is_proxy(ip) or self._sockets.take(_owner(ip))

    def free_socket(self, ip: str) -> None:
        """Undoes `take_socket`."""
        if not self._is_proxy(ip):
            self._sockets.free(_owner(ip))

    def take_place(self, client: str, now_us: int) -> bool:
        """Counts a new WebSocket, unless it is one too many, or comes too soon."""
        if not self._places.take(owner := _owner(client)):
            return False
        if owner is None or self._joins.spend(owner, 1 / (_JOINS_EACH * self._most), now_us):
            return True
        self._places.free(owner)
        return False

    def free_place(self, client: str) -> None:
        """Undoes `take_place`."""
        self._places.free(_owner(client))

    def may_download(self, client: str, size: int, now_us: int) -> bool:
        """Counts a response, unless it is too much."""
        if (owner := _owner(client)) is None:
            return True
        budget = _DOWNLOADS_EACH * self._most * (self._game_bytes() + _OTHER_BYTES)
        return self._downloads.spend(owner, (size + _HEADER_BYTES) / budget, now_us)

    def _is_proxy(self, ip: str) -> bool:
        return any(_address(ip) in proxy for proxy in self._proxies)


class _Count:
    """How many of a thing each owner holds. An owner of None has no limit."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._held: Counter[bytes | None] = Counter()

    def take(self, owner: bytes | None) -> bool:
        if owner is not None and self._held[owner] >= self._most:
            return False
        self._held[owner] += 1
        return True

    def free(self, owner: bytes | None) -> None:
        self._held[owner] -= 1
        if not self._held[owner]:
            del self._held[owner]


class _Budget:
    """A token bucket for each owner, kept as the time at which it will be full again."""

    def __init__(self, period_us: int) -> None:
        self._period_us = period_us
        self._full_at_us: OrderedDict[bytes, int] = OrderedDict()

    def spend(self, owner: bytes, share: float, now_us: int) -> bool:
        full_at_us = max(self._full_at_us.get(owner, now_us), now_us) + int(share * self._period_us)
        if full_at_us - now_us > self._period_us:
            return False
        self._full_at_us[owner] = full_at_us
        self._full_at_us.move_to_end(owner)
        if len(self._full_at_us) > _MOST_ADDRESSES:
            self._full_at_us.popitem(last=False)
        return True


def _address(ip: str) -> IPv4Address | IPv6Address:
    address = ip_address(ip.partition("%")[0])
    return (isinstance(address, IPv6Address) and address.ipv4_mapped) or address


def _owner(ip: str) -> bytes | None:
    """An IPv4 address, or an IPv6 address's /64, since one household gets all of that."""
    address = _address(ip)
    return None if address.is_loopback else address.packed[:8]
