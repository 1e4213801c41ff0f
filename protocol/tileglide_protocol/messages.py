"""Every message, as a value. `wire` turns them into bytes and back."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from tileglide_protocol.commands import Command
from tileglide_protocol.extensions import (
    Addresses,
    ChatLine,
    Choose,
    Cue,
    Dialogue,
    EdgeWalls,
    GameInfo,
    Hud,
    Inventory,
    Login,
    PlayerList,
    Say,
    Transfer,
)
from tileglide_protocol.grid import Bounds, Cell, Tile
from tileglide_protocol.limits import VERSION
from tileglide_protocol.manifest import Manifest
from tileglide_protocol.records import Record, SubLayer
from tileglide_protocol.stride import Stride

UNLIMITED_ARROWS = 0xFFFF


class Hello(NamedTuple):
    """Client to server, first. A token from an earlier `Welcome` asks for the same hero."""

    name: str
    token: bytes = b""
    version: int = VERSION


class Report(NamedTuple):
    """Client to server, after that: proof that it keeps up, and its input if it has any."""

    seen_tick: int  # the newest tick committed
    stamp_us: int  # the client's clock, wrapped to u32, for the server to echo
    command: Command | None = None


class Welcome(NamedTuple):
    """Server to client, in answer to `Hello`. A MAP follows on every tick."""

    tick: int  # the next to be simulated
    tick_duration_us: int
    token: bytes
    resumed: bool = False
    version: int = VERSION


class Refusal(NamedTuple):
    """Server to client, instead of `Welcome`. Its layout is the same in every version."""

    reason: str
    version: int = VERSION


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


ClientMessage = Hello | Login | Report | Say | Choose
ServerMessage = Welcome | Refusal | MapStart | Continuation | Transfer | Addresses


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

    arrows: int
    target_id: int = 0  # 0 for none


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
    hud: Hud | None = None
    inventory: Inventory | None = None
    dialogue: Dialogue | None = None
    cues: tuple[Cue, ...] = ()
    chat: tuple[ChatLine, ...] = ()
    players: PlayerList | None = None
    edges: tuple[EdgeWalls, ...] = ()
