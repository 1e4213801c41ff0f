"""Reads Tiled's `.world` files, which lay maps out side by side."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tileglide_protocol.grid import Bounds
from tileglide_server.maps.errors import quoted
from tileglide_server.maps.read.files import FileFinder
from tileglide_server.maps.read.nodes import TiledNode, open_node

WORLD_SUFFIX = ".world"


class WorldEntry(NamedTuple):
    """A map's place in a world."""

    path: Path
    pixels: Bounds  # on screen. Old files leave the size at 0


def read_world(path: Path, finder: FileFinder) -> list[WorldEntry]:
    """The maps that a world lists or matches, as far as they are there."""
    root = open_node(path, "world")
    entries = []
    for node in root.children("maps"):
        if found := finder.search(node.text("fileName"), path):
            pixels = Bounds(*(int(node.number(key, 0)) for key in Bounds._fields))
            entries.append(WorldEntry(found, pixels))
    for pattern in root.children("patterns"):
        entries += _matches(pattern, finder.files(path.parent, ""))
    return entries


def _matches(pattern: TiledNode, files: list[Path]) -> Iterator[WorldEntry]:
    """A pattern reads a map's column and row from its file's name."""
    text = pattern.text("regexp")
    try:
        expression = re.compile(text)
    except (re.error, RecursionError, OverflowError):
        raise pattern.error(f"the pattern {quoted(text)} is not a regular expression") from None
    if expression.groups != 2:
        raise pattern.error(f"the pattern {quoted(text)} needs two groups, for x and y")
    across, down = (pattern.integer(f"multiplier{axis}", 1) for axis in "XY")
    left, top = (pattern.integer(f"offset{axis}", 0) for axis in "XY")
    size = pattern.integer("mapWidth", abs(across)), pattern.integer("mapHeight", abs(down))
    for file in files:
        match = expression.search(file.name)
        if match and all(re.fullmatch(r"[-+]?[0-9]{1,9}", part or "") for part in match.groups()):
            x, y = int(match[1]) * across + left, int(match[2]) * down + top
            yield WorldEntry(file, Bounds(x, y, *size))
