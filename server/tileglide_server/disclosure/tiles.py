"""The content of a region's tiles, kept as planes so that a patch is a few array lookups."""

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import Terrain, Tile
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

    def nothing_sent(self) -> NDArray[np.uint8]:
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

    def section(self, sight: Sight, sent: NDArray[np.uint8]) -> bytes:
        """The tiles in sight that differ from those sent, which it then counts as sent."""
        had, versions = sent[sight.window], self._versions[sight.window]
        if self._open_doors:
            # A door that shows only as part of a shell looks shut, or it would give away its user.
            versions = np.where(sight.entities, versions, np.uint8(_AS_PLANNED))
        lacking = (had != versions) & sight.tiles
        if not np.count_nonzero(lacking):
            return b""
        np.copyto(had, versions, where=lacking)
        due, levels = versions * lacking, range(len(self._sprites))
        content = b"".join([self._patch(sight, level, due[..., level]) for level in levels])
        return fast.write_section(SECTION_TAGS["tiles"], content)

    def _patch(self, sight: Sight, level: int, versions: NDArray[np.uint8]) -> bytes:
        """The tiles of one depth whose version here is not 0."""
        ground, mask, depth = self._ground, versions != 0, self._ground.depths[level]
        area = area_of(mask, sight.left, sight.top, depth)
        if area is None:
            return b""
        rows, columns = mask.nonzero()
        rows, columns = (
            rows + (sight.top - ground.bounds.y),
            columns + (sight.left - ground.bounds.x),
        )
        terrain, heights, light = self._planes[level][:, rows, columns]
        numbers, sprites = self._layer_numbers[level], self._sprites[level][:, rows, columns]
        for at in np.flatnonzero(versions[mask] == _DOOR_OPEN) if self._open_doors else ():
            x, y = columns.item(at) + ground.bounds.x, rows.item(at) + ground.bounds.y
            door = ground.plan.doors[Tile(x, y, depth)]
            terrain[at] &= _NOT_OPAQUE
            sprites[numbers.index(door.layer), at] = door.open_sprite
        layers = map(Layer, numbers, (plane.tobytes() for plane in sprites))
        filled = tuple(layer for layer in layers if layer.sprites.strip(b"\0"))
        patch = Patch(area, terrain.tobytes(), heights.tobytes(), light.tobytes(), filled)
        return fast.write_patch(patch)
