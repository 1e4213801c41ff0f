"""The step rule: where a step may land, and when its glide runs.

A step moves an entity to an adjacent tile at once, on a tick, and carries a duration. Its glide
starts where the previous one ends, but no earlier than the tick before. The server allows the next
step only once that is certain to hold, so glides chain without a gap at any speed: blending over
one tick instead would make a slow walker dash and stand.

Glide times count in subticks, 1/256 of a tick, so that every peer gets the same integers.
"""

from collections.abc import Callable

from tileglide_protocol.grid import OFFSETS, STOREY, Cell, Terrain, Tile

SUBTICKS = 256
MIN_STEP_DURATION = SUBTICKS // 4  # four steps a tick
MAX_STEP_DURATION = 0xFFF  # twelve bits on the wire: just under 16 ticks

# The most that one step may climb or drop on a slope: four steps make a storey.
MAX_RISE = STOREY // 4

CellAt = Callable[[Tile], Cell | None]

_FLOOR = int(Terrain.FLOOR)
_FOOTING = int(Terrain.FLOOR | Terrain.BLOCKED)
_SLOPE = int(Terrain.SLOPE)
_OPAQUE, _BLOCKED, _LOW = map(int, (Terrain.OPAQUE, Terrain.BLOCKED, Terrain.LOW))


def may_step(glide_end: int, tick: int) -> bool:
    """Whether an entity whose last glide ends at `glide_end` may step on `tick`."""
    return glide_end < tick * SUBTICKS


def glide_start(glide_end: int, tick: int) -> int:
    """When the glide of a step on `tick` starts, given the end of the one before."""
    tick_before = (tick - 1) * SUBTICKS
    return glide_end if glide_end > tick_before else tick_before


def walkable(cell: Cell) -> bool:
    """Whether anybody can stand on a cell."""
    return cell.terrain & _FOOTING == _FLOOR


def joined(here: Cell, there: Cell, depths_up: int) -> bool:
    """Whether two adjacent cells are level, or a slope leads from one to the other."""
    rise = depths_up * STOREY + there.height - here.height
    return rise == 0 or (abs(rise) <= MAX_RISE and bool((here.terrain | there.terrain) & _SLOPE))


def landing(cell_at: CellAt, tile: Tile, direction: int) -> Tile | None:
    """Where a step ends, or None if it is blocked or would cut a corner.

    Bit `direction` of a cell's `edges` says that a wall on the edge of a tile bars that step.
    """
    here = cell_at(tile)
    if here is None or here.edges >> direction & 1:
        return None
    dx, dy = OFFSETS[direction]
    x, y, depth = tile
    if dx and dy:
        corners = _footing(cell_at, here, x + dx, y, depth) and _footing(
            cell_at, here, x, y + dy, depth
        )
        if not corners:
            return None
    return _footing(cell_at, here, x + dx, y + dy, depth)


def slide(cell_at: CellAt, tile: Tile, direction: int) -> Tile | None:
    """Where a hero's step ends. A blocked diagonal goes along x instead, or else along y."""
    dx, dy = OFFSETS[direction]
    there = landing(cell_at, tile, direction)
    if there is None and dx and dy:
        along_x, along_y = OFFSETS.index((dx, 0)), OFFSETS.index((0, dy))
        return landing(cell_at, tile, along_x) or landing(cell_at, tile, along_y)
    return there


def is_wall(terrain: int) -> bool:
    """Whether a tile stops hands and shots. Water, a fence and a crate stop only feet."""
    return bool(terrain & _OPAQUE) or terrain & (_BLOCKED | _LOW) == _BLOCKED


def walled_off(cell_at: CellAt, here: Tile, there: Tile) -> bool:
    """Whether a wall stands between two adjacent tiles.

    That is a wall on their common edge or, for a diagonal, a wall on both ways round the corner.
    """
    (x, y, depth), dx, dy = here, there.x - here.x, there.y - here.y

    def has_edge_wall(tile: Tile, offset: tuple[int, int]) -> bool:
        cell = cell_at(tile)
        return cell is not None and bool(cell.edges >> OFFSETS.index(offset) & 1)

    def is_shut(first: tuple[int, int], second: tuple[int, int]) -> bool:
        side = Tile(x + first[0], y + first[1], depth)
        cell = cell_at(side)
        is_solid = cell is not None and is_wall(cell.terrain)
        return is_solid or has_edge_wall(here, first) or has_edge_wall(side, second)

    if dx and dy:
        return is_shut((dx, 0), (0, dy)) and is_shut((0, dy), (dx, 0))
    return bool(dx or dy) and has_edge_wall(here, (dx, dy))


def _footing(cell_at: CellAt, here: Cell, x: int, y: int, depth: int) -> Tile | None:
    for depths_up in (0, 1, -1):
        tile = Tile(x, y, depth + depths_up)
        there = cell_at(tile)
        if there is not None and walkable(there) and joined(here, there, depths_up):
            return tile
    return None
