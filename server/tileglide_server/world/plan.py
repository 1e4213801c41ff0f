"""A world before anything moves: what the map reader produces and the simulation starts from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import Bounds, Tile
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
    """Where a creature or an item starts, and returns after it is gone."""

    kind: str
    tile: Tile
    name: str = ""
    route: tuple[Tile, ...] = ()  # corners of a loop that it walks, instead of wandering
    speed: float | None = None  # tiles a tick, instead of its kind's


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


@dataclass(frozen=True, eq=False)
class WorldPlan:
    """Every region that can be reached from the first map."""

    regions: tuple[RegionPlan, ...]
    start: Spot
    images: Mapping[bytes, bytes]  # the files that the manifests name, by SHA-256
    markers: Mapping[str, Spot] = field(default_factory=dict)
    unlimited_arrows: bool = False
    warnings: tuple[str, ...] = ()
