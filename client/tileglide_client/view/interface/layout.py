"""Places the cards in the window, and remembers where, so that a pixel can name a button."""

from collections.abc import Callable
from typing import TypeVarTuple

import pygame
from pygame import Rect, Surface

from tileglide_client.input.menu import Choice
from tileglide_client.presentation.frame import Frame
from tileglide_client.view import theme
from tileglide_client.view.interface import cards
from tileglide_client.view.interface.buttons import (
    action_buttons,
    button_bar,
    client_buttons,
    netcode_buttons,
)
from tileglide_client.view.interface.chart import Chart
from tileglide_client.view.interface.conversation import chat_card, dialogue_card, players_card
from tileglide_client.view.interface.status import inventory_card, status_card, status_rows
from tileglide_client.view.interface.style import (
    LARGE,
    PAD,
    SMALL,
    TEXT,
    Card,
    Hotspot,
    Style,
    scale_for,
)
from tileglide_client.view.lens import Pixel
from tileglide_client.view.netgraph import Netgraph
from tileglide_client.view.overlay import Overlay
from tileglide_client.view.picture import Picture
from tileglide_client.view.text.lettering import Lettering
from tileglide_protocol.records import Status

_Values = TypeVarTuple("_Values")
_Maps = tuple[Surface | None, Surface | None]

_MINIMAP, _COMPACT_MINIMAP = (184, 100), (128, 64)
_LARGEST_REGION_MAP = (960, 540)
# A smaller window shows only the world.
_LEAST_WINDOW = (160, 120)
# Messages go between the top cards if they have this much width there, and under them if not.
_LEAST_BANNER = 280
_FALLEN = "You have fallen"
_CHAT_WIDTH, _CHAT_ROWS, _COMPACT_CHAT_ROWS = 400, 6, 3


