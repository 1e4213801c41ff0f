"""The rows of a list or a table of delays, and the numbers in their cells."""

import re
from decimal import Decimal
from typing import NamedTuple

from tileglide_tools.link.conditions import NetError, quoted

_DELAY = re.compile(r"\+?((?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:e[+-]?[0-9]{1,2})?)\s*(?:ms)?", re.I)
# Thousands that cannot be mistaken: the decimal mark is another, or they are set off by spaces.
_THOUSANDS = re.compile(
    r"\+?[1-9][0-9]{0,2}(?:(?:,[0-9]{3})+(?=\.)|(?:\.[0-9]{3})+(?=,)|(?:[ '\u2019][0-9]{3})+\b)"
)
# No delay needs more characters than this, and a short text is quick to match.
_MAX_DELAY_CHARACTERS = 40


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
    return number_in(text) is not None


def number_in(text: str) -> Decimal | None:
    """The number that a cell holds, or None."""
    if len(text) > _MAX_DELAY_CHARACTERS:
        return None
    if grouped := _THOUSANDS.match(text):
        text = re.sub("[^0-9]", "", grouped[0]) + text[grouped.end() :]
    match = _DELAY.fullmatch(text)
    return Decimal(match[1].replace(",", ".")) if match else None
