"""The three records that a busy server is nearly all made of, for many entities at a time.

An entity with one part and no news stays in sight, walks out of it, or walks in. Each shortcut
gives None for an entity that it does not cover, and otherwise what `records.tell` would.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import cast

from tileglide_protocol.records import ClearReason, SubLayer, Traits
from tileglide_protocol.steps import SUBTICKS
from tileglide_protocol.wire import fast
from tileglide_protocol.wire.fast_records import APPEAR, CLEAR, STEP, TRAITS_KEPT
from tileglide_protocol.wire.record_layout import APPEAR_TAG, CLEAR_TAG, DIRECTION_SHIFT, UNDER_WAY
from tileglide_server.disclosure.records import KNOWN_SHIFT, OWN, PART_BITS, PARTS, tell
from tileglide_server.world.entity import Entity

Shortcut = Callable[[list[Entity | None], int], list[bytes | None]]

_ORIGIN_SEEN, _SEEN, _KNOWN = 1, 1 << PART_BITS, 1 << KNOWN_SHIFT


def tell_all(
    ids: list[int], entities: Mapping[int, Entity], glimpse: int, tick: int
) -> tuple[list[bytes], list[int]]:
    """The two answers of `tell`, for each of some entities that have the same glimpse."""
    found, shortcut = list(map(entities.get, ids)), SHORTCUTS.get(glimpse)
    records: list[bytes | None] = shortcut(found, tick) if shortcut else [None] * len(ids)
    parts = [glimpse >> PART_BITS & PARTS] * len(ids)
    for at, record in enumerate(records):
        if record is None:
            records[at], parts[at] = tell(ids[at], found[at], glimpse, tick)
    return cast(list[bytes], records), parts


def _stay(entities: list[Entity | None], tick: int) -> list[bytes | None]:
    records: list[bytes | None] = []
    for each in entities:
        if each is None or each.news is not None or each.steps_this_tick > 1:
            records.append(None)
        elif not each.steps_this_tick:
            records.append(b"")
        elif (leg := each.legs[-1]).is_level:
            pace = UNDER_WAY | leg.direction << DIRECTION_SHIFT | leg.duration
            records.append(STEP.pack(pace, each.entity_id, each.motion_flags))
        else:
            records.append(None)
    return records


def _walk_out(entities: list[Entity | None], tick: int) -> list[bytes | None]:
    reason = int(ClearReason.OUT_OF_SIGHT)
    return [
        None if each is None or each.invisible else CLEAR.pack(CLEAR_TAG, each.entity_id, reason)
        for each in entities
    ]


def _walk_in(under_way: int, entities: list[Entity | None], tick: int) -> list[bytes | None]:
    records: list[bytes | None] = []
    actor, now = SubLayer.ACTOR, tick * SUBTICKS
    for each in entities:
        if (
            each is None
            or each.news is not None
            or each.steps_this_tick != 1
            or each.status
            or each.health < (kind := each.kind).health
            or kind.size > 1
            or kind.sub_layer is not actor
            or not (leg := each.legs[-1]).is_level
        ):
            records.append(None)
            continue
        pace = under_way | leg.direction << DIRECTION_SHIFT | leg.duration
        who, generation, flags = each.entity_id, each.generation, each.motion_flags
        (x, y, depth), height, end = each.footing.tile, each.footing.height, leg.glide_end - now
        fixed = APPEAR.pack(APPEAR_TAG, who, generation, flags, x, y, depth, height, pace, end)
        records.append(fixed + _bare_traits(each.figure, each.name))
    return records


@lru_cache(TRAITS_KEPT)
def _bare_traits(figure: int, name: str) -> bytes:
    return fast.write_traits(Traits(figure, name=name or None))


SHORTCUTS: dict[int, Shortcut] = {
    _KNOWN | _SEEN: _stay,
    _KNOWN | _SEEN | OWN: _stay,
    _KNOWN: _walk_out,
    _SEEN: partial(_walk_in, 0),
    _SEEN | _ORIGIN_SEEN: partial(_walk_in, UNDER_WAY),
}
