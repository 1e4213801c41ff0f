"""Who a connection says that it is: its name, and the digests by which it is known."""

import contextlib
import hashlib
import unicodedata
from ipaddress import IPv6Address, ip_address
from typing import Any, NamedTuple

from tileglide_server.rules.outside import Entrance
from tileglide_server.world.plan import Spot

DEFAULT_NAME = "player"
# Hangul fillers and the empty Braille cell: letters and a symbol by category, yet drawn as nothing.
BLANK_LETTERS = "\u115f\u1160\u3164\uffa0\u2800"


class Arrival(NamedTuple):
    """A hero that is about to enter the game."""

    name: str
    is_guest: bool = True
    saved: dict[str, Any] | None = None
    at: Spot | None = None
    number: int | None = None
    """Its number in the store, which gives it the same figure wherever it is played."""
    entrance: Entrance = Entrance.LOGIN
    account: bytes | None = None
    """The digest of the key or account that made it."""
    room: str = ""
    """The code of an instance that it is invited to."""


class Origin(NamedTuple):
    """Where a connection comes from."""

    mark: bytes | None = None
    """The digest of its IPv4 address, or of its IPv6 /64, since one household gets all of that."""
    is_local: bool = True


def origin_of(address: str) -> Origin:
    """A connection with no IP address, such as a test's, counts as local."""
    with contextlib.suppress(ValueError):
        ip = ip_address(address.partition("%")[0])
        ip = (isinstance(ip, IPv6Address) and ip.ipv4_mapped) or ip
        return Origin(digest(b"address " + ip.packed[:8]), ip.is_loopback)
    return Origin()


def digest(secret: bytes) -> bytes:
    """Keys and tokens are long and random, so a fast hash with no salt is enough."""
    return hashlib.sha256(secret).digest()


def key_digest(key: bytes) -> bytes:
    """How a client's key is known."""
    return digest(b"key " + key)


def account_digest(account: str) -> bytes:
    """How an account that `check_login` gave is known."""
    return digest(b"account " + account.encode(errors="backslashreplace"))


def hero_identity(account: bytes, name: str) -> str:
    """`Hero.identity`. Nobody can get the same one without the key or account."""
    return digest(b"identity " + account + folded(name).encode())[:12].hex()


def hero_mark(account: bytes, name: str) -> bytes:
    """What a ban knows a hero itself by, since all of the hero's keys can be replaced."""
    return digest(b"hero " + hero_identity(account, name).encode())


def shown_name(name: str) -> str:
    """A name, or the default if none of it would be seen."""
    is_seen = (unicodedata.category(c)[0] in "LNPS" and c not in BLANK_LETTERS for c in name)
    return name.strip() if any(is_seen) else DEFAULT_NAME


def folded(name: str) -> str:
    """The same for names that differ only in case, width, spacing or invisible characters."""
    letters = unicodedata.normalize("NFKC", name).casefold()
    return " ".join("".join(each for each in letters if unicodedata.category(each) != "Cf").split())
