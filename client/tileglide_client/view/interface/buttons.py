"""Rows of buttons, each with its key: the game's actions, and the client's own switches."""

from collections.abc import Sequence
from typing import NamedTuple

import pygame
from pygame import Rect, Surface

from tileglide_client.input.keys import USE
from tileglide_client.input.menu import Choice
from tileglide_client.presentation.frame import Frame
from tileglide_client.view import theme
from tileglide_client.view.interface.style import SMALL, TEXT, Card, Hotspot, Style, put
from tileglide_client.view.overlay import Overlay
from tileglide_protocol.game_info import Feature
from tileglide_protocol.panels import PanelPlace

MORE_BUTTON, RUN_BUTTON = "more-actions", "run-switch"
_WIDEST_LABEL = 160


class KeyButton(NamedTuple):
    """Something to click, and the key that does the same."""

    name: str
    label: str
    key: str
    lit: bool = False
    is_dimmed: bool = False


def action_buttons(frame: Frame, overlay: Overlay) -> tuple[KeyButton, ...]:
    """The game's actions. Space's button says what Space would do now."""
    state, actions, buttons = frame.hero_state, frame.hud.game.actions, []
    if state.is_watching:
        actions = tuple(each for each in actions if not state.unavailable >> each.bit & 1)
    for action in actions:
        name, prompt = f"action:{action.name}", state.prompt * (1 << action.bit == USE.flags)
        is_dimmed = bool(state.unavailable >> action.bit & 1) and not prompt
        key = overlay.key(name, action.key.capitalize())
        buttons.append(KeyButton(name, prompt or action.label, key, bool(prompt), is_dimmed))
    if state.prompt and not any(each.lit for each in buttons):
        buttons.append(KeyButton(USE.name, state.prompt, overlay.key(USE.name), lit=True))
    return tuple(buttons)


def client_buttons(frame: Frame, overlay: Overlay, *, has_more: bool) -> tuple[KeyButton, ...]:
    """The buttons that open something. With `has_more`, some panel has found no room."""
    drawers = (each for each in frame.panels if each.place is PanelPlace.DRAWER)
    labels = {
        "panels": next((each.title or "More" for each in drawers), "More" * has_more),
        "chat": "Chat" if frame.hud.game.features & Feature.CHAT else "",
        "players": "Players",
        "map": "Map",
        "help": "Help",
        "menu": "Menu",
    }
    return tuple(KeyButton(name, text, overlay.key(name)) for name, text in labels.items() if text)


def switch_buttons(frame: Frame, overlay: Overlay) -> tuple[KeyButton, ...]:
    """Running, and the switches that show what the netcode does. Those that are on are lit."""
    buttons = [KeyButton(RUN_BUTTON, "Run", overlay.key("run"), overlay.always_runs)]
    if frame.hud.game.features & Feature.LAB_BUTTONS:
        switches = {"interpolation": Choice.INTERPOLATION, "netgraph": Choice.NETGRAPH}
        buttons += (
            KeyButton(name, choice.value, overlay.key(name), overlay.shows(choice))
            for name, choice in switches.items()
        )
        if overlay.net_name is not None:
            label = f"Network: {overlay.net_name}"
            buttons.append(KeyButton("next-net", label, overlay.key("next-net")))
    return tuple(buttons)


def action_bar(
    style: Style, buttons: Sequence[KeyButton], widest: int, most_rows: int, page: int
) -> Card:
    """The actions, a page at a time if they need more rows than that."""
    pad, pages = style.px(4), list[list[KeyButton]]([[]])
    more = KeyButton(MORE_BUTTON, "More", "")
    widths = {each: _face(style, each, widest, prominent=True).width for each in (*buttons, more)}

    def fits(*shown: KeyButton) -> bool:
        return len(_rows([widths[each] for each in shown], widest, pad)) <= most_rows

    if fits(*buttons):
        return button_bar(style, buttons, widest, prominent=True)
    for button in buttons:
        if pages[-1] and not fits(*pages[-1], button, more):
            pages.append([])
        pages[-1].append(button)
    return button_bar(style, [*pages[page % len(pages)], more], widest, prominent=True)


def button_bar(style: Style, buttons: Sequence[KeyButton], widest: int, prominent: bool) -> Card:
    """Buttons in as few rows as fit. A `prominent` bar has larger ones, each on a plate."""
    pad = style.px(4 if prominent else 2)
    faces = [_face(style, button, widest, prominent=prominent) for button in buttons]
    rows, pitch = _rows([face.width for face in faces], widest, pad), faces[0].height + pad
    card = theme.panel(
        max(sum(row) + pad * (len(row) + 1) for row in rows), len(rows) * pitch + pad
    )
    areas = []
    for number, row in enumerate(rows):
        left = (card.width - sum(row) - pad * (len(row) - 1)) // 2
        for width in row:
            areas.append(Rect(left, pad + number * pitch, width, pitch - pad))
            left += width + pad
    card.fblits(list(zip(faces, areas, strict=True)))
    spots = (Hotspot(area, each.name) for area, each in zip(areas, buttons, strict=True))
    return Card(card, tuple(spots))


def _rows(widths: list[int], widest: int, pad: int) -> list[list[int]]:
    rows: list[list[int]] = [[]]
    for width in widths:
        if rows[-1] and sum(rows[-1]) + width + pad * (len(rows[-1]) + 2) > widest:
            rows.append([])
        rows[-1].append(width)
    return rows


def _face(style: Style, button: KeyButton, widest: int, *, prominent: bool) -> Surface:
    gap, height = style.px(7 if prominent else 4), style.px(34 if prominent else 24)
    tone = theme.PAPER if prominent or button.lit else theme.MUTED
    within = min(style.px(_WIDEST_LABEL), widest // (2 if prominent else 4))
    size = TEXT if prominent else SMALL - 1
    text = style.line(
        button.label, size, theme.DISABLED if button.is_dimmed else tone, within=within
    )
    cap = style.key_cap(button.key, lit=button.lit) if button.key else None
    left = gap + (cap.width + gap if cap else 0)
    face = Surface((left + text.width + gap + style.px(2), height), pygame.SRCALPHA)
    if prominent:
        style.highlight(face, face.get_rect(), theme.SLOT)
    if cap:
        put(face, cap, midleft=(gap, height // 2))
    put(face, text, midleft=(left, height // 2))
    return face
