"""Strict building blocks for the layouts.

Left to itself, construct accepts unknown enum values, flag bits and tags, and trailing bytes.
These refuse them, when parsing and when building, and every error carries the field's path.
Each keeps what it was made of, so that `derive` can read the declaration.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Callable, Mapping
from contextlib import suppress
from enum import IntEnum, IntFlag
from functools import cache
from operator import attrgetter
from typing import IO, TYPE_CHECKING, Any

import construct as c

from tileglide_protocol.text import UNSAFE

if TYPE_CHECKING:
    Layout = c.Construct[Any, Any]
    _Adapter = c.Adapter[Any, Any, Any, Any]
    _Wrapper = c.Subconstruct[Any, Any, Any, Any]
    _Construct = Layout
else:
    Layout = _Construct = c.Construct
    _Adapter, _Wrapper = c.Adapter, c.Subconstruct

U8, U16, U24, U32 = c.Int8ub, c.Int16ub, c.Int24ub, c.Int32ub
I8, I16 = c.Int8sb, c.Int16sb

# What derived code raises for bad bytes or a bad value.
FAULTS = (ValueError, LookupError, OverflowError, struct.error, c.ConstructError)


class Converted(_Adapter):
    """A layout seen through two functions, either of which may raise ValueError."""

    def __init__(
        self, layout: Layout, decode: Callable[[Any], Any], encode: Callable[[Any], Any]
    ) -> None:
        super().__init__(layout)
        self.decode, self.encode = decode, encode

    def _decode(self, obj: Any, context: Any, path: str) -> Any:
        return self._convert(self.decode, obj, path)

    def _encode(self, obj: Any, context: Any, path: str) -> Any:
        return self._convert(self.encode, obj, path)

    @staticmethod
    def _convert(function: Callable[[Any], Any], value: Any, path: str) -> Any:
        try:
            return function(value)
        except ValueError as fault:
            raise c.ValidationError(str(fault), path) from None


def checked(layout: Layout, problem: Callable[[Any], str | None]) -> Layout:
    """Refuses a value for which `problem` has something to say."""

    def check(value: Any) -> Any:
        if reason := problem(value):
            raise ValueError(reason)
        return value

    return Converted(layout, check, check)


def within(layout: Layout, low: int, high: int) -> Layout:
    """An integer from `low` to `high`."""

    def check(value: int) -> int:
        if low <= value <= high:
            return value
        raise ValueError(f"{value} is not {low} to {high}")

    return Converted(layout, check, check)


def choice(kind: type[IntEnum], number: Layout = U8) -> Layout:
    """A number that is a member of an enumeration."""
    member = cache(kind)  # calling an enum is slow
    return Converted(number, member, member)


def bits(allowed: type[IntFlag] | IntFlag) -> Layout:
    """One byte of flags, as a plain int."""
    unknown = ~sum(map(int, allowed))

    def check(value: int) -> int:
        if value & unknown:
            raise ValueError(f"unknown bits {value & unknown:#04x}")
        return value

    return Converted(U8, check, check)


BOOL = Converted(within(U8, 0, 1), bool, int)


def counted_bytes(most: int) -> Layout:
    """A length, then that many bytes. The length is a u8, or a u16 if `most` needs one."""
    return c.Prefixed(within(U8 if most <= 0xFF else U16, 0, most), c.GreedyBytes)


def text(most_bytes: int, *, has_lines: bool = False) -> Layout:
    """A length, then UTF-8 with no control characters, but for line feeds if it `has_lines`."""

    def problem(value: str) -> str | None:
        unsafe = UNSAFE.search(value.replace("\n", "") if has_lines else value)
        return "has a control character" if unsafe else None

    return checked(Converted(counted_bytes(most_bytes), bytes.decode, str.encode), problem)


def matching(layout: Layout, pattern: str, wanted: str) -> Layout:
    """A text that fits a regular expression. `wanted` says the same in words."""
    return checked(layout, lambda value: None if re.fullmatch(pattern, value) else f"not {wanted}")


class Listed(_Wrapper):
    """A count, then that many items, as a tuple."""

    def __init__(self, count: Layout, item: Layout) -> None:
        parts = (
            "_count" / c.Rebuild(count, lambda context: len(context._items)),
            "_items" / c.Array(lambda context: context._count, item),
        )
        super().__init__(Converted(c.FocusedSeq("_items", *parts), tuple, list))
        self.count, self.item = count, item


class Spread(_Wrapper):
    """A field whose value is a tuple of several attributes of its `Shaped`."""

    def __init__(self, layout: Layout, *names: str) -> None:
        super().__init__(layout)
        self.names = names


class Shaped(_Adapter):
    """Fields in order, as an instance of `kind`, which has attributes of the same names."""

    def __init__(self, kind: Callable[..., Any], /, **fields: Layout) -> None:
        super().__init__(c.Struct(**fields))
        self.kind, self.fields = kind, fields
        self.attributes = {
            name: field.names if isinstance(field, Spread) else (name,)
            for name, field in fields.items()
        }

    def _decode(self, obj: Any, context: Any, path: str) -> Any:
        values: dict[str, Any] = {}
        for field, names in self.attributes.items():
            values.update(zip(names, obj[field] if names[1:] else [obj[field]], strict=True))
        return self.kind(**values)

    def _encode(self, obj: Any, context: Any, path: str) -> Any:
        return {field: attrgetter(*names)(obj) for field, names in self.attributes.items()}


class Tagged(_Construct):
    """A tag byte that says which kind of value follows.

    `kinds` gives each tag's kind and layout, and `kind_of` tells a value's kind. One kind may be
    `untagged`: it is known by the top bit of its own first byte.
    """

    def __init__(
        self,
        kinds: Mapping[int, tuple[object, Layout]],
        kind_of: Callable[[Any], object] = type,
        untagged: tuple[object, Layout] | None = None,
    ) -> None:
        super().__init__()
        self.kind_of = kind_of
        # Each layout with the bytes of its tag.
        self.by_kind = {kind: (bytes([tag]), layout) for tag, (kind, layout) in kinds.items()}
        self.by_first_byte = {tag[0]: (tag, layout) for tag, layout in self.by_kind.values()}
        if untagged:
            self.by_kind[untagged[0]] = b"", untagged[1]
            self.by_first_byte |= dict.fromkeys(range(0x80, 0x100), (b"", untagged[1]))

    def _parse(self, stream: IO[bytes], context: Any, path: str) -> Any:
        first = _parse_inside("tag" / U8, stream, context, path)
        if first not in self.by_first_byte:
            raise c.ValidationError(f"unknown value {first:#04x}", f"{path} -> tag")
        tag, layout = self.by_first_byte[first]
        stream.seek(len(tag) - 1, 1)
        return _parse_inside(layout, stream, context, path)

    def _build(self, obj: Any, stream: IO[bytes], context: Any, path: str) -> Any:
        if self.kind_of(obj) not in self.by_kind:
            raise c.ValidationError(f"{type(obj).__name__} does not belong here", path)
        tag, layout = self.by_kind[self.kind_of(obj)]
        stream.write(tag)
        return _build_inside(layout, obj, stream, context, path)


NOTHING = (type(None), c.Pass)


def optional(kind: type, layout: Layout) -> Layout:
    """The tag 0 for None, or 1 and a value."""
    return Tagged({0: NOTHING, 1: (kind, layout)}, lambda it: NOTHING[0] if it is None else kind)


class Repeated(_Construct):
    """Items up to the end of the bytes. construct's GreedyRange would stop at a bad one."""

    def __init__(self, item: Layout, most: int) -> None:
        super().__init__()
        self.item, self.most = item, most

    def _parse(self, stream: IO[bytes], context: Any, path: str) -> tuple[Any, ...]:
        items: list[Any] = []
        while stream.read(1):
            stream.seek(-1, 1)
            self._admit(len(items) + 1, path)
            items.append(_parse_inside(self.item, stream, context, path))
        return tuple(items)

    def _build(self, obj: Any, stream: IO[bytes], context: Any, path: str) -> Any:
        self._admit(len(obj), path)
        for item in obj:
            _build_inside(self.item, item, stream, context, path)
        return obj

    def _admit(self, count: int, path: str) -> None:
        if count > self.most:
            raise c.ValidationError(f"more than {self.most} items", path)


