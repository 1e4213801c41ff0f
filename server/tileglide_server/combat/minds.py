"""What a creature does by itself: it wanders or patrols, and fights what it notices."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tileglide_server.combat.fighter import Fighter
from tileglide_server.combat.kinds import Side
from tileglide_server.combat.sounds import SOUNDS
from tileglide_server.rules import Direction, Entity, Status, Ticks, Tile

if TYPE_CHECKING:
    from tileglide_server.combat.combat import Combat

_VISIBLE_TICKS, _INVISIBLE_TICKS = 40, 16
# In tiles. A player who sees 14 can choose a fight, and can outrun one.
_NOTICE_RANGE = 7
_LEASH = 10
# Looking round is the dearest thing that a creature does, so it is not done on every tick.
_LOOK_TICKS = 4
_STRIKE_TICKS, _SHOOT_TICKS = 8, 12


def bring_to_life(combat: Combat, fighter: Fighter, route: Sequence[Tile]) -> None:
    """A creature on a route only walks. One that cannot attack costs no call into this package."""
    entity, kind = fighter.entity, fighter.kind
    if route:
        entity.patrol(route)
    elif kind.roam:
        entity.wander(kind.roam, Ticks(kind.rest_ticks))
    if kind.vanishes:
        _flicker(combat, fighter)
        entity.every(Ticks(1), _flicker, combat, fighter)
    if not route and (kind.damage or kind.missile):
        entity.every(Ticks(1), _Hunter(combat, fighter).think)


def _flicker(combat: Combat, fighter: Fighter) -> None:
    is_due = combat.world.tick % (_VISIBLE_TICKS + _INVISIBLE_TICKS) >= _VISIBLE_TICKS
    fighter.entity.hidden = is_due and fighter.is_standing


class _Hunter:
    """Goes for the nearest of the other side that it can see, as far as its leash allows."""

    def __init__(self, combat: Combat, fighter: Fighter) -> None:
        self._combat, self._fighter = combat, fighter
        self._entity, self._kind = fighter.entity, fighter.kind
        self._home = fighter.entity.location
        self._quarry: Entity | None = None
        self._looks_on = (
            combat.world.tick + 1 + (self._home.tile.x + self._home.tile.y) % _LOOK_TICKS
        )
        self._ready_on = 0

    def think(self) -> None:
        tick, quarry = self._combat.world.tick, self._quarry
        if (quarry is None and tick < self._looks_on) or not self._fighter.is_standing:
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
            self._combat.fire(entity, direction, kind.missile)
            self._ready_on = tick + _SHOOT_TICKS
        elif kind.damage and entity.distance(quarry) <= 1:
            self._ready_on = tick + kind.wind_up_ticks + _STRIKE_TICKS
            if kind.wind_up_ticks:
                entity.stop()
                entity.facing = direction
                entity.play(SOUNDS["wind_up"])
                self._fighter.set_status(Status.CHARGING, True)
                entity.after(Ticks(kind.wind_up_ticks), self._land_blow, direction)
            else:
                self._combat.swing(entity, direction)

    def _land_blow(self, direction: Direction) -> None:
        self._fighter.set_status(Status.CHARGING, False)
        if self._fighter.is_standing and not self._entity.hidden:
            self._combat.swing(self._entity, direction)

    def _look_round(self) -> Entity | None:
        """The nearest that it can attack from here, or else the nearest."""
        entity = self._entity
        nearby = filter(self._is_quarry, entity.nearby(_NOTICE_RANGE))
        noticed = (each for each in nearby if each is self._quarry or entity.sees(each))
        nearest = next(noticed, None)
        if nearest is None or not self._kind.missile or entity.has_clear_shot(nearest):
            return nearest
        return next(filter(entity.has_clear_shot, noticed), nearest)

    def _is_quarry(self, other: Entity) -> bool:
        fighter = self._combat._fighters.get(other)
        return (
            fighter is not None
            and fighter.side is not Side.WILD
            and not fighter.patrols
            and self._combat.can_hurt(self._entity, other)
            and other.tile.depth == self._entity.tile.depth
            and other.distance(self._home) <= _LEASH
        )
