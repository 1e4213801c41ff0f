"""Who is where in one region. Every arrival, move and departure goes through here."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple, Protocol

from tileglide_protocol.extensions import SoundCue, Speech
from tileglide_protocol.grid import Direction, Tile
from tileglide_protocol.records import ClearReason, SubLayer
from tileglide_protocol.steps import SUBTICKS, glide_start
from tileglide_server.world.body import TRAIL_STEPS, Body, Leg, no_trail
from tileglide_server.world.calendar import Calendar
from tileglide_server.world.ground import Footing, Ground
from tileglide_server.world.triggers import Triggers

_GENERATIONS = 2**16


class Mover(Protocol):
    """Takes an entity's steps for it."""

    def take_turn(self, tick: int) -> None:
        """Called once a tick."""


class PlacedCue(NamedTuple):
    """Speech or a sound, for those who can see where it comes from."""

    source: Body | Tile
    cue: Speech | SoundCue


class IdPool:
    """IDs are used again, which keeps them small. The generation tells their holders apart."""

    def __init__(self) -> None:
        self._free: deque[tuple[int, int]] = deque()
        self._issued = 0

    def take(self) -> tuple[int, int]:
        """An ID and its generation."""
        if self._free:
            return self._free.popleft()
        self._issued += 1
        return self._issued, 0

    def release(self, body: Body) -> None:
        """Frees an entity's ID, once every viewer has been told that it is gone."""
        self._free.append((body.entity_id, (body.generation + 1) % _GENERATIONS))


class Region:
    """One copy of some connected maps, and all that is on them."""

    def __init__(self, index: int, ground: Ground, calendar: Calendar, ids: IdPool) -> None:
        self.index = index
        """Which of the plan's regions it is a copy of."""
        self.ground = ground
        self.calendar = calendar
        self.asleep = False
        """If so, nothing in it moves by itself and its entities' timers wait."""
        self.entities: dict[int, Body] = {}
        self.movers: dict[Body, Mover] = {}
        self.flights: dict[Body, Mover] = {}
        """The movers of projectiles, which go after everybody else."""
        self.tile_triggers: dict[Tile, list[Triggers]] = {}
        self.cues: list[PlacedCue] = []
        """Those of this tick."""
        self._ids = ids
        self._occupants: dict[tuple[int, int, int], tuple[Body, ...]] = {}

    def at(self, tile: tuple[int, int, int]) -> Sequence[Body]:
        """The entities that have a part on a tile."""
        return self._occupants.get(tile, ())

    def around(self, tile: Tile, radius: int) -> Iterator[Body]:
        """The entities that have a part within a square at a tile's depth, each once."""
        x, y, depth = tile
        if (2 * radius + 1) ** 2 < len(self._occupants):
            span = range(-radius, radius + 1)
            groups = (self.at((x + dx, y + dy, depth)) for dx, dy in product(span, span))
        else:
            groups = (
                bodies
                for (left, top, level), bodies in self._occupants.items()
                if level == depth and abs(left - x) <= radius and abs(top - y) <= radius
            )
        return iter({body: None for bodies in groups for body in bodies})

    def triggers_at(self, tile: Tile) -> list[Triggers]:
        """Those of the visible entities on a tile, then the tile's own."""
        bodies = [each.triggers for each in self.at(tile) if each.triggers and not each.invisible]
        return bodies + self.tile_triggers.get(tile, [])

    def create(
        self, figure: int, tile: Tile, size: int = 1, sub_layer: SubLayer = SubLayer.ACTOR
    ) -> Body:
        """Puts a new entity on a tile. It may step from the next tick."""
        footing, now = self.ground.footing(tile), self.calendar.tick * SUBTICKS
        body = Body(*self._ids.take(), self, footing, now, figure, size=size, sub_layer=sub_layer)
        self._enter(body)
        return body

    def step(self, body: Body, direction: Direction, there: Footing, duration: int) -> None:
        """Moves an entity to the next tile. The caller has checked the way, and `may_step`."""
        tick, here = self.calendar.tick, body.footing
        is_level = here.height == there.height and here.tile.depth == there.tile.depth
        body.glide_end = end = glide_start(body.glide_end, tick) + duration
        before = body.leg if body.steps_this_tick else None
        body.leg = Leg(here, there, direction, duration, end, is_level, before)
        body.steps_this_tick += 1
        body.newest_in_trail = at = (body.newest_in_trail + 2) % (2 * TRAIL_STEPS)
        body.trail[at], body.trail[at + 1] = tick, here.address
        body.facing = direction
        if body.size > 1 or body.blocks:
            self._vacate(body)
            body.footing = there
            self._occupy(body)
            return
        # The same for one tile, in two lookups if it leaves nobody and meets nobody.
        body.footing, occupants = there, self._occupants
        if len(group := occupants.pop(here.tile)) > 1:
            at = group.index(body)
            occupants[here.tile], group = group[:at] + group[at + 1 :], (body,)
        if (others := occupants.setdefault(there.tile, group)) is not group:
            occupants[there.tile] = others + group

    def teleport(self, body: Body, region: "Region", tile: Tile) -> None:
        """Puts an entity on any tile, of this region or another. It stops whatever moved it."""
        self._vacate(body)
        del self.entities[body.entity_id]
        self.movers.pop(body, None)
        self.flights.pop(body, None)
        body.region, body.footing = region, region.ground.footing(tile)
        body.glide_end = self.calendar.tick * SUBTICKS
        body.leg, body.trail = None, no_trail()
        body.steps_this_tick, body.note().teleported = 0, True
        region._enter(body)

    def set_blocks(self, body: Body, blocks: bool) -> None:
        """Makes an entity block the tiles that it stands on, or stop doing so."""
        self._vacate(body)
        body.blocks = blocks
        self._occupy(body)

    def remove(self, body: Body, reason: ClearReason) -> None:
        """Takes an entity out, if it is still here. Viewers see the rest of its tick first."""
        if body.is_gone:
            return
        body.is_gone, body.note().fate = True, reason
        self._vacate(body)
        self.movers.pop(body, None)
        self.flights.pop(body, None)
        for event in body.when_gone:
            event()

    def forget_tick(self) -> None:
        """Clears the tick's news, once viewers have had it."""
        gone = []
        for body in self.entities.values():
            body.steps_this_tick = 0
            if body.news is not None:
                if body.is_gone:
                    gone.append(body)
                body.news = None
        for body in gone:
            self._ids.release(self.entities.pop(body.entity_id))
        self.cues.clear()

    def _enter(self, body: Body) -> None:
        self.entities[body.entity_id] = body
        self._occupy(body)

    def _occupy(self, body: Body) -> None:
        occupants = self._occupants
        for tile in (body.footing.tile,) if body.size == 1 else body.tiles():
            occupants[tile] = (*occupants[tile], body) if tile in occupants else (body,)
            if body.blocks:
                self.ground.add_blockers(tile, 1)

    def _vacate(self, body: Body) -> None:
        for tile in (body.footing.tile,) if body.size == 1 else body.tiles():
            if len(together := self._occupants.pop(tile)) > 1:
                at = together.index(body)
                self._occupants[tile] = together[:at] + together[at + 1 :]
            if body.blocks:
                self.ground.add_blockers(tile, -1)
