"""Which values a store gives back unchanged, and how many bytes they take there."""

import json
import math
import reprlib
from typing import Any

MAX_VALUE_BYTES = 256 * 2**10
# Far below the depth at which Python's JSON reader or a database gives up.
MAX_DEPTH = 32
# A key of the world is a row's primary key, and PostgreSQL indexes at most 2,704 bytes.
MAX_KEY_BYTES = 512

ABSENT: Any = object()
"""Stands for the value of a key that is not there."""

_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
_ADVICE = "use texts, numbers, booleans, None, plain lists, and plain dicts with texts as keys"


class Checked:
    """Marks the subclasses of dict and list that saved data is made of."""

    __slots__ = ()


def encode(value: object) -> str:
    """Compact JSON. Half a surrogate pair, which an older store may hold, stays an escape."""
    text = _ENCODER.encode(value)
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def size_of(value: object) -> int:
    """The bytes of UTF-8 that a value takes in a store."""
    return len(str(value)) if type(value) is int else len(encode(value).encode())


def check_key(key: object) -> None:
    """Refuses a top-level key that a store cannot keep."""
    _check_inner_key("saved data", key)
    assert isinstance(key, str)
    if "\0" in key or len(key.encode()) > MAX_KEY_BYTES:
        raise ValueError(
            f"the key {reprlib.repr(key)} of saved data must have at most {MAX_KEY_BYTES} bytes, "
            "and no NUL character"
        )


def check_value(name: str, value: object, depth: int = 0, inside: object = None) -> None:
    """Refuses a value that a store would change, if it were put `depth` levels deep in `inside`.

    It also refuses a value that is certainly too large. That bounds the work for a list that holds
    another list many times over.
    """
    least_bytes = 0
    waiting: list[tuple[Any, int]] = [(value, depth)]
    while waiting:
        value, depth = waiting.pop()
        kind = type(value)
        if kind is str:
            _check_text(name, value)
            least_bytes += len(value)
        elif kind is dict or kind is list or isinstance(value, Checked):
            items: Any = value
            if items is inside or depth >= MAX_DEPTH:
                raise ValueError(f"{name} would hold itself, or be over {MAX_DEPTH} levels deep")
            if isinstance(items, dict):
                for key in items:
                    _check_inner_key(name, key)
                    least_bytes += len(key)
                items = items.values()
            least_bytes += len(items)
            waiting += [(each, depth + 1) for each in items]
        elif kind is float and not math.isfinite(value):
            raise TypeError(f"{name} must be JSON, which has no {value}")
        elif kind is int and value.bit_length() > 2000:  # Python may refuse to read 640 digits.
            raise ValueError(f"{name} would hold a number of more than 600 digits")
        elif not (value is None or kind is int or kind is bool or kind is float):
            raise TypeError(
                f"{name} must be JSON, and a store would not give back the {kind.__name__} "
                f"{reprlib.repr(value)}: {_ADVICE}"
            )
        if least_bytes > MAX_VALUE_BYTES:
            raise ValueError(f"{name} would have more than the {MAX_VALUE_BYTES} bytes that it may")


def check_size(name: str, size: int, most: int = MAX_VALUE_BYTES) -> None:
    """Refuses a size over the limit."""
    if size > most:
        raise ValueError(f"{name} would have {size} bytes, and may have {most}")


def _check_inner_key(name: str, key: object) -> None:
    if type(key) is not str:
        raise TypeError(
            f"a key in {name} is the {type(key).__name__} {reprlib.repr(key)}, not a text, so a "
            "store would give it back changed: use str(key)"
        )
    _check_text(name, key)


def _check_text(name: str, text: str) -> None:
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise ValueError(f"{name} would hold a text that is not Unicode: {error}") from None
