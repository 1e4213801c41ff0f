"""Interprets one map on its own: its terrain, its scenery, its start and where warps land."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tileglide_protocol.grid import Terrain, Tile
from tileglide_server.maps.assemble.scenery import PaintedMap, paint
from tileglide_server.maps.assemble.spare_sprites import with_sprite
from tileglide_server.maps.errors import MapError, quoted
from tileglide_server.maps.interpret.context import MapContext
from tileglide_server.maps.interpret.destinations import WarpTarget
from tileglide_server.maps.interpret.findings import Findings
from tileglide_server.maps.interpret.game_objects import offer_objects
from tileglide_server.maps.interpret.land import TerrainGrid
from tileglide_server.maps.interpret.markings import check_layer_names
from tileglide_server.maps.interpret.open_ground import (
    nearest_walkable,
    roomiest_tile,
    walkable_nearby,
)
from tileglide_server.maps.interpret.places import Places, find_places, place_key
from tileglide_server.maps.interpret.roles import assign_roles, with_bare_ground
from tileglide_server.maps.interpret.sprites import SpriteMaker
from tileglide_server.maps.interpret.terrain import read_terrain
from tileglide_server.maps.limits import MAX_CELLS, MAX_SHAPE_TESTS, Budget
from tileglide_server.maps.options import MapOptions
from tileglide_server.maps.read.document import Cells
from tileglide_server.maps.read.files import FileFinder
from tileglide_server.maps.read.geometry import Grid, tile_at
from tileglide_server.maps.read.images import ImageStore
from tileglide_server.maps.read.project import ClassDefaults
from tileglide_server.maps.read.tiled_map import parse_map
from tileglide_server.maps.read.tilesets import SharedFiles
from tileglide_server.world.plan import MapObject

_MOVED = "nobody can stand where it leads, so it lands on the nearest walkable tile"
_PIXELS = "its position is too large for tiles, so it is read as pixels"
_NO_POSITION = "it gives no position, so it lands on the other map's start"


@dataclass(frozen=True, eq=False)
class LoadedMap:
    """One map, understood, in its own coordinates."""

    context: MapContext
    land: TerrainGrid
    places: Places
    scenery: PaintedMap
    objects: list[MapObject]
    start: Tile | None  # None if there is nothing to stand on
    start_because: str

    @property
    def path(self) -> Path:
        """The map's file."""
        return self.context.document.path

    @property
    def name(self) -> str:
        """What players see the map called."""
        return self.context.name


class MapLoader:
    """Loads the maps of one world, which share their files and their limits."""

    def __init__(self, first: Path, options: MapOptions) -> None:
        self.options = options
        self.finder = FileFinder(first)
        self.images = ImageStore(self.finder)
        self.cells = Budget(MAX_CELLS, "cells in all layers")
        self._shape_tests = Budget(MAX_SHAPE_TESTS, "tests of a tile against a shape's edge")
        self._classes = ClassDefaults(first, self.finder)
        self._shared_files = SharedFiles(self.finder, self._classes, options)

    def load(self, path: Path, *, first: bool) -> LoadedMap:
        """Reads one map. The option for the start applies only to the first."""
        document = parse_map(path, self._shared_files, self.cells)
        options = self.options if first else replace(self.options, start=None)
        findings, grid = Findings(), Grid.of(document)
        if first:
            check_layer_names(document, options)
            for file in self._classes.files:
                findings.find("the defaults of classes", quoted(file.name))
            for problem in self._classes.problems:
                findings.warn("the defaults of classes", f"left out, because of {problem}")
        roles = with_bare_ground(assign_roles(document, options, findings), options, findings)
        used = [role.depth for role in roles] or [0]
        depths = range(min(used), max(used) + 1)
        self.cells.spend((len(depths) - 1) * document.bounds.width * document.bounds.height, path)
        art = SpriteMaker(path, grid, self.images)
        shared = self.cells, self._shape_tests, self.finder
        context = MapContext(document, grid, options, roles, depths, art, findings, *shared)
        context, objects = offer_objects(context)
        land = read_terrain(context)
        places = find_places(context, land)
        scenery = paint(context, land, places.stand_ins)
        start, because = _choose_start(context, land, places, scenery)
        shown = [with_sprite(context, *each) for each in objects]
        return LoadedMap(context, land, places, scenery, shown, start, because)


