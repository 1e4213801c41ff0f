"""The bytes of a recording: a signature and a version, then entries that each stand alone.

Nothing refers forward and nothing is written at the end, so a file that a crash cut short is a
valid shorter recording plus part of an entry.
"""

import struct
import zlib
from fractions import Fraction
from typing import NamedTuple

import construct as c

from tileglide_client.game import GameOptions
from tileglide_client.input import Button, Click, InputEvent, PointerMove, ReleaseAll
from tileglide_client.input.controls import InputMode
from tileglide_client.input.events import Utterance
from tileglide_client.motion.jitter import LARGEST_MAX_ALLOWANCE_US
from tileglide_protocol import limits
from tileglide_protocol.commands import ALL_FLAGS, Target, WalkTo
from tileglide_protocol.wire import reference
from tileglide_protocol.wire.fields import (
    BOOL,
    NOTHING,
    U8,
    U16,
    U32,
    Converted,
    Shaped,
    Tagged,
    Whole,
    text,
    within,
)
from tileglide_protocol.wire.grid_layout import TILE
from tileglide_protocol.wire.record_layout import ENTITY_ID

SIGNATURE = b"\x89tileglide\r\n"
VERSION = 2
OLDEST_VERSION = 1
VERSION_FIELD = struct.Struct(">H")
# The content's length, that length's complement, and the content's CRC-32. Without the second, a
# damaged length would pass for a file that was cut off.
ENTRY_START = struct.Struct(">IiI")

MAX_ENTRY_BYTES = limits.MAX_IMAGE_BYTES + 1
MAX_TIME_US = 366 * 24 * 3600 * 1_000_000


class LabSettings(NamedTuple):
    """What it takes to run the lab again."""

    scene: str  # or a map's path
    net: str
    seed: int
    ticks: int
    tick_us: int
    frame_us: Fraction


class Settings(NamedTuple):
    """The first entry."""

    options: GameOptions
    lab: LabSettings | None = None


class Connected(NamedTuple):
    """A connection starts."""


class Disconnected(NamedTuple):
    """It ends."""


class Message(NamedTuple):
    """From the server."""

    time_us: int
    data: bytes


class ImageFile(NamedTuple):
    """An image that a manifest names."""

    data: bytes


class FrameRun(NamedTuple):
    """A frame, which takes the input events since the last."""

    time_us: int


Entry = Settings | Connected | Disconnected | Message | ImageFile | FrameRun | InputEvent

_TIME = within(c.Int64sb, 0, MAX_TIME_US)

# A path need not be valid Unicode.
_PATH = Converted(
    c.Prefixed(U16, c.GreedyBytes),
    lambda data: data.decode(errors="surrogatepass"),
    lambda path: path.encode(errors="surrogatepass"),
)
_POSITIVE = within(c.Int64ub, 1, MAX_TIME_US)

# Off, on, or as the game says.
_PREDICT = (False, True, None)
_OPTIONS = Shaped(
    GameOptions,
    name=text(limits.MAX_NAME_BYTES),
    input_mode=Converted(text(16), InputMode, str),
    predict=Converted(within(U8, 0, 2), _PREDICT.__getitem__, _PREDICT.index),
    max_allowance_us=within(U32, 0, LARGEST_MAX_ALLOWANCE_US),
)
_LAB = Shaped(
    LabSettings,
    scene=_PATH,
    net=_PATH,
    seed=c.Int64sb,
    ticks=U32,
    tick_us=within(U32, limits.MIN_TICK_US, limits.MAX_TICK_US),
    frame_us=Shaped(Fraction, numerator=_POSITIVE, denominator=_POSITIVE),
)
_SETTINGS = Shaped(Settings, options=_OPTIONS, lab=Tagged({0: NOTHING, 1: (LabSettings, _LAB)}))
# Like a click on the wire, but apart from it: a new protocol must not change what is stored.
_SUBJECT = Tagged(
    {
        0: NOTHING,
        1: (WalkTo, Shaped(WalkTo, tile=TILE)),
        2: (Target, Shaped(Target, entity_id=ENTITY_ID, generation=U16, tile=TILE)),
    }
)
# To the end of the entry, lowest byte first. The standard flags need only one.
_FLAGS = within(
    Converted(
        c.Struct("low" / U8, "high" / c.Optional(c.Int16ul)),
        lambda parts: parts.low | (parts.high or 0) << 8,
        lambda flags: {"low": flags & 0xFF, "high": flags >> 8 or None},
    ),
    0,
    ALL_FLAGS,
)
_POINTER_MOVE = Shaped(PointerMove, time_us=_TIME, x=c.Int32sb, y=c.Int32sb, subject=_SUBJECT)

# A line of chat has no key, and a line that was typed into a panel has.
_FIELD_KEY = Converted(c.Optional(U32), lambda key: key or 0, lambda key: key or None)
_UTTERANCE = Shaped(Utterance, time_us=_TIME, text=text(255), key=_FIELD_KEY)

IMAGE_TAG, FRAME_TAG = 5, 6
_ENTRY = Whole(
    Tagged(
        {
            1: (Settings, "settings" / _SETTINGS),
            2: (Connected, Shaped(Connected)),
            3: (Disconnected, Shaped(Disconnected)),
            4: (Message, "message" / Shaped(Message, time_us=_TIME, data=c.GreedyBytes)),
            IMAGE_TAG: (ImageFile, Shaped(ImageFile, data=c.GreedyBytes)),
            FRAME_TAG: (FrameRun, "frame" / Shaped(FrameRun, time_us=_TIME)),
            7: (
                Button,
                "button" / Shaped(Button, time_us=_TIME, name=text(255), down=BOOL, flags=_FLAGS),
            ),
            8: (PointerMove, "pointer" / _POINTER_MOVE),
            9: (Click, "click" / Shaped(Click, time_us=_TIME, subject=_SUBJECT)),
            10: (ReleaseAll, "release" / Shaped(ReleaseAll, time_us=_TIME)),
            11: (Utterance, "line" / _UTTERANCE),
        }
    )
)


def encode_entry(entry: Entry) -> bytes:
    """An entry, with its length and checksum."""
    return seal(reference.build(_ENTRY, entry))


def seal(content: bytes) -> bytes:
    """Some content, after its length and checks."""
    return ENTRY_START.pack(len(content), ~len(content), zlib.crc32(content)) + content


def decode_entry(content: bytes) -> Entry:
    """Raises ProtocolError."""
    entry: Entry = reference.parse(_ENTRY, content)
    return entry
