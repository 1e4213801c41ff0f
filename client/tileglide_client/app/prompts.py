"""The lines that a player types: chat, and the console's scripts. They need no pygame."""

from collections import deque
from collections.abc import Callable

from tileglide_client.game import Game
from tileglide_client.input import ScriptError
from tileglide_protocol.text import plain

_LONGEST_SCRIPT_BYTES = 1024
_LOG_LINES = 12
_HINT = "Try: input right+run 8; click X Y; key escape; input trace 1; input off"


class Prompt:
    """A line being typed. It gets editing keys by name, and text as the system makes it."""

    def __init__(self, submit: Callable[[str], None], most_bytes: int, *, stays_open: bool) -> None:
        self.is_open = False
        self.composition = ""
        """What an input method has made so far of the next few characters."""
        self._submit, self._most_bytes, self._stays_open = submit, most_bytes, stays_open
        self._text = self._last_text = ""

    @property
    def line(self) -> str | None:
        """What to draw, or None while it is closed."""
        return self._text + self.composition if self.is_open else None

    def type(self, text: str) -> None:
        """Adds as much text as fits."""
        self._text, self.composition = plain(self._text + text, self._most_bytes), ""

    def press(self, key: str) -> None:
        """Handles an editing key, unless it is the input method's."""
        if self.composition:
            return
        if key == "escape":
            self.close()
        elif key == "backspace":
            self._text = self._text[:-1]
        elif key == "up":
            self._text = self._last_text
        elif key == "return":
            text, self._text, self.is_open = self._text, "", self._stays_open
            if text.strip():
                self._last_text = text
                self._submit(text)

    def close(self) -> None:
        """Throws the line away."""
        self.is_open, self._text, self.composition = False, "", ""


class Console(Prompt):
    """A line of script, and what has come of earlier ones."""

    def __init__(self, game: Game) -> None:
        super().__init__(self._run, _LONGEST_SCRIPT_BYTES, stays_open=True)
        self.log = deque([_HINT], maxlen=_LOG_LINES)
        self._game = game

    def _run(self, script: str) -> None:
        self.log.append(f"> {script}")
        try:
            self._game.controls.run_script(script)
        except ScriptError as mistake:
            self.log.append(str(mistake))
