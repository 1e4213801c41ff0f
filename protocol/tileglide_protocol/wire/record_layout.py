"""The bytes of entity records.

Each starts with a tag byte, but for the commonest, the step. That starts with its pace, whose top
bit no tag has, and so takes seven bytes.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import construct as c

from tileglide_protocol import limits
from tileglide_protocol.grid import DIRECTIONS, Direction
from tileglide_protocol.manifest import ClipKind
from tileglide_protocol.records import (
    FULL_HEALTH,
    Act,
    Appear,
    Change,
    Clear,
    ClearReason,
    Climb,
    Hit,
    Motion,
    Status,
    Step,
    SubLayer,
    Traits,
)
from tileglide_protocol.steps import MAX_STEP_DURATION, MIN_STEP_DURATION, SUBTICKS
from tileglide_protocol.wire.fields import (
    I16,
    U8,
    U16,
    U32,
    Converted,
    Layout,
    Repeated,
    Tagged,
    bits,
    checked,
    choice,
    shaped,
    text,
    within,
)
from tileglide_protocol.wire.grid_layout import DEPTH, HEIGHT, TILE

APPEAR_TAG, CLIMB_TAG, CHANGE_TAG, ACT_TAG, HIT_TAG, CLEAR_TAG = range(1, 7)

# A pace is one u16: this bit, three bits of direction and twelve of duration.
UNDER_WAY = 0x8000
DIRECTION_SHIFT = 12

LATER_FLAGS = Motion.INTERPOLATABLE | Motion.PROJECTILE | Motion.SNAP

ENTITY_ID = within(U32, 1, 0xFFFF_FFFF)
_ANIM_SPEED = within(U8, 1, 0xFF)

# A trait's tag is its place in `Traits`, from 1.
_TRAIT_LAYOUTS = {
    "figure": U16,
    "facing": choice(Direction),
    "health": within(U8, 0, FULL_HEALTH),
    "status": bits(Status),
    "anim_speed": _ANIM_SPEED,
    "sub_layer": choice(SubLayer),
    "size": within(U8, 1, limits.MAX_ENTITY_SIZE),
    "parts": within(U16, 1, 0xFFFF),
    "name": text(limits.MAX_NAME_BYTES),
}
_TRAIT = c.Sequence(
    "tag" / within(U8, 1, len(Traits._fields)),
    c.Switch(
        c.this.tag,
        {tag: name / _TRAIT_LAYOUTS[name] for tag, name in enumerate(Traits._fields, 1)},
    ),
)


def _gather_traits(pairs: tuple[tuple[int, Any], ...]) -> Traits:
    if any(a[0] >= b[0] for a, b in pairwise(pairs)):
        raise ValueError("tags are not in ascending order")
    return Traits(**{Traits._fields[tag - 1]: value for tag, value in pairs})


TRAITS = Converted(
    c.Prefixed(U8, Repeated(_TRAIT, len(Traits._fields))),
    _gather_traits,
    lambda traits: [(tag, value) for tag, value in enumerate(traits, 1) if value is not None],
)


def _check_pace(under_way: bool, duration: int) -> None:
    at_rest = duration == 0 and not under_way
    if not (at_rest or MIN_STEP_DURATION <= duration <= MAX_STEP_DURATION):
        raise ValueError(f"duration {duration} is not {MIN_STEP_DURATION} to {MAX_STEP_DURATION}")


def _split_pace(pace: int) -> dict[str, Any]:
    under_way, duration = bool(pace & UNDER_WAY), pace & MAX_STEP_DURATION
    _check_pace(under_way, duration)
    direction = DIRECTIONS[pace >> DIRECTION_SHIFT & 7]
    return {"under_way": under_way, "direction": direction, "duration": duration}


def _join_pace(record: Appear | Step | Climb) -> int:
    under_way = record.under_way if isinstance(record, Appear) else True
    _check_pace(under_way, record.duration)
    return under_way * UNDER_WAY | Direction(record.direction) << DIRECTION_SHIFT | record.duration


def _step_pace(pace: int) -> dict[str, Any]:
    fields = _split_pace(pace)
    if not fields.pop("under_way"):
        raise ValueError("the top bit is not set")
    return fields


def _paced(kind: Callable[..., Any], **fields: Layout) -> Layout:
    """Like `shaped`, for a record whose `pace` field stands for several attributes."""
    plain = [name for name in fields if name != "pace"]
    return Converted(
        c.Struct(**fields),
        lambda parsed: kind(**{name: parsed[name] for name in plain}, **parsed.pace),
        lambda record: {"pace": record, **{name: getattr(record, name) for name in plain}},
    )


def _impossible_glide(appear: Appear) -> str | None:
    if appear.glide_end < appear.duration:
        return None
    return "glide_end says that its last step has yet to start"


_STEP_PACE = Converted(U16, _step_pace, _join_pace)
_STEP = _paced(Step, pace=_STEP_PACE, entity_id=ENTITY_ID, motion_flags=bits(LATER_FLAGS))
_CLIMB = _paced(
    Climb,
    pace=_STEP_PACE,
    entity_id=ENTITY_ID,
    motion_flags=bits(LATER_FLAGS),
    depth=DEPTH,
    height=HEIGHT,
)
_APPEAR = checked(
    _paced(
        Appear,
        entity_id=ENTITY_ID,
        generation=U16,
        motion_flags=bits(Motion),
        tile=TILE,
        height=HEIGHT,
        pace=Converted(U16, _split_pace, _join_pace),
        glide_end=within(I16, -SUBTICKS, MAX_STEP_DURATION),
        traits=TRAITS,
    ),
    _impossible_glide,
)
_CHANGE = shaped(Change, entity_id=ENTITY_ID, motion_flags=bits(LATER_FLAGS), traits=TRAITS)
_ACT = shaped(
    Act,
    entity_id=ENTITY_ID,
    clip=choice(ClipKind),
    facing=choice(Direction),
    anim_speed=_ANIM_SPEED,
)
_HIT = shaped(Hit, entity_id=ENTITY_ID, damage=U16)
_CLEAR = shaped(Clear, entity_id=ENTITY_ID, reason=choice(ClearReason))

_TAGGED = Tagged(
    {
        APPEAR_TAG: (Appear, "appear" / _APPEAR),
        CLIMB_TAG: (Climb, "climb" / _CLIMB),
        CHANGE_TAG: (Change, "change" / _CHANGE),
        ACT_TAG: (Act, "act" / _ACT),
        HIT_TAG: (Hit, "hit" / _HIT),
        CLEAR_TAG: (Clear, "clear" / _CLEAR),
    }
)


def _is_step(context: Any) -> bool:
    if context._building:
        return isinstance(context._record, Step)
    return bool(context._first & UNDER_WAY >> 8)


RECORD = c.FocusedSeq(
    "_record",
    "_first" / c.Peek(U8),
    "_record" / c.IfThenElse(_is_step, "step" / _STEP, _TAGGED),
)
