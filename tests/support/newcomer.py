"""A player who is new to the village, and knows only what its screen shows.

It has no handle on the game. Each turn it is given a `Screen` and returns one intent, which a test
carries out with real touches, clicks or keys.
"""

import re
from itertools import product
from typing import NamedTuple

from tileglide_protocol.grid import OFFSETS, Direction
from tileglide_protocol.look import Tag

# Each phrase of the Way line, as a direction on the screen.
WAYS = {
    "Straight up": (0, -1),
    "Up and right": (1, -1),
    "To the right": (1, 0),
    "Down and right": (1, 1),
    "Straight down": (0, 1),
    "Down and left": (-1, 1),
    "To the left": (-1, 0),
    "Up and left": (-1, -1),
}
HALL_PARTS = ("lamp", "pane", "brazier", "crystal")
HALL_RADIUS = 11


class Figure(NamedTuple):
    """Something that is drawn."""

    picture: str  # what it looks like
    name: str  # the label over it
    tags: int  # as the map's dots and the pointer show them
    facing: Direction
    tile: tuple[int, int, int]
    is_lying: bool
    pixel: tuple[float, float] | None  # one of its own that nothing covers


class Screen(NamedTuple):
    hud: dict[str, str]
    notices: list[str]  # those that have appeared since the last turn
    choices: list[str]  # of the open dialogue
    hero: Figure
    figures: list[Figure]
    mirrors: set[tuple[int, int]]  # the great mirrors that are drawn


class Walk(NamedTuple):
    """One step in a direction on the screen, or else steps until the next turn."""

    direction: tuple[int, int]
    keeps_going: bool


class Tap(NamedTuple):
    pixel: tuple[float, float]


class Choose(NamedTuple):
    text: str


def distance(a, b):
    return max(abs(a.tile[0] - b.tile[0]), abs(a.tile[1] - b.tile[1]))


class Newcomer:
    def __init__(self):
        self._ways = []  # the Way line on each turn since the last tap
        self._rests = 0  # turns left to wait for the last tap to take effect
        self._last_tile = None
        self._song, self._may_answer = [], False
        self._sheep = set()  # the names of those that follow
        self._parts, self._mirrors = {}, set()  # of the halls, by tile

    def decide(self, screen):
        """An intent, or None to do nothing."""
        self._watch(screen)
        hero, goal = screen.hero, screen.hud["Goal"]
        has_moved, self._last_tile = hero.tile != self._last_tile, hero.tile
        if screen.choices:
            return Choose(screen.choices[0])
        if hero.is_lying:
            return None
        if foe := self._foe_to_fight(screen):
            return self._tap(foe, rests=0)
        if self._rests:
            self._rests -= not has_moved
            return None
        if "runes" in goal and self._may_answer and self._song:
            runes = (each for each in screen.figures if each.picture.startswith("rune"))
            if rune := next((r for r in runes if r.tile == self._song[0] and r.pixel), None):
                return self._tap(rune, rests=1)
        if "panes" in goal and (pane := self._pane_to_turn(screen)):
            return self._tap(pane, rests=2)
        if any(each.name in self._sheep and distance(each, hero) > 6 for each in screen.figures):
            return None
        return self._follow_way(screen)

    def _foe_to_fight(self, screen):
        """One that is upon the hero, or else one that the goal asks for."""
        goal = screen.hud["Goal"]
        reach = 5 if re.search("fell |[Dd]efeat |Clear ", goal) else 1
        for foe in self._near(screen, Tag.FOE, 9):
            is_wanted = foe.name and foe.name.lower() in goal.lower()
            if not foe.is_lying and (is_wanted or distance(foe, screen.hero) <= reach):
                return foe
        return None

    def _follow_way(self, screen):
        way = screen.hud.get("Way", "").partition(",")[0]
        self._ways.append(way)
        if way in WAYS:
            return Walk(WAYS[way], keeps_going=self._ways[-2:] == [way] * 2)
        if named := [each for each in self._near(screen, Tag.USABLE, 2) if each.name]:
            is_asked_for = named[0].name.lower() in screen.hud["Goal"].lower()
            return self._tap(named[0], rests=2) if is_asked_for else None
        loot = [each for each in screen.figures if each.name and distance(each, screen.hero) == 1]
        return self._tap(loot[0], rests=1) if loot and loot[0].pixel else None

    def _tap(self, figure, rests):
        self._ways, self._rests = [], rests
        return Tap(figure.pixel)

    def _near(self, screen, tag, tiles):
        """The figures with a tag that can be tapped on the hero's floor, nearest first."""
        hero = screen.hero
        near = (each for each in screen.figures if distance(each, hero) <= tiles and each.pixel)
        found = (each for each in near if each.tags & tag and each.tile[2] == hero.tile[2])
        return sorted(found, key=lambda each: distance(each, hero))

    def _watch(self, screen):
        for notice in screen.notices:
            if notice.startswith(("Watch the runes", "Not that one")):
                self._song, self._may_answer = [], False
            self._may_answer |= notice.startswith("Now touch")
            name, _, news = notice.partition(" ")
            if news == "follows you.":
                self._sheep = {name}
        if "sheep" not in screen.hud["Goal"]:
            self._sheep = set()
        for each in screen.figures:
            if each.picture == "shepherd":
                home = {other.name for other in screen.figures if distance(other, each) <= 3}
                self._sheep -= home
            elif each.picture.startswith(HALL_PARTS):
                self._parts[each.tile[:2]] = each._replace(picture=each.picture.split("_")[0])
            elif each.picture == "rune_lit" and not self._may_answer:
                self._song += [each.tile] * (each.tile not in self._song)
            elif each.picture == "rune_lit" and self._song[:1] == [each.tile]:
                del self._song[0]
        self._mirrors |= screen.mirrors

    def _pane_to_turn(self, screen):
        lamps = [each for each in self._parts.values() if each.picture == "lamp"]
        lamp = min(lamps, key=lambda each: distance(each, screen.hero), default=None)
        if lamp is None or distance(lamp, screen.hero) > HALL_RADIUS:
            return None
        parts = self._parts
        wrong = {tile for tile, facing in self._solution(lamp) if parts[tile].facing != facing}
        panes = (each for each in screen.figures if each.picture == "pane" and each.pixel)
        panes = (each for each in panes if each.tile[:2] in wrong)
        return min(panes, key=lambda each: distance(each, screen.hero), default=None)

    def _solution(self, lamp):
        """How panes must lie for the lamp's bolt to pass the most braziers and reach a crystal."""
        parts = self._parts
        near = [t for t, each in parts.items() if distance(each, lamp) <= HALL_RADIUS]
        panes = [tile for tile in near if parts[tile].picture == "pane"]
        best = (-1, [])
        for facings in product((Direction.EAST, Direction.SOUTH), repeat=len(panes)):
            setting = dict(zip(panes, facings, strict=True))
            (x, y, _), heading, passed, met = lamp.tile, lamp.facing, set(), {}
            for _ in range(80):
                if (x + OFFSETS[heading][0], y + OFFSETS[heading][1]) in self._mirrors:
                    heading = (heading + 4) % 8
                x, y = tile = x + OFFSETS[heading][0], y + OFFSETS[heading][1]
                picture = parts[tile].picture if tile in near else ""
                if tile in setting:
                    met[tile] = setting[tile]
                    heading = (2 * setting[tile] - heading) % 8
                elif picture == "brazier":
                    passed.add(tile)
                elif picture == "crystal":
                    best = max(best, (len(passed), sorted(met.items())))
                    break
        return best[1]
