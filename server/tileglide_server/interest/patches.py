"""The content of a region's tiles, and the bytes of many patches of it at once.

The bytes follow `grid_layout.PATCH`. The tests read them with the real client.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tileglide_protocol.grid import Terrain, Tile
from tileglide_protocol.messages import EdgeWalls
from tileglide_server.interest.areas import Column, areas_of
from tileglide_server.interest.arrays import EditedArray, Integers, Mask, gathered, run_starts
from tileglide_server.interest.scenery import scenery_of
from tileglide_server.world.ground import Ground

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
        self._ground, self._scenery = ground, scenery_of(ground)
        self._terrain = EditedArray(self._scenery.terrain)
        self._layers = [
            {number: EditedArray(sprites) for number, sprites in layers.items()}
            for layers in self._scenery.layers
        ]

    def refresh(self, tiles: list[Tile], terrain: Integers) -> None:
        """Catches up with tiles that a game has changed."""
        ground = self._ground
        xs, ys, depths = zip(*tiles, strict=True)
        in_level, in_region = self._indices(np.array(xs), np.array(ys), np.array(depths))
        self._terrain.put(in_region, terrain)
        paint = defaultdict[tuple[int, int], dict[int, int]](dict)
        for tile, at in zip(tiles, in_level.tolist(), strict=True):
            for number, sprite in ground.painted.get(tile, {}).items():
                paint[tile.depth - ground.depths.start, number][at] = sprite
        for (level, number), sprites in paint.items():
            self._layers[level][number].put(np.array(list(sprites)), list(sprites.values()))

    def patches(self, wanted: WantedTiles) -> Iterator[tuple[int, bytes]]:
        """Each viewer with its patch."""
        depth, viewers, xs, ys, is_open = wanted
        in_level, in_region = self._indices(xs, ys, depth)
        scenery, level = self._scenery, depth - self._ground.depths.start
        planes = self._terrain[in_region], scenery.heights[in_region], scenery.light[in_region]
        sprites = {n: it[in_level].astype(_SPRITE) for n, it in self._layers[level].items()}
        for at in is_open.nonzero()[0].tolist():
            door = self._ground.plan.doors[Tile(xs.item(at), ys.item(at), depth)]
            planes[0][at] &= _NOT_OPAQUE
            sprites[door.layer][at] = door.open_sprite

        starts = run_starts(viewers)
        counts = np.bincount(viewers)[viewers[starts]]
        layer_counts, layers = np.zeros(len(starts), np.uint8), []
        for number, plane in sprites.items():
            # A patch leaves out each layer on which it is empty.
            if (is_used := np.logical_or.reduceat(plane, starts)).any():
                layer_counts += is_used
                layers.append(Column(np.full(is_used.sum(), number, np.uint8), is_used * 1))
                data = plane[is_used.repeat(counts)].view(np.uint8)
                layers.append(Column(data, is_used * counts * _SPRITE.itemsize))
        area = areas_of(xs, ys, starts, counts, depth)
        fields = *area, *(Column(it, counts) for it in planes), Column(layer_counts, 1), *layers
        return zip(viewers[starts].tolist(), _records(fields, len(starts)), strict=True)

    def edge_walls(self, wanted: WantedTiles) -> Iterator[tuple[int, EdgeWalls]]:
        """Each viewer with each of its tiles that has walls."""
        if (edges := self._scenery.edges) is None:
            return
        masks = edges[self._indices(wanted.xs, wanted.ys, wanted.depth)[1]]
        table = np.stack((wanted.viewers, wanted.xs, wanted.ys, masks), axis=1)
        for viewer, x, y, mask in table[masks != 0].tolist():
            yield viewer, EdgeWalls(Tile(x, y, wanted.depth), mask)

    def _indices(
        self, xs: Integers, ys: Integers, depths: Integers | int
    ) -> tuple[Integers, Integers]:
        """Where tiles are in the flat arrays of their level, and in those of the whole region."""
        left, top, width, height = self._ground.bounds
        in_level = ys * width + xs - (top * width + left)
        before: Integers = np.multiply(depths - self._ground.depths.start, width * height)
        return in_level, in_level + before


def _records(fields: Sequence[Column], count: int) -> list[bytes]:
    """The bytes of each record, from the bytes of each field."""
    sizes = np.empty((len(fields), count), np.int64)
    for row, field in zip(sizes, fields, strict=True):
        row[:] = field.sizes
    starts = sizes.cumsum().reshape(sizes.shape) - sizes
    data = np.concatenate([field.data for field in fields])
    joined = gathered(data, starts.T.ravel(), sizes.T.ravel())
    return [joined[a:b] for a, b in pairwise([0, *sizes.sum(axis=0).cumsum().tolist()])]
