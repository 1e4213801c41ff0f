"""The records that bring a viewer's copy of one entity up to date.

An entity's tick is a row of *stops*: where its glide came from, then where each step landed. Its
*visibility* to a viewer has a bit for each of its parts that is in sight at each stop, and for each
that the viewer already knows. Viewers with the same visibility are sent the same bytes.

    bit   24     23..20    19..16  ...   7..4     3..0
          own    known     stop 4        stop 1   stop 0
"""

from functools import lru_cache

from tileglide_protocol.look import ACTION_ANIM_SPEED, DEFAULT_LOOK, Look, Traits
from tileglide_protocol.records import (
    Act,
    Appear,
    Change,
    Clear,
    ClearReason,
    Climb,
    Hit,
    Motion,
    Record,
    Step,
)
from tileglide_protocol.steps import SUBTICKS
from tileglide_protocol.wire.codec import encode_record
from tileglide_protocol.wire.look_layout import TRAITS_KEPT
from tileglide_server.world import Body, Footing, Leg, News

PART_BITS = 4
PARTS = 2**PART_BITS - 1
KNOWN_SHIFT = 5 * PART_BITS
OWN = 1 << KNOWN_SHIFT + PART_BITS
VISIBILITY_BITS = OWN.bit_length()
# The bits of an entity that has one part and takes at most one step.
SEEN, KNOWN = 1 << PART_BITS, 1 << KNOWN_SHIFT

_EVERY_STOP = KNOWN - 1
_MAX_DAMAGE = 0xFFFF
_NO_NEWS = News()


def stops(body: Body, tick: int) -> tuple[Footing | None, ...]:
    """Stop 0 is None for an entity at rest. Without a step on this tick, stop 1 is its tile."""
    if body.steps_this_tick > 1:
        legs = body.legs()
        return legs[0].origin, *(leg.destination for leg in legs)
    gliding = body.glide_end > (tick - 1) * SUBTICKS
    return body.leg.origin if body.leg and gliding else None, body.footing


def records_for(entity_id: int, body: Body | None, visibility: int, tick: int) -> tuple[bytes, int]:
    """The records for a visibility, and the parts that a viewer knows after them."""
    if visibility & OWN and body is not None:
        # A viewer is told all of its own hero, also where its camera does not look.
        visibility |= _EVERY_STOP // PARTS * (2 ** (body.size**2) - 1)
    known, seen = visibility >> KNOWN_SHIFT & PARTS, visibility >> PART_BITS & PARTS
    if body is None or (known and not seen):
        is_revoked = body is not None and body.invisible
        reason = ClearReason.REVOKED if is_revoked else ClearReason.OUT_OF_SIGHT
        return encode_record(Clear(entity_id, reason)), 0
    records, parts = _follow(body, known, visibility, tick)
    return b"".join(map(encode_record, records)), parts


@lru_cache(TRAITS_KEPT)
def traits_of(look: Look) -> Traits:
    """The traits that an appearance carries: those that are not at their defaults."""
    return look.traits_since(DEFAULT_LOOK)


def _follow(body: Body, known: int, visibility: int, tick: int) -> tuple[list[Record], int]:
    """Follows an entity from stop to stop, then adds its news."""
    news, steps, entity_id = body.news or _NO_NEWS, body.steps_this_tick, body.entity_id
    records: list[Record] = []
    if known and news.teleported:
        records, known = [Clear(entity_id, ClearReason.OUT_OF_SIGHT)], 0
    elif known and news.act:
        records = [Act(entity_id, *news.act, ACTION_ANIM_SPEED)]
    elif not (known or steps) and news.fate is not None:
        return [], 0  # It is gone before this viewer could have drawn it.

    # Only one unbroken run of stops is sent. If it comes back into sight, the next tick says so.
    seen, changed = known, bool(known and (news.look_before or news.turned))
    for leg in body.legs() if steps else [body.leg]:
        seen = visibility >> PART_BITS & PARTS
        if known and not seen:
            return [*records, Clear(entity_id, ClearReason.OUT_OF_SIGHT)], 0
        if known and steps and leg:
            records.append(_step(body, leg))
        elif seen and not known:
            records.append(_appear(body, leg, visibility, tick))
            known = seen
        visibility = visibility & OWN | (visibility & _EVERY_STOP) >> PART_BITS

    if changed or seen != known:
        records.append(_change(body, news, seen if seen != known else None))
    if seen and news.damage:
        records.append(Hit(entity_id, min(news.damage, _MAX_DAMAGE)))
    if seen and news.fate is not None:
        return [*records, Clear(entity_id, news.fate)], 0
    return records, seen


def _step(body: Body, leg: Leg) -> Step | Climb:
    step, there = (body.entity_id, body.motion_flags, leg.direction, leg.duration), leg.destination
    return Step(*step) if leg.is_level else Climb(*step, there.tile.depth, there.height)


def _change(body: Body, news: News, parts: int | None) -> Change:
    traits = body.look.traits_since(news.look_before or body.look)
    if news.turned:
        traits = Traits(traits, facing=body.facing)
    if parts is not None:
        traits = Traits(traits, parts=parts)
    return Change(body.entity_id, body.motion_flags, traits)


def _appear(body: Body, leg: Leg | None, visibility: int, tick: int) -> Appear:
    """Shows an entity at the end of a leg, whose two stops are the visibility's first."""
    flags = body.motion_flags
    if visibility & OWN:
        flags |= Motion.CAMERA_ANCHOR.value
    if body.news and body.news.teleported:
        flags |= Motion.SNAP.value
    traits = traits_of(body.look)
    if (parts := visibility >> PART_BITS & PARTS) != DEFAULT_LOOK.parts:
        traits = Traits(traits, parts=parts)
    start = body.entity_id, body.generation, flags
    if leg is None or leg.glide_end <= (tick - 1) * SUBTICKS:
        return Appear(*start, body.tile, body.footing.height, body.facing, traits=traits)

    if leg is body.leg and body.facing is not leg.direction:
        traits = Traits(traits, facing=body.facing)
    there, under_way = leg.destination, leg.is_level and visibility & PARTS != 0
    glide_end = leg.glide_end - tick * SUBTICKS
    return Appear(
        *start, there.tile, there.height, leg.direction, leg.duration, glide_end, under_way, traits
    )
