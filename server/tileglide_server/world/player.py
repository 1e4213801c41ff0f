"""One player's hero: its queue of commands, and its turn."""

from collections import deque
from collections.abc import Sequence

from tileglide_protocol.commands import MOVEMENT, Command, InputFlag, Target, WalkTo
from tileglide_protocol.grid import Tile
from tileglide_protocol.records import ClearReason, Status, SubLayer
from tileglide_protocol.steps import SUBTICKS, may_step
from tileglide_server.world.arms import ATTACKS, FIRST_ARROWS, Arms
from tileglide_server.world.clicks import (
    Knowledge,
    RefusedTargetError,
    check_target,
    path_through_seen_tiles,
)
from tileglide_server.world.combat import afflict, aim
from tileglide_server.world.entity import Entity
from tileglide_server.world.kinds import POTION
from tileglide_server.world.plan import Spot, WorldPlan
from tileglide_server.world.region import Region
from tileglide_server.world.walk import Walk

_FALLEN_TICKS = 16
_HASTE_TICKS = 64
_POTION_HEALTH = 50


class Player:
    """Consumes one command a tick, so flooding buys no speed."""

    def __init__(self, hero: Entity, regions: Sequence[Region], plan: WorldPlan) -> None:
        self.hero = hero
        self.region = regions[plan.start.region]
        self.walk = Walk(hero)
        self.arms = Arms(hero, unlimited_arrows=plan.unlimited_arrows)
        self.target: Entity | None = None
        self.notice: str | None = None
        """For whoever tells the player to take."""
        self.goal: Tile | None = None
        """A clicked tile that no path has been found to yet."""
        self._regions = regions
        self._start = plan.start
        self._knowledge: Knowledge | None = None
        self._commands: deque[Command] = deque()
        self._status = 0
        self._rises_on: int | None = None
        self._is_idle = False  # if so, only a blow or something underfoot gives it work

    def hand_over(self, knowledge: Knowledge | None) -> None:
        """Stops the hero, for a new connection or for none. Commands count from 1 again."""
        self._knowledge = knowledge
        self._stop()
        self._commands.clear()
        self.walk.stride = self.walk.stride._replace(command=0)

    def submit(self, command: Command, backlog_ticks: int) -> None:
        """Queues a command. Past the backlog, the oldest gives way and hands on its edges."""
        commands, self._is_idle = self._commands, False
        if commands and _only_keeps_running(commands[-1]):
            commands.pop()  # or the lag of one stall would last for as long as `run` is held
        commands.append(command)
        while len(commands) > backlog_ticks:
            oldest, after = commands.popleft(), commands[0]
            commands[0] = after._replace(
                pressed=after.pressed | oldest.pressed & ~MOVEMENT,
                released=after.released | oldest.released,
                click=after.click or oldest.click,
            )

    def take_turn(self, tick: int, backlog_ticks: int) -> None:
        """Acts on one command, and takes at most one step."""
        hero, walk = self.hero, self.walk
        if self._is_idle and not hero.status and len(self.region.at(hero.footing.tile)) == 1:
            return
        if not hero.is_standing:
            self._lie_fallen(tick)
        elif walk.is_warping and may_step(hero.glide_end, tick):
            self._teleport(self.region.ground.plan.warps[hero.tile])
        if hero.status != self._status:
            self._status = hero.status
            walk.pace()
        if self.target and not (self._knowledge and self._knowledge.knows(self.target)):
            self.target = None

        if self._commands and not walk.is_full:
            self._obey(self._commands.popleft(), tick - backlog_ticks)
        self._walk_on()
        self._is_idle = walk.is_over and not (self._commands or self._status or self.target)

    def find_path(self) -> int:
        """Sets out for the goal. Returns how many tiles that had to search."""
        goal, self.goal = self.goal, None
        if goal is None or self._knowledge is None:
            return 0
        start = self.walk.stride.tile
        path = path_through_seen_tiles(self.region.ground, self._knowledge, start, goal)
        self.walk.follow(path.tiles)
        self._is_idle = False
        self._walk_on()
        return path.searched

    def _walk_on(self) -> None:
        """Takes any step that is due, and picks up what is underfoot once the glide is over."""
        hero, region = self.hero, self.region
        self.walk.take_step(region)
        arrived = hero.glide_end <= region.calendar.tick * SUBTICKS
        if arrived and len(region.at(hero.footing.tile)) > 1 and hero.is_standing:
            self._pick_up()

    def _obey(self, command: Command, since_tick: int) -> None:
        hero, region = self.hero, self.region
        if command.mask & MOVEMENT:
            self.goal = None
        self.walk.obey(command, region)
        if not hero.is_standing:
            return
        if isinstance(command.click, WalkTo) and not self.walk.is_warping:
            self.goal = command.click.tile
            self.walk.follow(())
        elif isinstance(command.click, Target) and self._knowledge:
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
            self._teleport(self._start)

    def _teleport(self, spot: Spot) -> None:
        region = self._regions[spot.region]
        self.region.teleport(self.hero, region, spot.tile)
        self.region, self.target, self.goal = region, None, None
        self.walk.land()

    def _stop(self) -> None:
        self.target = self.goal = None
        self.walk.halt()
        self.arms.rest()


def _only_keeps_running(command: Command) -> bool:
    return command == Command(command.number, held=InputFlag.RUN)
