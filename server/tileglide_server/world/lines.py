"""Straight lines of tiles between entities: for sight, and for shots."""

from collections.abc import Callable
from dataclasses import replace

from tileglide_protocol.grid import OFFSETS, Direction, Terrain, Tile
from tileglide_protocol.steps import MAX_RISE, is_wall
from tileglide_server.world.ground import Footing, Ground
from tileglide_server.world.shape import Shape

_OPAQUE = int(Terrain.OPAQUE)

# Whether a line may go from one tile to the next, and whether that next one is its last.
_Passes = Callable[[Ground, Tile, Tile, bool], bool]


def sees(viewer: Shape, other: Shape) -> bool:
    """Whether no wall or shut door hides all of another shape, on this storey or one below."""
    return _line_to(viewer, other, _sight_passes) is not None


def has_seen_since(viewer: Shape, other: Shape, tick: int) -> bool:
    """The same as `sees`, but a door or a wall that has opened after a tick still hides."""

    def passes(ground: Ground, here: Tile, there: Tile, is_last: bool) -> bool:
        was_clear = is_last or ground.cleared_on.get(there, tick) <= tick
        return was_clear and _sight_passes(ground, here, there, is_last)

    return _line_to(viewer, other, passes) is not None


def line_of_fire(shooter: Shape, other: Shape) -> list[Tile] | None:
    """The tiles that a shot aimed at another shape would cross, or None if a wall is in the way."""
    return _line_to(shooter, other, shot_passes)


def is_lined_up(shooter: Shape, other: Shape) -> bool:
    """Whether a shot in one of the eight directions would get from one shape to another."""
    gap = shooter.gap_to(other.tile, other.size)
    direction = shooter.direction_to(other.tile, other.size)
    dx, dy = OFFSETS[direction]
    is_straight = shooter.offset_to(other.tile, other.size) == (dx * gap, dy * gap)
    if other.ground is not shooter.ground or not is_straight:
        return False
    here: Footing | None = shooter.footing
    for _ in range(gap):
        here = here and next_in_flight(shooter.ground, here, direction)
    return here is not None


def next_in_flight(ground: Ground, here: Footing, direction: Direction) -> Footing | None:
    """The next tile of a level flight, or None if something is in the way."""

    def is_solid(tile: Tile) -> bool:
        terrain = ground.terrain_now(tile)
        is_ledge = ground.footing(tile).height > here.height + MAX_RISE
        return not terrain or is_wall(terrain) or is_ledge

    (x, y, depth), (dx, dy) = here.tile, OFFSETS[direction]
    there = Tile(x + dx, y + dy, depth)
    is_cornered = (
        dx and dy and is_solid(Tile(x + dx, y, depth)) and is_solid(Tile(x, y + dy, depth))
    )
    if is_cornered or is_solid(there) or ground.is_walled_off(here.tile, there):
        return None
    return replace(ground.footing(there), height=here.height, exits=())


def first_below(ground: Ground, tile: Tile) -> Tile:
    """Where there is nothing at a tile's depth, one looks down to the first thing below."""
    x, y, top = tile
    below = (Tile(x, y, depth) for depth in range(top, ground.depths.start - 1, -1))
    return next((each for each in below if ground.footing(each).terrain), tile)


def shot_passes(ground: Ground, here: Tile, there: Tile, is_last: bool) -> bool:
    """Whether an aimed shot can go on to the next tile. Its target may stand on a solid one."""
    return (is_last or not is_wall(ground.terrain_now(there))) and not ground.is_walled_off(
        here, there
    )


def _sight_passes(ground: Ground, here: Tile, there: Tile, is_last: bool) -> bool:
    return is_last or not ground.terrain_now(there) & _OPAQUE


def _line_to(viewer: Shape, other: Shape, passes: _Passes) -> list[Tile] | None:
    ground, here = viewer.ground, viewer.tile
    if other.ground is not ground:
        return None
    for part in sorted(other.tiles(), key=here.distance):
        is_exposed = first_below(ground, part._replace(depth=here.depth)) == part
        if is_exposed and (line := _line(ground, here, part, passes)) is not None:
            return line
    return None


def _line(ground: Ground, start: Tile, end: Tile, passes: _Passes) -> list[Tile] | None:
    """The tiles after `start` up to `end`, at the depth of `start`.

    It agrees with the symmetric shadowcasting that decides what players see: a line that passes
    exactly between two tiles may take either side.
    """
    dx, dy, steps = end.x - start.x, end.y - start.y, start.distance(end)
    line, here = [], start
    for step in range(1, steps + 1):
        choices = (
            Tile(start.x + x, start.y + y, start.depth)
            for x in _nearest(dx * step, steps)
            for y in _nearest(dy * step, steps)
        )
        for tile in choices:
            if passes(ground, here, tile, step == steps):
                line.append(here := tile)
                break
        else:
            return None
    return line


def _nearest(numerator: int, denominator: int) -> tuple[int, ...]:
    """The integer nearest to a fraction, or both if it lies midway."""
    nearest, remainder = divmod(2 * numerator + denominator, 2 * denominator)
    return (nearest,) if remainder else (nearest, nearest - 1)
