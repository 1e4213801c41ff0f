"""The one error that a bad map causes, and how a map's own text is made safe to print."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path

# Enough to recognise a name, and short enough for a message to stay a line.
_QUOTED_CHARACTERS = 80
_LISTED_NAMES = 4


class MapError(Exception):
    """A map cannot be read or played. Its text is one line: the file at fault, then the cause."""

    def __init__(self, file: Path, cause: str) -> None:
        super().__init__(file, cause)
        self.file = file
        self.cause = printable(cause)

    def __str__(self) -> str:
        return f"{printable(str(self.file))}: {self.cause}"


def printable(text: str) -> str:
    """Text with its line breaks and terminal escapes spelt out."""
    return "".join(
        c if c.isprintable() or unicodedata.category(c) == "Zs" else ascii(c)[1:-1] for c in text
    )


def quoted(value: object) -> str:
    """Something from a map, fit for the middle of a message."""
    text = "..." if isinstance(value, list | dict) else str(value)
    if len(text) > _QUOTED_CHARACTERS:
        half = _QUOTED_CHARACTERS // 2
        text = f"{text[:half]}...{text[-half:]}"
    return f'"{printable(text)}"'


def listed(items: Iterable[str]) -> str:
    """The first few distinct items, and how many more there are."""
    distinct = list(dict.fromkeys(items))
    rest = len(distinct) - _LISTED_NAMES
    return ", ".join(distinct[:_LISTED_NAMES]) + (f" and {rest} more" if rest > 0 else "")
