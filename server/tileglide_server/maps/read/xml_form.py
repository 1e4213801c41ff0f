"""Turns Tiled's XML into the shape of Tiled's JSON, so that one parser serves both.

Attributes become keys and keep their text. A table says where each child element goes in its
parent. Entities are refused outright, and no DTD is ever fetched.
"""

from pathlib import Path
from typing import Any
from xml.parsers import expat

from tileglide_server.maps.errors import MapError
from tileglide_server.maps.limits import MAX_ELEMENTS, MAX_NESTING, Budget

Record = dict[str, Any]

NOT_UTF8 = "is not UTF-8: save the file as UTF-8, as Tiled does"

_LAYER_TYPES = {
    "layer": "tilelayer",
    "objectgroup": "objectgroup",
    "imagelayer": "imagelayer",
    "group": "group",
}
# (parent, child): the list in the parent that the child joins.
_LISTS = {
    **{(parent, child): "layers" for parent in ("map", "group") for child in _LAYER_TYPES},
    ("map", "tileset"): "tilesets",
    ("tileset", "tile"): "tiles",
    ("objectgroup", "object"): "objects",
    ("data", "chunk"): "chunks",
    ("properties", "property"): "properties",
    ("objecttypes", "objecttype"): "types",
    ("objecttype", "property"): "properties",
    ("property", "item"): "items",
    ("item", "item"): "items",
    ("animation", "frame"): "animation",
}
# Elements that JSON lacks: their keys move up into the parent, some under another name.
_DISSOLVED: dict[str, dict[str, str]] = {
    "properties": {"properties": "properties"},
    "animation": {"animation": "animation"},
    "data": {key: key for key in ("encoding", "compression", "data", "chunks")},
    "image": {
        "source": "image",
        "width": "imagewidth",
        "height": "imageheight",
        "trans": "transparentcolor",
        "data": "imagedata",
    },
}
# Where an element's text goes, unless it has that key already.
_TEXT_KEYS = {"data": "data", "chunk": "data", "property": "value"}
_FLAGS = frozenset({"ellipse", "point", "capsule", "text"})


def parse_xml(content: bytes, path: Path, encoding: str | None) -> Record:
    """The root element, with its tag under "type". `encoding` overrides the declared one."""
    builder = _XmlBuilder(path)
    parser = expat.ParserCreate(encoding)
    parser.buffer_text = True
    parser.StartElementHandler = builder.open
    parser.EndElementHandler = builder.close
    parser.CharacterDataHandler = builder.add_text
    parser.EntityDeclHandler = builder.refuse_declaration
    parser.AttlistDeclHandler = builder.refuse_declaration
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        # Expat stops at a byte that it cannot decode, or at the one after it.
        near = content[max(parser.ErrorByteIndex - 1, 0) : parser.ErrorByteIndex + 1]
        hint = "" if near.isascii() else f"; perhaps that line {NOT_UTF8}"
        raise MapError(path, f"broken XML: {error}{hint}") from None
    except (LookupError, ValueError):
        raise MapError(path, f"its declared encoding {NOT_UTF8}") from None
    return builder.root


class _XmlBuilder:
    def __init__(self, path: Path) -> None:
        self.root: Record = {}
        self._path = path
        self._open: list[tuple[str, Record, list[str]]] = []
        self._elements = Budget(MAX_ELEMENTS, "elements")

    def refuse_declaration(self, *_: object) -> None:
        raise MapError(self._path, "declares XML entities or attributes, which Tiled never does")

    def open(self, tag: str, attributes: Record) -> None:
        if len(self._open) >= MAX_NESTING:
            raise MapError(self._path, f"nested too deeply: the limit is {MAX_NESTING} levels")
        self._open.append((tag, attributes, []))

    def add_text(self, text: str) -> None:
        tag, _, texts = self._open[-1]
        if tag in _TEXT_KEYS:
            texts.append(text)

    def close(self, _: str) -> None:
        tag, record, texts = self._open.pop()
        if tag in _TEXT_KEYS:
            record.setdefault(_TEXT_KEYS[tag], "".join(texts))
        if not self._open:
            self.root = record | {"type": tag}
            return
        parent_tag, parent, parent_texts = self._open[-1]
        if tag == "tile" and parent_tag in ("data", "chunk"):
            # The oldest encoding has an element a cell. Read as CSV, it needs no object for each.
            parent_texts.append(record.get("gid", "0") + ",")
            return
        self._elements.spend(1 + str(record.get("points", "")).count(","), self._path)
        _attach(tag, record, parent_tag, parent)


def _attach(tag: str, record: Record, parent_tag: str, parent: Record) -> None:
    if key := _LISTS.get((parent_tag, tag)):
        if key == "layers":
            record["type"] = _LAYER_TYPES[tag]
        if not isinstance(parent.get(key), list):
            parent[key] = []
        parent[key].append(record)
    elif tag in _DISSOLVED:
        parent.update({new: record[old] for old, new in _DISSOLVED[tag].items() if old in record})
    elif tag in ("polygon", "polyline"):
        # Splitting stops at the corners that were paid for, whatever else the text holds.
        points = str(record.get("points", ""))
        pairs = (pair.partition(",") for pair in points.split(maxsplit=points.count(",")))
        parent[tag] = [{"x": x, "y": y} for x, _, y in pairs]
    else:
        parent[tag] = True if tag in _FLAGS else record
