"""What one line of `ping` says, in any language. Words are translated, so only shape is read."""

import re
from decimal import Decimal

from tileglide_tools.link.conditions import MAX_DELAY_US

RoundTrips = list[int | None]
"""Each probe's round trip in microseconds, in the order sent, with None for a loss."""

NUMBER = r"[0-9]{1,9}(?:[.,][0-9]{1,9})?"
# In a code page, a no-break space is read as U+FFFD, like every other byte outside ASCII.
_TIME = rf"(?P<sign>[=<])\s?(?P<ms>{NUMBER})[\s\ufffd]?"
_REPLY_TIMES = (
    re.compile(rf"{_TIME}ms", re.I),
    # With a unit in another script, the time is the field beside the TTL.
    re.compile(rf"{_TIME}[^\s\d=.,]+\s+ttl=", re.I),
    re.compile(rf"ttl=[0-9]+\s[^=<]{{1,30}}{_TIME}[^\x00-\x7f\s]", re.I),
    # Windows gives no TTL for IPv6. There the unit touches the time, or the time is the one field.
    re.compile(rf"(?P<sign>[=<])(?P<ms>{NUMBER})[^\x00-\x7f]{{2}}(?!\S)"),
    re.compile(rf":[0-9a-f]*:[0-9a-f%]+ ?: [^\x00-\x7f]+ ?{_TIME}[^\x00-\x7f][^=]*$", re.I),
    # fping and psping give their time no name.
    re.compile(rf"\], [0-9]+ bytes(?P<sign>,) (?P<ms>{NUMBER}) ms"),
    re.compile(rf"(?:Reply from|Connecting to) [^=]*(?P<sign>:) (?P<ms>{NUMBER}) ?ms\b"),
)


def round_trip_us(line: str) -> int | None:
    """The time in a reply, or None for any other line."""
    for pattern in _REPLY_TIMES:
        if match := pattern.search(line):
            # All that "time<1ms" says is that it lies between 0 and 1.
            return microseconds(match["ms"]) // (2 if match["sign"] == "<" else 1)
    return None


def microseconds(milliseconds: str) -> int:
    """A round trip that is written with a decimal point or a decimal comma."""
    return min(int(Decimal(milliseconds.replace(",", ".")) * 1000), 2 * MAX_DELAY_US)
