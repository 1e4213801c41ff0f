"""Ways for an entity to walk by itself: wander, patrol, follow another, or take a path."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from random import Random

from tileglide_paths import find_path
from tileglide_protocol.grid import DIRECTIONS, Terrain, Tile, direction_of
from tileglide_protocol.records import SubLayer
from tileglide_protocol.steps import may_step
from tileglide_server.world.body import Body
from tileglide_server.world.ground import Footing

_LONGEST_STROLL = 5
# Enough to cross a village. A search that fails costs about 10 ms.
PATH_BUDGET = 4000
# Doors open, and warps work, only for heroes.
_OFF_LIMITS = int(Terrain.DOOR | Terrain.WARP)
_ACTOR = SubLayer.ACTOR


def way(body: Body, direction: int, start: Footing | None = None) -> Footing | None:
    """Where an entity's step would land, from where it is or from `start`."""
    ground, here = body.region.ground, start or body.footing
    if body.size == 1:
        there = (here.exits or ground.exits(here.tile))[direction]
        return there if there and not there.terrain & _OFF_LIMITS else None
    # All of its parts share one elevation, so it keeps to level ground.
    (x, y, depth), span = here.tile, range(body.size)
    ways = [ground.exits(Tile(x + dx, y + dy, depth))[direction] for dy in span for dx in span]
    fits = all(
        each
        and (each.height, each.tile.depth) == (here.height, depth)
        and not each.terrain & _OFF_LIMITS
        for each in ways
    )
    return ways[0] if fits else None


def path_for(body: Body, goal: Tile) -> list[Tile]:
    """An entity's way to a tile, or as near to it as it can get."""

    def neighbours(tile: Tile) -> Iterator[Tile]:
        here = body.region.ground.footing(tile)
        return (there.tile for each in DIRECTIONS if (there := way(body, each, here)))

    return list(find_path(neighbours, body.tile, goal, PATH_BUDGET).tiles)


class Walker:
    """What all of them share: as many steps on a tick as the step rule allows."""

    __slots__ = ("_body",)

    def __init__(self, body: Body) -> None:
        self._body = body

    def take_turn(self, tick: int) -> None:
        """Steps for as long as it may, and wants to."""
        while may_step(self._body.glide_end, tick) and self._walk(tick):
            pass

    def _walk(self, tick: int) -> bool:
        """Takes one step, if it wants to and can."""
        raise NotImplementedError

    def _step(self, direction: int, there: Footing) -> None:
        body = self._body
        body.region.step(body, DIRECTIONS[direction], there, body.step_duration)

    def _step_towards(self, goal: Tile, *, jostle: bool) -> bool:
        """Steps nearer, if that takes no detour. Without `jostle`, only to an empty tile."""
        body, here = self._body, self._body.tile
        heading = direction_of(goal.x - here.x, goal.y - here.y)
        for direction in () if heading is None else (heading, (heading - 1) % 8, (heading + 1) % 8):
            there = way(body, direction)
            if there is None or there.tile.distance(goal) > here.distance(goal):
                continue
            actors = (each for each in body.region.at(there.tile) if each.sub_layer is _ACTOR)
            if jostle or all(each is body for each in actors):
                self._step(direction, there)
                return True
        return False


class Wander(Walker):
    """Strolls near a home, with rests between."""

    __slots__ = ("_heading", "_home", "_random", "_range", "_rest", "_rests_until", "_steps_left")

    def __init__(self, body: Body, home: Tile, radius: int, rest: int, random: Random) -> None:
        super().__init__(body)
        self._home, self._rest = home, rest
        self._range = home.x - radius, home.y - radius, home.x + radius, home.y + radius
        # Only its `random()` is promised to give the same numbers on every version of Python.
        self._random = random
        self._heading = self._steps_left = self._rests_until = 0

    def _walk(self, tick: int) -> bool:
        if tick < self._rests_until:
            return False
        if not self._steps_left:
            self._heading = int(self._random.random() * 8)
            self._steps_left = 1 + int(self._random.random() * _LONGEST_STROLL)
        body, heading = self._body, self._heading
        left, top, right, bottom = self._range
        for _ in DIRECTIONS:
            there = way(body, heading)
            if there and left <= there.tile.x <= right and top <= there.tile.y <= bottom:
                body.region.step(body, DIRECTIONS[heading], there, body.step_duration)
                self._heading = heading
                self._steps_left -= 1
                if not self._steps_left and self._rest:
                    self._rests_until = tick + int(self._random.random() * self._rest)
                return True
            heading = (heading + 3) % 8  # visits all eight, without hugging a wall
        return self._step_towards(self._home, jostle=True)


class Patrol(Walker):
    """Walks a loop, whatever happens round it."""

    def __init__(self, body: Body, route: Sequence[Tile]) -> None:
        super().__init__(body)
        self._route = route
        self._corner = 0

    def _walk(self, tick: int) -> bool:
        # Two tries: one finds that the corner is reached, or out of reach, and one sets off again.
        for _ in range(2):
            if self._step_towards(self._route[self._corner], jostle=True):
                return True
            self._corner = (self._corner + 1) % len(self._route)
        return False


class Follow(Walker):
    """Heads straight for another entity, until it is near enough."""

    def __init__(self, body: Body, leader: Body, distance: int) -> None:
        super().__init__(body)
        self._leader, self._distance = leader, distance

    def _walk(self, tick: int) -> bool:
        body, leader = self._body, self._leader
        if leader.is_gone or leader.region is not body.region:
            del body.region.movers[body]
            return False
        is_near = body.gap_to(leader.tile, leader.size) <= self._distance
        return not is_near and self._step_towards(leader.tile, jostle=False)


class Travel(Walker):
    """Walks a path once. If the way has closed, it looks for another to the same end."""

    def __init__(self, body: Body, path: list[Tile], then: Callable[[], object] | None) -> None:
        super().__init__(body)
        self._path, self._then = deque(path), then
        self._has_walked = False

    def _walk(self, tick: int) -> bool:
        body = self._body
        if self._path and not self._way_on():
            self._path = deque(path_for(body, self._path[-1]))
        if self._path and (way_on := self._way_on()):
            self._path.popleft()
            self._has_walked = True
            self._step(*way_on)
            return True
        del body.region.movers[body]
        if self._then:
            self._then()
        if self._has_walked and (successor := body.region.movers.get(body)):
            successor.take_turn(tick)  # or a walk that leads into another would stumble
        return False

    def _way_on(self) -> tuple[int, Footing] | None:
        here, tile = self._body.tile, self._path[0]
        direction = direction_of(tile.x - here.x, tile.y - here.y)
        there = None if direction is None else way(self._body, direction)
        return (direction, there) if there and direction is not None else None
