"""TEMPORARY: the names of protocol 1, until their users have moved."""

# ruff: noqa
from typing import Any, NamedTuple

from tileglide_protocol.game_info import *

DISMISS = 0xFF


class HudRow(NamedTuple):
    """A value to show. With a maximum it is a bar."""

    label: str
    text: str = ""
    value: int = 0
    maximum: int = 0


class Hud(NamedTuple):
    """All of one player's values."""

    rows: tuple[HudRow, ...] = ()


class InventoryItem(NamedTuple):
    """Some things of one kind."""

    name: str
    count: int = 1  # type: ignore[assignment]  # it hides tuple.count
    figure: int | None = None  # the figure in the manifest whose first frame is its icon


class Inventory(NamedTuple):
    """All that one hero carries."""

    items: tuple[InventoryItem, ...] = ()


class Dialogue(NamedTuple):
    """A question for one player. Number 0 closes the one that is open."""

    number: int
    speaker: str = ""
    text: str = ""
    choices: tuple[str, ...] = ()  # with none, the player can only go on, which is choice 0


NO_DIALOGUE = Dialogue(0)


class Choose(NamedTuple):
    """Client to server: the answer to a dialogue."""

    dialogue: int  # its number
    choice: int  # an index into its choices, or DISMISS


def __getattr__(name: str) -> Any:
    from tileglide_protocol import messages

    return getattr(messages, name)
