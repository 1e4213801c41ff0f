"""What one player is shown beside the world: panels, a view, notices, chat and sounds."""

from collections import deque

from tileglide_protocol.game_info import ChatLine, SoundCue
from tileglide_protocol.grid import Tile
from tileglide_protocol.panels import Panel
from tileglide_protocol.view import View
from tileglide_server.world.region import Body

# One notice is shown a tick. Past these, the oldest gives way: only an absent player lags so far.
_NOTICES_KEPT, _LINES_KEPT, _SOUNDS_KEPT = 8, 256, 8


class Screen:
    """Whoever changes it sets `is_dirty`, so that an unchanged one costs a tick a single test."""

    def __init__(self) -> None:
        self.is_dirty = True
        self.panels: dict[str, Panel] = {}
        """By name. A panel that has not changed stays the same object."""
        self.view = View()
        self.camera: Body | Tile | None = None
        """The player is sent what can be seen from here. None is from its hero."""
        self.prompt = ""
        self.unavailable = 0
        """The input flags of the actions that would do nothing now."""
        self.notices: deque[str] = deque(maxlen=_NOTICES_KEPT)
        self.chat: deque[ChatLine] = deque(maxlen=_LINES_KEPT)
        self.sounds: deque[SoundCue] = deque(maxlen=_SOUNDS_KEPT)

    def set_prompt(self, prompt: str) -> None:
        """Says what Space would do now, or nothing if it would be the game's own action."""
        if prompt != self.prompt:
            self.prompt, self.is_dirty = prompt, True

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
