"""Panels: all that a game shows beside the world, from a health bar to a shop.

A panel is a value, and is sent whole when it changes. Whatever can be picked has a *key*, which the
client sends back. The server keeps a key for as long as its row means the same thing. So a pick
that comes too late does nothing, and a number that ticks beside it does no harm.
"""

from enum import IntEnum
from typing import NamedTuple

# The key of a row that cannot be picked, and of a panel that cannot be dismissed.
NO_KEY = 0


class PanelPlace(IntEnum):
    """Where a panel goes. Each client lays the places out to suit its screen."""

    CORNER = 0  # top left, for values that always show
    TOP = 1
    SIDE = 2
    BANNER = 3  # large words with no frame
    CENTRE = 4
    BOTTOM = 5
    DRAWER = 6  # folded behind a button, and opens in the centre


class TextStyle(IntEnum):
    """How much a text stands out."""

    PLAIN = 0
    STRONG = 1
    DIM = 2
    LARGE = 3


class Text(NamedTuple):
    """Plain text, never markup. It may hold line feeds, and is wrapped to fit."""

    text: str
    style: TextStyle = TextStyle.PLAIN


class Icon(NamedTuple):
    """The first idle frame of one of the manifest's figures, facing down the screen."""

    figure: int


class Bar(NamedTuple):
    """A level. It is labelled with its text, or else with its two numbers."""

    value: int
    maximum: int
    text: str = ""


class Field(NamedTuple):
    """A line that the player types. A pick of its row carries what was typed."""

    text: str = ""  # what it holds at first
    hint: str = ""  # shown while it is empty
    max_length: int = 48  # in characters


class Invite(NamedTuple):
    """An instance's code. The client shows it with a link to the address that it joined."""

    code: str


PanelCell = Text | Icon | Bar | Field | Invite


class Row(NamedTuple):
    """Cells side by side, with at most one field among them."""

    cells: tuple[PanelCell, ...]
    key: int = NO_KEY
    is_enabled: bool = True  # if not, it is dimmed and cannot be picked


class Panel(NamedTuple):
    """It replaces any open panel of the same name."""

    name: str
    title: str = ""
    place: PanelPlace = PanelPlace.CENTRE
    rows: tuple[Row, ...] = ()
    dismiss_key: int = NO_KEY
    closes_on_pick: bool = False  # so the client may hide it without waiting for the server


class Close(NamedTuple):
    """Closes the panel of that name, if it is open."""

    name: str


class Pick(NamedTuple):
    """Client to server: the player has picked a row, or dismissed a panel."""

    key: int
    text: str = ""  # what the row's field holds
