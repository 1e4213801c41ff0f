"""A world before anything moves: what the map reader produces and the simulation starts from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import DIRECTIONS, Bounds, Tile
from tileglide_protocol.manifest import Manifest

# Fills a 1280×720 window at the usual zoom.
DEFAULT_VIEW_RADIUS = 14


class Spot(NamedTuple):
    """A tile in one of the world's regions."""

    region: int
    tile: Tile


class MapPlan(NamedTuple):
    """One of the maps that make up a region."""

    name: str
    bounds: Bounds
    ambient_light: int = 255
    key: str = ""  # unique in a world: its file, from the first map's folder, without the suffix
    start: Tile | None = None  # where a hero who is sent to this map begins


class Lamp(NamedTuple):
    """Light that falls from `level` at the lamp to nothing `radius` tiles away."""

    tile: Tile
    radius: int
    level: int = 255


class Door(NamedTuple):
    """A closed door's layer, and the sprite that it shows while open (0 for none)."""

    layer: int
    open_sprite: int


class Spawn(NamedTuple):
    """An object of class `monster` or `item`. What its kind means is up to the game."""

    kind: str
    tile: Tile
    name: str = ""
    route: tuple[Tile, ...] = ()  # corners of a loop that it walks, instead of wandering
    speed: float | None = None  # tiles a tick, instead of its kind's
    is_item: bool = False
    source: str = ""  # its file and object, for messages


@dataclass(frozen=True, slots=True)
class MapObject:
    """An object from one of Tiled's object layers, measured in tiles."""

    kind: str
    """Its class, which older versions of Tiled call its type. If it has none, its tile's."""
    name: str
    tile: Tile
    """The tile under its middle. It may lie outside the map."""
    tiles: Sequence[Tile] = ()
    """Every tile of the map that its shape covers, row by row."""
    route: tuple[Tile, ...] = ()
    """The corners of a polyline or a polygon."""
    properties: Mapping[str, Any] = field(default_factory=dict)
    """Its own, over those of its template, its tile and its class. Names match in any case."""
    map: str = ""
    layer: str = ""
    id: int = 0
    """Its number within its map, which a property of Tiled's type `object` holds."""
    source: str = ""
    """Its file and ID, for messages."""
    sprite: int = 0
    """For a claimed object that is placed as a tile, the sprite that shows it on a tile layer."""


@dataclass(frozen=True, slots=True)
class TilesetTile:
    """What a tileset says about one of its tiles."""

    tileset: str
    id: int
    kind: str
    """Its class."""
    properties: Mapping[str, Any]


class TileLayer(NamedTuple):
    """Where one of a map's drawn tile layers is kept in `RegionPlan.layers`."""

    name: str
    bounds: Bounds  # of its map
    depth: int
    number: int
    # As `RegionPlan.named_sprites`, but with this layer's stance, tint and offset.
    named_sprites: Mapping[str, int] = MappingProxyType({})


@dataclass(frozen=True, eq=False)
class RegionPlan:
    """Connected maps, stitched into one coordinate space.

    Arrays cover `manifest.bounds` and are indexed [depth - lowest_depth, y - top, x - left].
    """

    manifest: Manifest  # of the tiles alone: the server adds figures and their image
    maps: tuple[MapPlan, ...]
    lowest_depth: int
    terrain: NDArray[np.uint8]  # Terrain bits; a door is closed, so DOOR | OPAQUE | FLOOR
    heights: NDArray[np.uint8]
    # For each depth, its layers by number: sprite numbers, indexed [y - top, x - left].
    layers: tuple[Mapping[int, NDArray[np.uint16]], ...]
    lamps: tuple[Lamp, ...] = ()
    doors: Mapping[Tile, Door] = field(default_factory=dict)
    warps: Mapping[Tile, Spot] = field(default_factory=dict)
    spawns: tuple[Spawn, ...] = ()
    view_radius: int = DEFAULT_VIEW_RADIUS
    edges: NDArray[np.uint8] | None = None  # each tile's `Cell.edges`, if any tile has a wall
    objects: tuple[MapObject, ...] = ()  # of each map in turn, in the order of its file
    tile_layers: tuple[TileLayer, ...] = ()
    # Sprite numbers by a tile's class or `name` property, in lower case.
    named_sprites: Mapping[str, int] = field(default_factory=dict)
    map_properties: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by map name

    @cached_property
    def doors_beside(self) -> Mapping[Tile, Sequence[Tile]]:
        """For each tile on or next to a door, those doors."""
        beside: dict[Tile, list[Tile]] = {}
        for door in self.doors:
            for tile in (door, *map(door.neighbour, DIRECTIONS)):
                beside.setdefault(tile, []).append(door)
        return beside

    def tile_layer(self, name: str, tile: Tile) -> TileLayer | None:
        """The tile layer with that name, in the map that holds a tile."""
        for layer in self.tile_layers:
            here = layer.depth == tile.depth and layer.bounds.holds(tile.x, tile.y)
            if here and layer.name.casefold() == name.casefold():
                return layer
        return None

    def sprite_number(self, name: str) -> int | None:
        """The sprite of the tile with that class or `name` property."""
        return self.named_sprites.get(name.casefold())


@dataclass(frozen=True, eq=False)
class WorldPlan:
    """Every region that can be reached from the first map."""

    regions: tuple[RegionPlan, ...]
    start: Spot
    images: Mapping[bytes, bytes]  # the files that the manifests name, by SHA-256
    markers: Mapping[str, Spot] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    properties: Mapping[str, Any] = field(default_factory=dict)  # of the first map
    files: tuple[Path, ...] = ()  # all that were read: maps, tilesets, templates, images
