"""Everything that the generator makes, by file name."""

import json
from collections.abc import Mapping
from pathlib import Path

from art import png
from art.cave import cave_map
from art.draft import Document
from art.figures import draw_atlas
from art.labs import lab_maps
from art.palette import Pixels
from art.tilesets import Tilesets
from art.village import village_maps

FOLDER = Path(__file__).parents[2] / "server" / "tileglide_server" / "content"

Files = dict[str, Document | Pixels]


def world_files() -> Files:
    """The maps, and the tilesets that hold what they use."""
    tilesets = Tilesets()
    files: Files = {**village_maps(tilesets), "cave.tmj": cave_map(tilesets), **lab_maps(tilesets)}
    for sheet in tilesets.sheets:
        files[f"{sheet.name}.tsj"] = sheet.document()
        files[f"{sheet.name}.png"] = sheet.image()
    return files


def figure_files() -> Files:
    """The figures' atlas and its index."""
    atlas, index = draw_atlas()
    return {"figures.png": atlas, "figures.json": index}


def _json(value: object, indent: str = "") -> str:
    """One line for each tile, object or figure: compact, yet a change makes a short diff."""
    inner = indent + " "
    if isinstance(value, Mapping) and (not indent or value.keys() & {"layers", "objects"}):
        items = (f"{inner}{json.dumps(key)}: {_json(item, inner)}" for key, item in value.items())
        return "{\n" + ",\n".join(items) + f"\n{indent}}}"
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _json(item, inner) for item in value) + f"\n{indent}]"
    return json.dumps(value, separators=(",", ":"))


def save(files: Files, folder: Path) -> None:
    """Write files into a folder."""
    for name, content in files.items():
        data = f"{_json(content)}\n".encode() if isinstance(content, dict) else png.encode(content)
        (folder / name).write_bytes(data)
