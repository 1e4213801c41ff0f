"""An entity's look: the one table of traits that the engine, the wire and the replica share.

To add a trait, add a row to `Look` with the next tag. The wire's layout follows from the row's
type, and a client that does not know the tag skips it.
"""

from collections.abc import Iterator
from enum import IntEnum, IntFlag
from typing import Annotated, Any, NamedTuple

from tileglide_protocol import limits
from tileglide_protocol.grid import Direction
from tileglide_protocol.manifest import CLEAR, WHITE, ClipKind, Colour

# `anim_speed` is the length of an animation frame, in these parts of a tick.
ANIM_SPEED_UNITS = 16
DEFAULT_ANIM_SPEED = 2 * ANIM_SPEED_UNITS
# The four frames of an action's clip take two ticks.
ACTION_ANIM_SPEED = ANIM_SPEED_UNITS // 2
FULL_HEALTH = 100
BADGE_SIDE = 8


class SubLayer(IntEnum):
    """The drawing order of entities that share a foot point."""

    ITEM = 0
    ACTOR = 1
    FLYING = 2


class Tag(IntFlag):
    """What an entity is to a player, for the minimap, the pointer and prediction."""

    HERO = 0x01  # a player steers it
    FOE = 0x02
    USABLE = 0x04  # a click walks up to it and uses it
    PUSHABLE = 0x08  # it gives way to a hero, if the tile behind it is open


class Badge(NamedTuple):
    """A status icon of one colour and 8 × 8 pixels, shown over an entity's head."""

    colour: Colour
    rows: bytes  # one byte a row from the top, with the leftmost pixel in the top bit

    @classmethod
    def drawn(cls, colour: Colour, *rows: str) -> "Badge":
        """From a text for each row, in which a space or a dot is an empty pixel."""
        if len(rows) > BADGE_SIDE or any(len(row) > BADGE_SIDE for row in rows):
            raise ValueError(f"a badge has at most {BADGE_SIDE} rows of {BADGE_SIDE} pixels")
        bits = (sum(0x80 >> x for x, pixel in enumerate(row) if pixel not in " .") for row in rows)
        return cls(colour, bytes(bits).ljust(BADGE_SIDE, b"\0"))

    def pixels(self) -> list[tuple[int, int]]:
        """The (x, y) of each pixel that is set."""
        side = range(BADGE_SIDE)
        return [(x, y) for y in side for x in side if self.rows[y] & 0x80 >> x]


class Trait(NamedTuple):
    """A trait's tag on the wire, and the range of its number or the length of its text or list."""

    tag: int
    most: int = 0xFFFF
    least: int = 0


class Look(NamedTuple):
    """How an entity is drawn. Read each trait by its name, since the table grows."""

    figure: Annotated[int, Trait(1)] = 0
    health: Annotated[int, Trait(3, FULL_HEALTH)] = FULL_HEALTH
    """In per cent."""
    pose: Annotated[ClipKind, Trait(4)] = ClipKind.IDLE
    """The clip that it rests in. Any but idle plays once, and stays on its last frame."""
    anim_speed: Annotated[int, Trait(5, 0xFF, least=1)] = DEFAULT_ANIM_SPEED
    sub_layer: Annotated[SubLayer, Trait(6)] = SubLayer.ACTOR
    size: Annotated[int, Trait(7, limits.MAX_ENTITY_SIZE, least=1)] = 1
    """It covers size × size tiles, from its head at the least x and y."""
    parts: Annotated[int, Trait(8, least=1)] = 1
    """Bit i is set if the viewer sees part i, which lies at head + (i % size, i // size)."""
    name: Annotated[str, Trait(9, limits.MAX_NAME_BYTES)] = ""
    tags: Annotated[int, Trait(10, 0xFF)] = 0
    """`Tag` bits."""
    layers: Annotated[tuple[int, ...], Trait(11, limits.MAX_FIGURE_LAYERS)] = ()
    """More figures, drawn over the first in order, in the same clip, frame and facing."""
    badges: Annotated[tuple[Badge, ...], Trait(12, limits.MAX_BADGES)] = ()
    aura: Annotated[Colour, Trait(13)] = CLEAR
    """The colour of the sparks that circle it."""
    shooter: Annotated[int, Trait(14, 0xFFFF_FFFF)] = 0
    """The ID of the entity that shot this projectile, or 0."""
    tint: Annotated[Colour, Trait(15)] = WHITE
    """Multiplied into the figure and its layers. Its alpha is their opacity."""

    def part_offsets(self) -> Iterator[tuple[int, int]]:
        """The (dx, dy) from the head of each part that is in sight."""
        for index in range(self.size * self.size):
            if self.parts >> index & 1:
                yield index % self.size, index // self.size

    def traits_since(self, earlier: "Look") -> "Traits":
        """The traits that turn an earlier look into this one."""
        now, before = self._asdict(), earlier._asdict()
        return Traits({name: value for name, value in now.items() if value != before[name]})

    def with_traits(self, traits: "Traits") -> "Look":
        """This look, after a record that carries those traits."""
        return self._replace(**{name: traits[name] for name in traits if name != "facing"})


DEFAULT_LOOK = Look()

TRAIT_HINTS: dict[str, Any] = {"facing": Annotated[Direction, Trait(2)], **Look.__annotations__}
"""Every trait that a record can carry. `facing` is not in `Look`, since each step changes it."""


class Traits(dict[str, Any]):
    """The traits that one record sets, by name. Equal ones are shared, so never change one."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


NO_TRAITS = Traits()
