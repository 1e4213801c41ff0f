"""Round trips from the saved output of `ping`, in any language.

Words are translated, so none is relied on. What every `ping` shares is shape: a reply has a time
after `=` or `<`. Losses show in one of two ways. Linux, macOS and BusyBox number their probes, so
a loss is a number with no reply. Windows numbers nothing, and prints one sentence for each probe
that fails, between its heading and its summary.
"""

import ipaddress
import re
from decimal import Decimal

from tileglide_tools.link.conditions import MAX_DELAY_US, NetError

# ICMP counts probes in 16 bits.
SEQUENCE_MODULUS = 2**16
# A jump of ten minutes' probes is likelier two logs joined, or a sleeping laptop, than an outage.
MAX_SEQUENCE_GAP = 600
# Gaps let a small file stand for many probes, so those have a limit of their own.
MAX_PROBES = 1_000_000
# Nothing that `ping` prints is this long, even behind a timestamp.
MAX_LINE_CHARACTERS = 400


def _spellings(text: str, *code_pages: str) -> list[str]:
    """A text, and how it looks when a file in one of these code pages is read as Latin-1."""
    return [text, *(text.encode(page).decode("latin-1") for page in code_pages)]


_CYRILLIC_MS = "\N{CYRILLIC SMALL LETTER EM}\N{CYRILLIC SMALL LETTER ES}"
_MS = "|".join(["ms", *_spellings(_CYRILLIC_MS, "cp866", "cp1251", "koi8-r")])
_TIME = r"(?P<sign>[=<])\s?(?P<ms>[0-9]{1,9}(?:[.,][0-9]{1,9})?)[\s\xff]?"
_REPLY_TIMES = (
    re.compile(rf"{_TIME}(?:{_MS})", re.I),
    # With a unit in an unknown script, the time is the field beside the TTL.
    re.compile(rf"{_TIME}[^\s\d=.,]+\s+ttl=", re.I),
    re.compile(rf"ttl=[0-9]+\s[^=<]{{1,30}}{_TIME}[^\x00-\x7f\s]", re.I),
)
_SEQUENCE = re.compile(r"(?:icmp_[sr]eq[= ]|\bseq=)([0-9]{1,9})", re.I)
_HEADING = re.compile(r"\bPING6?\b")
_REPLY_START = re.compile(r"[0-9] bytes from| (?:ttl|hlim)=")
_TOTAL = re.compile(r"=\s[0-9]")
_IPV4 = re.compile(r"(?<![0-9])[0-9]{1,3}(?:\.[0-9]{1,3}){3}")
_MAYBE_IPV6 = re.compile(r"[0-9a-f:]{3,}", re.I)
_FULL_STOPS = (".", *_spellings("\N{IDEOGRAPHIC FULL STOP}", "gbk", "cp932", "big5"))
_COLONS = (":", *_spellings("\N{FULLWIDTH COLON}", "gbk", "cp932", "big5"))

_Run = dict[int, int | None]
"""One run of `ping`: round trips by sequence number, unwrapped."""


def read_round_trips_us(lines: list[str]) -> list[int | None]:
    """Each probe's round trip, in the order sent, with None for a loss.

    The last of `lines` is whatever follows the last line break, so it may be cut off.
    """
    lines = [
        "" if len(line) > MAX_LINE_CHARACTERS or line.startswith("#") else " ".join(line.split())
        for line in lines
    ]
    numbered = any(_SEQUENCE.search(line) for line in lines)
    return _read_numbered(lines) if numbered else _read_unnumbered(lines)


def _read_numbered(lines: list[str]) -> list[int | None]:
    runs: list[_Run] = [{}]
    previous = 0
    for number, line in enumerate(lines, start=1):
        match = _SEQUENCE.search(line)
        if not match:
            if _HEADING.search(line):
                runs.append({})
            continue
        trip_us = _round_trip_us(line)
        cut_off = trip_us is None and (number == len(lines) or _REPLY_START.search(line))
        if cut_off or "DUP!" in line:
            continue
        step = _wrapping_difference(int(match[1]), previous)
        sequence = previous = previous + step
        # A duplicate is always marked, so a second reply to one number belongs to a new run.
        answered_twice = trip_us is not None and runs[-1].get(sequence) is not None
        if answered_twice or abs(step) > MAX_SEQUENCE_GAP:
            runs.append({})
        if runs[-1].get(sequence) is None:
            runs[-1][sequence] = trip_us
    return _in_order_sent(runs)


def _in_order_sent(runs: list[_Run]) -> list[int | None]:
    spans = [(run, range(min(run), max(run) + 1)) for run in runs if run]
    if sum(len(span) for _, span in spans) > MAX_PROBES:
        raise NetError(f"the log has over {MAX_PROBES:,} pings")
    return [run.get(sequence) for run, span in spans for sequence in span]


def _wrapping_difference(later: int, earlier: int) -> int:
    half = SEQUENCE_MODULUS // 2
    return (later - earlier + half) % SEQUENCE_MODULUS - half


def _read_unnumbered(lines: list[str]) -> list[int | None]:
    trips_us: list[int | None] = []
    probing = False
    for line in lines:
        has_address = _has_address(line)
        if has_address and (trip_us := _round_trip_us(line)) is not None:
            trips_us.append(trip_us)
            probing = True
        elif line.endswith(_COLONS):
            probing = has_address
        elif _TOTAL.search(line):
            probing = False
        elif probing and _is_sentence(line):
            trips_us.append(None)
    return trips_us


def _is_sentence(line: str) -> bool:
    # A line that was cut off inside an address ends in a full stop too.
    return line.endswith(_FULL_STOPS) and not line[-2:-1].isdigit()


def _has_address(line: str) -> bool:
    return bool(_IPV4.search(line)) or any(map(_is_ipv6, _MAYBE_IPV6.findall(line)))


def _is_ipv6(text: str) -> bool:
    try:
        ipaddress.IPv6Address(text.removesuffix(":"))
    except ValueError:
        return False
    return True


def _round_trip_us(line: str) -> int | None:
    for pattern in _REPLY_TIMES:
        if match := pattern.search(line):
            trip_us = int(Decimal(match["ms"].replace(",", ".")) * 1000)
            # All that "time<1ms" says is that it lies between 0 and 1.
            return min(trip_us // 2 if match["sign"] == "<" else trip_us, 2 * MAX_DELAY_US)
    return None
