"""Collects the sprites of one depth, and keeps Tiled's picture intact under the client's order.

Tiled draws layer upon layer. A client draws all ground, then upright sprites from back to front,
then all that is overhead, so a window on a layer above its wall would vanish behind the wall. The
canvas remembers what covers each cell. A sprite laid over an overhead one goes overhead. One laid
over an upright one stands up in that one's row, where the tie goes to the higher layer.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.limits import MAX_LAYERS
from tileglide_protocol.manifest import Stance

# A sprite moves at most this many steps down the screen to stand with what it lies on.
MAX_DROP = 7
# A cell's cover is NOTHING, or UPRIGHT plus the steps down to that sprite's row, or OVERHEAD.
NOTHING = 0
UPRIGHT = 1
OVERHEAD = UPRIGHT + MAX_DROP + 1


class SparseLayer(NamedTuple):
    """Sprites in distinct cells, which count along the rows."""

    cells: NDArray[np.int32]
    sprites: NDArray[np.uint16]


class LooseSprite(NamedTuple):
    """The sprite of an object, or of a piece of an image."""

    cell: int
    sprite: int
    level: int = 0  # the lowest of its layer's sheets that it may take


class Footprint(NamedTuple):
    """How a tile's art lies over the cells around its own."""

    stance: int
    drop: int  # steps down the screen to the cell that carries it
    up: int  # steps up the screen that it covers
    left: int
    right: int


def under_cover(stance: Stance, cover: int) -> tuple[Stance, int]:
    """The stance that keeps a sprite on top, and its drop."""
    if cover == NOTHING or stance is Stance.OVERHEAD:
        return stance, 0
    return (Stance.OVERHEAD, 0) if cover == OVERHEAD else (Stance.UPRIGHT, cover - UPRIGHT)


class SpriteCanvas:
    """One depth of one map."""

    def __init__(self, shape: tuple[int, int], isometric: bool) -> None:
        self._slant = int(isometric)  # a step down the screen is a row, and this many columns
        self.step_down = shape[1] + self._slant
        self.cover = np.zeros(shape, np.uint8)
        self.painted = np.zeros(shape, np.bool_)
        self.sheets: list[SparseLayer] = []
        self.dropped = 0

    def add(self, cells: NDArray[np.integer], sprites: NDArray[np.uint16]) -> None:
        """Lays sprites over all that came before."""
        if (drawn := sprites != 0).any():
            self.sheets.append(SparseLayer(cells[drawn].astype(np.int32), sprites[drawn]))
            self.painted.ravel()[cells] = True

    def add_layer(self, cells: NDArray[np.integer], sprites: NDArray[np.uint16]) -> int:
        """As `add`, but takes a layer's number even with no sprites, and returns it."""
        self.sheets.append(SparseLayer(cells.astype(np.int32), sprites))
        self.painted.ravel()[cells] = True
        return len(self.sheets) - 1

    def add_loose(self, placed: Iterable[LooseSprite]) -> None:
        """Lays sprites in their order, where several may share a cell."""
        stacks: dict[int, int] = {}
        sheets: list[list[tuple[int, int]]] = [[] for _ in range(MAX_LAYERS)]
        for cell, sprite, level in placed:
            height = stacks[cell] = max(stacks.get(cell, -1) + 1, level)
            if height < MAX_LAYERS:
                sheets[height].append((cell, sprite))
            else:
                self.dropped += 1
        for sheet in filter(None, sheets):
            pairs = np.array(sheet)
            self.add(pairs[:, 0], pairs[:, 1].astype(np.uint16))

    def note_cover(self, kinds: NDArray[np.int32], footprints: Mapping[int, Footprint]) -> None:
        """Records a tile layer, given as each cell's key to `footprints`."""
        table = np.zeros((int(kinds.max()) + 1, len(Footprint._fields)), np.uint8)
        for kind, footprint in footprints.items():
            table[kind] = footprint
        rows, columns = np.nonzero((table[:, 0] != Stance.GROUND)[kinds])
        if not len(rows):
            return
        stances, drops, ups, lefts, rights = table[kinds[rows, columns]].T
        overhead = stances == Stance.OVERHEAD
        self.cover[rows[overhead], columns[overhead]] = OVERHEAD
        for up in range(int(ups.max()) + 1):
            for side in range(-int(lefts.max()), int(rights.max()) + 1):
                y, x = rows - up, columns + (side - up * self._slant)
                covers = (ups >= up) & ((rights if side > 0 else lefts) >= abs(side)) & ~overhead
                covers &= (y >= 0) & (x >= 0) & (x < self.cover.shape[1])
                y, x, steps = y[covers], x[covers], np.minimum(drops[covers] + up, MAX_DROP)
                self.cover[y, x] = np.maximum(self.cover[y, x], UPRIGHT + steps)

    @property
    def layer_count(self) -> int:
        """The most layers that `layers` makes."""
        return min(len(self.sheets), MAX_LAYERS)

    def layers(self) -> dict[int, NDArray[np.uint16]]:
        """A layer for each sheet. If they are too many, each cell closes up its own gaps."""
        layers = np.zeros((self.layer_count, self.cover.size), np.uint16)
        if len(self.sheets) <= MAX_LAYERS:
            for layer, sheet in zip(layers, self.sheets, strict=True):
                layer[sheet.cells] = sheet.sprites
        else:
            stacks = np.zeros(self.cover.size, np.uint8)
            for cells, sprites in self.sheets:
                fits = stacks[cells] < MAX_LAYERS
                self.dropped += len(cells) - int(np.count_nonzero(fits))
                layers[stacks[cells[fits]], cells[fits]] = sprites[fits]
                stacks[cells[fits]] += 1
            layers = layers[: stacks.max()]
        return {number: layer.reshape(self.cover.shape) for number, layer in enumerate(layers)}
