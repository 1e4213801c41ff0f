"""The one widget that draws every panel: a title, rows that scroll, and perhaps a way to close."""

import math
from bisect import bisect_right
from typing import NamedTuple

import pygame
from pygame import Rect, Surface

from tileglide_client.input.panels import FOLD_BUTTON, stops_of
from tileglide_client.view import theme
from tileglide_client.view.interface.style import (
    PAD,
    SMALL,
    TEXT,
    TITLE,
    Card,
    Hotspot,
    Style,
    put,
)
from tileglide_client.view.interface.table import (
    ICON_SIDE,
    MIDDLE_PLACES,
    PlacedCell,
    Table,
    invite_link,
    measure,
    text_size,
    title_size,
)
from tileglide_client.view.lens import Size
from tileglide_client.view.shades import multiply
from tileglide_client.view.sprites import Sprites
from tileglide_protocol.panels import (
    NO_KEY,
    Bar,
    Field,
    Icon,
    Invite,
    Panel,
    PanelPlace,
    Row,
    Text,
    TextStyle,
)
from tileglide_protocol.standard_panels import VITALS

COPY_BUTTON, SEND_BUTTON = "copy:", "send"
SCROLL_BUTTONS = {"scroll-up": -1, "scroll-down": 1}
_TONES = {TextStyle.STRONG: theme.GOLD, TextStyle.DIM: theme.MUTED}
# The share of ink in a bar's colour, which keeps the white figures on it readable.
_BAR_SHADE = 0.45
_DISABLED_OPACITY = 110
_FOOT_HEIGHT = 30


class PanelView(NamedTuple):
    """All that a panel's card depends on, besides the room that it has."""

    panel: Panel
    sprites: Sprites | None
    page_url: str
    has_keys: bool = False
    selected: int | None = None
    typed: str | None = None  # in the selected row's field
    scroll_px: int = 0

    def table(self, style: Style, widest: int) -> Table:
        """Its rows, laid out."""
        return measure(style, self.panel, widest, self.page_url)

    def margins(self, style: Style) -> tuple[int, int]:
        """The heights of what stays above and below the rows."""
        panel, pad = self.panel, style.px(PAD - 3)
        has_head = panel.title or self.close_button
        head = style.px(title_size(panel.place) + 12) if has_head else pad
        only_closes = panel.dismiss_key != NO_KEY and self.has_keys and not stops_of(panel)
        return head, pad + style.px(_FOOT_HEIGHT) if only_closes else pad // 2

    @property
    def close_button(self) -> str:
        """What its cross presses, if it has one."""
        if self.panel.place is PanelPlace.DRAWER:
            return FOLD_BUTTON
        return "" if self.panel.dismiss_key == NO_KEY else f"pick-{self.panel.dismiss_key}"

    def size(self, style: Style, room: Size) -> Size:
        """The size of its card in some room."""
        table = self.table(style, room[0])
        return table.width, min(table.height + sum(self.margins(style)), room[1])


