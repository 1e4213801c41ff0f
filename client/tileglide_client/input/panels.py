"""Works a game's panels by key, pad or pointer: which has the keys, and which row is selected.

A panel often opens under a finger that is already busy. So a row takes no pick from a player until
it has been in its place for `ARMING_US`. docs/rendering.md has the rules, which the browser shares.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from tileglide_client.input.events import Button
from tileglide_client.input.keys import CANCEL_KEYS, CONFIRM_KEYS, horizontal, key_of, vertical
from tileglide_protocol.panels import NO_KEY, Field, Panel, PanelPlace, Pick, Row

# Longer than the gap within a double click, and shorter than it takes to read a choice.
ARMING_US = 350_000
# The digit keys pick rows only in a panel where each row can have one.
_MOST_NUMBERED = 9
DISMISS_BUTTON, FOLD_BUTTON = "choice-close", "fold"
# A panel that was to close on a pick shows again if the server has not closed it by then.
_HIDDEN_US = 1_500_000
_PAGE = 8
_JUMPS = {"page-up": -_PAGE, "page-down": _PAGE, "home": -(2**16), "end": 2**16}
_MODAL = (PanelPlace.CENTRE, PanelPlace.BOTTOM)
_DIGIT = re.compile(r"(?:keypad-)?([1-9])")
# Scripts name a row by its place, from 0. The pointer names it by its key.
_CHOICE, _PICK = re.compile(r"choice-([0-9]{1,3})"), re.compile(r"pick-([0-9]{1,10})")


class PanelState(NamedTuple):
    """What the player has done with the panels, for the view to draw."""

    focused: str | None = None  # the name of the panel that has the keys
    selected: int | None = None  # the index of its highlighted row
    opened: str | None = None  # the panel that Tab has reached
    hidden: frozenset[str] = frozenset()
    scrolled: Mapping[str, int] = {}  # by panel: all the lines that keys have scrolled so far


def stops_of(panel: Panel) -> list[int]:
    """The indices of the rows that the selection can rest on."""
    return [at for at, row in enumerate(panel.rows) if row.key != NO_KEY or not row.is_enabled]


def field_of(row: Row) -> Field | None:
    """A row's text field, if it has one."""
    return next((cell for cell in row.cells if isinstance(cell, Field)), None)


def takes_digits(panel: Panel) -> bool:
    """Whether the digit keys pick its rows. In a panel with a field, they are for typing."""
    return len(stops_of(panel)) <= _MOST_NUMBERED and not any(map(field_of, panel.rows))


