"""One player's hero, and the order of its turn."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from tileglide_protocol.commands import MOVEMENT, Command, InputFlag, Target, WalkTo
from tileglide_protocol.grid import Direction, Tile
from tileglide_protocol.steps import SUBTICKS, may_step
from tileglide_server.world.action_keys import ActionKeys
from tileglide_server.world.body import Body
from tileglide_server.world.clicks import Knowledge, RefusedTargetError, clicked_body
from tileglide_server.world.command_queue import CommandQueue
from tileglide_server.world.contacts import Contacts
from tileglide_server.world.events import Events
from tileglide_server.world.plan import Spot
from tileglide_server.world.region import Region
from tileglide_server.world.screen import Screen
from tileglide_server.world.walk import Walk

_USE = int(InputFlag.ACTION)
_NOT_ACTIONS = MOVEMENT | int(InputFlag.RUN)


@dataclass(slots=True)
class _Errand:
    """Something to do on reaching an entity, or on getting as near to a tile as one can."""

    goal: Body | Tile
    then: Callable[[], object]
    heading_for: Tile | None = None


class Player:
    """Consumes one command a tick, so flooding buys no speed."""

    def __init__(
        self,
        hero: Body,
        events: Events,
        route: "Callable[[Player, Spot], Region | None]",
        *,
        is_guest: bool,
    ) -> None:
        self.hero = hero
        self.is_guest = is_guest
        self.commands = CommandQueue()
        self.screen = Screen()
        self.contacts = Contacts(self)
        self.walk = Walk(hero, self.contacts)
        self.knowledge: Knowledge | None = None
        """None while the player is away."""
        self.target: Body | None = None
        self.heading: Direction | None = None
        """The direction that is held, while an action is being obeyed."""
        self.is_frozen = False
        self.is_leaving = False
        """Whether it waits to be taken over by another process."""
        self.landings = 0
        """How many times it has been teleported."""
        self._events = events
        self._route = route
        self._keys = ActionKeys()
        self._errand: _Errand | None = None
        self._is_idle = False  # if so, only a command or company gives it work

    @property
    def region(self) -> Region:
        """Where the hero is."""
        return self.hero.region

    @property
    def is_at_rest(self) -> bool:
        """Whether it has obeyed every command, and has nowhere left to go."""
        return self.walk.is_over and not (self.commands or self.walk.goal or self._errand)

    def hand_over(self, knowledge: Knowledge | None) -> None:
        """Stops the hero, for a new connection or for none. Commands count from 1 again."""
        self.knowledge, self.target, self._errand = knowledge, None, None
        self.commands.clear()
        self.walk.restart()
        self._tell_of(self._keys.let_go())
        self.screen.is_dirty = True

    def halt(self) -> None:
        """Drops every step that has not been taken, and what they were for."""
        self._errand = None
        self.walk.halt()

    def select(self, target: Body | None) -> None:
        """Marks an entity for this player, until it leaves sight."""
        self.target, self.screen.is_dirty, self._is_idle = target, True, False

    def walk_to(self, tile: Tile, then: Callable[[], object] | None = None) -> None:
        """Walks as a click would. `then` is called if it ends on the tile or beside it."""
        self.walk.goal = tile
        self._errand, self._is_idle = then and _Errand(tile, then), False

    def approach(self, body: Body, then: Callable[[], object]) -> None:
        """Walks up to an entity, over tiles that the player has seen."""
        self._errand, self._is_idle = _Errand(body, then), False

    def go_to(self, spot: Spot) -> None:
        """Teleports the hero. To another region, the world chooses the copy."""
        same = spot.region == self.region.index
        if region := self.region if same else self._route(self, spot):
            self.arrive(region, spot.tile)
        else:
            self.is_leaving = True
            self.halt()

    def arrive(self, region: Region, tile: Tile) -> None:
        """Puts the hero on a tile of one copy of a region."""
        came_from = self.region
        came_from.teleport(self.hero, region, tile)
        self.walk.land()
        self.landings += 1
        self.is_leaving, self._errand = False, None
        self.select(None)
        if region is not came_from:
            self._events.arrived(self)

    def take_turn(self, tick: int, backlog_ticks: int) -> None:
        """Acts on one command, and takes at most one step."""
        hero, walk = self.hero, self.walk
        if self._is_idle and not self.commands and len(hero.region.at(hero.footing.tile)) == 1:
            return
        if not self.is_leaving and (warp := walk.due_warp(tick)):
            self.go_to(warp)
        if self.target and not (self.knowledge and self.knowledge.knows(self.target)):
            self.select(None)
        # A glide that ended between two ticks: what is on its tile is met before the next step.
        self._feel(tick * SUBTICKS - 1)
        may_act = not (self.is_frozen or self.is_leaving)
        if command := walk.obey_next(self.commands, may_move=may_act):
            self._obey(command, may_act, tick - backlog_ticks)
        if self._errand:
            self._run_errand(self._errand, tick)
        self._walk_on(tick)
        has_work = self.target or self._errand or self.contacts.touching
        self._is_idle = walk.is_over and not has_work and hero.glide_end <= tick * SUBTICKS

    def find_path(self, tick: int) -> int:
        """Sets out for the walk's goal. Returns how many tiles that had to search."""
        if self.knowledge is None:
            self.halt()
            return 0
        searched = self.walk.find_path(self.knowledge.has_seen)
        self._is_idle = False
        self._walk_on(tick)
        return searched

    def _walk_on(self, tick: int) -> None:
        self.walk.take_step()
        self._feel(tick * SUBTICKS)

    def _feel(self, arrived_by: int) -> None:
        """Nothing is touched until the hero is seen to get there."""
        hero, region = self.hero, self.hero.region
        if hero.glide_end > arrived_by or self.is_frozen or self.is_leaving:
            return
        if region.tile_triggers or self.contacts.touching or len(region.at(hero.tile)) > 1:
            self.contacts.feel()

    def _obey(self, command: Command, may_act: bool, since_tick: int) -> None:
        if command.click or command.mask & MOVEMENT:
            self._errand = None
        if command.click and may_act:
            self._click(command.click, since_tick)
        if not may_act:
            command = Command(command.number)
        elif command.pressed & _USE and self.contacts.use_nearest():
            command = command._replace(pressed=command.pressed & ~_USE, held=command.held & ~_USE)
        if command.mask & ~_NOT_ACTIONS or self._keys.held_for:
            self.heading = command.direction(self.region.ground.plan.manifest.projection)
            self._tell_of(self._keys.read(command, self._events.repeats))
            self.heading = None

    def _tell_of(self, key_events: Iterable[tuple[int, int | None]]) -> None:
        for flag, held_ticks in list(key_events):
            if held_ticks is None:
                self._events.pressed(self, flag)
            else:
                self._events.released(self, flag, held_ticks)

    def _click(self, click: WalkTo | Target, since_tick: int) -> None:
        if isinstance(click, WalkTo):
            there = self.region.tile_triggers.get(click.tile, ())
            if usable := next((each for each in there if each.use or each.push), None):
                self._errand = _Errand(click.tile, partial(self.contacts.use, usable, click.tile))
        elif self.knowledge:
            try:
                body = clicked_body(click, self.hero, self.knowledge, since_tick)
            except RefusedTargetError as refusal:
                self.screen.notify(str(refusal))
                return
            if body is None:
                return
            if (triggers := body.triggers) and (triggers.use or triggers.push):
                self.approach(body, lambda: self.contacts.use(triggers, body.tile))
            else:
                self._events.clicked(self, body)

    def _run_errand(self, errand: _Errand, tick: int) -> None:
        hero, walk, goal = self.hero, self.walk, errand.goal
        if not may_step(hero.glide_end, tick) or walk.goal:
            return
        if isinstance(goal, Tile):
            if walk.is_over:
                self._errand = None
                if hero.can_touch(hero.region.ground.footing(goal)):
                    errand.then()
        elif goal.is_gone or goal.invisible or goal.region is not hero.region:
            self.halt()
        elif goal.can_touch(hero.footing):
            self.halt()
            errand.then()
        elif goal.tile != errand.heading_for:
            walk.goal = errand.heading_for = goal.tile
        elif walk.is_over:
            self._errand = None  # it is out of reach
