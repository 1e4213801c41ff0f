"""The bytes of messages, and of a MAP's sections."""

from typing import NamedTuple

import construct as c

from tileglide_protocol import limits
from tileglide_protocol.commands import Command, Target, WalkTo
from tileglide_protocol.messages import (
    Continuation,
    Echo,
    Hello,
    HeroState,
    MapHeader,
    MapStart,
    Place,
    Refusal,
    Report,
    Update,
    Welcome,
)
from tileglide_protocol.records import SubLayer
from tileglide_protocol.steps import MAX_STEP_DURATION, SUBTICKS
from tileglide_protocol.stride import Stride
from tileglide_protocol.wire.fields import (
    BOOL,
    U8,
    U16,
    U24,
    U32,
    Layout,
    Repeated,
    Tagged,
    checked,
    choice,
    counted_bytes,
    shaped,
    text,
    whole,
    within,
)
from tileglide_protocol.wire.grid_layout import AREA, BOUNDS, PATCH, TILE
from tileglide_protocol.wire.manifest_layout import MANIFEST
from tileglide_protocol.wire.record_layout import ENTITY_ID, RECORD

HELLO_TAG, REPORT_TAG = 0x01, 0x02
WELCOME_TAG, REFUSAL_TAG, MAP_TAG, CONTINUATION_TAG = 0x81, 0x82, 0x83, 0x84

# Sections from this tag up are optional extras: a client skips those that it does not know.
FIRST_OPTIONAL_SECTION = 0x80


def _other_version(version: int) -> str | None:
    if version == limits.VERSION:
        return None
    return f"the sender speaks protocol version {version}, the receiver version {limits.VERSION}"


def _odd_token(token: bytes) -> str | None:
    return None if len(token) in (0, limits.TOKEN_BYTES) else f"is not {limits.TOKEN_BYTES} bytes"


# It comes first, so a mismatch is found before anything that another version may lay out anew.
_VERSION = checked(U16, _other_version)
_TICK_DURATION = within(U32, limits.MIN_TICK_US, limits.MAX_TICK_US)
_NOTHING = (type(None), c.Pass)

_HELLO = shaped(
    Hello,
    version=_VERSION,
    name=text(limits.MAX_NAME_BYTES),
    token=checked(counted_bytes(limits.TOKEN_BYTES), _odd_token),
)
_CLICK = Tagged(
    {
        0: _NOTHING,
        1: (WalkTo, shaped(WalkTo, tile=TILE)),
        2: (Target, shaped(Target, entity_id=ENTITY_ID, generation=U16, tile=TILE)),
    }
)
_COMMAND = shaped(
    Command, number=within(U32, 1, 0xFFFF_FFFF), held=U8, pressed=U8, released=U8, click=_CLICK
)
_REPORT = shaped(
    Report, seen_tick=U32, stamp_us=U32, command=Tagged({0: _NOTHING, 1: (Command, _COMMAND)})
)
CLIENT_MESSAGE = whole(
    Tagged({HELLO_TAG: (Hello, "hello" / _HELLO), REPORT_TAG: (Report, "report" / _REPORT)})
)

_WELCOME = shaped(
    Welcome,
    version=_VERSION,
    tick=U32,
    tick_duration_us=_TICK_DURATION,
    token=c.Bytes(limits.TOKEN_BYTES),
    resumed=BOOL,
)
_REFUSAL = shaped(Refusal, version=U16, reason=text(limits.MAX_TEXT_BYTES))
_MAP_HEADER = shaped(
    MapHeader,
    update=choice(Update),
    simulation_tick=U32,
    tick_duration_us=_TICK_DURATION,
    player=TILE,
    sub_layer=choice(SubLayer),
)
_MAP = shaped(MapStart, continuations=U8, header=_MAP_HEADER, body=c.GreedyBytes)
_CONTINUATION = shaped(
    Continuation,
    simulation_tick=U32,
    part=within(U8, 1, limits.MAX_CONTINUATIONS),
    body=c.GreedyBytes,
)
SERVER_MESSAGE = whole(
    Tagged(
        {
            WELCOME_TAG: (Welcome, "welcome" / _WELCOME),
            REFUSAL_TAG: (Refusal, "refusal" / _REFUSAL),
            MAP_TAG: (MapStart, "map" / _MAP),
            CONTINUATION_TAG: (Continuation, "continuation" / _CONTINUATION),
        }
    )
)


class RawSection(NamedTuple):
    """A section before its content is read."""

    tag: int
    content: bytes


RAW_SECTION = shaped(RawSection, tag=U8, content=c.Prefixed(U24, c.GreedyBytes))
RAW_SECTIONS = "sections" / Repeated(RAW_SECTION, 0xFF)

_HERO_DURATION = within(U16, SUBTICKS, MAX_STEP_DURATION)
_STRIDE = shaped(
    Stride,
    command=U32,
    tile=TILE,
    walk_duration=_HERO_DURATION,
    run_duration=_HERO_DURATION,
    busy=U16,
    wait=U8,
)

# By the name of the `Snapshot` attribute. A section's tag is its place here, from 1.
_CONTENTS: dict[str, Layout] = {
    "manifest": MANIFEST,
    "place": shaped(Place, name=text(limits.MAX_TEXT_BYTES), bounds=BOUNDS),
    "tiles": Repeated(PATCH, limits.MAX_AREAS),
    "sight": Repeated(AREA, limits.MAX_AREAS),
    "entities": Repeated(RECORD, limits.MAX_RECORDS),
    "stride": _STRIDE,
    "echo": shaped(Echo, stamp_us=U32, early_us=U32),
    "hero": shaped(HeroState, arrows=U16, target_id=U32),
    "notice": text(limits.MAX_TEXT_BYTES),
}
SECTIONS = {name: name / whole(content) for name, content in _CONTENTS.items()}
SECTION_TAGS = {name: tag for tag, name in enumerate(SECTIONS, 1)}
