"""Converts a recording of version 1 as it is read. No other module knows protocol 1.

Most of that protocol's bytes are today's. What differs is rebuilt here: the welcome, the status
trait, the stride, and the sections that have become panels.
"""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any

import construct as c

from tileglide_client.input import Button
from tileglide_protocol import limits
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.game_info import ActionInfo, Feature, Footstep, GameInfo
from tileglide_protocol.look import FULL_HEALTH, TRAIT_HINTS, Badge, Trait, Traits
from tileglide_protocol.manifest import CLEAR, ClipKind, Colour
from tileglide_protocol.messages import (
    Continuation,
    HeroState,
    MapHeader,
    MapStart,
    Snapshot,
    Update,
    Welcome,
)
from tileglide_protocol.panels import Bar, Close, Icon, Panel, PanelPlace, Row, Text
from tileglide_protocol.records import Appear, Change, Motion, Record
from tileglide_protocol.standard_panels import DIALOGUE, HUD, INVENTORY, VITALS
from tileglide_protocol.wire import codec, decode_server, encode, encode_snapshot, reference
from tileglide_protocol.wire.fields import (
    BOOL,
    U8,
    U16,
    U32,
    Layout,
    Listed,
    Repeated,
    Shaped,
    Whole,
    optional,
    text,
)
from tileglide_protocol.wire.game_layout import NAME, TEXT, WORD
from tileglide_protocol.wire.look_layout import traits_layout
from tileglide_protocol.wire.manifest_layout import SHA256
from tileglide_protocol.wire.message_layout import RAW_SECTIONS, SECTIONS, WELCOME_TAG
from tileglide_protocol.wire.parts import Joiner
from tileglide_protocol.wire.record_layout import record_layout
from tileglide_tools.recording.entries import Connected, Entry, Message

_SLOWED, _HASTED, _CHARGING, _FALLEN = 1, 2, 4, 8
_ICE, _GREEN, _GOLD = Colour(124, 212, 240), Colour(98, 204, 112), Colour(252, 216, 80)
_BADGES = {
    _SLOWED: Badge.drawn(_ICE, "x x x", " xxx", "xx xx", " xxx", "x x x"),
    _HASTED: Badge.drawn(_GREEN, "x x", " x x", "  x x", " x x", "x x"),
    _CHARGING: Badge.drawn(_GOLD, " xxx", " xxx", "  x", "", "  x"),
}
_SHOWS_HEALTH, _SHOWS_ARROWS, _HAS_CHAT = 1, 2, 4
_UNLIMITED_ARROWS = 0xFFFF
# What a client offered until the server listed a game's own. The first release listed none.
_STOCK_GAME = GameInfo(
    features=_SHOWS_HEALTH | _SHOWS_ARROWS,
    actions=(
        ActionInfo(5, "throw", "Throw", "f"),
        ActionInfo(6, "cast", "Cast", "c"),
        ActionInfo(7, "strike", "Strike", "space"),
    ),
)
# A dialogue's number and the index of a choice make its key. The last index dismisses it.
_KEYS_A_DIALOGUE = 16


_KEPT_TRAITS = "figure", "facing", "health", "anim_speed", "sub_layer", "size", "parts", "name"
_TRAITS = {name: TRAIT_HINTS[name] for name in _KEPT_TRAITS} | {
    "status": Annotated[int, Trait(4, 0x0F)]
}
_WELCOME = Whole(c.Sequence(U8, c.Const(1, U16), U32, U32, c.Bytes(limits.TOKEN_BYTES), BOOL))
_ACTIONS = Listed(U8, c.Sequence(U8, WORD, NAME, WORD))
_FOOTSTEPS = Listed(U16, Shaped(Footstep, figure=U16, sound=U16))
_SAME_TAGS = "manifest", "place", "tiles", "sight", "entities", "stride", "echo", "hero", "notice"
_RENUMBERED = "cues", "chat", "players", "edges"
# Each section's name and layout, by its tag.
_SECTIONS: dict[int, tuple[str, Layout]] = {
    **{tag: (name, SECTIONS[name]) for tag, name in enumerate(_SAME_TAGS, 0x01)},
    **{tag: (name, SECTIONS[name]) for tag, name in enumerate(_RENUMBERED, 0x84)},
    0x05: ("entities", Repeated(record_layout(traits_layout(_TRAITS)), limits.MAX_RECORDS)),
    0x08: ("hero", c.Sequence(U16, U32)),
    0x80: ("game", c.Sequence(NAME, U8, _ACTIONS, Listed(U16, SHA256), _FOOTSTEPS)),
    0x81: (HUD, Repeated(c.Sequence(NAME, TEXT, U32, U32), 16)),
    0x82: (INVENTORY, Repeated(c.Sequence(NAME, U32, optional(int, U16)), 32)),
    0x83: (DIALOGUE, c.Sequence(U16, NAME, text(1024), Listed(U8, TEXT))),
}


def converted(entries: Iterable[Entry]) -> Iterator[Entry]:
    """The entries that today's client would have recorded."""
    connection = _Connection()
    for entry in entries:
        if isinstance(entry, Connected):
            connection = _Connection()
        if isinstance(entry, Message):
            yield from (entry._replace(data=data) for data in connection.convert(entry.data))
        elif isinstance(entry, Button) and entry.name == "tab" and not entry.flags:
            yield entry._replace(name="p")  # Tab listed the players, and now opens the drawer.
        else:
            yield entry


