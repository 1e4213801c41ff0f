"""Ways for an entity to walk by itself: wander, patrol, follow another, or travel to a tile."""

import math
from collections.abc import Callable, Sequence
from random import Random

from tileglide_protocol.grid import DIRECTIONS, Tile, direction_of
from tileglide_protocol.look import SubLayer
from tileglide_protocol.steps import SUBTICKS, may_step, walkable
from tileglide_server.world.ground import Footing
from tileglide_server.world.region import Body
from tileglide_server.world.routes import TRAVEL_LIMIT, Goal, Route, path_to, way

__all__ = ["Follow", "Patrol", "Travel", "Wander", "path_to", "way"]

_LONGEST_STROLL = 5
# Tiles to search: enough to go round a few houses.
_DETOUR_LIMIT = 800
# A walker that has found no way looks again no more often than this.
_RETRY_TICKS = 4
# Ten seconds: how long a walker waits for a way that it has never seen open.
_PATIENCE_TICKS = 80
# A path is still worth walking while its goal has moved no further than this.
_DRIFT = 2
# A follower on a path waits this long behind another, and then passes through it.
_QUEUE_TICKS = 4
_ACTOR = SubLayer.ACTOR


class Walker:
    """The steps that every mover can take."""

    __slots__ = ("_body",)

    def __init__(self, body: Body) -> None:
        self._body = body

    def _step(self, direction: int, there: Footing) -> None:
        body = self._body
        body.region.step(body, DIRECTIONS[direction], there, body.step_duration)

    def _step_towards(self, goal: Tile, *, jostle: bool, sidestep: bool = True) -> bool:
        """Steps nearer, or with `sidestep` no further. Without `jostle`, only to an empty tile."""
        body, here = self._body, self._body.tile
        heading = direction_of(goal.x - here.x, goal.y - here.y)
        furthest = here.distance(goal) - (not sidestep)
        for direction in () if heading is None else (heading, (heading - 1) % 8, (heading + 1) % 8):
            there = way(body, direction)
            if there and there.tile.distance(goal) <= furthest and (jostle or self._is_free(there)):
                self._step(direction, there)
                return True
        return False

    def _is_free(self, there: Footing) -> bool:
        others = self._body.region.occupants.get(there.tile, ())
        return not any(each.sub_layer is _ACTOR and each is not self._body for each in others)


class Wander(Walker):
    """Strolls near a home, with rests between."""

    __slots__ = ("_heading", "_home", "_random", "_range", "_rest", "_rests_until", "_steps_left")

    def __init__(self, body: Body, home: Tile, radius: int, rest: int, random: Random) -> None:
        super().__init__(body)
        self._home, self._rest = home, rest
        self._range = home.x - radius, home.y - radius, home.x + radius, home.y + radius
        # Only its `random()` is promised to give the same numbers on every version of Python.
        self._random = random.random
        self._heading = self._steps_left = self._rests_until = 0

    def take_turn(self, tick: int) -> None:
        """Steps for as long as it may. Most of a crowd only wanders, so this makes few calls."""
        body, now = self._body, tick * SUBTICKS
        while body.glide_end < now and tick >= self._rests_until:
            if not self._steps_left:
                self._heading = int(self._random() * 8)
                self._steps_left = 1 + int(self._random() * _LONGEST_STROLL)
            heading, (left, top, right, bottom) = self._heading, self._range
            exits = body.footing.exits if body.size == 1 else ()
            for _ in DIRECTIONS:
                there = exits[heading] if exits else way(body, heading)
                if there and not there.terrain & body.off_limits:
                    x, y, _depth = there.tile
                    if left <= x <= right and top <= y <= bottom:
                        break
                heading = (heading + 3) % 8  # visits all eight, without hugging a wall
            else:
                if self._step_towards(self._home, jostle=True):
                    continue
                return
            body.region.step(body, DIRECTIONS[heading], there, body.step_duration)
            self._heading = heading
            self._steps_left -= 1
            if not self._steps_left and self._rest:
                self._rests_until = tick + int(self._random() * self._rest)


class Pathfinder(Walker):
    """A walker that can go round things.

    A game may give a creature the same order on every tick, so each takes over the route of the
    mover that it replaces.
    """

    def __init__(self, body: Body) -> None:
        super().__init__(body)
        before = body.region.movers.get(body)
        self._route: Route = before._route if isinstance(before, Pathfinder) else Route(body)

    def take_turn(self, tick: int) -> None:
        """Steps for as long as it may, and wants to."""
        while may_step(self._body.glide_end, tick) and self._walk(tick):
            pass

    def _walk(self, tick: int) -> bool:
        """Takes one step, if it wants to and can."""
        raise NotImplementedError

    def _keep_route_if_near(self, tile: Tile) -> None:
        goal = self._route.wanted or self._route.goal
        if goal and goal.tile.distance(tile) > _DRIFT + len(self._route.tiles):
            self._route.drop()

    def _step_on_route(self) -> bool:
        if step := self._route.next_step():
            self._route.tiles.popleft()
            self._step(*step)
        return step is not None

    def _look_again(self, goal: Goal, limit: int, tick: int) -> None:
        """Asks for a path, unless it has just done so, or the answer would be the same."""
        route = self._route
        is_known = route.goal == goal and route.openings == self._body.ground.openings
        if not is_known and tick >= route.asked_on + _RETRY_TICKS:
            route.ask(goal, limit, tick)


