"""Finds the other maps of a game: by file name, by title, or as neighbours in a `.world` file."""

import os
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from tileglide_protocol.grid import Bounds
from tileglide_server.maps.errors import MapError, quoted
from tileglide_server.maps.interpret import conventions as known
from tileglide_server.maps.interpret.findings import Findings
from tileglide_server.maps.limits import MAX_SEARCHED_BYTES, MAX_SEARCHED_FOLDERS
from tileglide_server.maps.read.files import FileFinder, folders_above, identity
from tileglide_server.maps.read.geometry import touch
from tileglide_server.maps.read.nodes import open_node
from tileglide_server.maps.read.properties import key_of
from tileglide_server.maps.read.world_file import WORLD_SUFFIX, WorldEntry, read_world


class WorldPlace(NamedTuple):
    """Where a `.world` file puts one map."""

    path: Path  # of the world
    pixels: Bounds
    neighbours: list[WorldEntry]  # the maps that touch it, or may


def first_map_of(world: Path) -> Path:
    """The map that a world starts in."""
    if not (entries := read_world(world, FileFinder(world))):
        raise MapError(world, "none of the maps that it names is there")
    return entries[0].path


class MapIndex:
    """Remembers every answer, since many warps ask the same."""

    def __init__(self, finder: FileFinder, chosen_world: Path | None) -> None:
        self._finder = finder
        self._chosen_worlds = [chosen_world] if chosen_world else []
        self._paths: dict[tuple[str, Path], Path | None] = {}
        self._worlds: dict[Path, dict[str, WorldEntry]] = {}
        self._titles: dict[Path, str] = {}
        self._names: dict[Path, dict[str, list[Path]]] = {}
        self._searched_bytes = 0

    def locate(self, reference: str, referrer: Path) -> Path | None:
        """Games name a map without its suffix, or by that of the format that they export."""
        if (reference, referrer) not in self._paths:
            found = (
                self._finder.search(name, referrer) for name in _spellings(reference, referrer)
            )
            self._paths[reference, referrer] = next(filter(None, found), None)
        return self._paths[reference, referrer]

    def titled(self, reference: str, referrer: Path) -> list[Path]:
        """The maps around with a title, or else with that name in another folder, nearest first."""
        folders = folders_above(referrer)
        top = next((f for f in folders if key_of(f.name) in known.MAP_FOLDER_NAMES), None)
        root = top or folders[min(1, len(folders) - 1)]
        if root not in self._names:
            self._names[root] = self._read_names(root, deep=top is not None)
        names = self._names[root]
        stem = reference.removesuffix(Path(reference).suffix * _is_map_name(reference))
        # Outside a folder of maps, a file of the same name next door may be another game's.
        files = [f for f in names.get(f"/{key_of(stem)}", []) if top or folders[0] in f.parents]
        found = names.get(key_of(reference)) or files
        return sorted(found, key=lambda file: -len(os.path.commonpath((file, folders[0]))))

    def world_of(self, map_path: Path, findings: Findings) -> WorldPlace | None:
        """A map's place in the nearest world that has it."""
        near = (self._finder.files(each, WORLD_SUFFIX) for each in folders_above(map_path))
        for path in [*self._chosen_worlds, *(file for files in near for file in files)]:
            if path not in self._worlds:
                self._worlds[path] = {}
                try:
                    for entry in read_world(path, self._finder):
                        self._worlds[path].setdefault(identity(entry.path), entry)
                except MapError as error:
                    findings.warn(f"world {quoted(path.name)}", f"left out: {error.cause}")
            if own := self._worlds[path].get(identity(map_path)):
                others = (each for each in self._worlds[path].values() if each is not own)
                neighbours = [each for each in others if _may_touch(own.pixels, each.pixels)]
                return WorldPlace(self._finder.note(path), own.pixels, neighbours)
        return None

    def _read_names(self, root: Path, *, deep: bool) -> dict[str, list[Path]]:
        """The maps under a folder by their title, and by a slash and their file's name."""
        names: dict[str, list[Path]] = {}
        queue = deque([(root, 4 if deep else 2)])
        for _ in range(MAX_SEARCHED_FOLDERS):
            if not queue:
                break
            folder, levels = queue.popleft()
            queue.extend((each, levels - 1) for each in self._finder.folders(folder) if levels)
            for file in self._finder.files(folder, known.MAP_SUFFIXES):
                names.setdefault(f"/{key_of(file.stem)}", []).append(file)
                if title := self._title(file):
                    names.setdefault(key_of(title), []).append(file)
        return names

    def _title(self, file: Path) -> str:
        if file not in self._titles:
            self._titles[file] = ""
            with suppress(MapError, OSError):
                if self._searched_bytes + (size := file.stat().st_size) <= MAX_SEARCHED_BYTES:
                    self._searched_bytes += size
                    if (root := open_node(file, "map")).has("layers"):
                        self._titles[file] = root.properties().text(*known.TITLE_NAMES)
        return self._titles[file]


def _is_map_name(name: str) -> bool:
    return name.casefold().endswith(known.MAP_SUFFIXES)


def _spellings(reference: str, referrer: Path) -> list[str]:
    if "://" in reference:
        return []
    suffixes = dict.fromkeys((referrer.suffix, *known.MAP_SUFFIXES))
    spellings = []
    for name in dict.fromkeys((reference, unquote(reference))):
        stem = name.rpartition(".")[0] or name
        spellings += [name] * _is_map_name(name)
        spellings += [base + suffix for base in (name, stem) for suffix in suffixes]
    return list(dict.fromkeys(spellings))


def _may_touch(a: Bounds, b: Bounds) -> bool:
    return min(a.width, a.height, b.width, b.height) <= 0 or touch(a, b)
