"""What a creature does by itself: it wanders or patrols, and fights what it notices."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from tileglide_server.combat.fighter import Fighter
from tileglide_server.combat.kinds import Missile, Side
from tileglide_server.combat.sounds import SOUNDS
from tileglide_server.rules import Direction, Entity, Status, Ticks, Tile, World

_VISIBLE_TICKS, _INVISIBLE_TICKS = 40, 16
# In tiles. A player who sees 14 can choose a fight, and can outrun one.
_NOTICE_RANGE = 7
_LEASH = 10
# Looking round is the dearest thing that a creature does, so it is not done on every tick.
_LOOK_TICKS = 4
_STRIKE_TICKS, _SHOOT_TICKS = 8, 12


class Battle(Protocol):
    """What a creature needs of the game: see `Combat`."""

    world: World

    def can_hurt(self, attacker: Entity, victim: Entity) -> bool:
        """Whether an attack would do harm."""

    def swing(self, attacker: Entity, direction: Direction) -> None:
        """Strikes a blow."""

    def fire(self, shooter: Entity, aim: Direction | Entity, missile: Missile) -> Entity | None:
        """Shoots."""


def bring_to_life(
    battle: Battle, fighters: Mapping[Entity, Fighter], entity: Entity, route: Sequence[Tile]
) -> None:
    """A creature on a route only walks. One that cannot attack costs no call into this package."""
    fighter = fighters[entity]
    kind = fighter.kind
    if route:
        entity.patrol(route)
    elif kind.roam:
        entity.wander(kind.roam, Ticks(kind.rest_ticks))
    if kind.vanishes:
        _flicker(battle.world, entity, fighter)
        entity.every(Ticks(1), _flicker, battle.world, entity, fighter)
    if not route and (kind.damage or kind.missile):
        entity.every(Ticks(1), _Hunter(battle, fighters, entity).think)


def _flicker(world: World, entity: Entity, fighter: Fighter) -> None:
    is_due = world.tick % (_VISIBLE_TICKS + _INVISIBLE_TICKS) >= _VISIBLE_TICKS
    entity.hidden = is_due and not fighter.is_fallen


class _Hunter:
    """Goes for the nearest of the other side that it can see, as far as its leash allows."""

    def __init__(self, battle: Battle, fighters: Mapping[Entity, Fighter], entity: Entity) -> None:
        self._battle, self._fighters, self._entity = battle, fighters, entity
        self._fighter = fighters[entity]
        self._kind, self._home = self._fighter.kind, entity.location
        self._quarry: Entity | None = None
        self._looks_on = (
            battle.world.tick + 1 + (self._home.tile.x + self._home.tile.y) % _LOOK_TICKS
        )
        self._ready_on = 0

    def think(self) -> None:
        tick, quarry = self._battle.world.tick, self._quarry
        if (quarry is None and tick < self._looks_on) or self._fighter.is_fallen:
            return
        if Status.CHARGING in self._entity.status:
            return
        if tick >= self._looks_on or (quarry and not self._is_quarry(quarry)):
            self._looks_on, self._quarry = tick + _LOOK_TICKS, self._look_round()
        if self._quarry:
            self._fight(self._quarry, tick)
        elif quarry and self._kind.roam:
            self._entity.wander(self._kind.roam, Ticks(self._kind.rest_ticks), self._home)

    def _fight(self, quarry: Entity, tick: int) -> None:
        entity, kind = self._entity, self._kind
        has_shot = kind.missile and entity.has_clear_shot(quarry)
        if has_shot or not kind.roam:
            entity.stop()
        else:
            entity.follow(quarry)
        if tick < self._ready_on or entity.hidden:
            return
        direction = entity.direction_to(quarry)
        if kind.missile and has_shot:
            self._battle.fire(entity, direction, kind.missile)
            self._ready_on = tick + _SHOOT_TICKS
        elif kind.damage and entity.touches(quarry):
            self._ready_on = tick + kind.wind_up_ticks + _STRIKE_TICKS
            if kind.wind_up_ticks:
                entity.stop()
                entity.facing = direction
                entity.play(SOUNDS["wind_up"])
                self._fighter.set_status(entity, Status.CHARGING, True)
                entity.after(Ticks(kind.wind_up_ticks), self._land_blow, direction)
            else:
                self._battle.swing(entity, direction)

    def _land_blow(self, direction: Direction) -> None:
        self._fighter.set_status(self._entity, Status.CHARGING, False)
        if not (self._fighter.is_fallen or self._entity.hidden):
            self._battle.swing(self._entity, direction)

    def _look_round(self) -> Entity | None:
        """The nearest foe that it can attack from here, or else the nearest foe."""
        entity = self._entity
        nearby = filter(self._is_quarry, entity.nearby(_NOTICE_RANGE))
        noticed = (each for each in nearby if each is self._quarry or entity.sees(each))
        nearest = next(noticed, None)
        if nearest is None or not self._kind.missile or entity.has_clear_shot(nearest):
            return nearest
        return next(filter(entity.has_clear_shot, noticed), nearest)

    def _is_quarry(self, other: Entity) -> bool:
        fighter = self._fighters.get(other)
        return (
            fighter is not None
            and fighter.side is not Side.WILD
            and not fighter.patrols
            and self._battle.can_hurt(self._entity, other)
            and other.tile.depth == self._entity.tile.depth
            and other.distance(self._home) <= _LEASH
        )
