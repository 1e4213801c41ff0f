"""A region's tiles in play: what can be stood on, where steps lead, and which doors are open."""

from dataclasses import dataclass, field
from functools import lru_cache

from tileglide_protocol.grid import DIRECTIONS, Cell, Terrain, Tile
from tileglide_protocol.steps import landing
from tileglide_server.world.plan import RegionPlan

# About 50 MB when full, and room for the tiles that a few thousand walkers are near.
_TILES_KEPT = 65_536
_OPAQUE = int(Terrain.OPAQUE)
NOWHERE = -1  # the address of no tile


@dataclass(slots=True, eq=False)
class Footing:
    """A tile, with what an entity on it needs to know."""

    tile: Tile
    height: int
    terrain: int  # with any door shut
    address: int  # see `Ground.address`
    exits: "tuple[Footing | None, ...]" = field(default=(), repr=False)  # once they are asked for


class Ground:
    """Answers questions about tiles. Only doors change, and they never block a player."""

    def __init__(self, plan: RegionPlan) -> None:
        self.plan = plan
        self.bounds = plan.manifest.bounds
        self.depths = range(plan.lowest_depth, plan.lowest_depth + len(plan.terrain))
        self.margin = plan.view_radius + 1
        """Addresses allow for this many tiles beyond each edge, so that no view wraps round."""
        self.row_length = self.bounds.width + 2 * self.margin
        self.across, self.down = len(self.depths), self.row_length * len(self.depths)
        """What one tile east, and one tile south, adds to an address."""
        self.open_doors: frozenset[Tile] = frozenset()
        self.cell_at = lru_cache(_TILES_KEPT)(self._cell_at)
        self._footings: dict[Tile, Footing] = {}
        self.doors_beside: dict[Tile, list[Tile]] = {}
        for door in plan.doors:
            for tile in (door, *map(door.neighbour, DIRECTIONS)):
                self.doors_beside.setdefault(tile, []).append(door)

    def address(self, x: int, y: int, depth: int) -> int:
        """One number for a tile. Those of a stretch of a row, at all depths, are consecutive."""
        row, column = y - self.bounds.y + self.margin, x - self.bounds.x + self.margin
        return row * self.down + column * self.across + depth - self.depths.start

    def footing(self, tile: Tile) -> Footing:
        """Of any tile. One outside the region has no terrain."""
        if (footing := self._footings.get(tile)) is None:
            if len(self._footings) >= _TILES_KEPT:
                self._forget_footings()
            cell = self.cell_at(tile) or Cell(terrain=0)
            footing = Footing(tile, cell.height, cell.terrain, self.address(*tile))
            self._footings[tile] = footing
        return footing

    def exits(self, tile: Tile) -> tuple[Footing | None, ...]:
        """Where a step in each direction lands."""
        footing = self.footing(tile)
        if not footing.exits:
            landings = (landing(self.cell_at, tile, direction) for direction in DIRECTIONS)
            footing.exits = tuple(there and self.footing(there) for there in landings)
        return footing.exits

    def terrain_now(self, tile: Tile) -> int:
        """A tile's terrain bits, allowing for an open door. 0 outside the region."""
        terrain = self.footing(tile).terrain
        return terrain & ~_OPAQUE if tile in self.open_doors else terrain

    def _cell_at(self, tile: Tile) -> Cell | None:
        x, y, depth = tile
        if not (self.bounds.holds(x, y) and depth in self.depths):
            return None
        at = depth - self.depths.start, y - self.bounds.y, x - self.bounds.x
        return Cell(self.plan.terrain.item(at), self.plan.heights.item(at))

    def _forget_footings(self) -> None:
        for footing in self._footings.values():
            footing.exits = ()  # or whoever stands on one would keep them all alive
        self._footings.clear()
