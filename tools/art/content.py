"""Everything that the generator makes, by file name."""

import json
from collections.abc import Mapping
from pathlib import Path

from art import png
from art.arena import lobby_map, samples_map, thing_sheets
from art.cave import cave_map
from art.deeps import halls_map, lair_map
from art.draft import Document
from art.figures import draw_atlas, draw_figure
from art.labs import lab_maps
from art.music import arena_sounds
from art.palette import Pixels
from art.quest_figures import CAST
from art.tilesets import Tilesets
from art.village import village_maps

FOLDER = Path(__file__).parents[2] / "server" / "tileglide_server" / "content"

File = Document | Pixels | bytes
Files = dict[str, File]


def world_files() -> Files:
    """The maps, and the tilesets that hold what they use."""
    tilesets = Tilesets()
    files: Files = {**village_maps(tilesets), "cave.tmj": cave_map(tilesets), **lab_maps(tilesets)}
    return files | _tileset_files(tilesets)


def quest_map_files() -> Files:
    """The maps that only the village game has, with tilesets of their own."""
    tilesets = Tilesets()
    files: Files = {"halls.tmj": halls_map(tilesets), "lair.tmj": lair_map(tilesets)}
    return files | _tileset_files(tilesets)


def quest_figure_files() -> Files:
    """A sheet for each of the village game's figures, and their index."""
    drawn = {name: draw_figure(name, CAST) for name in CAST}
    files: Files = {f"{name}.png": sheet for name, (sheet, _) in drawn.items()}
    return files | {"index.json": {"version": 1, "figures": [entry for _, entry in drawn.values()]}}


def arena_files() -> Files:
    """All that the arena game has beside its rules."""
    tilesets = Tilesets()
    files: Files = {"lobby.tmj": lobby_map(tilesets), "arena.tmj": samples_map(tilesets)}
    return {**files, **_tileset_files(tilesets), **thing_sheets(), **arena_sounds()}


def _tileset_files(tilesets: Tilesets) -> Files:
    files: Files = {}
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


def save(files: Mapping[str, File], folder: Path) -> None:
    """Write files into a folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        if isinstance(content, dict):
            content = f"{_json(content)}\n".encode()
        (folder / name).write_bytes(content if isinstance(content, bytes) else png.encode(content))
