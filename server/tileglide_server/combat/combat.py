"""The rules of a game with the stock combat."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from weakref import WeakKeyDictionary

from tileglide_server.combat.aim import Aim
from tileglide_server.combat.fighter import Fighter
from tileglide_server.combat.items import POTION, Items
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
_YES = ("true", "1", "yes")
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
_POTION_HEALTH, _HASTE_TICKS = 50, 64
_PASSING_CONDITIONS = Status.SLOWED | Status.HASTED | Status.CHARGING


class Combat(Rules):
    """Derive from it, set its numbers and override its methods. Call `super()` in its hooks."""

    kinds: Sequence[Kind] = ()
    """More creatures that a map can name. One with a stock name, or `hero`, replaces that."""
    arrow: Missile = ARROW
    bolt: Missile = BOLT
    first_arrows: int = 40
    most_arrows: int = 99
    fair_hits: bool = True
    """Whether a player's blows, aim and dodges are judged by what that player was shown."""
    heroes_fight: bool = False
    """Whether heroes can hurt each other."""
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
        setting = str(self.world.properties.get("unlimited_arrows")).lower()
        match hero.saved.get(_SAVED_AS):
            case [int(health), int(arrows)] if min(health, arrows) >= 0:
                hero.health = min(health, hero.max_health) or hero.max_health
            case _:
                arrows = self.first_arrows
        hero.arrows = UNLIMITED if setting in _YES else min(arrows, self.most_arrows)

    def on_leave(self, hero: Hero) -> None:
        """Saves the hero's health and arrows, even if the game has set them by hand."""
        _save(hero)

    def on_door(self, door: Location, is_open: bool) -> None:
        """Plays the sound of a door."""
        door.play(SOUNDS["door_open" if is_open else "door_shut"])

    def on_spawn_point(self, spot: Placement) -> None:
        """Keeps a spawn point filled with the creature or the item that it names."""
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
        if (fighter := self._fighters.get(entity)) and fighter.is_fallen:
            # Whoever fights by clicking sends one click too many, and need not be told of that.
            if isinstance(entity, Hero):
                hero.walk_to(entity, hero.stop)
            return
        if entity is not hero.target or not self.can_hurt(hero, entity):
            super().on_click(hero, entity)
            return
        may_strike = "strike" not in self.without_actions
        may_throw = "throw" not in self.without_actions and hero.arrows
        if may_strike and entity in self._aim(hero).in_reach():
            hero.stop()
            self.strike(hero)
        elif may_throw and self._can_shoot_target(hero, self.arrow):
            self.throw(hero)
        elif may_strike:
            hero.walk_to(entity, partial(self.strike, hero))

    def on_fall(self, victim: Entity, attacker: Entity | None) -> None:
        """Called when a creature or a hero has lost the last of its health."""

    def respawn_point(self, hero: Hero) -> Location:
        """Where a fallen hero rises: at the world's start, or at that of its private instance."""
        return hero.instance.start if hero.instance.private else self.world.start

    def fallen_ticks(self, hero: Hero) -> int | None:
        """How long a hero that has just fallen lies there. With None, until `rise` is called."""
        return _HERO_FALLEN_TICKS

    def can_hurt(self, attacker: Entity, victim: Entity) -> bool:
        """Whether an attack would do harm, and whether a creature would make it."""
        one, other = self._fighters.get(attacker), self._fighters.get(victim)
        if other is None or victim.hidden or attacker is victim or not self._is_exposed(victim):
            return False
        is_duel = self.heroes_fight and isinstance(attacker, Hero) and isinstance(victim, Hero)
        return is_duel or one is None or one.side is not other.side

    # The hero's weapons

    @action(key="space", clip=ClipKind.STRIKE)
    def strike(self, hero: Hero) -> None:
        """Swings the blade."""
        self.swing(hero, self._direction(hero))

    @action(key="f", repeat=_THROW_REPEAT_TICKS, clip=ClipKind.THROW)
    def throw(self, hero: Hero) -> None:
        """Shoots an arrow."""
        if not hero.arrows:
            hero.notify("No arrows left. Pick up those that missed.")
        elif self.fire(hero, self._target_or_direction(hero, self.arrow), self.arrow):
            self.give_arrows(hero, -1)
            self._fighter(hero).attacks["throw"] += 1
        else:
            hero.notify("Too much is in the air to shoot.")

    @action(key="c", clip=ClipKind.CAST)
    def cast(self, hero: Hero) -> None:
        """Starts to charge the spell."""
        self._fighter(hero).set_status(hero, Status.CHARGING, True)

    @release("cast")
    def finish_cast(self, hero: Hero, held_ticks: int) -> None:
        """Lets the spell go."""
        fighter = self._fighter(hero)
        fighter.set_status(hero, Status.CHARGING, False)
        if not (hero.frozen or hero.watching):
            charge = min(held_ticks, _FULL_CHARGE_TICKS) * _DAMAGE_PER_CHARGE
            bolt = replace(self.bolt, damage=min(self.bolt.damage + charge, 0xFFFF))
            self.fire(hero, self._target_or_direction(hero, bolt), bolt)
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
        fighter.patrols, entity.uses_doors = bool(route), kind.uses_doors
        entity.foe = kind.side is Side.HOSTILE
        if not mindless:
            bring_to_life(self, self._fighters, entity, route)
        if respawn:
            home = entity.location
            again = partial(self.spawn, kind, home, name=name, route=route, speed=speed)
            again = partial(again, respawn=True, mindless=mindless)
            entity.on_remove(lambda _: home.instance.after(Ticks(_RESPAWN_TICKS), again))
        return entity

    def drop(self, item: str, where: Location) -> Entity:
        """Puts down a `potion` or a `spent_arrow`."""
        if item not in Items.NAMES:
            raise ValueError(f"no item is named {item!r}: there are {' and '.join(Items.NAMES)}")
        return self._items.drop(item, where)

    def hurt(self, victim: Entity, damage: float, attacker: Entity | None = None) -> None:
        """Takes health. With none left, the victim falls. Override it for armour."""
        fighter = self._fighter(victim)
        if not self._is_exposed(victim):
            return
        victim.show_hit(round(damage))
        victim.health -= round(damage)
        victim.play(SOUNDS["hit" if victim.health else "fall"])
        _save(victim)
        if victim.health:
            return
        fighter.is_fallen, fighter.falls = True, fighter.falls + 1
        fighter.set_status(victim, Status.FALLEN, True)
        fighter.set_status(victim, Status.CHARGING, False)
        victim.stop()
        if isinstance(victim, Hero):
            victim.frozen, victim.target = True, None
            victim.notify("You have fallen.")
            if (ticks := self.fallen_ticks(victim)) is not None:
                victim.after(Ticks(ticks), self._rise_from_fall, victim, fighter.falls)
        else:
            victim.foe = False
            victim.after(Ticks(_CREATURE_FALLEN_TICKS), victim.remove, ClearReason.DIED)
        self.on_fall(victim, attacker)

    def heal(self, entity: Entity, health: int) -> None:
        """Gives health back, unless the entity has fallen."""
        if not (self._fighter(entity).is_fallen or entity.gone):
            entity.health += health
            _save(entity)

    def rise(self, hero: Hero, *, in_place: bool = False) -> None:
        """Gets a fallen hero up now, with full health: at its respawn point, or where it lies."""
        if self._fighter(hero).is_fallen:
            self._stand_up(hero)
            if not in_place:
                hero.teleport(self.respawn_point(hero))

    def restore(self, hero: Hero) -> None:
        """Makes a hero ready for a new round, where it is: on its feet, whole, and unafflicted."""
        self._stand_up(hero)
        self._fighter(hero).set_status(hero, _PASSING_CONDITIONS, False)

    def foes_in_reach(self, attacker: Entity) -> dict[Entity, Direction]:
        """Whom a blow could hurt, each with the direction to swing in."""
        aim = self._aim(attacker)
        foes = (each for each in aim.in_reach() if self.can_hurt(attacker, each))
        return {each: aim.direction_to(each) for each in foes}

    def swing(self, attacker: Entity, direction: Direction) -> None:
        """A blow, which hurts one entity: ahead if there is one, or else beside it or underfoot."""
        fighter, aim = self._fighter(attacker), self._aim(attacker)
        attacker.animate(ClipKind.STRIKE, direction)
        attacker.play(SOUNDS["swing"])
        fighter.attacks["strike"] += 1
        victims = [each for each in aim.in_arc(direction) if self.can_hurt(attacker, each)]
        if self.fair_hits and fighter.kind.wind_up_ticks:
            self._land_slow_blow(attacker, aim.arc(direction), victims)
        elif victims:
            self.hurt(victims[0], fighter.kind.damage, attacker)

    def fire(self, shooter: Entity, aim: Direction | Entity, missile: Missile) -> Entity | None:
        """Shoots, and returns the shot, or None if the region has too many in flight.

        A shot at an entity passes all others, for as long as that entity can be hurt.
        """
        reach = missile.reach
        if isinstance(aim, Direction):
            aim = self._foe_seen_in_line(shooter, aim, missile) or aim
        if isinstance(aim, Entity) and self._aim(shooter).distance(aim) <= reach:
            reach = max(reach, int(shooter.distance(aim)))  # it may have gone further since

        def hits(shot: Entity, victim: Entity) -> bool:
            if isinstance(aim, Entity) and aim is not victim and self.can_hurt(shooter, aim):
                return False
            return self.on_shot(shot, victim, missile, shooter)

        is_fetched = isinstance(shooter, Hero) and missile is self.arrow
        misses = self._items.leave_arrow if is_fetched else None
        shot = shooter.shoot(missile.figure, aim, hits, misses, speed=missile.speed, reach=reach)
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
        self._fighter(entity).afflict(entity, status, ticks)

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
    def _fighters(self) -> WeakKeyDictionary[Entity, Fighter]:
        """A fighter lasts while anything can name its entity, such as a shot that is in the air."""
        return WeakKeyDictionary()

    @cached_property
    def _items(self) -> Items:
        return Items(self.world, self._give_item)

    def _fighter(self, entity: Entity) -> Fighter:
        if entity not in self._fighters:
            cure = "does on_join call super()?" if isinstance(entity, Hero) else "use Combat.spawn"
            raise ValueError(f"{entity!r} is not a fighter: {cure}")
        return self._fighters[entity]

    def _enlist(self, entity: Entity, kind: Kind, side: Side, speed: float) -> Fighter:
        entity.max_health, entity.speed = kind.health, speed
        self._fighters[entity] = fighter = Fighter(kind, side)
        return fighter

    def _is_exposed(self, victim: Entity) -> bool:
        """Whether a fighter is there to be hurt."""
        is_spared = isinstance(victim, Hero) and victim.absent and not self.harm_absent
        return not (is_spared or victim.gone or self._fighter(victim).is_fallen)

    def _rise_from_fall(self, hero: Hero, fall: int) -> None:
        if self._fighter(hero).falls == fall:  # or else it has been helped up, and fallen again
            self.rise(hero)

    def _stand_up(self, hero: Hero) -> None:
        fighter = self._fighter(hero)
        if fighter.is_fallen:
            hero.frozen = fighter.is_fallen = False
            fighter.set_status(hero, Status.FALLEN, False)
        hero.health = hero.max_health
        self.give_arrows(hero, max(self.first_arrows - (hero.arrows or 0), 0))

    def _give_item(self, item: str, hero: Hero) -> None:
        if item == POTION:
            self.heal(hero, _POTION_HEALTH)
            self.afflict(hero, Status.HASTED, _HASTE_TICKS)
        else:
            self.give_arrows(hero, 1)

    def _keep_dropping(self, name: str, spot: Location) -> None:
        again = partial(self._keep_dropping, name, spot)
        self.drop(name, spot).on_remove(lambda _: spot.instance.after(Ticks(_RESPAWN_TICKS), again))

    def _land_slow_blow(self, attacker: Entity, arc: list[Tile], victims: list[Entity]) -> None:
        """A hero is hurt only if it is still under the blow when its player is shown that blow."""
        damage, here = self._fighter(attacker).kind.damage, attacker.location
        ground = [each for tile in arc if attacker.touches(each := here.at(*tile))]

        def try_next() -> None:
            victim = victims.pop(0) if victims else None
            if isinstance(victim, Hero) and not victim.gone:
                victim.when_shown(partial(judge, victim))
            elif victim:
                judge(victim)

        def judge(victim: Entity) -> None:
            has_dodged = isinstance(victim, Hero) and victim.location not in ground
            if has_dodged or not self.can_hurt(attacker, victim):
                try_next()
            else:
                self.hurt(victim, damage, attacker)

        try_next()

    def _aim(self, attacker: Entity) -> Aim:
        return Aim(attacker, as_seen=self.fair_hits)

    def _foe_seen_in_line(
        self, shooter: Entity, direction: Direction, missile: Missile
    ) -> Entity | None:
        """The foe that a hero's straight shot would have met by now, and may miss through lag."""
        if not (self.fair_hits and isinstance(shooter, Hero)):
            return None
        for each in shooter.seen_in_line(direction, speed=missile.speed, reach=missile.reach):
            if self.can_hurt(shooter, each):
                pair = shooter, each
                has_moved = any(shooter.seen_at(one) != one.location for one in pair)
                # A walker that is still on the tile where it was seen may leave before the shot.
                may_escape = has_moved or each.moving
                return each if may_escape and shooter.has_line_of_fire(each) else None
            if each.blocks:
                break
        return None

    def _can_shoot_target(self, hero: Hero, missile: Missile) -> bool:
        target = hero.target
        if target is None or not self.can_hurt(hero, target):
            return False
        return self._aim(hero).distance(target) <= missile.reach and hero.has_line_of_fire(target)

    def _target_or_direction(self, hero: Hero, missile: Missile) -> Direction | Entity:
        if hero.target and self._can_shoot_target(hero, missile):
            return hero.target
        return self._direction(hero)

    def _direction(self, hero: Hero) -> Direction:
        """The direction of the held key, or else towards the target, or else ahead."""
        if hero.heading is not None:
            return hero.heading
        return self._aim(hero).direction_to(hero.target) if hero.target else hero.facing


def _save(entity: Entity) -> None:
    """Saves a hero's health and arrows on each change, so that a crash refills nothing."""
    if isinstance(entity, Hero):
        entity.saved[_SAVED_AS] = [entity.health, entity.arrows or 0]
