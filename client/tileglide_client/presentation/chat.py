"""The chat log. Lines show as they arrive, and outlive maps and connections."""

from collections.abc import Sequence

from tileglide_protocol.game_info import ChatLine

_LINES_KEPT = 50
# Time enough to read a line while playing. Older ones show only while the player types.
_FRESH_US = 12_000_000


class ChatLog:
    """The newest lines, oldest first."""

    def __init__(self) -> None:
        self.lines: tuple[ChatLine, ...] = ()
        self._arrivals_us: list[int] = []  # of those that are fresh

    def add(self, lines: Sequence[ChatLine], arrived_us: int) -> None:
        """Appends a MAP's lines."""
        self.lines = (*self.lines, *lines)[-_LINES_KEPT:]
        self._arrivals_us = (self._arrivals_us + [arrived_us] * len(lines))[-_LINES_KEPT:]

    def fresh(self, now_us: int) -> int:
        """How many of the last lines are still shown unasked."""
        while self._arrivals_us and now_us - self._arrivals_us[0] > _FRESH_US:
            del self._arrivals_us[0]
        return len(self._arrivals_us)
