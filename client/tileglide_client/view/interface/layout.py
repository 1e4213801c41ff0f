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
from tileglide_client.view.lens import Pixel, Size
from tileglide_client.view.netgraph import Netgraph
from tileglide_client.view.overlay import Overlay
from tileglide_client.view.picture import Picture
from tileglide_client.view.text.lettering import Lettering
from tileglide_protocol.records import Status

_Values = TypeVarTuple("_Values")

_MINIMAP, _COMPACT_MINIMAP = (184, 100), (128, 64)
_LARGEST_REGION_MAP = (960, 540)
# A smaller window shows only the world.
_LEAST_WINDOW = (160, 120)
# Messages go between the top cards if they have this much width there, and under them if not.
_LEAST_BANNER = 280
_CHAT_WIDTH, _CHAT_ROWS, _COMPACT_CHAT_ROWS = 400, 6, 3
_DIMMED = (110, 110, 130)


class Interface:
    """Draws an overlay, with or without a world under it."""

    def __init__(self, lettering: Lettering) -> None:
        self._style, self._netgraph = Style(1, lettering), Netgraph(lettering)
        self._chart: Chart | None = None
        self._kept: dict[str, tuple[object, Card]] = {}
        self._placed: list[tuple[Card, Rect]] = []  # back to front
        self._surface = Surface((0, 0))
        self.typing_rect: Rect | None = None
        """Where the last frame drew the line being typed."""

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
        self._surface, self._placed, self.typing_rect = surface, [], None
        if surface.width < _LEAST_WINDOW[0] or surface.height < _LEAST_WINDOW[1]:
            return
        style = self._style = Style(scale_for(surface.size), self._style.lettering)
        room = surface.get_rect().inflate(-2 * style.px(PAD), -2 * style.px(PAD))
        free, messages = room.copy(), room.copy()
        frame = None if picture is None or overlay.bare else picture.frame
        if picture is None:
            messages.top = room.centery - 2 * style.px(PAD)
        elif frame is not None:
            messages = self._draw_top(room, picture)
            free.height = self._draw_bottom(room, frame, overlay) - room.top
        if overlay.shows(Choice.NETGRAPH):
            graph = Card(self._netgraph.render(overlay.diagnostics), is_solid=False)
            self._place(graph, bottomright=free.bottomright)
        if picture is not None and overlay.shows(Choice.REGION_MAP):
            self._draw_region_map(room, picture)
        if frame is not None:
            self._draw_conversation(free, room, frame, overlay)
        self._draw_messages(messages, frame, overlay, trouble)
        self._draw_modal(room, frame, overlay)
        if overlay.pointer is not None:
            self._draw_hover(room, overlay.pointer)

    def _draw_top(self, room: Rect, picture: Picture) -> Rect:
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
        width, height = _COMPACT_MINIMAP if style.is_compact else _MINIMAP
        size = style.px(width), style.px(height)
        right = Rect(room.topright, (0, 0))
        if left.width + size[0] + 4 * gap < room.width:
            chart = self._chart_of(picture).minimap(picture, size, style.scale)
            right = self._draw_map("minimap", frame, chart, topright=room.topright)
        between = room.inflate(-2 * (max(left.width, right.width) + 2 * gap), 0)
        if between.width >= style.px(_LEAST_BANNER):
            return between
        return room.move_to(top=max(left.bottom, right.bottom + gap))

    def _draw_bottom(self, room: Rect, frame: Frame, overlay: Overlay) -> int:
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

    def _draw_conversation(self, free: Rect, room: Rect, frame: Frame, overlay: Overlay) -> None:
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

    def _draw_region_map(self, room: Rect, picture: Picture) -> None:
        largest = [self._style.px(side) for side in _LARGEST_REGION_MAP]
        size: Size = min(room.w * 3 // 4, largest[0]), min(room.h * 2 // 3, largest[1])
        chart = self._chart_of(picture).region_map(picture, size)
        self._draw_map("region", picture.frame, chart, center=room.center)

    def _draw_map(self, slot: str, frame: Frame, chart: Surface, **anchor: Pixel) -> Rect:
        area = self._place(
            self._card(slot, cards.map_frame, frame.place.name, chart.size), **anchor
        )
        inset = self._style.px(cards.MAP_RIM), self._style.px(cards.MAP_TITLE)
        self._surface.blit(chart, area.move(inset))
        return area

    def _draw_messages(
        self, room: Rect, frame: Frame | None, overlay: Overlay, trouble: str
    ) -> None:
        key = overlay.key("interpolation")
        warning = f"Interpolation is off{key and f': press {key}'}"
        is_rough = frame is not None and not overlay.shows(Choice.INTERPOLATION)
        is_down = frame is not None and frame.hero.look.status & Status.FALLEN
        messages = {
            "caption": (overlay.caption, LARGE + 2, theme.PAPER),
            "warning": (warning if is_rough else "", LARGE, theme.RED),
            "connection": (overlay.status, LARGE, theme.GOLD),
            "trouble": (trouble, TEXT, theme.RED),
            "fall": ("You have fallen" if is_down else "", LARGE + 6, theme.RED),
            "notice": (frame.notice if frame else "", TEXT + 2, theme.PAPER),
        }
        top = room.top
        for slot, message in messages.items():
            if message[0]:
                card = self._card(slot, cards.banner, *message, room.width)
                top = self._place(card, midtop=(room.centerx, top)).bottom + self._style.px(4)

    def _draw_modal(self, room: Rect, frame: Frame | None, overlay: Overlay) -> None:
        if frame is not None and overlay.shows(Choice.HELP):
            card = self._card("help", cards.help_card, _controls(frame, overlay), room.size)
            self._place(card, center=room.center)
        if overlay.console is not None:
            log = tuple(overlay.console_log)[-12:]
            card = self._card("console", cards.console_card, overlay.console, log, room.width)
            self.typing_rect = self._last_line(self._place(card, topleft=room.topleft))
        if (menu := overlay.menu).is_open:
            self._surface.fill(_DIMMED, special_flags=pygame.BLEND_RGB_MULT)
            self._placed = [(Card(self._surface), self._surface.get_rect())]
            card = self._card("menu", cards.menu_card, menu.title, menu.rows, menu.selected, room.h)
            self._place(card, center=room.center)

    def _draw_hover(self, room: Rect, pointer: Pixel) -> None:
        spot = self.hotspot_at(pointer)
        if spot and spot.button and not spot.button.startswith("seek"):
            pygame.draw.rect(self._surface, theme.GOLD, spot.area, 1, self._style.px(4))
        if spot and spot.tip:
            tip = self._card("tip", cards.banner, spot.tip, SMALL, theme.PAPER, room.width).surface
            self._surface.blit(tip, tip.get_rect(midtop=spot.area.midbottom).clamp(room))

    def _card(self, slot: str, make: Callable[[Style, *_Values], Card], *values: *_Values) -> Card:
        """A card, made again only if the values differ from the last for its slot."""
        kept, key = self._kept.get(slot), (self._style.scale, values)
        if kept is None or kept[0] != key:
            kept = self._kept[slot] = key, make(self._style, *values)
        return kept[1]

    def _place(self, card: Card, **anchor: Pixel) -> Rect:
        area = card.surface.get_rect(**anchor)
        self._surface.blit(card.surface, area)
        self._placed.append((card, area))
        return area

    def _last_line(self, area: Rect) -> Rect:
        return area.move_to(height=self._style.px(TEXT + PAD), bottom=area.bottom)

    def _chart_of(self, picture: Picture) -> Chart:
        if self._chart is None or self._chart.scenery is not picture.frame.scenery:
            self._chart = Chart(picture.frame)
        return self._chart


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
