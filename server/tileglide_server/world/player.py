"""One player's hero, and the order of its turn."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping
from typing import Protocol

from tileglide_protocol.commands import MOVEMENT, Command, InputFlag, Target, WalkTo
from tileglide_protocol.game_info import ActionInfo
from tileglide_protocol.grid import Direction, Tile
from tileglide_protocol.limits import DEFAULT_TICK_US
from tileglide_protocol.steps import SUBTICKS
from tileglide_server.world.action_keys import ActionKeys
from tileglide_server.world.clicks import Knowledge, RefusedTargetError, clicked_body
from tileglide_server.world.command_queue import CommandQueue
from tileglide_server.world.contacts import Contacts
from tileglide_server.world.errands import Errands
from tileglide_server.world.lag import MAX_LINK_AGAINST_HEROES_US, Lag
from tileglide_server.world.plan import Spot
from tileglide_server.world.region import Body, Region, Triggers
from tileglide_server.world.screen import Screen
from tileglide_server.world.seen import RenderTimes, Seen
from tileglide_server.world.walk import Walk

_USE = int(InputFlag.ACTION)
_NOT_ACTIONS = MOVEMENT | int(InputFlag.RUN)


class PlayerEvents(Protocol):
    """What the engine tells a game of its players. None raises: a game catches its own mistakes."""

    @property
    def actions(self) -> Mapping[int, ActionInfo]:
        """The game's actions, by their flags."""

    def warped(self, player: "Player", spot: Spot) -> None:
        """A hero has come to rest on one of the map's warps. The game sends it on."""

    def pressed(self, player: "Player", flag: int) -> None:
        """An action's key has gone down, or repeats."""

    def released(self, player: "Player", flag: int, held_ticks: int) -> None:
        """An action's key has come up."""

    def clicked(self, player: "Player", body: Body) -> None:
        """A player has clicked on an entity that it can see."""


