"""A hall of mirrors. Its crystal stands behind the lamp, so only a reflected bolt can wake it."""

from tileglide_server.games.village import quest
from tileglide_server.games.village.assets import FIGURES, SOUNDS
from tileglide_server.rules import Direction, Entity, Hero, Placement, World

_LIES = {"\\": Direction.EAST, "/": Direction.SOUTH}  # as a pane looks on screen
_SHOOTS = Direction.NORTH_EAST  # to the right
_LONGEST_FLIGHT = 80
_WITHIN_HALL = 12
_STAYS_AWAKE_SECONDS = 8


class Hall:
    """Heroes turn its panes. One bolt must pass every brazier, and then reach the crystal."""

    def __init__(self, world: World, name: str) -> None:
        self.middle = world.find(name)
        self._world = world
        self._panes: dict[Entity, Direction] = {}  # how each lay at first
        self._braziers: set[Entity] = set()
        self._bolts: list[Entity] = []
        self._is_awake = self._is_on_show = False

    def add(self, spot: Placement) -> None:
        """A lamp, a pane, a brazier or the crystal."""
        kind = spot.properties["part"]
        part = self._world.spawn(FIGURES[kind], spot, blocks=True)
        if kind == "lamp":
            part.facing = _SHOOTS
            part.every(1.25, self._shoot, part)
        elif kind == "pane":
            part.facing = self._panes[part] = _LIES[spot.properties["lies"]]
            part.on_use(self._turn, prompt="Turn")
        elif kind == "brazier":
            self._braziers.add(part)
        else:
            part.name = "Crystal"
            self._crystal = part.on_use(lambda _, hero: hero.notify(self._hint), prompt="Look")

    @property
    def _hint(self) -> str:
        return "The bolt must pass every brazier." if self._braziers else "It waits for a bolt."

    def _visitors(self) -> list[Hero]:
        return quest.heroes_near(self._world, self.middle, _WITHIN_HALL)

    def _shoot(self, lamp: Entity) -> None:
        if not (visitors := self._visitors()):
            return
        is_needed = any(quest.needs(hero, "mirrors", self.middle.name) for hero in visitors)
        if is_needed and self._is_awake and not self._is_on_show:
            self._scramble()
        if bolt := lamp.shoot("bolt", _SHOOTS, self._meet, speed=1, reach=_LONGEST_FLIGHT):
            bolt.data["passed"] = set()
            self._bolts = [*(each for each in self._bolts if not each.gone), bolt]

    def _turn(self, pane: Entity, hero: Hero) -> None:
        pane.facing = Direction.SOUTH if pane.facing is Direction.EAST else Direction.EAST
        pane.play(SOUNDS["clank"])

    def _meet(self, bolt: Entity, part: Entity) -> bool:
        if part in self._panes:
            bolt.facing = Direction((2 * part.facing - bolt.facing) % 8)
        elif part in self._braziers:
            bolt.data["passed"].add(part)
            part.figure, part.data["lit_on"] = FIGURES["brazier_lit"], self._world.tick
            part.after(2, self._burn_out, part, self._world.tick)
        elif part is self._crystal:
            if bolt.data["passed"] == self._braziers:
                self._wake()
            else:
                part.say(self._hint)
        return part is self._crystal

    def _burn_out(self, brazier: Entity, lit_on: int) -> None:
        if brazier.data["lit_on"] == lit_on:
            brazier.figure = FIGURES["brazier"]

    def _wake(self) -> None:
        if not self._is_awake:
            self._is_awake = self._is_on_show = True
            self._crystal.figure = FIGURES["crystal_lit"]
            self._crystal.play(SOUNDS["rune_4"])
            self._crystal.after(_STAYS_AWAKE_SECONDS, setattr, self, "_is_on_show", False)
            for hero in self._visitors():
                hero.notify("The crystal wakes!")
        if self._is_on_show:
            quest.credit(quest.heroes_near(self._world, self.middle), "mirrors", self.middle.name)

    def _scramble(self) -> None:
        """Sets the puzzle again, for a latecomer."""
        self._is_awake, self._crystal.figure = False, FIGURES["crystal"]
        for pane, facing in self._panes.items():
            pane.facing = facing
        for bolt in self._bolts:
            bolt.remove()
