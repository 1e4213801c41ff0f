"""The bytes of entity records.

Each starts with a tag byte, but for the commonest, the step. That starts with its pace, whose top
bit no tag has, and so takes seven bytes.
"""

from functools import lru_cache
from typing import Any

from tileglide_protocol.grid import DIRECTIONS, Direction
from tileglide_protocol.manifest import ClipKind
from tileglide_protocol.records import (
    Act,
    Appear,
    Change,
    Clear,
    ClearReason,
    Climb,
    Hit,
    Motion,
    Step,
)
from tileglide_protocol.steps import MAX_STEP_DURATION, MIN_STEP_DURATION, SUBTICKS
from tileglide_protocol.wire.fields import (
    I16,
    U8,
    U16,
    U32,
    Converted,
    Layout,
    Shaped,
    Spread,
    Tagged,
    bits,
    checked,
    choice,
    within,
)
from tileglide_protocol.wire.grid_layout import DEPTH, HEIGHT, TILE
from tileglide_protocol.wire.look_layout import (
    TRAITS,
)

# A pace is one u16: this bit, three bits of direction and twelve of duration.
_UNDER_WAY = 0x8000
_DIRECTION_SHIFT = 12

# Few entities differ in their pace, so the answers are worth keeping.
_PACES_KEPT = 1024

LATER_FLAGS = Motion.INTERPOLATABLE | Motion.PROJECTILE | Motion.SNAP

ENTITY_ID = within(U32, 1, 0xFFFF_FFFF)
_ANIM_SPEED = within(U8, 1, 0xFF)


def pace_of(direction: Any, duration: Any, under_way: Any) -> Any:
    """A pace from its three fields, which may be whole arrays."""
    return under_way * _UNDER_WAY | direction << _DIRECTION_SHIFT | duration


def _check_pace(under_way: bool, duration: int) -> None:
    at_rest = duration == 0 and not under_way
    if not (at_rest or MIN_STEP_DURATION <= duration <= MAX_STEP_DURATION):
        raise ValueError(f"duration {duration} is not {MIN_STEP_DURATION} to {MAX_STEP_DURATION}")


def _split_pace(pace: int) -> tuple[Direction, int, bool]:
    under_way, duration = bool(pace & _UNDER_WAY), pace & MAX_STEP_DURATION
    _check_pace(under_way, duration)
    return DIRECTIONS[pace >> _DIRECTION_SHIFT & 7], duration, under_way


def _join_pace(fields: tuple[Direction, int, bool]) -> int:
    direction, duration, under_way = fields
    _check_pace(under_way, duration)
    pace: int = pace_of(Direction(direction), duration, under_way)
    return pace


@lru_cache(_PACES_KEPT)
def _split_step_pace(pace: int) -> tuple[Direction, int]:
    direction, duration, under_way = _split_pace(pace)
    if not under_way:
        raise ValueError("the top bit is not set")
    return direction, duration


def _join_step_pace(fields: tuple[Direction, int]) -> int:
    return _join_pace((*fields, True))


def _impossible_glide(appear: Appear) -> str | None:
    if appear.glide_end < appear.duration:
        return None
    return "glide_end says that its last step has yet to start"


_PACE = Spread(Converted(U16, _split_pace, _join_pace), "direction", "duration", "under_way")
_STEP_PACE = Spread(Converted(U16, _split_step_pace, _join_step_pace), "direction", "duration")
_STEP = Shaped(Step, pace=_STEP_PACE, entity_id=ENTITY_ID, motion_flags=bits(LATER_FLAGS))
_CLIMB = Shaped(Climb, **_STEP.fields, depth=DEPTH, height=HEIGHT)
_ACT = Shaped(
    Act,
    entity_id=ENTITY_ID,
    clip=choice(ClipKind),
    facing=choice(Direction),
    anim_speed=_ANIM_SPEED,
)
_HIT = Shaped(Hit, entity_id=ENTITY_ID, damage=U16)
_CLEAR = Shaped(Clear, entity_id=ENTITY_ID, reason=choice(ClearReason))


def record_layout(traits: Layout) -> Tagged:
    """Any record, with its traits laid out as given."""
    appear = Shaped(
        Appear,
        entity_id=ENTITY_ID,
        generation=U16,
        motion_flags=bits(Motion),
        tile=TILE,
        height=HEIGHT,
        pace=_PACE,
        glide_end=within(I16, -SUBTICKS, MAX_STEP_DURATION),
        traits=traits,
    )
    change = Shaped(Change, entity_id=ENTITY_ID, motion_flags=bits(LATER_FLAGS), traits=traits)
    return Tagged(
        {
            1: (Appear, "appear" / checked(appear, _impossible_glide)),
            2: (Climb, "climb" / _CLIMB),
            3: (Change, "change" / change),
            4: (Act, "act" / _ACT),
            5: (Hit, "hit" / _HIT),
            6: (Clear, "clear" / _CLEAR),
        },
        untagged=(Step, "step" / _STEP),
    )


RECORD = record_layout(TRAITS)
