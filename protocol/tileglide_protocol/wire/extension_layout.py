"""The bytes of a MAP's optional sections, and of a URL."""

import re

from tileglide_protocol import limits
from tileglide_protocol.commands import FIRST_ACTION_BIT, INPUT_BITS
from tileglide_protocol.extensions import (
    ActionInfo,
    ChatLine,
    Dialogue,
    EdgeWalls,
    Footstep,
    GameInfo,
    Hud,
    HudRow,
    Inventory,
    InventoryItem,
    ListedPlayer,
    PlayerList,
    SoundCue,
    Speech,
)
from tileglide_protocol.grid import Tile
from tileglide_protocol.wire.fields import (
    BOOL,
    U8,
    U16,
    U32,
    Layout,
    Listed,
    Numerous,
    Repeated,
    Shaped,
    Tagged,
    checked,
    optional,
    text,
    within,
)
from tileglide_protocol.wire.grid_layout import TILE
from tileglide_protocol.wire.manifest_layout import SHA256
from tileglide_protocol.wire.record_layout import ENTITY_ID

_NAME, _PHRASE = text(limits.MAX_NAME_BYTES), text(limits.MAX_PHRASE_BYTES)
_TEXT, _WORD = text(limits.MAX_TEXT_BYTES), text(limits.MAX_WORD_BYTES)


def _matching(layout: Layout, pattern: str, wanted: str) -> Layout:
    return checked(layout, lambda value: None if re.fullmatch(pattern, value) else f"not {wanted}")


def _contradiction(game: GameInfo) -> str | None:
    bits, names = {each.bit for each in game.actions}, {each.name for each in game.actions}
    if not len(bits) == len(names) == len(game.actions):
        return "two actions have the same bit or name"
    if any(footstep.sound >= len(game.sounds) for footstep in game.footsteps):
        return "a footstep names a sound that is not listed"
    return None


_ACTION = Shaped(
    ActionInfo,
    bit=within(U8, FIRST_ACTION_BIT, INPUT_BITS - 1),
    name=_matching(_WORD, "[a-z0-9_]+", "lower-case letters, digits and underscores"),
    label=_NAME,
    key=_WORD,
)
_GAME = Shaped(
    GameInfo,
    title=_NAME,
    features=U8,  # unknown bits are allowed, so that a later server can offer more
    actions=Listed(within(U8, 0, limits.MAX_ACTIONS), _ACTION),
    sounds=Listed(within(U16, 0, limits.MAX_SOUNDS), SHA256),
    footsteps=Listed(within(U16, 0, limits.MAX_FIGURES), Shaped(Footstep, figure=U16, sound=U16)),
)
_HUD_ROW = Shaped(HudRow, label=_NAME, text=_PHRASE, value=U32, maximum=U32)
_ITEM = Shaped(InventoryItem, name=_NAME, count=U32, figure=optional(int, U16))
_DIALOGUE = Shaped(
    Dialogue,
    number=U16,
    speaker=_NAME,
    text=text(limits.MAX_DIALOGUE_BYTES),
    choices=Listed(within(U8, 0, limits.MAX_CHOICES), _PHRASE),
)
_SOUND_CUE = Shaped(SoundCue, sound=U16, volume=U8, tile=optional(Tile, TILE))
_CUE = Tagged(
    {
        1: (Speech, "speech" / Shaped(Speech, entity_id=ENTITY_ID, text=_TEXT)),
        2: (SoundCue, "sound_cue" / _SOUND_CUE),
    }
)
_PLAYER = Shaped(ListedPlayer, name=_NAME, is_guest=BOOL)
URL = _matching(_TEXT, r"wss?://[!-~]+", "a ws:// or wss:// URL in ASCII")
_EDGE_WALLS = Shaped(EdgeWalls, tile=TILE, mask=within(U8, 1, 0xFF))

# By the name of the `Snapshot` attribute, in the order of their tags.
OPTIONAL_CONTENTS: dict[str, Layout] = {
    "game": checked(_GAME, _contradiction),
    "hud": Shaped(Hud, rows=Repeated(_HUD_ROW, limits.MAX_HUD_ROWS)),
    "inventory": Shaped(Inventory, items=Repeated(_ITEM, limits.MAX_INVENTORY_ITEMS)),
    "dialogue": _DIALOGUE,
    "cues": Repeated(_CUE, limits.MAX_CUES),
    "chat": Repeated(Shaped(ChatLine, sender=_NAME, text=_TEXT), limits.MAX_CHAT_LINES),
    "players": Shaped(PlayerList, total=U32, players=Repeated(_PLAYER, limits.MAX_LISTED_PLAYERS)),
    "edges": Repeated(Numerous(_EDGE_WALLS), limits.MAX_EDGE_WALLS),
}
