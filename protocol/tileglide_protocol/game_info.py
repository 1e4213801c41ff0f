"""What a client is told of the game: its actions and sounds, its players and what they say."""

from enum import IntFlag
from typing import NamedTuple

from tileglide_protocol.commands import InputFlag
from tileglide_protocol.grid import Tile
from tileglide_protocol.manifest import ClipKind

FULL_VOLUME = 0xFF


class Feature(IntFlag):
    """A game's choices for its players' clients."""

    CHAT = 0x01  # `Say` is allowed
    PREDICT = 0x02  # predict the hero, unless the player has chosen otherwise
    LAB_BUTTONS = 0x04  # offer the interpolation switch and the netgraph


class ActionInfo(NamedTuple):
    """Something that a player can press. The last four fields let a client predict its clip."""

    bit: int  # its input flag is 1 << bit
    name: str  # for scripts and bots
    label: str  # for people
    key: str  # the default, by its position on a US keyboard; empty for none
    clip: ClipKind = ClipKind.IDLE  # what the hero plays when it fires; idle for nothing
    repeat_ticks: int = 0  # how often it fires again while it is held; 0 for never
    cooldown_ticks: int = 0  # how long after firing it does nothing
    on_release: bool = False  # it fires when the key comes up


class Footstep(NamedTuple):
    """A sound that the client plays as it draws each step of a figure."""

    figure: int
    sound: int  # an index into `GameInfo.sounds`


class GameInfo(NamedTuple):
    """What a client needs to know of the game that a server runs."""

    title: str = ""
    features: int = 0  # Feature bits
    actions: tuple[ActionInfo, ...] = ()
    sounds: tuple[bytes, ...] = ()  # the SHA-256 of each file
    footsteps: tuple[Footstep, ...] = ()


def flags_by_name(game: GameInfo | None) -> dict[str, int]:
    """The input flag of each standard control, and of each of a game's actions."""
    standard = {name.lower(): int(flag) for name, flag in InputFlag.__members__.items()}
    return standard | {action.name: 1 << action.bit for action in (game.actions if game else ())}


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
