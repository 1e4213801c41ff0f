"""Who gets an event: the menu first, then the panel that has the keys, and last the hero."""

from tileglide_client.input.events import Button, InputEvent, ReleaseAll
from tileglide_client.input.keys import CAPTURED, key_of, shortcut_of
from tileglide_client.input.menu import Menu
from tileglide_client.input.panels import Panels

# The buttons that scripts hold have names that no key has.
SCRIPTED = "input:"


class Focus:
    """Routes events on the frame that they arrive."""

    def __init__(self, menu: Menu, panels: Panels) -> None:
        self._menu, self._panels = menu, panels
        self._down: set[str] = set()

    def screen(self, event: InputEvent) -> list[InputEvent]:
        """Handles an event, and returns what the hero is to get of it."""
        if isinstance(event, ReleaseAll):
            self._down.clear()
            return [event]
        if not isinstance(event, Button):
            return [] if self._menu.is_open else [event]
        if event.name.startswith(SCRIPTED):
            return [event]
        if not event.down:
            self._down.discard(event.name)
            return [event]
        if event.name in self._down:
            return []  # auto-repeat: a key that was down before the menu opened stays inert
        if not event.name.startswith(CAPTURED):  # its release has another name
            self._down.add(event.name)
        return self._press(event)

    def _press(self, key: Button) -> list[InputEvent]:
        menu, was_open = self._menu, self._menu.is_open
        closes_a_card = key.name == "escape" and menu.shows_a_card
        if not (was_open or closes_a_card) and self._panels.press(key):
            return []
        if not was_open and shortcut_of(key) == "panels":
            if self._panels.open_next():
                return []
            key = key._replace(name="map" if key_of(key) == "pad-back" else "players")
        if not menu.press(key):
            return [key]
        if menu.is_open == was_open:
            return []
        events: list[InputEvent] = [Button(key.time_us, name, False) for name in sorted(self._down)]
        if flags := menu.tapped_flags:
            events += (Button(key.time_us, "menu-action", down, flags) for down in (True, False))
            menu.tapped_flags = 0
        return events
