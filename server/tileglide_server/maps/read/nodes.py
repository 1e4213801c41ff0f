"""Opens a file in either of Tiled's formats, and reads its fields with their types checked.

The content decides the format, never the file's name. XML gives every value as text and JSON may
give anything, so each accessor takes both and names the field when it can make no sense of it.
"""

import codecs
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from tileglide_protocol.file_text import decode_text
from tileglide_protocol.manifest import Colour
from tileglide_server.maps.errors import MapError, quoted
from tileglide_server.maps.limits import MAX_ELEMENTS, MAX_FILE_BYTES, MAX_NESTING, Budget
from tileglide_server.maps.read.files import read_bytes
from tileglide_server.maps.read.properties import Properties, as_flag, as_number
from tileglide_server.maps.read.xml_form import NOT_UTF8, Record, parse_xml

# Enough of a file to hold its first character that is not a space.
_OPENING_BYTES = 4096
_COLOUR = re.compile(r"#?([0-9a-fA-F]{2})?([0-9a-fA-F]{6})")


Members = Callable[[str], Mapping[str, object]]
"""Gives the default properties of a class."""


def _no_members(_: str) -> Mapping[str, object]:
    return {}


@dataclass(frozen=True, slots=True)
class TiledNode:
    """An XML element or a JSON object."""

    record: Record
    file: Path
    label: str = ""  # what messages call it

    def error(self, cause: str) -> MapError:
        """An error about this node."""
        return MapError(self.file, f"{self.label}: {cause}" if self.label else cause)

    def called(self, label: str) -> "TiledNode":
        """The same node, under another label."""
        return TiledNode(self.record, self.file, label)

    def has(self, key: str) -> bool:
        """Whether a field is there and not blank."""
        return self.record.get(key) not in (None, "")

    def text(self, key: str, default: str = "") -> str:
        """A field as text."""
        value = self.record[key] if self.has(key) else default
        if isinstance(value, list | dict):
            raise self.error(f"{key} is not text")
        return str(value)

    def number(self, key: str, default: float | None = None) -> float:
        """A finite number. Without a default, the field is required."""
        if not self.has(key):
            if default is None:
                raise self.error(f"{key} is missing")
            return default
        if (number := as_number(self.record[key])) is None:
            raise self.error(f"{key} is {quoted(self.record[key])}, not a usable number")
        return number

    def integer(self, key: str, default: int | None = None, *, least: int | None = None) -> int:
        """A whole number."""
        number = self.number(key, default)
        if number != int(number):
            raise self.error(f"{key} is {number}, not a whole number")
        if least is not None and number < least:
            raise self.error(f"{key} is {int(number)}, and must be at least {least}")
        return int(number)

    def flag(self, key: str, default: bool = False) -> bool:
        """A truth value."""
        flag = as_flag(self.record[key]) if self.has(key) else default
        if flag is None:
            raise self.error(f"{key} is {quoted(self.record[key])}, neither true nor false")
        return flag

    def colour(self, key: str, default: Colour) -> Colour:
        """#RRGGBB or #AARRGGBB. Tiled ignores any other text, and so does this."""
        if not (match := _COLOUR.fullmatch(self.text(key).strip())):
            return default
        return Colour(*bytes.fromhex(match[2] + (match[1] or "ff")))

    def child(self, key: str) -> "TiledNode":
        """A nested node, which is empty if absent."""
        value = self.record.get(key) or {}
        if not isinstance(value, dict):
            raise self.error(f"{key} is not an object")
        return TiledNode(value, self.file, self.label)

    def children(self, key: str) -> list["TiledNode"]:
        """A list of nested nodes."""
        values = self.record.get(key) or []
        if not isinstance(values, list) or not all(isinstance(v, dict) for v in values):
            raise self.error(f"{key} is not a list of objects")
        return [TiledNode(value, self.file, self.label) for value in values]

    def properties(self, members: Members = _no_members, key: str = "properties") -> Properties:
        """Custom properties, which JSON before Tiled 1.2 kept in an object."""
        if isinstance(old_style := self.record.get(key), dict):
            return Properties(old_style.items())
        return Properties((node.text("name"), node._value(members)) for node in self.children(key))

    def _value(self, members: Members) -> object:
        """A property's value in its own type. XML has only text, and nests members as elements."""
        value = self.record.get("default", self.record.get("value"))
        match self.text("type"):
            case "bool":
                return bool(as_flag(value))
            case "int" | "object":
                return int(as_number(value) or 0)
            case "float":
                return as_number(value) or 0.0
            case "class":
                own = value if isinstance(value, dict) else self.properties(members)
                return {**members(self.text("propertytype") or self.text("propertyType")), **own}
            case "list":
                items = self.children("value" if isinstance(value, list) else "items")
                return [item._value(members) for item in items]
        return value


def open_node(path: Path, expected: str) -> TiledNode:
    """The root of a file that must be of one kind, such as a "map" or a "tileset"."""
    content = read_bytes(path, MAX_FILE_BYTES)
    is_wide = b"\0" in content[:4]  # two or four bytes to a character
    if not is_wide:
        content = content.removeprefix(codecs.BOM_UTF8).strip(b"\0\x1a \t\r\n")
    opening = decode_text(content[:_OPENING_BYTES]).lstrip()
    if opening.startswith("<"):
        # An editor that saves as UTF-16 leaves the declaration of UTF-8 in place.
        root = TiledNode(parse_xml(content, path, "UTF-16" if is_wide else None), path)
    elif opening.startswith("{"):
        root = TiledNode(_parse_json(content, path), path)
    else:
        cause = "it holds neither XML nor a JSON object" if opening else "the file is empty"
        raise MapError(path, f"not a Tiled {expected}: {cause}")
    if (kind := root.text("type", expected)).casefold() != expected:
        raise MapError(path, f"not a Tiled {expected}: it holds a {quoted(kind)}")
    return root


def _parse_json(content: bytes, path: Path) -> Record:
    # Each would take a hundred bytes of memory for two in the file.
    Budget(MAX_ELEMENTS, "elements").spend(content.count(b"{") + content.count(b"["), path)
    try:
        record: Record = json.loads(content, strict=False)
    except RecursionError:
        raise MapError(path, f"nested too deeply: the limit is {MAX_NESTING} levels") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise MapError(path, f"line {line} {NOT_UTF8}") from None
    except json.JSONDecodeError as error:
        cause = f"{error.msg}: line {error.lineno}, column {error.colno}"
        raise MapError(path, f"broken JSON: {cause}") from None
    except ValueError:
        raise MapError(path, "broken JSON: a number is too long") from None
    return record
