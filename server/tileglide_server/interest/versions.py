"""A version for each tile of a region, kept so that a whole square of them is one lookup.

A version tells a tile's states apart, such as a door that is shut and one that is open. In a
viewer's cache, 0 means that the tile has not been sent.
"""

import numpy as np

from tileglide_server.world.ground import Ground


class Versions:
    """All 0 at first. The system gives it memory only where it is written."""

    __slots__ = ("__weakref__", "squares", "tiles")

    def __init__(self, ground: Ground, side: int) -> None:
        across, down = ground.across, ground.down
        self.tiles = np.zeros((ground.bounds.height + 2 * ground.margin) * down, np.uint8)
        """By address."""
        corners = len(self.tiles) - (side - 1) * down - side * across + 1
        row = np.dtype(f"V{side * across}")
        self.squares = np.ndarray((corners, side), row, self.tiles, strides=(1, down))
        """The same memory, by the address of a square's first tile. An item is a row of it."""
