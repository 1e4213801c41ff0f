"""One player's hero: its queue of commands, and its turn."""

from collections.abc import Sequence

from tileglide_protocol.commands import Command, Target
from tileglide_protocol.grid import Tile
from tileglide_protocol.records import ClearReason, Status, SubLayer
from tileglide_protocol.steps import SUBTICKS
from tileglide_server.world.arms import ATTACKS, FIRST_ARROWS, Arms
from tileglide_server.world.clicks import Knowledge, RefusedTargetError, check_target
from tileglide_server.world.combat import afflict, aim
from tileglide_server.world.command_queue import CommandQueue
from tileglide_server.world.entity import Entity
from tileglide_server.world.kinds import POTION
from tileglide_server.world.plan import WorldPlan
from tileglide_server.world.region import Region
from tileglide_server.world.walk import RUN_DURATION, WALK_DURATION, Walk

_FALLEN_TICKS = 16
_HASTE_TICKS = 64
_POTION_HEALTH = 50


class Player:
    """Consumes one command a tick, so flooding buys no speed."""

    def __init__(self, hero: Entity, regions: Sequence[Region], plan: WorldPlan) -> None:
        self.hero = hero
        self.commands = CommandQueue()
        self.walk = Walk(hero, regions[plan.start.region], regions)
        self.arms = Arms(hero, unlimited_arrows=plan.unlimited_arrows)
        self.target: Entity | None = None
        self.notice: str | None = None
        """For whoever tells the player to take."""
        self._start = plan.start
        self._knowledge: Knowledge | None = None
        self._status = 0
        self._rises_on: int | None = None
        self._is_idle = False  # if so, only a blow or something underfoot gives it work

    @property
    def region(self) -> Region:
        """Where the hero is."""
        return self.walk.region

    @property
    def goal(self) -> Tile | None:
        """A clicked tile that no path has been found to yet."""
        return self.walk.goal

    def hand_over(self, knowledge: Knowledge | None) -> None:
        """Stops the hero, for a new connection or for none. Commands count from 1 again."""
        self._knowledge = knowledge
        self._stop()
        self.commands.clear()
        self.walk.restart()

    def take_turn(self, tick: int, backlog_ticks: int) -> None:
        """Acts on one command, and takes at most one step."""
        hero, walk = self.hero, self.walk
        is_idle = self._is_idle and not (self.commands or hero.status)
        if is_idle and len(self.region.at(hero.footing.tile)) == 1:
            return
        if not hero.is_standing:
            self._lie_fallen(tick)
        elif walk.warp():
            self.target = None
        if hero.status != self._status:
            self._status = hero.status
            scale = 2 if hero.status & Status.SLOWED else 1
            walking = RUN_DURATION if hero.status & Status.HASTED else WALK_DURATION
            walk.set_pace(scale * walking, scale * RUN_DURATION)
        if self.target and not (self._knowledge and self._knowledge.knows(self.target)):
            self.target = None

        command = walk.obey_next(self.commands, may_move=hero.is_standing)
        if command and hero.is_standing:
            self._obey(command, tick - backlog_ticks)
        self._walk_on()
        self._is_idle = walk.is_over and not (self._status or self.target)

    def find_path(self) -> int:
        """Sets out for the goal. Returns how many tiles that had to search."""
        if self._knowledge is None:
            return 0
        searched = self.walk.find_path(self._knowledge.has_seen)
        self._is_idle = False
        self._walk_on()
        return searched

    def _walk_on(self) -> None:
        """Takes any step that is due, and picks up what is underfoot once the glide is over."""
        hero, region = self.hero, self.region
        self.walk.take_step()
        arrived = hero.glide_end <= region.calendar.tick * SUBTICKS
        if arrived and len(region.at(hero.footing.tile)) > 1 and hero.is_standing:
            self._pick_up()

    def _obey(self, command: Command, since_tick: int) -> None:
        hero, region = self.hero, self.region
        if isinstance(command.click, Target) and self._knowledge:
            try:
                self.target = check_target(command.click, hero, region, self._knowledge, since_tick)
            except RefusedTargetError as refusal:
                self.notice = str(refusal)
        if (command.mask | command.released) & ATTACKS or hero.status & Status.CHARGING:
            heading = command.direction(region.ground.plan.manifest.projection)
            if heading is None:
                heading = aim(hero, self.target) if self.target else hero.facing
            self.notice = self.arms.obey(command, region, heading) or self.notice

    def _pick_up(self) -> None:
        hero, region = self.hero, self.region
        for item in [each for each in region.at(hero.tile) if each.kind.sub_layer is SubLayer.ITEM]:
            region.remove(item, ClearReason.GONE)
            if item.kind is POTION:
                hero.set_health(hero.health + _POTION_HEALTH)
                afflict(hero, Status.HASTED, _HASTE_TICKS, region.calendar)
            else:
                self.arms.gain_arrows(1)

    def _lie_fallen(self, tick: int) -> None:
        if self._rises_on is None:
            self._rises_on, self.notice = tick + _FALLEN_TICKS, "You have fallen."
            self._stop()
        elif tick >= self._rises_on:
            self._rises_on = None
            self.hero.set_health(self.hero.kind.health)
            self.hero.set_status(Status.FALLEN, False)
            self.arms.gain_arrows(max(FIRST_ARROWS - self.arms.arrows, 0))
            self.walk.teleport(self._start)

    def _stop(self) -> None:
        self.target = None
        self.walk.halt()
        self.arms.rest()
