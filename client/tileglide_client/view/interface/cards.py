"""The client's own cards: messages, the menu, the keys, the console and a replay's bar."""

from collections.abc import Sequence

import pygame
from pygame import Rect

from tileglide_client.input.menu import Row
from tileglide_client.view import theme
from tileglide_client.view.interface.style import (
    LARGE,
    PAD,
    SMALL,
    TEXT,
    TITLE,
    Card,
    Hotspot,
    Style,
    put,
)
from tileglide_client.view.overlay import Playback
from tileglide_client.view.theme import Tone

MAP_TITLE, MAP_RIM = 24, 4
BANNER_WIDTH = 760
_MENU_WIDTH, _MENU_ROW = 340, 30
_HELP_COLUMN, _HELP_ROW = 270, 24
_CONSOLE_LINES = 12
_SEEK_STOPS = 100


def banner(style: Style, text: str, size: int, tone: Tone, room: tuple[int, int]) -> Card:
    """A message, wrapped to fit some room."""
    pad, pitch = style.px(PAD + 2), style.pitch(size)
    lines = style.paragraph(text, room[0] - 2 * pad, (room[1] - pad) // pitch, size, tone)
    card = theme.panel(max(line.width for line in lines) + 2 * pad, pitch * len(lines) + pad)
    for row, line in enumerate(lines):
        put(card, line, center=(card.width // 2, (pad + pitch) // 2 + row * pitch))
    return Card(card, is_solid=False)


def curtain(_: Style, size: tuple[int, int]) -> Card:
    """Dims the whole window, and takes every click."""
    surface = pygame.Surface(size, pygame.SRCALPHA)
    surface.fill((*theme.WELL, 150))
    return Card(surface)


def map_frame(style: Style, title: str, size: tuple[int, int]) -> Card:
    """A titled panel with room for a map. A click on it opens or closes the large one."""
    rim, head = style.px(MAP_RIM), style.px(MAP_TITLE)
    card = theme.panel(size[0] + 2 * rim, size[1] + head + rim)
    text = style.line(title, TEXT - 1, within=size[0])
    put(card, text, center=(card.width // 2, head // 2 + 1))
    return Card(card, (Hotspot(card.get_rect(), "map"),))


def menu_card(
    style: Style, title: str, rows: Sequence[Row], selected: int, room: tuple[int, int]
) -> Card:
    """If the rows do not fit, it shows the page with the selected one, and arrows to the others."""
    width, pad, head, pitch = map(style.px, (_MENU_WIDTH, PAD + 2, 52, _MENU_ROW))
    width = min(width, room[0])
    fitting = max((room[1] - head - pad) // pitch, 3)
    per_page = fitting if len(rows) <= fitting else fitting - 1
    first = selected // per_page * per_page
    card = theme.panel(width, head + min(len(rows), fitting) * pitch + pad)
    name = style.line(title, TITLE, theme.GOLD, within=width - 2 * pad)
    put(card, name, center=(width // 2, head // 2 + style.px(2)))
    hotspots = []
    for number, row in enumerate(rows[first : first + per_page], first):
        area = Rect(pad, head + (number - first) * pitch, width - 2 * pad, pitch - style.px(2))
        if number == selected:
            style.highlight(card, area)
        tone = theme.GOLD if number == selected else theme.PAPER
        label = style.line(
            row.label, TEXT + 2, tone, within=area.width * 3 // 5 if row.value else area.width - pad
        )
        put(card, label, midleft=(area.left + pad, area.centery))
        tone = {"on": theme.GREEN, "off": theme.MUTED}.get(row.value.lower(), theme.ICE)
        value = style.line(row.value, TEXT + 2, tone, within=area.width - label.width - 3 * pad)
        if row.adjustable:
            more = Rect(area.right - pitch, area.top, pitch, area.height)
            less = more.move(-pitch - style.px(64), 0)
            put(card, value, center=less.union(more).center)
            hotspots += _arrows(
                style, card, {f"menu-{number}-less": less, f"menu-{number}-more": more}
            )
        else:
            put(card, value, midright=(area.right - pad, area.centery))
        hotspots.append(Hotspot(area, f"menu-{number}"))
    if per_page < len(rows):
        foot = Rect(0, head + per_page * pitch, pitch, pitch).move_to(centerx=width // 2)
        page = f"{first // per_page + 1} / {-(-len(rows) // per_page)}"
        put(card, style.line(page, SMALL, theme.MUTED), center=foot.center)
        before = first - 1 if first else len(rows) - 1
        after = first + per_page if first + per_page < len(rows) else 0
        pages = {
            f"menu-{before}-select": foot.move(-3 * pitch // 2, 0),
            f"menu-{after}-select": foot.move(3 * pitch // 2, 0),
        }
        hotspots += _arrows(style, card, pages)
    return Card(card, tuple(hotspots))


def help_card(style: Style, keys: Sequence[tuple[str, str]], room: tuple[int, int]) -> Card:
    """Each key or gesture, with what it does."""
    pad, head, pitch, column = map(style.px, (PAD + 4, 40, _HELP_ROW, _HELP_COLUMN))
    columns = max(-(-len(keys) // max((room[1] - head - pad) // pitch, 1)), 2)
    column, per_column = min(column, (room[0] - pad) // columns), -(-len(keys) // columns)
    card = theme.panel(columns * column + pad, head + per_column * pitch + pad)
    put(card, style.line("Controls", LARGE, theme.GOLD), center=(card.width // 2, head // 2))
    for number, (key, meaning) in enumerate(keys):
        left = pad + number // per_column * column + column * 2 // 5
        middle = head + number % per_column * pitch + pitch // 2
        put(card, style.key_cap(key), midright=(left - pad // 2, middle))
        put(card, style.line(meaning, SMALL, within=column * 3 // 5), midleft=(left, middle))
    return Card(card, (Hotspot(card.get_rect(), "help"),))


def console_card(style: Style, typed: str, log: Sequence[str], width: int) -> Card:
    """Recent lines, and the end of the one being typed."""
    pad, pitch = style.px(PAD + 2), style.pitch(SMALL)
    rows = (style.paragraph(each, width - 2 * pad, 6, SMALL, theme.MUTED) for each in log)
    lines = [line for row in rows for line in row][-_CONSOLE_LINES:]
    lines.append(style.line(f"> {typed[-width // 5 :]}_", SMALL, theme.GOLD))
    card = theme.panel(width, pitch * len(lines) + pad)
    for row, line in enumerate(lines):
        left = min(pad, width - pad - line.width)
        put(card, line, midleft=(left, (pad + pitch) // 2 + row * pitch))
    return Card(card)


def playback_card(style: Style, playback: Playback, width: int) -> Card:
    """A replay's pause button, track, time and speed."""
    side, pad = style.px(34), style.px(PAD)
    card, button = theme.panel(width, side), Rect(0, 0, side, side)
    icon = button.inflate(-style.px(22), -style.px(20))
    if playback.paused:
        pygame.draw.polygon(card, theme.GOLD, (icon.topleft, icon.midright, icon.bottomleft))
    else:
        for left in (icon.left, icon.right - icon.width // 3):
            card.fill(theme.PAPER, (left, icon.top, icon.width // 3, icon.height))
    position, length = (f"{int(s) // 60}:{int(s) % 60:02}" for s in playback[:2])
    text = style.line(f"{position} / {length}   {playback.speed:g}\N{MULTIPLICATION SIGN}", SMALL)
    put(card, text, midright=(width - pad, side // 2))
    track = Rect(side, 0, max(width - side - style.px(150), _SEEK_STOPS), side)
    groove = track.inflate(0, -style.px(28))
    style.highlight(card, groove)
    groove.width = round(groove.width * min(playback.position_s / (playback.length_s or 1), 1))
    style.highlight(card, groove, theme.GOLD)
    pygame.draw.circle(card, theme.PAPER, groove.midright, style.px(6))
    edges = [track.left + track.width * stop // _SEEK_STOPS for stop in range(_SEEK_STOPS + 1)]
    stops = (
        Hotspot(Rect(edges[stop], 0, edges[stop + 1] - edges[stop], side), f"seek-{stop}")
        for stop in range(_SEEK_STOPS)
    )
    return Card(card, (Hotspot(button, "pause"), *stops))


def _arrows(style: Style, card: pygame.Surface, buttons: dict[str, Rect]) -> list[Hotspot]:
    """A pair of buttons: one points left and the other right."""
    for area, way in zip(buttons.values(), (-1, 1), strict=True):
        (x, y), half = area.center, style.px(5)
        corners = (x + way * half, y), (x - way * half, y - half), (x - way * half, y + half)
        pygame.draw.polygon(card, theme.MUTED, corners)
    return [Hotspot(area, name) for name, area in buttons.items()]
