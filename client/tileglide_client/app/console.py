"""The in-game console: a line of script, and what has come of earlier ones."""

from collections import deque

from tileglide_client.game import Game
from tileglide_client.input import ScriptError

_LONGEST_LINE = 1024
_LOG_LINES = 12
_HINT = "Try: input right+run 8; click X Y; key escape; input trace 1; input off"


class Console:
    """It gets keys by name and text as typed, so it needs no pygame."""

    def __init__(self, game: Game) -> None:
        self.line: str | None = None
        """None while it is closed."""
        self.log = deque([_HINT], maxlen=_LOG_LINES)
        self._game = game
        self._last_line = ""

    def type(self, text: str) -> None:
        """Adds text to the line."""
        if self.line is not None:
            self.line = (self.line + "".join(filter(str.isprintable, text)))[:_LONGEST_LINE]

    def press(self, key: str) -> None:
        """Handles an editing key."""
        if self.line is None:
            return
        if key == "escape":
            self.line = None
        elif key == "backspace":
            self.line = self.line[:-1]
        elif key == "up":
            self.line = self._last_line
        elif key in ("return", "enter") and self.line.strip():
            self._last_line, self.line = self.line, ""
            self.log.append(f"> {self._last_line}")
            try:
                self._game.run_script(self._last_line)
            except ScriptError as mistake:
                self.log.append(str(mistake))
