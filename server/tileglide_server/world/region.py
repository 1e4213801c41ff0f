"""Who is where in one region. Every arrival, move and departure goes through here."""

from collections.abc import Sequence
from typing import Protocol

from tileglide_protocol.grid import Direction, Tile
from tileglide_protocol.records import ClearReason
from tileglide_protocol.steps import SUBTICKS, glide_start
from tileglide_server.world.calendar import Calendar
from tileglide_server.world.entity import TRAIL_STEPS, Entity, Leg, no_trail
from tileglide_server.world.ground import Footing, Ground
from tileglide_server.world.kinds import Kind
from tileglide_server.world.roster import Roster


class Mind(Protocol):
    """Decides what an entity does."""

    def take_turn(self, tick: int) -> None:
        """Called once a tick."""


class Region:
    """Connected maps and all that is on them. Entities do not block each other."""

    def __init__(self, ground: Ground, calendar: Calendar, roster: Roster) -> None:
        self.ground = ground
        self.calendar = calendar
        self.entities: dict[int, Entity] = {}
        self.minds: dict[Entity, Mind] = {}
        self.flights: dict[Entity, Mind] = {}
        """The minds of projectiles, which move after everybody else."""
        self.litter: dict[Entity, None] = {}
        """The items that projectiles have left, oldest first."""
        self._roster = roster
        self._occupants: dict[tuple[int, int, int], tuple[Entity, ...]] = {}

    def at(self, tile: tuple[int, int, int]) -> Sequence[Entity]:
        """The entities that have a part on a tile."""
        return self._occupants.get(tile, ())

    def create(self, kind: Kind, tile: Tile, name: str = "") -> Entity:
        """Puts a new entity on a tile."""
        entity = self._roster.create(kind, self.ground.footing(tile), self.calendar.tick, name)
        self._enter(entity)
        return entity

    def step(self, entity: Entity, direction: Direction, there: Footing, duration: int) -> None:
        """Moves an entity to the next tile. The caller has checked the way, and `may_step`."""
        tick, here = self.calendar.tick, entity.footing
        is_level = here.height == there.height and here.tile.depth == there.tile.depth
        entity.glide_end = end = glide_start(entity.glide_end, tick) + duration
        before = entity.leg if entity.steps_this_tick else None
        entity.leg = Leg(here, there, direction, duration, end, is_level, before)
        entity.steps_this_tick += 1
        entity.newest_in_trail = at = (entity.newest_in_trail + 2) % (2 * TRAIL_STEPS)
        entity.trail[at], entity.trail[at + 1] = tick, here.address
        entity.facing, occupants = direction, self._occupants
        # Most steps are from a tile of its own to an empty one.
        if entity.kind.size == 1 and len(occupants[here.tile]) == 1 and there.tile not in occupants:
            entity.footing, occupants[there.tile] = there, occupants.pop(here.tile)
        else:
            self._vacate(entity)
            entity.footing = there
            self._occupy(entity)

    def teleport(self, entity: Entity, region: "Region", tile: Tile) -> None:
        """Puts an entity on any tile, of this region or another."""
        self._vacate(entity)
        del self.entities[entity.entity_id]
        entity.footing, entity.glide_end = (
            region.ground.footing(tile),
            self.calendar.tick * SUBTICKS,
        )
        entity.leg, entity.trail = None, no_trail()
        entity.steps_this_tick, entity.note().teleported = 0, True
        region._enter(entity)

    def remove(self, entity: Entity, reason: ClearReason) -> None:
        """Takes an entity out, if it is still here. Viewers see the rest of its tick first."""
        if self.entities.get(entity.entity_id) is entity and entity.note().fate is None:
            entity.note().fate = reason
            self._vacate(entity)
            for listing in (self.minds, self.flights, self.litter):
                listing.pop(entity, None)
            if entity.when_gone:
                entity.when_gone()

    def forget_tick(self) -> None:
        """Clears the tick's news, once viewers have had it."""
        gone = []
        for entity in self.entities.values():
            entity.steps_this_tick = 0
            if entity.news is not None:
                if entity.news.fate is not None:
                    gone.append(entity)
                entity.news = None
        for entity in gone:
            self._roster.release(self.entities.pop(entity.entity_id))

    def _enter(self, entity: Entity) -> None:
        self.entities[entity.entity_id] = entity
        self._occupy(entity)

    def _occupy(self, entity: Entity) -> None:
        occupants = self._occupants
        for tile in (entity.footing.tile,) if entity.kind.size == 1 else entity.tiles():
            occupants[tile] = (*occupants[tile], entity) if tile in occupants else (entity,)

    def _vacate(self, entity: Entity) -> None:
        for tile in (entity.footing.tile,) if entity.kind.size == 1 else entity.tiles():
            if len(together := self._occupants.pop(tile)) > 1:
                at = together.index(entity)
                self._occupants[tile] = together[:at] + together[at + 1 :]
