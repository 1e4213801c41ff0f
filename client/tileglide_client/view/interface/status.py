"""The hero's own cards: health, arrows and the game's values; and what it carries."""

import math
from collections.abc import Sequence

import pygame
from pygame import Rect, Surface

from tileglide_client.presentation.frame import Frame
from tileglide_client.view import theme
from tileglide_client.view.interface.style import PAD, SMALL, Card, Hotspot, Style, put
from tileglide_client.view.sprites import Sprites
from tileglide_protocol.extensions import Feature, HudRow, InventoryItem
from tileglide_protocol.messages import UNLIMITED_ARROWS
from tileglide_protocol.records import FULL_HEALTH

_WIDTH, _COMPACT_WIDTH = 232, 200
_HEALTH = "Health"
_BAR_TONES = (theme.ICE, theme.GOLD, theme.SNAP)
_MOST_LINES = 4
_SLOT, _COMPACT_SLOT = 36, 30
# With more things than this, those that have an icon show their names only to the pointer.
_MOST_NAMED = 4


def status_rows(frame: Frame) -> tuple[HudRow, ...]:
    """The standard values that the game uses, and then its own."""
    game, rows = frame.hud.game, []
    features = Feature.HEALTH | Feature.ARROWS if game is None else Feature(game.features)
    if Feature.HEALTH in features:
        rows.append(HudRow(_HEALTH, "", frame.hero.look.health, FULL_HEALTH))
    if Feature.ARROWS in features:
        arrows = frame.hero_state.arrows
        rows.append(HudRow("Arrows", "Unlimited" if arrows == UNLIMITED_ARROWS else f"{arrows}"))
    return *rows, *map(_counted, frame.hud.rows)


def _counted(row: HudRow) -> HudRow:
    """A bar with no text of its own shows its numbers."""
    if row.text or not row.maximum:
        return row
    return row._replace(text=f"{_short(row.value)} / {_short(row.maximum)}")


def status_card(style: Style, rows: Sequence[HudRow], tallest: int) -> Card:
    """A label and a value or a bar on each row. Long text goes on under its label."""
    width, pad, pitch = _width(style), style.px(PAD), style.pitch()
    labels = [style.line(row.label, SMALL, theme.MUTED, within=width // 2) for row in rows]
    left = pad + max(label.width for label in labels) + pad
    blits: list[tuple[Surface, int, int]] = []  # each with its left edge and its line
    line = bars = 0
    for row, label in zip(rows, labels, strict=True):
        blits.append((label, pad, line))
        if row.maximum:
            share = min(row.value / row.maximum, 1)
            tone = _BAR_TONES[bars % len(_BAR_TONES)]
            tone = theme.health_tone(round(100 * share)) if row.label == _HEALTH else tone
            bars += row.label != _HEALTH
            blits.append((_bar(style, width - pad - left, share, tone, row.text), left, line))
        elif len(beside := style.paragraph(row.text, width - pad - left, 2)) == 1:
            blits.append((beside[0], left, line))
        else:
            line -= not row.label
            for text in style.paragraph(row.text, width - 2 * pad, _MOST_LINES, SMALL):
                line += 1
                blits.append((text, pad, line))
        line += 1
    lines = max(min(line, (tallest - pad) // pitch), 1)
    width = max(x + piece.width for piece, x, _ in blits) + pad
    card = theme.panel(width, lines * pitch + pad + style.px(2))
    for piece, x, line in blits:
        if line < lines:
            put(card, piece, midleft=(x, pad // 2 + style.px(1) + line * pitch + pitch // 2))
    return Card(card)


def inventory_card(
    style: Style, items: Sequence[InventoryItem], sprites: Sprites, tallest: int
) -> Card:
    """A slot for each kind of thing, in rows as wide as the status card, or wider if need be."""
    pad, side = style.px(5), style.px(_COMPACT_SLOT if style.is_compact else _SLOT)
    named = len(items) <= _MOST_NAMED and not style.is_compact
    slots = [_slot(style, item, sprites, side, named=named) for item in items]
    for width in range(_width(style), 4 * _width(style), side):
        areas, x, y = [], pad, pad
        for slot in slots:
            if x > pad and x + slot.width + pad > width:
                x, y = pad, y + side + pad // 2
            areas.append(slot.get_rect(topleft=(x, y)))
            x += slot.width + pad // 2
        if y + side + pad <= max(tallest, side + 2 * pad):
            break
    card = theme.panel(max(area.right for area in areas) + pad, y + side + pad)
    card.fblits(list(zip(slots, areas, strict=True)))
    tips = (Hotspot(area, tip=item.name) for area, item in zip(areas, items, strict=True))
    return Card(card, tuple(tips))


def _width(style: Style) -> int:
    return style.px(_COMPACT_WIDTH if style.is_compact else _WIDTH)


def _bar(style: Style, width: int, share: float, tone: theme.Tone, text: str) -> Surface:
    bar = Surface((max(width, 1), style.px(15)), pygame.SRCALPHA)
    style.highlight(bar, bar.get_rect(), theme.SLOT)
    filled = bar.get_rect().inflate(-2, -2)
    filled.width = math.ceil(filled.width * share)
    if filled:
        style.highlight(bar, filled, tone)
        bar.fill((28, 28, 28), (0, 0, filled.right, filled.height // 2), pygame.BLEND_RGB_ADD)
    if text:
        put(bar, style.lettering.outlined(text, style.px(SMALL - 1)), center=bar.get_rect().center)
    return bar


def _slot(
    style: Style, item: InventoryItem, sprites: Sprites, side: int, *, named: bool
) -> Surface:
    gap = style.px(6)
    icon = None if item.figure is None else sprites.icon(item.figure, side - style.px(4))
    name = style.line(item.name, SMALL, within=style.px(130)) if named or not icon else None
    count = style.lettering.outlined(_short(item.count), style.px(SMALL), theme.GOLD)
    left = side if icon else gap
    after = count.width + gap if item.count != 1 and not icon else 0
    slot = Surface((left + (name.width + gap if name else 0) + after, side), pygame.SRCALPHA)
    style.highlight(slot, slot.get_rect(), theme.SLOT)
    if icon:
        put(slot, icon, center=(side // 2, side // 2))
    if name:
        put(slot, name, midleft=(left, side // 2))
    if after:
        put(slot, count, midright=(slot.width - gap, side // 2))
    elif item.count != 1:
        put(slot, count, bottomright=Rect(0, 0, side - 1, side).bottomright)
    return slot


def _short(count: int) -> str:
    """In four characters or so."""
    if count < 10_000:
        return f"{count}"
    return f"{count // 1000}k" if count < 1_000_000 else f"{count // 1_000_000}M"
