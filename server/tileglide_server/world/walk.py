"""All of a hero's movement: the steps that its commands plan, clicked paths, and warps."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tileglide_paths import beside_solid, path_to_click
from tileglide_protocol.commands import MOVEMENT, Command, InputFlag, WalkTo
from tileglide_protocol.grid import Direction, Terrain, Tile, direction_of
from tileglide_protocol.steps import SUBTICKS, glide_start, may_step, walkable
from tileglide_protocol.stride import Stride, advance
from tileglide_server.world.command_queue import CommandQueue
from tileglide_server.world.contacts import Contacts
from tileglide_server.world.plan import Spot
from tileglide_server.world.region import Body

# One step may wait while another glides. Commands that would plan more wait in their own queue.
_MOST_PLANNED = 2
# A key that is held through a warp sets off no other within this distance of the landing.
_LANDING_RADIUS = 3
_WARP, _RUN = int(Terrain.WARP), int(InputFlag.RUN)


class _Planned(NamedTuple):
    tile: Tile
    duration: int


class Outcome(NamedTuple):
    """What a search for a hero's goal came to."""

    searched: int
    is_cut_off: bool  # the goal is open ground that the player has seen, and no way leads there


class Walk:
    """On each tick call `obey_next` and `take_step`; then `find_path`, if it has a goal."""

    def __init__(self, hero: Body, contacts: Contacts) -> None:
        self.stride = Stride(0, hero.tile, *hero.gait.durations())
        self.steps = 0
        self.goal: Tile | None = None
        """A clicked tile that no path has been found to yet."""
        self._hero = hero
        self._contacts = contacts
        self._planned: deque[_Planned] = deque()
        self._path: deque[Tile] = deque()
        self._path_goal: Tile | None = None
        self._tapped_push: Direction | None = None  # made in mid-glide, and kept for its end
        self._halts = 0
        self._runs_path = False
        self._has_walked_path = False  # since the last command
        self._is_warping = False  # it has stepped onto a warp, and waits for its glide to end
        self._landing: Tile | None = None
        hero.when_gait_changes = self._take_gait

    @property
    def is_over(self) -> bool:
        """Whether no step and no warp is to come."""
        return not (self._planned or self._path or self._is_warping) and self._tapped_push is None

    def set_frozen(self, is_frozen: bool) -> None:
        """Stops commands from moving the hero, or lets them again. The client is told."""
        if is_frozen:
            self.halt()
        if is_frozen != self.stride.is_frozen:
            self.stride = self.stride._replace(is_frozen=is_frozen)

    def due_warp(self, tick: int) -> Spot | None:
        """Where the warp underfoot leads, once the hero has arrived on it."""
        hero = self._hero
        if self._is_warping and may_step(hero.glide_end, tick):
            return hero.region.ground.plan.warps[hero.tile]
        return None

    def obey_next(self, commands: CommandQueue) -> Command | None:
        """Takes this tick's command, if any, and plans the movement that it asks for."""
        if not commands or len(self._planned) >= _MOST_PLANNED:
            return None
        command = commands.take()
        if commands.is_catching_up or self._has_walked_path:
            self._count_from_now(command)
        if command.mask & MOVEMENT or command.click:
            self._tapped_push = None
        if command.mask & MOVEMENT:
            self.goal = None
            self._path.clear()
        if command.pressed & MOVEMENT or command.click:
            self._landing = None
        self._runs_path = bool(command.held & _RUN)
        if not (self.stride.is_frozen or self._is_warping):
            self._plan(command)
        else:
            self.stride = self.stride._replace(command=command.number)
        return command

    def find_path(self, has_seen: Callable[[Tile], bool]) -> Outcome:
        """Sets out for the goal, over tiles that the player has seen."""
        ground, (goal, self.goal) = self._hero.ground, (self.goal, None)
        if goal is None or self.stride.is_frozen:
            return Outcome(0, is_cut_off=False)

        def exits(tile: Tile) -> Iterator[Tile]:
            return (there.tile for there in ground.exits(tile) if there and has_seen(there.tile))

        start, cell = self.stride.tile, ground.cell_at(goal)
        cell = cell if cell and has_seen(goal) else None
        is_goal = beside_solid(ground.cell_at, goal) if cell else None
        path = path_to_click(exits, ground.is_warp, start, goal, is_goal=is_goal)
        self._path, self._path_goal = deque(path.tiles), goal
        end = path.tiles[-1] if path.tiles else start
        return Outcome(path.searched, cell is not None and walkable(cell) and end != goal)

    def take_step(self) -> None:
        """Steps, if a step is waiting and the step rule allows it."""
        hero, region = self._hero, self._hero.region
        if self._tapped_push is not None:
            self._push_when_stopped(self._tapped_push)
        if not (self._planned or self._path) or not may_step(hero.glide_end, region.calendar.tick):
            return
        if not self._planned:
            pace = self.stride.run_duration if self._runs_path else self.stride.walk_duration
            self.stride = self.stride._replace(tile=self._path.popleft())
            self._planned.append(_Planned(self.stride.tile, pace))
            self._has_walked_path = True
        (tile, duration), here = self._planned.popleft(), hero.footing
        direction = direction_of(tile.x - here.tile.x, tile.y - here.tile.y)
        assert direction is not None, "each planned step leads on from the last"
        there = (here.exits or region.ground.exits(here.tile))[direction]
        halts = self._halts
        if there is None:  # the way has closed since the step was planned
            goal = self._path_goal if self._path else None
            self.halt()
            self.goal = goal  # a clicked path goes round
            return
        if region.tile_triggers and not self._contacts.admits(tile):
            self.halt()
        if self._halts != halts:  # a guard may also stop the hero, or teleport it
            return
        region.step(hero, direction, there, duration)
        self.steps += 1
        self._contacts.stepped()

        if self._landing and tile.distance(self._landing) > _LANDING_RADIUS:
            self._landing = None
        if hero.footing.terrain & _WARP and not (here.terrain & _WARP or self._landing):
            self.halt()
            self._is_warping = True

    def halt(self) -> None:
        """Drops every step that has not been taken."""
        self._halts += 1
        self.goal = self._tapped_push = None
        self._planned.clear()
        self._path.clear()
        self.stride = self.stride._replace(tile=self._hero.tile, busy=0, wait=0)

    def restart(self) -> None:
        """Halts, for a new connection or for none. Commands count from 1 again."""
        self.halt()
        self.stride = self.stride._replace(command=0)

    def land(self) -> None:
        """Starts afresh, wherever the hero has been put."""
        self.halt()
        self._is_warping, self._landing = False, self._hero.tile

    def _take_gait(self) -> None:
        """A hero obeys one command a tick, so none of its steps is quicker than a tick."""
        walk, run = (max(each, SUBTICKS) for each in self._hero.gait.durations())
        self.stride = self.stride._replace(walk_duration=walk, run_duration=run)

    def _plan(self, command: Command) -> None:
        hero, before = self._hero, self.stride
        region, ground = hero.region, hero.region.ground
        projection = ground.plan.manifest.projection
        self.stride = stride = advance(before, command, ground.cell_at, projection)
        direction = command.direction(projection)
        is_stopped = stride.tile == hero.tile and may_step(hero.glide_end, region.calendar.tick)
        if direction is not None and is_stopped:
            hero.turn(direction)
            duration, is_fresh = stride.duration(command), bool(command.pressed & MOVEMENT)
            pushed = self._contacts.push(direction, duration=duration, is_fresh=is_fresh)
            # What gives way is followed on the same tick, so that the two glide as one.
            if pushed and self.stride is stride:
                self.stride = stride = advance(before, command, ground.cell_at, projection)
        elif direction is not None and command.pressed & MOVEMENT and stride.tile == before.tile:
            ahead = region.triggers_at(stride.tile.neighbour(direction))
            self._tapped_push = direction if any(each.push for each in ahead) else None
        if stride.tile != before.tile:
            self._planned.append(_Planned(stride.tile, stride.duration(command)))
        if isinstance(command.click, WalkTo):
            self.goal = command.click.tile
            self._path.clear()

    def _push_when_stopped(self, direction: Direction) -> None:
        hero, halts = self._hero, self._halts
        if self._planned or not may_step(hero.glide_end, hero.region.calendar.tick):
            return
        self._tapped_push = None
        hero.turn(direction)
        pace = self.stride.run_duration if self._runs_path else self.stride.walk_duration
        if self._contacts.push(direction, duration=pace, is_fresh=True) and self._halts == halts:
            there = hero.ground.exits(hero.tile)[direction]
            self._path = deque([there.tile] if there else [])

    def _count_from_now(self, command: Command) -> None:
        """Takes the cadence from the real glides, when command numbers no longer measure them."""
        tick = self._hero.region.calendar.tick
        end = glide_start(self._hero.glide_end, tick) + sum(each.duration for each in self._planned)
        busy = end - (tick - 1) * SUBTICKS
        self.stride = self.stride._replace(command=command.number - 1, busy=busy, wait=0)
        self._has_walked_path = False
