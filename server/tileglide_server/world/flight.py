"""Projectiles. They step from tile to tile like anything else, until they hit or stop.

A shot in a direction flies level and straight. A shot at an entity follows the line to it, up and
down slopes. Both pass over water and fences, and neither passes a wall.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

from tileglide_protocol.grid import DIRECTIONS, Direction, Terrain, Tile, direction_of
from tileglide_protocol.look import ANIM_SPEED_UNITS, Look, SubLayer
from tileglide_protocol.records import ClearReason, Motion
from tileglide_protocol.steps import MAX_RISE, SUBTICKS, may_step
from tileglide_server.world import lines
from tileglide_server.world.gait import Gait
from tileglide_server.world.ground import Footing
from tileglide_server.world.region import Body

# For each region. It bounds the work that a crowd holding its keys down can cause.
MAX_PROJECTILES = 1024

# A projectile's spin shows two frames a tick.
_SPIN_ANIM_SPEED = ANIM_SPEED_UNITS // 2
_MIRROR = int(Terrain.MIRROR)


def launch(shooter: Body, figure: int, duration: int) -> Body | None:
    """A projectile that may step on this same tick, or None if the region has too many."""
    region = shooter.region
    if len(region.flights) >= MAX_PROJECTILES:
        return None
    look = Look(
        figure, anim_speed=_SPIN_ANIM_SPEED, sub_layer=SubLayer.FLYING, shooter=shooter.entity_id
    )
    shot = region.create(look, shooter.tile)
    shot.motion_flags |= int(Motion.PROJECTILE)
    shot.set_gait(Gait(SUBTICKS / duration))
    shot.glide_end -= SUBTICKS
    return shot


def sees(viewer: Body, other: Body) -> bool:
    """Whether another entity is there to be seen, with no wall or shut door between them."""
    return not (other.is_gone or other.invisible) and lines.sees(viewer, other)


line_of_fire, is_lined_up = lines.line_of_fire, lines.is_lined_up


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
        """Follows a target that has moved, for as long as no wall is between them."""
        shot, target = self._shot, self._target
        if target is None or target.is_gone or target.invisible or target.tile == self._aimed_at:
            return
        self._aimed_at = target.tile
        if (line := lines.line_of_fire(shot, target)) is not None:
            self._line = deque(line)

    def _way_on(self) -> tuple[Direction, Footing] | None:
        shot, ground, here = self._shot, self._shot.region.ground, self._shot.footing
        if not self._tiles_left:
            return None
        if self._line:
            tile = self._line[0]
            heading = direction_of(tile.x - here.tile.x, tile.y - here.tile.y)
            assert heading is not None, "each tile of a line leads on from the last"
            if not lines.shot_passes(ground, here.tile, tile, len(self._line) == 1):
                return None  # a door has shut, or a wall has gone up, since it took aim
            there = ground.footing(lines.first_below(ground, tile))
            is_level = (
                there.tile.depth == here.tile.depth and there.height <= here.height + MAX_RISE
            )
            return heading, replace(there, height=here.height, exits=()) if is_level else there
        direction = shot.facing
        if ground.terrain_now(shot.tile.neighbour(direction)) & _MIRROR:
            direction = DIRECTIONS[(direction + 4) % 8]
        ahead = lines.next_in_flight(ground, here, direction)
        return (direction, ahead) if ahead else None

    def _meet(self) -> None:
        shot = self._shot
        for other in shot.region.at(shot.tile):
            if shot.is_gone:
                return
            if other is self._shooter or other in self._met or other.is_gone or other.invisible:
                continue
            within_reach = other is self._target or shot.footing.is_level_with(other.footing)
            if within_reach and other.sub_layer is not SubLayer.FLYING:
                self._met.add(other)
                facing = shot.facing
                if self._hits(other):
                    shot.region.remove(shot, ClearReason.IMPACT)
                elif shot.facing is not facing:  # it was turned, so it flies straight from here
                    self._target, self._line = None, deque()
