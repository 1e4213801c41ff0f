"""What entity records mean: each turns an entity's state into its next, or is contradictory."""

from functools import lru_cache
from typing import NamedTuple

from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.grid import OFFSETS, Direction, Tile
from tileglide_protocol.look import DEFAULT_LOOK, Look
from tileglide_protocol.manifest import Manifest
from tileglide_protocol.records import Act, Appear, Change, Climb, Motion, Record, Step
from tileglide_protocol.steps import SUBTICKS, glide_start, may_step

_ANCHOR = int(Motion.CAMERA_ANCHOR)
# Most entities look like others, and can share one value.
_with_traits = lru_cache(4096)(Look.with_traits)


class Entity(NamedTuple):
    """A disclosed entity, as of the newest tick committed."""

    entity_id: int
    generation: int
    motion_flags: int
    tile: Tile
    height: int
    facing: Direction
    glide_end: int  # in subticks of the unwrapped tick
    look: Look

    @property
    def is_hero(self) -> bool:
        """Whether it is this viewer's own."""
        return bool(self.motion_flags & _ANCHOR)


def after(record: Record, entity: Entity | None, tick: int, manifest: Manifest) -> Entity:
    """An entity's state after a record. After `Clear`, that is the state in which it left."""
    if entity is None:
        if not isinstance(record, Appear):
            raise _contradiction(record, "entity_id", f"{record.entity_id} is not disclosed")
        return _appeared(record, tick, manifest)
    if isinstance(record, Step | Climb):
        return _stepped(record, entity, tick, manifest)
    if isinstance(record, Appear):
        raise _contradiction(record, "entity_id", f"{record.entity_id} is already disclosed")
    if isinstance(record, Change):
        return entity._replace(
            motion_flags=record.motion_flags | entity.motion_flags & _ANCHOR,
            facing=record.traits.get("facing", entity.facing),
            look=_checked_look(record, entity.look, manifest),
        )
    return entity._replace(facing=record.facing) if isinstance(record, Act) else entity


def _appeared(record: Appear, tick: int, manifest: Manifest) -> Entity:
    if not manifest.bounds.holds(record.tile.x, record.tile.y):
        raise _contradiction(record, "tile", "it lies outside the region")
    return Entity(
        record.entity_id,
        record.generation,
        record.motion_flags,
        record.tile,
        record.height,
        record.traits.get("facing", record.direction),
        tick * SUBTICKS + record.glide_end,
        _checked_look(record, DEFAULT_LOOK, manifest),
    )


def _stepped(record: Step | Climb, entity: Entity, tick: int, manifest: Manifest) -> Entity:
    entity_id, generation, flags, (x, y, depth), height, _, glide_end, look = entity
    if not may_step(glide_end, tick):
        raise _contradiction(record, "pace", f"the last glide of {entity_id} has not ended")
    dx, dy = OFFSETS[record.direction]
    if not manifest.bounds.holds(x + dx, y + dy):
        raise _contradiction(record, "pace", "it leaves the region")
    if isinstance(record, Climb):
        depth, height = record.depth, record.height
    flags = record.motion_flags | flags & _ANCHOR
    glide_end = glide_start(glide_end, tick) + record.duration
    tile = Tile(x + dx, y + dy, depth)
    return Entity(entity_id, generation, flags, tile, height, record.direction, glide_end, look)


def _checked_look(record: Appear | Change, before: Look, manifest: Manifest) -> Look:
    look = _with_traits(before, record.traits)
    if look.figure >= len(manifest.figures):
        raise _contradiction(record, "traits.figure", f"{look.figure} is not in the manifest")
    if look.layers and max(look.layers) >= len(manifest.figures):
        raise _contradiction(record, "traits.layers", "a figure is not in the manifest")
    if look.parts >> look.size * look.size:
        raise _contradiction(record, "traits.parts", "it has more parts than its size allows")
    return look


def _contradiction(record: Record, field: str, reason: str) -> ProtocolError:
    return ProtocolError(f"entities.{type(record).__name__.lower()}.{field}", reason)
