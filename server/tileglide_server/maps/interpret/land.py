"""A map's terrain, as arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import Bounds, Terrain, Tile
from tileglide_server.maps.limits import MAX_LAMPS
from tileglide_server.maps.read.document import TileRef
from tileglide_server.maps.read.geometry import window
from tileglide_server.world.plan import Lamp

_FLOOR, _BLOCKED = int(Terrain.FLOOR), int(Terrain.BLOCKED)
TOO_MANY_LAMPS = f"lamps over the limit of {MAX_LAMPS:,} stay dark"


@dataclass(frozen=True, eq=False)
class TerrainGrid:
    """Terrain bits and heights, indexed [depth - lowest depth, row, column]."""

    bounds: Bounds
    depths: range
    terrain: NDArray[np.uint8]
    heights: NDArray[np.uint8]
    sides: NDArray[np.uint8]  # the sides of each tile that are shut, as `sides.py` numbers them
    lamps: list[Lamp]

    def plane(self, depth: int) -> NDArray[np.uint8]:
        """The terrain of one depth."""
        plane: NDArray[np.uint8] = self.terrain[depth - self.depths.start]
        return plane

    def walkable(self, depth: int, part: Bounds | None = None) -> NDArray[np.bool_]:
        """Where one can stand at a depth."""
        bits = self.plane(depth)[window(self.bounds, part or self.bounds)]
        walkable: NDArray[np.bool_] = bits & (_FLOOR | _BLOCKED) == _FLOOR
        return walkable

    def is_walkable(self, tile: Tile) -> bool:
        """Whether one can stand on a tile, which may lie outside the map."""
        if tile.depth not in self.depths or not self.bounds.holds(tile.x, tile.y):
            return False
        bits = self.plane(tile.depth)[tile.y - self.bounds.y, tile.x - self.bounds.x]
        return int(bits) & (_FLOOR | _BLOCKED) == _FLOOR

    def tile(self, row: int, column: int, depth: int) -> Tile:
        """The tile at an index."""
        return Tile(self.bounds.x + int(column), self.bounds.y + int(row), depth)


def open_door_of(tile: TileRef) -> TileRef | None:
    """What a door shows while open. A `door` that is not an int is another game's."""
    tile_id = tile.details.properties.typed("door", int)
    return None if tile_id is None else tile._replace(id=tile_id)
