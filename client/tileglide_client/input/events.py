"""Things that a player did, each with the time at which it happened."""

from typing import NamedTuple


class Button(NamedTuple):
    """A key or a gamepad button went down or up. `flags` are the controls that it stands for."""

    time_us: int
    name: str
    down: bool
    flags: int = 0


class PointerMove(NamedTuple):
    """The pointer moved. While it drags, `subject` is what is under it."""

    time_us: int
    x: int
    y: int
    subject: object = None


class Click(NamedTuple):
    """A click on `subject`: whatever the game found drawn under the pointer at that moment."""

    time_us: int
    subject: object


class ReleaseAll(NamedTuple):
    """Every button counts as up, as when the window loses focus and will miss the releases."""

    time_us: int


class Utterance(NamedTuple):
    """The player has finished a line of chat, or the text of a panel's field."""

    time_us: int
    text: str
    key: int = 0  # of the field's row, or 0 for chat


InputEvent = Button | PointerMove | Click | ReleaseAll | Utterance
