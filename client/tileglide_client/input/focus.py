"""Who gets an event: the menu first, then an open dialogue, and last the hero."""

from tileglide_client.input.dialogue import DialogueBox
from tileglide_client.input.events import Button, InputEvent, ReleaseAll
from tileglide_client.input.keys import CAPTURED
from tileglide_client.input.menu import Menu

# The buttons that scripts hold have names that no key has.
SCRIPTED = "input:"


class Focus:
    """Routes events on the frame that they arrive."""

    def __init__(self, menu: Menu, dialogue: DialogueBox) -> None:
        self._menu, self._dialogue = menu, dialogue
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
        if not was_open and self._dialogue.press(key):
            return []
        if not menu.press(key):
            return [key]
        if menu.is_open == was_open:
            return []
        return [Button(key.time_us, name, down=False) for name in sorted(self._down)]
