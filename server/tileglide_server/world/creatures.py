"""The minds of creatures: one walks a route, one wanders, and one wanders until it can fight."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from random import Random

from tileglide_protocol.grid import DIRECTIONS, OFFSETS, Terrain, Tile, direction_of
from tileglide_protocol.records import ClearReason, Status
from tileglide_protocol.steps import MAX_STEP_DURATION, may_step
from tileglide_server.world.combat import aim, can_hurt, strike
from tileglide_server.world.entity import Entity
from tileglide_server.world.ground import Footing
from tileglide_server.world.kinds import Side, step_duration
from tileglide_server.world.projectiles import fire, next_in_flight
from tileglide_server.world.region import Region

# Long enough to be seen falling.
_FALLEN_TICKS = 6
_VISIBLE_TICKS, _INVISIBLE_TICKS = 40, 16
_LONGEST_STROLL = 5
# In tiles. A player who sees 14 can choose a fight, and can outrun one.
_NOTICE_RANGE = 7
_LEASH = 10
# Looking round is the dearest thing that a creature does, so it is not done on every tick.
_LOOK_TICKS = 4
_STRIKE_TICKS, _SHOOT_TICKS = 8, 12

_NEARBY = sorted(
    product(range(-_NOTICE_RANGE, _NOTICE_RANGE + 1), repeat=2), key=lambda d: d[0] ** 2 + d[1] ** 2
)
_OFF_LIMITS = int(Terrain.DOOR | Terrain.WARP)
_SLOWED, _FALLEN = int(Status.SLOWED), int(Status.FALLEN)


class Creature:
    """What all minds share: falling, vanishing, and steps at the creature's own speed."""

    __slots__ = ("_duration", "_entity", "_home", "_region")

    def __init__(self, region: Region, entity: Entity, speed: float) -> None:
        self._region = region
        self._entity = entity
        self._home = entity.tile
        self._duration = step_duration(speed)

    def take_turn(self, tick: int) -> None:
        """Acts, then steps as often as the step rule allows."""
        entity, region = self._entity, self._region
        if entity.status & _FALLEN:
            del region.minds[entity]
            region.calendar.after(_FALLEN_TICKS, partial(region.remove, entity, ClearReason.DIED))
            return
        if entity.kind.vanishes:
            entity.invisible = tick % (_VISIBLE_TICKS + _INVISIBLE_TICKS) >= _VISIBLE_TICKS
        self._act(tick)
        while may_step(entity.glide_end, tick) and self._walk(tick):
            pass

    def _act(self, tick: int) -> None:
        """Does whatever is not a step."""

    def _walk(self, tick: int) -> bool:
        """Takes one step, if it wants to and can."""
        return False

    def _way(self, direction: int) -> Footing | None:
        entity, ground = self._entity, self._region.ground
        if entity.kind.size == 1:
            there = (entity.footing.exits or ground.exits(entity.tile))[direction]
            return there if there and not there.terrain & _OFF_LIMITS else None
        # All of its parts share one elevation, so it keeps to level ground.
        ways = [ground.exits(part)[direction] for part in entity.tiles()]
        level = entity.footing.height, entity.tile.depth
        fits = all(
            way and (way.height, way.tile.depth) == level and not way.terrain & _OFF_LIMITS
            for way in ways
        )
        return ways[0] if fits else None

    def _step(self, direction: int, there: Footing) -> None:
        slowed = self._entity.status & _SLOWED
        duration = min(2 * self._duration, MAX_STEP_DURATION) if slowed else self._duration
        self._region.step(self._entity, DIRECTIONS[direction], there, duration)

    def _step_towards(self, goal: Tile, *, jostle: bool) -> bool:
        """Steps nearer, if that takes no detour. Without `jostle`, only to an empty tile."""
        here = self._entity.tile
        heading = direction_of(goal.x - here.x, goal.y - here.y)
        for direction in () if heading is None else (heading, (heading - 1) % 8, (heading + 1) % 8):
            there = self._way(direction)
            if there is None or there.tile.distance(goal) > here.distance(goal):
                continue
            others = (each for each in self._region.at(there.tile) if each in self._region.minds)
            if jostle or all(each is self._entity for each in others):
                self._step(direction, there)
                return True
        return False


