"""Cards for words: a dialogue, the chat and the list of players."""

from collections.abc import Sequence

import pygame
from pygame import Rect, Surface

from tileglide_client.view import theme
from tileglide_client.view.interface.style import (
    LARGE,
    PAD,
    SMALL,
    TEXT,
    Card,
    Hotspot,
    Style,
    put,
)
from tileglide_client.view.text.lettering import width_of, wrapped
from tileglide_protocol.extensions import ChatLine, Dialogue, PlayerList

_DIALOGUE_WIDTH = 620
_MOST_DIALOGUE_LINES = 64
# Text shrinks through these sizes until all of a dialogue fits the window.
_DIALOGUE_SIZES = (TEXT + 2, TEXT, SMALL, SMALL - 2)
_PLAYER_COLUMN = 170


def dialogue_card(style: Style, dialogue: Dialogue, selected: int, room: tuple[int, int]) -> Card:
    """The speaker, the text and the choices. A long one takes the whole width, and smaller text."""
    pad, head, indent = style.px(PAD + 4), style.px(36), style.px(30)
    choices = dialogue.choices or ("Continue",)
    usual = min(style.px(_DIALOGUE_WIDTH), room[0])
    for width, size in ((usual, _DIALOGUE_SIZES[0]), *((room[0], s) for s in _DIALOGUE_SIZES)):
        pitch, spare = style.pitch(size), style.px(size - 14)
        inner = width - 2 * pad
        text = style.paragraph(dialogue.text, inner, _MOST_DIALOGUE_LINES, size)
        answers = [style.paragraph(each, inner - indent, 3, size) for each in choices]
        fixed = head + pad + sum(len(lines) * pitch + spare for lines in answers)
        if fixed + len(text) * pitch <= room[1]:
            break
    else:
        text = style.paragraph(dialogue.text, inner, (room[1] - fixed) // pitch, size)

    card = theme.panel(width, fixed + len(text) * pitch, rim=theme.GOLD)
    speaker = style.line(dialogue.speaker, LARGE, theme.GOLD, within=inner - head)
    put(card, speaker, midleft=(pad, head // 2 + style.px(2)))
    close = Rect(width - head, 0, head, head).inflate(-style.px(10), -style.px(10))
    put(card, style.line("\N{MULTIPLICATION SIGN}", LARGE + 4, theme.MUTED), center=close.center)
    top = _put_lines(card, text, pad, head, pitch) + pad // 2
    hotspots = [Hotspot(close, "choice-close")]
    for number, lines in enumerate(answers):
        row = Rect(pad // 2, top, width - pad, len(lines) * pitch + spare)
        if number == selected:
            style.highlight(card, row, theme.SLOT)
        cap = style.key_cap(f"{number + 1}", lit=number == selected)
        put(card, cap, midleft=(pad, top + (pitch + spare) // 2))
        _put_lines(card, lines, pad + indent, top + spare // 2, pitch)
        hotspots.append(Hotspot(row, f"choice-{number}"))
        top = row.bottom
    return Card(card, tuple(hotspots))


def chat_card(
    style: Style, lines: Sequence[ChatLine], typed: str | None, width: int, most_rows: int
) -> Card:
    """The newest lines. While the player types, they are on a panel with the entry line."""
    pad, pitch, size = style.px(PAD - 2), style.pitch(TEXT), style.px(TEXT)
    write, rows = style.lettering.outlined, []
    for sender, text in lines[-most_rows:]:
        name = wrapped(sender, size, width // 3)[0]
        head = [write(name, size, theme.ICE), write(": ", size, theme.ICE)] if sender else []
        indent, tone = sum(each.width for each in head), theme.PAPER if sender else theme.GOLD
        for part in wrapped(text, size, width - 2 * pad, most_rows, indent):
            rows.append([*head, write(part, size, tone)])
            head = []
    rows = rows[-most_rows:]
    entry = Rect(
        pad // 2, len(rows) * pitch + (pad if rows else pad // 2), width - pad, pitch + pad
    )
    if typed is None:
        width = max(sum(piece.width for piece in row) for row in rows) + 2 * pad
        card = theme.panel(width, entry.top, faint=True)
    else:
        card = theme.panel(width, entry.bottom + pad // 2)
        style.highlight(card, entry, theme.SLOT)
        _put_entry(style, card.subsurface(entry.inflate(-pad, 0).clip(card.get_rect())), typed)
    for number, row in enumerate(rows):
        left = pad
        for piece in row:
            left = put(card, piece, midleft=(left, (pad + pitch) // 2 + number * pitch)).right - 2
    return Card(card, is_solid=typed is not None)


def players_card(style: Style, players: PlayerList, room: tuple[int, int]) -> Card:
    """In as many columns as it takes, and as fit."""
    pad, head, pitch, column = style.px(PAD), style.px(34), style.pitch(), style.px(_PLAYER_COLUMN)
    per_column = max(min((room[1] - head - pad) // pitch, 16), 1)
    places = per_column * max((room[0] - pad) // column, 1)
    shown = players.players[: places - (players.total > min(places, len(players.players)))]
    guest = style.line(" guest", SMALL - 2, theme.MUTED)
    rows = [
        [style.line(name, within=column - pad - guest.width * is_guest), *[guest] * is_guest]
        for name, is_guest in shown
    ]
    if players.total > len(shown):
        rows.append([style.line(f"and {players.total - len(shown)} more", tone=theme.MUTED)])
    columns = max(-(-len(rows) // per_column), 1)
    card = theme.panel(columns * column + pad, head + min(len(rows), per_column) * pitch + pad)
    put(card, style.line(f"Players: {players.total}", tone=theme.GOLD), midleft=(pad, head // 2))
    for number, row in enumerate(rows):
        left, middle = pad + number // per_column * column, head + number % per_column * pitch
        for piece in row:
            left = put(card, piece, midleft=(left, middle + pitch // 2)).right
    return Card(card)


def _put_lines(card: Surface, lines: list[Surface], left: int, top: int, pitch: int) -> int:
    for number, line in enumerate(lines):
        put(card, line, midleft=(left, top + number * pitch + pitch // 2))
    return top + len(lines) * pitch


def _put_entry(style: Style, field: Surface, typed: str) -> None:
    """The end of what is typed, and a caret."""
    size, middle = style.px(TEXT), field.height // 2
    text = style.line(typed) if typed else style.line("Say something", tone=theme.MUTED)
    width = round(width_of(typed, size))
    left = min(0, field.width - width - style.px(4)) if typed else style.px(4)
    put(field, text, midleft=(left, middle))
    caret = Rect(left + width + 1 if typed else 0, middle - size * 2 // 5, 2, size * 4 // 5)
    pygame.draw.rect(field, theme.GOLD, caret)
