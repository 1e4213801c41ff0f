"""Rows of buttons, each with its key: the game's actions, and the client's own switches."""

from collections.abc import Sequence
from typing import NamedTuple

import pygame
from pygame import Rect, Surface

from tileglide_client.input.menu import Choice
from tileglide_client.view import theme
from tileglide_client.view.interface.style import SMALL, TEXT, Card, Hotspot, Style, put
from tileglide_client.view.overlay import Overlay
from tileglide_protocol.extensions import Feature, GameInfo

_STOCK_ACTIONS = {"strike": "Strike", "throw": "Throw", "cast": "Cast"}


class KeyButton(NamedTuple):
    """Something to click, and the key that does the same."""

    name: str
    label: str
    key: str
    lit: bool = False


def action_buttons(game: GameInfo | None, overlay: Overlay) -> tuple[KeyButton, ...]:
    """A server that lists no game has the stock actions."""
    if game is None:
        return tuple(KeyButton(*each, overlay.key(each[0])) for each in _STOCK_ACTIONS.items())
    return tuple(
        KeyButton(name := f"action-{at}", each.label, overlay.key(name, each.key.capitalize()))
        for at, each in enumerate(game.actions)
    )


def client_buttons(game: GameInfo | None, overlay: Overlay) -> tuple[KeyButton, ...]:
    """Those that open something."""
    labels = {
        "chat": "Chat" if game and game.features & Feature.CHAT else "",
        "players": "Players" if game else "",
        "map": "Map",
        "help": "Help",
        "menu": "Menu",
    }
    return tuple(KeyButton(name, text, overlay.key(name)) for name, text in labels.items() if text)


def netcode_buttons(overlay: Overlay) -> tuple[KeyButton, ...]:
    """Those that show what the netcode does. Switches that are on are lit."""
    switches = {"interpolation": Choice.INTERPOLATION, "netgraph": Choice.NETGRAPH}
    buttons = [
        KeyButton(name, choice.value, overlay.key(name), overlay.shows(choice))
        for name, choice in switches.items()
    ]
    if overlay.net_name is not None:
        label = f"Network: {overlay.net_name}"
        buttons.append(KeyButton("next-net", label, overlay.key("next-net")))
    return tuple(buttons)


def button_bar(style: Style, buttons: Sequence[KeyButton], widest: int, prominent: bool) -> Card:
    """In as few rows as fit. A `prominent` bar has larger buttons, each on a plate."""
    pad = style.px(4 if prominent else 2)
    faces = [_face(style, button, prominent=prominent) for button in buttons]
    rows: list[list[Rect]] = [[]]
    left = top = pad
    for face in faces:
        if rows[-1] and left + face.width + pad > widest:
            rows.append([])
            left, top = pad, top + face.height + pad
        rows[-1].append(face.get_rect(topleft=(left, top)))
        left += face.width + pad
    card = theme.panel(max(row[-1].right for row in rows) + pad, rows[-1][0].bottom + pad)
    areas = [area.move((card.width - pad - row[-1].right) // 2, 0) for row in rows for area in row]
    card.fblits(list(zip(faces, areas, strict=True)))
    spots = (Hotspot(area, each.name) for area, each in zip(areas, buttons, strict=True))
    return Card(card, tuple(spots))


def _face(style: Style, button: KeyButton, *, prominent: bool) -> Surface:
    gap, height = style.px(7 if prominent else 4), style.px(34 if prominent else 24)
    tone = theme.PAPER if prominent or button.lit else theme.MUTED
    text = style.line(button.label, TEXT if prominent else SMALL - 1, tone, within=style.px(160))
    cap = style.key_cap(button.key, lit=button.lit) if button.key else None
    left = gap + (cap.width + gap if cap else 0)
    face = Surface((left + text.width + gap + style.px(2), height), pygame.SRCALPHA)
    if prominent:
        style.highlight(face, face.get_rect(), theme.SLOT)
    if cap:
        put(face, cap, midleft=(gap, height // 2))
    put(face, text, midleft=(left, height // 2))
    return face
