"""The plain values that pass between the game's thread and the store's."""

import hashlib
import json
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from tileglide_server.rules.saved import Entrance
from tileglide_server.store.directory import Directory
from tileglide_server.store.errors import StoreError

Data = dict[str, Any]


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
    saved_version: int = 1
    migrate_hero: Callable[[Data, int], None] = lambda data, version: None
    migrate_world: Callable[[Data, int], None] = lambda data, version: None
    name: str = ""

    def region_of(self, map_name: str) -> str:
        return self.regions.get(map_name, self.start_region)


class HeroSave(NamedTuple):
    """A hero that has changed. `data` is None if it has only moved."""

    id: int
    place: SavedPlace
    data: str | None = None


class Release(NamedTuple):
    """A hero that its process gives up. With a token, its player is expected back."""

    id: int
    token: bytes | None = None
    entrance: Entrance = Entrance.RESUMED


class KeyChange(NamedTuple):
    """One key of saved data, as JSON. None means that there is no such key."""

    before: str | None
    after: str | None


@dataclass
class Checkpoint:
    """Every change that a process has made up to the end of some tick. It is written whole."""

    number: int
    heroes: Sequence[HeroSave] = ()
    releases: Sequence[Release] = ()
    world: Mapping[str, KeyChange] = field(default_factory=dict)
    releases_world: bool = False
    messages: Sequence[str] = ()

    def __bool__(self) -> bool:
        changes = self.heroes, self.releases, self.world, self.releases_world, self.messages
        return any(changes)


class Claim(NamedTuple):
    """A request for a hero: by its token alone, or else by `names` and `account`."""

    token: bytes
    """The one to look for, or with `names`, the one that the hero is to have."""
    names: Sequence[str] = ()
    """The first that is not another's is taken."""
    account: bytes | None = None
    can_follow: bool = True
    is_leaving: bool = False
    """It is being handed over, so it needs a redirect even if that leads back here."""


class Granted(NamedTuple):
    """The hero is this process's. `id` is None for a guest who needs no row."""

    id: int | None
    name: str
    is_guest: bool
    place: SavedPlace
    data: Data
    entrance: Entrance = Entrance.LOGIN


class Redirect(NamedTuple):
    """The hero is to be played there, and the claim's token will find it."""

    url: str


class Denied(Enum):
    """Why a claim came to nothing."""

    UNKNOWN_TOKEN = auto()
    NAME_TAKEN = auto()
    DAMAGED = auto()
    NO_ROOM = auto()
    NOT_YET = auto()  # its owner has fallen silent, but still has a lease


Outcome = Granted | Redirect | Denied


class PollResult(NamedTuple):
    """What the other processes have done."""

    directory: Directory | None
    messages: Sequence[str]
    world: Data | None
    """The world's data, if it has changed."""
    holds_world: bool


def digest(secret: bytes) -> bytes:
    """Keys and tokens are long and random, so a fast hash with no salt is enough."""
    return hashlib.sha256(secret).digest()


def folded(name: str) -> str:
    """The same for names that differ only in case, width, spacing or invisible characters."""
    letters = unicodedata.normalize("NFKC", name).casefold()
    return " ".join("".join(each for each in letters if unicodedata.category(each) != "Cf").split())


def read_data(text: str) -> Data:
    """Raises StoreError for anything but a JSON object."""
    try:
        data = json.loads(text)
    except (ValueError, TypeError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise StoreError("it is damaged: saved data is not a JSON object")
    return data


def put(data: Data, key: str, text: str | None) -> None:
    """Applies one side of a `KeyChange`."""
    if text is None:
        data.pop(key, None)
    else:
        data[key] = json.loads(text)


write_data = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode
