"""Walks a hero up to an entity or a tile, and makes a call when it arrives."""

from collections.abc import Callable

from tileglide_protocol.grid import DIRECTIONS, Tile
from tileglide_protocol.steps import may_step
from tileglide_server.world.contacts import Contacts
from tileglide_server.world.region import Body, Triggers
from tileglide_server.world.screen import Screen
from tileglide_server.world.walk import Walk

NO_WAY = "You know no way there. Go nearer, or look for a door or stairs."


class Errands:
    """One hero's errand, if it has one: a call to make on reaching an entity or a tile."""

    def __init__(self, hero: Body, walk: Walk, contacts: Contacts, screen: Screen) -> None:
        self.has_one = False
        self.is_clicked = False
        """Whether the player's click started the present walk, and not the game's rules."""
        self._hero, self._walk, self._contacts, self._screen = hero, walk, contacts, screen
        self._entity: Body | None = None
        self._heading_for: Tile | None = None  # where that entity was when the path was asked for
        self._then: Callable[[], object] | None = None

    def walk_to(self, tile: Tile, then: Callable[[], object] | None) -> None:
        """Sets out for a tile. `then` is called if the walk ends on the tile or beside it."""

        def check_arrival() -> None:
            if then and self._hero.can_touch(self._hero.ground.footing(tile)):
                then()

        self._walk.goal = tile
        self._start(None, check_arrival if then else None)

    def approach(self, body: Body, then: Callable[[], object]) -> None:
        """Walks after an entity until it is within reach."""
        self._start(body, then)

    def use_tile(self, tile: Tile) -> None:
        """Ends the walk to a clicked tile by using that tile, or a solid thing on it."""
        region = self._hero.region
        is_open = region.ground.is_open(tile)
        shown = (each for each in region.at(tile) if not each.invisible)
        solids = (each for each in shown if each.blocks or not is_open)
        usable = [each.triggers for each in solids if each.triggers and each.triggers.use]
        usable += [each for each in region.tile_triggers.get(tile, ()) if each.use or each.push]
        if usable:
            self._start(None, lambda: self._use(usable[0], tile))

    def run(self, tick: int) -> None:
        """Keeps the hero on its way, and makes the call once it has arrived."""
        hero, walk, entity, then = self._hero, self._walk, self._entity, self._then
        if then is None or not may_step(hero.glide_end, tick) or walk.goal:
            return
        if entity is None:
            if walk.is_over:
                self.drop()
                then()
        elif entity.is_gone or entity.invisible or entity.region is not hero.region:
            self.halt()
        elif hero.touches(entity):
            self.halt()
            then()
        elif entity.tile != self._heading_for:
            walk.goal = self._heading_for = entity.tile
        elif walk.is_over:
            self.give_up()

    def give_up(self) -> None:
        """Ends the errand for want of a way, and says so to a player who asked for the walk."""
        self.drop()
        if self.is_clicked:
            self._screen.notify(NO_WAY)

    def drop(self) -> None:
        """Forgets the errand. The walk goes on."""
        self.has_one, self._entity, self._then = False, None, None

    def halt(self) -> None:
        """Forgets the errand, and ends the walk."""
        self.drop()
        self._walk.halt()

    def _start(self, entity: Body | None, then: Callable[[], object] | None) -> None:
        self._entity, self._heading_for, self._then = entity, None, then
        self.has_one, self.is_clicked = then is not None, False

    def _use(self, triggers: Triggers, clicked: Tile) -> None:
        """Any tile of a large thing will do, since the clicked one may be in its middle."""
        hero = self._hero
        for tile in (clicked, *map(hero.tile.neighbour, DIRECTIONS)):
            is_part = triggers in hero.region.triggers_at(tile)
            if is_part and hero.can_touch(hero.ground.footing(tile)):
                self._contacts.use(triggers, tile)
                return
        self.give_up()
