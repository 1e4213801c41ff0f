"""Files of measured delays: a `.delays` list or a saved `ping`, told apart by what they hold."""

import codecs
import math
import re
from decimal import Decimal
from pathlib import Path

from tileglide_tools.link.conditions import MAX_DELAY_US, NetError, Recording, quoted
from tileglide_tools.link.ping_log import read_round_trips_us

# Three days of `ping`, or a day in UTF-16 with timestamps.
MAX_FILE_BYTES = 16 * 2**20
# Seventeen hours of delays. Each line costs time and memory, however short it is.
MAX_LINES = 500_000

_DELAY = re.compile(r"\+?((?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:e[+-]?[0-9]{1,2})?)\s*(?:ms)?", re.I)
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,20}[mK]")
_MAYBE_THOUSANDS = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")
# No delay needs more characters than this, and a short line is quick to match.
_MAX_DELAY_CHARACTERS = 40
# UTF-32 comes first, since its little-endian mark begins like that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}


def read_recording(path: Path) -> Recording:
    """The one-way delays in a file, or a `NetError` that names the file and the fault."""
    try:
        with path.open("rb") as file:
            return parse_recording(file.read(MAX_FILE_BYTES + 1), path.suffix.lower() == ".delays")
    except OSError as error:
        reason = "it is a folder" if path.is_dir() else error.strerror
        raise NetError(f"cannot read {quoted(path.name or str(path))}: {reason}") from None
    except NetError as error:
        raise NetError(f"{quoted(path.name)}: {error}") from None


def parse_recording(content: bytes, named_as_list: bool = False) -> Recording:
    """The one-way delays in a file's bytes. Its name only decides which error helps most."""
    if len(content) > MAX_FILE_BYTES:
        raise NetError(f"the file is over {MAX_FILE_BYTES // 2**20} MiB")
    text = _COLOUR_CODE.sub("", _decode(content))
    # Not `splitlines`, which also breaks at bytes that are letters in Windows code pages.
    lines = re.split(r"\r{0,2}\n|\r", text, maxsplit=MAX_LINES + 1)
    if len(lines) > MAX_LINES + 1:
        raise NetError(f"the file has over {MAX_LINES:,} lines")
    entries = [
        (number, entry)
        for number, line in enumerate(lines, start=1)
        if (entry := line.partition("#")[0].strip().strip('"\x1a'))
    ]
    is_number = [_match_delay(entry) is not None for _, entry in entries]
    round_trips_us = [] if all(is_number) else read_round_trips_us(lines)
    if any(trip_us is not None for trip_us in round_trips_us):
        return tuple(None if trip_us is None else -(-trip_us // 2) for trip_us in round_trips_us)
    if entries and (named_as_list or any(is_number)):
        return tuple(_read_delay_us(number, entry) for number, entry in entries)
    found = "every ping in it was lost" if round_trips_us else "no delays found"
    raise NetError(
        f"{found}; expected one delay in milliseconds a line, "
        "or the output of ping, with replies such as 'time=40 ms'"
    )


def _decode(content: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if content.startswith(mark):
            return content.decode(encoding, "replace").replace("\ufeff", "")
    if content.count(0) > len(content) // 8:
        little_endian = content[1::2].count(0) > content[::2].count(0)
        return content.decode("utf-16-le" if little_endian else "utf-16-be", "replace")
    try:
        # An incremental decoder forgives a file that is cut off inside a character.
        return codecs.getincrementaldecoder("utf-8")().decode(content)
    except UnicodeDecodeError:
        # Some code page. All of them agree on digits and signs, which is what gets read.
        return content.decode("latin-1")


def _match_delay(entry: str) -> re.Match[str] | None:
    return _DELAY.fullmatch(entry) if len(entry) <= _MAX_DELAY_CHARACTERS else None


def _read_delay_us(line_number: int, entry: str) -> int:
    where = f"line {line_number} is {quoted(entry)}"
    match = _match_delay(entry)
    if not match:
        raise NetError(f"{where}; expected one delay in milliseconds, 0 or more, or a # comment")
    if _MAYBE_THOUSANDS.fullmatch(match[1]):
        raise NetError(f"{where}, where the comma may mark thousands; use a decimal point")
    # Rounded up, so that nothing arrives sooner than the file says.
    delay_us = math.ceil(Decimal(match[1].replace(",", ".")) * 1000)
    if delay_us > MAX_DELAY_US:
        raise NetError(f"{where}; the longest delay is {MAX_DELAY_US // 1000} ms")
    return delay_us
