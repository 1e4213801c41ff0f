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
from typing import NamedTuple

from tileglide_tools.link.conditions import MAX_DELAY_US, NetError, Recording, quoted

_DELAY = re.compile(r"\+?((?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:e[+-]?[0-9]{1,2})?)\s*(?:ms)?", re.I)
_MAYBE_THOUSANDS = re.compile(r"\+?[1-9][0-9]{0,2}([,.])[0-9]{3}\s*(?:ms)?", re.I)
# No delay needs more characters than this, and a short text is quick to match.
_MAX_DELAY_CHARACTERS = 40
# A title, a date, a note and the names of the columns.
_MAX_TITLE_ROWS = 6
# Fewer rows than this may count up by chance.
_SURE_COUNT = 4
_MAX_COLUMNS = 256

_VALUE_NOT_TITLE = re.compile(r'"?(?:[-+.\d]\S*|nan|inf|null|none|n/?a|lost|time(?:d )?out)$', re.I)
_TOTALS = re.compile(r"(?:(?:grand |sub)?totals?|sum|average|avg|mean|median|min|max):?", re.I)
_ROUND_TRIP_TITLE = re.compile(r"rtt|round.?trip|response.?time", re.I)
# The first that any title matches picks the column.
_DELAY_TITLES = (
    re.compile(r"dela[iy]|laten[cz]|verzögerung|retardo|atraso", re.I),
    _ROUND_TRIP_TITLE,
    re.compile(r"^(?:ms|lag)$", re.I),
)
_UNITS_US = {
    re.compile(r"(?<![a-z])(?:[uµμ]s|usec|microseconds)\W*$", re.I): 1,
    re.compile(r"(?:[_(\[]s|(?<![a-z-])(?:secs?|seconds))\W*$", re.I): 1_000_000,
}


class ListRow(NamedTuple):
    """A line that is neither blank nor a comment."""

    number: int
    text: str
    cells: list[str]

    def cell(self, column: int) -> str:
        """A cell, which is empty past the row's end."""
        return self.cells[column] if column < len(self.cells) else ""

    def error(self, cause: str) -> NetError:
        """An error that names this line."""
        return NetError(f"line {self.number} is {quoted(self.text)}{cause}")


def is_delay(text: str) -> bool:
    """Whether a text is one number, with or without its unit."""
    return _number(text) is not None


def read_delays_us(entries: list[tuple[int, str]]) -> Recording:
    """The delays on some numbered lines. Empty if none of the lines holds a number."""
    separator = _separator([text for _, text in entries])
    rows = [ListRow(number, text, _split(text, separator)) for number, text in entries]
    rows = [row for row in rows if row.cells]
    if not any(is_delay(cell) for row in rows for cell in row.cells):
        return ()
    titles, rows = _without_titles(rows)
    if separator == "," and len(titles) < 2 and _commas_are_decimal(rows):
        rows = [row._replace(cells=[",".join(row.cells)]) for row in rows]
    column = _delay_column(titles, rows)
    title = titles[column] if column < len(titles) else ""
    unit_us = Decimal(next((us for unit, us in _UNITS_US.items() if unit.search(title)), 1000))
    # PowerShell's Export-Csv gives each ping a status, and a lost one a time of 0.
    status = next((i for i, name in enumerate(titles) if name == "Status"), None)
    if status is not None and not any(row.cell(status) == "Success" for row in rows):
        status = None
    if status is not None or _ROUND_TRIP_TITLE.search(title):
        unit_us /= 2
    if unit_us < 500_000:
        _refuse_thousands(rows, column)
    return tuple(
        _delay_us(row, row.cell(column), unit_us)
        if status is None or row.cell(status) == "Success"
        else None
        for row in rows
    )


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
    titles = rows[count - 1].cells if count else []
    body = [
        row
        for row in rows[count:]
        if row.cells != titles and not (len(row.cells) > 1 and _TOTALS.fullmatch(row.cells[0]))
    ]
    return titles, body


def _commas_are_decimal(rows: list[ListRow]) -> bool:
    pairs = [row for row in rows if len(row.cells) > 1]
    decimal = [row for row in pairs if is_delay(",".join(row.cells)) and ", " not in row.text]
    if 2 * len(decimal) <= len(pairs) or not any(row.cells[0] for row in rows):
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
    numbers = [number for row in rows if (number := _number(row.cell(column))) is not None]
    return [later - earlier for earlier, later in pairwise(numbers)]


def _delay_column(titles: list[str], rows: list[ListRow]) -> int:
    counts = Counter(i for row in rows for i, cell in enumerate(row.cells) if is_delay(cell))
    numeric = sorted(i for i, count in counts.items() if 2 * count > max(counts.values()))
    for pattern in _DELAY_TITLES if len(titles) > 1 else ():
        if named := [i for i, title in enumerate(titles) if pattern.search(title)]:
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
            "keep one, or name the columns in a first line and call just one of them delay"
        )
    column = numeric[0] if numeric else 0
    has_next = len(titles) > 1 or all(len(row.cells) > 1 or "," in row.text for row in rows)
    is_index = len(rows) >= _SURE_COUNT and set(_steps(rows, column)) == {1}
    if column == 0 and has_next and is_index and rows[0].cell(0) in ("0", "1"):
        raise rows[0].error(", an index with no delay beside it")
    return column


def _refuse_thousands(rows: list[ListRow], column: int) -> None:
    """1,250 is always unclear, and so is 1.250 among decimal commas."""
    has_commas = any("," in row.cell(column) for row in rows)
    for row in rows if has_commas else ():
        if match := _MAYBE_THOUSANDS.fullmatch(row.cell(column)):
            mark = "comma" if match[1] == "," else "point"
            raise row.error(f", where the {mark} may mark thousands; use only decimal points")


def _number(text: str) -> Decimal | None:
    match = _DELAY.fullmatch(text) if len(text) <= _MAX_DELAY_CHARACTERS else None
    return Decimal(match[1].replace(",", ".")) if match else None


def _delay_us(row: ListRow, text: str, unit_us: Decimal) -> int:
    if (number := _number(text)) is None:
        raise row.error("; expected one delay in milliseconds, 0 or more, or a # comment")
    # Rounded up, so that nothing arrives sooner than the file says.
    delay_us = math.ceil(number * unit_us)
    if delay_us > MAX_DELAY_US:
        raise row.error(f"; the longest delay is {MAX_DELAY_US // 1000} ms")
    return delay_us