class Patrol(Creature):
    """Walks a loop, whatever happens round it."""

    def __init__(self, region: Region, entity: Entity, speed: float, route: Sequence[Tile]) -> None:
        super().__init__(region, entity, speed)
        self._route = route
        self._corner = 0

    def _walk(self, tick: int) -> bool:
        # Two tries: one finds that the corner is reached, or out of reach, and one sets off again.
        for _ in range(2):
            if self._step_towards(self._route[self._corner], jostle=True):
                return True
            self._corner = (self._corner + 1) % len(self._route)
        return False


class Wanderer(Creature):
    """Strolls near its home, with rests between."""

    __slots__ = ("_heading", "_random", "_rests_until", "_steps_left")

    def __init__(self, region: Region, entity: Entity, speed: float, random: Random) -> None:
        super().__init__(region, entity, speed)
        # Only its `random()` is promised to give the same numbers on every version of Python.
        self._random = random
        self._heading = 0
        self._steps_left = 0
        self._rests_until = 0

    def _walk(self, tick: int) -> bool:
        kind = self._entity.kind
        if tick < self._rests_until or not (roam := kind.roam):
            return False
        x, y = self._home.x, self._home.y
        if not self._steps_left:
            self._heading = int(self._random.random() * 8)
            self._steps_left = 1 + int(self._random.random() * _LONGEST_STROLL)
        for _ in DIRECTIONS:
            there = self._way(self._heading)
            if there and -roam <= there.tile.x - x <= roam and -roam <= there.tile.y - y <= roam:
                self._step(self._heading, there)
                self._steps_left -= 1
                if not self._steps_left and kind.rest_ticks:
                    self._rests_until = tick + int(self._random.random() * kind.rest_ticks)
                return True
            self._heading = (self._heading + 3) % 8  # visits all eight, without hugging a wall
        return self._step_towards(self._home, jostle=True)


class Fighter(Wanderer):
    """Goes for the nearest of the other side, as far as its leash allows."""

    _quarry: Entity | None = None
    _ready_on = 0

    def _act(self, tick: int) -> None:
        entity, region = self._entity, self._region
        looks = (tick + entity.entity_id) % _LOOK_TICKS == 0
        if looks or (self._quarry and not self._is_quarry(self._quarry)):
            self._quarry = self._look_round()
        if self._quarry is None or tick < self._ready_on or entity.invisible:
            return
        missile = entity.kind.missile
        if missile and self._has_a_shot(self._quarry):
            fire(region, entity, aim(entity, self._quarry), missile, litters=False)
            self._ready_on = tick + _SHOOT_TICKS
        elif entity.kind.damage and self._gap(self._quarry) <= 1:
            strike(region, entity, aim(entity, self._quarry))
            self._ready_on = tick + _STRIKE_TICKS

    def _walk(self, tick: int) -> bool:
        quarry, kind = self._quarry, self._entity.kind
        if quarry is None or not kind.roam:
            return super()._walk(tick)
        if self._gap(quarry) <= 1 or (kind.missile and self._has_a_shot(quarry)):
            return False
        return self._step_towards(quarry.tile, jostle=False)

    def _look_round(self) -> Entity | None:
        """The nearest that it can attack from here, or else the nearest."""
        (x, y, depth), at = self._entity.tile, self._region.at
        nearby = (each for dx, dy in _NEARBY for each in at((x + dx, y + dy, depth)))
        quarries = filter(self._is_quarry, nearby)
        nearest = next(quarries, None)
        if nearest is None or not self._entity.kind.missile or self._has_a_shot(nearest):
            return nearest
        return next(filter(self._has_a_shot, quarries), nearest)

    def _is_quarry(self, other: Entity) -> bool:
        return (
            can_hurt(self._entity.kind.side, self._entity, other)
            and other.kind.side is not Side.WILD
            and self._region.entities.get(other.entity_id) is other
            and not isinstance(self._region.minds.get(other), Patrol)
            and other.tile.distance(self._home) <= _LEASH
        )

    def _gap(self, other: Entity) -> int:
        return max(map(abs, self._entity.offset_to(other)))

    def _has_a_shot(self, other: Entity) -> bool:
        gap, direction = self._gap(other), aim(self._entity, other)
        dx, dy = OFFSETS[direction]
        if self._entity.offset_to(other) != (dx * gap, dy * gap):
            return False
        here: Footing | None = self._entity.footing
        for _ in range(gap):
            here = here and next_in_flight(self._region.ground, here, direction)
        return here is not None
