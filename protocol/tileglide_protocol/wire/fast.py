"""Shortcuts for the bytes that a busy server or a swarm of bots handles on every tick.

construct takes tens of microseconds for a record; these take about one. They define nothing: each
is property-tested equal to its layout. The writers trust their arguments, which come from the
world. The readers trust nothing, and return None for anything unusual or wrong, so that the
layout reads it and names the fault.
"""

import struct
from functools import lru_cache

from tileglide_protocol.grid import Tile
from tileglide_protocol.messages import Area, Echo, Update
from tileglide_protocol.records import Appear, SubLayer, Traits
from tileglide_protocol.stride import Stride
from tileglide_protocol.wire import reference
from tileglide_protocol.wire.fast_records import APPEAR, CLEAR, STEP, TRAITS_KEPT
from tileglide_protocol.wire.message_layout import MAP_TAG, RAW_SECTIONS, RawSection
from tileglide_protocol.wire.record_layout import (
    APPEAR_TAG,
    CLEAR_TAG,
    DIRECTION_SHIFT,
    TRAITS,
    UNDER_WAY,
)

_MAP_START = struct.Struct(">BBBIIhhbB")
_SECTION_START = struct.Struct(">I")
AREA_START = struct.Struct(">bhhBB")
_STRIDE = struct.Struct(">IhhbHHHB")
_ECHO = struct.Struct(">II")


def read_sections(body: bytes) -> tuple[RawSection, ...]:
    sections: tuple[RawSection, ...] = reference.parse(RAW_SECTIONS, body)
    return sections


MAP_START_BYTES = _MAP_START.size
# A `MapHeader`, or a bare tuple, which takes a seventh of the time to make.
HeaderFields = tuple[Update, int, int, Tile, SubLayer]

_UPDATES, _SUB_LAYERS = tuple(Update), tuple(SubLayer)


@lru_cache(TRAITS_KEPT)
def write_traits(traits: Traits) -> bytes:
    return reference.build(TRAITS, traits)


def write_step(entity_id: int, motion_flags: int, direction: int, duration: int) -> bytes:
    return STEP.pack(UNDER_WAY | direction << DIRECTION_SHIFT | duration, entity_id, motion_flags)


def write_appear(appear: Appear) -> bytes:
    entity_id, generation, flags, tile, height, direction, duration, end, under_way, traits = appear
    pace = under_way * UNDER_WAY | direction << DIRECTION_SHIFT | duration
    fixed = APPEAR.pack(APPEAR_TAG, entity_id, generation, flags, *tile, height, pace, end)
    return fixed + write_traits(traits)


def write_clear(entity_id: int, reason: int) -> bytes:
    return CLEAR.pack(CLEAR_TAG, entity_id, reason)


def write_area(area: Area) -> bytes:
    return AREA_START.pack(*area[:-1]) + area.bits


def write_stride(stride: Stride) -> bytes:
    return _STRIDE.pack(stride.command, *stride.tile, *stride[2:])


def write_echo(echo: Echo) -> bytes:
    return _ECHO.pack(*echo)


def write_section(tag: int, content: bytes) -> bytes:
    return _SECTION_START.pack(tag << 24 | len(content)) + content


def write_map_start(continuations: int, header: HeaderFields, body: bytes) -> bytes:
    update, tick, tick_us, (x, y, depth), sub_layer = header
    start = _MAP_START.pack(MAP_TAG, continuations, update, tick, tick_us, x, y, depth, sub_layer)
    return start + body
