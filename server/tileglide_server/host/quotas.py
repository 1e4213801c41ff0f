"""What one address may take: sockets, places and downloads. Loopback is exempt.

All of it follows from one number, `max_per_address`: the players behind one router.
"""

from collections import Counter, OrderedDict
from collections.abc import Callable

from tileglide_protocol.bucket import TokenBucket
from tileglide_server.host.options import HostError, HostOptions
from tileglide_server.host.visitors import Networks, read_ip

# Every player may join, lose the link and come back. More joins would fill the server with heroes
# that wait for their players.
_JOINS_EACH, _JOIN_PERIOD_US = 2, 60_000_000
_DOWNLOADS_EACH, _DOWNLOAD_PERIOD_US = 2, 3_600_000_000
# Besides the game's own files: the page, reloads, and a monitor's requests.
_OTHER_BYTES = 2**20
_HEADER_BYTES = 512
# Past this, the least recent address is forgotten, which only gives it a full bucket.
_MOST_ADDRESSES = 50_000


class Quotas:
    """Counts by address. `game_bytes` gives the size of all that a player downloads."""

    def __init__(self, options: HostOptions, game_bytes: Callable[[], int]) -> None:
        if options.max_per_address < 1:
            raise HostError(f"an address needs at least 1 place, not {options.max_per_address}")
        self.trusted_proxies = Networks(options.trusted_proxies, "trusted proxy")
        self._most = options.max_per_address
        self._game_bytes = game_bytes
        self._sockets = _Count(self._most + options.spare_connections)
        self._places = _Count(self._most)
        self._joins = _Buckets(_JOIN_PERIOD_US)
        self._downloads = _Buckets(_DOWNLOAD_PERIOD_US)

    def take_socket(self, ip: str) -> bool:
        """Counts a new connection, unless it is one too many."""
        return ip in self.trusted_proxies or self._sockets.take(_owner(ip))

    def free_socket(self, ip: str) -> None:
        """Undoes `take_socket`."""
        if ip not in self.trusted_proxies:
            self._sockets.free(_owner(ip))

    def take_place(self, client: str, now_us: int) -> bool:
        """Counts a new WebSocket, unless it is one too many, or comes too soon."""
        if not self._places.take(owner := _owner(client)):
            return False
        if owner is None or self._joins.take(owner, 1, _JOINS_EACH * self._most, now_us):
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
        return self._downloads.take(owner, size + _HEADER_BYTES, budget, now_us)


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


class _Buckets:
    """A token bucket for each owner, which takes `period_us` to fill."""

    def __init__(self, period_us: int) -> None:
        self._period_us = period_us
        self._buckets: OrderedDict[bytes, TokenBucket] = OrderedDict()

    def take(self, owner: bytes, count: int, size: int, now_us: int) -> bool:
        bucket = self._buckets.pop(owner, None) or TokenBucket(0, 0)
        bucket.interval_us, bucket.burst = self._period_us / size, size  # A game's files may grow.
        self._buckets[owner] = bucket
        if len(self._buckets) > _MOST_ADDRESSES:
            self._buckets.popitem(last=False)
        return bucket.take(now_us, count)


def _owner(ip: str) -> bytes | None:
    """An IPv4 address, or an IPv6 address's /64, since one household gets all of that."""
    address = read_ip(ip)
    return None if address.is_loopback else address.packed[:8]
