"""A shortcut for reading entity records, under the same terms as `fast`.

It reads every kind, common or not, because it is also what bounds the time that a hostile server
can cost: construct would take seconds over the longest section allowed.
"""

import struct
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from tileglide_protocol import limits
from tileglide_protocol.grid import DIRECTIONS, STOREY, Tile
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
    Record,
    Status,
    Step,
    SubLayer,
    Traits,
)
from tileglide_protocol.steps import MAX_STEP_DURATION, MIN_STEP_DURATION, SUBTICKS
from tileglide_protocol.text import UNSAFE
from tileglide_protocol.wire import record_layout as layout
from tileglide_protocol.wire.record_layout import DIRECTION_SHIFT, UNDER_WAY

STEP = struct.Struct(">HIB")
APPEAR = struct.Struct(">BIHBhhbBHh")
CLEAR = struct.Struct(">BIB")
_CLIMB = struct.Struct(">xHIBbB")
_CHANGE = struct.Struct(">xIB")
_ACT = struct.Struct(">xIBBB")
_HIT = struct.Struct(">xIH")

# Few entities differ in their traits, so the answers are worth keeping.
TRAITS_KEPT = 8192

_ALL_FLAGS, _LATER_FLAGS = sum(map(int, Motion)), int(layout.LATER_FLAGS)
_CLEAR_REASONS, _CLIPS = tuple(ClearReason), tuple(ClipKind)

# Each trait but the name: its size in bytes, its least value, and its values from that one up.
_NUMERIC_TRAITS: tuple[tuple[int, int, Sequence[int]], ...] = (
    (2, 0, range(0x10000)),
    (1, 0, DIRECTIONS),
    (1, 0, range(FULL_HEALTH + 1)),
    (1, 0, range(sum(map(int, Status)) + 1)),
    (1, 1, range(1, 0x100)),
    (1, 0, tuple(SubLayer)),
    (1, 1, range(1, limits.MAX_ENTITY_SIZE + 1)),
    (2, 1, range(1, 0x10000)),
)
_NAME_TAG = len(Traits._fields)


def read_records(content: bytes) -> tuple[tuple[Record, ...], bytes]:
    """The records up to the first that is wrong or over the limit, and the bytes from there on."""
    records: list[Record] = []
    at, size = 0, len(content)
    try:
        while at < size and len(records) < limits.MAX_RECORDS:
            record, end = _READERS[content[at]](content, at)
            if not record.entity_id:
                break
            records.append(record)
            at = end
    except (struct.error, LookupError, ValueError):
        pass
    return tuple(records), content[at:]


def _read_step(content: bytes, at: int) -> tuple[Step, int]:
    pace, entity_id, flags = STEP.unpack_from(content, at)
    duration = pace & MAX_STEP_DURATION
    if duration < MIN_STEP_DURATION or flags & ~_LATER_FLAGS:
        raise ValueError
    return Step(entity_id, flags, DIRECTIONS[pace >> DIRECTION_SHIFT & 7], duration), at + STEP.size


def _read_climb(content: bytes, at: int) -> tuple[Climb, int]:
    pace, _, _, depth, height = _CLIMB.unpack_from(content, at)
    if pace < UNDER_WAY or not _is_elevation(depth, height):
        raise ValueError
    step, _ = _read_step(content, at + 1)
    return Climb(*step, depth, height), at + _CLIMB.size


def _read_appear(content: bytes, at: int) -> tuple[Appear, int]:
    fixed = APPEAR.unpack_from(content, at)
    _, entity_id, generation, flags, x, y, depth, height, pace, end = fixed
    under_way, duration = pace >= UNDER_WAY, pace & MAX_STEP_DURATION
    if (
        flags & ~_ALL_FLAGS
        or not _is_elevation(depth, height)
        or not -SUBTICKS <= end < duration
        or (duration < MIN_STEP_DURATION and (duration or under_way))
    ):
        raise ValueError
    tile, direction = Tile(x, y, depth), DIRECTIONS[pace >> DIRECTION_SHIFT & 7]
    traits, at = _read_traits(content, at + APPEAR.size)
    appear = Appear(
        entity_id, generation, flags, tile, height, direction, duration, end, under_way, traits
    )
    return appear, at


def _read_change(content: bytes, at: int) -> tuple[Change, int]:
    entity_id, flags = _CHANGE.unpack_from(content, at)
    if flags & ~_LATER_FLAGS:
        raise ValueError
    traits, at = _read_traits(content, at + _CHANGE.size)
    return Change(entity_id, flags, traits), at


def _read_act(content: bytes, at: int) -> tuple[Act, int]:
    entity_id, clip, facing, anim_speed = _ACT.unpack_from(content, at)
    if not anim_speed:
        raise ValueError
    return Act(entity_id, _CLIPS[clip], DIRECTIONS[facing], anim_speed), at + _ACT.size


def _read_hit(content: bytes, at: int) -> tuple[Hit, int]:
    return Hit(*_HIT.unpack_from(content, at)), at + _HIT.size


def _read_clear(content: bytes, at: int) -> tuple[Clear, int]:
    _, entity_id, reason = CLEAR.unpack_from(content, at)
    return Clear(entity_id, _CLEAR_REASONS[reason]), at + CLEAR.size


_READERS: dict[int, Callable[[bytes, int], tuple[Record, int]]] = {
    layout.APPEAR_TAG: _read_appear,
    layout.CLIMB_TAG: _read_climb,
    layout.CHANGE_TAG: _read_change,
    layout.ACT_TAG: _read_act,
    layout.HIT_TAG: _read_hit,
    layout.CLEAR_TAG: _read_clear,
    **dict.fromkeys(range(UNDER_WAY >> 8, 0x100), _read_step),
}


def _is_elevation(depth: int, height: int) -> bool:
    return limits.MIN_DEPTH <= depth <= limits.MAX_DEPTH and height < STOREY


def _read_traits(content: bytes, at: int) -> tuple[Traits, int]:
    end = at + 1 + content[at]
    if end > len(content):
        raise ValueError
    return _traits_of(content[at + 1 : end]), end


@lru_cache(TRAITS_KEPT)
def _traits_of(data: bytes) -> Traits:
    values: list[Any] = [None] * _NAME_TAG
    at = previous = 0
    while at < len(data):
        tag = data[at]
        if tag <= previous:
            raise ValueError
        if tag == _NAME_TAG:
            name, size = data[at + 2 :].decode(), data[at + 1]
            if at + 2 + size != len(data) or size > limits.MAX_NAME_BYTES or UNSAFE.search(name):
                raise ValueError
            values[-1] = name
            break
        size, least, allowed = _NUMERIC_TRAITS[tag - 1]
        value = int.from_bytes(data[at + 1 : at + 1 + size])
        at, previous = at + 1 + size, tag
        if at > len(data) or value < least:
            raise ValueError
        values[tag - 1] = allowed[value - least]
    return Traits(*values)