class Numerous(_Wrapper):
    """An item of a list that may be so long that construct would take seconds to find its fault.

    A parse that is given `reader_of` passes over the good items with their derived reader.
    """

    def _parse(self, stream: Any, context: Any, path: str) -> Any:
        if reader_of := context._params.get("reader_of"):
            with suppress(*FAULTS):
                value, end = reader_of(self.subcon)(stream.getvalue(), stream.tell())
                stream.seek(end)
                return value
        return _parse_inside(self.subcon, stream, context, path)


class Recurring(_Wrapper):
    """All the remaining bytes, of a value that comes so often that derived code remembers it."""

    def __init__(self, layout: Layout, kept: int) -> None:
        super().__init__(Whole(layout))
        self.kept = kept


class Whole(_Wrapper):
    """A value that must use up its bytes."""

    def _parse(self, stream: IO[bytes], context: Any, path: str) -> Any:
        value = _parse_inside(self.subcon, stream, context, path)
        _parse_inside(c.Terminated, stream, context, path)
        return value


def _parse_inside(layout: Any, stream: IO[bytes], context: Any, path: str) -> Any:
    """Parses a part of a custom construct, keeping the path. The stubs hide this method."""
    return layout._parsereport(stream, context, path)


def _build_inside(layout: Any, value: Any, stream: IO[bytes], context: Any, path: str) -> Any:
    return layout._build(value, stream, context, path)
