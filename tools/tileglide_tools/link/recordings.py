"""Files of measured delays: a list or a saved `ping`, told apart by what they hold."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from statistics import median

from tileglide_protocol.file_text import decode_text
from tileglide_tools.link.conditions import Measurements, NetError, Recording, quoted
from tileglide_tools.link.delay_list import read_delays
from tileglide_tools.link.hosts import refuse_mixed_log, refuse_two_hosts
from tileglide_tools.link.list_rows import is_delay
from tileglide_tools.link.numbered_pings import read_numbered
from tileglide_tools.link.ping_lines import NUMBER, RoundTrips, microseconds
from tileglide_tools.link.windows_pings import read_test_connection, read_windows_ping

# Three days of `ping`, or a day in UTF-16 with timestamps.
MAX_FILE_BYTES = 16 * 2**20
# Seventeen hours of delays. Each line costs time and memory, however short it is.
MAX_LINES = 500_000
# Nothing that `ping` prints is this long, even behind a timestamp.
MAX_PING_CHARACTERS = 400

# Colour codes, the marks of files that were joined, and the end of a file under DOS.
_INVISIBLE = re.compile(r"\x1b\[[0-9;]{0,20}[mK]|[\ufeff\u200b\x1a\0]")
# Not a spreadsheet's error, such as #N/A. Excel's sep= and Markdown's fence say nothing either.
_COMMENT = re.compile(r"(\"[^\"]*\")|(?:#(?!N/A|[A-Z/0]{3,5}[!?])|^sep=|^```).*")
# A quoted cell that goes on in the next line, and the most lines that one may take.
_OPEN_QUOTE = re.compile(r'(?:^|[,;\t|]) ?"(?:[^"]|"")*+$')
_MAX_CELL_LINES = 50
# `fping -C` with `-q` prints one line: the host, then each round trip, with a dash for a loss.
_FPING_LIST = re.compile(rf"(\S+) +:((?: +(?:{NUMBER}|-))+)\s*")


def read_recording(path: Path, report: Callable[[str], None]) -> Recording:
    """The one-way delays in a file, or a `NetError` that names the file and the fault.

    `report` is told what was read, so that a person can see a file that was misunderstood.
    """
    try:
        with path.open("rb") as file:
            measured = parse_recording(file.read(MAX_FILE_BYTES + 1))
    except OSError as error:
        reason = "it is a folder" if path.is_dir() else error.strerror
        raise NetError(f"cannot read {quoted(path.name or str(path))}: {reason}") from None
    except NetError as error:
        raise NetError(f"{quoted(path.name)}: {error}") from None
    ways, noun = (2, "round trip") if measured.are_round_trips else (1, "one-way delay")
    count = len(measured.delays_us)
    values_ms = [ways * delay_us / 1000 for delay_us in measured.delays_us if delay_us is not None]
    report(
        f"{quoted(path.name)}: {count:,} {noun}{'s' * (count != 1)}, "
        f"median {median(values_ms):g} ms, {count - len(values_ms):,} lost"
    )
    if max(values_ms) < 1:
        report(
            f"warning: every value in {quoted(path.name)} is under 1 ms; "
            "if they are seconds, call their column delay_s or rtt_s in a first line"
        )
    return measured.delays_us


def parse_recording(content: bytes) -> Measurements:
    """The one-way delays in a file's bytes."""
    if len(content) > MAX_FILE_BYTES:
        raise NetError(f"the file is over {MAX_FILE_BYTES // 2**20} MiB")
    text = _INVISIBLE.sub("", decode_text(content)).removesuffix("\ufffd")  # a cut character
    # Not `splitlines`, which also breaks at form feeds and the like.
    lines = re.split(r"\r{0,2}\n|\r", text, maxsplit=MAX_LINES + 1)
    if len(lines) > MAX_LINES + 1:
        raise NetError(f"the file has over {MAX_LINES:,} lines")
    entries = [(number, e) for number, line in _rows(lines) if (e := _entry(line))]
    is_plain = all(is_delay(entry) for _, entry in entries)
    round_trips_us = [] if is_plain else _read_pings(lines)
    if any(trip_us is not None for trip_us in round_trips_us):
        halves_us = (None if trip_us is None else -(-trip_us // 2) for trip_us in round_trips_us)
        return Measurements(tuple(halves_us), True)
    if not round_trips_us and (listed := read_delays(entries)).delays_us:
        return listed
    found = "every ping in it was lost" if round_trips_us else "no delays found"
    raise NetError(
        f"{found}; expected one delay in milliseconds a line, "
        "or the output of ping, with replies such as 'time=40 ms'"
    )


def _rows(lines: list[str]) -> Iterator[tuple[int, str]]:
    """The numbered lines, with those joined that a spreadsheet broke inside a quoted cell."""
    numbered = enumerate(lines, start=1)
    for number, line in numbered:
        if line.count('"') % 2 and _OPEN_QUOTE.search(_entry(line)):
            for _, more in islice(numbered, _MAX_CELL_LINES):
                if not (line := f"{line} {more}").count('"') % 2:
                    break
            else:
                raise NetError(f"line {number} opens a quoted cell that no later line closes")
        yield number, line


def _entry(line: str) -> str:
    """A line of a list, without its comment."""
    if not line.isascii():
        line = unicodedata.normalize("NFKC", line)
    entry = _COMMENT.sub(r"\1", line).strip(" ")
    return entry if entry.strip() else ""


def _read_pings(raw_lines: list[str]) -> RoundTrips:
    """The last line is whatever follows the last line break, so it may be cut off."""
    lines = [
        "" if len(line) > MAX_PING_CHARACTERS or line.startswith("#") else " ".join(line.split())
        for line in raw_lines
    ]
    refuse_mixed_log(lines)
    return (
        read_numbered(lines)
        or read_test_connection(lines)
        or read_windows_ping(lines)
        or _read_fping_list(raw_lines)
    )


def _read_fping_list(lines: list[str]) -> RoundTrips:
    filled = [line for line in lines if line.strip()]
    runs = [(match[1], match[2].split()) for match in map(_FPING_LIST.fullmatch, filled) if match]
    # Several lines of one number each may be a list with labels, such as clock times.
    if len(runs) < len(filled) or (len(runs) > 1 and all(len(times) == 1 for _, times in runs)):
        return []
    refuse_two_hosts(host for host, _ in runs)
    return [None if time == "-" else microseconds(time) for _, times in runs for time in times]
