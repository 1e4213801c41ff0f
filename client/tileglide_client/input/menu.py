"""The Escape menu and the shortcuts. They act on the frame that a key arrives, not on a tick."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from tileglide_client.input.events import Button
from tileglide_client.input.keys import (
    CAPTURED,
    CONFIRM_KEYS,
    RESERVED_KEYS,
    SHORTCUTS,
    Control,
    Keymap,
    horizontal,
    key_of,
    shortcut_of,
    vertical,
)
from tileglide_client.input.preferences import FULL_VOLUME_PERCENT, Preferences
from tileglide_protocol.game_info import Feature, GameInfo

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
    PREDICTION = "Prediction"
    ACTIONS = "Actions"
    CONTINUE = "Continue on another device"
    QUIT = "Quit"


# Only one of these cards shows at a time.
_CARDS = frozenset({Choice.PLAYERS, Choice.HELP})
_SWITCHES = _CARDS | {Choice.INTERPOLATION, Choice.SERVER_TILES, Choice.NETGRAPH, Choice.REGION_MAP}
_CLOSED_BY_ESCAPE = _CARDS | {Choice.REGION_MAP}
_LAB = frozenset({Choice.INTERPOLATION, Choice.SERVER_TILES, Choice.NETGRAPH})
_SHORTCUTS = {each.name: Choice(each.label) for each in SHORTCUTS if each.name != "panels"}
# Until a game says otherwise, as in a replay's own menu, everything is offered.
_NO_GAME = GameInfo(features=Feature.LAB_BUTTONS)


class Row(NamedTuple):
    """One line of the menu, to draw."""

    label: str
    value: str = ""
    adjustable: bool = False


class Menu:
    """The modal menu, and all that it and the shortcuts set."""

    def __init__(self) -> None:
        self.is_open = False
        self.selected = 0
        self.switched_on = frozenset({Choice.INTERPOLATION})
        self.keymap = Keymap(_NO_GAME, Preferences())
        self.rebinding: Control | None = None
        """The control that the next key is for."""
        self.quit_requested = False
        self.continue_requested = False  # until a window has shown the recovery code
        self.tapped_flags = 0  # of an action that was chosen here, until the hero is given it
        self.predict: bool | None = None
        """The player's choice. None leaves it to the game."""
        self.is_predicting = False
        """What is in force. The game sets it."""
        self.net_requests = 0  # how many times the next network has been asked for
        self.zoom_steps = 0  # asked for, until a window takes them
        self.net_name: str | None = None
        self.key_labels: Mapping[str, str] = {}
        """What the layout prints on each key, if a window knows."""
        self._submenu: Choice | None = None

    @property
    def preferences(self) -> Preferences:
        """What is worth remembering."""
        return self.keymap.preferences

    @preferences.setter
    def preferences(self, preferences: Preferences) -> None:
        self.keymap = Keymap(self.keymap.game, preferences)

    @property
    def title(self) -> str:
        """The title of the page that shows."""
        return self._submenu or "Menu"

    @property
    def rows(self) -> tuple[Row, ...]:
        """The rows of the page that shows. There are none while it is closed."""
        return tuple(row for row, _ in self._page()) if self.is_open else ()

    @property
    def shows_a_card(self) -> bool:
        """Whether the help, the players or the region map is open. Escape closes those first."""
        return bool(self.switched_on & _CLOSED_BY_ESCAPE)

    def offers(self, choice: Choice) -> bool:
        """Whether a choice is there in this game."""
        if choice is Choice.ACTIONS:  # for a gamepad, which has too few buttons for some games
            return any(each.name not in self.keymap.pad_buttons for each in self.keymap.actions)
        return choice not in _LAB or bool(self.keymap.game.features & Feature.LAB_BUTTONS)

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
        elif key.name in _OPEN_KEYS or (self.is_open and key_of(key) == "pad-b"):
            self._back()
        elif self.is_open and (vertical(key) or horizontal(key) or key_of(key) in CONFIRM_KEYS):
            self._operate(key)
        elif (choice := _SHORTCUTS.get(shortcut_of(key))) and self.offers(choice):
            self._choose(choice)
        elif self.is_open:
            self._operate(key)
        else:
            return False
        return True

    def _back(self) -> None:
        if self._submenu:
            offered = [each for each in Choice if self.offers(each) or each is self._submenu]
            self.selected = offered.index(self._submenu)
            self._submenu = None
        elif not self.is_open and self.shows_a_card:
            self.switched_on -= _CLOSED_BY_ESCAPE
        else:
            self.is_open, self.selected = not self.is_open, 0

    def _operate(self, key: Button) -> None:
        page = self._page()
        step = horizontal(key)
        clicked = _ROW_BUTTON.fullmatch(key.name)
        if clicked:
            if int(clicked[1]) >= len(page):
                return
            self.selected, step = int(clicked[1]), {"-less": -1, "-more": 1}.get(clicked[2], 0)
        self.selected = min(self.selected, len(page) - 1)  # the game's actions may have changed
        row, choose = page[self.selected]
        if step and row.adjustable:
            self._adjust(Choice(row.label), step)
        elif (clicked and not clicked[2]) or key_of(key) in CONFIRM_KEYS:
            choose()
        else:
            self.selected = (self.selected + vertical(key)) % len(page)

    def _page(self) -> list[tuple[Row, Callable[[], None]]]:
        if self._submenu is None:
            offered = filter(self.offers, Choice)
            return [(self._row(each), partial(self._choose, each)) for each in offered]
        if self._submenu is Choice.ACTIONS:
            actions = ((Row(each.label), partial(self._tap, each)) for each in self.keymap.actions)
            return [(Row("Back"), self._back), *actions]
        controls = [
            each
            for each in self.keymap.controls
            if each.name not in _SHORTCUTS or self.offers(_SHORTCUTS[each.name])
        ]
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
            case Choice.PREDICTION:
                return Row(choice, "on" if self.is_predicting else "off")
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
            case Choice.KEYS | Choice.ACTIONS:
                self._submenu, self.selected = choice, 0
            case Choice.PREDICTION:
                self.predict = self.is_predicting = not self.is_predicting
                self.preferences = replace(preferences, predict=self.predict)
            case Choice.CONTINUE:
                self.continue_requested, self.is_open = True, False
            case Choice.FULLSCREEN:
                self.preferences = replace(preferences, fullscreen=not preferences.fullscreen)
            case Choice.VOLUME:
                volume = 0 if preferences.volume else Preferences().volume
                self.preferences = replace(preferences, volume=volume)
            case Choice.ZOOM:
                self.preferences = replace(preferences, zoom=None)
            case Choice.PLAYERS | Choice.HELP:
                self.switched_on = self.switched_on - (_CARDS - {choice}) ^ {choice}
                self.is_open, self._submenu = False, None  # it would hide the card
            case _:
                self.switched_on ^= {choice}

    def _tap(self, action: Control) -> None:
        self.tapped_flags, self.is_open, self._submenu = action.flags, False, None

    def _adjust(self, choice: Choice, step: int) -> None:
        if choice is Choice.ZOOM:
            self.zoom_steps += step
        else:
            volume = min(max(self.preferences.volume + step * _VOLUME_STEP, 0), FULL_VOLUME_PERCENT)
            self.preferences = replace(self.preferences, volume=volume)

    def _reset_keys(self) -> None:
        self.preferences = replace(self.preferences, keys={}, pad_buttons={})
