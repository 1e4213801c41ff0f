"""The meadow's errands: a thief who is faster than a hero, and sheep that are slower."""

from tileglide_server.combat import Combat
from tileglide_server.games.village import quest
from tileglide_server.games.village.assets import FIGURES, SOUNDS
from tileglide_server.games.village.guide import is_outdoors
from tileglide_server.rules import Entity, Hero, Location, Placement, Status

_TAUNTS = ("Too slow!", "Finders keepers!", "Can't catch me!", "Over here!")
# In tiles: a thief bolts before a sword can reach him, but well within a bow's reach.
_TOO_CLOSE = 4
_SHEEP_JOINS, _SHEEP_STRAYS, _SHEEP_IS_HOME = 2, 12, 3
_SHEEP_WAITS_TICKS = 40


class Thief:
    """He runs from one hideout to another, and has to get his breath back at each."""

    def __init__(self, game: Combat) -> None:
        self.hideouts: list[Placement] = []
        self._game = game
        self._holder: Entity | None = None  # the thief, and then the key that he drops
        game.world.every(1, self._appear)

    @property
    def place(self) -> Entity | Location:
        """Where the key is."""
        return self._holder if self._holder and not self._holder.gone else self.hideouts[0]

    def drop_key(self, thief: Entity) -> None:
        """It lies where he fell."""
        thief.say("Take it, then!")
        self._holder = key = self._game.world.spawn(FIGURES["key"], thief, name="Iron key")
        key.on_touch(self._take_key)

    def _take_key(self, key: Entity, hero: Hero) -> None:
        key.remove()
        quest.credit(quest.heroes_near(self._game.world, key), "thief")

    def _appear(self) -> None:
        is_there = isinstance(self.place, Entity)
        if not is_there and any(quest.needs(hero, "thief") for hero in self._game.world.heroes):
            self._holder = thief = self._game.spawn(
                "thief", self.place, name="Thief", mindless=True
            )
            thief.data.update(is_alert=True, health=thief.health)
            thief.every(0.25, self._keep_watch, thief)

    def _keep_watch(self, thief: Entity) -> None:
        world = self._game.world
        is_found = thief.health < thief.data["health"] or quest.heroes_near(
            world, thief, _TOO_CLOSE
        )
        if not (is_found and thief.data["is_alert"] and thief.health):
            return
        hunters: list[Entity] = [*quest.heroes_near(world, thief)] or [thief]
        others = [spot for spot in self.hideouts if thief.distance(spot) > _TOO_CLOSE]
        others.sort(key=lambda spot: -min(hunter.distance(spot) for hunter in hunters))
        thief.data["is_alert"] = False
        thief.say(world.random.choice(_TAUNTS))
        thief.walk_to(world.random.choice(others[:2]), lambda: self._pant(thief))

    def _pant(self, thief: Entity) -> None:
        thief.data["health"] = thief.health
        self._game.afflict(thief, Status.SLOWED, 20)
        thief.after(2.5, thief.data.__setitem__, "is_alert", True)


class Sheep:
    """It follows whoever finds it. Once home, it strays again when another hero needs it to."""

    def __init__(self, game: Combat, spot: Placement) -> None:
        self.entity = game.world.spawn(FIGURES["sheep"], spot, name=spot.name, speed=0.33)
        self.leader: Hero | None = None
        self._game, self._pasture = game, spot
        self._walked_on = 0
        self._shepherd = game.world.find("Shepherd")
        self._is_home = self._has_drawn_wolves = False
        # With an `on_use` it would take Space from a hero who is fighting off wolves beside it.
        self.entity.on_touch(lambda _, hero: self._bleat())
        self.entity.wander(1)
        self.entity.every(0.5, self._think)

    def _think(self) -> None:
        sheep, world = self.entity, self._game.world
        seekers = [hero for hero in world.heroes if quest.needs(hero, "sheep", sheep.name)]
        if self._is_home:
            if seekers:
                self._is_home = self._has_drawn_wolves = False
                sheep.teleport(self._pasture)
                sheep.wander(1)
        elif sheep.distance(self._shepherd) <= _SHEEP_IS_HOME:
            self._is_home, self.leader = True, None
            self._bleat()
            sheep.wander(2, home=self._shepherd)
            quest.credit(filter(is_outdoors, seekers), "sheep", sheep.name)
        elif seekers and (finder := self._finder()):
            self.leader, self._walked_on = finder, world.tick
            finder.notify(f"{sheep.name} follows you.")
            self._bleat()
        elif self.leader:
            self._follow(self.leader)

    def _finder(self) -> Hero | None:
        """A new leader. One that stands about loses the sheep to a friend, who may need it."""
        world = self._game.world
        if self.leader and world.tick < self._walked_on + _SHEEP_WAITS_TICKS:
            return None
        near = quest.heroes_near(world, self.entity, _SHEEP_JOINS)
        return next((hero for hero in near if hero is not self.leader), None)

    def _follow(self, leader: Hero) -> None:
        sheep = self.entity
        if leader.gone or sheep.distance(leader) > _SHEEP_STRAYS:
            self.leader = None
            sheep.wander(1)
            if not leader.gone:
                leader.notify(f"{sheep.name} has lost sight of you.")
        elif leader.distance(self._shepherd) <= 2 * _SHEEP_IS_HOME:
            sheep.walk_to(self._shepherd)
        elif sheep.distance(leader) > 1:
            sheep.walk_to(leader)
            self._walked_on = self._game.world.tick
        else:
            sheep.stop()
        if not self._has_drawn_wolves and sheep.distance(self._pasture) > 8:
            self._has_drawn_wolves = True
            self._draw_wolves()

    def _draw_wolves(self) -> None:
        x, y, _ = self.entity.tile
        around = (self._pasture.at(x + dx, y + dy) for dx in (-5, 5) for dy in (-5, 5))
        for lair in [each for each in around if not each.blocked][:2]:
            wolf = self._game.spawn("wolf", lair)
            wolf.after(60, wolf.remove)
        self.entity.say("Baa! Wolves!")

    def _bleat(self) -> None:
        self.entity.say("Baa!")
        self.entity.play(SOUNDS["bleat"])


def next_in_flock(flock: list[Sheep], hero: Hero) -> Entity | None:
    """The nearest sheep that a hero needs: a lost one, or else a friend's, unless it leads some."""
    needed = [sheep for sheep in flock if quest.needs(hero, "sheep", sheep.entity.name)]
    lost = [sheep.entity for sheep in needed if not sheep.leader]
    if not (lost or any(sheep.leader is hero for sheep in needed)):
        lost = [sheep.entity for sheep in needed]
    return min(lost, key=hero.distance, default=None)
