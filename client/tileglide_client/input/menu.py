"""The Escape menu and the shortcuts. They act on the frame that a key arrives, not on a tick."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from tileglide_client.input.events import Button
from tileglide_client.input.keys import CAPTURED, RESERVED_KEYS, SHORTCUTS, Control, Keymap
from tileglide_client.input.preferences import FULL_VOLUME_PERCENT, Preferences
from tileglide_protocol.commands import InputFlag

CONFIRM_KEYS = ("return", "space", "pad-a")
_OPEN_KEYS = ("escape", "pad-start", "menu")
_VOLUME_STEP = 10
# A click on a row is a press of its own button, so that it is recorded like any other.
_ROW_BUTTON = re.compile(r"menu-([0-9]{1,3})(-less|-more|-select)?")


class Choice(StrEnum):
    """Something that the player can ask of the client, by its label, in the menu's order."""

    RESUME = "Resume"
    INTERPOLATION = "Interpolation"
    SERVER_TILES = "Server tiles"
    NETGRAPH = "Netgraph"
    REGION_MAP = "Region map"
    NEXT_NET = "Next network"
    PLAYERS = "Players"
    HELP = "Help"
    FULLSCREEN = "Fullscreen"
    VOLUME = "Volume"
    ZOOM = "Zoom"
    KEYS = "Keys"
    QUIT = "Quit"


# Cards that cover the game. Escape closes them before it opens the menu.
_CARDS = frozenset({Choice.PLAYERS, Choice.HELP})
_SWITCHES = _CARDS | {Choice.INTERPOLATION, Choice.SERVER_TILES, Choice.NETGRAPH, Choice.REGION_MAP}
# Recordings from before keys could be rebound name a shortcut by its key.
_SHORTCUTS = {name: Choice(each.label) for each in SHORTCUTS for name in (each.name, each.key)}


class Row(NamedTuple):
    """One line of the menu, to draw."""

    label: str
    value: str = ""
    adjustable: bool = False


def vertical(key: Button) -> int:
    """1 for a key that moves a selection down, -1 for up, and otherwise 0."""
    return bool(key.flags & InputFlag.DOWN) - bool(key.flags & InputFlag.UP)


