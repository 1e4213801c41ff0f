"""The bytes of messages, and of a MAP's sections."""

from typing import NamedTuple

import construct as c

from tileglide_protocol import limits
from tileglide_protocol.closing import CloseCode, Farewell
from tileglide_protocol.commands import Command, Target, WalkTo
from tileglide_protocol.look import SubLayer
from tileglide_protocol.messages import (
    Addresses,
    AskRecoveryCode,
    Continuation,
    Echo,
    EdgeWalls,
    HeroState,
    Login,
    MapHeader,
    MapStart,
    Place,
    RecoveryCode,
    Refusal,
    Report,
    Say,
    Transfer,
    Update,
    Welcome,
)
from tileglide_protocol.panels import Pick
from tileglide_protocol.steps import MAX_STEP_DURATION, SUBTICKS
from tileglide_protocol.stride import Stride
from tileglide_protocol.wire import game_layout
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
    matching,
    optional,
    text,
    within,
)
from tileglide_protocol.wire.game_layout import NAME, TEXT, WORD
from tileglide_protocol.wire.grid_layout import AREA, BOUNDS, PATCH, TILE
from tileglide_protocol.wire.manifest_layout import MANIFEST
from tileglide_protocol.wire.record_layout import ENTITY_ID, RECORD

WELCOME_TAG, MAP_TAG, TRANSFER_TAG, RECOVERY_CODE_TAG = 0x81, 0x83, 0x85, 0x88

# Tags from here up are kept for later releases. A client skips those that it does not know.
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


# It comes first, so a mismatch is found before anything that another version may lay out anew.
_VERSION = checked(U16, _other_version)
_TICK_DURATION = within(U32, limits.MIN_TICK_US, limits.MAX_TICK_US)

_URL = matching(TEXT, r"wss?://[!-~]+", "a ws:// or wss:// URL in ASCII")

_LOGIN = Shaped(
    Login,
    version=_VERSION,
    name=NAME,
    token=_secret(limits.TOKEN_BYTES),
    key=_secret(limits.KEY_BYTES),
    credential=text(limits.MAX_CREDENTIAL_BYTES),
    recovery_code=NAME,
    room=WORD,
)
_CLICK = Tagged(
    {
        0: NOTHING,
        1: (WalkTo, Shaped(WalkTo, tile=TILE)),
        2: (Target, Shaped(Target, entity_id=ENTITY_ID, generation=U16, tile=TILE)),
    }
)
_NOT_ZERO = within(U32, 1, 0xFFFF_FFFF)
_COMMAND = Shaped(
    Command, number=_NOT_ZERO, held=U24, pressed=U24, released=U24, render_time=U32, click=_CLICK
)
_REPORT = Shaped(
    Report, seen_tick=U32, stamp_us=U32, is_predicted=BOOL, command=optional(Command, _COMMAND)
)
CLIENT_MESSAGE = Whole(
    Tagged(
        {
            0x01: (Login, "login" / _LOGIN),
            0x02: (Report, "report" / _REPORT),
            0x03: (Say, "say" / Shaped(Say, text=TEXT)),
            0x04: (Pick, "pick" / Shaped(Pick, key=_NOT_ZERO, text=TEXT)),
            0x05: (AskRecoveryCode, "ask_recovery_code" / Shaped(AskRecoveryCode)),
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
    name=NAME,
    is_guest=BOOL,
)
_REFUSAL = Shaped(Refusal, version=U16, reason=TEXT)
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
_TRANSFER = Shaped(Transfer, url=_URL, ticket=c.Bytes(limits.TOKEN_BYTES))
_ADDRESSES = Shaped(Addresses, urls=Repeated(_URL, limits.MAX_ADDRESSES))
_FAREWELL = Shaped(Farewell, code=choice(CloseCode, U16), reason=TEXT)
SERVER_MESSAGE = Whole(
    Tagged(
        {
            WELCOME_TAG: (Welcome, "welcome" / _WELCOME),
            0x82: (Refusal, "refusal" / _REFUSAL),
            MAP_TAG: (MapStart, "map" / MAP_START),
            0x84: (Continuation, "continuation" / _CONTINUATION),
            TRANSFER_TAG: (Transfer, "transfer" / _TRANSFER),
            0x86: (Addresses, "addresses" / _ADDRESSES),
            0x87: (Farewell, "farewell" / _FAREWELL),
            RECOVERY_CODE_TAG: (RecoveryCode, "recovery_code" / Shaped(RecoveryCode, code=WORD)),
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
    is_frozen=BOOL,
)
_HERO = Shaped(
    HeroState,
    target_id=U32,
    prompt=NAME,
    unavailable=U24,
    is_watching=BOOL,
)
_EDGE_WALLS = Shaped(EdgeWalls, tile=TILE, mask=within(U8, 1, 0xFF))

# By the name of the `Snapshot` attribute. A section's tag is its place here, from 1.
_CONTENTS: dict[str, Layout] = {
    "manifest": MANIFEST,
    "place": Shaped(Place, name=TEXT, bounds=BOUNDS),
    "tiles": Repeated(PATCH, limits.MAX_AREAS),
    "sight": Repeated(AREA, limits.MAX_AREAS),
    "entities": Repeated(Numerous(RECORD), limits.MAX_RECORDS),
    "stride": _STRIDE,
    "echo": Shaped(Echo, stamp_us=U32, early_us=U32),
    "hero": _HERO,
    "notice": TEXT,
    "game": game_layout.GAME,
    "panels": game_layout.PANELS,
    "view": game_layout.VIEW,
    "cues": game_layout.CUES,
    "chat": game_layout.CHAT,
    "players": game_layout.PLAYERS,
    "edges": Repeated(Numerous(_EDGE_WALLS), limits.MAX_EDGE_WALLS),
}
SECTIONS = {name: name / Whole(content) for name, content in _CONTENTS.items()}
SECTION_TAGS = {name: tag for tag, name in enumerate(_CONTENTS, 1)}
