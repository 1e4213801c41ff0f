"""Answering the dialogue that is on screen, by key, pad or click."""

import re

from tileglide_client.input.events import Button
from tileglide_client.input.keys import CONFIRM_KEYS, vertical
from tileglide_protocol.extensions import DISMISS, Choose, Dialogue

DISMISS_BUTTON = "choice-close"
_DISMISS_KEYS = ("escape", "pad-b", DISMISS_BUTTON)
# Keys count choices from 1, and the buttons on screen from 0.
_NUMBERED = re.compile(r"(?:keypad-)?(?P<key>[1-8])|choice-(?P<button>[0-7])")


class DialogueBox:
    """It takes only the keys that answer. The hero keeps the rest, and can walk away."""

    def __init__(self) -> None:
        self.dialogue: Dialogue | None = None
        self.selected = 0
        self._answers: list[Choose] = []

    def show(self, dialogue: Dialogue | None) -> None:
        """Takes the one that a frame draws."""
        if dialogue != self.dialogue:
            self.dialogue, self.selected = dialogue, 0

    def press(self, key: Button) -> bool:
        """Handles a press. Returns whether it was the dialogue's."""
        if self.dialogue is None:
            return False
        number, count = self.dialogue.number, max(len(self.dialogue.choices), 1)
        if key.name in _DISMISS_KEYS:
            self._answers.append(Choose(number, DISMISS))
        elif key.name in CONFIRM_KEYS:
            self._answers.append(Choose(number, self.selected))
        elif numbered := _NUMBERED.fullmatch(key.name):
            choice = int(numbered["key"]) - 1 if numbered["key"] else int(numbered["button"])
            if choice < count:
                self.selected = choice
                self._answers.append(Choose(number, choice))
        elif vertical(key) and count > 1:
            self.selected = (self.selected + vertical(key)) % count
        else:
            return False
        return True

    def take_answers(self) -> list[Choose]:
        """Removes and returns what is to be sent. The server ignores a second answer."""
        answers, self._answers = self._answers, []
        return answers
