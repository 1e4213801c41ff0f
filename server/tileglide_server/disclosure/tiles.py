"""The content of a region's tiles, kept as planes so that a patch is a few array lookups."""

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import Tile
from tileglide_protocol.messages import Layer, Patch
from tileglide_protocol.wire import fast
from tileglide_protocol.wire.message_layout import SECTION_TAGS
from tileglide_server.disclosure.areas import area_of
from tileglide_server.disclosure.sight import Sight
from tileglide_server.world.ground import Ground
from tileglide_server.world.light import bake_light

# A tile's version. A viewer keeps the version of each that it was sent, or 0.
_AS_PLANNED, _DOOR_OPEN = 1, 2
_SPRITE = np.dtype(">u2")


class Tiles:
    """Builds what each viewer lacks."""

    def __init__(self, ground: Ground) -> None:
        plan, bounds = ground.plan, ground.bounds
        self._ground = ground
        self._open_doors: frozenset[Tile] = frozenset()
        # Indexed [depth][plane, row, column].
        self._planes = np.stack((plan.terrain, plan.heights, bake_light(plan)), axis=1)
        self._layer_numbers = [sorted(layers) for layers in plan.layers]
        self._sprites = [
            np.array([layers[n] for n in numbers], _SPRITE).reshape(-1, bounds.height, bounds.width)
            for layers, numbers in zip(plan.layers, self._layer_numbers, strict=True)
        ]
        shape = bounds.height + 2 * ground.margin, ground.row_length, len(ground.depths)
        self._versions = np.full(shape, _AS_PLANNED, np.uint8)

    def nothing_sent(self) -> NDArray[np.uint8]:
        """A new viewer's cache. The system gives it memory only where it is written."""
        return np.zeros(self._versions.shape, np.uint8)

    def swing_doors(self) -> bool:
        """Catches up with the ground's doors. Returns whether any has moved."""
        ground, plan = self._ground, self._ground.plan
        moved, self._open_doors = self._open_doors ^ ground.open_doors, ground.open_doors
        for tile in moved:
            door, is_open = plan.doors[tile], tile in ground.open_doors
            level = tile.depth - ground.depths.start
            row, column = tile.y - ground.bounds.y, tile.x - ground.bounds.x
            sprite = door.open_sprite if is_open else plan.layers[level][door.layer][row, column]
            self._sprites[level][self._layer_numbers[level].index(door.layer), row, column] = sprite
            self._planes[level, 0, row, column] = ground.terrain_now(tile)
            self._versions.flat[ground.address(*tile)] = _DOOR_OPEN if is_open else _AS_PLANNED
        return bool(moved)

    def section(self, sight: Sight, sent: NDArray[np.uint8]) -> bytes:
        """The tiles in sight that differ from those sent, which it then counts as sent."""
        had, versions = sent[sight.window], self._versions[sight.window]
        lacking = (had != versions) & sight.tiles
        if not np.count_nonzero(lacking):
            return b""
        np.copyto(had, versions, where=lacking)
        levels = range(len(self._sprites))
        content = b"".join([self._patch(sight, level, lacking[..., level]) for level in levels])
        return fast.write_section(SECTION_TAGS["tiles"], content)

    def _patch(self, sight: Sight, level: int, mask: NDArray[np.bool_]) -> bytes:
        ground = self._ground
        area = area_of(mask, sight.left, sight.top, ground.depths[level])
        if area is None:
            return b""
        rows, columns = mask.nonzero()
        rows, columns = (
            rows + (sight.top - ground.bounds.y),
            columns + (sight.left - ground.bounds.x),
        )
        terrain, heights, light = self._planes[level][:, rows, columns]
        planes = (sprites.tobytes() for sprites in self._sprites[level][:, rows, columns])
        layers = map(Layer, self._layer_numbers[level], planes)
        filled = tuple(layer for layer in layers if layer.sprites.strip(b"\0"))
        patch = Patch(area, terrain.tobytes(), heights.tobytes(), light.tobytes(), filled)
        return fast.write_patch(patch)
