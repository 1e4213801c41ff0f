"""Tells a hero which way to go, in the screen's terms: through doors, stairs and gates."""

from tileglide_server.rules import Direction, Entity, Hero, Location, Placement, Tile, World

_ON_SCREEN = {
    Direction.EAST: "Down and right",
    Direction.SOUTH_EAST: "Straight down",
    Direction.SOUTH: "Down and left",
    Direction.SOUTH_WEST: "To the left",
    Direction.WEST: "Up and left",
    Direction.NORTH_WEST: "Straight up",
    Direction.NORTH: "Up and right",
    Direction.NORTH_EAST: "To the right",
}
# How far underground each map lies.
_LEVELS = {"Village": 0, "Meadow": 0, "Cave": 1, "Halls": 2, "Lair": 3}


def is_outdoors(hero: Hero) -> bool:
    """Whether it is in the village or the meadow."""
    return not _LEVELS[hero.location.map]


class Signpost:
    """It knows the maps' few narrow ways. Between them the ground is open."""

    def __init__(self, world: World) -> None:
        self._tower, self._door = world.find("tower"), world.find("tower door")
        self._stairs = world.find("stairs 1"), world.find("stairs 2")
        self._ramp = world.find("portal ramp")
        self._onward = {1: world.find("Iron gate"), 2: world.find("King's gate")}
        self._back = {1: world.find("cave portal"), 2: world.find("To the cave")}
        self._back[3] = world.find("To the halls")
        self._home = world.find("Way home")

    def way(self, hero: Hero, goal: Entity | Location) -> str:
        """Such as `Up and left, by the stairs`."""
        there = goal.location if isinstance(goal, Entity) else goal
        turn, landmark = self.next_turn(hero, there)
        if hero.distance(turn) <= (0 if landmark else 1):
            return "You are there"
        return ", ".join(filter(None, (_ON_SCREEN[hero.direction_to(turn)], landmark)))

    def next_turn(self, hero: Hero, goal: Location) -> tuple[Location, str]:
        """Where to head for now, and what is there if it is not the goal."""
        level, goal_level = _LEVELS[hero.location.map], _LEVELS[goal.map]
        if level and level < goal_level:
            return self._onward[level], "to the gate"
        if level > goal_level:
            is_homeward = level == _LEVELS["Lair"] and hero.inventory["War horn"]
            return self._home if is_homeward else self._back[level], "to the way out"
        if level:
            return goal, ""
        here, depth = hero.tile, 0 if goal_level else goal.tile.depth
        if _holds(self._tower, here) and (turn := self._by_stairs(hero, depth)):
            return turn, "by the stairs"
        ends_in_tower = not goal_level and _holds(self._tower, goal.tile)
        if ends_in_tower != _holds(self._tower, here):
            return _along(self._door, hero, is_forward=ends_in_tower), "to the tower's door"
        if goal_level:
            return _along(self._ramp, hero, is_forward=True), "by the ramp to the portal"
        return goal, ""

    def _by_stairs(self, hero: Hero, depth: int) -> Location | None:
        """The end of a flight to make for, if any. A flight's steps count as the floor below it."""
        here, storey = hero.tile, hero.tile.depth
        for floor, flight in enumerate(self._stairs):
            (foot_x, foot_y, _), (head_x, head_y, _) = flight.route
            foot, head = flight.at(foot_x, foot_y, floor), flight.at(head_x, head_y, floor + 1)
            is_in_line = _holds(flight, here)
            if storey == floor < depth:
                if not (is_in_line and here.depth == floor and here.x == head_x + 1):
                    return head if is_in_line else foot
                storey += 1  # the top step is as good as the floor above
            elif here.depth == floor and is_in_line and head_x < here.x < foot_x:
                return foot
        if here.depth > depth:
            flight = self._stairs[here.depth - 1]
            is_at_head = _holds(flight, here) and here.x == flight.route[1].x
            x, y, _ = flight.route[not is_at_head]
            return flight.at(x, y, here.depth - is_at_head)
        return None


def _holds(corners: Placement, tile: Tile) -> bool:
    xs, ys = ([corner[axis] for corner in corners.route] for axis in (0, 1))
    return min(xs) <= tile.x <= max(xs) and min(ys) <= tile.y <= max(ys)


def _along(way: Placement, hero: Hero, *, is_forward: bool) -> Location:
    """Its near end, or its far end once the hero is on it."""
    x, y, _ = way.route[_holds(way, hero.tile) == is_forward]
    return hero.location.at(x, y)
