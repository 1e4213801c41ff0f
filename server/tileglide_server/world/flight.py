"""Projectiles. They step from tile to tile like anything else, until they hit or stop.

A shot in a direction flies level and straight, and whatever is solid stops it. A shot at an entity
follows the line of sight to it, over anything lower than a wall: what can be seen can be hit.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

from tileglide_protocol.grid import DIRECTIONS, OFFSETS, Direction, Terrain, Tile, direction_of
from tileglide_protocol.records import ClearReason, Motion, SubLayer
from tileglide_protocol.steps import MAX_RISE, SUBTICKS, may_step
from tileglide_server.world.body import Body
from tileglide_server.world.ground import Footing, Ground
from tileglide_server.world.lines import clear_line

# For each region. It bounds the work that a crowd holding its keys down can cause.
MAX_PROJECTILES = 1024

_OPAQUE, _BLOCKED, _LOW, _MIRROR = map(
    int, (Terrain.OPAQUE, Terrain.BLOCKED, Terrain.LOW, Terrain.MIRROR)
)


def launch(shooter: Body, figure: int, duration: int) -> Body | None:
    """A projectile that may step on this same tick, or None if the air is full."""
    region = shooter.region
    if len(region.flights) >= MAX_PROJECTILES:
        return None
    shot = region.create(figure, shooter.tile, sub_layer=SubLayer.FLYING)
    shot.motion_flags |= int(Motion.PROJECTILE)
    shot.step_duration = duration
    shot.glide_end -= SUBTICKS
    return shot


def line_to(viewer: Body, other: Body) -> list[Tile] | None:
    """A clear line from one entity to any part of another, on its own storey or one below."""
    if other.region is not viewer.region:
        return None
    ground, here = viewer.region.ground, viewer.tile
    for part in sorted(other.tiles(), key=here.distance):
        below = _first_below(ground, part._replace(depth=here.depth))
        if below == part and (line := clear_line(ground, here, part)) is not None:
            return line
    return None


def is_lined_up(shooter: Body, other: Body) -> bool:
    """Whether a shot in one of the eight directions would get from one entity to another."""
    gap, direction = (
        shooter.gap_to(other.tile, other.size),
        shooter.direction_to(other.tile, other.size),
    )
    dx, dy = OFFSETS[direction]
    if other.region is not shooter.region or shooter.offset_to(other.tile, other.size) != (
        dx * gap,
        dy * gap,
    ):
        return False
    here: Footing | None = shooter.footing
    for _ in range(gap):
        here = here and _next_in_flight(shooter.region.ground, here, direction)
    return here is not None


def _next_in_flight(ground: Ground, here: Footing, direction: Direction) -> Footing | None:
    """The next tile of a level flight, or None if something is in the way."""
    (x, y, depth), (dx, dy) = here.tile, OFFSETS[direction]
    there = Tile(x + dx, y + dy, depth)
    sides = (Tile(x + dx, y, depth), Tile(x, y + dy, depth))
    if _solid(ground, there, here.height) or all(_solid(ground, s, here.height) for s in sides):
        return None
    return replace(ground.footing(there), height=here.height, exits=())


def _solid(ground: Ground, tile: Tile, height: int) -> bool:
    terrain = ground.terrain_now(tile)
    walled = terrain & _OPAQUE or terrain & (_BLOCKED | _LOW) == _BLOCKED
    return not terrain or bool(walled) or ground.footing(tile).height > height + MAX_RISE


def _first_below(ground: Ground, tile: Tile) -> Tile:
    """Where there is nothing at a tile's depth, one looks down to the first thing below."""
    below = (tile._replace(depth=depth) for depth in range(tile.depth, ground.depths.start - 1, -1))
    return next((each for each in below if ground.footing(each).terrain), tile)


class Flight:
    """Moves one projectile. `hits` is asked of each entity in its way, and says if that ends it."""

    def __init__(
        self,
        shot: Body,
        shooter: Body,
        aim: Direction | Body,
        reach: int,
        hits: Callable[[Body], object],
        misses: Callable[[], object],
    ) -> None:
        self._shot, self._hits, self._misses = shot, hits, misses
        self._tiles_left = reach
        self._shooter = shooter
        self._met: set[Body] = set()  # on the tile that it is over
        self._line: deque[Tile] = deque()
        self._target: Body | None = None
        self._aimed_at: Tile | None = None
        if isinstance(aim, Body):
            shot.facing = shooter.direction_to(aim.tile, aim.size)
            if shooter.gap_to(aim.tile, aim.size) <= reach:
                self._target = aim
                self._tiles_left *= 2  # enough to catch one that runs away at half its speed
                self._take_aim()
        else:
            shot.facing = aim

    def take_turn(self, tick: int) -> None:
        """Steps as often as its speed allows."""
        shot = self._shot
        # Somebody may have walked into it. Unless it checks, the two pass through each other.
        self._meet()
        self._take_aim()
        while not shot.is_gone and may_step(shot.glide_end, tick) and (way := self._way_on()):
            self._tiles_left -= 1
            if self._line:
                self._line.popleft()
            self._met.clear()
            shot.region.step(shot, *way, shot.step_duration)
            self._meet()
        # Left to the next tick, this would hang it in the air in front of a wall.
        if not shot.is_gone and self._way_on() is None:
            shot.region.remove(shot, ClearReason.IMPACT)
            self._misses()

    def _take_aim(self) -> None:
        """Follows a target that has moved, for as long as it can be seen."""
        shot, target = self._shot, self._target
        if target is None or target.is_gone or target.invisible or target.tile == self._aimed_at:
            return
        self._aimed_at = target.tile
        if (line := line_to(shot, target)) is not None:
            self._line = deque(line)

    def _way_on(self) -> tuple[Direction, Footing] | None:
        shot, ground, here = self._shot, self._shot.region.ground, self._shot.footing
        if not self._tiles_left:
            return None
        if self._line:
            tile = self._line[0]
            heading = direction_of(tile.x - here.tile.x, tile.y - here.tile.y)
            assert heading is not None, "each tile of a line leads on from the last"
            there = ground.footing(_first_below(ground, tile))
            is_level = (
                there.tile.depth == here.tile.depth and there.height <= here.height + MAX_RISE
            )
            return heading, replace(there, height=here.height, exits=()) if is_level else there
        direction = shot.facing
        if ground.terrain_now(shot.tile.neighbour(direction)) & _MIRROR:
            direction = DIRECTIONS[(direction + 4) % 8]
        ahead = _next_in_flight(ground, here, direction)
        return (direction, ahead) if ahead else None

    def _meet(self) -> None:
        shot = self._shot
        for other in shot.region.at(shot.tile):
            if shot.is_gone:
                return
            if other is self._shooter or other in self._met or other.is_gone or other.invisible:
                continue
            within_reach = other is self._target or shot.is_level_with(other.footing)
            if within_reach and other.sub_layer is not SubLayer.FLYING:
                self._met.add(other)
                facing = shot.facing
                if self._hits(other):
                    shot.region.remove(shot, ClearReason.IMPACT)
                elif shot.facing is not facing:  # it was turned, so it flies straight from here
                    self._target, self._line = None, deque()