class Menu:
    """A modal menu of two pages, and all that it and the shortcuts set."""

    def __init__(self) -> None:
        self.is_open = False
        self.selected = 0
        self.switched_on = frozenset({Choice.INTERPOLATION})
        self.keymap = Keymap(None, Preferences())
        self.rebinding: Control | None = None
        """The control that the next key is for."""
        self.quit_requested = False
        self.net_requests = 0  # how many times the next network has been asked for
        self.zoom_steps = 0  # asked for, until a window takes them
        self.net_name: str | None = None
        self.key_labels: Mapping[str, str] = {}
        """What the layout prints on each key, if a window knows."""
        self._shows_keys = False

    @property
    def preferences(self) -> Preferences:
        """What is worth remembering."""
        return self.keymap.preferences

    @preferences.setter
    def preferences(self, preferences: Preferences) -> None:
        self.keymap = Keymap(self.keymap.game, preferences)

    @property
    def title(self) -> str:
        """Of the page."""
        return Choice.KEYS if self._shows_keys else "Menu"

    @property
    def rows(self) -> tuple[Row, ...]:
        """Of the page. There are none while it is closed."""
        return tuple(row for row, _ in self._page()) if self.is_open else ()

    def label(self, key: str) -> str:
        """What to call a key."""
        return self.key_labels.get(key) or key.replace("-", " ").title()

    def event(self, time_us: int, key: str, down: bool) -> Button:
        """What a key means just now."""
        if self.rebinding and down and key not in RESERVED_KEYS:
            return Button(time_us, f"{CAPTURED}{key}", down)
        return self.keymap.event(time_us, key, down)

    def press(self, key: Button) -> bool:
        """Handles a press. Returns whether it was the menu's, and so is nobody else's."""
        if control := self.rebinding:
            self.rebinding = None  # any other press cancels
            if key.name.startswith(CAPTURED):
                self.preferences = self.keymap.rebound(control.name, key.name[len(CAPTURED) :])
        elif key.name in _OPEN_KEYS or (self.is_open and key.name == "pad-b"):
            self._back()
        elif key.name in _SHORTCUTS and not key.flags:
            self._choose(_SHORTCUTS[key.name])
        elif self.is_open:
            self._operate(key)
        else:
            return False
        return True

    def _back(self) -> None:
        if self._shows_keys:
            self._shows_keys, self.selected = False, list(Choice).index(Choice.KEYS)
        elif not self.is_open and self.switched_on & _CARDS:
            self.switched_on -= _CARDS
        else:
            self.is_open, self.selected = not self.is_open, 0

    def _operate(self, key: Button) -> None:
        page = self._page()
        step = bool(key.flags & InputFlag.RIGHT) - bool(key.flags & InputFlag.LEFT)
        clicked = _ROW_BUTTON.fullmatch(key.name)
        if clicked:
            if int(clicked[1]) >= len(page):
                return
            self.selected, step = int(clicked[1]), {"-less": -1, "-more": 1}.get(clicked[2], 0)
        self.selected = min(self.selected, len(page) - 1)  # the game's actions may have changed
        row, choose = page[self.selected]
        if step and row.adjustable:
            self._adjust(Choice(row.label), step)
        elif (clicked and not clicked[2]) or key.name in CONFIRM_KEYS:
            choose()
        else:
            self.selected = (self.selected + vertical(key)) % len(page)

    def _page(self) -> list[tuple[Row, Callable[[], None]]]:
        if not self._shows_keys:
            return [(self._row(each), partial(self._choose, each)) for each in Choice]
        controls = self.keymap.controls
        return [
            (Row("Back"), self._back),
            *(
                (self._key_row(each), partial(setattr, self, "rebinding", each))
                for each in controls
            ),
            (Row("Reset all keys"), self._reset_keys),
        ]

    def _row(self, choice: Choice) -> Row:
        preferences = self.preferences
        match choice:
            case Choice.VOLUME:
                return Row(choice, f"{preferences.volume}%", adjustable=True)
            case Choice.ZOOM:
                zoom = preferences.zoom
                return Row(choice, "auto" if zoom is None else f"{zoom:g}×", adjustable=True)
            case Choice.NEXT_NET:
                return Row(choice, self.net_name or "only in play")
            case Choice.FULLSCREEN:
                return Row(choice, "on" if preferences.fullscreen else "off")
            case _ if choice in _SWITCHES:
                return Row(choice, "on" if choice in self.switched_on else "off")
        return Row(choice)

    def _key_row(self, control: Control) -> Row:
        if control == self.rebinding:
            return Row(control.label, "press a key")
        keys = [self.keymap.keys.get(control.name, "none")]
        if control.name in self.preferences.pad_buttons:
            keys.append(self.preferences.pad_buttons[control.name])
        return Row(control.label, ", ".join(map(self.label, keys)))

    def _choose(self, choice: Choice) -> None:
        preferences = self.preferences
        match choice:
            case Choice.RESUME:
                self.is_open = False
            case Choice.QUIT:
                self.quit_requested = True
            case Choice.NEXT_NET:
                self.net_requests += 1
            case Choice.KEYS:
                self._shows_keys, self.selected = True, 0
            case Choice.FULLSCREEN:
                self.preferences = replace(preferences, fullscreen=not preferences.fullscreen)
            case Choice.VOLUME:
                volume = 0 if preferences.volume else Preferences().volume
                self.preferences = replace(preferences, volume=volume)
            case Choice.ZOOM:
                self.preferences = replace(preferences, zoom=None)
            case Choice.PLAYERS | Choice.HELP:
                self.switched_on = self.switched_on - (_CARDS - {choice}) ^ {choice}
                self.is_open = self._shows_keys = False  # it would hide the card
            case _:
                self.switched_on ^= {choice}

    def _adjust(self, choice: Choice, step: int) -> None:
        if choice is Choice.ZOOM:
            self.zoom_steps += step
        else:
            volume = min(max(self.preferences.volume + step * _VOLUME_STEP, 0), FULL_VOLUME_PERCENT)
            self.preferences = replace(self.preferences, volume=volume)

    def _reset_keys(self) -> None:
        self.preferences = replace(self.preferences, keys={}, pad_buttons={})
