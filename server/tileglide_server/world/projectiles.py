"""Arrows and bolts. They fly level and straight until they hit, reflect or stop."""

from dataclasses import replace
from functools import cache, partial

from tileglide_protocol.grid import DIRECTIONS, OFFSETS, Direction, Terrain, Tile
from tileglide_protocol.records import ClearReason, Motion, Status, SubLayer
from tileglide_protocol.steps import MAX_RISE, SUBTICKS, walkable
from tileglide_server.world.combat import afflict, can_hurt, hurt
from tileglide_server.world.entity import Entity
from tileglide_server.world.ground import Footing, Ground
from tileglide_server.world.kinds import Kind, Missile
from tileglide_server.world.region import Region

# For each region. They bound the work that a crowd holding its keys down can cause.
MAX_PROJECTILES = 1024
MAX_LITTER = 256
# Half a minute: time enough to fetch an arrow after a fight.
_LITTER_TICKS = 240

_OPAQUE, _BLOCKED, _LOW, _MIRROR = map(
    int, (Terrain.OPAQUE, Terrain.BLOCKED, Terrain.LOW, Terrain.MIRROR)
)


def fire(
    region: Region, shooter: Entity, direction: Direction, missile: Missile, *, litters: bool
) -> bool:
    """Shoots, unless the air is full. The projectile takes its first steps on this same tick."""
    if len(region.flights) >= MAX_PROJECTILES:
        return False
    shooter.act(missile.clip, direction)
    entity = region.create(_kind(missile.figure, SubLayer.FLYING), shooter.tile)
    entity.motion_flags |= int(Motion.PROJECTILE)
    entity.facing = direction
    entity.glide_end -= SUBTICKS
    region.flights[entity] = _Flight(region, entity, shooter, missile, litters)
    return True


def next_in_flight(ground: Ground, here: Footing, direction: Direction) -> Footing | None:
    """The next tile of a flight, at the same height, or None if something is in the way."""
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


@cache
def _kind(figure: str, sub_layer: SubLayer) -> Kind:
    return Kind(figure, sub_layer=sub_layer)


class _Flight:
    def __init__(
        self, region: Region, entity: Entity, shooter: Entity, missile: Missile, litters: bool
    ) -> None:
        self._region = region
        self._entity = entity
        self._side = shooter.kind.side
        self._missile = missile
        self._leaves = missile.leaves if litters else None
        self._tiles_left = missile.reach

    def take_turn(self, tick: int) -> None:
        # Somebody may have walked into it. Unless it checks, the two pass through each other.
        if self._hits():
            return
        duration = SUBTICKS // self._missile.steps_per_tick
        for _ in range(self._missile.steps_per_tick):
            if (way := self._way_on()) is None:
                break
            self._tiles_left -= 1
            self._region.step(self._entity, *way, duration)
            if self._hits():
                return
        # Left to the next tick, this would hang it in the air in front of a wall.
        if self._way_on() is None:
            self._stop()

    def _way_on(self) -> tuple[Direction, Footing] | None:
        entity, ground = self._entity, self._region.ground
        direction = entity.facing
        if ground.terrain_now(entity.tile.neighbour(direction)) & _MIRROR:
            direction = DIRECTIONS[(direction + 4) % 8]
        there = next_in_flight(ground, entity.footing, direction)
        return (direction, there) if there and self._tiles_left else None

    def _hits(self) -> bool:
        region, entity = self._region, self._entity
        victims = (each for each in region.at(entity.tile) if can_hurt(self._side, entity, each))
        if (victim := next(victims, None)) is None:
            return False
        hurt(victim, self._missile.damage)
        if self._missile.slows_for:
            afflict(victim, Status.SLOWED, self._missile.slows_for, region.calendar)
        region.remove(entity, ClearReason.IMPACT)
        return True

    def _stop(self) -> None:
        region, tile = self._region, self._entity.tile
        region.remove(self._entity, ClearReason.IMPACT)
        cell = region.ground.cell_at(tile)
        if self._leaves is None or cell is None or not walkable(cell):
            return
        if len(region.litter) >= MAX_LITTER:
            region.remove(next(iter(region.litter)), ClearReason.GONE)
        item = region.create(_kind(self._leaves, SubLayer.ITEM), tile)
        region.litter[item] = None
        region.calendar.after(_LITTER_TICKS, partial(region.remove, item, ClearReason.GONE))
