"""Strict building blocks for the layouts.

Left to itself, construct accepts unknown enum values, flag bits and tags, and trailing bytes.
These refuse them, when parsing and when building, and every error carries the field's path.
Nothing here is compiled: construct's compiled parsers accept truncated input.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from enum import IntEnum, IntFlag
from typing import IO, TYPE_CHECKING, Any

import construct as c

from tileglide_protocol.text import UNSAFE

if TYPE_CHECKING:
    Layout = c.Construct[Any, Any]
    _Adapter = c.Adapter[Any, Any, Any, Any]
    _Construct = Layout
else:
    Layout = _Construct = c.Construct
    _Adapter = c.Adapter

U8, U16, U24, U32 = c.Int8ub, c.Int16ub, c.Int24ub, c.Int32ub
I8, I16 = c.Int8sb, c.Int16sb


class Converted(_Adapter):
    """A layout seen through two functions, either of which may raise ValueError."""

    def __init__(
        self, layout: Layout, decode: Callable[[Any], Any], encode: Callable[[Any], Any]
    ) -> None:
        super().__init__(layout)
        self._functions = decode, encode

    def _decode(self, obj: Any, context: Any, path: str) -> Any:
        return self._convert(self._functions[0], obj, path)

    def _encode(self, obj: Any, context: Any, path: str) -> Any:
        return self._convert(self._functions[1], obj, path)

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
    return checked(
        layout, lambda value: None if low <= value <= high else f"{value} is not {low} to {high}"
    )


def choice(kind: type[IntEnum]) -> Layout:
    """One byte that is a member of an enumeration."""
    return Converted(U8, kind, kind)


def bits(allowed: type[IntFlag] | IntFlag) -> Layout:
    """One byte of flags, as a plain int."""
    known = sum(map(int, allowed))
    return checked(
        U8, lambda value: f"unknown bits {value & ~known:#04x}" if value & ~known else None
    )


BOOL = Converted(within(U8, 0, 1), bool, int)


def counted_bytes(most: int) -> Layout:
    """A u8 length, then that many bytes."""
    return c.Prefixed(within(U8, 0, most), c.GreedyBytes)


def text(most_bytes: int) -> Layout:
    """A u8 length, then UTF-8 with no control characters."""
    string = Converted(counted_bytes(most_bytes), bytes.decode, str.encode)
    return checked(
        string, lambda value: "has a control character" if UNSAFE.search(value) else None
    )


def listed(count: Layout, item: Layout) -> Layout:
    """A count, then that many items, as a tuple."""
    return Converted(c.PrefixedArray(count, item), tuple, list)


def shaped(kind: Callable[..., Any], /, **fields: Layout) -> Layout:
    """Fields in order, as an instance of `kind`, which has attributes of the same names."""
    return Converted(
        c.Struct(**fields),
        lambda parsed: kind(**{name: parsed[name] for name in fields}),
        lambda value: {name: getattr(value, name) for name in fields},
    )


class Tagged(_Construct):
    """A tag byte that says which kind of value follows."""

    def __init__(self, kinds: Mapping[int, tuple[type, Layout]]) -> None:
        super().__init__()
        self._by_tag = {tag: layout for tag, (_, layout) in kinds.items()}
        self._by_type = {kind: tag for tag, (kind, _) in kinds.items()}

    def _parse(self, stream: IO[bytes], context: Any, path: str) -> Any:
        tag = parse_inside("tag" / U8, stream, context, path)
        if tag not in self._by_tag:
            raise c.ValidationError(f"unknown value {tag:#04x}", f"{path} -> tag")
        return parse_inside(self._by_tag[tag], stream, context, path)

    def _build(self, obj: Any, stream: IO[bytes], context: Any, path: str) -> Any:
        if type(obj) not in self._by_type:
            raise c.ValidationError(f"{type(obj).__name__} does not belong here", path)
        tag = self._by_type[type(obj)]
        stream.write(bytes([tag]))
        return build_inside(self._by_tag[tag], obj, stream, context, path)


class Repeated(_Construct):
    """Items up to the end of the bytes. construct's GreedyRange would stop at a bad one."""

    def __init__(self, item: Layout, most: int) -> None:
        super().__init__()
        self._item, self._most = item, most

    def _parse(self, stream: IO[bytes], context: Any, path: str) -> tuple[Any, ...]:
        items: list[Any] = []
        while stream.read(1):
            stream.seek(-1, 1)
            self._admit(len(items) + 1, path)
            items.append(parse_inside(self._item, stream, context, path))
        return tuple(items)

    def _build(self, obj: Any, stream: IO[bytes], context: Any, path: str) -> Any:
        self._admit(len(obj), path)
        for item in obj:
            build_inside(self._item, item, stream, context, path)
        return obj

    def _admit(self, count: int, path: str) -> None:
        if count > self._most:
            raise c.ValidationError(f"more than {self._most} items", path)


class Shortcut(_Construct):
    """A layout with a quicker reader, which leaves to the layout whatever it returns None for.

    The reader is used only by a parse with `shortcuts=True`, so that tests can compare the two.
    """

    def __init__(self, layout: Layout, read: Callable[[IO[bytes]], Any]) -> None:
        super().__init__()
        self._layout, self._read = layout, read

    def _parse(self, stream: IO[bytes], context: Any, path: str) -> Any:
        if context._params.get("shortcuts"):
            start = stream.tell()
            if (value := self._read(stream)) is not None:
                return value
            stream.seek(start)
        return parse_inside(self._layout, stream, context, path)

    def _build(self, obj: Any, stream: IO[bytes], context: Any, path: str) -> Any:
        return build_inside(self._layout, obj, stream, context, path)


def whole(layout: Layout) -> Layout:
    """A value that must use up its bytes."""
    return c.FocusedSeq("_value", "_value" / layout, c.Terminated)


def parse_inside(layout: Any, stream: IO[bytes], context: Any, path: str) -> Any:
    """Parses a part of a custom construct, keeping the path. The stubs hide this method."""
    return layout._parsereport(stream, context, path)


def build_inside(layout: Any, value: Any, stream: IO[bytes], context: Any, path: str) -> Any:
    """The counterpart of `parse_inside`."""
    return layout._build(value, stream, context, path)
