"""An entity's last few steps, which tell where it was drawn at any recent time.

They are a ring of bare numbers, two for each step. Keeping the steps as objects would cost a tick
far more, because old objects are slow to free.
"""

from array import array
from collections.abc import Iterator
from typing import NamedTuple

from tileglide_protocol.grid import Tile
from tileglide_protocol.steps import MAX_STEP_DURATION
from tileglide_server.world.ground import NOWHERE, Ground

# At eight ticks a second this covers the longest rewind, 1 s, at the highest speed. Looking further
# back than the oldest step gives that step's origin.
TRAIL_STEPS = 32

RING_LENGTH = 2 * TRAIL_STEPS
DURATION_BITS = MAX_STEP_DURATION.bit_length()
_EMPTY = array("q", [NOWHERE]) * RING_LENGTH


class Glide(NamedTuple):
    """Where an entity is drawn: some of the way from one tile to the next."""

    origin: Tile
    destination: Tile
    progress: float

    @property
    def tile(self) -> Tile:
        """The nearer of the two."""
        return self.origin if self.progress < 0.5 else self.destination

    @property
    def position(self) -> tuple[float, float]:
        """Its x and y."""
        (x, y, _), (to_x, to_y, _), progress = self
        return x + (to_x - x) * progress, y + (to_y - y) * progress


class Trail:
    """The steps of one entity since it was last put somewhere. Times are in subticks.

    `Region.step` writes each step at `newest`: the address that it left, and then its glide's end,
    shifted up by `DURATION_BITS` to make room for its duration.
    """

    __slots__ = ("newest", "ring")

    def __init__(self) -> None:
        self.ring, self.newest = _EMPTY[:], 0

    def has_left(self, address: int, since: int) -> bool:
        """Whether a step from an address began at that time or later."""
        return any(origin == address and start >= since for origin, start, _ in self._steps())

    def glide_at(self, time: int, ground: Ground, tile: Tile) -> Glide:
        """Where the entity was drawn at a time, given the tile that it is on now."""
        for address, start, end in self._steps():
            if time >= end:
                break
            origin = ground.tile_at(address)
            if time > start:
                return Glide(origin, tile, (time - start) / (end - start))
            tile = origin
        return Glide(tile, tile, 0)

    def _steps(self) -> Iterator[tuple[int, int, int]]:
        """Each step's origin, and when its glide starts and ends. The newest comes first."""
        for at in range(self.newest, self.newest - RING_LENGTH, -2):
            address, times = self.ring[at], self.ring[at + 1]
            if address == NOWHERE:
                return
            end = times >> DURATION_BITS
            yield address, end - (times & MAX_STEP_DURATION), end
