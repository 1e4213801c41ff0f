"""One player, creature, item or projectile, and what has happened to it on this tick."""

import math
from array import array
from collections.abc import Callable
from dataclasses import dataclass, field

from tileglide_protocol.grid import Direction, Tile
from tileglide_protocol.manifest import ClipKind
from tileglide_protocol.records import FULL_HEALTH, ClearReason, Motion, Status
from tileglide_server.world.ground import NOWHERE, Footing
from tileglide_server.world.kinds import Kind

# A click names the tile that its target was on, so a few seconds of steps are remembered.
TRAIL_STEPS = 16
_FALLEN = int(Status.FALLEN)


@dataclass(slots=True)
class Leg:
    """A step that was taken."""

    origin: Footing
    destination: Footing
    direction: Direction
    duration: int
    glide_end: int
    is_level: bool  # it neither climbs nor drops
    before: "Leg | None"  # of the same tick


def no_trail() -> "array[int]":
    """The trail of an entity that has taken no step."""
    return array("q", [NOWHERE]) * (2 * TRAIL_STEPS)


@dataclass(slots=True)
class News:
    """Whatever happened to an entity on this tick, other than steps."""

    act: tuple[ClipKind, Direction] | None = None
    damage: int = 0
    changed: bool = False  # its health, status or motion flags
    turned: bool = False
    teleported: bool = False
    fate: ClearReason | None = None  # it leaves the world when the tick is over


@dataclass(slots=True, eq=False)
class Entity:
    """`Region` moves it. Its other changes go through its methods, so that viewers are told."""

    entity_id: int
    generation: int
    kind: Kind
    figure: int
    footing: Footing
    health: int
    glide_end: int
    name: str = ""
    facing: Direction = Direction.EAST
    motion_flags: int = int(Motion.INTERPOLATABLE)
    status: int = 0
    status_until: dict[Status, int] = field(default_factory=dict)
    invisible: bool = False
    leg: Leg | None = None  # its latest, unless it has teleported since
    steps_this_tick: int = 0
    # A ring of each step's tick and origin, as bare numbers: old objects are slow to free.
    trail: "array[int]" = field(default_factory=no_trail)
    newest_in_trail: int = 0
    news: News | None = None
    when_gone: Callable[[], object] | None = None

    @property
    def tile(self) -> Tile:
        """Where its head is: the part with the least x and y."""
        return self.footing.tile

    @property
    def health_percent(self) -> int:
        """Rounded up, so that only the fallen show none."""
        return math.ceil(self.health * FULL_HEALTH / self.kind.health)

    @property
    def is_standing(self) -> bool:
        """Whether it has neither fallen nor left."""
        return not (self.status & _FALLEN or (self.news and self.news.fate is not None))

    def tiles(self) -> list[Tile]:
        """The tile of each of its parts, in order."""
        size, (x, y, depth) = self.kind.size, self.tile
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

    def offset_to(self, other: "Entity") -> tuple[int, int]:
        """From its nearest part to the other's nearest part."""
        dx, dy = other.tile.x - self.tile.x, other.tile.y - self.tile.y
        own, others = self.kind.size - 1, other.kind.size - 1
        return max(dx - own, 0) + min(dx + others, 0), max(dy - own, 0) + min(dy + others, 0)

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
        """Within what its kind can have."""
        health = max(0, min(health, self.kind.health))
        if health != self.health:
            self.health, self.note().changed = health, True

    def set_status(self, status: Status, on: bool) -> None:
        """Puts a condition on or takes it off."""
        if bool(self.status & status) != on:
            self.status ^= int(status)
            self.note().changed = True

    def set_motion_flags(self, flags: Motion) -> None:
        """Changes how its steps are shown."""
        self.motion_flags, self.note().changed = int(flags), True
