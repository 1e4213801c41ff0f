"""Delays from a list: one number on each line, or one column of a table from a spreadsheet.

A comma may be a decimal mark or may separate columns. `1,20` alone cannot say which, so the file
as a whole decides, and one that could be either is refused.
"""

import csv
import math
import re
from collections import Counter
from decimal import Decimal
from itertools import pairwise
from statistics import median_low

from tileglide_tools.link.conditions import MAX_DELAY_US, Measurements, quoted
from tileglide_tools.link.list_rows import ListRow, is_delay, number_in
from tileglide_tools.link.table_losses import (
    is_about_losses,
    lost_rows,
    refuse_mixed_hosts,
    with_gaps,
)

_MAYBE_THOUSANDS = re.compile(r"\+?[1-9][0-9]{0,2}([,.])[0-9]{3}\s*(?:ms)?", re.I)
# A title, a date, a note and the names of the columns.
_MAX_TITLE_ROWS = 6
# Fewer rows than this may count up by chance.
_SURE_COUNT = 4
_MAX_COLUMNS = 256

_VALUE_NOT_TITLE = re.compile(r'"?(?:[-+.\d]\S*|nan|inf|null|none|n/?a|lost|time(?:d )?out)$', re.I)
_TOTALS = re.compile(r"(?:(?:grand |sub)?totals?|sum|average|avg|mean|median|min|max):?", re.I)
# These match titles as `_plain_title` gives them.
_DELAY_TITLE = re.compile(r"dela[iy]|laten[cz]|verzögerung|retardo|atraso")
_RTT_TITLE = re.compile(r"rtt(?!i)|round ?trip|(?:response|reply) ?time|antwortzeit")
_PING_TITLE = re.compile(r"\b(?:[fh]?ping(?:s|ms|time|zeit)?|icmp|пинг)\b")
_ONE_WAY_TITLE = re.compile(r"one ?way|half|rtt 2$")
_CLOCK_TITLE = re.compile(r"(?:time ?(?:stamp)?|elapsed|t)(?: m?s)?")
# The first that any title matches picks the column.
_DELAY_TITLES = (_DELAY_TITLE, _RTT_TITLE, re.compile(r"^(?:ms|lag)$"), _PING_TITLE)
_UNITS_US = {
    re.compile(r"\bmilli ?sec(?:ond)?s?$"): Decimal(1000),
    re.compile(r"\b(?:[uμ]s(?:ecs?)?|micro ?sec(?:ond)?s?)$"): Decimal(1),
    re.compile(r"\b(?:ns(?:ecs?)?|nano ?sec(?:ond)?s?)$"): Decimal("0.001"),
    re.compile(r"(?: s|\bsec(?:ond)?s?)$"): Decimal(1_000_000),
}
# No round trip takes 0 ms on a link that usually takes this long each way.
_FAR_US = 2500


def read_delays(entries: list[tuple[int, str]]) -> Measurements:
    """The delays on some numbered lines. Empty if none of the lines holds a number."""
    separator = _separator([text for _, text in entries])
    rows = [ListRow(number, text, _split(text, separator)) for number, text in entries]
    rows = [row for row in rows if row.cells]
    if not any(is_delay(cell) for row in rows for cell in row.cells):
        return Measurements((), False)
    titles, rows = _without_titles(rows)
    titles = list(map(_plain_title, titles))
    if len(titles) < 2 and _is_one_column(titles, rows, separator):
        rows = [row._replace(cells=[separator.join(row.cells)]) for row in rows]
    column = _delay_column(titles, rows)
    _refuse_split_numbers(titles, rows, column, separator)
    title = titles[column] if column < len(titles) else ""
    lost = lost_rows(titles, rows, column)
    delivered = [row for row in rows if row.number not in lost]
    if not delivered:
        raise rows[0].error(", a loss, and so is every other row")
    refuse_mixed_hosts(titles, delivered, column)
    are_round_trips = _are_round_trips(title, titles, rows)
    unit_us = next((us for unit, us in _UNITS_US.items() if unit.search(title)), Decimal(1000))
    if unit_us < 1_000_000:
        _refuse_thousands(delivered, column)
    unit_us /= 2 if are_round_trips else 1
    delays_us = {row.number: _delay_us(row, row.cell(column), unit_us) for row in delivered}
    if are_round_trips and not lost and median_low(delays_us.values()) >= _FAR_US:
        for row in (row for row in rows if delays_us[row.number] == 0):
            raise row.error(", where 0 may mean a loss; add a column called lost, with 1 for each")
    in_order = with_gaps(titles, rows, column)
    return Measurements(
        tuple(row and delays_us.get(row.number) for row in in_order), are_round_trips
    )