class Interface:
    """Draws an overlay, with or without a world under it."""

    def __init__(self, lettering: Lettering) -> None:
        self._style, self._netgraph = Style(1, lettering), Netgraph(lettering)
        self._chart: Chart | None = None
        self._kept: dict[str, tuple[object, Card]] = {}
        self._placed: list[tuple[Card, Rect]] = []  # back to front
        self._placed_for: object = None
        self.typing_rect: Rect | None = None
        """Where the last frame drew the line being typed."""

    @property
    def settled(self) -> bool:
        """Whether the same frame would look the same a moment later."""
        return self._chart is None or self._chart.settled

    def forget_art(self) -> None:
        """Makes the maps take their colours afresh."""
        self._chart = None

    def hotspot_at(self, pixel: Pixel) -> Hotspot | None:
        """What the last frame drew of the interface at a pixel. None where the world shows."""
        for card, area in reversed(self._placed):
            if card.is_solid and area.collidepoint(pixel):
                spots = (each._replace(area=each.area.move(area.topleft)) for each in card.hotspots)
                return next((s for s in spots if s.area.collidepoint(pixel)), Hotspot(Rect()))
        return None

    def draw(
        self, surface: Surface, picture: Picture | None, overlay: Overlay, trouble: str
    ) -> None:
        """Draws every card that is due. `trouble` is a message of the view's own."""
        if surface.width < _LEAST_WINDOW[0] or surface.height < _LEAST_WINDOW[1]:
            self._placed, self._placed_for = [], None
            return
        if self._style.scale != (scale := scale_for(surface.size)):
            self._style = Style(scale, self._style.lettering)
        room = surface.get_rect().inflate([-2 * self._style.px(PAD)] * 2)
        maps = self._maps(room, picture, overlay) if picture else (None, None)
        shown = picture and (_hud_values(picture.frame), picture.sprites)
        if self._placed_for != (state := (room, shown, maps, overlay.appearance(), trouble)):
            self._placed, self._placed_for, self.typing_rect = [], state, None
            self._lay_out(room, picture, overlay, maps, trouble)
        surface.fblits([(card.surface, area) for card, area in self._placed])
        if overlay.pointer is not None:
            self._draw_hover(surface, room, overlay.pointer)

    def _maps(self, room: Rect, picture: Picture, overlay: Overlay) -> _Maps:
        """The minimap and the region map, if they show. Each is a new surface when it changes."""
        style, minimap, region_map = self._style, None, None
        if overlay.bare and not overlay.shows(Choice.REGION_MAP):
            self._chart = None
            return None, None
        if self._chart is None or self._chart.scenery is not picture.frame.scenery:
            self._chart = Chart(picture.frame)
        if not overlay.bare:
            width, height = _COMPACT_MINIMAP if style.is_compact else _MINIMAP
            minimap = self._chart.minimap(picture, (style.px(width), style.px(height)), style.scale)
        if overlay.shows(Choice.REGION_MAP):
            width, height = map(style.px, _LARGEST_REGION_MAP)
            size = min(room.w * 3 // 4, width), min(room.h * 2 // 3, height)
            region_map = self._chart.region_map(picture, size)
        return minimap, region_map

    def _lay_out(
        self, room: Rect, picture: Picture | None, overlay: Overlay, maps: _Maps, trouble: str
    ) -> None:
        style, (minimap, region_map) = self._style, maps
        free, messages = room.copy(), room.copy()
        frame = None if picture is None or overlay.bare else picture.frame
        if picture is None:
            messages.top = room.centery - 2 * style.px(PAD)
        elif frame is not None:
            messages = self._place_top(room, picture, minimap)
            free.height = self._place_bottom(room, frame, overlay) - room.top
        if overlay.shows(Choice.NETGRAPH):
            graph = Card(self._netgraph.render(overlay.diagnostics), is_solid=False)
            self._place(graph, bottomright=free.bottomright)
        if picture and region_map:
            self._place_map("region", picture.frame, region_map, center=room.center)
        if frame is not None:
            self._place_conversation(free, room, frame, overlay)
        self._place_messages(messages, frame, overlay, trouble)
        self._place_modal(room, frame, overlay)

    def _place_top(self, room: Rect, picture: Picture, minimap: Surface | None) -> Rect:
        """The status cards and the minimap. Returns the room that is left for messages."""
        style, frame, gap = self._style, picture.frame, self._style.px(4)
        left = Rect(room.topleft, (0, 0))
        if rows := status_rows(frame):
            card = self._card("status", status_card, rows, room.height * 3 // 5)
            left = self._place(card, topleft=room.topleft).inflate(0, 2 * gap)
        if items := frame.hud.inventory:
            card = self._card("inventory", inventory_card, items, picture.sprites, room.height // 4)
            below = self._place(card, topleft=left.bottomleft)
            left = left if rows else below
        right = Rect(room.topright, (0, 0))
        if minimap and left.width + minimap.width + 4 * gap < room.width:
            right = self._place_map("minimap", frame, minimap, topright=room.topright)
        between = room.inflate(-2 * (max(left.width, right.width) + 2 * gap), 0)
        if between.width >= style.px(_LEAST_BANNER):
            return between
        return room.move_to(top=max(left.bottom, right.bottom + gap))

    def _place_bottom(self, room: Rect, frame: Frame, overlay: Overlay) -> int:
        """The buttons, or a replay's bar. Returns the top of what they take."""
        style, game, gap = self._style, frame.hud.game, self._style.px(4)
        if overlay.playback is not None:
            card = self._card("playback", cards.playback_card, overlay.playback, room.width)
            return self._place(card, midbottom=room.midbottom).top - gap
        buttons = client_buttons(game, overlay)
        if style.is_compact:
            buttons = tuple(each for each in buttons if each.name in ("chat", "menu"))
        card = self._card("client", button_bar, buttons, room.width, False)
        right = self._place(card, bottomright=room.bottomright)
        left, top = Rect(room.bottomleft, (0, 0)), right.top
        if not style.is_compact:
            card = self._card("netcode", button_bar, netcode_buttons(overlay), room.w // 3, False)
            left = self._place(card, bottomleft=room.bottomleft)
        if actions := action_buttons(game, overlay):
            between = Rect(left.right, 0, right.left - left.right, room.bottom).inflate(-4 * gap, 0)
            card = self._card("actions", button_bar, actions, room.width, True)
            area = card.surface.get_rect(midbottom=room.midbottom)
            if area.width <= between.width:
                area.clamp_ip(between)
            else:
                area.bottom = min(left.top, right.top) - gap
            top = self._place(card, topleft=area.topleft).top
        return min(top, left.top) - gap

    def _place_conversation(self, free: Rect, room: Rect, frame: Frame, overlay: Overlay) -> None:
        style, hud, typed = self._style, frame.hud, overlay.chat
        dialogue = None
        if hud.dialogue is not None:
            card = self._card("dialogue", dialogue_card, hud.dialogue, overlay.choice, room.size)
            dialogue = card, card.surface.get_rect(midbottom=free.midbottom).clamp(room)
        lines = hud.chat if typed is not None else hud.chat[len(hud.chat) - hud.fresh_lines :]
        if typed is not None or (lines and not (dialogue and style.is_compact)):
            rows = _COMPACT_CHAT_ROWS if style.is_compact else _CHAT_ROWS
            rows *= 1 if typed is None else 2
            width = min(style.px(_CHAT_WIDTH), room.width)
            chat = self._card("chat", chat_card, lines, typed, width, rows)
            area = chat.surface.get_rect(bottomleft=free.bottomleft)
            if dialogue and area.colliderect(dialogue[1]):
                area.bottom = dialogue[1].top - style.px(4)
            area = self._place(chat, topleft=area.clamp(room).topleft)
            self.typing_rect = None if typed is None else self._last_line(area)
        if dialogue:
            self._place(dialogue[0], topleft=dialogue[1].topleft)
        if overlay.shows(Choice.PLAYERS):
            card = self._card("players", players_card, hud.players, free.size)
            self._place(card, midright=free.midright)

    def _place_map(self, slot: str, frame: Frame, chart: Surface, **anchor: Pixel) -> Rect:
        area = self._place(
            self._card(slot, cards.map_frame, frame.place.name, chart.size), **anchor
        )
        inset = self._style.px(cards.MAP_RIM), self._style.px(cards.MAP_TITLE)
        self._place(Card(chart, is_solid=False), topleft=area.move(inset).topleft)
        return area

    def _place_messages(
        self, room: Rect, frame: Frame | None, overlay: Overlay, trouble: str
    ) -> None:
        key = overlay.key("interpolation")
        warning = f"Interpolation is off{key and f': press {key}'}"
        is_rough = frame is not None and not overlay.shows(Choice.INTERPOLATION)
        is_down = frame is not None and frame.hero.look.status & Status.FALLEN
        notice = frame.notice if frame else ""
        notice = "" if is_down and notice.rstrip(".") == _FALLEN else notice
        messages = {
            "caption": (overlay.caption, LARGE + 2, theme.PAPER),
            "warning": (warning if is_rough else "", LARGE, theme.RED),
            "connection": (overlay.status, LARGE, theme.GOLD),
            "trouble": (trouble, TEXT, theme.RED),
            "fall": (_FALLEN if is_down else "", LARGE + 6, theme.RED),
            "notice": (notice, TEXT + 2, theme.PAPER),
        }
        top = room.top
        for slot, message in messages.items():
            if message[0]:
                card = self._card(slot, cards.banner, *message, room.width)
                top = self._place(card, midtop=(room.centerx, top)).bottom + self._style.px(4)

    def _place_modal(self, room: Rect, frame: Frame | None, overlay: Overlay) -> None:
        if frame is not None and overlay.shows(Choice.HELP):
            card = self._card("help", cards.help_card, _controls(frame, overlay), room.size)
            self._place(card, center=room.center)
        if overlay.console is not None:
            log = tuple(overlay.console_log)[-12:]
            card = self._card("console", cards.console_card, overlay.console, log, room.width)
            self.typing_rect = self._last_line(self._place(card, topleft=room.topleft))
        if (menu := overlay.menu).is_open:
            window = room.inflate([2 * self._style.px(PAD)] * 2)
            self._place(self._card("curtain", cards.curtain, window.size), topleft=window.topleft)
            card = self._card("menu", cards.menu_card, menu.title, menu.rows, menu.selected, room.h)
            self._place(card, center=room.center)

    def _draw_hover(self, surface: Surface, room: Rect, pointer: Pixel) -> None:
        spot = self.hotspot_at(pointer)
        if spot and spot.button and not spot.button.startswith("seek"):
            pygame.draw.rect(surface, theme.GOLD, spot.area, 1, self._style.px(4))
        if spot and spot.tip:
            tip = self._card("tip", cards.banner, spot.tip, SMALL, theme.PAPER, room.width).surface
            surface.blit(tip, tip.get_rect(midtop=spot.area.midbottom).clamp(room))

    def _card(self, slot: str, make: Callable[[Style, *_Values], Card], *values: *_Values) -> Card:
        """A card, made again only if the values differ from the last for its slot."""
        kept, key = self._kept.get(slot), (self._style.scale, values)
        if kept is None or kept[0] != key:
            kept = self._kept[slot] = key, make(self._style, *values)
            if kept[1].surface.get_at(kept[1].surface.get_rect().center).a == 255:
                kept[1].surface.set_alpha(255, pygame.RLEACCEL)  # copied, not blended
        return kept[1]

    def _place(self, card: Card, **anchor: Pixel) -> Rect:
        area = card.surface.get_rect(**anchor)
        self._placed.append((card, area))
        return area

    def _last_line(self, area: Rect) -> Rect:
        return area.move_to(height=self._style.px(TEXT + PAD), bottom=area.bottom)


def _hud_values(frame: Frame) -> object:
    """All of a frame that the cards depend on."""
    return frame.hud, frame.hero_state, frame.hero.look, frame.notice, frame.place


def _controls(frame: Frame, overlay: Overlay) -> tuple[tuple[str, str], ...]:
    game, key = frame.hud.game, overlay.key
    buttons = *action_buttons(game, overlay), *client_buttons(game, overlay)
    keys = (
        (" ".join(key(name) for name in ("up", "left", "down", "right")), "Walk, as do the arrows"),
        (key("run"), "Run"),
        ("Click", "Walk to, or choose"),
        ("Drag", "Follow the pointer"),
        ("Wheel", "Zoom"),
        *((each.key, each.label) for each in (*buttons, *netcode_buttons(overlay))),
        (key("server-tiles"), "Server tiles"),
        (key("console"), "Console"),
    )
    return tuple(each for each in keys if each[0])
