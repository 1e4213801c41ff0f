"""Decides where each card goes, so that none covers the hero or another card.

Cards take their turns by importance. Each has an anchor, and goes to the free rectangle that best
weighs nearness to that against how much of the card would show. Panels shrink and scroll.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple, TypeVarTuple

import pygame
from pygame import Rect, Surface

from tileglide_client.input.menu import Choice
from tileglide_client.presentation.frame import Frame
from tileglide_client.view import theme
from tileglide_client.view.interface import cards
from tileglide_client.view.interface.buttons import (
    action_bar,
    action_buttons,
    button_bar,
    client_buttons,
    switch_buttons,
)
from tileglide_client.view.interface.conversation import chat_card, players_card
from tileglide_client.view.interface.panel_card import PanelView, panel_card
from tileglide_client.view.interface.scrolling import Scrolling
from tileglide_client.view.interface.space import Anchor, FreeSpace, anchored
from tileglide_client.view.interface.style import LARGE, PAD, TEXT, Card, Style
from tileglide_client.view.interface.table import MIDDLE_PLACES
from tileglide_client.view.lens import Size
from tileglide_client.view.overlay import Overlay
from tileglide_client.view.picture import Picture
from tileglide_protocol.panels import Panel, PanelPlace

_Values = TypeVarTuple("_Values")

_GAP = 4
_CLEARING = (120, 40)
_LEAST_PANEL, _LEAST_MESSAGE, _LEAST_CHAT = (170, 90), (200, 36), (220, 40)
_TALLEST_PANEL = 480
_CHAT_WIDTH, _CHAT_ROWS, _COMPACT_CHAT_ROWS = 400, 6, 3
# A window that is lower than this has one row of actions at a time.
_LOW_WINDOW_PX = 420
_TURNS = (PanelPlace.CORNER, *MIDDLE_PLACES, PanelPlace.TOP, PanelPlace.BANNER, PanelPlace.SIDE)


class Squeeze(IntEnum):
    """What gives way to the panel that has the keys, in a window that is short of room."""

    NOTHING = 0
    MINIMAP = 1
    CORNER = 2


class Placed(NamedTuple):
    """A card in the window."""

    slot: str
    card: Card
    area: Rect


@dataclass
class Memory:
    """What outlasts one layout: the cards that were made, and what the player has scrolled."""

    cards: dict[str, tuple[object, Card]] = field(default_factory=dict)
    scrolling: dict[str, Scrolling] = field(default_factory=dict)  # by slot
    action_page: int = 0

    def card(
        self, slot: str, style: Style, make: Callable[[Style, *_Values], Card], *values: *_Values
    ) -> Card:
        """A card, made again only if the values differ from the last for its slot."""
        kept, key = self.cards.get(slot), (style.scale, values)
        if kept is None or kept[0] != key:
            kept = self.cards[slot] = key, make(style, *values)
            surface = kept[1].surface
            if surface.width and surface.get_at(surface.get_rect().center).a == 255:
                surface.set_alpha(255, pygame.RLEACCEL)  # copied, not blended
        return kept[1]


class Surroundings(NamedTuple):
    """What a layout must fit round."""

    room: Rect
    hero: Rect | None  # None if there is no hero to see
    is_hero_still: bool  # whether the camera holds it there. If not, edge panels ignore it
    live: dict[str, Size]  # by slot: the maps and the netgraph, which are drawn afresh


class Layout:
    """One arrangement of the cards. With `has_more`, it offers a button for those left out."""

    def __init__(
        self,
        style: Style,
        memory: Memory,
        around: Surroundings,
        overlay: Overlay,
        squeeze: Squeeze,
        *,
        has_more: bool,
    ) -> None:
        self.placed: list[Placed] = []
        """Back to front."""
        self.left_out: set[str] = set()
        """The panels that found no room."""
        self.scrolled: set[str] = set()
        """The panels that show only in part."""
        self.is_focus_cramped = False
        self.typing_rect: Rect | None = None
        self._style, self._memory, self._around, self._overlay = style, memory, around, overlay
        self._squeeze, self._has_more = squeeze, has_more
        self._room = self._above_bars = around.room
        self._free = FreeSpace(around.room)
        if around.hero and around.is_hero_still:
            self._free = self._free.without(self._clearing(around.hero))
        self._clear_of_controls = self._free

    def arrange(self, picture: Picture | None, trouble: str) -> "Layout":
        """Places every card that is due. `trouble` is a message of the view's own."""
        overlay, live = self._overlay, self._around.live
        frame = None if picture is None or overlay.bare else picture.frame
        if picture and frame:
            self._place_bars(frame)
            if overlay.chat is not None:
                self._place_chat(frame)
            self._clear_of_controls = self._free
            self._place_panels(picture)
        self._place_messages(frame, trouble, has_world=picture is not None)
        if frame and overlay.chat is None:
            self._place_chat(frame)
        if frame and overlay.shows(Choice.PLAYERS):
            players = frame.hud.players

            def make(room: Size) -> Card:
                return self._card("players", players_card, players, room)

            anchor = "midright", self._room.midright
            self._place_anyway("players", make, self._above_bars.size, _LEAST_PANEL, anchor)
        if size := live.get("netgraph"):
            anchor = "bottomright", self._above_bars.bottomright
            free = self._best(self._free, size, size, anchor) or self._room
            self._place("netgraph", _blank(size), anchor, free)
        if picture and "region" in live:
            self._place_map("region", picture.frame, ("center", self._above_bars.center))
        self._place_modal(frame)
        return self

    def _place_bars(self, frame: Frame) -> None:
        """The buttons, or a replay's bar."""
        style, room, overlay = self._style, self._room, self._overlay
        if overlay.playback is not None:
            card = self._card("playback", cards.playback_card, overlay.playback, room.width)
            self._place("playback", card, ("midbottom", room.midbottom), room)
        else:
            buttons = client_buttons(frame, overlay, has_more=self._has_more)
            if style.is_compact:
                buttons = tuple(each for each in buttons if each.name in ("panels", "chat", "menu"))
            card = self._card("client", button_bar, buttons, room.width, False)
            self._place("client", card, ("bottomright", room.bottomright), room)
            if not style.is_compact:
                switches = switch_buttons(frame, overlay)
                card = self._card("switches", button_bar, switches, room.width // 3, False)
                self._place("switches", card, ("bottomleft", room.bottomleft), room)
            if actions := action_buttons(frame, overlay):
                rows, page = 1 + (room.height >= _LOW_WINDOW_PX), self._memory.action_page
                card = self._card("actions", action_bar, actions, room.width, rows, page)
                size, anchor = card.surface.size, ("midbottom", room.midbottom)
                self._place(
                    "actions", card, anchor, self._best(self._free, size, size, anchor) or room
                )
        top = min(each.area.top for each in self.placed) - style.px(_GAP)
        self._above_bars = room.move_to(height=max(top - room.top, 1))

    def _place_panels(self, picture: Picture) -> None:
        state = self._overlay.panels
        panels = [
            each
            for place in _TURNS
            for each in picture.frame.panels
            if each.place is place
            and each.name not in state.hidden
            and (place is not PanelPlace.DRAWER or each.name == state.opened)
        ]
        focused = [each for each in panels if each.name == state.focused]
        corner = [each for each in panels if each.place is PanelPlace.CORNER]
        early = (corner, corner + focused, focused + corner)[self._squeeze]
        for panel in {each.name: each for each in early}.values():
            self._place_panel(panel, picture)
        if "minimap" in self._around.live:
            self._place_map("minimap", picture.frame, ("topright", self._room.topright))
        for panel in panels:
            if panel not in early:
                self._place_panel(panel, picture)

    def _place_panel(self, panel: Panel, picture: Picture) -> None:
        style, overlay, room, hero = self._style, self._overlay, self._room, self._around.hero
        view = PanelView(panel, picture.sprites, overlay.page_url)
        if overlay.form is None and panel.name == overlay.panels.focused:
            view = view._replace(
                has_keys=True, selected=overlay.panels.selected, typed=overlay.typed
            )
        tallest = (
            room.height * 3 // 5 if panel.place not in MIDDLE_PLACES else style.px(_TALLEST_PANEL)
        )
        wanted, anchor = view.size(style, (room.width, tallest)), self._anchor(panel.place)
        space = (
            self._free.without(self._clearing(hero))
            if hero and panel.place in (*MIDDLE_PLACES, PanelPlace.BANNER)
            else self._free
        )
        free = self._best(space, wanted, self._px(_LEAST_PANEL), anchor)
        if free is None and view.has_keys and self._squeeze is Squeeze.CORNER:
            free = self._above_bars  # a window too small for both the hero and the panel
        if free is None:
            self.left_out.add(panel.name)
            self.is_focus_cramped |= view.has_keys
            return
        size = view.size(style, (free.width, min(free.height, max(tallest, wanted[1]))))
        if self._place_scrolling(f"panel:{panel.name}", view, size, anchor, free):
            self.scrolled.add(panel.name)
            self.is_focus_cramped |= view.has_keys and size[1] < wanted[1] * 3 // 4
        if view.has_keys:
            self._clear_of_controls = self._clear_of_controls.without(self.placed[-1].area)

    def _place_scrolling(
        self, slot: str, view: PanelView, size: Size, anchor: Anchor, free: Rect
    ) -> bool:
        """Returns whether only a part of the panel shows."""
        scrolling = self._memory.scrolling.setdefault(slot, Scrolling())
        lines = self._overlay.panels.scrolled.get(view.panel.name, 0)
        view = view._replace(scroll_px=scrolling.follow(self._style, view, size, lines))
        area = self._place(slot, self._card(slot, panel_card, view, size), anchor, free)
        if view.typed is not None:
            self.typing_rect = area
        return scrolling.is_needed

    def _anchor(self, place: PanelPlace) -> Anchor:
        room = self._room
        minimap = (each.area.bottom for each in self.placed if each.slot == "minimap frame")
        anchors = {
            PanelPlace.CORNER: ("topleft", room.topleft),
            PanelPlace.TOP: ("midtop", room.midtop),
            PanelPlace.SIDE: ("topright", (room.right, max(minimap, default=room.top))),
            PanelPlace.BANNER: ("center", (room.centerx, room.top + room.height * 2 // 7)),
            PanelPlace.BOTTOM: ("midbottom", self._above_bars.midbottom),
        }
        middle: Anchor = "center", self._above_bars.center
        if (hero := self._around.hero) and self._around.is_hero_still and room.w > room.h:
            middle = "midleft", (self._clearing(hero).right, self._above_bars.centery)
        return anchors.get(place, middle)

    def _place_chat(self, frame: Frame) -> None:
        style, hud, typed = self._style, frame.hud, self._overlay.chat
        lines = hud.chat if typed is not None else hud.chat[len(hud.chat) - hud.fresh_lines :]
        if typed is None and not lines:
            return
        rows = (_COMPACT_CHAT_ROWS if style.is_compact else _CHAT_ROWS) * (
            1 if typed is None else 2
        )
        wanted = min(style.px(_CHAT_WIDTH), self._room.width), rows * style.pitch() + style.px(PAD)
        least = self._px((_LEAST_CHAT[0], _LEAST_CHAT[1] * (1 if typed is None else 2)))
        anchor = "bottomleft", self._above_bars.bottomleft
        free = self._best(self._free, wanted, least, anchor)
        if free := free or (self._above_bars if typed is not None else None):
            size = min(wanted[0], free.width), min(wanted[1], free.height)
            note = "" if typed is None else self._overlay.note
            area = self._place(
                "chat", self._card("chat", chat_card, lines, typed, note, size), anchor, free
            )
            self.typing_rect = self.typing_rect if typed is None else self._last_line(area)

    def _place_map(self, slot: str, frame: Frame, anchor: Anchor) -> None:
        """The minimap shows only where its own corner is free. The region map covers the middle."""
        size = self._around.live[slot]
        card = self._card(f"{slot} frame", cards.map_frame, frame.place.name, size)
        area = anchored(card.surface.size, anchor, self._room)
        free = self._best(self._free, area.size, area.size, anchor)
        if slot == "region" or (free and free.contains(area)):
            self._place(f"{slot} frame", card, anchor, area)
            inset = self._px((cards.MAP_RIM, cards.MAP_TITLE))
            self.placed.append(Placed(slot, _blank(size), Rect(area.move(inset).topleft, size)))

    def _place_messages(self, frame: Frame | None, trouble: str, *, has_world: bool) -> None:
        overlay, room = self._overlay, self._room
        key = overlay.key("interpolation")
        warning = f"Interpolation is off{key and f': press {key}'}"
        is_rough = frame is not None and not overlay.shows(Choice.INTERPOLATION)
        messages = {
            "caption": (overlay.caption, LARGE + 2, theme.PAPER),
            "warning": (warning if is_rough else "", LARGE, theme.RED),
            "connection": ("" if overlay.form else overlay.status, LARGE, theme.GOLD),
            "trouble": (trouble, TEXT, theme.RED),
            "notice": (frame.notice if frame else "", TEXT + 2, theme.PAPER),
            "note": (
                overlay.note if overlay.chat is None and not overlay.form else "",
                TEXT,
                theme.ICE,
            ),
        }
        anchor = ("midtop", room.midtop) if has_world else ("center", room.center)
        for slot, message in messages.items():

            def make(
                room: Size, slot: str = slot, message: tuple[str, int, theme.Tone] = message
            ) -> Card:
                return self._card(slot, cards.banner, *message, room)

            if message[0]:
                widest = min(room.width, self._style.px(cards.BANNER_WIDTH))
                self._place_anyway(slot, make, (widest, room.height), _LEAST_MESSAGE, anchor)

    def _place_anyway(
        self, slot: str, make: Callable[[Size], Card], most: Size, least: Size, anchor: Anchor
    ) -> None:
        """Places a card that must be read whole. With no room, it covers panels but no control."""
        wanted = make(most).surface.size
        for space in (self._free, self._clear_of_controls):
            if free := self._best(space, wanted, self._px(least), anchor):
                card = make((min(free.width, most[0]), most[1]))
                if card.surface.height <= free.height:
                    break
        else:
            free = free or self._room
            card = make((min(free.width, most[0]), free.height))
        area = self._place(slot, card, anchor, free)
        self._clear_of_controls = self._clear_of_controls.without(area)

    def _place_modal(self, frame: Frame | None) -> None:
        """The cards that the player opens over everything else."""
        style, room, overlay = self._style, self._room, self._overlay
        middle, menu = ("center", room.center), overlay.menu
        if frame is not None and overlay.shows(Choice.HELP):
            card = self._card("help", cards.help_card, _controls(frame, overlay), room.size)
            self._place("help", card, middle, room)
        if overlay.console is not None:
            log = tuple(overlay.console_log)[-12:]
            card = self._card("console", cards.console_card, overlay.console, log, room.width)
            self.typing_rect = self._last_line(
                self._place("console", card, ("topleft", room.topleft), room)
            )
        if menu.is_open or overlay.form:
            window = room.inflate([2 * style.px(PAD)] * 2)
            self._place(
                "curtain", self._card("curtain", cards.curtain, window.size), middle, window
            )
        if overlay.form:
            view = PanelView(overlay.form, None, "", True, overlay.panels.selected, overlay.typed)
            self._place_scrolling("form", view, view.size(style, room.size), middle, room)
            if overlay.note:
                card = self._card("note", cards.banner, overlay.note, TEXT, theme.ICE, room.size)
                self._place("note", card, ("midtop", room.midtop), room)
        elif menu.is_open:
            card = self._card(
                "menu", cards.menu_card, menu.title, menu.rows, menu.selected, room.size
            )
            self._place("menu", card, middle, room)

    def _clearing(self, hero: Rect) -> Rect:
        """A large window keeps the hero's neighbours in view too."""
        return hero if self._style.is_compact else hero.inflate(self._px(_CLEARING))

    def _best(self, space: FreeSpace, wanted: Size, least: Size, anchor: Anchor) -> Rect | None:
        return space.best_for(wanted, least, anchor, reach=max(self._room.size))

    def _card(self, slot: str, make: Callable[[Style, *_Values], Card], *values: *_Values) -> Card:
        return self._memory.card(slot, self._style, make, *values)

    def _place(self, slot: str, card: Card, anchor: Anchor, within: Rect) -> Rect:
        area = anchored(card.surface.size, anchor, within)
        self.placed.append(Placed(slot, card, area))
        self._free = self._free.without(area.inflate([2 * self._style.px(_GAP)] * 2))
        return area

    def _px(self, size: Size) -> Size:
        return self._style.px(size[0]), self._style.px(size[1])

    def _last_line(self, area: Rect) -> Rect:
        return area.move_to(height=self._style.px(TEXT + PAD), bottom=area.bottom)


def _blank(size: Size) -> Card:
    """Holds the place of a picture that is drawn afresh."""
    return Card(Surface(size, depth=8), is_solid=False)


def _controls(frame: Frame, overlay: Overlay) -> tuple[tuple[str, str], ...]:
    key = overlay.key
    buttons = (
        *switch_buttons(frame, overlay),
        *action_buttons(frame, overlay),
        *client_buttons(frame, overlay, has_more=False),
    )
    keys = (
        (" ".join(key(name) for name in ("up", "left", "down", "right")), "Walk, as do the arrows"),
        ("Click", "Walk to, or choose"),
        ("Double click", "Run to"),
        ("Drag", "Follow the pointer"),
        ("Wheel", "Zoom, or scroll"),
        *((each.key, each.label) for each in buttons),
        (key("server-tiles") * overlay.menu.offers(Choice.SERVER_TILES), "Server tiles"),
        (key("console"), "Console"),
    )
    return tuple(each for each in keys if each[0])
