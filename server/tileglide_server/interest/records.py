"""What a viewer is told of an entity, given how much of it the viewer saw.

An entity's tick is a row of *stops*: where its glide came from, then where each step landed. A
*glimpse* has a bit for each part at each stop that is in a viewer's sight, and bits for the parts
that the viewer knew before. Viewers with the same glimpse get the same bytes, built once.

    bit   24     23..20    19..16  ...   7..4     3..0
          own    known     stop 4        stop 1   stop 0
"""

from functools import lru_cache

from tileglide_protocol.grid import Direction
from tileglide_protocol.records import (
    ANIM_SPEED_UNITS,
    Act,
    Appear,
    Change,
    ClearReason,
    Climb,
    Hit,
    Motion,
    SubLayer,
    Traits,
)
from tileglide_protocol.steps import SUBTICKS
from tileglide_protocol.wire import fast
from tileglide_protocol.wire.codec import encode_record
from tileglide_protocol.wire.fast_records import TRAITS_KEPT
from tileglide_server.world.body import Body, Leg, News
from tileglide_server.world.ground import Footing

PART_BITS = 4
PARTS = 2**PART_BITS - 1
KNOWN_SHIFT = 5 * PART_BITS
OWN = 1 << KNOWN_SHIFT + PART_BITS
GLIMPSE_BITS = OWN.bit_length()
# The bits of an entity that has one part and takes at most one step.
ORIGIN_SEEN, SEEN, KNOWN = 1, 1 << PART_BITS, 1 << KNOWN_SHIFT

# An action's four frames take two ticks, and a projectile's spin one.
_ACTION_ANIM_SPEED = ANIM_SPEED_UNITS // 2
_SPIN_ANIM_SPEED = ANIM_SPEED_UNITS // 2
_MAX_DAMAGE = 0xFFFF
_ANCHOR, _SNAP = int(Motion.CAMERA_ANCHOR), int(Motion.SNAP)
_NO_NEWS = News()
_ACTOR = SubLayer.ACTOR  # an enum's members are slow to look up


def stops(entity: Body, tick: int) -> tuple[Footing | None, ...]:
    """Stop 0 is None for an entity at rest. Without a step on this tick, stop 1 is its tile."""
    if entity.steps_this_tick > 1:
        legs = entity.legs()
        return legs[0].origin, *(leg.destination for leg in legs)
    gliding = entity.glide_end > (tick - 1) * SUBTICKS
    return entity.leg.origin if entity.leg and gliding else None, entity.footing


def tell(entity_id: int, entity: Body | None, glimpse: int, tick: int) -> tuple[bytes, int]:
    """The records for a glimpse, and the parts that its viewer then knows."""
    known, seen = glimpse >> KNOWN_SHIFT & PARTS, glimpse >> PART_BITS & PARTS
    if entity is None or (not seen and known):
        revoked = entity is not None and entity.invisible
        reason = ClearReason.REVOKED if revoked else ClearReason.OUT_OF_SIGHT
        return fast.write_clear(entity_id, reason), 0
    return _tell_in_sight(entity, known, glimpse, tick)


def _tell_in_sight(entity: Body, known: int, glimpse: int, tick: int) -> tuple[bytes, int]:
    news, steps, entity_id = entity.news or _NO_NEWS, entity.steps_this_tick, entity.entity_id
    records = []
    if known and news.teleported:
        records.append(fast.write_clear(entity_id, ClearReason.OUT_OF_SIGHT))
        known = 0
    elif known and news.act:
        records.append(encode_record(Act(entity_id, *news.act, _ACTION_ANIM_SPEED)))
    elif not (known or steps) and news.fate is not None:
        return b"", 0

    # Only one unbroken run of stops is told. If it comes back into sight, the next tick says so.
    seen, changed = known, bool(known and (news.changed or news.turned or news.restyled))
    for leg in entity.legs() if steps else [entity.leg]:
        seen = glimpse >> PART_BITS & PARTS
        if known and not seen:
            return b"".join(records) + fast.write_clear(entity_id, ClearReason.OUT_OF_SIGHT), 0
        if known and steps and leg:
            records.append(_step(entity, leg))
        elif seen and not known:
            records.append(_appear(entity, leg, glimpse, tick))
            known = seen
        glimpse = glimpse & OWN | (glimpse & 2**KNOWN_SHIFT - 1) >> PART_BITS

    if changed or seen != known:
        facing, parts = entity.facing if news.turned else None, seen if seen != known else None
        traits = Traits(None, facing, entity.health_percent, entity.status, parts=parts)
        if news.restyled:
            traits = traits._replace(figure=entity.figure, name=entity.name)
        records.append(encode_record(Change(entity_id, entity.motion_flags, traits)))
    if seen and news.damage:
        records.append(encode_record(Hit(entity_id, min(news.damage, _MAX_DAMAGE))))
    if seen and news.fate is not None:
        return b"".join(records) + fast.write_clear(entity_id, news.fate), 0
    return b"".join(records), seen


def _step(entity: Body, leg: Leg) -> bytes:
    step = entity.entity_id, entity.motion_flags, leg.direction, leg.duration
    if leg.is_level:
        return fast.write_step(*step)
    return encode_record(Climb(*step, leg.destination.tile.depth, leg.destination.height))


def _appear(entity: Body, leg: Leg | None, glimpse: int, tick: int) -> bytes:
    """Shows an entity at the end of a leg, whose two stops are the glimpse's first."""
    flags = entity.motion_flags | (_ANCHOR if glimpse & OWN else 0)
    if entity.news and entity.news.teleported:
        flags |= _SNAP
    identity, parts = (entity.entity_id, entity.generation), glimpse >> PART_BITS & PARTS
    if leg is None or leg.glide_end <= (tick - 1) * SUBTICKS:
        here, traits = entity.footing, _traits(entity, None, parts)
        appear = Appear(*identity, flags, here.tile, here.height, entity.facing, traits=traits)
        return fast.write_appear(appear)

    turned = leg is entity.leg and entity.facing is not leg.direction
    appear = Appear(
        *identity,
        flags,
        leg.destination.tile,
        leg.destination.height,
        leg.direction,
        leg.duration,
        leg.glide_end - tick * SUBTICKS,
        bool(glimpse & PARTS) and leg.is_level,
        _traits(entity, entity.facing if turned else None, parts),
    )
    return fast.write_appear(appear)


def plain_traits(entity: Body) -> bytes:
    """The traits of an appearance, for an entity of one part that faces the way it goes."""
    if entity.status or entity.health < entity.max_health or entity.sub_layer is not _ACTOR:
        return fast.write_traits(_traits(entity, None, 1))
    return _bare_traits(entity.figure, entity.name)


@lru_cache(TRAITS_KEPT)
def _bare_traits(figure: int, name: str) -> bytes:
    return fast.write_traits(Traits(figure, name=name or None))


def _traits(entity: Body, facing: Direction | None, parts: int) -> Traits:
    """Those that are not at their defaults."""
    return Traits(
        entity.figure,
        facing,
        entity.health_percent if entity.health < entity.max_health else None,
        entity.status or None,
        _SPIN_ANIM_SPEED if entity.sub_layer is SubLayer.FLYING else None,
        None if entity.sub_layer is SubLayer.ACTOR else entity.sub_layer,
        entity.size if entity.size > 1 else None,
        parts if parts > 1 else None,
        entity.name or None,
    )
