"""The content of a region's tiles, kept as planes so that many patches take a few array lookups."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tileglide_protocol.extensions import EdgeWalls
from tileglide_protocol.grid import Terrain, Tile
from tileglide_server.interest.areas import AreaFields, areas_of
from tileglide_server.interest.arrays import Integers, Mask, run_starts
from tileglide_server.world.ground import Ground
from tileglide_server.world.light import bake_light

PatchFields = tuple[AreaFields, bytes, bytes, bytes, list[tuple[int, bytes]]]  # of a `Patch`

_SPRITE = np.dtype(">u2")
_NOT_OPAQUE = 0xFF ^ int(Terrain.OPAQUE)


class WantedTiles(NamedTuple):
    """Tiles of one depth that some viewers lack: by viewer, and then row by row."""

    depth: int
    viewers: Integers
    xs: Integers
    ys: Integers
    is_open: Mask  # a door, to be shown open


class TileContent:
    """Each tile as it is now, with doors shut."""

    def __init__(self, ground: Ground) -> None:
        plan, bounds = ground.plan, ground.bounds
        self._ground = ground
        # Both are indexed [level][plane, row, column], where level 0 is the lowest depth.
        self._planes = np.stack((plan.terrain, plan.heights, bake_light(plan)), axis=1)
        self._layer_numbers = [sorted(layers) for layers in plan.layers]
        self._sprites = [
            np.array([layers[n] for n in numbers], _SPRITE).reshape(-1, bounds.height, bounds.width)
            for layers, numbers in zip(plan.layers, self._layer_numbers, strict=True)
        ]

    def refresh(self, tile: Tile) -> None:
        """Catches up with a tile that a game has changed."""
        ground = self._ground
        level = tile.depth - ground.depths.start
        row, column = tile.y - ground.bounds.y, tile.x - ground.bounds.x
        self._planes[level, 0, row, column] = ground.footing(tile).terrain
        for layer, sprite in ground.painted.get(tile, {}).items():
            self._sprites[level][self._layer_numbers[level].index(layer), row, column] = sprite

    def patches(self, wanted: WantedTiles) -> Iterator[tuple[int, PatchFields]]:
        """Each viewer with its patch."""
        depth, viewers, xs, ys, is_open = wanted
        level, rows, columns = self._indices(wanted)
        planes = self._planes[level][:, rows, columns]
        numbers, sprites = self._layer_numbers[level], self._sprites[level][:, rows, columns]
        for at in is_open.nonzero()[0].tolist():
            door = self._ground.plan.doors[Tile(xs.item(at), ys.item(at), depth)]
            planes[0, at] &= _NOT_OPAQUE
            sprites[numbers.index(door.layer), at] = door.open_sprite

        starts = run_starts(viewers)
        spans = list(pairwise([*starts.tolist(), len(viewers)]))
        layers: list[list[tuple[int, bytes]]] = [[] for _ in spans]
        for number, plane in zip(numbers, sprites, strict=True):
            data = plane.tobytes()
            for run in np.logical_or.reduceat(plane, starts).nonzero()[0].tolist():
                start, end = spans[run]
                layers[run].append((number, data[2 * start : 2 * end]))
        terrain, heights, light = (plane.tobytes() for plane in planes)
        runs = zip(areas_of(xs, ys, starts, depth), spans, layers, strict=True)
        patches = (
            (area, terrain[a:b], heights[a:b], light[a:b], its) for area, (a, b), its in runs
        )
        return zip(viewers[starts].tolist(), patches, strict=True)

    def edge_walls(self, wanted: WantedTiles) -> Iterator[tuple[int, EdgeWalls]]:
        """Each viewer with each of its tiles that has walls."""
        if (edges := self._ground.plan.edges) is None:
            return
        masks = edges[self._indices(wanted)]
        table = np.stack((wanted.viewers, wanted.xs, wanted.ys, masks), axis=1)
        for viewer, x, y, mask in table[masks != 0].tolist():
            yield viewer, EdgeWalls(Tile(x, y, wanted.depth), mask)

    def _indices(self, wanted: WantedTiles) -> tuple[int, Integers, Integers]:
        bounds, lowest = self._ground.bounds, self._ground.depths.start
        return wanted.depth - lowest, wanted.ys - bounds.y, wanted.xs - bounds.x
