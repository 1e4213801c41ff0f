"""Every message, as a value. `wire` turns them into bytes and back."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from tileglide_protocol.closing import Farewell
from tileglide_protocol.commands import Command
from tileglide_protocol.game_info import ChatLine, Cue, GameInfo, PlayerList
from tileglide_protocol.grid import Bounds, Cell, Tile
from tileglide_protocol.limits import VERSION
from tileglide_protocol.look import SubLayer
from tileglide_protocol.manifest import Manifest
from tileglide_protocol.panels import Close, Panel, Pick
from tileglide_protocol.records import Record
from tileglide_protocol.stride import Stride
from tileglide_protocol.view import View


class Login(NamedTuple):
    """Client to server, first."""

    name: str
    token: bytes = b""  # from an earlier `Welcome` or a `Transfer`: it asks for the same hero
    key: bytes = b""  # the player's lasting secret; without one the player is a guest
    credential: str = ""  # for a game's own check
    recovery_code: str = ""  # asks for the hero that has this code, and adds the key to it
    room: str = ""  # the code of an instance to join
    version: int = VERSION


class Report(NamedTuple):
    """Client to server, after that: proof that it keeps up, and its input if it has any."""

    seen_tick: int  # the newest tick committed
    stamp_us: int  # the client's clock, wrapped to u32, for the server to echo
    command: Command | None = None
    is_predicted: bool = False  # the client draws its hero ahead of the server


class Say(NamedTuple):
    """Client to server: a line of chat."""

    text: str


class AskRecoveryCode(NamedTuple):
    """Client to server: the player wants to continue on another device."""


class Welcome(NamedTuple):
    """Server to client, in answer to `Login`. A MAP follows on every tick."""

    tick: int  # the next to be simulated
    tick_duration_us: int
    token: bytes
    resumed: bool = False
    name: str = ""  # the hero's, which may differ from the one that was asked for
    is_guest: bool = True  # if so, nothing of the hero is kept
    version: int = VERSION


class Refusal(NamedTuple):
    """Server to a client of another version. Its layout is the same in every version."""

    reason: str
    version: int = VERSION


class Transfer(NamedTuple):
    """Server to client: log in at this address, with the ticket as the token."""

    url: str
    ticket: bytes


class Addresses(NamedTuple):
    """Server to client: where else to log in if this connection is lost."""

    urls: tuple[str, ...]


class RecoveryCode(NamedTuple):
    """Server to client, in answer to `AskRecoveryCode`. It is empty if none can be made now."""

    code: str


class Update(IntEnum):
    """What a MAP has to do with the one before."""

    SAME_MAP = 0
    CONNECTED_MAP = 1  # the hero crossed a seam: everything known stays valid
    NEW_MAP = 2  # forget every tile and entity


class MapHeader(NamedTuple):
    """The fixed start of a MAP."""

    update: Update
    simulation_tick: int
    tick_duration_us: int  # until the next tick
    player: Tile
    sub_layer: SubLayer = SubLayer.ACTOR


class MapStart(NamedTuple):
    """A MAP as framed: its header, and the first bytes of its sections."""

    continuations: int
    header: MapHeader
    body: bytes


class Continuation(NamedTuple):
    """More bytes of a MAP's sections. They are numbered from 1."""

    simulation_tick: int
    part: int
    body: bytes


ClientMessage = Login | Report | Say | Pick | AskRecoveryCode
# What a server sends beside its MAPs.
SessionMessage = Welcome | Refusal | Transfer | Addresses | Farewell | RecoveryCode
ServerMessage = SessionMessage | MapStart | Continuation


class Place(NamedTuple):
    """The map that the hero is on."""

    name: str
    bounds: Bounds


class Area(NamedTuple):
    """Some tiles of a rectangle: one bit a tile, row by row, most significant bit first."""

    depth: int
    x: int
    y: int
    width: int
    height: int
    bits: bytes

    @property
    def population(self) -> int:
        """How many tiles it holds."""
        return int.from_bytes(self.bits).bit_count()

    def tiles(self) -> Iterator[Tile]:
        """Its tiles, in order."""
        digits = f"{int.from_bytes(self.bits):0{len(self.bits) * 8}b}"
        for index, digit in enumerate(digits):
            if digit == "1":
                row, column = divmod(index, self.width)
                yield Tile(self.x + column, self.y + row, self.depth)


class Layer(NamedTuple):
    """A big-endian u16 sprite number for each tile of a patch."""

    number: int
    sprites: bytes


class Patch(NamedTuple):
    """The whole content of an area's tiles, as one plane of bytes for each property."""

    area: Area
    terrain: bytes
    heights: bytes
    light: bytes
    layers: tuple[Layer, ...] = ()  # those left out are empty

    def cells(self) -> Iterator[tuple[Tile, Cell]]:
        """Each tile with its content."""
        for at, tile in enumerate(self.area.tiles()):
            sprites = tuple(
                (number, sprite)
                for number, plane in self.layers
                if (sprite := plane[2 * at] << 8 | plane[2 * at + 1])
            )
            yield tile, Cell(self.terrain[at], self.heights[at], self.light[at], sprites)


class Echo(NamedTuple):
    """How long before this tick the newest report arrived. It steers the input clock."""

    stamp_us: int
    early_us: int


class HeroState(NamedTuple):
    """What only the hero's own player is told."""

    target_id: int = 0  # 0 for none
    prompt: str = ""  # what Space would do now, if not the game's own action
    unavailable: int = 0  # the input flags of the actions that would do nothing now
    is_watching: bool = False  # the hero is not in play, and is not to be drawn


class EdgeWalls(NamedTuple):
    """The walls on the edges of one tile of this MAP's patches."""

    tile: Tile
    mask: int


@dataclass(frozen=True, slots=True)
class Snapshot:
    """A whole MAP. A section that is None, or has no items, was not sent."""

    header: MapHeader
    manifest: Manifest | None = None
    place: Place | None = None
    tiles: tuple[Patch, ...] = ()
    sight: tuple[Area, ...] = ()  # replaces the set of tiles that are in sight
    entities: tuple[Record, ...] = ()
    stride: Stride | None = None  # acknowledges the last command consumed
    echo: Echo | None = None
    hero: HeroState | None = None
    notice: str | None = None
    game: GameInfo | None = None
    panels: tuple[Panel | Close, ...] = ()
    view: View | None = None
    cues: tuple[Cue, ...] = ()
    chat: tuple[ChatLine, ...] = ()
    players: PlayerList | None = None
    edges: tuple[EdgeWalls, ...] = ()
