"""The story as a list of steps, and each hero's place in it.

All progress is in `hero.saved`, so it follows a hero to any process. The world keeps none: each
scene looks at who is near, and sets itself up again for whoever still needs it.
"""

from collections.abc import Iterable
from typing import NamedTuple

from tileglide_server.games.village.assets import SOUNDS
from tileglide_server.games.village.goods import STARTING_GOLD
from tileglide_server.rules import Entity, Hero, Location, World

# In tiles. It is as far as a hero sees, so friends share whatever they can watch.
SHARING_RANGE = 20


class QuestStep(NamedTuple):
    """One goal."""

    name: str
    goal: str
    outcome: str
    """What a hero is told on reaching the goal."""
    deeds: int = 1
    """How many it takes."""
    counted: str = ""
    """The label of its bar."""
    gives: str = ""
    takes: str = ""


STEPS = (
    QuestStep(
        "elder",
        "Save the village from the raiders. First, talk to the Elder in the square.",
        "To the gate!",
    ),
    QuestStep(
        "raid",
        "Help the guards: fell 10 raiders. Click on a foe to attack, or use Sword, Bow and Fire.",
        "Their chief is coming!",
        deeds=10,
        counted="Raiders",
    ),
    QuestStep(
        "chief",
        "Defeat the raid chief. Step away when he winds up a blow.",
        "The chief is down, yet more raiders come. The lookout may know why.",
    ),
    QuestStep(
        "ghosts",
        "Ghosts have trapped the lookout. Clear every floor of the tower.",
        "The tower is quiet.",
        deeds=4,
        counted="Ghosts",
    ),
    QuestStep("lookout", "Talk to the Lookout on top of the tower.", "After that thief!"),
    QuestStep(
        "thief",
        "Catch the thief in the meadow, and take the key. He is quick: shoot him.",
        "You have the iron key. The shepherd knows what else you will need.",
        gives="Iron key",
    ),
    QuestStep("shepherd", "Talk to the Shepherd by the meadow road.", "Three sheep are lost."),
    QuestStep(
        "sheep",
        "Find the lost sheep and lead them to the Shepherd. They are slow: stay near.",
        "The shepherd gives you a wool coat. It softens every blow.",
        deeds=3,
        counted="Sheep",
        gives="Wool coat",
    ),
    QuestStep(
        "stones",
        "Stand in the stone circle. Watch the runes light up, then touch them in that order.",
        "The stones give you their ember. Your Fire now burns hotter.",
        deeds=3,
        counted="Songs",
        gives="Ember",
    ),
    QuestStep(
        "doorkeeper",
        "Take the portal to the cave, and defeat the doorkeeper at its far end.",
        "The way to the iron gate is clear.",
    ),
    QuestStep("gate", "Unlock the iron gate.", "The key turns.", takes="Iron key"),
    QuestStep(
        "mirrors",
        "Wake the crystals. Turn the panes until the bolt meets the great mirror and comes back.",
        "The king's gate is open.",
        deeds=3,
        counted="Crystals",
    ),
    QuestStep(
        "king",
        "Defeat the Giant King. Keep off the red ground!",
        "The Giant King has fallen, and his war horn is yours!",
        gives="War horn",
    ),
    QuestStep(
        "horn",
        "Take the golden archway home, and bring the horn to the Elder.",
        "The village is saved!",
        takes="War horn",
    ),
    QuestStep("peace", "You have saved the village! Stay and help a friend, or ask the Elder.", ""),
)
_NUMBERS = {step.name: number for number, step in enumerate(STEPS)}


def step_of(hero: Hero) -> QuestStep:
    """What it is to do now."""
    return STEPS[_NUMBERS.get(hero.saved.get("step", ""), 0)]


def has_reached(hero: Hero, name: str) -> bool:
    """Whether it is on that step or a later one."""
    return _NUMBERS[step_of(hero).name] >= _NUMBERS[name]


def deeds(hero: Hero) -> list[str]:
    """What it has done towards its step."""
    return list(hero.saved.get("deeds", ()))


def needs(hero: Hero, name: str, deed: str = "") -> bool:
    """Whether it is on that step, and has yet to do that deed."""
    return step_of(hero).name == name and not (deed and deed in deeds(hero))


def heroes_near(world: World, place: Entity | Location, tiles: int = SHARING_RANGE) -> list[Hero]:
    """On any floor."""
    return [hero for hero in world.heroes if hero.distance(place) <= tiles]


def credit(heroes: Iterable[Hero], name: str, deed: str = "") -> None:
    """Counts a deed for each hero that needs it. A named one counts only once."""
    for hero in heroes:
        if not needs(hero, name, deed):
            continue
        step = step_of(hero)
        hero.saved["deeds"] = [*deeds(hero), deed]
        if len(deeds(hero)) < step.deeds:
            hero.hear(SOUNDS["progress"])
            continue
        hero.saved.update(step=STEPS[_NUMBERS[name] + 1].name, deeds=[], setbacks=0)
        if step.gives:
            hero.inventory[step.gives] = 1
        if step.takes:
            del hero.inventory[step.takes]
        hero.hear(SOUNDS["goal"])
        hero.notify(step.outcome)
        hero.tell(step.outcome)


def start_again(hero: Hero) -> None:
    """Forgets a hero's story."""
    hero.saved.update(step=STEPS[0].name, deeds=[], setbacks=0, seconds=0, falls=0)
    hero.inventory.clear()
    hero.inventory["Gold"] = STARTING_GOLD
