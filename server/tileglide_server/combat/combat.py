"""The rules of a game with the stock combat."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

from tileglide_server.combat.fighter import Fighter
from tileglide_server.combat.items import Items
from tileglide_server.combat.kinds import (
    ARROW,
    BOLT,
    HERO_KIND,
    KINDS,
    STAND_IN,
    Kind,
    Missile,
    Side,
)
from tileglide_server.combat.minds import bring_to_life
from tileglide_server.combat.sounds import SOUNDS
from tileglide_server.rules import (
    UNLIMITED,
    ClearReason,
    ClipKind,
    Direction,
    Entity,
    Figure,
    Hero,
    Location,
    Placement,
    Rules,
    Sound,
    Status,
    Ticks,
    Tile,
    action,
    release,
)

_SAVED_AS = "combat"
_HERO_FIGURES = ("hero", "hero_red", "hero_green", "hero_gold")
_FOOTSTEPS: dict[Figure | str, Sound] = {
    **dict.fromkeys(_HERO_FIGURES, SOUNDS["step"]),
    "giant": SOUNDS["stomp"],
}
_THROW_REPEAT_TICKS = 4
# A second of charging makes a bolt four times as strong.
_FULL_CHARGE_TICKS, _DAMAGE_PER_CHARGE = 8, 3
# Long enough to be seen falling, and for a player to take it in.
_CREATURE_FALLEN_TICKS, _HERO_FALLEN_TICKS = 6, 16
# Five seconds: a fight by a spawn point never stops for long.
_RESPAWN_TICKS = 40
# A creature's side is remembered for longer than its last shot can be in the air.
_REMEMBERED_TICKS = 240


class Combat(Rules):
    """Derive from it, set its numbers and override its methods. Call `super()` in its hooks."""

    kinds: Sequence[Kind] = ()
    """More creatures that a map can name. One with a stock name, or `hero`, replaces that."""
    arrow: Missile = ARROW
    bolt: Missile = BOLT
    first_arrows: int = 40
    most_arrows: int = 99
    footsteps = _FOOTSTEPS
    _stock_art = Figure.stock("arrow")  # so that clients have it before the first shot

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if wrong := [each for each in cls.kinds if not isinstance(each, Kind)]:
            raise TypeError(f"kinds holds {wrong[0]!r}, which is not a Kind")
        if not (isinstance(cls.arrow, Missile) and isinstance(cls.bolt, Missile)):
            raise TypeError("arrow and bolt must each be a Missile")

    # Hooks

    def on_join(self, hero: Hero) -> None:
        """Gives a hero its health and arrows."""
        kind = self._kinds[HERO_KIND]
        if kind.figure:
            hero.figure = kind.figure
        self._enlist(hero, kind, Side.FRIENDLY, kind.speed)
        is_endless = str(self.world.properties.get("unlimited_arrows")).lower() in ("true", "1")
        match hero.saved.get(_SAVED_AS):
            case [int(health), int(arrows)] if min(health, arrows) >= 0:
                hero.health = min(health, hero.max_health) or hero.max_health
            case _:
                arrows = self.first_arrows
        hero.arrows = UNLIMITED if is_endless else min(arrows, self.most_arrows)

    def on_leave(self, hero: Hero) -> None:
        """Keeps its health and arrows, even if the game has set them by hand."""
        _save(hero)

    def on_door(self, door: Location, is_open: bool) -> None:
        """Creaks."""
        door.play(SOUNDS["door_open" if is_open else "door_shut"])

    def on_spawn_point(self, spot: Placement) -> None:
        """Keeps it filled with the creature or the item that it names."""
        name = spot.kind.casefold()
        if name in Items.NAMES:
            self._keep_dropping(name, spot)
        elif name not in self._kinds and spot.properties["item"]:
            known = " and ".join(Items.NAMES)
            self.world.warn(f"{spot.source}: the item {spot.kind!r} is left out; there are {known}")
        else:
            if name not in self._kinds:
                self.world.warn(f"a {STAND_IN.name} stands in for the monster {spot.kind!r}")
            kind, speed = self._kinds.get(name, STAND_IN), spot.properties["speed"]
            self.spawn(kind, spot, name=spot.name, route=spot.route, speed=speed, respawn=True)

    def on_click(self, hero: Hero, entity: Entity) -> None:
        """A first click selects a foe, and each further one attacks it."""
        if entity is not hero.target or not self.can_hurt(hero, entity):
            super().on_click(hero, entity)
            return
        may_strike = "strike" not in self.without_actions
        may_throw = "throw" not in self.without_actions and hero.arrows
        is_for_blade = may_strike and hero.touches(entity)
        if may_throw and not is_for_blade and self._has_in_range(hero, self.arrow):
            self.throw(hero)
        elif may_strike:
            hero.walk_to(entity, partial(self.strike, hero))

    def on_fall(self, victim: Entity, attacker: Entity | None) -> None:
        """Called when a creature or a hero has lost the last of its health."""

    def respawn_point(self, hero: Hero) -> Location:
        """Where a fallen hero rises."""
        return self.world.start

    def fallen_ticks(self, hero: Hero) -> int:
        """How long a hero that has just fallen lies there."""
        return _HERO_FALLEN_TICKS

    def can_hurt(self, attacker: Entity, victim: Entity) -> bool:
        """Whether an attack would do harm, and whether a creature would make it."""
        one, other = self._fighters.get(attacker), self._fighters.get(victim)
        if other is None or victim.hidden or not other.is_standing:
            return False
        return one is None or one.side is not other.side

    # The hero's weapons

    @action(key="space")
    def strike(self, hero: Hero) -> None:
        """The blade."""
        self.swing(hero, self._direction(hero))

    @action(key="f", repeat=_THROW_REPEAT_TICKS)
    def throw(self, hero: Hero) -> None:
        """The bow."""
        if not hero.arrows:
            hero.notify("No arrows left. Pick up those that missed.")
        elif self.fire(hero, self._aim(hero, self.arrow), self.arrow):
            self.give_arrows(hero, -1)
            self._fighter(hero).attacks["throw"] += 1
        else:
            hero.notify("Too much is in the air to shoot.")

    @action(key="c")
    def cast(self, hero: Hero) -> None:
        """Starts to charge the spell."""
        self._fighter(hero).set_status(Status.CHARGING, True)

    @release("cast")
    def finish_cast(self, hero: Hero, held_ticks: int) -> None:
        """Lets the spell go."""
        fighter = self._fighter(hero)
        fighter.set_status(Status.CHARGING, False)
        if not hero.frozen:
            charge = min(held_ticks, _FULL_CHARGE_TICKS) * _DAMAGE_PER_CHARGE
            bolt = replace(self.bolt, damage=min(self.bolt.damage + charge, 0xFFFF))
            self.fire(hero, self._aim(hero, bolt), bolt)
            fighter.attacks["cast"] += 1

    # For a game to call

    def spawn(
        self,
        kind: Kind | str,
        where: Location | Entity | tuple[int, int] | tuple[int, int, int],
        *,
        name: str = "",
        route: Sequence[Tile] = (),
        speed: float | None = None,
        respawn: bool = False,
        mindless: bool = False,
    ) -> Entity:
        """Adds a creature. A `mindless` one can hurt and be hurt, and does only what it is told."""
        if isinstance(kind, str) and kind.casefold() not in self._kinds:
            raise ValueError(f"no kind is named {kind!r}: there are {', '.join(self._kinds)}")
        kind = self._kinds[kind.casefold()] if isinstance(kind, str) else kind
        speed = kind.speed if speed is None else min(max(speed, 1 / 16), 4)
        figure = kind.figure or kind.name
        entity = self.world.spawn(
            figure, where, kind=kind.name, name=name, size=kind.size, flat=False
        )
        fighter = self._enlist(entity, kind, kind.side, speed)
        fighter.patrols = bool(route)
        if not mindless:
            bring_to_life(self, fighter, route)
        if respawn:
            again = partial(self.spawn, kind, entity.location, name=name, route=route, speed=speed)
            again = partial(again, respawn=True, mindless=mindless)
            entity.on_remove(lambda _: self.world.after(Ticks(_RESPAWN_TICKS), again))
        return entity

    def drop(self, item: str, where: Location) -> Entity:
        """Puts down a `potion` or a `spent_arrow`."""
        if item not in Items.NAMES:
            raise ValueError(f"no item is named {item!r}: there are {' and '.join(Items.NAMES)}")
        return self._items.drop(item, where)

    def hurt(self, victim: Entity, damage: float, attacker: Entity | None = None) -> None:
        """Takes health. With none left, the victim falls. Override it for armour."""
        fighter = self._fighter(victim)
        if not fighter.is_standing:
            return
        victim.show_hit(round(damage))
        victim.health -= round(damage)
        victim.play(SOUNDS["hit" if victim.health else "fall"])
        _save(victim)
        if victim.health:
            return
        fighter.is_fallen = True
        fighter.set_status(Status.FALLEN, True)
        fighter.set_status(Status.CHARGING, False)
        victim.stop()
        if isinstance(victim, Hero):
            victim.frozen, victim.target = True, None
            victim.notify("You have fallen.")
            fighter.rising = victim.after(Ticks(self.fallen_ticks(victim)), self.rise, victim)
        else:
            victim.after(Ticks(_CREATURE_FALLEN_TICKS), victim.remove, ClearReason.DIED)
        self.on_fall(victim, attacker)

    def heal(self, entity: Entity, health: int) -> None:
        """Gives health back, unless it has fallen."""
        if self._fighter(entity).is_standing:
            entity.health += health
            _save(entity)

    def rise(self, hero: Hero, *, in_place: bool = False) -> None:
        """Gets a fallen hero up now, with full health: at its respawn point, or where it lies."""
        fighter = self._fighter(hero)
        if not (fighter.rising and fighter.is_fallen):
            return
        fighter.rising.cancel()
        hero.health, hero.frozen, fighter.is_fallen = hero.max_health, False, False
        fighter.set_status(Status.FALLEN, False)
        self.give_arrows(hero, max(self.first_arrows - (hero.arrows or 0), 0))
        if not in_place:
            hero.teleport(self.respawn_point(hero))

    def swing(self, attacker: Entity, direction: Direction) -> None:
        """A blow, which hurts one entity: ahead if there is one, or else beside it or underfoot."""
        fighter, here, span = self._fighter(attacker), attacker.location, range(attacker.size)
        attacker.animate(ClipKind.STRIKE, direction)
        attacker.play(SOUNDS["swing"])
        fighter.attacks["strike"] += 1
        parts = [here.at(here.tile.x + dx, here.tile.y + dy) for dy in span for dx in span]
        swept = (Direction((direction + turn) % 8) for turn in (0, -1, 1))
        for location in (*(part.neighbour(way) for way in swept for part in parts), *parts):
            for victim in location.entities:
                if self.can_hurt(attacker, victim) and attacker.touches(victim):
                    self.hurt(victim, fighter.kind.damage, attacker)
                    return

    def fire(self, shooter: Entity, aim: Direction | Entity, missile: Missile) -> Entity | None:
        """Shoots, unless the air is full. A shot at an entity passes all others while it stands."""

        def hits(shot: Entity, victim: Entity) -> bool:
            if isinstance(aim, Entity) and aim is not victim and self.can_hurt(shooter, aim):
                return False
            return self.on_shot(shot, victim, missile, shooter)

        is_fetched = isinstance(shooter, Hero) and missile is self.arrow
        misses = self._items.leave_arrow if is_fetched else None
        shot = shooter.shoot(
            missile.figure, aim, hits, misses, speed=missile.speed, reach=missile.reach
        )
        if shot:
            shooter.animate(missile.clip, shot.facing)
            if missile.sound:
                shooter.play(missile.sound)
        return shot

    def on_shot(self, shot: Entity, victim: Entity, missile: Missile, shooter: Entity) -> bool:
        """Called for each entity in a missile's way. It hurts a foe, and True ends the flight."""
        if not self.can_hurt(shooter, victim):
            return False
        self.hurt(victim, missile.damage, shooter)
        if missile.slows_for and not victim.gone:
            self.afflict(victim, Status.SLOWED, missile.slows_for)
        return True

    def afflict(self, entity: Entity, status: Status, ticks: int) -> None:
        """Slows or hastes for a time, which starts afresh if that condition is on already."""
        self._fighter(entity).afflict(status, ticks)

    def give_arrows(self, hero: Hero, count: int) -> None:
        """Adds to a quiver, or takes from it, unless it is unlimited."""
        if hero.arrows != UNLIMITED:
            hero.arrows = min(max((hero.arrows or 0) + count, 0), self.most_arrows)
        _save(hero)

    def attacks_made(self, entity: Entity) -> Counter[str]:
        """How many times it has used `strike`, `throw` and `cast`."""
        return Counter(self._fighter(entity).attacks)

    @cached_property
    def _kinds(self) -> dict[str, Kind]:
        return {kind.name.casefold(): kind for kind in (*KINDS, *self.kinds)}

    @cached_property
    def _fighters(self) -> dict[Entity, Fighter]:
        return {}

    @cached_property
    def _items(self) -> Items:
        return Items(self)

    def _fighter(self, entity: Entity) -> Fighter:
        if entity not in self._fighters:
            cure = "does on_join call super()?" if isinstance(entity, Hero) else "use Combat.spawn"
            raise ValueError(f"{entity!r} is not a fighter: {cure}")
        return self._fighters[entity]

    def _enlist(self, entity: Entity, kind: Kind, side: Side, speed: float) -> Fighter:
        entity.max_health, entity.speed = kind.health, speed
        self._fighters[entity] = fighter = Fighter(entity, kind, side)
        entity.on_remove(
            lambda gone: self.world.after(Ticks(_REMEMBERED_TICKS), self._forget, gone)
        )
        return fighter

    def _forget(self, entity: Entity) -> None:
        del self._fighters[entity]

    def _keep_dropping(self, name: str, spot: Location) -> None:
        again = partial(self._keep_dropping, name, spot)
        self.drop(name, spot).on_remove(lambda _: self.world.after(Ticks(_RESPAWN_TICKS), again))

    def _has_in_range(self, hero: Hero, missile: Missile) -> bool:
        target = hero.target
        is_foe = target is not None and self.can_hurt(hero, target)
        return bool(
            target and is_foe and hero.distance(target) <= missile.reach and hero.sees(target)
        )

    def _aim(self, hero: Hero, missile: Missile) -> Direction | Entity:
        return (
            hero.target
            if hero.target and self._has_in_range(hero, missile)
            else self._direction(hero)
        )

    def _direction(self, hero: Hero) -> Direction:
        """That of the held key, or else towards the target, or else ahead."""
        if hero.heading is not None:
            return hero.heading
        return hero.direction_to(hero.target) if hero.target else hero.facing


def _save(entity: Entity) -> None:
    """On each change, so that a crash refills nothing."""
    if isinstance(entity, Hero):
        entity.saved[_SAVED_AS] = [entity.health, entity.arrows or 0]
