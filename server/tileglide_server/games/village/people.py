"""What the village's people say, and how they celebrate."""

from functools import partial

from tileglide_server.games.village import quest
from tileglide_server.games.village.assets import FIGURES, SOUNDS
from tileglide_server.games.village.foes import Raid
from tileglide_server.rules import ClipKind, Direction, Entity, Hero, Location, Placement, World

# What each says to a hero on its own step, and the hero's answer.
_REQUESTS = {
    "Elder": (
        "Raiders come at our gate day and night, and the guards are worn out. Help them hold it, "
        "and then find out who is sending these brutes.",
        "I will help.",
    ),
    "Lookout": (
        "Thank you! From up here I have seen it all. The Giant King calls the raiders with his war "
        "horn, from behind an iron gate in the cave. I had the key, but a thief ran off with it, "
        "down the road to the meadow.",
        "I will get it back.",
    ),
    "Shepherd": (
        "The Giant King, in that thin shirt? Bring back my three sheep and you shall have a proper "
        "coat. Then ask the standing stones for their ember: it will make your fire bite.",
        "I will find them.",
    ),
}
_CHEERS = ("Hooray!", "They are gone!", "Three cheers for {}!", "Peace at last!", "Long live {}!")
_FEAST_SECONDS = 40
_FIREWORKS = [figure for name, figure in FIGURES.items() if name.startswith("firework")]


class People:
    """The elder, the lookout, the shepherd, and whoever strolls in the square."""

    def __init__(self, world: World, raid: Raid) -> None:
        self._world, self._raid = world, raid
        self._is_feast = False

    def add(self, spot: Placement) -> None:
        """One of those who have a request."""
        figure = FIGURES.get(spot.name.lower(), "guard")
        person = self._world.spawn(figure, spot, name=spot.name, kind=spot.name.lower())
        person.facing = Direction.SOUTH_EAST
        person.on_use(self._talk, prompt="Talk").every(6, self._beckon, person)

    def gossip(self, villager: Entity, hero: Hero) -> None:
        """A villager's few words."""
        worried = ("Will the raids never end?", "Hold Fire down for a bigger flame.", "Rest heals.")
        is_saved = quest.has_reached(hero, "peace")
        villager.say(self._world.random.choice(_CHEERS if is_saved else worried).format(hero.name))

    def _beckon(self, person: Entity) -> None:
        if any(
            quest.needs(hero, person.kind) for hero in quest.heroes_near(self._world, person, 8)
        ):
            person.say("Over here! We need your help!")

    def _talk(self, person: Entity, hero: Hero) -> None:
        person.facing = person.direction_to(hero)
        ask = partial(hero.ask, speaker=person)
        if quest.needs(hero, person.kind):
            request, answer = _REQUESTS[person.name]
            ask(request, {answer: None})
            # However the dialogue is closed, the hero has heard it.
            quest.credit([hero], person.kind)
        elif person.kind == "elder" and quest.needs(hero, "horn"):
            text = "The king's own horn! One long blast means 'go home'. The honour is yours."
            ask(text, {"Blow the horn.": partial(self._end_story, person)})
        elif person.kind == "elder" and quest.needs(hero, "peace"):
            choices = {"Goodbye.": None, "Start the story again.": partial(_ask_if_sure, person)}
            ask(f"We owe you everything, {hero.name}. {_record(hero)}", choices)
        elif quest.needs(hero, "peace"):
            ask(f"Thank you, {hero.name}. I slept all night, for the first time in a year.")
        else:
            ask(f"We are counting on you. {quest.step_of(hero).goal}")

    def _end_story(self, elder: Entity, blower: Hero) -> None:
        world = self._world
        heroes = [hero for hero in quest.heroes_near(world, elder) if quest.needs(hero, "horn")]
        if not heroes:  # A friend blew it first, while this hero's question was open.
            return
        blower.animate(ClipKind.CAST)
        blower.play(SOUNDS["horn"])
        quest.credit(heroes, "horn")
        world.announce(f"{' and '.join(hero.name for hero in heroes)} saved the village!")
        for hero in heroes:
            hero.after(2, hero.hear, SOUNDS["fanfare"])
            text = f"The raids are over, and the village is at peace. {_record(hero)}"
            hero.after(12, partial(hero.ask, f"{text} Thank you for playing!", speaker="The End"))
        if not self._is_feast:
            self._is_feast = True
            self._raid.rout(_FEAST_SECONDS)
            self._hold_feast(blower.name)

    def _hold_feast(self, name: str) -> None:
        """The villagers come out, and dance in a ring under fireworks."""
        world, (x, y, _) = self._world, self._world.start.tile
        ring = [world.at(x + 3 * dx, y + 3 * dy) for dx, dy in ((1, -1), (1, 1), (-1, 1), (-1, -1))]
        for number in range(8):
            world.after(1 + 0.75 * number, self._join_dance, ring, name)
        for number in range(2 * _FEAST_SECONDS):
            world.after(2 + number / 2, self._launch_firework, world.start)
        world.after(_FEAST_SECONDS, setattr, self, "_is_feast", False)

    def _join_dance(self, ring: list[Location], name: str) -> None:
        world = self._world
        dancer = world.spawn(FIGURES["reveller"], world.find("Elder"), speed=0.5)
        dancer.walk_to(ring[0], partial(dancer.patrol, ring))
        cheer = world.random.choice(_CHEERS).format(name)
        dancer.every(5 + 4 * world.random.random(), dancer.say, cheer)
        dancer.after(_FEAST_SECONDS, dancer.wander)
        dancer.after(2 * _FEAST_SECONDS, dancer.remove)

    def _launch_firework(self, square: Location) -> None:
        chance, (x, y, _) = self._world.random, square.tile
        under = square.at(x + chance.randint(-4, 6), y + chance.randint(-4, 6))
        firework = self._world.spawn(chance.choice(_FIREWORKS), under, flat=False)
        firework.play(SOUNDS["firework"])
        firework.after(1, firework.remove)


def _ask_if_sure(elder: Entity, hero: Hero) -> None:
    """The safe answer is the first, which Space picks."""
    choices = {"No, keep it all.": None, "Yes, start again.": quest.start_again}
    text = "You would lose your place in the story, and all that you carry. Are you sure?"
    hero.ask(text, choices, speaker=elder)


def _record(hero: Hero) -> str:
    minutes, seconds = divmod(hero.saved.get("seconds", 0), 60)
    return f"Your time: {minutes} min {seconds} s. Falls: {hero.saved.get('falls', 0)}."
