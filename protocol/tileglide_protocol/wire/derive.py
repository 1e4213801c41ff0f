"""Turns a layout into plain Python that reads or writes it, some thirty times faster.

construct's own compiler is no use here: its parsers accept truncated input. This one makes every
check that the layout makes, but explains nothing. On any of `FAULTS`, run construct to learn which
field is wrong. A `Hit` becomes:

    def read(data, at):
        v1, v3, = k0(data, at); at += 6      # struct.Struct(">IH").unpack_from
        v2 = k1(v1)                          # the check of an ID
        v4 = tuple.__new__(k2, (v2, v3,))    # k2 is Hit
        return v4, at

A layout in which one field's size depends on another's value is left to construct.
"""

import struct
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from io import BytesIO
from itertools import count, groupby
from typing import Any, NamedTuple

import construct as c

from tileglide_protocol.wire.fields import (
    Converted,
    Layout,
    Listed,
    Numerous,
    Recurring,
    Repeated,
    Shaped,
    Spread,
    Tagged,
    Whole,
)

# Wrappers that do nothing to the bytes.
_TRANSPARENT = (c.Renamed, Spread, Numerous)

Reader = Callable[[bytes, int], tuple[Any, int]]
"""From some bytes and an offset, to the value there and the offset after it."""
Writer = Callable[[Any], bytes]


@cache
def reader_of(layout: Layout) -> Reader:
    """The reader of a layout."""

    def interpret(data: bytes, at: int) -> tuple[Any, int]:
        stream = BytesIO(data)
        stream.seek(at)
        return layout.parse_stream(stream), stream.tell()

    try:
        return _ReaderSource().finish(layout)
    except NotImplementedError:
        return interpret


@cache
def writer_of(layout: Layout) -> Writer:
    """The writer of a layout. It takes a bare tuple, which is cheaper to make, for a named one."""
    try:
        return _WriterSource(checks=True).finish(layout)
    except NotImplementedError:
        return layout.build


def trusting_writer_of(layout: Layout, tag: bytes = b"") -> Writer:
    """The same without the checks, for values that cannot be wrong. It writes `tag` first."""
    return _WriterSource(checks=False).finish(layout, tag)


def leading_numbers(layout: Any, name: str = "") -> Iterator[tuple[str, str]]:
    """The name and struct format of each number that a layout starts with, as numpy takes them."""
    while isinstance(layout, (Converted, *_TRANSPARENT)):
        layout = layout.subcon
    if isinstance(layout, c.FormatField):
        # To numpy, "L" is as long as a C long.
        yield name, layout.fmtstr.replace("L", "I")
    elif isinstance(layout, Shaped):
        for field, inner in layout.fields.items():
            if not (numbers := list(leading_numbers(inner, field))):
                return
            yield from numbers