class Patrol(Pathfinder):
    """Walks a loop in straight lines. It goes round what a game puts in its way, or waits."""

    def __init__(self, body: Body, corners: Sequence[Tile]) -> None:
        super().__init__(body)
        self._route.drop()
        self._corners, self._corner = corners, 0
        self._waits_until: int | None = None

    def _walk(self, tick: int) -> bool:
        # Two tries: one finds that the corner is reached, or out of reach, and one sets off again.
        for _ in range(2):
            corner, route = self._corners[self._corner], self._route
            if route.is_complete and self._step_on_route():
                self._waits_until = None
                return True
            if self._is_barred(corner):
                self._waits_until = self._waits_until or tick + _PATIENCE_TICKS
                if tick < self._waits_until:
                    self._look_again(Goal(corner), _DETOUR_LIMIT, tick)
                    return route.is_complete and self._step_on_route()
            elif self._step_towards(corner, jostle=True):
                self._waits_until = None
                return True
            self._corner, self._waits_until = (self._corner + 1) % len(self._corners), None
            route.drop()
        return False

    def _is_barred(self, corner: Tile) -> bool:
        """Whether a tile that has been closed in play keeps it from an open corner."""
        body, closed = self._body, self._body.ground.closed
        if not closed or corner in closed:
            return False
        heading = direction_of(corner.x - body.tile.x, corner.y - body.tile.y)
        if heading is None or way(body, heading):
            return False
        ahead = ((heading + turn) % 8 for turn in (0, -1, 1))
        return any(part.neighbour(each) in closed for each in ahead for part in body.tiles())


class Follow(Pathfinder):
    """Heads straight for another entity until it is near enough, and round whatever is between."""

    def __init__(self, body: Body, leader: Body, distance: int) -> None:
        super().__init__(body)
        self._leader, self._distance = leader, distance
        self._keep_route_if_near(leader.tile)

    def _walk(self, tick: int) -> bool:
        body, leader, route = self._body, self._leader, self._route
        if leader.is_gone or leader.region is not body.region:
            del body.region.movers[body]
            return False
        goal = Goal(leader.tile, leader.size, self._distance)
        if goal.is_met_by(body):
            route.drop()
            return False
        if not route.tiles and not route.is_searching:
            if self._is_way_open():
                route.drop()
                return self._step_towards(leader.tile, jostle=False)
            self._look_again(goal, _DETOUR_LIMIT, tick)
        elif route.goal and route.goal.tile.distance(leader.tile) > _DRIFT:
            self._look_again(goal, _DETOUR_LIMIT, tick)
        step = route.next_step()
        has_queued = may_step(body.glide_end, tick - _QUEUE_TICKS)
        return bool(step and (has_queued or self._is_free(step[1]))) and self._step_on_route()

    def _is_way_open(self) -> bool:
        """Whether the ground lets it step straight at the leader."""
        here, goal = self._body.tile, self._leader.tile
        heading = direction_of(goal.x - here.x, goal.y - here.y)
        return heading is not None and here.depth == goal.depth and bool(way(self._body, heading))


class Travel(Pathfinder):
    """Walks to a tile, or as near as it can get, and then calls `then`.

    If its way closes it goes round, or else waits for as long as that takes.
    """

    def __init__(self, body: Body, tile: Tile, then: Callable[[], object] | None) -> None:
        super().__init__(body)
        self._tile, self._then = tile, then
        self._keep_route_if_near(tile)
        self._has_walked = False
        self._waits_until: float | None = None

    def _walk(self, tick: int) -> bool:
        body, route, goal = self._body, self._route, self._goal()
        route.next_step()  # which forgets a path that has closed
        if route.goal != goal:
            route.ask(goal, TRAVEL_LIMIT, tick)
        elif not route.is_complete:
            self._look_again(goal, TRAVEL_LIMIT, tick)
        if route.goal == goal and route.is_complete:
            self._waits_until = math.inf
        if self._step_on_route():
            self._has_walked = True
            return True
        if route.wanted or route.is_searching or route.goal != goal:
            # Until its search has its turn, the straight line is the best guess.
            is_guessing = route.goal is None and not route.is_searching
            return is_guessing and self._step_towards(self._tile, jostle=True, sidestep=False)
        if self._waits_until is None:
            self._waits_until = tick + _PATIENCE_TICKS * route.is_barred
        if route.is_complete or tick >= self._waits_until:
            del body.region.movers[body]
            if self._then:
                self._then()
            if self._has_walked and (successor := body.region.movers.get(body)):
                successor.take_turn(tick)  # or a walk that leads into another would stumble
        return False

    def _goal(self) -> Goal:
        """The tile itself or, while nobody can stand on that, any beside it."""
        cell = self._body.ground.cell_at(self._tile)
        return Goal(self._tile, distance=0 if cell and walkable(cell) else 1)
