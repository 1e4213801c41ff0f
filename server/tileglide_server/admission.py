"""How a connection comes by a hero: its name, the game's own check, and the seam for a store."""

import unicodedata
from typing import Any, NamedTuple, Protocol

from tileglide_server.rules.saved import Entrance
from tileglide_server.session import Session
from tileglide_server.world.plan import Spot
from tileglide_server.world.player import Player

DEFAULT_NAME = "player"
# Hangul fillers and the empty Braille cell: letters and a symbol by category, yet drawn as nothing.
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0\u2800"


class Arrival(NamedTuple):
    """A hero that is about to enter the game."""

    name: str
    is_guest: bool = True
    saved: dict[str, Any] | None = None
    at: Spot | None = None
    number: int | None = None
    """Its number in the store, which gives it the same figure wherever it is played."""
    entrance: Entrance = Entrance.LOGIN


class Gate(Protocol):
    """Takes over the admission of players. Neither method may wait for anything."""

    def admit(self, session: Session) -> None:
        """A connection has logged in. It waits for `enter`, `resume`, `transfer` or `refuse`."""

    def left(self, player: Player) -> None:
        """A hero has left the game because its player has."""


def shown_name(name: str) -> str:
    """A name, or the default if none of it would be seen."""
    is_seen = (unicodedata.category(c)[0] in "LNPS" and c not in _BLANK_LETTERS for c in name)
    return name.strip() if any(is_seen) else DEFAULT_NAME
