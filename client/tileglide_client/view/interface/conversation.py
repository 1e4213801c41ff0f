"""Cards for words: the chat and the list of players."""

from collections.abc import Sequence

from pygame import Rect

from tileglide_client.view import theme
from tileglide_client.view.interface.panel_card import SEND_BUTTON
from tileglide_client.view.interface.style import (
    PAD,
    SMALL,
    TEXT,
    Card,
    Hotspot,
    Style,
    put,
)
from tileglide_client.view.text.lettering import wrapped
from tileglide_protocol.game_info import ChatLine, PlayerList

_PLAYER_COLUMN = 170


def chat_card(
    style: Style, lines: Sequence[ChatLine], typed: str | None, note: str, room: tuple[int, int]
) -> Card:
    """The newest lines that fit. While the player types, the entry line and its note follow."""
    pad, pitch, size, width = style.px(PAD - 2), style.pitch(TEXT), style.px(TEXT), room[0]
    notes = style.paragraph(note, width - 2 * pad, 2, SMALL, theme.TARGET) if note else []
    foot = 0 if typed is None else pitch * (1 + len(notes)) + pad + pad // 2
    most_rows = max((room[1] - foot - pad) // pitch, 0)
    write, rows = style.lettering.outlined, []
    for sender, text in lines[max(len(lines) - most_rows, 0) :]:
        name = wrapped(sender, size, width // 3)[0]
        head = [write(name, size, theme.ICE), write(": ", size, theme.ICE)] if sender else []
        indent, tone = sum(each.width for each in head), theme.PAPER if sender else theme.GOLD
        for part in wrapped(text, size, width - 2 * pad, most_rows, indent):
            rows.append([*head, write(part, size, tone)])
            head = []
    rows = rows[max(len(rows) - most_rows, 0) :] + [[each] for each in notes]
    top, hotspots = len(rows) * pitch + (pad if rows else pad // 2), []
    if typed is None:
        width = max((sum(piece.width for piece in row) for row in rows), default=0) + 2 * pad
        card = theme.panel(min(width, room[0]), top, faint=True)
    else:
        cross = Rect(0, top, pitch + pad, pitch + pad).move_to(right=width - pad // 2)
        card = theme.panel(width, cross.bottom + pad // 2)
        entry = Rect(pad // 2, top, cross.left - pad // 2, cross.height)
        style.cross(card, cross)
        send = style.entry(card, entry, typed, "Say something")
        hotspots = [Hotspot(send, SEND_BUTTON), Hotspot(cross, "chat")]
    for number, row in enumerate(rows):
        left = pad
        for piece in row:
            left = put(card, piece, midleft=(left, (pad + pitch) // 2 + number * pitch)).right - 2
    return Card(card, tuple(hotspots), is_solid=typed is not None)


def players_card(style: Style, players: PlayerList, room: tuple[int, int]) -> Card:
    """The players' names, in as many columns as fit."""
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