def panel_card(style: Style, view: PanelView, size: Size) -> Card:
    """Only the rows that show are drawn, so a long panel costs no more than a short one."""
    panel, table, (head, foot) = view.panel, view.table(style, size[0]), view.margins(style)
    is_banner, pad = panel.place is PanelPlace.BANNER, style.px(PAD + 2)
    rim = theme.GOLD if view.has_keys else None
    card = Surface(size, pygame.SRCALPHA) if is_banner else theme.panel(*size, rim=rim)
    body = Rect(0, head, size[0], max(size[1] - head - foot, 0)).clip(card.get_rect())
    hotspots = _scroll_bar(style, card, body, table.height, view.scroll_px)

    letters = style.px(title_size(panel.place))
    if is_banner:
        title = style.outlined(panel.title, title_size(panel.place), theme.GOLD, within=size[0])
        put(card, title, center=(size[0] // 2, head // 2))
    elif panel.title:
        within = size[0] - 2 * pad - letters * bool(view.close_button)
        title = style.line(panel.title, title_size(panel.place), theme.GOLD, within=within)
        put(card, title, midleft=(pad, head // 2 + style.px(2)))
    if view.close_button:
        cross = Rect(size[0] - head, 0, head, head).inflate(-style.px(8), -style.px(8))
        style.cross(card, cross)
        hotspots.append(Hotspot(cross, view.close_button))
    if foot > style.px(_FOOT_HEIGHT):
        area = Rect(pad // 2, body.bottom, size[0] - pad, style.px(_FOOT_HEIGHT))
        style.highlight(card, area, theme.SLOT)
        enter = put(card, style.key_cap("Enter", lit=True), midleft=(pad, area.centery))
        word = "Continue" if panel.place is PanelPlace.BOTTOM else "Close"
        put(card, style.line(word, TEXT + 2), midleft=(enter.right + pad, area.centery))
        hotspots.append(Hotspot(area, f"pick-{panel.dismiss_key}"))

    card.set_clip(body)
    numbers = {at: number for number, at in enumerate(stops_of(panel), 1)}
    first = max(bisect_right(table.rows, view.scroll_px, key=lambda row: row.top) - 1, 0)
    for at, placed in enumerate(table.rows[first:], first):
        area = Rect(0, body.top + placed.top - view.scroll_px, size[0], placed.height)
        if area.top >= body.bottom:
            break
        row, plate = panel.rows[at], area.inflate(-pad, 0)
        if at == view.selected or (at in numbers and panel.place not in MIDDLE_PLACES):
            style.highlight(card, plate, theme.SLOT)
        if table.is_numbered and at in numbers:
            cap = style.key_cap(f"{numbers[at]}", lit=at == view.selected and row.is_enabled)
            put(card, cap, midleft=(pad, area.centery))
        elif at == view.selected:
            card.fill(theme.GOLD, plate.inflate(0, -style.px(8)).move_to(width=style.px(3)))
        spots = [
            spot for cell in placed.cells for spot in _draw_cell(style, card, view, at, cell, area)
        ]
        if row.key != NO_KEY and row.is_enabled:
            spots.append(Hotspot(plate, f"pick-{row.key}"))
        hotspots += (each._replace(area=each.area.clip(body)) for each in spots)
    card.set_clip(None)
    return Card(card, tuple(hotspots), is_solid=not is_banner)


def _draw_cell(
    style: Style, card: Surface, view: PanelView, at: int, placed: PlacedCell, row_area: Rect
) -> list[Hotspot]:
    cell, area, row = placed.cell, placed.area.move(row_area.topleft), view.panel.rows[at]
    match cell:
        case Text():
            size = text_size(view.panel.place, cell)
            write = style.outlined if view.panel.place is PanelPlace.BANNER else style.line
            tone = _TONES.get(cell.style, theme.PAPER) if row.is_enabled else theme.DISABLED
            for number, text in enumerate(placed.lines):
                line = area.move_to(top=area.top + number * style.px(size), height=style.px(size))
                if line.colliderect(card.get_clip()):
                    put(
                        card, write(text, size, tone), **{placed.align: getattr(line, placed.align)}
                    )
        case Icon(figure) if view.sprites:
            icon = view.sprites.icon(figure, min(style.px(ICON_SIDE), area.width))
            put(card, _dimmed(icon, row), center=area.center)
        case Bar():
            put(
                card,
                _dimmed(_bar(style, cell, area.width, _bar_tone(view, cell)), row),
                center=area.center,
            )
        case Field() if at == view.selected and view.typed is not None:
            return [Hotspot(style.entry(card, area, view.typed, cell.hint), SEND_BUTTON)]
        case Field():
            style.highlight(card, area, theme.WELL)
            tone, pad = theme.PAPER if cell.text else theme.MUTED, style.px(6)
            held = style.line(cell.text or cell.hint, tone=tone, within=max(area.w - 2 * pad, 1))
            put(card, held, midleft=(area.left + pad, area.centery))
        case Invite(code):
            name = style.line(code, TITLE, theme.GOLD, within=area.width)
            put(card, name, center=(area.centerx, area.top + style.px(TITLE) // 2))
            for number, text in enumerate(placed.lines):
                top = area.top + style.px(TITLE) + number * style.px(SMALL)
                put(card, style.line(text, SMALL, theme.ICE), midtop=(area.centerx, top))
            if row.key == NO_KEY:
                link = invite_link(view.page_url, code) or code
                return [Hotspot(area, COPY_BUTTON + link, "Click to copy")]
    return []


def _dimmed(surface: Surface, row: Row) -> Surface:
    if not row.is_enabled:
        multiply(surface, (255, 255, 255, _DISABLED_OPACITY))
    return surface


def _bar_tone(view: PanelView, bar: Bar) -> theme.Tone:
    """Health goes from green to red. Other bars are all alike, so that no colour misleads."""
    percent = 100 * bar.value // max(bar.maximum, 1)
    tone = theme.health_tone(percent) if view.panel.name == VITALS else theme.ICE
    red, green, blue, _ = pygame.Color(tone).lerp(theme.INK, _BAR_SHADE)
    return red, green, blue


def _bar(style: Style, level: Bar, width: int, tone: theme.Tone) -> Surface:
    bar = Surface((max(width, 1), style.px(16)), pygame.SRCALPHA)
    style.highlight(bar, bar.get_rect(), theme.SLOT)
    filled = bar.get_rect().inflate(-2, -2)
    filled.width = math.ceil(filled.width * min(level.value / max(level.maximum, 1), 1))
    if filled.width > 0:
        style.highlight(bar, filled, tone)
        bar.fill((14, 14, 14), (0, 0, filled.right, filled.height // 2), pygame.BLEND_RGB_ADD)
    text = level.text or f"{_short(level.value)} / {_short(level.maximum)}"
    put(bar, style.outlined(text, SMALL - 1, within=bar.width), center=bar.get_rect().center)
    return bar


def _short(count: int) -> str:
    """A number in about four characters."""
    if count < 10_000:
        return f"{count}"
    return f"{count // 1000}k" if count < 1_000_000 else f"{count // 1_000_000}M"


def _scroll_bar(style: Style, card: Surface, body: Rect, whole: int, offset: int) -> list[Hotspot]:
    """A click above or below its thumb turns a page."""
    if whole <= body.height:
        return []
    track = Rect(body.right - style.px(6), body.top, style.px(3), body.height)
    thumb = track.move_to(height=min(max(body.height**2 // whole, style.px(12)), body.height))
    thumb.top += (track.height - thumb.height) * offset // (whole - body.height)
    card.fill(theme.SLOT, track)
    card.fill(theme.MUTED, thumb)
    grip = body.move_to(width=style.px(PAD + 2), right=body.right)
    halves = (
        grip.move_to(height=thumb.centery - grip.top),
        grip.move_to(top=thumb.centery, height=grip.bottom - thumb.centery),
    )
    return [*map(Hotspot, halves, SCROLL_BUTTONS)]
