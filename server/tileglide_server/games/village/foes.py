"""Who stands in a hero's way, and when they come back."""

from tileglide_server.combat import Combat, Kind
from tileglide_server.games.village import quest
from tileglide_server.games.village.assets import FIGURES
from tileglide_server.games.village.guide import is_outdoors
from tileglide_server.rules import Entity, Hero, Placement

KINDS = (
    Kind("raid chief", FIGURES["chief"], speed=0.4, health=240, damage=12, wind_up_ticks=6),
    Kind("restless ghost", "ghost", speed=0.35, health=70, damage=7, roam=1, vanishes=True),
    Kind("doorkeeper", "giant", speed=0.3, health=450, damage=18, size=2, wind_up_ticks=6),
    Kind("thief", FIGURES["thief"], speed=1, health=200),
    Kind("king", FIGURES["king"], speed=0.35, size=2),
)
# In seconds. The gate is never quiet for long, but ground that has been cleared stays so a while.
_RAIDER_RETURNS, _RESIDENT_RETURNS = 5, 60
_OUT_OF_MIND = 12


def keep_resident(game: Combat, spot: Placement) -> None:
    """A map's own monster. It never comes back under a hero's nose."""

    def try_again() -> None:
        if quest.heroes_near(game.world, spot, _OUT_OF_MIND):
            game.world.after(5, try_again)
        else:
            keep_resident(game, spot)

    game.spawn(spot.kind, spot).on_remove(lambda _: game.world.after(_RESIDENT_RETURNS, try_again))


class Ambush:
    """A foe that belongs to one step. It appears for any hero that has yet to fell it."""

    def __init__(self, game: Combat, spot: Placement) -> None:
        self.step, self.deed = spot.properties["step"], str(tuple(spot.tile))
        self._game, self._spot = game, spot
        self._foe: Entity | None = None
        game.world.every(1, self._spring)

    @property
    def place(self) -> Entity | Placement:
        """Where to look for it."""
        return self._foe if self._foe and not self._foe.gone else self._spot

    def _spring(self) -> None:
        heroes = (
            each for each in self._game.world.heroes if quest.needs(each, self.step, self.deed)
        )
        if self.place is self._spot and any(each.distance(self._spot) <= 14 for each in heroes):
            kind = self._spot.properties["foe"]
            self._foe = self._game.spawn(kind, self._spot, name=kind.capitalize())
            self._foe.data["deed"] = self.step, self.deed


class Raid:
    """The raiders at the gate. They stay away from a saved village, until a newcomer needs them."""

    def __init__(self, game: Combat) -> None:
        self._game = game
        self._spots: list[Placement] = []
        self._raiders: dict[Placement, Entity] = {}
        self._is_on, self._is_truce = True, False
        game.world.every(1, self.review)

    def enlist(self, spot: Placement) -> None:
        """Keeps a spawn point filled while the raid is on."""
        self._spots.append(spot)
        self._send(spot)

    def review(self) -> None:
        """Starts or stops the raid, to suit the heroes that are here."""
        heroes = [hero for hero in self._game.world.heroes if is_outdoors(hero)]
        is_saved = any(quest.has_reached(hero, "peace") for hero in heroes)
        is_needed = any(not quest.has_reached(hero, "ghosts") for hero in heroes)
        is_on = not self._is_truce and (is_needed or not is_saved)
        if not heroes or is_on == self._is_on:
            return
        self._is_on = is_on
        for spot in self._spots:
            if is_on:
                self._send(spot)
            elif raider := self._raiders.pop(spot, None):
                self._flee(raider)

    def rout(self, seconds: float) -> None:
        """Sends them running, and keeps them away for a time whoever is here."""
        self._is_truce = True
        self._game.world.after(seconds, setattr, self, "_is_truce", False)
        self.review()

    def _send(self, spot: Placement) -> None:
        if self._is_on and (spot not in self._raiders or self._raiders[spot].gone):
            raider = self._raiders[spot] = self._game.spawn(spot.kind, spot, route=spot.route)
            raider.data["deed"] = "raid", ""
            raider.on_remove(lambda _: self._game.world.after(_RAIDER_RETURNS, self._send, spot))

    def _flee(self, raider: Entity) -> None:
        """A figure with no mind takes its place, and runs."""
        if raider.gone:
            return
        world = self._game.world
        runaway = world.spawn(raider.figure, raider, size=raider.size, speed=0.4, kind="runaway")
        raider.remove()
        if self._is_truce:
            runaway.say(world.random.choice(("The horn!", "Run!", "The king is gone!")))
        runaway.after(1.5, runaway.walk_to, world.find("raiders' way out"), runaway.remove)


def nearest_foe(game: Combat, hero: Hero, tiles: int) -> Entity | None:
    """The one that a player who has selected nobody most likely means."""
    foes = (each for each in hero.nearby(tiles) if each.kind not in ("hare", "snail"))
    foes = (each for each in foes if game.can_hurt(hero, each))
    return next((each for each in foes if hero.touches(each) or hero.has_line_of_fire(each)), None)
