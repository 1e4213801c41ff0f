"""The content of a region's tiles, kept as planes so that a patch is a few array lookups.

A call into numpy costs more than the row of tiles that a step reveals. So each lookup is made once
a tick, for all the viewers that have moved.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.extensions import EdgeWalls
from tileglide_protocol.grid import Terrain, Tile
from tileglide_protocol.wire import fast
from tileglide_protocol.wire.codec import encode_section
from tileglide_protocol.wire.message_layout import SECTION_TAGS
from tileglide_server.interest.areas import areas_of
from tileglide_server.interest.runs import Indices, run_starts
from tileglide_server.interest.sight import Mask, Stack
from tileglide_server.interest.versions import Versions
from tileglide_server.world.ground import Ground
from tileglide_server.world.light import bake_light

Squares = NDArray[np.uint8]  # of versions, indexed like the masks of a `Stack`
Sections = dict[int, bytes]

_TILES = SECTION_TAGS["tiles"]
# A tile's version. A viewer keeps the version of each that it was sent, or 0.
_AS_PLANNED, _DOOR_OPEN, _OUTDATED = 1, 2, 3
_SPRITE = np.dtype(">u2")
_NOT_OPAQUE = 0xFF ^ int(Terrain.OPAQUE)


class Tiles:
    """Builds what each viewer lacks."""

    def __init__(self, ground: Ground, side: int) -> None:
        plan, bounds = ground.plan, ground.bounds
        self._ground = ground
        self._open_doors: frozenset[Tile] = frozenset()
        # With doors shut, and indexed [depth][plane, row, column].
        self._planes = np.stack((plan.terrain, plan.heights, bake_light(plan)), axis=1)
        self._layer_numbers = [sorted(layers) for layers in plan.layers]
        self._sprites = [
            np.array([layers[n] for n in numbers], _SPRITE).reshape(-1, bounds.height, bounds.width)
            for layers, numbers in zip(plan.layers, self._layer_numbers, strict=True)
        ]
        self._side = side
        self._versions = Versions(ground, side)
        self._versions.tiles[:] = _AS_PLANNED
        self._caches: WeakSet[Versions] = WeakSet()

    def nothing_sent(self) -> Versions:
        """A new viewer's cache."""
        self._caches.add(cache := Versions(self._ground, self._side))
        return cache

    def take_changes(self, tiles: Collection[Tile]) -> None:
        """Catches up with tiles that a game has changed. Each is sent again when next in sight."""
        ground, bounds = self._ground, self._ground.bounds
        for tile in tiles:
            level, row, column = (
                tile.depth - ground.depths.start,
                tile.y - bounds.y,
                tile.x - bounds.x,
            )
            self._planes[level, 0, row, column] = ground.footing(tile).terrain
            for layer, sprite in ground.painted.get(tile, {}).items():
                self._sprites[level][self._layer_numbers[level].index(layer), row, column] = sprite
        addresses = np.array([ground.address(*tile) for tile in tiles])
        for cache in self._caches:
            cache.tiles[addresses[cache.tiles[addresses] != 0]] = _OUTDATED

    def swing_doors(self) -> bool:
        """Catches up with the ground's doors. Returns whether any has moved."""
        ground = self._ground
        moved, self._open_doors = self._open_doors ^ ground.open_doors, ground.open_doors
        for tile in moved:
            is_open = tile in ground.open_doors
            self._versions.tiles[ground.address(*tile)] = _DOOR_OPEN if is_open else _AS_PLANNED
        return bool(moved)

    def sections(self, sights: Stack, caches: Sequence[Versions]) -> tuple[Sections, Sections]:
        """By sight, its tiles that differ from its cache, and their edges. They count as sent."""
        corners, shape = sights.addresses.tolist(), sights.tiles.shape
        squares = [sent.squares[at].tobytes() for sent, at in zip(caches, corners, strict=True)]
        had = np.frombuffer(bytearray().join(squares), np.uint8).reshape(shape)
        versions = self._versions_in(sights)
        lacking = (had != versions) & sights.tiles
        if not lacking.any():
            return {}, {}

        contents: dict[int, bytes] = {}
        for level in range(len(self._sprites)):
            for index, patch in self._patches(
                level, sights.addresses, lacking[..., level], versions
            ):
                contents[index] = contents.get(index, b"") + patch
        np.copyto(had, versions, where=lacking)
        has = had.reshape(*shape[:2], -1).view(self._versions.squares.dtype)[..., 0]
        for index in contents:
            caches[index].squares[corners[index]] = has[index]
        tiles = {index: fast.write_section(_TILES, content) for index, content in contents.items()}
        return tiles, self._edges(sights.addresses, lacking)

    def _edges(self, corners: Indices, lacking: Mask) -> Sections:
        ground, edges = self._ground, self._ground.plan.edges
        if edges is None:
            return {}
        squares, rows, columns, levels = lacking.nonzero()
        tops, lefts = np.divmod(corners[squares] // ground.across, ground.row_length)
        rows, columns = rows + tops - ground.margin, columns + lefts - ground.margin
        masks = edges[levels, rows, columns]
        table = np.stack(
            (squares, columns + ground.bounds.x, rows + ground.bounds.y, levels, masks)
        )
        walls: dict[int, list[EdgeWalls]] = {}
        for square, x, y, level, mask in table.T[masks != 0].tolist():
            walls.setdefault(square, []).append(EdgeWalls(Tile(x, y, ground.depths[level]), mask))
        return {square: encode_section("edges", tuple(each)) for square, each in walls.items()}

    def _versions_in(self, sights: Stack) -> Squares:
        """The version of each tile of each sight's square."""
        versions = np.full(sights.tiles.shape, _AS_PLANNED, np.uint8)
        if self._open_doors:
            # A door that shows only as part of a shell looks shut, or it would give away its user.
            now = self._versions.squares[sights.addresses].view(np.uint8).reshape(versions.shape)
            np.copyto(versions, now, where=sights.entities)
        return versions

    def _patches(
        self, level: int, corners: Indices, lacking: Mask, versions: Squares
    ) -> Iterator[tuple[int, bytes]]:
        """One depth's patch for each square that lacks tiles there, with the square's index."""
        squares, rows, columns = np.unravel_index(np.flatnonzero(lacking), lacking.shape)
        if not len(squares):
            return
        ground, depth = self._ground, self._ground.depths[level]
        is_open = versions[squares, rows, columns, level] == _DOOR_OPEN
        tops, lefts = np.divmod(corners // ground.across, ground.row_length)
        rows, columns = (
            rows + tops[squares] - ground.margin,
            columns + lefts[squares] - ground.margin,
        )
        xs, ys = columns + ground.bounds.x, rows + ground.bounds.y

        planes = self._planes[level][:, rows, columns]
        numbers, sprites = self._layer_numbers[level], self._sprites[level][:, rows, columns]
        for at in np.flatnonzero(is_open).tolist():
            door = ground.plan.doors[Tile(xs.item(at), ys.item(at), depth)]
            planes[0, at] &= _NOT_OPAQUE
            sprites[numbers.index(door.layer), at] = door.open_sprite

        starts = run_starts(squares)
        spans = list(pairwise([*starts.tolist(), len(squares)]))
        layers: list[list[bytes]] = [[] for _ in spans]
        for number, plane in zip(numbers, sprites, strict=True):
            tag, data = bytes([number]), plane.tobytes()
            for at in np.logical_or.reduceat(plane, starts).nonzero()[0].tolist():
                start, end = spans[at]
                layers[at].append(tag + data[2 * start : 2 * end])
        terrain, heights, light = (plane.tobytes() for plane in planes)
        areas = areas_of(xs, ys, starts, depth)
        for square, area, (a, b), filled in zip(
            squares[starts].tolist(), areas, spans, layers, strict=True
        ):
            count = len(filled).to_bytes()
            yield square, b"".join([area, terrain[a:b], heights[a:b], light[a:b], count, *filled])
