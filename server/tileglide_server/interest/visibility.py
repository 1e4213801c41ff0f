"""Which viewer sees which entity, as one join for a whole region.

Both sides of the join are arrays of integers that pack three fields, so that they sort quickly:

    a probe:  a tile's address | an entity's ID | the number of one bit of its visibility
    a pair:   a viewer's slot  | an entity's ID | visibility bits, which `records` describes

Sorted, the probes under one row of a viewer's square are a range. Each of those that its sight
holds gives a pair. The work is in proportion to the pairs, however large the region is.
"""

from typing import TypeVar

import numpy as np

from tileglide_server.interest.arrays import Integers, Mask
from tileglide_server.interest.records import VISIBILITY_BITS
from tileglide_server.interest.sight import SightBatch
from tileglide_server.world.ground import Ground

Number = TypeVar("Number", int, Integers)

_ID_BITS, _BIT_NUMBER_BITS = 22, 5
_ID = 2**_ID_BITS - 1
SLOT_SHIFT = _ID_BITS + VISIBILITY_BITS
VISIBILITY = 2**VISIBILITY_BITS - 1


def probe(address: Number, entity_id: Number, bit_number: int) -> Number:
    """Asks who sees a tile, on behalf of one bit of an entity's visibility."""
    return (address << _ID_BITS | entity_id) << _BIT_NUMBER_BITS | bit_number


def pair(slot: int, entity_id: int, visibility: int) -> int:
    """How much of an entity a viewer sees."""
    return slot << SLOT_SHIFT | entity_id << VISIBILITY_BITS | visibility


def ids_of(pairs: Integers) -> Integers:
    """The entity of each pair."""
    ids: Integers = pairs >> VISIBILITY_BITS & _ID
    return ids


class Views:
    """What each viewer of a region sees now. A viewer has a numbered slot in its arrays."""

    def __init__(self, ground: Ground, side: int) -> None:
        self._side, self._down, self._width = side, ground.down, side * ground.across
        self._corners: Integers = np.zeros(0, np.int64)
        self._masks = np.zeros((0, side, side, ground.across), np.bool_)
        self._free: list[int] = []

    def __len__(self) -> int:
        return len(self._corners)

    def take_slot(self) -> int:
        """One that sees nothing yet."""
        if not self._free:
            more = len(self) // 4 + 1
            self._free = list(reversed(range(len(self), len(self) + more)))
            self._corners = np.pad(self._corners, (0, more))
            self._masks = np.pad(self._masks, ((0, more), (0, 0), (0, 0), (0, 0)))
        return self._free.pop()

    def free_slot(self, slot: int) -> None:
        """Makes it see nothing, until it is taken again."""
        self._corners[slot], self._masks[slot] = 0, False
        self._free.append(slot)

    def update(self, slots: Integers, sights: SightBatch) -> None:
        """Sets what some slots see from now on."""
        self._corners[slots], self._masks[slots] = sights.corners, sights.entities

    def see(self, slots: Integers, addresses: Integers | int) -> Mask:
        """Whether each slot would see an entity at its address."""
        rows, columns = np.divmod(addresses - self._corners[slots], self._down)
        inside = (rows >= 0) & (rows < self._side) & (columns < self._width)
        at = (slots * self._side + rows) * self._width + columns
        seen: Mask = inside & self._masks.take(at, mode="clip")
        return seen

    def join(self, probes: Integers, slots: Integers) -> Integers:
        """A pair, with that probe's one bit set, for each probe that each of some slots sees."""
        probes = np.sort(probes)
        addresses = probes >> _ID_BITS + _BIT_NUMBER_BITS
        entities = (probes >> _BIT_NUMBER_BITS & _ID) << VISIBILITY_BITS
        halves = entities | 1 << (probes & 2**_BIT_NUMBER_BITS - 1)  # pairs, but for their slot

        # For each row of each slot's square: where it starts, and the range of probes under it.
        starts = (self._corners[slots, None] + np.arange(self._side) * self._down).ravel()
        firsts, ends = _positions(addresses, np.stack((starts, starts + self._width)))
        counts = ends - firsts
        rows = (slots[:, None] * self._side + np.arange(self._side)).ravel()

        # For each probe under each of those rows.
        row = np.arange(len(rows)).repeat(counts)
        under = np.arange(len(row)) + (firsts - counts.cumsum() + counts)[row]
        seen = self._masks.ravel()[(rows * self._width - starts)[row] + addresses[under]]
        pairs: Integers = (rows // self._side << SLOT_SHIFT)[row] | halves[under]
        return pairs if seen.all() else pairs[seen]


def _positions(addresses: Integers, wanted: Integers) -> Integers:
    """The same as `addresses.searchsorted(wanted)`. In a crowded region, counting is faster."""
    last = wanted.max(initial=0)
    if last > 4 * wanted.size:
        return addresses.searchsorted(wanted)
    return np.bincount(addresses.clip(-1, last) + 1, minlength=last + 1).cumsum().take(wanted)
