"""What one line of `ping` says, in any language. Words are translated, so only shape is read."""

import re
from decimal import Decimal

from tileglide_tools.link.conditions import MAX_DELAY_US

RoundTrips = list[int | None]
"""Each probe's round trip in microseconds, in the order sent, with None for a loss."""


def spellings(text: str, *code_pages: str) -> list[str]:
    """A text, and how it looks when a file in one of these code pages is read as Windows-1252."""
    pages = ("utf-8", *code_pages)  # UTF-8 is read so if it is cut off inside a character
    return [text, *(text.encode(page).decode("cp1252", "replace") for page in pages)]


NUMBER = r"[0-9]{1,9}(?:[.,][0-9]{1,9})?"
_CYRILLIC_MS = "\N{CYRILLIC SMALL LETTER EM}\N{CYRILLIC SMALL LETTER ES}"
_MS = "|".join(["ms", *spellings(_CYRILLIC_MS, "cp866", "cp1251", "koi8-r")])
_TIME = rf"(?P<sign>[=<])\s?(?P<ms>{NUMBER})[\s\xff]?"
_REPLY_TIMES = (
    re.compile(rf"{_TIME}(?:{_MS})", re.I),
    # With a unit in an unknown script, the time is the field beside the TTL.
    re.compile(rf"{_TIME}[^\s\d=.,]+\s+ttl=", re.I),
    re.compile(rf"ttl=[0-9]+\s[^=<]{{1,30}}{_TIME}[^\x00-\x7f\s]", re.I),
    # psping gives its time no name.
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
