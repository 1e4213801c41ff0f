"""The interface's panels, each made from a few plain values and kept until they change."""

import textwrap
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVarTuple

import pygame
from pygame import Rect, Surface

from tileglide_client.input.menu import HOT_KEYS, MENU_ITEMS, Choice
from tileglide_client.view import theme
from tileglide_client.view.lettering import Lettering
from tileglide_client.view.theme import Tone
from tileglide_protocol.records import FULL_HEALTH

_Values = TypeVarTuple("_Values")

_KEYS = (
    ("Arrows/WASD", "move"),
    ("Shift", "run"),
    ("F", "throw"),
    ("C", "cast"),
    ("Space", "strike"),
    ("Click/drag", "walk, target"),
    ("Wheel", "zoom"),
)
_LAST_KEYS = (("`", "console"), ("Esc", "menu"))
_SWITCHES = frozenset(MENU_ITEMS) - {Choice.RESUME, Choice.QUIT}
_KEYCAP = (62, 62, 88)
_CONSOLE_LINES = 12
_MENU = Rect(0, 0, 260, 64 + 32 * len(MENU_ITEMS))
_MENU_ROWS = [Rect(12, 52 + 32 * number, 236, 30) for number in range(len(MENU_ITEMS))]


def menu_row_at(pixel: tuple[int, int], window: Rect) -> int | None:
    """The row under a pixel, with the menu in the middle of a window."""
    left, top = _MENU.move_to(center=window.center).topleft
    found = Rect(pixel[0] - left, pixel[1] - top, 1, 1).collidelist(_MENU_ROWS)
    return None if found < 0 else found


class Cards:
    """Makes panels."""

    def __init__(self, lettering: Lettering) -> None:
        self._line = lettering.line
        self._kept: dict[Hashable, tuple[object, Surface]] = {}

    def kept(self, slot: str, make: Callable[[*_Values], Surface], *values: *_Values) -> Surface:
        """A panel, made again only if the values differ from the last for its slot."""
        if slot not in self._kept or self._kept[slot][0] != values:
            self._kept[slot] = values, make(*values)
        return self._kept[slot][1]

    def vitals(self, health: int, arrows: int) -> Surface:
        """The hero's health and arrows."""
        card, bar = theme.panel(196, 54), Rect(64, 12, 120, 12)
        card.blit(self._line("Health", 18, theme.MUTED), (12, 12))
        pygame.draw.rect(card, _KEYCAP, bar, border_radius=3)
        bar.width = -(-bar.width * health // FULL_HEALTH)
        pygame.draw.rect(card, theme.health_tone(health), bar, border_radius=3)
        card.blit(self._line("Arrows", 18, theme.MUTED), (12, 32))
        card.blit(self._line(str(arrows), 18), (64, 32))
        return card

    def banner(self, text: str, size: int, tone: Tone, widest: int) -> Surface:
        """A message, broken between words to fit a width."""
        lines = [self._line(line, size, tone) for line in self._wrapped(text, size, widest - 24)]
        pitch = lines[0].height + 2
        card = theme.panel(max(line.width for line in lines) + 24, pitch * len(lines) + 12)
        for row, line in enumerate(lines):
            card.blit(line, line.get_rect(midtop=(card.width // 2, 7 + row * pitch)))
        return card

    def keys(self, switched_on: frozenset[Choice], net_name: str | None, widest: int) -> Surface:
        """Every key, in as few rows as fit. Switches that are on are lit."""
        entries = [self._key(key, action, lit=False) for key, action in _KEYS]
        for key, choice in HOT_KEYS.items():
            if choice is not Choice.NEXT_NET:
                entries.append(self._key(key.upper(), choice.lower(), lit=choice in switched_on))
            elif net_name is not None:
                entries.append(self._key(key.upper(), f"network: {net_name}", lit=False))
        entries += [self._key(key, action, lit=False) for key, action in _LAST_KEYS]
        rows: list[list[Surface]] = [[]]
        total = sum(entry.width for entry in entries)
        even = total / -(-total // max(widest - 16, 1)) + 60
        for entry in entries:
            if rows[-1] and sum(each.width for each in (*rows[-1], entry)) > min(even, widest - 16):
                rows.append([])
            rows[-1].append(entry)
        widths = [sum(entry.width for entry in row) for row in rows]
        card = theme.panel(max(widths) + 8, 20 * len(rows) + 8)
        for number, (row, width) in enumerate(zip(rows, widths, strict=True)):
            left = (card.width - width) // 2
            for entry in row:
                card.blit(entry, (left, 6 + 20 * number))
                left += entry.width
        return card

    def menu(self, selected: int, switched_on: frozenset[Choice]) -> Surface:
        """The Escape menu."""
        card = theme.panel(*_MENU.size)
        title = self._line("tileglide", 32, theme.GOLD)
        card.blit(title, title.get_rect(midtop=(130, 16)))
        for number, (choice, row) in enumerate(zip(MENU_ITEMS, _MENU_ROWS, strict=True)):
            if number == selected:
                pygame.draw.rect(card, _KEYCAP, row, border_radius=4)
            text = self._line(choice, 22, theme.GOLD if number == selected else theme.PAPER)
            card.blit(text, text.get_rect(midleft=(row.left + 12, row.centery)))
            if choice in _SWITCHES:
                state = ("on", theme.GREEN) if choice in switched_on else ("off", theme.MUTED)
                text = self._line(state[0], 22, state[1])
                card.blit(text, text.get_rect(midright=(row.right - 12, row.centery)))
        return card

    def console(self, typed: str, log: Sequence[str], width: int) -> Surface:
        """Recent lines, and the end of the one being typed."""
        lines = [
            row for line in log[-_CONSOLE_LINES:] for row in self._wrapped(line, 19, width - 24)
        ]
        lines = lines[-_CONSOLE_LINES:]
        card = theme.panel(width, 17 * len(lines) + 34)
        for row, line in enumerate(lines):
            card.blit(self._line(line, 19, theme.MUTED), (12, 9 + 17 * row))
        prompt = self._line(f"> {typed[-width // 5 :]}_", 19, theme.GOLD)
        card.blit(prompt, (min(12, width - 12 - prompt.width), card.height - 22))
        return card

    def _key(self, key: str, action: str, *, lit: bool) -> Surface:
        name = self._line(key, 16, theme.INK if lit else theme.PAPER)
        text = self._line(action, 16, theme.PAPER if lit else theme.MUTED)
        cap = Rect(5, 0, max(name.width + 8, 16), 16)
        entry = Surface((cap.right + text.width + 9, 16), pygame.SRCALPHA)
        pygame.draw.rect(entry, theme.GOLD if lit else _KEYCAP, cap, border_radius=3)
        entry.blit(name, name.get_rect(center=cap.center))
        entry.blit(text, text.get_rect(midleft=(cap.right + 4, cap.centery)))
        return entry

    def _wrapped(self, text: str, size: int, width: int) -> list[str]:
        # A letter is about this wide, and text that overruns is only cut off.
        return textwrap.wrap(text, max(int(width / (size * 0.36)), 8), max_lines=6) or [""]
