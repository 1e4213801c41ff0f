"""Round trips from a `ping` that numbers its probes: Linux, macOS, BusyBox and `fping`.

A loss is a number with no reply. Losses before the first reply and after the last show only in the
summary, which is believed if it counts as many replies as the log holds.
"""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from tileglide_tools.link.conditions import NetError
from tileglide_tools.link.hosts import refuse_two_hosts
from tileglide_tools.link.ping_lines import RoundTrips, round_trip_us

# ICMP counts probes in 16 bits.
SEQUENCE_MODULUS = 2**16
# With no heading or summary to ask, a jump of ten minutes at one probe a second is an outage. One
# of over ten minutes at eight a second is two logs joined, and one in between could be either.
SURE_OUTAGE, SURE_JOIN = 600, 4800
# Gaps let a small file stand for many probes, so those have a limit of their own.
MAX_PROBES = 1_000_000

# What stands before a probe's number. `fping` puts the number in brackets after the host.
_KNOWN_LABELS = r"icmp_[sr]eq[= ]|\bseq=| : (?:duplicate for )?\[(?=[0-9]+\], )"
_FIELD = r"[^\s=]{1,30} ?= ?"
# Translated, the number is the first of two or more whole fields in front of the time.
_TRANSLATED_LABEL = re.compile(rf" ({_FIELD})[0-9]+ (?:{_FIELD}[0-9]+ )+{_FIELD}[0-9]")
_FPING_HOST = re.compile(r"(\S+) : (?:duplicate for )?\[[0-9]+\], ")
_SLASHED_TOTALS = re.compile(r"= ([0-9]{1,9})/([0-9]{1,9})/[0-9]+%")
_DUPLICATE = re.compile(r"DUP!|duplicate for \[")
_HEADING = re.compile(r"^(?!.*--).*\bPING6?\b")
_COUNTS_FROM_ZERO = re.compile(r": [0-9]+ data bytes|PING6\(")
_REPLY_START = re.compile(r"[0-9] bytes(?: from|,)| (?:ttl|hlim)=", re.I)
_REMARK = re.compile(r"[(\N{FULLWIDTH LEFT PARENTHESIS}][^\d=]+$|[!\N{FULLWIDTH EXCLAMATION MARK}]")
# A whole number that is no part of a clock, a date, a fraction or a percentage.
_COUNT = re.compile(r"(?<![-+\d:./])(?<!\d,)[0-9]{1,9}(?![-\d:/]|[.,]\d| ?%)")


class Probe(NamedTuple):
    """A line about one numbered probe."""

    line: int
    number: int
    trip_us: int | None
    has_remark: bool  # such as "(DUP!)", in any language


@dataclass
class PingRun:
    """The lines from one heading or summary to the next."""

    has_heading: bool = False
    first_number: int = 1
    probes: list[Probe] = field(default_factory=list)
    totals: list[int] = field(default_factory=list)  # the whole numbers in its summary


def read_numbered(lines: list[str]) -> RoundTrips:
    """Empty if no line has a sequence number."""
    trips_us: RoundTrips = []
    for run in _runs(lines):
        for trips, span in _spans(run):
            if len(trips_us) + len(span) > MAX_PROBES:
                raise NetError(f"the log has over {MAX_PROBES:,} pings")
            trips_us += map(trips.get, span)
    return trips_us


def _runs(lines: list[str]) -> list[PingRun]:
    sequence = _sequence_pattern(lines)
    hosts = [match[1] for line in lines if "], " in line and (match := _FPING_HOST.search(line))]
    refuse_two_hosts(hosts)
    start = (True, 0) if hosts else (False, 1)  # `fping` has no heading, and counts from 0
    runs = [PingRun(*start)]
    for number, line in enumerate(lines, start=1):
        if match := sequence.search(line):
            trip_us = round_trip_us(line)
            cut_off = trip_us is None and (number == len(lines) or _REPLY_START.search(line))
            if not (cut_off or _DUPLICATE.search(line)):
                has_remark = bool(_REMARK.search(line, match.end()))
                runs[-1].probes.append(Probe(number, int(match[1]), trip_us, has_remark))
        elif _HEADING.search(line):
            runs.append(PingRun(True, 0 if _COUNTS_FROM_ZERO.search(line) else 1))
        elif "%" in line and len(totals := _totals(line)) > 1:
            runs[-1].totals = list(map(int, totals))
            runs.append(PingRun(*start))
    return runs if any(run.probes for run in runs) else []


