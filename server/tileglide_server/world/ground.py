"""A region's tiles in play: what can be stood on, where steps lead, and what has changed.

A region's plan is shared by all its copies and is never written to. A game's changes are kept
beside it, tile by tile, so a copy of any size costs nothing until it is walked on or changed.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product

from tileglide_protocol.grid import DIRECTIONS, STOREY, Cell, Terrain, Tile
from tileglide_protocol.steps import landing, walkable, walled_off
from tileglide_server.world.calendar import Calendar
from tileglide_server.world.plan import RegionPlan

# For a whole server. About 35 MB when full, and room for the tiles near a few thousand walkers.
MAX_FOOTINGS = 100_000
NOWHERE = -1  # the address of no tile

# Of two entities further apart in height than this, neither can reach the other.
_REACH_HEIGHT = STOREY // 2
_OPAQUE, _BLOCKED, _WARP = map(int, (Terrain.OPAQUE, Terrain.BLOCKED, Terrain.WARP))
# A shot can enter the tile of an entity that blocks, and so hit it.
_OCCUPIED = int(Terrain.BLOCKED | Terrain.LOW)

_Offsets = tuple[Tile, ...]


@dataclass(slots=True, eq=False)
class Footing:
    """A tile, with what an entity on it needs to know."""

    tile: Tile
    height: int
    terrain: int  # with any door shut
    address: int  # see `Ground.address`
    cell: Cell | None  # None outside the region
    exits: tuple[Footing | None, ...] = field(default=(), repr=False)  # once they are asked for

    def is_level_with(self, there: Footing) -> bool:
        """Whether somebody here is near enough in height to reach somebody there."""
        same_depth = self.tile.depth == there.tile.depth
        return same_depth and abs(self.height - there.height) <= _REACH_HEIGHT


class FootingCache:
    """Counts the footings that all the regions of a server keep, and bounds them."""

    def __init__(self) -> None:
        self.count = 0
        self.grounds: dict[Ground, None] = {}
        """Those that keep any, in the order that they began to."""

    def add(self, ground: Ground) -> None:
        """Makes room for one more footing, at the cost of the ground that has kept its longest."""
        if self.count >= MAX_FOOTINGS:
            next(iter(self.grounds)).forget_footings()
        self.count += 1
        self.grounds[ground] = None


class Ground:
    """Answers questions about the tiles of one copy of a region."""

    def __init__(
        self, plan: RegionPlan, calendar: Calendar | None = None, cache: FootingCache | None = None
    ) -> None:
        self.plan = plan
        self.bounds = plan.manifest.bounds
        self.depths = range(plan.lowest_depth, plan.lowest_depth + len(plan.terrain))
        self.margin = plan.view_radius + 1
        """Addresses allow for this many tiles beyond each edge, so that no view wraps round."""
        self.row_length = self.bounds.width + 2 * self.margin
        self.across, self.down = len(self.depths), self.row_length * len(self.depths)
        """What one tile east, and one tile south, adds to an address."""
        self.open_doors: frozenset[Tile] = frozenset()
        self.painted: dict[Tile, dict[int, int]] = {}
        """For each tile that a game has painted, the sprite on each such layer."""
        self.changed: set[Tile] = set()
        """Tiles whose terrain or sprites have changed. Interest empties it as it tells of them."""
        self.closed: set[Tile] = set()
        """Tiles that are open in the plan, and that a game or an entity blocks now."""
        self.openings = 0
        """How many times a tile has become walkable. Only that can mend a failed search."""
        self.cleared_on: dict[Tile, int] = {}
        """The tick on which each tile last ceased to stop sight, as a door does when it opens."""
        self._calendar, self._cache = calendar or Calendar(0), cache or FootingCache()
        self._terrain: dict[Tile, int] = {}  # as a game has set it
        self._blockers: Counter[Tile] = Counter()
        self._changed_cells: dict[Tile, Cell] = {}  # with both of those
        self._footings: dict[tuple[int, int, int], Footing] = {}

    def address(self, x: int, y: int, depth: int) -> int:
        """One number for a tile. Those of a stretch of a row, at all depths, are consecutive."""
        row, column = y - self.bounds.y + self.margin, x - self.bounds.x + self.margin
        return row * self.down + column * self.across + depth - self.depths.start

    def tile_at(self, address: int) -> Tile:
        """The inverse of `address`."""
        row, rest = divmod(address, self.down)
        column, level = divmod(rest, self.across)
        left, top = self.bounds.x - self.margin, self.bounds.y - self.margin
        return Tile(left + column, top + row, self.depths.start + level)

    def cell_at(self, tile: Tile) -> Cell | None:
        """A tile as it is now, with any door shut. None outside the region."""
        footing = self._footings.get(tile)
        return footing.cell if footing else self._read_cell(tile)

    def terrain_of(self, tile: Tile) -> int:
        """A tile's terrain bits, with any door shut. 0 outside the region."""
        cell = self.cell_at(tile)
        return cell.terrain if cell else 0

    def terrain_now(self, tile: Tile) -> int:
        """A tile's terrain bits, allowing for an open door. 0 outside the region."""
        terrain = self.footing(tile).terrain
        return terrain & ~_OPAQUE if tile in self.open_doors else terrain

    def footing(self, tile: Tile) -> Footing:
        """The footing of any tile. One outside the region has no terrain."""
        return self._footings.get(tile) or self._new_footing(tile)

    def exits(self, tile: Tile) -> tuple[Footing | None, ...]:
        """Where a step in each direction lands."""
        footing = self.footing(tile)
        if exits := footing.exits:
            return exits
        (x, y, depth), known = tile, self._footings.get
        offsets = _block(depth - 1 in self.depths, depth + 1 in self.depths)
        block = [
            known(near := (x + dx, y + dy, depth + dz)) or self._new_footing(Tile(*near))
            for dx, dy, dz in offsets
        ]
        landings = _landings(offsets, tuple([each.cell for each in block]))
        exits = tuple([None if at is None else block[at] for at in landings])
        if known(tile) is footing:  # or else the cache has just been emptied
            footing.exits = exits
        return exits

    def is_warp(self, tile: Tile) -> bool:
        """Whether a hero who steps onto a tile is taken elsewhere."""
        return bool(self.footing(tile).terrain & _WARP)

    def is_walled_off(self, here: Tile, there: Tile) -> bool:
        """Whether a wall or a shut door stands between two adjacent tiles."""
        if self.plan.edges is None and (here.x == there.x or here.y == there.y):
            return False
        return walled_off(self._cell_with_open_doors, here, there)

    def is_within_reach(self, here: Footing, there: Footing) -> bool:
        """Whether a hand on one tile can touch what is on another."""
        is_near = here.tile.distance(there.tile) <= 1 and here.is_level_with(there)
        return is_near and not self.is_walled_off(here.tile, there.tile)

    def doors_that_open_for(self, tile: Tile) -> list[Tile]:
        """The doors beside a tile, but for those that a game has blocked."""
        doors = self.plan.doors_beside.get(tile, ())
        return [door for door in doors if not self.footing(door).terrain & _BLOCKED]

    def is_open(self, tile: Tile) -> bool:
        """Whether a tile could be stood on, if no entity blocked it."""
        return walkable(Cell(self._bare_terrain(tile)))

    def edited_tiles(self) -> set[Tile]:
        """Every tile that differs from the plan."""
        return self._changed_cells.keys() | self.painted.keys()

    def set_terrain(self, tile: Tile, bits: int, on: bool) -> None:
        """Sets or clears some terrain bits of a tile in the region."""
        terrain = self._bare_terrain(tile)
        self._terrain[tile] = terrain | bits if on else terrain & ~bits
        self._refresh(tile)

    def set_open_doors(self, doors: frozenset[Tile]) -> None:
        """Opens these doors, and shuts the others."""
        self.cleared_on.update(dict.fromkeys(doors - self.open_doors, self._calendar.tick))
        self.open_doors = doors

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

    def forget_footings(self) -> None:
        """Frees what has been worked out about tiles. It is worked out again when it is needed."""
        for footing in self._footings.values():
            footing.exits = ()  # or whoever stands on one would keep them all alive
        self._cache.count -= len(self._footings)
        self._cache.grounds.pop(self, None)
        self._footings.clear()

    def _new_footing(self, tile: Tile) -> Footing:
        self._cache.add(self)
        cell = self._read_cell(tile)
        height, terrain = (cell.height, cell.terrain) if cell else (0, 0)
        footing = self._footings[tile] = Footing(tile, height, terrain, self.address(*tile), cell)
        return footing

    def _cell_with_open_doors(self, tile: Tile) -> Cell | None:
        cell = self.cell_at(tile)
        if cell and tile in self.open_doors:
            return cell._replace(terrain=cell.terrain & ~_OPAQUE)
        return cell

    def _bare_terrain(self, tile: Tile) -> int:
        if (terrain := self._terrain.get(tile)) is not None:
            return terrain
        planned = self._planned_cell(tile)
        return planned.terrain if planned else 0

    def _refresh(self, tile: Tile) -> None:
        """Brings a tile's cell up to date with its terrain and its blockers."""
        if (planned := self._planned_cell(tile)) is None:
            return
        before, terrain = self._changed_cells.get(tile, planned), self._terrain.get(tile)
        terrain = planned.terrain if terrain is None else terrain
        if tile in self._blockers and not terrain & _BLOCKED:
            terrain |= _OCCUPIED
        if before.terrain == terrain:
            return
        cell = self._changed_cells[tile] = _cell(terrain, planned.height, planned.edges)
        if terrain == planned.terrain:
            del self._changed_cells[tile]
        self.changed.add(tile)
        if before.terrain & ~terrain & _OPAQUE:
            self.cleared_on[tile] = self._calendar.tick
        if footing := self._footings.get(tile):
            footing.cell, footing.terrain = cell, terrain
        if walkable(cell) != walkable(before):
            self._note_passage(tile, is_open=walkable(cell), was_planned_open=walkable(planned))

    def _note_passage(self, tile: Tile, *, is_open: bool, was_planned_open: bool) -> None:
        """Notes that a tile has opened or closed to walkers."""
        if is_open:
            self.openings += 1
            self.closed.discard(tile)
        elif was_planned_open:
            self.closed.add(tile)
        if tile in self._footings:  # exits are only worked out along with the footings round them
            x, y, depth = tile
            for dx, dy, dz in _block(depth - 1 in self.depths, depth + 1 in self.depths):
                if near := self._footings.get((x + dx, y + dy, depth + dz)):
                    near.exits = ()

    def _read_cell(self, tile: Tile) -> Cell | None:
        return self._changed_cells.get(tile) or self._planned_cell(tile)

    def _planned_cell(self, tile: Tile) -> Cell | None:
        (x, y, depth), (left, top, width, height), plan = tile, self.bounds, self.plan
        if not (0 <= x - left < width and 0 <= y - top < height and depth in self.depths):
            return None
        at = depth - plan.lowest_depth, y - top, x - left
        edges = 0 if plan.edges is None else plan.edges.item(at)
        return _cell(plan.terrain.item(at), plan.heights.item(at), edges)


@lru_cache(4096)
def _cell(terrain: int, height: int, edges: int) -> Cell:
    """Equal cells are one object, since a map has few sorts of tile."""
    return Cell(terrain, height, edges=edges)


@lru_cache(4)
def _block(has_below: bool, has_above: bool) -> _Offsets:
    """The offsets of the tiles that a step can depend on."""
    depths = range(-has_below, has_above + 1)
    return tuple(Tile(*offset) for offset in product((-1, 0, 1), (-1, 0, 1), depths))


@lru_cache(4096)
def _landings(offsets: _Offsets, cells: tuple[Cell | None, ...]) -> tuple[int | None, ...]:
    """For each direction, which of a block of cells a step from its middle lands on.

    The step rule is slow, and a map has few sorts of block, so each sort is asked about once.
    """
    cell_at = dict(zip(offsets, cells, strict=True)).get
    landings = (landing(cell_at, Tile(0, 0), direction) for direction in DIRECTIONS)
    return tuple(None if there is None else offsets.index(there) for there in landings)
