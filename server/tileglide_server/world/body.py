"""One entity as the engine holds it, and what has happened to it on this tick."""

from __future__ import annotations

import math
from array import array
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from tileglide_protocol.grid import DIRECTIONS, STOREY, Direction, Tile
from tileglide_protocol.manifest import ClipKind
from tileglide_protocol.records import FULL_HEALTH, ClearReason, Motion, SubLayer
from tileglide_protocol.steps import MAX_STEP_DURATION, MIN_STEP_DURATION, SUBTICKS
from tileglide_server.world.ground import NOWHERE, Footing
from tileglide_server.world.triggers import Triggers

if TYPE_CHECKING:
    from tileglide_server.world.region import Region

# A click names the tile that its target was on, so a few seconds of steps are remembered.
TRAIL_STEPS = 16
# Interest gives each part of an entity one bit of four.
MAX_SIZE = 2
# Of two entities further apart in height than this, neither can reach the other.
_REACH_HEIGHT = STOREY // 2


def step_duration(speed: float) -> int:
    """The duration of a step, in subticks, that comes nearest to a speed in tiles a tick."""
    slowest = SUBTICKS / MAX_STEP_DURATION
    return max(round(SUBTICKS / max(speed, slowest)), MIN_STEP_DURATION)


def per_cent(health: int, max_health: int) -> int:
    """Rounded up, so that only an entity with no health left shows none."""
    return FULL_HEALTH if health >= max_health else math.ceil(health * FULL_HEALTH / max_health)


@dataclass(slots=True)
class Leg:
    """A step that was taken."""

    origin: Footing
    destination: Footing
    direction: Direction
    duration: int
    glide_end: int
    is_level: bool  # it neither climbs nor drops
    before: Leg | None  # of the same tick


def no_trail() -> array[int]:
    """The trail of an entity that has taken no step."""
    return array("q", [NOWHERE]) * (2 * TRAIL_STEPS)


@dataclass(slots=True)
class News:
    """Whatever happened to an entity on this tick, other than steps."""

    act: tuple[ClipKind, Direction] | None = None
    damage: int = 0
    changed: bool = False  # its health or status
    restyled: bool = False  # its figure or name
    turned: bool = False
    teleported: bool = False
    fate: ClearReason | None = None  # it leaves the world when the tick is over


@dataclass(slots=True, eq=False)
class Body:
    """`Region` moves it. Its other changes go through its methods, so that viewers are told."""

    entity_id: int
    generation: int
    region: Region
    footing: Footing
    glide_end: int
    figure: int
    kind: str = ""  # the game's own word for it
    name: str = ""
    size: int = 1
    sub_layer: SubLayer = SubLayer.ACTOR
    step_duration: int = 2 * SUBTICKS
    facing: Direction = Direction.EAST
    motion_flags: int = int(Motion.INTERPOLATABLE)
    health: int = 0
    max_health: int = 0  # 0 in a game that gives it none
    status: int = 0
    invisible: bool = False
    blocks: bool = False
    is_gone: bool = False
    leg: Leg | None = None  # its latest, unless it has teleported since
    steps_this_tick: int = 0
    # A ring of each step's tick and origin, as bare numbers: old objects are slow to free.
    trail: array[int] = field(default_factory=no_trail)
    newest_in_trail: int = 0
    news: News | None = None
    triggers: Triggers | None = None
    when_gone: tuple[Callable[[], object], ...] = ()
    handle: Any = None  # what the rules know it by

    @property
    def tile(self) -> Tile:
        """Where its head is: the part with the least x and y."""
        return self.footing.tile

    @property
    def health_percent(self) -> int:
        """As viewers are told it."""
        return per_cent(self.health, self.max_health)

    def tiles(self) -> list[Tile]:
        """The tile of each of its parts, in order."""
        size, (x, y, depth) = self.size, self.tile
        return [Tile(x + dx, y + dy, depth) for dy in range(size) for dx in range(size)]

    def legs(self) -> list[Leg]:
        """Those of the last tick that it stepped on, in order."""
        legs, leg = [], self.leg
        while leg is not None:
            legs.append(leg)
            leg = leg.before
        return legs[::-1]

    def has_left(self, address: int, since_tick: int) -> bool:
        """Whether one of its last few steps, on that tick or later, was from there."""
        steps = zip(self.trail[::2], self.trail[1::2], strict=True)
        return any(left == address and tick >= since_tick for tick, left in steps)

    def offset_to(self, tile: Tile, size: int = 1) -> tuple[int, int]:
        """From its nearest part to the nearest part of a square with its head on a tile."""
        dx, dy = tile.x - self.tile.x, tile.y - self.tile.y
        own, others = self.size - 1, size - 1
        return max(dx - own, 0) + min(dx + others, 0), max(dy - own, 0) + min(dy + others, 0)

    def gap_to(self, tile: Tile, size: int = 1) -> int:
        """That offset, in steps over open ground."""
        return max(map(abs, self.offset_to(tile, size)))

    def direction_to(self, tile: Tile, size: int = 1) -> Direction:
        """The direction that points most nearly along that offset."""
        dx, dy = self.offset_to(tile, size)
        eighths = round(math.atan2(dy, dx) / math.tau * 8)
        return DIRECTIONS[eighths % 8] if dx or dy else self.facing

    def is_level_with(self, there: Footing) -> bool:
        """Whether it stands near enough in height to reach somebody on a tile."""
        here = self.footing
        same_depth = here.tile.depth == there.tile.depth
        return same_depth and abs(here.height - there.height) <= _REACH_HEIGHT

    def can_touch(self, there: Footing) -> bool:
        """Whether one of its parts is on a tile or beside it, with no wall between."""
        ground, tile = self.region.ground, there.tile
        return self.is_level_with(there) and any(
            part.distance(tile) <= 1 and not ground.is_walled_off(part, tile)
            for part in self.tiles()
        )

    def note(self) -> News:
        """This tick's news, to add to."""
        self.news = self.news or News()
        return self.news

    def turn(self, facing: Direction) -> None:
        """Faces another way."""
        if facing is not self.facing:
            self.facing, self.note().turned = facing, True

    def act(self, clip: ClipKind, facing: Direction) -> None:
        """Turns and plays a clip. On a tick with a step too, this comes first."""
        self.facing, self.note().act = facing, (clip, facing)

    def set_health(self, health: int) -> None:
        """Within what it can have."""
        health = max(0, min(health, self.max_health))
        if health != self.health:
            self.health, self.note().changed = health, True

    def set_status(self, status: int) -> None:
        """Changes the conditions that others can see."""
        if status != self.status:
            self.status, self.note().changed = status, True

    def restyle(self, figure: int, name: str) -> None:
        """Changes its art and its label."""
        if (figure, name) != (self.figure, self.name):
            self.figure, self.name, self.note().restyled = figure, name, True
