"""What a player asks for on one input tick."""

from enum import IntFlag
from typing import NamedTuple

from tileglide_protocol.grid import Direction, Projection, Tile, direction_of, from_screen


class InputFlag(IntFlag):
    """The controls. Directions are as on screen.

    The last three are the bits that a game's actions get if they are named `throw` or `cast`, or
    are on Space. Its other actions get the bits above them.
    """

    UP = 0x01
    DOWN = 0x02
    LEFT = 0x04
    RIGHT = 0x08
    RUN = 0x10
    THROW = 0x20
    CAST = 0x40
    ACTION = 0x80


_UP, _DOWN, _LEFT, _RIGHT = map(
    int, (InputFlag.UP, InputFlag.DOWN, InputFlag.LEFT, InputFlag.RIGHT)
)
MOVEMENT = _UP | _DOWN | _LEFT | _RIGHT

STANDARD_FLAGS = 0xFF
FIRST_ACTION_BIT = 5
INPUT_BITS = 24
ALL_FLAGS = 2**INPUT_BITS - 1


class WalkTo(NamedTuple):
    """A click on the ground."""

    tile: Tile


class Target(NamedTuple):
    """A click on an entity, with the newest tile that the client had committed for it."""

    entity_id: int
    generation: int
    tile: Tile


class Command(NamedTuple):
    """The input of one tick. Ticks without input send none, but still use up their number."""

    number: int
    held: int = 0  # input flags that are down as the tick ends
    pressed: int = 0  # bits that went down during the tick, however briefly
    released: int = 0  # bits that came up during it
    click: WalkTo | Target | None = None
    # What the player was looking at: the render time of the frame on which the tick's first click
    # or action was made, or else of its last frame. It is in subticks, wrapped to a u32.
    # A client that draws nothing sends 0, and is judged in the present.
    render_time: int = 0

    @property
    def mask(self) -> int:
        """The flags that count on this tick."""
        return self.held | self.pressed

    @property
    def is_idle(self) -> bool:
        """Whether there is nothing to tell the server."""
        return not (self.held or self.pressed or self.released or self.click)

    def direction(self, projection: Projection) -> Direction | None:
        """The way that the player wants to go, in map terms."""
        eighths = direction_of(self._axis(_LEFT, _RIGHT), self._axis(_UP, _DOWN))
        return None if eighths is None else from_screen(eighths, projection)

    def _axis(self, negative: int, positive: int) -> int:
        # Opposite keys cancel out, which would swallow a tap: a fresh press beats a held key.
        flags = self.pressed if self.pressed & (negative | positive) else self.held
        return bool(flags & positive) - bool(flags & negative)
