"""Which key stands for which control.

A key is named for its position: by what a US keyboard has there, whatever the layout prints on it.
A control is a direction, `run`, one of the game's actions, or one of the client's shortcuts.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from string import ascii_lowercase, digits
from typing import NamedTuple

from tileglide_client.input.events import Button
from tileglide_client.input.preferences import Preferences
from tileglide_protocol.commands import InputFlag
from tileglide_protocol.game_info import ActionInfo, GameInfo

KEYBOARD_KEYS = (
    *ascii_lowercase,
    *digits,
    *("up", "down", "left", "right", "space", "return", "escape", "tab", "backspace", "grave"),
    *("minus", "equals", "left-bracket", "right-bracket", "backslash", "semicolon", "apostrophe"),
    *("comma", "period", "slash", "insert", "delete", "home", "end", "page-up", "page-down"),
    *(f"{side}-{key}" for key in ("shift", "ctrl", "alt") for side in ("left", "right")),
    *(f"f{number}" for number in range(1, 13)),
    *(f"keypad-{digit}" for digit in digits),
)
_DIRECTIONS = ("up", "down", "left", "right")
_PAD_ACTIONS = ("pad-x", "pad-y", "pad-a", "pad-b", "pad-right-trigger", "pad-left-trigger")
PAD_BUTTONS = (
    *(f"{part}-{way}" for part in ("pad", "stick") for way in _DIRECTIONS),
    *_PAD_ACTIONS,
    *("pad-shoulder", "pad-back", "pad-start"),
)
# These open the menu, the chat and the console, and cannot be rebound.
RESERVED_KEYS = ("escape", "return", "grave", "pad-start")
# While the menu waits for a key to bind, a press is posted under this prefix.
CAPTURED = "bind:"
# These work the menu and the panels, whatever else they are bound to.
CONFIRM_KEYS = ("return", "space", "pad-a")
CANCEL_KEYS = ("escape", "pad-b")
_ARROWS = {f"{device}{way}": way for device in ("", "pad-", "stick-") for way in _DIRECTIONS}


class Control(NamedTuple):
    """Something that a key can be bound to, and its defaults."""

    name: str
    label: str
    flags: int  # 0 for a shortcut, which is the client's own business
    key: str
    pad_button: str = ""


_MOVES = (
    Control("up", "Up", int(InputFlag.UP), "w", "pad-up"),
    Control("down", "Down", int(InputFlag.DOWN), "s", "pad-down"),
    Control("left", "Left", int(InputFlag.LEFT), "a", "pad-left"),
    Control("right", "Right", int(InputFlag.RIGHT), "d", "pad-right"),
    Control("run", "Run", int(InputFlag.RUN), "left-shift", "pad-shoulder"),
)
# These work as well, until they are bound to something else.
_SECOND_KEYS = {
    **{key: move for move in _MOVES[:4] for key in (move.name, f"stick-{move.name}")},
    "right-shift": _MOVES[4],
}
SHORTCUTS = (
    Control("panels", "Next panel", 0, "tab", "pad-back"),
    Control("map", "Region map", 0, "m"),
    Control("players", "Players", 0, "p"),
    Control("help", "Help", 0, "h"),
    Control("fullscreen", "Fullscreen", 0, "f11"),
    Control("interpolation", "Interpolation", 0, "i"),
    Control("server-tiles", "Server tiles", 0, "t"),
    Control("netgraph", "Netgraph", 0, "g"),
    Control("next-net", "Next network", 0, "n"),
)
# Space uses what is near in any game, also in one that has no action on it.
USE = Control("use", "Use", int(InputFlag.ACTION), "space", "pad-a")


def key_of(button: Button) -> str:
    """The key that an event came from, or its name if that does not say."""
    return button.name.rpartition("@")[2]


def shortcut_of(button: Button) -> str:
    """The name of the shortcut that an event would stand for, if it is one's."""
    return "" if button.flags else button.name.partition("@")[0]


def vertical(button: Button) -> int:
    """1 for a key that moves a selection down, -1 for up, and otherwise 0."""
    return _sign(button, "up", "down")


def horizontal(button: Button) -> int:
    """1 for a key that points right, -1 for left, and otherwise 0."""
    return _sign(button, "left", "right")


def _sign(button: Button, negative: str, positive: str) -> int:
    walks = (each.name for each in _MOVES if each.flags & button.flags)
    way = _ARROWS.get(key_of(button)) or next(walks, "")
    return (way == positive) - (way == negative)


class Keymap:
    """The bindings for one game and one player.

    Of two controls that want a key, the player's choice wins, then walking, then the game's action.
    """

    def __init__(self, game: GameInfo, preferences: Preferences) -> None:
        self.game, self.preferences = game, preferences
        self.actions = _actions(game.actions)
        self.controls = (*_MOVES, *self.actions, *SHORTCUTS)
        self.keys = _assign(((each.name, each.key) for each in self.controls), preferences.keys)
        """By control. One whose key has been taken has none."""
        pad_defaults = ((each.name, each.pad_button) for each in self.controls)
        self.pad_buttons = _assign(pad_defaults, preferences.pad_buttons)
        self._by_key = _SECOND_KEYS | {
            bound[each.name]: each
            for bound in (self.keys, self.pad_buttons)
            for each in self.controls
            if each.name in bound
        }

    def event(self, time_us: int, key: str, down: bool) -> Button:
        """What a key means. A recording keeps that, so it replays alike under any bindings."""
        control = self._by_key.get(key)
        if control is None:
            return Button(time_us, key, down)
        if control.flags:
            return Button(time_us, key, down, control.flags)
        # A shortcut on an unusual key names that key too, since the menu may need it.
        return Button(time_us, control.name + (f"@{key}" if key != control.key else ""), down)

    def rebound(self, control: str, key: str) -> Preferences:
        """The preferences with a control on a key. Whichever had that key gets the old one."""
        is_pad, preferences = key in PAD_BUTTONS, self.preferences
        bound = self.pad_buttons if is_pad else self.keys
        before = preferences.pad_buttons if is_pad else preferences.keys
        chosen = {name: each for name, each in before.items() if each != key}
        if control in bound:
            chosen |= {name: bound[control] for name, each in bound.items() if each == key}
        chosen[control] = key
        return (
            replace(preferences, pad_buttons=chosen)
            if is_pad
            else replace(preferences, keys=chosen)
        )


def _actions(actions: Sequence[ActionInfo]) -> tuple[Control, ...]:
    """A game's actions as controls. Space's has the pad's A, and the rest go by their bits."""
    others = sorted(each.bit for each in actions if 1 << each.bit != USE.flags)
    buttons = dict(zip(others, (each for each in _PAD_ACTIONS if each != "pad-a"), strict=False))
    controls = tuple(
        Control(
            f"action:{each.name}",
            each.label,
            1 << each.bit,
            each.key,
            buttons.get(each.bit, "") if each.bit in others else USE.pad_button,
        )
        for each in actions
    )
    return controls if len(others) < len(actions) else (*controls, USE)


def _assign(defaults: Iterable[tuple[str, str]], chosen: Mapping[str, str]) -> dict[str, str]:
    bound: dict[str, str] = {}
    for control, default in sorted(defaults, key=lambda each: each[0] not in chosen):
        key = chosen.get(control, default)
        is_known = key in KEYBOARD_KEYS or key in PAD_BUTTONS
        if is_known and key not in RESERVED_KEYS and key not in bound.values():
            bound[control] = key
    return bound


key_event = Keymap(GameInfo(), Preferences()).event
"""The event for a key with the default bindings and no game's actions, for simulated players."""
