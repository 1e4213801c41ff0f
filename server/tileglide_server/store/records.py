"""The plain values that pass between the game's thread and the store's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple

from tileglide_server.bans import Ban
from tileglide_server.rules.outside import Entrance
from tileglide_server.saved import Texts
from tileglide_server.store.directory import Directory
from tileglide_server.store.game_id import GameIdentity
from tileglide_server.store.rows import Changes

Migration = Callable[[dict[str, Any], int], None]


class SavedPlace(NamedTuple):
    """A tile, counted from its own map's corner, so that it outlasts changes to other maps."""

    map: str
    x: int
    y: int
    depth: int


NOWHERE = SavedPlace("", 0, 0, 0)


@dataclass(frozen=True)
class GameSettings:
    """What the store must know of a game."""

    regions: Mapping[str, str]
    """The region of each map. A region is called after its first map."""
    start_region: str
    region_capacity: int
    identity: GameIdentity
    saved_version: int = 1
    migrate_hero: Migration | None = None
    migrate_world: Migration | None = None

    def region_of(self, map_name: str) -> str:
        return self.regions.get(map_name, self.start_region)


class HeroSave(NamedTuple):
    """A hero that has moved, or whose data has changed."""

    id: int
    place: SavedPlace
    data: Changes


class Release(NamedTuple):
    """A hero that its process gives up. With a token, its player is expected back."""

    id: int
    token: bytes | None = None
    entrance: Entrance = Entrance.RESUMED
    is_forgotten: bool = False
    """Its row is deleted: it was a guest, or it never got into the game."""


class Topic(StrEnum):
    """The first item of a message to a process. The comments list the others."""

    CHAT = auto()  # sender, text
    KICK = auto()  # name, reason
    RELEASE = auto()  # the ID of a hero that an operator waits for
    BANS = auto()  # nothing: the bans have changed


Message = Sequence[Any]


@dataclass
class Checkpoint:
    """Every change that a process has made up to the end of some tick. It is written whole."""

    number: int
    heroes: list[HeroSave] = field(default_factory=list)
    releases: list[Release] = field(default_factory=list)
    world: Changes = field(default_factory=dict)
    edition: int = 0
    """That of the world's data, once `world` is written."""
    ends_turn: bool = False
    messages: list[Message] = field(default_factory=list)
    recovery_codes: list[tuple[int, bytes]] = field(default_factory=list)
    """Each hero's ID, and the digest of its new code."""
    bans: dict[str, Ban | None] = field(default_factory=dict)
    """By folded name. None lifts a ban."""
    instances: dict[str, bool] = field(default_factory=dict)
    """Whether each code is now open."""

    @property
    def is_awaited(self) -> bool:
        """Whether a player or another process is waiting for something in it."""
        parts = self.releases, self.messages, self.recovery_codes, self.bans, self.instances
        return self.ends_turn or any(parts)

    @property
    def is_empty(self) -> bool:
        return not (self.heroes or self.world or self.is_awaited)


class Claim(NamedTuple):
    """A request for a hero: by its token alone, or else by `names` and `account`."""

    token: bytes
    """The one to look for, or with `names`, the one that the hero is to have."""
    names: Sequence[str] = ()
    """The first that is the account's own is taken, or else the first that is free."""
    account: bytes | None = None
    address: bytes | None = None
    is_local: bool = True
    """It comes from the server's own machine, which may claim any number of names."""
    invitation: str = ""
    recovery_code: bytes | None = None
    """With this digest it asks for no hero yet, but that `account` be added to the code's hero."""
    is_leaving: bool = False
    """It is being handed over, so it needs a redirect even if that leads back here."""


class Granted(NamedTuple):
    """The hero is this process's."""

    id: int
    name: str
    account: bytes | None
    """The one that made it. A guest has none."""
    keys: frozenset[bytes]
    place: SavedPlace
    data: Texts
    entrance: Entrance
    invitation: str

    @property
    def is_new(self) -> bool:
        """Whether it has never been played."""
        return self.place == NOWHERE and not self.data


class Redirect(NamedTuple):
    """The hero is to be played there, and the claim's token will find it."""

    url: str


class Recovered(NamedTuple):
    """The claim's account now opens the hero with this name."""

    name: str


class Denied(Enum):
    """Why a claim came to nothing."""

    UNKNOWN_TOKEN = auto()
    UNKNOWN_CODE = auto()
    NAME_TAKEN = auto()
    NAME_LOOKS_TAKEN = auto()
    TOO_MANY_NAMES = auto()
    DAMAGED = auto()
    NO_ROOM = auto()
    NOT_YET = auto()  # its owner has fallen silent, or somebody else is changing it just now


Outcome = Granted | Redirect | Recovered | Denied


class Job(NamedTuple):
    """One transaction, and what to do with its result."""

    work: Callable[[], Any]
    then: Callable[[Any], object]
    failed: Callable[[], object] = lambda: None
    kind: str = ""
    """See `Health`."""


class Poll(NamedTuple):
    """What a process asks of the store, every second and whenever it is woken."""

    edition: int
    """That of the world's data as this process has it."""
    is_heartbeat: bool = False
    """It also looks after the leases, and reads the directory."""
    wants_turn: bool = False
    handled: Sequence[int] = ()
    """The IDs of the messages that the last poll gave, which can now be deleted."""


class News(NamedTuple):
    """What other processes and operators have done."""

    edition: int
    world: Changes
    has_turn: bool
    is_alone: bool
    directory: Directory | None
    messages: Mapping[int, Sequence[Message]]
    bans: Sequence[Ban] | None
    """All of them, if any has changed."""
