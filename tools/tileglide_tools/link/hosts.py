"""Whom a file measured. Delays to two hosts would play as one link with a wild jitter."""

import ipaddress
import re
from collections.abc import Iterable
from functools import lru_cache

from tileglide_tools.link.conditions import NetError, quoted
from tileglide_tools.link.ping_lines import round_trip_us

IPV4 = re.compile(r"(?<![0-9])(?<![0-9]\.)[0-9]{1,3}(?:\.[0-9]{1,3}){3}(?!\.?[0-9])")
_MAYBE_IPV6 = re.compile(r"[0-9a-f:]{3,}", re.I)
_HEADING = re.compile(r"\b(?:PING|Pinging) ")
_NAME_BEFORE_FIELD = re.compile(r" ([a-z][\w.-]*) ?: \S+$", re.I)


def address_in(text: str) -> str:
    """The first IP address in a text, or an empty string."""
    if match := IPV4.search(text):
        return match[0]
    return next(filter(None, map(_ipv6, _MAYBE_IPV6.findall(text))), "")


def refuse_two_hosts(hosts: Iterable[str]) -> None:
    """Raises if the names differ. An empty one says nothing."""
    first, second, *_ = [*dict.fromkeys(filter(None, hosts)), "", ""]
    if second:
        raise NetError(
            f"it mixes pings to {quoted(first)} and {quoted(second)}; keep the lines of one host"
        )


def refuse_mixed_log(lines: list[str]) -> None:
    """Only headings and replies count, since any router on the way may report a failure."""
    refuse_two_hosts(address_in(line) for line in lines if _HEADING.search(line))
    refuse_two_hosts(_replier(line) for line in lines if round_trip_us(line) is not None)


def _replier(reply: str) -> str:
    start = reply.partition("=")[0]
    return address_in(start) or "".join(_NAME_BEFORE_FIELD.findall(start))


@lru_cache(maxsize=64)
def _ipv6(text: str) -> str:
    try:
        return str(ipaddress.IPv6Address(text.removesuffix(":")))
    except ValueError:
        return ""
