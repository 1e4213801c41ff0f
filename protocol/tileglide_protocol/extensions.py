"""What a game's rules can show and ask, and what a player can answer.

Most of it travels in a MAP's optional sections, which a client that does not know them skips.
A client sends `Say`, `Choose` or a game's own actions only after `GameInfo` has come.
"""

from enum import IntFlag
from typing import NamedTuple

from tileglide_protocol.commands import InputFlag
from tileglide_protocol.grid import Tile
from tileglide_protocol.limits import VERSION

# The choice that closes a dialogue without an answer.
DISMISS = 0xFF
FULL_VOLUME = 0xFF


class Feature(IntFlag):
    """Standard parts of the interface that a game uses."""

    HEALTH = 0x01  # show the hero's health
    ARROWS = 0x02  # show the hero's arrows
    CHAT = 0x04  # `Say` is allowed


class ActionInfo(NamedTuple):
    """Something that a player can press."""

    bit: int  # its input flag is 1 << bit
    name: str  # for scripts and bots
    label: str  # for people
    key: str  # the default, by its position on a US keyboard; empty for none


class Footstep(NamedTuple):
    """A sound that the client plays as it draws each step of a figure."""

    figure: int
    sound: int  # an index into `GameInfo.sounds`


class GameInfo(NamedTuple):
    """What a client needs to know of the game that a server runs."""

    title: str
    features: int = 0  # Feature bits
    actions: tuple[ActionInfo, ...] = ()
    sounds: tuple[bytes, ...] = ()  # the SHA-256 of each file
    footsteps: tuple[Footstep, ...] = ()


def flags_by_name(game: GameInfo | None) -> dict[str, int]:
    """The input flag of each standard control, and of each of a game's actions."""
    standard = {name.lower(): int(flag) for name, flag in InputFlag.__members__.items()}
    return standard | {action.name: 1 << action.bit for action in (game.actions if game else ())}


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


class Speech(NamedTuple):
    """Words over an entity's head."""

    entity_id: int
    text: str


class SoundCue(NamedTuple):
    """A sound to play once."""

    sound: int  # an index into `GameInfo.sounds`
    volume: int = FULL_VOLUME
    tile: Tile | None = None  # where it comes from; with None, distance does not fade it


Cue = Speech | SoundCue


class ChatLine(NamedTuple):
    """A line of chat. The game's own lines have no sender."""

    sender: str
    text: str


class ListedPlayer(NamedTuple):
    """Somebody who is playing."""

    name: str
    is_guest: bool = False


class PlayerList(NamedTuple):
    """How many are playing, and the first of them."""

    total: int
    players: tuple[ListedPlayer, ...] = ()


class Transfer(NamedTuple):
    """Server to a client that logged in: log in at this address, with the ticket as the token."""

    url: str
    ticket: bytes


class Addresses(NamedTuple):
    """Server to a client that logged in: where else to log in if this connection is lost."""

    urls: tuple[str, ...]


class EdgeWalls(NamedTuple):
    """The walls on the edges of one tile of this MAP's patches."""

    tile: Tile
    mask: int


class Say(NamedTuple):
    """Client to server: a line of chat."""

    text: str


class Choose(NamedTuple):
    """Client to server: the answer to a dialogue."""

    dialogue: int  # its number
    choice: int  # an index into its choices, or DISMISS


class Login(NamedTuple):
    """Client to server, instead of `Hello`, if the server chose `endpoint.LOGIN_SUBPROTOCOL`."""

    name: str
    token: bytes = b""
    key: bytes = b""  # the player's lasting secret; without one the player is a guest
    credential: str = ""  # for a game's own check
    version: int = VERSION
