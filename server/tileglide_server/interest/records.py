"""The records that bring a viewer's copy of one entity up to date.

An entity's tick is a row of *stops*: where its glide came from, then where each step landed. Its
*visibility* to a viewer has a bit for each of its parts that is in sight at each stop, and for each
that the viewer already knows. Viewers with the same visibility are sent the same bytes.

    bit   24     23..20    19..16  ...   7..4     3..0
          own    known     stop 4        stop 1   stop 0
"""

from functools import lru_cache

from tileglide_protocol.grid import Direction
from tileglide_protocol.records import (
    ANIM_SPEED_UNITS,
    FULL_HEALTH,
    Act,
    Change,
    ClearReason,
    Climb,
    Hit,
    Motion,
    SubLayer,
    Traits,
)
from tileglide_protocol.steps import SUBTICKS
from tileglide_protocol.wire.codec import encode_record
from tileglide_protocol.wire.record_layout import TRAITS_KEPT
from tileglide_protocol.wire.trusted import write_appear, write_clear, write_step
from tileglide_server.world.body import Body, Leg, News
from tileglide_server.world.ground import Footing

PART_BITS = 4
PARTS = 2**PART_BITS - 1
KNOWN_SHIFT = 5 * PART_BITS
OWN = 1 << KNOWN_SHIFT + PART_BITS
VISIBILITY_BITS = OWN.bit_length()
# The bits of an entity that has one part and takes at most one step.
ORIGIN_SEEN, SEEN, KNOWN = 1, 1 << PART_BITS, 1 << KNOWN_SHIFT

# An action's four frames take two ticks, and a projectile's spin one.
_ACTION_ANIM_SPEED = ANIM_SPEED_UNITS // 2
_SPIN_ANIM_SPEED = ANIM_SPEED_UNITS // 2
_MAX_DAMAGE = 0xFFFF
_NO_NEWS = News()
# An enum's members are slow to look up.
_ANCHOR, _SNAP = int(Motion.CAMERA_ANCHOR), int(Motion.SNAP)
_OUT_OF_SIGHT, _REVOKED = ClearReason.OUT_OF_SIGHT, ClearReason.REVOKED


def stops(body: Body, tick: int) -> tuple[Footing | None, ...]:
    """Stop 0 is None for an entity at rest. Without a step on this tick, stop 1 is its tile."""
    if body.steps_this_tick > 1:
        legs = body.legs()
        return legs[0].origin, *(leg.destination for leg in legs)
    gliding = body.glide_end > (tick - 1) * SUBTICKS
    return body.leg.origin if body.leg and gliding else None, body.footing


def records_for(entity_id: int, body: Body | None, visibility: int, tick: int) -> tuple[bytes, int]:
    """The records for a visibility, and the parts that a viewer knows after them."""
    known, seen = visibility >> KNOWN_SHIFT & PARTS, visibility >> PART_BITS & PARTS
    if body is None or (known and not seen):
        reason = _REVOKED if body is not None and body.invisible else _OUT_OF_SIGHT
        return write_clear((entity_id, reason)), 0
    if seen and not known and body.news is None and body.steps_this_tick < 2:
        return _appear(body, body.leg, visibility, tick), seen  # the usual case of the rest
    return _follow(body, known, visibility, tick)


def step_record(body: Body, leg: Leg) -> bytes:
    """A step, or a climb."""
    step = body.entity_id, body.motion_flags, leg.direction, leg.duration
    if leg.is_level:
        return write_step(step)
    return encode_record(Climb(*step, leg.destination.tile.depth, leg.destination.height))


def _follow(body: Body, known: int, visibility: int, tick: int) -> tuple[bytes, int]:
    """Follows an entity from stop to stop, then adds its news."""
    news, steps, entity_id = body.news or _NO_NEWS, body.steps_this_tick, body.entity_id
    records = b""
    if known and news.teleported:
        records, known = write_clear((entity_id, _OUT_OF_SIGHT)), 0
    elif known and news.act:
        records = encode_record(Act(entity_id, *news.act, _ACTION_ANIM_SPEED))
    elif not (known or steps) and news.fate is not None:
        return b"", 0  # It is gone before this viewer could have drawn it.

    # Only one unbroken run of stops is sent. If it comes back into sight, the next tick says so.
    seen, changed = known, bool(known and (news.changed or news.turned or news.restyled))
    for leg in body.legs() if steps else [body.leg]:
        seen = visibility >> PART_BITS & PARTS
        if known and not seen:
            return records + write_clear((entity_id, _OUT_OF_SIGHT)), 0
        if known and steps and leg:
            records += step_record(body, leg)
        elif seen and not known:
            records += _appear(body, leg, visibility, tick)
            known = seen
        visibility = visibility & OWN | (visibility & KNOWN - 1) >> PART_BITS

    if changed or seen != known:
        records += _change(body, news, seen if seen != known else None)
    if seen and news.damage:
        records += encode_record(Hit(entity_id, min(news.damage, _MAX_DAMAGE)))
    if seen and news.fate is not None:
        return records + write_clear((entity_id, news.fate)), 0
    return records, seen


def _change(body: Body, news: News, parts: int | None) -> bytes:
    facing = body.facing if news.turned else None
    figure, name = (body.figure, body.name) if news.restyled else (None, None)
    traits = Traits(figure, facing, body.health_percent, body.status, parts=parts, name=name)
    return encode_record(Change(body.entity_id, body.motion_flags, traits))


def _appear(body: Body, leg: Leg | None, visibility: int, tick: int) -> bytes:
    """Shows an entity at the end of a leg, whose two stops are the visibility's first."""
    flags, now = body.motion_flags, tick * SUBTICKS
    if visibility & OWN:
        flags |= _ANCHOR
    if body.news and body.news.teleported:
        flags |= _SNAP
    if leg is None or leg.glide_end <= now - SUBTICKS:
        here, facing = body.footing, None
        glide = body.facing, 0, -SUBTICKS, False
    else:
        here = leg.destination
        facing = body.facing if leg is body.leg and body.facing is not leg.direction else None
        under_way = leg.is_level and visibility & PARTS != 0
        glide = leg.direction, leg.duration, leg.glide_end - now, under_way
    look = body.figure, facing, body.health_percent, body.status, body.sub_layer, body.size
    traits = _traits(look, visibility >> PART_BITS & PARTS, body.name)
    return write_appear(
        (body.entity_id, body.generation, flags, here.tile, here.height, *glide, traits)
    )


@lru_cache(TRAITS_KEPT)
def _traits(
    look: tuple[int, Direction | None, int, int, SubLayer, int], parts: int, name: str
) -> Traits:
    """Those that are not at their defaults."""
    figure, facing, health, status, sub_layer, size = look
    return Traits(
        figure,
        facing,
        None if health == FULL_HEALTH else health,
        status or None,
        _SPIN_ANIM_SPEED if sub_layer is SubLayer.FLYING else None,
        None if sub_layer is SubLayer.ACTOR else sub_layer,
        size if size > 1 else None,
        parts if parts > 1 else None,
        name or None,
    )