def _plain_title(title: str) -> str:
    """Lower-case words, so that `PingMs`, `ping_ms` and `Ping (ms)` are one title."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", title).replace("%", " percent ")
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def _are_round_trips(title: str, titles: list[str], rows: list[ListRow]) -> bool:
    if _ONE_WAY_TITLE.search(title):
        return False
    if _RTT_TITLE.search(title) or _PING_TITLE.search(title):
        return True
    if _DELAY_TITLE.search(title):
        # PowerShell's Export-Csv calls a round trip Latency, beside a Status of Success.
        statuses = (row.cell(titles.index("status")).lower() for row in rows)
        return "latency" in title and "status" in titles and "success" in statuses
    return any(map(_PING_TITLE.search, titles))  # such as icmp_seq,time


def _separator(texts: list[str]) -> str:
    """What separates the columns in most lines. A space is meant only between two values."""
    texts = [text for text in texts if any(map(str.isdigit, text))]
    for separator in "\t;|":
        if 2 * sum(separator in text for text in texts) > len(texts):
            return separator
    spaced = sum(len(words := _split(text, " ")) > 1 and is_delay(words[-1]) for text in texts)
    has_commas = any(", " in text or text.count(",") > 1 for text in texts[-_SURE_COUNT:])
    dated = any(re.search(r":\d\d,", text) for text in texts[-_SURE_COUNT:])
    return " " if 2 * spaced > len(texts) and not (has_commas or dated) else ","


def _split(text: str, separator: str) -> list[str]:
    if separator == " ":
        cells = re.sub(r" (?=ms\b|\()", "", text).split(maxsplit=_MAX_COLUMNS)
    elif '"' in text and len(text) < csv.field_size_limit():
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    else:
        cells = text.split(separator, _MAX_COLUMNS)
    cells = [cell.strip() for cell in cells[: _MAX_COLUMNS + 1]]
    while cells and not cells[-1].strip(",;"):
        cells.pop()
    return cells


def _without_titles(rows: list[ListRow]) -> tuple[list[str], list[ListRow]]:
    """The names of the columns, and the rows that hold delays."""

    def shape(row: ListRow) -> tuple[bool, ...]:
        return tuple(map(is_delay, row.cells))

    def is_title(row: ListRow) -> bool:
        if row is rows[0] and row.cells == ["", "0"]:
            return bool(rows[-1].cells[0])  # what pandas calls an index and a nameless column
        # A title may hold a number, such as a year, if it is not shaped like the rows of delays.
        is_odd = len(row.cells) != len(usual) or row.number < last_plain_title
        worded = any(map(str.isalpha, row.text)) and not _VALUE_NOT_TITLE.match(row.text)
        return worded and (not any(shape(row)) or (is_odd and not shape(row)[0]))

    usual = Counter(shape(row) for row in rows if any(shape(row))).most_common(1)[0][0]
    last_plain_title = max(r.number * (not any(shape(r))) for r in rows[:_MAX_TITLE_ROWS])
    count = next((i for i, row in enumerate(rows[:_MAX_TITLE_ROWS]) if not is_title(row)), 0)
    # Below the names of the columns, a row with no number is a loss, and no further title.
    for i, row in reversed(list(enumerate(rows[:count]))):
        names = [_plain_title(cell) for cell in row.cells]
        if len(names) >= len(usual) > 1 and any(p.search(n) for p in _DELAY_TITLES for n in names):
            count = i + 1
            break
    titles = rows[count - 1].cells if count else []
    body = [
        row
        for row in rows[count:]
        if row.cells != titles and not (len(row.cells) > 1 and _TOTALS.fullmatch(row.cells[0]))
    ]
    return titles, body


def _is_one_column(titles: list[str], rows: list[ListRow], separator: str) -> bool:
    """Whether what seems to separate columns is a decimal mark, or a mark of thousands."""
    pairs = [row for row in rows if len(row.cells) > 1]
    joined = [row for row in pairs if is_delay(separator.join(row.cells)) and ", " not in row.text]
    is_titled = any(pattern.search(title) for pattern in _DELAY_TITLES for title in titles)
    if separator != "," or all("." in row.cell(1) for row in joined):
        # 1,200.5 may as well be an index and a delay, unless the title or another row has one cell.
        counts = set(_steps(rows, 0)) == {1}
        is_sure = is_titled or any(separator not in row.text for row in rows)
        return is_sure and len(joined) == len(pairs) and (len(pairs) < len(rows) or not counts)
    if 2 * len(joined) <= len(pairs) or not any(row.cells[0] for row in rows):
        return False
    if len(rows) < 2 or any("," not in row.text for row in rows):
        return True
    for column in (0, 1):
        steps = _steps(rows, column)
        if len(rows) >= _SURE_COUNT and steps == [1] * (len(rows) - 1):
            return False
        counts = 4 * steps.count(Decimal(1)) >= 3 * len(steps) > 0
        climbs = column == 0 and len(steps) >= _SURE_COUNT - 1 and min(steps) > 0
        if counts or climbs:
            raise rows[0].error(
                ", where the comma may be a decimal mark or may follow an index; "
                "use a decimal point, or put the line index,delay first"
            )
    return True


def _steps(rows: list[ListRow], column: int) -> list[Decimal]:
    numbers = [number for row in rows if (number := number_in(row.cell(column))) is not None]
    return [later - earlier for earlier, later in pairwise(numbers)]


def _delay_column(titles: list[str], rows: list[ListRow]) -> int:
    counts = Counter(i for row in rows for i, cell in enumerate(row.cells) if is_delay(cell))
    numeric = sorted(i for i, count in counts.items() if 2 * count > max(counts.values()))
    numeric = [i for i in numeric if i >= len(titles) or not is_about_losses(titles[i])] or numeric
    for pattern in _DELAY_TITLES if len(titles) > 1 else ():
        named = [i for i, title in enumerate(titles) if pattern.search(title)]
        if pattern is _PING_TITLE and len(numeric) > 1:
            # It may as well number the pings.
            named = [i for i in named if i in counts and min(_steps(rows, i), default=0) <= 0]
            named = [i for i in named if not is_about_losses(titles[i])]
        if named:
            numeric = [i for i in named if i in counts] or named[:1]
            break
    if len(numeric) > 1:
        # An index or a clock only climbs. If the delays do too, the index climbs by ones.
        steps = {i: _steps(rows, i) for i in numeric}
        numeric = (
            [i for i in numeric if min(steps[i], default=0) <= 0]
            or [i for i in numeric if set(steps[i]) != {1}]
            or numeric
        )
    if len(numeric) > 1:
        raise rows[0].error(
            f", and {len(numeric)} of its columns could be the delays; "
            "keep one, remove any marks of thousands, or name the columns in a first line and "
            "call just one of them delay"
        )
    column = numeric[0] if numeric else 0
    has_next = len(titles) > 1 or all(len(row.cells) > 1 or "," in row.text for row in rows)
    is_index = len(rows) >= _SURE_COUNT and set(_steps(rows, column)) == {1}
    if column == 0 and has_next and is_index and rows[0].cell(0) in ("0", "1"):
        raise rows[0].error(", an index with no delay beside it")
    if column < len(titles) and _CLOCK_TITLE.fullmatch(titles[column]):
        climbs = _steps(rows, column)
        if len(climbs) >= 2 * _SURE_COUNT and min(climbs) > 0:
            raise rows[0].error(
                ", and its times only climb, as a clock does; call the delays delay"
            )
    return column


def _refuse_split_numbers(
    titles: list[str], rows: list[ListRow], column: int, separator: str
) -> None:
    """A number such as 1,200.5 without quotes makes one cell too many, and would be read as 1."""
    width = len(titles) if len(titles) > 1 else median_low(len(row.cells) for row in rows)
    for row in rows:
        if len(row.cells) > max(width, column + 1) and is_delay(
            both := separator.join(row.cells[column:][:2])
        ):
            raise row.error(
                f", where {quoted(both)} may be one number or two columns; "
                "write it with a decimal point and no mark of thousands"
            )


def _refuse_thousands(rows: list[ListRow], column: int) -> None:
    """1,250 is always unclear, and so is 1.250 among decimal commas."""
    has_commas = any("," in row.cell(column) for row in rows)
    for row in rows if has_commas else ():
        if match := _MAYBE_THOUSANDS.fullmatch(row.cell(column)):
            mark = "comma" if match[1] == "," else "point"
            raise row.error(f", where the {mark} may mark thousands; use only decimal points")


def _delay_us(row: ListRow, text: str, unit_us: Decimal) -> int:
    if (number := number_in(text)) is None:
        raise row.error("; expected one delay in milliseconds, 0 or more, or a # comment")
    # Rounded up, so that nothing arrives sooner than the file says.
    delay_us = math.ceil(number * unit_us)
    if delay_us > MAX_DELAY_US:
        raise row.error(f"; the longest delay is {MAX_DELAY_US // 1000} ms")
    return delay_us
