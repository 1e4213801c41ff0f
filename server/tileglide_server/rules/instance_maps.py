"""Finds the map that `world.open` names. One that is not in the world is read on first use."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tileglide_protocol.grid import Tile
from tileglide_server.content import bundled_maps
from tileglide_server.maps import MapOptions, load_world
from tileglide_server.rules.stage import Stage
from tileglide_server.world.plan import MapPlan, RegionPlan, Spot, WorldPlan

# The index of a region that is not among the world's own.
UNPLANNED = -1


class Blueprint(NamedTuple):
    """What an instance is opened from."""

    region_index: int
    plan: RegionPlan
    map: MapPlan


class InstanceMaps:
    """A game's maps, by their files."""

    def __init__(self, stage: Stage, folder: Path, options: MapOptions) -> None:
        self._stage, self._world = stage, stage.engine.plan
        self._folder, self._options = folder, replace(options, more_maps=(), start=None)
        self._found: dict[str | Path, Blueprint] = {}

    def find(self, name: str | Path) -> Blueprint:
        """By a bundled map's name, or by a path from the game's folder or its first map's."""
        if not isinstance(name, str | Path):
            raise TypeError(f'the map is {name!r}, not a path such as "cave.tmj"')
        if name not in self._found:
            folders = self._folder, *(first.parent for first in self._world.files[:1])
            paths = (bundled_maps().get(str(name)) or folder / name for folder in folders)
            if (file := next((path.resolve() for path in paths if path.is_file()), None)) is None:
                raise FileNotFoundError(f"there is no map {str(name)!r} in {self._folder}")
            self._found[name] = self._in_the_world(file) or self._read(file)
        return self._found[name]

    def _in_the_world(self, file: Path) -> Blueprint | None:
        if file not in self._world.files:
            return None
        with suppress(ValueError):  # on another drive
            file = Path(os.path.relpath(file, self._world.files[0].parent))
        for key in file.as_posix(), file.with_suffix("").as_posix():
            for index, region in enumerate(self._world.regions):
                if found := next((each for each in region.maps if each.key == key), None):
                    return Blueprint(index, region, found)
        return None

    def _read(self, file: Path) -> Blueprint:
        read = load_world(file, self._options)
        region = read.regions[0]
        warps = {tile: self._translated(to, read, file) for tile, to in region.warps.items()}
        self._stage.catalogue.assets.update(read.images)
        self._stage.catalogue.files.update(read.files)
        for warning in read.warnings:
            self._stage.calls.warn(warning)
        return Blueprint(UNPLANNED, replace(region, warps=warps), region.maps[0])

    def _translated(self, to: Spot, read: WorldPlan, file: Path) -> Spot:
        """Where a warp leads, by the world's own numbers for regions and tiles."""
        if to.region == 0:
            return to._replace(region=UNPLANNED)
        x, y, depth = to.tile
        there = next(each for each in read.regions[to.region].maps if each.bounds.holds(x, y))
        wanted = (file.parent / there.key).resolve()
        files = (each for each in read.files if wanted in (each, each.with_suffix("")))
        if (known := next(filter(None, map(self._in_the_world, files)), None)) is None:
            raise ValueError(
                f"{file.name} has a warp to {there.key}, which is not in the world: "
                "name that map in more_maps"
            )
        dx, dy = known.map.bounds.x - there.bounds.x, known.map.bounds.y - there.bounds.y
        return Spot(known.region_index, Tile(x + dx, y + dy, depth))