class _Source:
    """A function that is being written."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._constants: dict[str, object] = {}
        self._serial = count()

    def constant(self, value: object) -> str:
        self._constants[name := f"k{len(self._constants)}"] = value
        return name

    def variable(self) -> str:
        return f"v{next(self._serial)}"

    def assign(self, expression: str) -> str:
        self.lines.append(f"{(name := self.variable())} = {expression}")
        return name

    def require(self, condition: str) -> None:
        self.lines.append(f"if not ({condition}): raise ValueError")

    def function(self, parameters: str, result: str) -> Any:
        body = "\n    ".join([*self.lines, f"return {result}"])
        exec(f"def derived({parameters}):\n    {body}", self._constants)
        return self._constants["derived"]


class _ReaderSource(_Source):
    def __init__(self) -> None:
        super().__init__()
        # Neighbouring numbers are unpacked by one call, on the line kept at the first of them.
        self._numbers: dict[str, str] = {}
        self._numbers_line = 0

    def finish(self, layout: Layout) -> Reader:
        value = self._read(layout)
        self._unpack_numbers()
        reader: Reader = self.function("data, at", f"{value}, at")
        return reader

    def _read(self, layout: Any) -> str:
        """Adds the lines that read a layout, and returns the name of its value."""
        if isinstance(layout, _TRANSPARENT):
            return self._read(layout.subcon)
        if isinstance(layout, Converted):
            return self.assign(f"{self.constant(layout.decode)}({self._read(layout.subcon)})")
        if isinstance(layout, Shaped):
            return self._make(layout.kind, dict(self._attributes(layout)))
        if isinstance(layout, c.FormatField):
            if not self._numbers:
                self._numbers_line = len(self.lines)
                self.lines.append("")
            self._numbers[name := self.variable()] = layout.fmtstr[1:]
            return name
        if isinstance(layout, c.BytesInteger):
            return self.assign(f"int.from_bytes({self._take(str(layout.length))})")
        if isinstance(layout, c.Bytes) and isinstance(layout.length, int):
            return self._take(str(layout.length))
        if layout is c.GreedyBytes:
            return self._take("len(data) - at")
        return "None" if layout is c.Pass else self._read_container(layout)

    def _read_container(self, layout: Any) -> str:
        if isinstance(layout, c.Prefixed):
            content = self._take(self._read(layout.lengthfield))
            if layout.subcon is c.GreedyBytes:
                return content
            return self.assign(f"{self.constant(reader_of(layout.subcon))}({content}, 0)[0]")
        if isinstance(layout, Whole):
            value = self._read(layout.subcon)
            self._unpack_numbers()
            self.require("at == len(data)")
            return value
        if isinstance(layout, Listed):
            return self._read_items(layout.item, f"for _ in range({self._read(layout.count)})")
        if isinstance(layout, Repeated):
            loop = f"while at < len(data) and len({{items}}) <= {layout.most}"
            items = self._read_items(layout.item, loop)
            self.require(f"len({items}) <= {layout.most}")
            return items
        self._unpack_numbers()
        value = self.variable()
        if isinstance(layout, Tagged):
            kinds = layout.by_first_byte.items()
            readers = self.constant({at: (reader_of(kind), len(tag)) for at, (tag, kind) in kinds})
            self.lines.append(f"read, tag_size = {readers}[data[at]]")
            self.lines.append(f"{value}, at = read(data, at + tag_size)")
        elif isinstance(layout, Recurring):
            read = self.constant(lru_cache(layout.kept)(reader_of(layout.subcon)))
            self.lines.append(f"{value}, at = {read}(data, at)")
        else:
            raise NotImplementedError
        return value

    def _attributes(self, layout: Shaped) -> Iterator[tuple[str, str]]:
        for field, names in layout.attributes.items():
            value = self._read(layout.fields[field])
            for index, name in enumerate(names):
                yield name, f"{value}[{index}]" if names[1:] else value

    def _make(self, kind: Any, attributes: dict[str, str]) -> str:
        # A named tuple's own constructor would take as long as all the rest of a record.
        if names := getattr(kind, "_fields", None):
            items = ", ".join(attributes[name] for name in names)
            return self.assign(f"tuple.__new__({self.constant(kind)}, ({items},))")
        arguments = ", ".join(f"{name}={value}" for name, value in attributes.items())
        return self.assign(f"{self.constant(kind)}({arguments})")

    def _read_items(self, item: Layout, loop: str) -> str:
        self._unpack_numbers()
        items, read = self.assign("[]"), self.constant(reader_of(item))
        loop = loop.format(items=items)
        self.lines.append(f"{loop}: item, at = {read}(data, at); {items}.append(item)")
        return self.assign(f"tuple({items})")

    def _take(self, size: str) -> str:
        self._unpack_numbers()
        content = self.assign(f"data[at : (at := at + {size})]")
        self.require("at <= len(data)")
        return content

    def _unpack_numbers(self) -> None:
        if self._numbers:
            numbers = struct.Struct(">" + "".join(self._numbers.values()))
            names, unpack = ", ".join(self._numbers), self.constant(numbers.unpack_from)
            self.lines[self._numbers_line] = f"{names}, = {unpack}(data, at); at += {numbers.size}"
            self._numbers = {}


class _Piece(NamedTuple):
    """An expression for some bytes, or for a number that has a struct format."""

    expression: str
    format: str = ""


class _WriterSource(_Source):
    def __init__(self, *, checks: bool) -> None:
        super().__init__()
        self._checks = checks

    def finish(self, layout: Layout, tag: bytes = b"") -> Writer:
        pieces = [*(_Piece(str(byte), "B") for byte in tag), *self._write(layout, "value")]
        terms: list[str] = []
        for are_numbers, run in groupby(pieces, lambda it: it.format != ""):
            expressions, formats = zip(*run, strict=True)
            if are_numbers:
                pack = self.constant(struct.Struct(">" + "".join(formats)).pack)
                expressions = (f"{pack}({', '.join(expressions)})",)
            terms += expressions
        writer: Writer = self.function("value", " + ".join(terms) or "b''")
        return writer

    def _write(self, layout: Any, value: str) -> Iterator[_Piece]:
        """Adds the lines that check a value, and yields the pieces of its bytes."""
        if isinstance(layout, (Whole, *_TRANSPARENT)):
            yield from self._write(layout.subcon, value)
        elif isinstance(layout, Converted):
            if self._checks or layout.encode is not layout.decode:  # a check is both
                value = self.assign(f"{self.constant(layout.encode)}({value})")
            yield from self._write(layout.subcon, value)
        elif isinstance(layout, Shaped):
            attributes = self._attributes(layout, value)
            for field, names in layout.attributes.items():
                given = ", ".join(attributes[name] for name in names)
                yield from self._write(layout.fields[field], f"({given})")
        elif isinstance(layout, c.FormatField):
            yield _Piece(value, layout.fmtstr[1:])
        elif isinstance(layout, c.BytesInteger):
            yield _Piece(f"{value}.to_bytes({layout.length})")
        elif isinstance(layout, c.Bytes) and isinstance(layout.length, int):
            self.require(f"len({value}) == {layout.length}")
            yield _Piece(value)
        elif layout is c.GreedyBytes or (isinstance(layout, c.Bytes) and not self._checks):
            yield _Piece(value)
        elif layout is not c.Pass:
            yield from self._write_container(layout, value)

    def _write_container(self, layout: Any, value: str) -> Iterator[_Piece]:
        if isinstance(layout, c.Prefixed):
            if layout.subcon is not c.GreedyBytes:
                value = self.assign(f"{self.constant(self._inner(layout.subcon))}({value})")
            yield from self._write(layout.lengthfield, f"len({value})")
            yield _Piece(value)
        elif isinstance(layout, Listed | Repeated):
            if isinstance(layout, Listed):
                yield from self._write(layout.count, f"len({value})")
            else:
                self.require(f"len({value}) <= {layout.most}")
            yield _Piece(f"b''.join(map({self.constant(self._inner(layout.item))}, {value}))")
        elif isinstance(layout, Tagged):
            writers = {kind: (tag, writer_of(each)) for kind, (tag, each) in layout.by_kind.items()}
            chosen = self.assign(
                f"{self.constant(writers)}[{self.constant(layout.kind_of)}({value})]"
            )
            yield _Piece(f"{chosen}[0] + {chosen}[1]({value})")
        elif isinstance(layout, Recurring):
            write = self.constant(lru_cache(layout.kept)(writer_of(layout.subcon)))
            yield _Piece(f"{write}({value})")
        else:
            raise NotImplementedError

    def _inner(self, layout: Layout) -> Writer:
        return writer_of(layout) if self._checks else trusting_writer_of(layout)

    def _attributes(self, layout: Shaped, value: str) -> dict[str, str]:
        if names := getattr(layout.kind, "_fields", None):
            variables = {name: self.variable() for name in names}
            self.lines.append(f"{', '.join(variables.values())}, = {value}")
            return variables
        return {name: f"{value}.{name}" for each in layout.attributes.values() for name in each}
