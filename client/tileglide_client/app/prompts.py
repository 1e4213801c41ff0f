"""The lines that a player types: chat, a panel's field, and scripts. They need no pygame."""

from collections import deque
from collections.abc import Callable
from string import ascii_uppercase, digits

from tileglide_client.game import Game
from tileglide_client.input import ScriptError
from tileglide_protocol.limits import MAX_TEXT_BYTES
from tileglide_protocol.text import plain

_LONGEST_SCRIPT_BYTES = 1024
_LOG_LINES = 12
_HINT = "Try: input right+run 8; click X Y; key escape; input trace 1; input off"
# The room that is left is shown once this share of a line is used.
_NEARLY_FULL = 0.8
# A gamepad spells as in an arcade, by turning the last character through these.
_ALPHABET = f"{ascii_uppercase}{digits}- "
_TURNS = {"up": 1, "down": -1}


class Prompt:
    """A line being typed. It gets editing keys by name, and text as the system makes it.

    `submit` returns why it refuses a line, which then stays, or nothing if it takes it.
    """

    def __init__(
        self,
        submit: Callable[[str], str],
        most_bytes: int = MAX_TEXT_BYTES,
        *,
        most_characters: int | None = None,
        text: str = "",
        stays_open: bool = False,
    ) -> None:
        self.is_open = False
        self.composition = ""
        """What an input method has made so far of the next few characters."""
        self.is_spelling = False
        """Whether a gamepad's Up and Down now change the last character."""
        self._submit, self._stays_open = submit, stays_open
        self._most_bytes, self._most_characters = most_bytes, most_characters or most_bytes
        self._text, self._last_text, self._complaint = text, "", ""

    @property
    def line(self) -> str | None:
        """What to draw, or None while it is closed."""
        return self._text + self.composition if self.is_open else None

    @property
    def note(self) -> str:
        """What went wrong with the last key, or else how near the line is to its limit."""
        size, length = len(self._text.encode()), len(self._text)
        if self._complaint or self.is_spelling:
            return self._complaint or "Up and Down change the letter. Right adds one. A sends."
        if max(size / self._most_bytes, length / self._most_characters) < _NEARLY_FULL:
            return ""
        left = min((self._most_bytes - size) * length // size, self._most_characters - length)
        return f"Room for {left} more" if left > 0 else "The line is full."

    def type(self, text: str) -> None:
        """Adds as much text as fits, and says how much did not."""
        whole = self._text + text
        self._text, self.composition = plain(whole, self._most_bytes)[: self._most_characters], ""
        lost = len(whole) - len(self._text)
        characters = "1 character" if lost == 1 else f"{lost} characters"
        self._complaint = f"The line is full: {characters} did not fit." if lost else ""

    def press(self, key: str) -> None:
        """Handles an editing key, unless it is the input method's."""
        if self.composition:
            return
        if key == "escape":
            self.close()
        elif key == "backspace":
            self._text, self._complaint = self._text[:-1], ""
        elif key == "up":
            self._text = self._last_text
        elif key == "return":
            self._complaint = self._submit(self._text)
            if not self._complaint:
                self._last_text = self._text if self._text.strip() else self._last_text
                self._text, self.is_open, self.is_spelling = "", self._stays_open, False

    def spell(self, button: str) -> bool:
        """Handles a gamepad's button. Returns whether it was for the line."""
        way = button.partition("-")[2]
        if way == "right":
            self.type(_ALPHABET[0])
        elif way in ("left", "a"):
            self.press("backspace" if way == "left" else "return")
        elif self.is_spelling and way in _TURNS:
            at = _ALPHABET.find(self._text[-1].upper()) + _TURNS[way]
            self._text = self._text[:-1] + _ALPHABET[at % len(_ALPHABET)]
        elif not (self.is_spelling and way == "b"):
            return False
        self.is_spelling = bool(self._text) and way not in ("a", "b")
        return True

    def close(self) -> None:
        """Throws the line away."""
        self.is_open, self._text, self.composition, self._complaint = False, "", "", ""


class Console(Prompt):
    """A line of script, and what has come of earlier ones."""

    def __init__(self, game: Game) -> None:
        super().__init__(self._run, _LONGEST_SCRIPT_BYTES, stays_open=True)
        self.log = deque([_HINT], maxlen=_LOG_LINES)
        self._game = game

    def _run(self, script: str) -> str:
        self.log.append(f"> {script}")
        try:
            self._game.controls.run_script(script)
        except ScriptError as mistake:
            self.log.append(str(mistake))
        return ""
