"""The tiles that each viewer of a region has been sent, and the sections that send the rest.

A tile's *version* tells its states apart, such as a door that is shut and one that is open. A
viewer's baseline has the version of each tile that it was sent, or 0. A call into numpy costs more
than the row of tiles that a step reveals, so each is made once a tick, for all viewers that moved.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import Tile
from tileglide_protocol.messages import EdgeWalls
from tileglide_protocol.wire.codec import encode_section
from tileglide_protocol.wire.trusted import write_tiles
from tileglide_server.interest.arrays import Integers, Mask, sparse_zeros
from tileglide_server.interest.patches import PatchFields, TileContent, WantedTiles
from tileglide_server.interest.sight import SightBatch
from tileglide_server.world.ground import Ground

_USUAL, _DOOR_OPEN, _OUTDATED = 1, 2, 3
_Squares = NDArray[np.uint8]  # of versions, indexed like the masks of a `SightBatch`


class _Versions:
    """One for each tile of a region, all 0 at first. It takes memory only where it is written."""

    __slots__ = ("squares", "tiles")

    def __init__(self, ground: Ground, side: int) -> None:
        across, down = ground.across, ground.down
        self.tiles = sparse_zeros((ground.bounds.height + 2 * ground.margin) * down, np.uint8)
        """By address."""
        corners = len(self.tiles) - (side - 1) * down - side * across + 1
        row = np.dtype(f"V{side * across}")
        self.squares = np.ndarray((corners, side), row, self.tiles, strides=(1, down))
        """The same memory, by the address of a square's corner. An item is a row of the square."""


class TileDeltas:
    """Call `swing_doors` and then `build` once a tick."""

    def __init__(self, ground: Ground, side: int) -> None:
        self._ground, self._side = ground, side
        self._content = TileContent(ground)
        self._open_doors: frozenset[Tile] = frozenset()
        self._doors = _Versions(ground, side)
        """What an open door adds to the usual version."""
        self._baselines: dict[int, _Versions] = {}

    def add(self, slot: int) -> None:
        """Starts a baseline that has no tiles."""
        self._baselines[slot] = _Versions(self._ground, self._side)

    def remove(self, slot: int) -> None:
        """Forgets a baseline."""
        del self._baselines[slot]

    def was_sent(self, slot: int, tile: Tile) -> bool:
        """Whether a tile is in a slot's baseline, however outdated."""
        return bool(self._baselines[slot].tiles.item(self._ground.address(*tile)))

    def swing_doors(self) -> bool:
        """Takes in which doors are open. Returns whether any has opened or shut."""
        ground = self._ground
        swung, self._open_doors = self._open_doors ^ ground.open_doors, ground.open_doors
        for door in swung:
            is_open = door in ground.open_doors
            self._doors.tiles[ground.address(*door)] = _DOOR_OPEN - _USUAL if is_open else 0
        return bool(swung)

    def refresh(self, tiles: list[Tile], addresses: Integers, terrain: Integers) -> None:
        """Takes in the tiles that a game has changed."""
        self._content.refresh(tiles, terrain)
        for baseline in self._baselines.values():
            baseline.tiles[addresses[baseline.tiles[addresses] != 0]] = _OUTDATED

    def build(
        self, slots: list[int], sights: SightBatch
    ) -> tuple[dict[int, bytes], dict[int, bytes]]:
        """The tiles section of each slot that lacks any of its sight, and any edges sections."""
        baselines = [self._baselines[slot].squares for slot in slots]
        corners, shape = sights.corners.tolist(), sights.tiles.shape
        squares = [each[at].tobytes() for each, at in zip(baselines, corners, strict=True)]
        sent = np.frombuffer(bytearray().join(squares), np.uint8).reshape(shape)
        current = self._versions_in(sights)
        lacking = (sent != current) & sights.tiles
        if not lacking.any():
            return {}, {}

        patches = defaultdict[int, list[PatchFields]](list)
        walls = defaultdict[int, list[EdgeWalls]](list)
        for wanted in self._by_depth(sights, lacking, current):
            for index, patch in self._content.patches(wanted):
                patches[index].append(patch)
            for index, wall in self._content.edge_walls(wanted):
                walls[index].append(wall)

        np.copyto(sent, current, where=lacking)
        rows = sent.reshape(*shape[:2], -1).view(self._doors.squares.dtype)[..., 0]
        sections = {}
        for index, its_patches in patches.items():
            baselines[index][corners[index]] = rows[index]
            sections[slots[index]] = write_tiles(its_patches)
        return sections, {slots[at]: encode_section("edges", its) for at, its in walls.items()}

    def _versions_in(self, sights: SightBatch) -> _Squares:
        versions = np.full(sights.tiles.shape, _USUAL, np.uint8)
        if self._open_doors:
            # A door that shows only as part of a shell looks shut, or it would give away its user.
            doors = self._doors.squares[sights.corners].view(np.uint8).reshape(versions.shape)
            versions += doors * sights.entities
        return versions

    def _by_depth(
        self, sights: SightBatch, lacking: Mask, versions: _Squares
    ) -> Iterator[WantedTiles]:
        ground = self._ground
        at = np.flatnonzero(lacking)
        viewers, rows, columns, levels = np.unravel_index(at, lacking.shape)
        tops, lefts = np.divmod(sights.corners // ground.across, ground.row_length)
        xs = columns + (lefts + ground.bounds.x - ground.margin)[viewers]
        ys = rows + (tops + ground.bounds.y - ground.margin)[viewers]
        is_open = versions.take(at) == _DOOR_OPEN
        for level, depth in enumerate(ground.depths):
            if (here := levels == level).any():
                yield WantedTiles(depth, viewers[here], xs[here], ys[here], is_open[here])
