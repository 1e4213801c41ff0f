"""Collects the sprites of one depth, and keeps Tiled's picture intact under the client's order.

Tiled draws layer upon layer. A client draws all ground, then all upright sprites, then all overhead
ones, so a window on a layer above its wall would vanish behind the wall. The canvas remembers what
covers each cell, and a sprite laid over a higher stance takes that stance.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.limits import MAX_LAYERS
from tileglide_protocol.manifest import Stance

# Cover is remembered this many rows above a tall tile's own.
MAX_REACH = 7
# A cell's cover is NOTHING, or UPRIGHT plus the rows down to that sprite's tile, or OVERHEAD.
NOTHING = 0
UPRIGHT = 1
OVERHEAD = UPRIGHT + MAX_REACH + 1


class Sheet(NamedTuple):
    """Sprites in distinct cells, which count along the rows."""

    cells: NDArray[np.int32]
    sprites: NDArray[np.uint16]


def under_cover(stance: Stance, cover: int) -> tuple[Stance, int]:
    """The stance that keeps a sprite on top, and how many rows down it must then stand."""
    if cover == OVERHEAD:
        return Stance.OVERHEAD, 0
    if cover != NOTHING and stance is Stance.GROUND:
        return Stance.UPRIGHT, cover - UPRIGHT
    return stance, 0


class Canvas:
    """One depth of one map."""

    def __init__(self, shape: tuple[int, int]) -> None:
        self.cover = np.zeros(shape, np.uint8)
        self.painted = np.zeros(shape, np.bool_)
        self.sheets: list[Sheet] = []
        self.dropped = 0

    def add(self, cells: NDArray[np.integer], sprites: NDArray[np.uint16]) -> None:
        """Lays sprites over all that came before."""
        if (drawn := sprites != 0).any():
            self.sheets.append(Sheet(cells[drawn].astype(np.int32), sprites[drawn]))
            self.painted.ravel()[cells] = True

    def add_loose(self, placed: Iterable[tuple[int, int]]) -> None:
        """Lays (cell, sprite) pairs in their order, where several may share a cell."""
        stacks: dict[int, int] = {}
        sheets: list[list[tuple[int, int]]] = [[] for _ in range(MAX_LAYERS)]
        for cell, sprite in placed:
            height = stacks[cell] = stacks.get(cell, -1) + 1
            if height < MAX_LAYERS:
                sheets[height].append((cell, sprite))
            else:
                self.dropped += 1
        for sheet in filter(None, sheets):
            pairs = np.array(sheet)
            self.add(pairs[:, 0], pairs[:, 1].astype(np.uint16))

    def note_cover(self, stances: NDArray[np.uint8], reaches: NDArray[np.uint8]) -> None:
        """Records a tile layer: each cell's stance, and the rows that its art rises over."""
        self.cover[stances == Stance.OVERHEAD] = OVERHEAD
        upright = stances == Stance.UPRIGHT
        rows = len(self.cover)
        for reach in range(min(int(reaches.max()) + 1, rows)):
            covering = (upright & (reaches >= reach))[reach:] * np.uint8(UPRIGHT + reach)
            np.maximum(self.cover[: rows - reach], covering, out=self.cover[: rows - reach])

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
