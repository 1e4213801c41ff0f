"""Custom properties and names, compared as people write them.

`dest_map`, `destMap` and `Dest Map` are one name. Any game may use any name for something else,
so a value of the wrong type is never an error here: it reads as absent.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, TypeVar

Value = TypeVar("Value")

# Above any tile ID with its flip bits, and small enough that products stay exact and finite.
_LARGEST_NUMBER = 2.0**33
_FLAGS = dict.fromkeys(("true", "t", "yes", "on"), True)
_FLAGS |= dict.fromkeys(("false", "f", "no", "off"), False)
_WORD_BREAK = re.compile(r"[\W\d_]+|(?<=[a-z])(?=[A-Z])")


@lru_cache(maxsize=4096)
def key_of(name: str) -> str:
    """A name without its letter case, spaces or punctuation."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return "".join(filter(str.isalnum, folded)) or folded


@lru_cache(maxsize=4096)
def split_words(name: str) -> tuple[str, ...]:
    """The words of a name, in lower case and without its numbers."""
    name = unicodedata.normalize("NFKC", name)
    return tuple(word.casefold() for word in _WORD_BREAK.split(name) if word)


def stem_of(name: str) -> str:
    """A name's key without its numbers, so that "Spawn Point 2" is a spawn point."""
    return "".join(split_words(name))


def words_of(name: str) -> frozenset[str]:
    """The words of a name, and all of them joined: "ForeGround 2" has "foreground" too."""
    return frozenset([*split_words(name), stem_of(name)])


def as_number(value: object) -> float | None:
    """A finite number, written as one or as text."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return None
    return number if abs(number) <= _LARGEST_NUMBER else None


def as_flag(value: object) -> bool | None:
    """A truth value, written as one, as a word or as a number."""
    if isinstance(value, bool):
        return value
    if (number := as_number(value)) is not None:
        return number != 0
    return _FLAGS.get(value.strip().casefold()) if isinstance(value, str) else None


class Properties(Mapping[str, Any]):
    """Each accessor takes alternative names, and answers for the first with a fitting value."""

    __slots__ = ("_names", "_tiers", "by_key")

    def __init__(self, pairs: Iterable[tuple[str, object]] = ()) -> None:
        written = dict(pairs)
        self.by_key = {key_of(name): value for name, value in written.items()}
        self._names = {key_of(name): name for name in written}
        self._tiers: tuple[Properties, ...] = ()

    def __getitem__(self, name: str) -> Any:
        if key_of(name) not in self.by_key:
            raise KeyError(name)
        return self.by_key[key_of(name)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names.values())

    def __len__(self) -> int:
        return len(self.by_key)

    def __repr__(self) -> str:
        return repr(dict(self))

    def over(self, inherited: "Properties") -> "Properties":
        """These properties, and the inherited ones that they leave unset."""
        if not (self.by_key and inherited.by_key):
            return self if self.by_key else inherited
        merged = Properties()
        merged.by_key = inherited.by_key | self.by_key
        merged._names = inherited._names | self._names
        merged._tiers = self.tiers + inherited.tiers
        return merged

    @property
    def tiers(self) -> tuple["Properties", ...]:
        """Those that were set on the thing itself, then each set that it inherits."""
        return self._tiers or (self,)

    def has(self, *names: str) -> bool:
        """Whether any is set, to whatever value."""
        return bool(self._given(names))

    def flag(self, *names: str) -> bool | None:
        """A truth value."""
        return next((f for v in self._given(names) if (f := as_flag(v)) is not None), None)

    def mark(self, *names: str) -> bool | None:
        """A truth value, where blank is true: before properties had types, being there was all."""
        flag = self.flag(*names)
        return True if flag is None and "" in self._given(names) else flag

    def typed(self, name: str, kind: type[Value]) -> Value | None:
        """A value that was saved with exactly this type."""
        value = self.by_key.get(key_of(name))
        return value if type(value) is kind else None

    def number(self, *names: str) -> float | None:
        """A number. A bool is none."""
        return next((n for v in self._given(names) if (n := as_number(v)) is not None), None)

    def integer(self, *names: str) -> int | None:
        """A number, rounded down."""
        number = self.number(*names)
        return None if number is None else int(number // 1)

    def text(self, *names: str) -> str:
        """Text, or a whole number as text."""
        texts = (str(v).strip() for v in self._given(names) if type(v) in (str, int))
        return next(filter(None, texts), "")

    def _given(self, names: tuple[str, ...]) -> list[object]:
        if not self.by_key or (keys := _keys_of(names)).keys().isdisjoint(self.by_key):
            return []
        return [self.by_key[key] for key in keys if key in self.by_key]


@lru_cache(maxsize=256)
def _keys_of(names: tuple[str, ...]) -> dict[str, None]:
    return dict.fromkeys(map(key_of, names))
