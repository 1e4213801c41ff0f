"""Round trips from Windows: its `ping`, in any language, `psping` and `Test-Connection`.

Windows numbers nothing. Between its heading and its summary, `ping` prints one sentence for each
probe that fails.
"""

import re

from tileglide_tools.link.conditions import NetError
from tileglide_tools.link.hosts import IPV4, address_in, refuse_two_hosts
from tileglide_tools.link.ping_lines import RoundTrips, microseconds, round_trip_us

_TOTAL = re.compile(r"=\s([0-9]{1,9})")
# In an East Asian code page, a full stop or a colon is unreadable, and may end in an ASCII byte.
_UNREADABLE = r"\ufffd[^\x00-\x7f]{0,4}[@-~]?"
_ENDING = re.compile(rf"(?<!\d)(?:[.:\u3002\uff1a]|{_UNREADABLE})")
_FULL_STOP = re.compile(r"(?<!\d)[.\u3002]$")
_CLOCK = re.compile(r"\d[:.]\d\d[:.]\d\d|\d:\d\d|\d{10}|\d{4}-\d\d-\d\d")
# "Friday, Dec." is no sentence, though a clock follows it. The shortest has 12 bytes of letters.
_LEAST_SENTENCE_BYTES = 10
_MOST_STAMP_CHARACTERS = 60
# tcping prints how long it waited, in the shape of a reply.
_GAVE_UP = re.compile(r"no response|timed out", re.I)

# The titles of each version of Test-Connection's table, and its rows.
_TABLES = {
    # PowerShell 7: ping, source, address, latency, buffer size and status.
    r"Ping Source Address Latency": r"(?:^| )\d+ \S+ (?:\S+ )?(?P<ms>\d{1,9}|\*) (?:\d+|\*) "
    r"(?P<status>[A-Za-z]\S*|\d{5})(?: |$)",
    # PowerShell 5: source, destination, addresses, bytes and time. A loss is an error message.
    r"Source Destination IPV4Address .*Bytes Time\(ms\)": r"^[^+].* \S+ \d+ (?P<ms>\d{1,9})$",
}


def read_test_connection(lines: list[str]) -> RoundTrips:
    """Empty if the lines hold no table of `Test-Connection`."""
    text = "\n".join(lines)
    pattern = next((row for titles, row in _TABLES.items() if re.search(titles, text)), "")
    trips_us: RoundTrips = []
    hosts = []
    for number, line in enumerate(lines if pattern else (), start=1):
        if re.search("Test-Connection ?: ", line):
            trips_us.append(None)
        elif row := re.search(pattern, line):
            status = row.groupdict().get("status", "").rstrip(".…")  # a narrow window cuts it short
            answered = row["ms"] != "*" and "Success".startswith(status)
            trips_us.append(microseconds(row["ms"]) if answered else None)
            hosts.append(address_in(line) if answered else "")
        elif "Success" in line and number < len(lines):
            raise NetError(f"line {number} is a reply whose columns are not Test-Connection's own")
    refuse_two_hosts(hosts)
    return trips_us


def read_windows_ping(lines: list[str]) -> RoundTrips:
    """Empty if no line has the shape of a reply or of a heading."""
    trips_us: RoundTrips = []
    probing, start = False, 0
    for number, line in enumerate(lines, start=1):
        trip_us = round_trip_us(line)
        if trip_us is not None and (address_in(line) or "ttl=" in line.lower()):
            trips_us.append(None if _GAVE_UP.search(line) else trip_us)
            probing = True
            continue
        line = _without_final_stamp(line)
        is_unreadable = number < len(lines) and bool(re.search(f"{_UNREADABLE}$", line))
        is_above_totals = number < len(lines) and len(_TOTAL.findall(lines[number])) == 3
        # A heading whose colon cannot be read is known by its place.
        is_set_apart = is_above_totals or (is_unreadable and not (probing and lines[number - 2]))
        if totals := _TOTAL.findall(line):
            _check_totals(number, list(map(int, totals)), trips_us[start:])
            probing, start = False, len(trips_us)
        elif line.endswith((":", "\uff1a")) or (is_set_apart and address_in(line)):
            probing = bool(address_in(line)) or "(warmup " in line  # psping's second heading
        elif probing and (is_unreadable or _FULL_STOP.search(line)):
            # A timestamp such as "9:15 p.m." ends in a full stop too.
            trips_us += [None] * (_is_worded(line) or not _CLOCK.search(line))
    return trips_us


def _check_totals(line_number: int, totals: list[int], trips_us: RoundTrips) -> None:
    """Sent, received and lost. Ctrl-C may lose one more than was printed."""
    if len(totals) == 3 and totals[0] == totals[1] + totals[2]:
        lost = trips_us.count(None)
        if 0 < totals[1] == len(trips_us) - lost and totals[2] > lost + 1:
            raise NetError(
                f"line {line_number} counts {totals[2]} lost pings, but {lost} of the lines above "
                "are losses; each must be a sentence with a full stop, such as Request timed out."
            )


def _without_final_stamp(line: str) -> str:
    ends = [match.end() for match in _ENDING.finditer(line)]
    for end in reversed(ends):
        stamp = line[end:]
        is_stamp = len(stamp) <= _MOST_STAMP_CHARACTERS and _CLOCK.search(stamp)
        if is_stamp and _is_worded(line[:end]) and "=" not in stamp and not IPV4.search(stamp):
            return line[:end]
    return line


def _is_worded(text: str) -> bool:
    letters = "".join(c for c in text if c.isalpha() or not c.isascii())
    return len(letters.encode(errors="replace")) >= _LEAST_SENTENCE_BYTES
