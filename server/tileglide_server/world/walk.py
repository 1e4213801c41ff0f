"""A hero's steps: those that its commands plan, or those of a clicked path; and its warps."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from tileglide_protocol.commands import MOVEMENT, Command, InputFlag
from tileglide_protocol.grid import Terrain, Tile, direction_of
from tileglide_protocol.records import Status
from tileglide_protocol.steps import SUBTICKS, may_step
from tileglide_protocol.stride import Stride, advance
from tileglide_server.world.entity import Entity
from tileglide_server.world.region import Region

_WALK, _RUN = 2 * SUBTICKS, SUBTICKS
# One step may wait while another glides. Commands that would plan more wait in their own queue.
_MOST_PLANNED = 2
# A key that is held through a warp sets off no other within this distance of the landing.
_LANDING_RADIUS = 3
_WARP = int(Terrain.WARP)


class _Planned(NamedTuple):
    tile: Tile
    duration: int


class Walk:
    """Takes each planned step as soon as the step rule allows."""

    def __init__(self, hero: Entity) -> None:
        self.stride = Stride(0, hero.tile, _WALK, _RUN)
        self.steps = 0
        self.is_warping = False
        """Whether the hero has stepped onto a warp, and takes no more steps until it fires."""
        self._hero = hero
        self._planned: deque[_Planned] = deque()
        self._path: deque[Tile] = deque()
        self._runs_path = False
        self._landing: Tile | None = None

    @property
    def is_full(self) -> bool:
        """Whether the next command must wait."""
        return len(self._planned) >= _MOST_PLANNED

    @property
    def is_over(self) -> bool:
        """Whether no step and no warp is to come."""
        return not (self._planned or self._path or self.is_warping)

    def obey(self, command: Command, region: Region) -> None:
        """Plans the step that a command asks for, if any."""
        hero, ground, before = self._hero, region.ground, self.stride
        projection = ground.plan.manifest.projection
        if command.mask & MOVEMENT:
            self._path.clear()
        if command.pressed & MOVEMENT or command.click:
            self._landing = None
        self._runs_path = bool(command.held & InputFlag.RUN)
        if self.is_warping or not hero.is_standing:
            self.stride = before._replace(command=command.number)
            return
        self.stride = advance(before, command, ground.cell_at, projection)
        direction = command.direction(projection)
        if self.stride.tile != before.tile:
            self._planned.append(_Planned(self.stride.tile, self.stride.duration(command)))
        elif direction is not None and may_step(hero.glide_end, region.calendar.tick):
            hero.turn(direction)

    def follow(self, path: Iterable[Tile]) -> None:
        """Walks a path that starts where the planned steps end."""
        self._path = deque(path)

    def take_step(self, region: Region) -> None:
        """Steps, if a step is waiting and may be taken."""
        hero = self._hero
        if not (self._planned or self._path) or not may_step(hero.glide_end, region.calendar.tick):
            return
        if not self._planned:
            pace = self.stride.run_duration if self._runs_path else self.stride.walk_duration
            self.stride = self.stride._replace(tile=self._path.popleft())
            self._planned.append(_Planned(self.stride.tile, pace))
        (tile, duration), here = self._planned.popleft(), hero.footing
        direction = direction_of(tile.x - here.tile.x, tile.y - here.tile.y)
        assert direction is not None, "each planned step leads on from the last"
        region.step(hero, direction, region.ground.footing(tile), duration)
        self.steps += 1

        if self._landing and tile.distance(self._landing) > _LANDING_RADIUS:
            self._landing = None
        if hero.footing.terrain & _WARP and not (here.terrain & _WARP or self._landing):
            self.halt()
            self.is_warping = True

    def halt(self) -> None:
        """Drops every step that has not been taken."""
        self._planned.clear()
        self._path.clear()
        self.stride = self.stride._replace(tile=self._hero.tile, busy=0, wait=0)

    def land(self) -> None:
        """Starts afresh after a teleport."""
        self.halt()
        self.is_warping, self._landing = False, self._hero.tile

    def pace(self) -> None:
        """Sets the durations of later steps from the hero's condition."""
        status = self._hero.status
        scale = 2 if status & Status.SLOWED else 1
        walk = scale * (_RUN if status & Status.HASTED else _WALK)
        self.stride = self.stride._replace(walk_duration=walk, run_duration=scale * _RUN)