class Player:
    """Consumes one command a tick, so flooding buys no speed."""

    def __init__(self, hero: Body, events: PlayerEvents, *, is_guest: bool) -> None:
        self.hero = hero
        self.is_guest = is_guest
        self.commands = CommandQueue()
        self.screen = Screen()
        self.contacts = Contacts(hero)
        self.walk = Walk(hero, self.contacts)
        self.lag = Lag(DEFAULT_TICK_US)
        self.knowledge: Knowledge | None = None
        """None while it has no connection."""
        self.is_absent = False
        """Whether its connection has ended, and the hero waits for the player to come back."""
        self.target: Body | None = None
        self.heading: Direction | None = None
        """While an action is being obeyed, the direction that is held."""
        self.seen = self._present = Seen(hero)
        """While an action or a click is being obeyed, what the player saw. Otherwise, what is."""
        self.landings = 0
        """How many times it has been teleported."""
        self._events = events
        self._keys = ActionKeys()
        self._errands = Errands(hero, self.walk, self.contacts, self.screen)
        self._is_frozen = self._is_leaving = self._is_watching = False
        self._is_steering = False  # its last command held a direction, so another is on its way
        self._awaited: deque[tuple[int, Callable[[], object]]] = deque()  # for `when_shown`
        self._is_idle = False  # if so, its turn is skipped until a command or an entity comes

    @property
    def region(self) -> Region:
        """Where the hero is."""
        return self.hero.region

    @property
    def is_at_rest(self) -> bool:
        """Whether it has obeyed every command, and has nowhere left to go."""
        return self.walk.is_over and not (self.commands or self.walk.goal or self._errands.has_one)

    @property
    def may_act(self) -> bool:
        """Whether the hero obeys its player, and touches things."""
        return not self.walk.stride.is_frozen

    @property
    def is_frozen(self) -> bool:
        """Whether the game has stopped the hero."""
        return self._is_frozen

    @is_frozen.setter
    def is_frozen(self, is_frozen: bool) -> None:
        self._is_frozen = is_frozen
        self._review_control()

    @property
    def is_leaving(self) -> bool:
        """Whether the hero waits to be taken over by another process."""
        return self._is_leaving

    @is_leaving.setter
    def is_leaving(self, is_leaving: bool) -> None:
        self._is_leaving = is_leaving
        self._review_control()

    @property
    def is_watching(self) -> bool:
        """Whether the player only watches: its hero is frozen and invisible, and opens no door."""
        return self._is_watching

    @is_watching.setter
    def is_watching(self, is_watching: bool) -> None:
        self._is_watching, self.screen.is_dirty = is_watching, True
        self.hero.set_invisible(is_watching)
        self.region.set_uses_doors(self.hero, not is_watching)
        self._review_control()

    def connect(self, knowledge: Knowledge) -> None:
        """Gives the hero to a new connection, whose commands count from 1."""
        self._start_afresh(knowledge)

    def disconnect(self) -> None:
        """Stops the hero, because its connection has ended."""
        self._start_afresh(None)

    def halt(self) -> None:
        """Drops every step that has not been taken, and the errand that they led to."""
        self._errands.halt()

    def select(self, target: Body | None) -> None:
        """Marks an entity for this player, until it leaves sight."""
        self.target, self.screen.is_dirty, self._is_idle = target, True, False

    def walk_to(self, tile: Tile, then: Callable[[], object] | None = None) -> None:
        """Walks as a click would. `then` is called if it ends on the tile or beside it."""
        self._errands.walk_to(tile, then)
        self._is_idle = False

    def approach(self, body: Body, then: Callable[[], object]) -> None:
        """Walks up to an entity, over tiles that the player has seen."""
        self._errands.approach(body, then)
        self._is_idle = False

    def arrive(self, region: Region, tile: Tile, *, force: bool = False) -> bool:
        """Teleports the hero. Unless forced, no teleporter sends it back to one that sent it."""
        if not (force or self.contacts.allows_teleport(region, tile)):
            return False
        self.region.teleport(self.hero, region, tile)
        self.walk.land()
        self.landings += 1
        self._errands.drop()
        self.is_leaving = False
        self.select(None)
        self.update_prompt()
        return True

    def when_shown(self, hook: Callable[[], object]) -> None:
        """Calls a hook when the hero is where its player saw it, as this tick reached the screen.

        A hero that is not predicted is drawn along with everything else, so for it that is now.
        """
        if self.lag.is_predicted:
            self._awaited.append((self.region.calendar.tick * SUBTICKS, hook))
            self._is_idle = False
        else:
            hook()

    def touch(self, body: Body) -> None:
        """Sets off the trigger of an entity that has glided into the hero."""
        if self.may_act and body.region is self.region:
            self._is_idle = False
            self.contacts.touch(body)

    def take_turn(self, tick: int, tick_duration_us: int, backlog_ticks: int) -> None:
        """Acts on one command, and takes at most one step."""
        hero, walk, commands, now = self.hero, self.walk, self.commands, tick * SUBTICKS
        if report := commands.newest_report:
            commands.newest_report, self.lag.tick_duration_us = None, tick_duration_us
            self.lag.note_report(report, tick + max(len(commands) - 1, 0))
        if self._is_idle and not commands and len(hero.region.occupants[hero.footing.tile]) == 1:
            return
        if not self._is_leaving and (warp := walk.due_warp(tick)):
            self._events.warped(self, warp)
        if self.target and not (self.knowledge and self.knowledge.knows(self.target)):
            self.select(None)
        if self.contacts.touched:
            self.contacts.part(now - SUBTICKS)
        # A glide that ended between two ticks: what is on its tile is met before the next step.
        self._run_triggers(now - 1)
        command = walk.obey_next(commands)
        rewind = self.lag.note_command(command, tick) if command else 0
        if self._awaited:
            self._run_shown_hooks(now, rewind)
        if command:
            self._obey(command, tick, rewind, backlog_ticks)
        if self._errands.has_one:
            self._errands.run(tick)
        self._walk_on(now)
        is_touching = self.contacts.standing_on or self.contacts.touched
        has_work = self.target or self._errands.has_one or self._awaited or is_touching
        self._is_idle = walk.is_over and not has_work and hero.glide_end <= now

    def find_path(self, tick: int) -> int:
        """Sets out for the walk's goal. Returns how many tiles that had to search."""
        if self.knowledge is None:
            self.halt()
            return 0
        searched, is_cut_off = self.walk.find_path(self.knowledge.has_seen)
        if is_cut_off and not self._errands.has_one:
            self._errands.give_up()
        self._is_idle = False
        self._walk_on(tick * SUBTICKS)
        return searched

    def update_prompt(self) -> None:
        """Tells the player what Space would use now, if anything."""
        may_use = self.may_act and self.contacts.is_beside_triggers()
        usable = self._usable(self._present) if may_use else None
        prompt = usable[0].prompt if usable else ""
        if prompt != self.screen.prompt:
            self.screen.set_prompt(prompt)

    def _start_afresh(self, knowledge: Knowledge | None) -> None:
        self.knowledge, self.is_absent = knowledge, knowledge is None
        self.target, self._is_steering = None, False
        self._errands.drop()
        self.lag = Lag(self.lag.tick_duration_us)
        self.commands.clear()
        self.walk.restart()
        self._tell_of(self._keys.let_go())
        self.screen.is_dirty = True

    def _review_control(self) -> None:
        is_stopped = self._is_frozen or self._is_leaving or self._is_watching
        self.walk.set_frozen(is_stopped)
        self._is_idle = False
        if is_stopped:
            self._errands.drop()

    def _walk_on(self, now: int) -> None:
        self.walk.take_step()
        self._run_triggers(now)

    def _run_triggers(self, time: int) -> None:
        """Sets off the triggers on the hero's tile, if its glide there has ended by a time."""
        hero, region = self.hero, self.hero.region
        if hero.glide_end > time or self.walk.stride.is_frozen:
            return
        has_company = len(region.occupants[hero.footing.tile]) > 1
        if has_company or region.tile_triggers or self.contacts.standing_on:
            self.contacts.arrive(time)

    def _run_shown_hooks(self, now: int, rewind: int) -> None:
        """Runs the `when_shown` hooks that are due, before this tick's command moves the hero."""
        lag = self.lag
        if not lag.is_predicted:
            rewind = 0
        elif not rewind:
            # With no key down a client sends no command, so its usual lag stands in for one.
            rewind = lag.most() if self._is_steering else round(lag.usual_ticks * SUBTICKS)
        shown = now - min(rewind, lag.most())
        for _ in range(len(self._awaited)):
            if self._awaited[0][0] <= shown:
                self._awaited.popleft()[1]()

    def _obey(self, command: Command, tick: int, rewind: int, backlog_ticks: int) -> None:
        self._is_steering = bool(command.held & MOVEMENT)
        if command.click or command.mask & MOVEMENT:
            self._errands.drop()
        if not self.may_act:
            command = Command(command.number)
        if not (command.click or command.mask & ~_NOT_ACTIONS or self._keys.held_for):
            return
        self.seen = self._look_back(tick, rewind)
        try:
            if command.click:
                self._click(command.click, (tick - backlog_ticks - 1) * SUBTICKS)
            # A player may also press Space ahead of time, for what its hero is about to reach.
            if command.pressed & _USE and (usable := self._usable(self.seen, self._present)):
                self.contacts.use(*usable)
                pressed, held = command.pressed & ~_USE, command.held & ~_USE
                command = command._replace(pressed=pressed, held=held)
            self.heading = command.direction(self.hero.ground.plan.manifest.projection)
            self._tell_of(self._keys.read(command, self._events.actions, tick))
        finally:
            self.seen, self.heading = self._present, None

    def _look_back(self, tick: int, claim: int) -> Seen:
        """What the player saw. Its `claim` of how far back that was is cut to the limits."""
        if not claim:
            return self._present
        rewind = min(claim, self.lag.most())
        against_heroes = min(claim, self.lag.most(MAX_LINK_AGAINST_HEROES_US))
        own, now = rewind, tick * SUBTICKS
        if self.lag.is_predicted:
            # As a command is made, a predicted hero is drawn where that command's step will start.
            own = min(SUBTICKS + self.lag.press_age(claim, tick), rewind)
        times = RenderTimes(now - rewind, now - against_heroes, now - own)
        return Seen(self.hero, self.knowledge, times, has_camera=self.screen.camera is not None)

    def _usable(self, *sights: Seen) -> tuple[Triggers, Tile] | None:
        """What Space would use. With a foe at hand, Space is left to the game's own action."""
        for seen in sights:
            if usable := self.contacts.usable(seen):
                has_action = _USE in self._events.actions
                return None if has_action and self.contacts.has_foe_at_hand(sights[0]) else usable
        return None

    def _tell_of(self, key_events: Iterable[tuple[int, int | None]]) -> None:
        for flag, held_ticks in list(key_events):
            if held_ticks is None:
                self._events.pressed(self, flag)
            else:
                self._events.released(self, flag, held_ticks)

    def _click(self, click: WalkTo | Target, since: int) -> None:
        if self.knowledge is None:
            return
        if isinstance(click, WalkTo):
            if self.region.ground.cell_at(click.tile) and self.knowledge.has_seen(click.tile):
                self._errands.use_tile(click.tile)
        else:
            try:
                if body := clicked_body(click, self.hero, self.knowledge, since):
                    self._click_entity(body)
            except RefusedTargetError as refusal:
                self.screen.notify(str(refusal))
        self._errands.is_clicked = True

    def _click_entity(self, body: Body) -> None:
        triggers = body.triggers
        if not (triggers and (triggers.use or triggers.push)):
            self._events.clicked(self, body)
        elif triggers.use and self.seen.is_past and body in self.seen.within_reach():
            self.halt()
            self.contacts.use(triggers, body.tile)
        else:
            self.approach(body, lambda: self.contacts.use(triggers, body.tile))