class Panels:
    """The panels that are on screen. The hero keeps every key that they have no use for."""

    def __init__(self) -> None:
        self.panels: tuple[Panel, ...] = ()
        self.focused: Panel | None = None
        self.crowded_out: frozenset[str] = frozenset()
        """The panels that a small window cannot show whole. Tab reaches these too."""
        self._now_us = 0
        self._picks: list[Pick] = []
        self._since_us: dict[tuple[str, int, int], int] = {}  # by panel, row index and key
        self._newest: list[str] = []  # the panels that want the keys, the newest last
        self._opened: str | None = None
        self._hidden: dict[str, tuple[set[int], int]] = {}  # its keys, and until when
        self._selected: dict[str, tuple[int, int]] = {}  # a row's index and its key
        self._scrolled: dict[str, int] = {}

    @property
    def state(self) -> PanelState:
        """As of the last event."""
        name = self.focused.name if self.focused else None
        at = self._selected[name][0] if name in self._selected else None
        return PanelState(name, at, self._opened, frozenset(self._hidden), self._scrolled)

    @property
    def selected_row(self) -> Row | None:
        """The highlighted row of the panel that has the keys."""
        at = self.state.selected
        return None if self.focused is None or at is None else self.focused.rows[at]

    def show(self, panels: tuple[Panel, ...], now_us: int) -> None:
        """Takes the panels that a frame draws."""
        self._now_us = now_us
        if panels is not self.panels or self._hidden:
            self.panels = panels
            keys = {panel.name: _keys_of(panel) for panel in panels}
            self._hidden = {
                name: (picked, until_us)
                for name, (picked, until_us) in self._hidden.items()
                if keys.get(name) == picked and now_us < until_us
            }
            self._scrolled = {name: lines for name, lines in self._scrolled.items() if name in keys}
            self._refocus()

    def is_armed(self, key: int, time_us: int) -> bool:
        """Whether a press at that time may pick the row, or dismiss the panel, with that key."""
        shown = (since for (_, _, each), since in self._since_us.items() if each == key)
        return time_us - next(shown, time_us) >= ARMING_US

    def press(self, key: Button) -> bool:
        """Handles a press. Returns whether a panel has taken it."""
        if picked := _PICK.fullmatch(key.name):
            self.pick(int(picked[1]))
            return True
        if key.name == FOLD_BUTTON:
            self._fold()
            return True
        return self.focused is not None and (
            self._answer(self.focused, key) or self._move(self.focused, key)
        )

    def pick(self, key: int, text: str | None = None) -> None:
        """Picks a row or dismisses a panel. With no `text`, a field's row is only selected."""
        for panel in self.panels:
            if key == NO_KEY or panel.name in self._hidden or key not in _keys_of(panel):
                continue
            for at, row in enumerate(panel.rows):
                if row.key == key:
                    self._selected[panel.name] = at, key
                    if field_of(row) and text is None:
                        self._give_keys_to(panel)
                        return
                    if not row.is_enabled:
                        return
            self._picks.append(Pick(key, text or ""))
            if panel.closes_on_pick and panel.place is PanelPlace.DRAWER:
                self._opened = None
            elif panel.closes_on_pick or key == panel.dismiss_key:
                self._hidden[panel.name] = _keys_of(panel), self._now_us + _HIDDEN_US
            self._refocus()

    def open_next(self) -> bool:
        """Opens the next drawer, or moves to the next panel at the edge. False if there is none."""
        drawers = [each.name for each in self.panels if each.place is PanelPlace.DRAWER]
        # The panel that has the keys unasked needs no Tab.
        asking = [name for name in self._newest if name != self._opened][-1:]
        names = drawers + [
            each.name
            for each in self.panels
            if each.name not in (*drawers, *asking)
            and (each.name in self.crowded_out or each.name == self._opened or _keys_of(each))
        ]
        after = names[names.index(self._opened) + 1 :] if self._opened in names else names
        self._opened = after[0] if after else None
        self._newest = [name for name in self._newest if name != self._opened]
        self._refocus()
        return bool(names)

    def take_picks(self) -> list[Pick]:
        """Removes and returns what is to be sent."""
        picks, self._picks = self._picks, []
        return picks

    def _answer(self, panel: Panel, key: Button) -> bool:
        # In a panel with nothing to pick, the first choice is to go on.
        keys = [panel.rows[at].key for at in stops_of(panel)] or [panel.dismiss_key]
        name, has_digits = key_of(key), takes_digits(panel) and any(keys)
        if name in (*CANCEL_KEYS, DISMISS_BUTTON):
            return self._dismiss(panel)
        if choice := _CHOICE.fullmatch(name):
            self.pick(dict(enumerate(keys)).get(int(choice[1]), NO_KEY))
            return True
        if has_digits and (digit := _DIGIT.fullmatch(name)):
            wanted = dict(enumerate(keys, 1)).get(int(digit[1]), NO_KEY)
        elif name in CONFIRM_KEYS:
            wanted = row.key if (row := self.selected_row) else panel.dismiss_key
        else:
            return False
        if self.is_armed(wanted, key.time_us):
            self.pick(wanted)
        return True

    def _dismiss(self, panel: Panel) -> bool:
        if panel.name == self._opened and not _is_modal(panel):
            self._fold()
            return True
        self.pick(panel.dismiss_key)
        return panel.dismiss_key != NO_KEY

    def _fold(self) -> None:
        self._opened = None
        self._refocus()

    def _move(self, panel: Panel, key: Button) -> bool:
        stops, name = stops_of(panel), panel.name
        is_long = len(panel.rows) > _MOST_NUMBERED or name in self.crowded_out
        step, jump = vertical(key), _JUMPS.get(key_of(key), _PAGE * is_long * horizontal(key))
        if step and len(stops) > 1:
            place = (stops.index(self._selected[name][0]) + step) % len(stops)
        elif jump and len(stops) > _MOST_NUMBERED:
            place = min(max(stops.index(self._selected[name][0]) + jump, 0), len(stops) - 1)
        elif is_long and (step or jump):
            self._scrolled = self._scrolled | {name: self._scrolled.get(name, 0) + (step or jump)}
            return True
        else:
            return False
        self._selected[name] = stops[place], panel.rows[stops[place]].key
        return True

    def _give_keys_to(self, panel: Panel) -> None:
        if panel.name in self._newest:
            self._newest.remove(panel.name)
        else:
            self._opened = panel.name
        self._refocus()

    def _refocus(self) -> None:
        """Works out again which rows show, which panel has the keys, and what each has selected."""
        shown = {
            each.name: each
            for each in self.panels
            if each.name not in self._hidden
            and (each.place is not PanelPlace.DRAWER or each.name == self._opened)
        }
        self._opened = self._opened if self._opened in shown else None
        places = [
            (name, at, key)
            for name, panel in shown.items()
            for at, key in enumerate([panel.dismiss_key, *(row.key for row in panel.rows)])
            if key != NO_KEY
        ]
        known = {(name, key) for name, _, key in self._since_us}
        old = {name for name, _, key in places if (name, key) in known}
        self._since_us = {place: self._since_us.get(place, self._now_us) for place in places}
        # A panel with none of its old keys asks a new question, and so starts at its first row.
        renewed = {name for name, _, _ in places} - old
        wanting = [name for name, each in shown.items() if name == self._opened or _is_modal(each)]
        kept = [name for name in self._newest if name in wanting and name not in renewed]
        self._newest = kept + [name for name in wanting if name not in kept]
        self.focused = shown[self._newest[-1]] if self._newest else None
        self._selected = {
            name: _selection(panel, None if name in renewed else self._selected.get(name))
            for name, panel in shown.items()
            if stops_of(panel)
        }


def _keys_of(panel: Panel) -> set[int]:
    return {panel.dismiss_key, *(row.key for row in panel.rows)} - {NO_KEY}


def _is_modal(panel: Panel) -> bool:
    return panel.place in _MODAL and bool(_keys_of(panel))


def _selection(panel: Panel, before: tuple[int, int] | None) -> tuple[int, int]:
    """The row with the key that was selected, or the nearest to it. At first, an enabled one."""
    rows, stops = panel.rows, stops_of(panel)
    if before is None:
        at = next((at for at in stops if rows[at].is_enabled), stops[0])
    else:
        index, key = before
        at = min(stops, key=lambda at: (key == NO_KEY or rows[at].key != key, abs(at - index)))
    return at, rows[at].key