class _Connection:
    """Converts one connection's messages. It remembers what the vitals panel is made from."""

    def __init__(self) -> None:
        self._joiner = Joiner()
        self._game = _STOCK_GAME
        self._hero_id, self._health, self._arrows = 0, FULL_HEALTH, 0
        self._vitals: Panel | Close = Close(VITALS)

    def convert(self, data: bytes) -> list[bytes]:
        try:
            if data[:1] == bytes([WELCOME_TAG]):
                _, _, *fields = reference.parse(_WELCOME, data)
                return [encode(Welcome(*fields))]
            message = decode_server(data)
            if not isinstance(message, MapStart | Continuation):
                return [data]
            whole = self._joiner.add(message)
            return encode_snapshot(self._snapshot(whole[0], b"".join(whole[1]))) if whole else []
        except ProtocolError:
            return [b""]  # The original client hung up on it, and this makes today's do the same.

    def _snapshot(self, header: MapHeader, body: bytes) -> Snapshot:
        sections = _read_sections(body)
        if header.update is Update.NEW_MAP:
            self._vitals, self._arrows = Close(VITALS), 0
        if "game" in sections:
            title, features, actions, sounds, footsteps = sections["game"]
            actions = tuple(ActionInfo(*each) for each in actions)
            self._game = GameInfo(title, features, actions, sounds, footsteps)
        if "game" in sections or header.update is Update.NEW_MAP:
            chat = Feature.CHAT if self._game.features & _HAS_CHAT else 0
            sections["game"] = self._game._replace(features=int(Feature.LAB_BUTTONS | chat))
        if "hero" in sections:
            self._arrows, target_id = sections["hero"]
            sections["hero"] = HeroState(target_id=target_id)
        sections["entities"] = tuple(map(self._record, sections.get("entities", ())))

        panels = [make(sections.pop(name)) for name, make in _PANELS.items() if name in sections]
        if (vitals := self._vitals_now()) != self._vitals:
            self._vitals = vitals
            panels.insert(0, vitals)
        return Snapshot(header, panels=tuple(panels), **sections)

    def _record(self, record: Record) -> Record:
        if not isinstance(record, Appear | Change):
            return record
        if isinstance(record, Appear) and record.motion_flags & Motion.CAMERA_ANCHOR:
            self._hero_id, self._health = record.entity_id, FULL_HEALTH
        if record.entity_id == self._hero_id:
            self._health = record.traits.get("health", self._health)
        traits = Traits(record.traits)
        if (status := traits.pop("status", None)) is not None:
            traits.update(
                pose=ClipKind.FALLEN if status & _FALLEN else ClipKind.IDLE,
                aura=_GOLD if status & _CHARGING else CLEAR,
                badges=tuple(badge for flag, badge in _BADGES.items() if status & flag),
            )
        return record._replace(traits=traits)

    def _vitals_now(self) -> Panel | Close:
        rows = []
        if self._game.features & _SHOWS_HEALTH:
            rows.append(Row((Text("Health"), Bar(self._health, FULL_HEALTH, f"{self._health}%"))))
        if self._game.features & _SHOWS_ARROWS:
            count = "Unlimited" if self._arrows == _UNLIMITED_ARROWS else str(self._arrows)
            rows.append(Row((Text("Arrows"), Text(count))))
        return _listing(VITALS, rows)


def _read_sections(body: bytes) -> dict[str, Any]:
    sections = {}
    for tag, content in codec.read(RAW_SECTIONS, body):
        if tag in _SECTIONS:
            name, layout = _SECTIONS[tag]
            # A stride has since gained one byte, which says whether the hero is frozen.
            sections[name] = codec.read(layout, content + b"\0" * (name == "stride"))
    return sections


def _listing(name: str, rows: list[Row]) -> Panel | Close:
    return Panel(name, place=PanelPlace.CORNER, rows=tuple(rows)) if rows else Close(name)


def _hud(values: Iterable[Any]) -> Panel | Close:
    rows = [
        Row((Text(label), Bar(min(value, most), most, words) if most else Text(words)))
        for label, words, value, most in values
    ]
    return _listing(HUD, rows)


def _inventory(items: Iterable[Any]) -> Panel | Close:
    """It stays open, as it was when it was recorded."""
    rows = [
        Row((*([] if figure is None else [Icon(figure)]), Text(name), Text(str(count))))
        for name, count, figure in items
    ]
    return _listing(INVENTORY, rows)


def _dialogue(fields: Any) -> Panel | Close:
    number, speaker, words, choices = fields
    if not number:
        return Close(DIALOGUE)
    first_key = number * _KEYS_A_DIALOGUE
    rows = (Row((Text(choice),), key) for key, choice in enumerate(choices, first_key))
    dismiss_key = first_key + _KEYS_A_DIALOGUE - 1
    return Panel(DIALOGUE, speaker, PanelPlace.BOTTOM, (Row((Text(words),)), *rows), dismiss_key)


_PANELS = {HUD: _hud, INVENTORY: _inventory, DIALOGUE: _dialogue}
