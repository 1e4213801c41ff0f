"""The content of a region's tiles, kept as planes so that a patch is a few array lookups.

A call into numpy costs more than the row of tiles that a step reveals. So each lookup is made once
a tick, for all the viewers that have moved.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import Terrain, Tile
from tileglide_protocol.messages import Layer, Patch
from tileglide_protocol.wire import fast
from tileglide_protocol.wire.message_layout import SECTION_TAGS
from tileglide_server.disclosure.areas import Indices, areas_of
from tileglide_server.disclosure.sight import Mask, Sight, stacked
from tileglide_server.world.ground import Ground
from tileglide_server.world.light import bake_light

Versions = NDArray[np.uint8]
# What a viewer sees now, and what it has been sent of the whole region.
Glance = tuple[Sight, Versions]

_TILES = SECTION_TAGS["tiles"]
# A tile's version. A viewer keeps the version of each that it was sent, or 0.
_AS_PLANNED, _DOOR_OPEN = 1, 2
_SPRITE = np.dtype(">u2")
_NOT_OPAQUE = 0xFF ^ int(Terrain.OPAQUE)


class Tiles:
    """Builds what each viewer lacks."""

    def __init__(self, ground: Ground) -> None:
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
        shape = bounds.height + 2 * ground.margin, ground.row_length, len(ground.depths)
        self._versions = np.full(shape, _AS_PLANNED, np.uint8)

    def nothing_sent(self) -> Versions:
        """A new viewer's cache. The system gives it memory only where it is written."""
        return np.zeros(self._versions.shape, np.uint8)

    def swing_doors(self) -> bool:
        """Catches up with the ground's doors. Returns whether any has moved."""
        ground = self._ground
        moved, self._open_doors = self._open_doors ^ ground.open_doors, ground.open_doors
        for tile in moved:
            is_open = tile in ground.open_doors
            self._versions.flat[ground.address(*tile)] = _DOOR_OPEN if is_open else _AS_PLANNED
        return bool(moved)

    def sections(self, glances: Sequence[Glance]) -> list[bytes]:
        """For each, the tiles in sight that differ from those sent, which then count as sent."""
        sights = [sight for sight, _ in glances]
        windows = [sent[sight.window] for sight, sent in glances]
        had = np.array(windows)
        versions = self._versions_in(sights, had.shape)
        lacking = (had != versions) & stacked([sight.tiles for sight in sights], had.shape)
        if not lacking.any():
            return [b""] * len(glances)

        contents = [b""] * len(glances)
        corners = np.array([sight.address for sight in sights])
        for level in range(len(self._sprites)):
            for index, patch in self._patches(level, corners, lacking[..., level], versions):
                contents[index] += fast.write_patch(patch)
        np.copyto(had, versions, where=lacking)
        for index, content in enumerate(contents):
            if content:
                windows[index][:] = had[index]
                contents[index] = fast.write_section(_TILES, content)
        return contents

    def _versions_in(self, sights: Sequence[Sight], shape: tuple[int, ...]) -> Versions:
        """The version of each tile of each sight's square."""
        versions = np.full(shape, _AS_PLANNED, np.uint8)
        if self._open_doors:
            # A door that shows only as part of a shell looks shut, or it would give away its user.
            in_plain_view = stacked([sight.entities for sight in sights], shape)
            now = np.array([self._versions[sight.window] for sight in sights])
            np.copyto(versions, now, where=in_plain_view)
        return versions

    def _patches(
        self, level: int, corners: Indices, lacking: Mask, versions: Versions
    ) -> Iterator[tuple[int, Patch]]:
        """One depth's patch for each square that lacks tiles there, with the square's index."""
        squares, rows, columns = np.unravel_index(np.flatnonzero(lacking), lacking.shape)
        if not len(squares):
            return
        ground, depth = self._ground, self._ground.depths[level]
        is_open = versions[squares, rows, columns, level] == _DOOR_OPEN
        tops, lefts = np.divmod(corners // len(ground.depths), ground.row_length)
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

        starts = np.flatnonzero(np.diff(squares, prepend=-1))
        spans = list(pairwise([*starts.tolist(), len(squares)]))
        layers: list[tuple[Layer, ...]] = [()] * len(spans)
        for number, plane in zip(numbers, sprites, strict=True):
            data = plane.tobytes()
            for at in np.flatnonzero(np.logical_or.reduceat(plane, starts)).tolist():
                start, end = spans[at]
                layers[at] += (Layer(number, data[2 * start : 2 * end]),)
        terrain, heights, light = (plane.tobytes() for plane in planes)
        areas = areas_of(xs, ys, starts, depth)
        for square, area, (start, end), filled in zip(
            squares[starts].tolist(), areas, spans, layers, strict=True
        ):
            yield (
                square,
                Patch(area, terrain[start:end], heights[start:end], light[start:end], filled),
            )
