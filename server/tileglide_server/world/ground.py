"""A region's tiles in play: what can be stood on, where steps lead, and what has changed."""

from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product

from tileglide_protocol.grid import DIRECTIONS, Cell, Terrain, Tile
from tileglide_protocol.steps import landing, walkable
from tileglide_server.world.plan import RegionPlan

# About 50 MB when full, and room for the tiles that a few thousand walkers are near.
_TILES_KEPT = 65_536
_OPAQUE, _BLOCKED = int(Terrain.OPAQUE), int(Terrain.BLOCKED)
_WARP = int(Terrain.WARP)
# A shot can enter the tile of an entity that blocks, and so hit it.
_OCCUPIED = int(Terrain.BLOCKED | Terrain.LOW)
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
    """Answers questions about tiles. The plan is shared, so a game's changes are kept beside it."""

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
        self.doors_beside: dict[Tile, list[Tile]] = {}
        for door in plan.doors:
            for tile in (door, *map(door.neighbour, DIRECTIONS)):
                self.doors_beside.setdefault(tile, []).append(door)
        self.painted: dict[Tile, dict[int, int]] = {}
        """For each tile that a game has painted, the sprite on each such layer."""
        self.changed: set[Tile] = set()
        """Tiles whose terrain or sprites have changed. Interest empties it as it tells of them."""
        self._planned_cell = lru_cache(_TILES_KEPT)(self._read_cell)
        self._terrain: dict[Tile, int] = {}  # as a game has set it
        self._blockers: Counter[Tile] = Counter()
        self._changed_cells: dict[Tile, Cell] = {}  # with both of those
        self._footings: dict[Tile, Footing] = {}

    def address(self, x: int, y: int, depth: int) -> int:
        """One number for a tile. Those of a stretch of a row, at all depths, are consecutive."""
        row, column = y - self.bounds.y + self.margin, x - self.bounds.x + self.margin
        return row * self.down + column * self.across + depth - self.depths.start

    def cell_at(self, tile: Tile) -> Cell | None:
        """A tile as it is now, with any door shut. None outside the region."""
        return self._changed_cells.get(tile) or self._planned_cell(tile)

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

    def is_warp(self, tile: Tile) -> bool:
        """Whether a hero who steps onto a tile is taken elsewhere."""
        return bool(self.footing(tile).terrain & _WARP)

    def terrain_now(self, tile: Tile) -> int:
        """A tile's terrain bits, allowing for an open door. 0 outside the region."""
        terrain = self.footing(tile).terrain
        return terrain & ~_OPAQUE if tile in self.open_doors else terrain

    def is_walled_off(self, here: Tile, there: Tile) -> bool:
        """Whether two walls meet between two tiles that touch at a corner."""
        if here.x == there.x or here.y == there.y:
            return False
        sides = here._replace(x=there.x), here._replace(y=there.y)
        return all(self.terrain_now(side) & _OPAQUE for side in sides)

    def doors_that_open_for(self, tile: Tile) -> list[Tile]:
        """Those beside a tile, unless a game has blocked them."""
        doors = self.doors_beside.get(tile, ())
        return [door for door in doors if not self.footing(door).terrain & _BLOCKED]

    def is_open(self, tile: Tile) -> bool:
        """Whether a tile could be stood on, if no entity blocked it."""
        return walkable(Cell(self._bare_terrain(tile)))

    def set_terrain(self, tile: Tile, bits: int, on: bool) -> None:
        """Sets or clears some terrain bits of a tile in the region."""
        terrain = self._bare_terrain(tile)
        self._terrain[tile] = terrain | bits if on else terrain & ~bits
        self._refresh(tile)

    def add_blockers(self, tile: Tile, count: int) -> None:
        """Notes that entities which block have come to a tile, or left it."""
        self._blockers[tile] += count
        if not self._blockers[tile]:
            del self._blockers[tile]
        self._refresh(tile)

    def paint(self, tile: Tile, layer: int, sprite: int) -> None:
        """Puts a sprite on one layer of a tile in the region. 0 is none."""
        self.painted.setdefault(tile, {})[layer] = sprite
        self.changed.add(tile)

    def _bare_terrain(self, tile: Tile) -> int:
        planned = self._planned_cell(tile)
        return self._terrain.get(tile, planned.terrain if planned else 0)

    def _refresh(self, tile: Tile) -> None:
        terrain, cell = self._bare_terrain(tile), self.cell_at(tile)
        if tile in self._blockers and not terrain & _BLOCKED:
            terrain |= _OCCUPIED
        if cell is None or cell.terrain == terrain:
            return
        self._changed_cells[tile] = cell._replace(terrain=terrain)
        self.footing(tile).terrain = terrain
        self.changed.add(tile)
        for dx, dy, dz in product((-1, 0, 1), repeat=3):
            if near := self._footings.get(Tile(tile.x + dx, tile.y + dy, tile.depth + dz)):
                near.exits = ()

    def _read_cell(self, tile: Tile) -> Cell | None:
        x, y, depth = tile
        if not (self.bounds.holds(x, y) and depth in self.depths):
            return None
        at = depth - self.depths.start, y - self.bounds.y, x - self.bounds.x
        plan = self.plan
        edges = 0 if plan.edges is None else plan.edges.item(at)
        return Cell(plan.terrain.item(at), plan.heights.item(at), edges=edges)

    def _forget_footings(self) -> None:
        for footing in self._footings.values():
            footing.exits = ()  # or whoever stands on one would keep them all alive
        self._footings.clear()
