"""The bytes of the sections that carry a game's own content: actions, panels, the view and cues."""

import construct as c

from tileglide_protocol import limits
from tileglide_protocol.commands import FIRST_ACTION_BIT, INPUT_BITS
from tileglide_protocol.game_info import (
    ActionInfo,
    ChatLine,
    Footstep,
    GameInfo,
    ListedPlayer,
    PlayerList,
    SoundCue,
    Speech,
)
from tileglide_protocol.grid import Tile
from tileglide_protocol.manifest import ClipKind
from tileglide_protocol.panels import (
    Bar,
    Close,
    Field,
    Icon,
    Invite,
    Panel,
    PanelPlace,
    Row,
    Text,
    TextStyle,
)
from tileglide_protocol.view import Follow, Frame, LookAt, View
from tileglide_protocol.wire.fields import (
    BOOL,
    NOTHING,
    U8,
    U16,
    U32,
    Listed,
    Repeated,
    Shaped,
    Tagged,
    Whole,
    checked,
    choice,
    matching,
    optional,
    text,
    within,
)
from tileglide_protocol.wire.grid_layout import BOUNDS, DEPTH, TILE
from tileglide_protocol.wire.manifest_layout import COLOUR, SHA256
from tileglide_protocol.wire.record_layout import ENTITY_ID

WORD, NAME = text(limits.MAX_WORD_BYTES), text(limits.MAX_NAME_BYTES)
_PHRASE, TEXT = text(limits.MAX_PHRASE_BYTES), text(limits.MAX_TEXT_BYTES)


def _contradiction(game: GameInfo) -> str | None:
    bits, names = {each.bit for each in game.actions}, {each.name for each in game.actions}
    if not len(bits) == len(names) == len(game.actions):
        return "two actions have the same bit or name"
    if any(footstep.sound >= len(game.sounds) for footstep in game.footsteps):
        return "a footstep names a sound that is not listed"
    return None


def _second_field(row: Row) -> str | None:
    return "it has two fields" if sum(isinstance(cell, Field) for cell in row.cells) > 1 else None


_ACTION = Shaped(
    ActionInfo,
    bit=within(U8, FIRST_ACTION_BIT, INPUT_BITS - 1),
    name=matching(WORD, "[a-z0-9_]+", "lower-case letters, digits and underscores"),
    label=NAME,
    key=WORD,
    clip=choice(ClipKind),
    repeat_ticks=U16,
    cooldown_ticks=U16,
    on_release=BOOL,
)
_GAME = Shaped(
    GameInfo,
    title=NAME,
    features=U8,  # unknown bits are allowed, so that a later server can offer more
    actions=Listed(within(U8, 0, limits.MAX_ACTIONS), _ACTION),
    sounds=Listed(within(U16, 0, limits.MAX_SOUNDS), SHA256),
    footsteps=Listed(within(U16, 0, limits.MAX_FIGURES), Shaped(Footstep, figure=U16, sound=U16)),
)
GAME = checked(_GAME, _contradiction)

_TEXT_CELL = Shaped(Text, text=text(limits.MAX_CELL_BYTES, has_lines=True), style=choice(TextStyle))
_BAR = Shaped(Bar, value=U32, maximum=within(U32, 1, 0xFFFF_FFFF), text=_PHRASE)
_FIELD = Shaped(Field, text=TEXT, hint=_PHRASE, max_length=within(U8, 1, 0xFF))
_INVITE = Shaped(Invite, code=matching(WORD, "[A-Za-z0-9-]+", "letters, digits and hyphens"))
_CELL = Tagged(
    {
        1: (Text, "text" / _TEXT_CELL),
        2: (Icon, "icon" / Shaped(Icon, figure=U16)),
        3: (Bar, "bar" / _BAR),
        4: (Field, "field" / _FIELD),
        5: (Invite, "invite" / _INVITE),
    }
)
_ROW = Shaped(
    Row, key=U32, is_enabled=BOOL, cells=Listed(within(U8, 0, limits.MAX_ROW_CELLS), _CELL)
)
_PANEL = Shaped(
    Panel,
    name=NAME,
    title=_PHRASE,
    place=choice(PanelPlace),
    dismiss_key=U32,
    closes_on_pick=BOOL,
    rows=Repeated(checked(_ROW, _second_field), limits.MAX_PANEL_ROWS),
)
PANEL_CHANGE = Tagged(
    {
        1: (Panel, "panel" / c.Prefixed(U16, Whole(_PANEL))),
        2: (Close, "close" / Shaped(Close, name=NAME)),
    }
)
# One MAP may close every panel, and open as many others.
PANELS = Repeated(PANEL_CHANGE, 2 * limits.MAX_PANELS)

_CAMERA = Tagged(
    {
        0: NOTHING,
        1: (Follow, "follow" / Shaped(Follow, entity_id=ENTITY_ID)),
        2: (LookAt, "look_at" / Shaped(LookAt, tile=TILE)),
        3: (Frame, "frame" / Shaped(Frame, bounds=BOUNDS, depth=DEPTH)),
    }
)
VIEW = Shaped(View, camera=_CAMERA, light=COLOUR, music=optional(int, U16), volume=U8, fade_ms=U16)

_SOUND_CUE = Shaped(SoundCue, sound=U16, volume=U8, tile=optional(Tile, TILE))
_CUE = Tagged(
    {
        1: (Speech, "speech" / Shaped(Speech, entity_id=ENTITY_ID, text=TEXT)),
        2: (SoundCue, "sound_cue" / _SOUND_CUE),
    }
)
CUES = Repeated(_CUE, limits.MAX_CUES)
CHAT = Repeated(Shaped(ChatLine, sender=NAME, text=TEXT), limits.MAX_CHAT_LINES)
_PLAYER = Shaped(ListedPlayer, name=NAME, is_guest=BOOL)
PLAYERS = Shaped(PlayerList, total=U32, players=Repeated(_PLAYER, limits.MAX_LISTED_PLAYERS))
