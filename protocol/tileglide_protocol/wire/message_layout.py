"""The bytes of messages, and of a MAP's sections."""

from typing import NamedTuple

import construct as c

from tileglide_protocol import limits
from tileglide_protocol.commands import STANDARD_FLAGS, Command, Target, WalkTo
from tileglide_protocol.extensions import DISMISS, Addresses, Choose, Login, Say, Transfer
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
from tileglide_protocol.wire.extension_layout import OPTIONAL_CONTENTS, URL
from tileglide_protocol.wire.fields import (
    BOOL,
    NOTHING,
    U8,
    U16,
    U24,
    U32,
    Layout,
    Numerous,
    Repeated,
    Shaped,
    Tagged,
    Whole,
    checked,
    choice,
    counted_bytes,
    text,
    within,
)
from tileglide_protocol.wire.grid_layout import AREA, BOUNDS, PATCH, TILE
from tileglide_protocol.wire.manifest_layout import MANIFEST
from tileglide_protocol.wire.record_layout import ENTITY_ID, RECORD

WELCOME_TAG, MAP_TAG, TRANSFER_TAG = 0x81, 0x83, 0x85

# Sections from this tag up are optional extras: a client skips those that it does not know.
FIRST_OPTIONAL_SECTION = 0x80


def _other_version(version: int) -> str | None:
    if version == limits.VERSION:
        return None
    return f"the sender speaks protocol version {version}, the receiver version {limits.VERSION}"


def _secret(size: int) -> Layout:
    """A length of 0 or `size`, then that many bytes."""
    return checked(
        counted_bytes(size), lambda it: None if len(it) in (0, size) else f"is not {size} bytes"
    )


def _is_wide(command: Command) -> bool:
    return command.held | command.pressed | command.released > STANDARD_FLAGS


def _command(flags: Layout) -> Layout:
    number = within(U32, 1, 0xFFFF_FFFF)
    return Shaped(Command, number=number, held=flags, pressed=flags, released=flags, click=_CLICK)


def _odd_choice(choice: int) -> str | None:
    known = choice < limits.MAX_CHOICES or choice == DISMISS
    return None if known else f"{choice} is not 0 to {limits.MAX_CHOICES - 1}, or {DISMISS}"


# It comes first, so a mismatch is found before anything that another version may lay out anew.
_VERSION = checked(U16, _other_version)
_TICK_DURATION = within(U32, limits.MIN_TICK_US, limits.MAX_TICK_US)

_HELLO = Shaped(
    Hello,
    version=_VERSION,
    name=text(limits.MAX_NAME_BYTES),
    token=_secret(limits.TOKEN_BYTES),
)
_LOGIN = Shaped(
    Login,
    **_HELLO.fields,
    key=_secret(limits.KEY_BYTES),
    credential=text(limits.MAX_CREDENTIAL_BYTES),
)
_CLICK = Tagged(
    {
        0: NOTHING,
        1: (WalkTo, Shaped(WalkTo, tile=TILE)),
        2: (Target, Shaped(Target, entity_id=ENTITY_ID, generation=U16, tile=TILE)),
    }
)
_WIDE_COMMAND = checked(_command(U24), lambda it: None if _is_wide(it) else "it need not be wide")
_COMMAND = Tagged(
    {0: (None, c.Pass), 1: (False, _command(U8)), 2: (True, _WIDE_COMMAND)},
    lambda command: command and _is_wide(command),
)
_REPORT = Shaped(Report, seen_tick=U32, stamp_us=U32, command=_COMMAND)
_CHOOSE = Shaped(Choose, dialogue=within(U16, 1, 0xFFFF), choice=checked(U8, _odd_choice))
CLIENT_MESSAGE = Whole(
    Tagged(
        {
            0x01: (Hello, "hello" / _HELLO),
            0x02: (Report, "report" / _REPORT),
            0x03: (Say, "say" / Shaped(Say, text=text(limits.MAX_TEXT_BYTES))),
            0x04: (Choose, "choose" / _CHOOSE),
            0x05: (Login, "login" / _LOGIN),
        }
    )
)

_WELCOME = Shaped(
    Welcome,
    version=_VERSION,
    tick=U32,
    tick_duration_us=_TICK_DURATION,
    token=c.Bytes(limits.TOKEN_BYTES),
    resumed=BOOL,
)
_REFUSAL = Shaped(Refusal, version=U16, reason=text(limits.MAX_TEXT_BYTES))
MAP_HEADER = Shaped(
    MapHeader,
    update=choice(Update),
    simulation_tick=U32,
    tick_duration_us=_TICK_DURATION,
    player=TILE,
    sub_layer=choice(SubLayer),
)
MAP_START = Shaped(MapStart, continuations=U8, header=MAP_HEADER, body=c.GreedyBytes)
_CONTINUATION = Shaped(
    Continuation,
    simulation_tick=U32,
    part=within(U8, 1, limits.MAX_CONTINUATIONS),
    body=c.GreedyBytes,
)
_TRANSFER = Shaped(Transfer, url=URL, ticket=c.Bytes(limits.TOKEN_BYTES))
_ADDRESSES = Shaped(Addresses, urls=Repeated(URL, limits.MAX_ADDRESSES))
SERVER_MESSAGE = Whole(
    Tagged(
        {
            WELCOME_TAG: (Welcome, "welcome" / _WELCOME),
            0x82: (Refusal, "refusal" / _REFUSAL),
            MAP_TAG: (MapStart, "map" / MAP_START),
            0x84: (Continuation, "continuation" / _CONTINUATION),
            TRANSFER_TAG: (Transfer, "transfer" / _TRANSFER),
            0x86: (Addresses, "addresses" / _ADDRESSES),
        }
    )
)


class RawSection(NamedTuple):
    """A section before its content is read."""

    tag: int
    content: bytes


def framed(content: Layout) -> Layout:
    """All of a section but its tag."""
    return c.Prefixed(U24, content)


RAW_SECTION = Shaped(RawSection, tag=U8, content=framed(c.GreedyBytes))
RAW_SECTIONS = "sections" / Repeated(RAW_SECTION, 0xFF)

_HERO_DURATION = within(U16, SUBTICKS, MAX_STEP_DURATION)
_STRIDE = Shaped(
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
    "place": Shaped(Place, name=text(limits.MAX_TEXT_BYTES), bounds=BOUNDS),
    "tiles": Repeated(PATCH, limits.MAX_AREAS),
    "sight": Repeated(AREA, limits.MAX_AREAS),
    "entities": Repeated(Numerous(RECORD), limits.MAX_RECORDS),
    "stride": _STRIDE,
    "echo": Shaped(Echo, stamp_us=U32, early_us=U32),
    "hero": Shaped(HeroState, arrows=U16, target_id=U32),
    "notice": text(limits.MAX_TEXT_BYTES),
}
SECTIONS = {name: name / Whole(each) for name, each in (_CONTENTS | OPTIONAL_CONTENTS).items()}
SECTION_TAGS = {
    name: tag
    for contents, first_tag in ((_CONTENTS, 1), (OPTIONAL_CONTENTS, FIRST_OPTIONAL_SECTION))
    for tag, name in enumerate(contents, first_tag)
}
