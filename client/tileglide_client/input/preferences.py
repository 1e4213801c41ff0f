"""What a player has set in the menu."""

from collections.abc import Mapping
from dataclasses import dataclass, field

FULL_VOLUME_PERCENT = 100


@dataclass(frozen=True)
class Preferences:
    """A profile keeps them between runs."""

    fullscreen: bool = False
    volume: int = 70  # per cent
    zoom: float | None = None  # None suits the window and the map
    predict: bool | None = None  # None leaves it to the game
    keys: Mapping[str, str] = field(default_factory=dict)  # by control, those that were rebound
    pad_buttons: Mapping[str, str] = field(default_factory=dict)  # likewise