def _choose_start(
    context: MapContext, land: TerrainGrid, places: Places, scenery: PaintedMap
) -> tuple[Tile | None, str]:
    if marked := _marked_start(context, places):
        wanted, label = marked
        tile = nearest_walkable(land, wanted)
        if tile and tile != wanted:
            problem = f"nobody can stand on ({wanted.x}, {wanted.y})"
            context.findings.warn("the start", f"{problem}, so it moves to ({tile.x}, {tile.y})")
            label = f"the walkable tile nearest to {label}"
    else:
        avoided = np.stack(scenery.covered)
        for x, y, depth in (tile for warp in places.warps for tile in warp.tiles):
            avoided[depth - land.depths.start, y - land.bounds.y, x - land.bounds.x] = True
        tile = roomiest_tile(land, avoided)
        label = "the middle of the largest open area, since no start is marked"
    return (tile, label) if tile else (None, f"nothing to stand on: {_why_no_floor(context, land)}")


def _marked_start(context: MapContext, places: Places) -> tuple[Tile, str] | None:
    chosen, (x, y, width, height) = context.options.start, context.bounds
    if isinstance(chosen, str):
        if (tile := places.named.get(place_key(chosen))) is None:
            cause = f"it has no object or tile layer called {quoted(chosen)} to start on"
            raise MapError(context.document.path, cause)
        return tile, f"the option's {quoted(chosen)}"
    if chosen is not None:
        chosen = Tile(*chosen)
        if not context.bounds.holds(chosen.x, chosen.y):
            extent = f"({x}, {y}) to ({x + width - 1}, {y + height - 1})"
            cause = f"the start ({chosen.x}, {chosen.y}) is outside it: it runs from {extent}"
            raise MapError(context.document.path, cause)
        return chosen, "the option's tile"
    if not places.starts:
        return None
    best, *others = sorted(places.starts, key=lambda start: start.certainty)
    for other in others:
        context.findings.ignore(other.label, f"{best.label} is the start instead")
    return best.tile, best.label


def _why_no_floor(context: MapContext, land: TerrainGrid) -> str:
    if np.any(land.terrain & int(Terrain.FLOOR)):
        return "every tile that has a floor is blocked"
    filled = [role for role in context.roles if role.layer.tiles]
    if not any(isinstance(role.layer.content, Cells) for role in context.roles):
        return "it has no tile layers"
    if not filled:
        return "its tile layers are empty"
    if any(role.drawn for role in filled):
        return "all of its tiles are overhead, or marked as no floor"
    return f"{filled[0].layer.label} is not drawn, because {filled[0].unseen_because}"


class WarpLanding(NamedTuple):
    """Where a warp lands."""

    tile: Tile | None  # None if it cannot be followed
    guess: str = ""  # how the tile differs from what the warp says
    problem: str = ""  # why what it says cannot be done


def arrival_in(loaded: LoadedMap, destination: WarpTarget) -> WarpLanding:
    """The landing in the map that a destination names."""
    file = quoted(loaded.path.name)
    if destination.position is not None:
        wanted = Tile(*destination.position, destination.depth)
    elif not destination.place:
        return _on_start(loaded, destination, "")
    elif (named := loaded.places.named.get(place_key(destination.place))) is None:
        problem = f"{file} has nothing called {quoted(destination.place)}"
        return _on_start(loaded, destination, problem)
    else:
        wanted = named
    if tile := walkable_nearby(loaded.land, wanted):
        return WarpLanding(tile, "" if tile == wanted else _MOVED)
    if destination.position and not loaded.context.bounds.holds(wanted.x, wanted.y):
        # As in The Mana World's older maps.
        wanted = Tile(*tile_at(loaded.context.grid.from_saved(wanted.x, wanted.y)), wanted.depth)
        if tile := walkable_nearby(loaded.land, wanted):
            return WarpLanding(tile, _PIXELS if tile == wanted else f"{_PIXELS}; {_MOVED}")
    return _on_start(loaded, destination, f"nobody can stand where it leads in {file}")


def _on_start(loaded: LoadedMap, destination: WarpTarget, problem: str) -> WarpLanding:
    if not destination.map or loaded.start is None:
        return WarpLanding(
            None, problem=problem or f"nobody can stand in {quoted(loaded.path.name)}"
        )
    if problem:
        return WarpLanding(loaded.start, problem=f"{problem}, so it leads to that map's start")
    return WarpLanding(loaded.start, _NO_POSITION)
