"""The Escape menu and the hot keys. They act on the frame that a key arrives, not on a tick."""

from dataclasses import dataclass
from enum import StrEnum

from tileglide_client.input.events import Button, InputEvent, ReleaseAll
from tileglide_client.input.keys import BINDINGS
from tileglide_protocol.commands import InputFlag

# The buttons that scripts hold have names that no key has.
SCRIPTED = "input:"


class Choice(StrEnum):
    """Something that the player can ask of the client, by its label."""

    RESUME = "Resume"
    INTERPOLATION = "Interpolation"
    SERVER_TILES = "Server tiles"
    NETGRAPH = "Netgraph"
    NEXT_NET = "Next network"
    REGION_MAP = "Region map"
    QUIT = "Quit"


MENU_ITEMS = (
    Choice.RESUME,
    Choice.INTERPOLATION,
    Choice.SERVER_TILES,
    Choice.NETGRAPH,
    Choice.REGION_MAP,
    Choice.QUIT,
)
HOT_KEYS = {
    "i": Choice.INTERPOLATION,
    "t": Choice.SERVER_TILES,
    "g": Choice.NETGRAPH,
    "n": Choice.NEXT_NET,
    "m": Choice.REGION_MAP,
}
_OPEN_KEYS = ("escape", "pad-start")
_CONFIRM_KEYS = ("return", "space", "pad-a")
# A click on a row is a press of its own button, so that it is recorded like any other.
ROW_BUTTONS = tuple(f"menu-{row}" for row in range(len(MENU_ITEMS)))
KEY_NAMES = tuple(sorted({*BINDINGS, *HOT_KEYS, *_OPEN_KEYS, *_CONFIRM_KEYS}))


@dataclass
class Menu:
    """A modal menu, and the switches that it and the hot keys flip."""

    is_open: bool = False
    selected: int = 0
    switched_on: frozenset[Choice] = frozenset({Choice.INTERPOLATION})
    quit_requested: bool = False
    net_requests: int = 0  # how many times the next network has been asked for

    def __post_init__(self) -> None:
        self._down: set[str] = set()

    def screen(self, event: InputEvent) -> list[InputEvent]:
        """Handles an event, and returns what the hero is to get of it."""
        if isinstance(event, ReleaseAll):
            self._down.clear()
            return [event]
        if not isinstance(event, Button):
            return [] if self.is_open else [event]
        if event.name.startswith(SCRIPTED):
            return [event]
        if not event.down:
            self._down.discard(event.name)
            return [event]
        if event.name in self._down:
            return []  # auto-repeat: a key that was down before the menu opened stays inert
        self._down.add(event.name)
        return self._press(event)

    def _press(self, key: Button) -> list[InputEvent]:
        if key.name in _OPEN_KEYS:
            self.is_open, self.selected = not self.is_open, 0
            return [Button(key.time_us, name, down=False) for name in sorted(self._down)]
        if key.name in HOT_KEYS:
            self._choose(HOT_KEYS[key.name])
        elif not self.is_open:
            return [key]
        elif key.name in ROW_BUTTONS:
            self.selected = ROW_BUTTONS.index(key.name)
            self._choose(MENU_ITEMS[self.selected])
        elif key.name in _CONFIRM_KEYS:
            self._choose(MENU_ITEMS[self.selected])
        else:
            move = bool(key.flags & InputFlag.DOWN) - bool(key.flags & InputFlag.UP)
            self.selected = (self.selected + move) % len(MENU_ITEMS)
        return []

    def _choose(self, choice: Choice) -> None:
        match choice:
            case Choice.RESUME:
                self.is_open = False
            case Choice.QUIT:
                self.quit_requested = True
            case Choice.NEXT_NET:
                self.net_requests += 1
            case _:
                self.switched_on ^= {choice}