def _totals(line: str) -> list[str]:
    """The counts in a summary. `fping` writes them as sent/received/lost%."""
    slashed = _SLASHED_TOTALS.search(line)
    return list(slashed.groups()) if slashed else _COUNT.findall(line.rpartition("%")[0] + "%")


def _sequence_pattern(lines: list[str]) -> re.Pattern[str]:
    labels = _KNOWN_LABELS
    reply = next((line for line in lines if round_trip_us(line) is not None), "")
    if not re.search(labels, reply, re.I) and (match := _TRANSLATED_LABEL.search(reply)):
        labels += f"|{re.escape(match[1])}"
    return re.compile(rf"(?:{labels})([0-9]{{1,9}})", re.I)


def _spans(run: PingRun) -> list[tuple[dict[int, int | None], range]]:
    """Round trips by number, and the numbers that were sent, for each part of a run."""
    probes = _without_duplicates(run.probes)
    replies = sum(probe.trip_us is not None for probe in probes)
    sent = next((a for a, b in reversed(list(pairwise(run.totals))) if a >= b == replies), None)
    if sent is not None:
        whole, *others = _split(probes, SEQUENCE_MODULUS)
        first = min([run.first_number, *whole])
        if not others and first >= 0 and max(whole, default=0) < first + sent:
            return [(whole, range(first, first + sent))]
    # A summary that counts too few pings for a jump shows that two logs were joined there.
    is_one_run = run.has_heading and not (run.totals and run.totals[0] < _reach(probes))
    parts = _split(probes, SEQUENCE_MODULUS // 2 if is_one_run else SURE_OUTAGE)
    if not (run.has_heading or run.totals):
        _refuse_unclear_jump(probes)
    return [(part, range(min(part), max(part) + 1)) for part in parts if part]


def _without_duplicates(probes: list[Probe]) -> list[Probe]:
    """A second reply is a duplicate if it is marked, or if the numbers go on after it."""
    kept: list[Probe] = []
    answered: dict[int, int] = {}  # by number, its place in `kept`
    for probe, after in zip(probes, [*probes[1:], None], strict=False):
        if probe.trip_us is not None:
            if probe.number in answered and len(kept) - answered[probe.number] <= SURE_OUTAGE:
                goes_on = after is not None and _step(kept[-1].number, after.number) > 0
                if probe.has_remark or (goes_on and after and after.number not in answered):
                    continue
                answered.clear()
            answered[probe.number] = len(kept)
        kept.append(probe)
    return kept


def _split(probes: list[Probe], longest_outage: int) -> list[dict[int, int | None]]:
    """Round trips by unwrapped number. A number that is answered twice starts a new part."""
    parts: list[dict[int, int | None]] = [{}]
    number = probes[0].number if probes else 0
    for probe in probes:
        step = _step(number, probe.number)
        number += step
        answered_twice = probe.trip_us is not None and parts[-1].get(number) is not None
        if answered_twice or step > longest_outage:
            parts.append({})
        if parts[-1].get(number) is None:
            parts[-1][number] = probe.trip_us
    return parts


def _step(earlier: int, later: int) -> int:
    """From one number to the next. Only a late reply goes back, and never far."""
    return (later - earlier + SURE_OUTAGE) % SEQUENCE_MODULUS - SURE_OUTAGE


def _reach(probes: list[Probe]) -> int:
    return sum(_step(a.number, b.number) for a, b in pairwise(probes))


def _refuse_unclear_jump(probes: list[Probe]) -> None:
    for before, probe in pairwise(probes):
        if SURE_OUTAGE < _step(before.number, probe.number) <= SURE_JOIN:
            raise NetError(
                f"line {probe.line} jumps from ping {before.number} to {probe.number}, which may "
                "be an outage or a second log; add the line PING at the top of the file for an "
                "outage, or above that line for a second log"
            )
