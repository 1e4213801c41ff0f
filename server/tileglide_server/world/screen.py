"""What one player is shown beside the world: its HUD, a dialogue, notices, chat and sounds."""

from collections import deque

from tileglide_protocol.extensions import (
    ChatLine,
    Dialogue,
    HudRow,
    InventoryItem,
    SoundCue,
)

# One is shown a tick. Past these, the oldest gives way: only an absent player falls so far behind.
_NOTICES_KEPT, _LINES_KEPT, _SOUNDS_KEPT = 8, 64, 8


class Screen:
    """Whoever changes it sets `is_dirty`, so that an unchanged one costs a tick a single test."""

    def __init__(self) -> None:
        self.is_dirty = True
        self.hud: tuple[HudRow, ...] = ()
        self.inventory: tuple[InventoryItem, ...] = ()
        self.dialogue: Dialogue | None = None
        self.arrows: int | None = None
        """None in a game that has none."""
        self.notices: deque[str] = deque(maxlen=_NOTICES_KEPT)
        self.chat: deque[ChatLine] = deque(maxlen=_LINES_KEPT)
        self.sounds: deque[SoundCue] = deque(maxlen=_SOUNDS_KEPT)

    def notify(self, text: str) -> None:
        """Queues a notice, unless the same one is waiting."""
        if text not in self.notices:
            self.notices.append(text)
        self.is_dirty = True

    def print(self, line: ChatLine) -> None:
        """Adds a line to the chat log."""
        self.chat.append(line)
        self.is_dirty = True

    def play(self, sound: SoundCue) -> None:
        """Plays a sound that comes from no place."""
        self.sounds.append(sound)
        self.is_dirty = True
