"""Tells a hero which way to go, in the screen's terms. It names the next step of a real path."""

from tileglide_server.rules import Direction, Entity, Hero, Location, World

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
# The passage from each level to the next, and the one back.
_ONWARD = ("village portal", "Iron gate", "King's gate")
_BACK = (None, "cave portal", "To the cave", "To the halls")
# Stairs are named from this many steps away.
_STAIRS_AHEAD = 12


def is_outdoors(hero: Hero) -> bool:
    """Whether a hero is in the village or the meadow."""
    return not _LEVELS[hero.location.map]


class Signpost:
    """Knows the passages between the maps. Within a map, the engine finds the path."""

    def __init__(self, world: World) -> None:
        self._onward = [world.find(name) for name in _ONWARD]
        self._back = {level: world.find(name) for level, name in enumerate(_BACK) if name}
        self._home = world.find("Way home")

    def way(self, hero: Hero, goal: Entity | Location) -> str:
        """Such as `Up and left, by the stairs`."""
        turn, landmark = self.next_turn(hero, goal.location if isinstance(goal, Entity) else goal)
        if not landmark and hero.touches(turn):
            return "You are there"
        path = _path(hero, turn)
        if any(step.tile.depth != hero.tile.depth for step in path[:_STAIRS_AHEAD]):
            landmark = "by the stairs"
        direction = hero.direction_to(path[0] if path else turn)
        return ", ".join(filter(None, (_ON_SCREEN[direction], landmark)))

    def next_turn(self, hero: Hero, goal: Location) -> tuple[Location, str]:
        """Where to head for on this level, and what is there if it is not the goal."""
        level, goal_level = _LEVELS[hero.location.map], _LEVELS[goal.map]
        turn, landmark = goal, ""
        if level < goal_level:
            turn, landmark = self._onward[level], "to the gate" if level else "to the portal"
        elif level > goal_level:
            is_homeward = level == _LEVELS["Lair"] and hero.inventory["War horn"]
            turn, landmark = self._home if is_homeward else self._back[level], "to the way out"
        return hero.location.at(*turn.tile), landmark


def _path(hero: Hero, turn: Location) -> list[Location]:
    """A hero who keeps to its path costs no new search."""
    path, searched_for = hero.data.get("path", ([], None))
    if searched_for != turn or hero.location not in path:
        path = [hero.location, *hero.path_to(turn)]
        hero.data["path"] = path, turn
    ahead: list[Location] = path[path.index(hero.location) + 1 :]
    return ahead
