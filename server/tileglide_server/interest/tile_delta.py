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
from tileglide_server.interest.patches import TileContent, WantedTiles
from tileglide_server.interest.sight import SightBatch
from tileglide_server.world import Ground

_USUAL, _DOOR_OPEN, _OUTDATED = 1, 2, 3
# Baselines share arrays, so that one lookup serves many viewers. On a larger map each has its own,
# since clearing one for its next viewer would cost more than making a new one.
_SLOTS_PER_PAGE, _MOST_SHARED_TILES = 256, 2**17
_Squares = NDArray[np.uint8]  # of versions, indexed like the masks of a `SightBatch`
_ALL_USUAL: _Squares = np.array(_USUAL, np.uint8)


class _Page:
    """For each of some slots, a version of each tile of a region. All are 0 at first."""

    __slots__ = ("squares", "tiles")

    def __init__(self, ground: Ground, side: int, slots: int) -> None:
        across, down, count = ground.across, ground.down, _address_count(ground)
        self.tiles = sparse_zeros(slots * count, np.uint8).reshape(slots, count)
        """By slot and address."""
        shape = slots, count - (side - 1) * down - side * across + 1, side
        row = np.dtype(f"V{side * across}")
        self.squares = np.ndarray(shape, row, self.tiles, strides=(count, 1, down))
        """The same memory, by slot and the address of a square's corner. An item is one row."""


class TileDeltas:
    """Call `swing_doors` and then `build` once a tick."""

    def __init__(self, ground: Ground, side: int) -> None:
        self._ground, self._side = ground, side
        self._content = TileContent(ground)
        self._open_doors: frozenset[Tile] = frozenset()
        self._doors = _Page(ground, side, 1)
        """What an open door adds to the usual version."""
        self._per_page = _SLOTS_PER_PAGE if _address_count(ground) <= _MOST_SHARED_TILES else 1
        self._baselines: dict[int, _Page] = {}
        self._slot_count = 0

    def add(self, slot: int) -> None:
        """Starts a baseline that has no tiles."""
        self._slot_count = max(self._slot_count, slot + 1)
        if (page := slot // self._per_page) not in self._baselines:
            self._baselines[page] = _Page(self._ground, self._side, self._per_page)

    def remove(self, slot: int) -> None:
        """Forgets a baseline."""
        page, row = divmod(slot, self._per_page)
        if self._per_page == 1:
            del self._baselines[page]
        else:
            self._baselines[page].tiles[row] = 0

    def was_sent(self, slot: int, tile: Tile) -> bool:
        """Whether a tile is in a slot's baseline, however outdated."""
        page, row = divmod(slot, self._per_page)
        return bool(self._baselines[page].tiles.item(row, self._ground.address(*tile)))

    def swing_doors(self) -> bool:
        """Takes in which doors are open. Returns whether any has opened or shut."""
        ground = self._ground
        swung, self._open_doors = self._open_doors ^ ground.open_doors, ground.open_doors
        for door in swung:
            is_open = door in ground.open_doors
            self._doors.tiles[0, ground.address(*door)] = _DOOR_OPEN - _USUAL if is_open else 0
        return bool(swung)

    def refresh(self, tiles: list[Tile], addresses: Integers, terrain: Integers) -> None:
        """Takes in the tiles that a game has changed."""
        self._content.refresh(tiles, terrain)
        for number, page in self._baselines.items():
            in_use = page.tiles[: self._slot_count - number * self._per_page]
            rows, columns = in_use[:, addresses].nonzero()
            in_use[rows, addresses[columns]] = _OUTDATED

    def build(
        self, slots: Integers, sights: SightBatch
    ) -> tuple[dict[int, bytes], dict[int, bytes]]:
        """The tiles section of each slot that lacks any of its sight, and any edges sections."""
        pages, rows = np.divmod(slots, self._per_page)
        groups = [(self._baselines[n].squares, pages == n) for n in set(pages.tolist())]
        squares = np.empty((len(slots), self._side), self._doors.squares.dtype)
        for baselines, here in groups:
            squares[here] = baselines[rows[here], sights.corners[here]]
        sent = squares.view(np.uint8).reshape(sights.tiles.shape)
        current = self._versions_in(sights)
        if not len(at := np.flatnonzero((sent != current) & sights.tiles)):
            return {}, {}
        versions = np.broadcast_to(current, sent.shape).flat[at]
        sent.put(at, versions)
        for baselines, here in groups:
            baselines[rows[here], sights.corners[here]] = squares[here]

        patches, walls = defaultdict[int, bytes](bytes), defaultdict[int, list[EdgeWalls]](list)
        slot_of = slots.tolist()
        for wanted in self._by_depth(sights, at, versions == _DOOR_OPEN):
            for index, patch in self._content.patches(wanted):
                patches[slot_of[index]] += patch
            for index, wall in self._content.edge_walls(wanted):
                walls[slot_of[index]].append(wall)
        sections = {slot: write_tiles(its) for slot, its in patches.items()}
        return sections, {slot: encode_section("edges", its) for slot, its in walls.items()}

    def _versions_in(self, sights: SightBatch) -> _Squares:
        if not self._open_doors:
            return _ALL_USUAL
        doors = self._doors.squares[0, sights.corners].view(np.uint8).reshape(sights.tiles.shape)
        # A door that shows only as part of a shell looks shut, or it would give away its user.
        versions: _Squares = doors * sights.entities + _ALL_USUAL
        return versions

    def _by_depth(self, sights: SightBatch, at: Integers, is_open: Mask) -> Iterator[WantedTiles]:
        """`at` has flat indices into the sights' masks."""
        ground = self._ground
        viewers, rows, columns, levels = np.unravel_index(at, sights.tiles.shape)
        tops, lefts = np.divmod(sights.corners // ground.across, ground.row_length)
        xs = columns + (lefts + ground.bounds.x - ground.margin)[viewers]
        ys = rows + (tops + ground.bounds.y - ground.margin)[viewers]
        for level, depth in enumerate(ground.depths):
            if (here := levels == level).any():
                yield WantedTiles(depth, viewers[here], xs[here], ys[here], is_open[here])


def _address_count(ground: Ground) -> int:
    return (ground.bounds.height + 2 * ground.margin) * ground.down
