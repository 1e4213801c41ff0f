"""What the server will make of the hero's commands, as far as the disclosed tiles tell."""

from functools import cache, lru_cache
from typing import NamedTuple

from tileglide_client.replica import Replica
from tileglide_paths import beside_solid, path_to_click
from tileglide_protocol.commands import MOVEMENT, Command, InputFlag, WalkTo
from tileglide_protocol.grid import DIRECTIONS, Terrain, Tile
from tileglide_protocol.look import Tag
from tileglide_protocol.steps import SUBTICKS, landing, may_step, slide
from tileglide_protocol.stride import Stride, advance

# Tiles to search within a frame. The server searches further, and then the hero waits for it.
_SEARCH_BUDGET = 200
_ROUTES_KEPT = 32
_WARP, _PUSHABLE = int(Terrain.WARP), int(Tag.PUSHABLE)


class Plan(NamedTuple):
    """The hero's movement as of one input tick."""

    stride: Stride
    route: tuple[Tile, ...] = ()  # a clicked path, whole; the stride's tile is on it

    @property
    def next_tile(self) -> Tile | None:
        """Where the clicked path goes on to."""
        route = self.route
        return route[route.index(self.stride.tile) + 1] if self.stride.tile in route[:-1] else None


class Planner:
    """A rollback node, whose state is None until the first MAP."""

    def __init__(self, replica: Replica) -> None:
        self.state: Plan | None = None
        self.input = Command(0)
        self._replica = replica
        self.exits = cache(self._exits)
        self.route = lru_cache(_ROUTES_KEPT)(self._route)

    def rollback_tick(self, delta_us: int, tick: int, is_fresh: bool) -> None:
        """Runs one command."""
        self.state = self.after(self.input)

    def forget_searches(self) -> None:
        """Call it when tiles have changed."""
        self.exits.cache_clear()
        self.route.cache_clear()

    def after(self, command: Command) -> Plan | None:
        """The plan that the next command would make of this one."""
        plan, manifest = self.state, self._replica.manifest
        if plan is None or manifest is None or (command.is_idle and not plan.next_tile):
            return plan
        before, route = plan
        if before.is_frozen or self._awaits_warp(before.tile):
            return Plan(before._replace(command=command.number))
        stride = advance(before, command, self._replica.cells.get, manifest.projection)
        if isinstance(command.click, WalkTo):
            route = self.route(stride.tile, command.click.tile)
        elif command.mask & MOVEMENT:
            route = ()
        plan = Plan(stride, route)

        busy = _busy_at(before, command)
        tile = plan.next_tile
        if busy < 0 and stride.tile == before.tile and tile and tile in self.exits(before.tile):
            pace = stride.run_duration if command.held & InputFlag.RUN else stride.walk_duration
            return Plan(stride._replace(tile=tile, busy=max(busy + pace, 0)), route)
        return plan

    def pushes(self, command: Command) -> bool:
        """Whether the next command leans on something that may give way."""
        plan, manifest, cell_at = self.state, self._replica.manifest, self._replica.cells.get
        direction = command.direction(manifest.projection) if manifest else None
        if plan is None or direction is None or plan.stride.is_frozen:
            return False
        here = plan.stride.tile
        if _busy_at(plan.stride, command) >= 0 or slide(cell_at, here, direction):
            return False
        ahead = here.neighbour(direction)
        entities = self._replica.entities.values()
        is_pushable = any(each.tile == ahead and each.look.tags & _PUSHABLE for each in entities)
        return is_pushable and landing(cell_at, ahead, direction) is not None

    def _awaits_warp(self, tile: Tile) -> bool:
        """Only the server knows where a warp leads."""
        hero = self._replica.hero
        if hero is None:
            return True
        has_stayed = hero.tile == tile and may_step(hero.glide_end, self._replica.tick)
        return self._is_warp(tile) and not has_stayed

    def _route(self, start: Tile, goal: Tile) -> tuple[Tile, ...]:
        """The server's path, with its start. It is empty if that cannot be told in time."""
        is_goal = beside_solid(self._replica.cells.get, goal)
        path = path_to_click(self.exits, self._is_warp, start, goal, _SEARCH_BUDGET, is_goal)
        return (start, *path.tiles) if path.searched < _SEARCH_BUDGET else ()

    def _exits(self, tile: Tile) -> list[Tile]:
        cell_at = self._replica.cells.get
        return [there for way in DIRECTIONS if (there := landing(cell_at, tile, way))]

    def _is_warp(self, tile: Tile) -> bool:
        cell = self._replica.cells.get(tile)
        return bool(cell and cell.terrain & _WARP)


def _busy_at(stride: Stride, command: Command) -> int:
    """The subticks left of a stride's glide on a later command's tick. Below 0, it may step."""
    return max(stride.busy - (command.number - stride.command) * SUBTICKS, -SUBTICKS)
