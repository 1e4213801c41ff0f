"""Which viewer sees which entity, worked out for a whole region at once.

A loop over each viewer's entities would cost more than all the rest of a tick. So this is a join,
in numpy, on integers that pack several fields:

1. A *probe* is (address, entity, bit): one for a plain entity, and one for each stop of any other.
   Sorted, the probes under one row of a viewer's square are a range, and its sight says which of
   them it sees.
2. Each that it sees is a *pair*: (viewer, entity, bit). Sorting those with the pairs that were
   known before, and merging equals, gives each viewer's glimpse of each entity.
3. `telling` turns those into records.

The work is in proportion to the pairs, however large the region is.
"""

from collections.abc import Sequence

import numpy as np

from tileglide_protocol.limits import MAX_ENTITIES
from tileglide_server.interest.census import Census
from tileglide_server.interest.pairs import (
    GLIMPSE,
    ID,
    ID_BITS,
    SEAT_SHIFT,
    Pairs,
    ids_of,
    merged,
    without_overflow,
)
from tileglide_server.interest.records import (
    GLIMPSE_BITS,
    KNOWN_SHIFT,
    OWN,
    PART_BITS,
    SEEN,
    stops,
)
from tileglide_server.interest.runs import Indices
from tileglide_server.interest.sight import Mask, Stack
from tileglide_server.interest.telling import tell_all
from tileglide_server.world.body import Body
from tileglide_server.world.ground import Ground

_BIT_BITS = 5
_ADDRESS_SHIFT = ID_BITS + _BIT_BITS


class Sightings:
    """Viewers take numbered seats here, and it remembers what each knows."""

    def __init__(self, ground: Ground, side: int) -> None:
        self._ground = ground
        self._row_starts = np.arange(side) * ground.down
        self._addresses: Indices = np.zeros(0, np.int64)
        self._masks = np.zeros((0, side, side, len(ground.depths)), np.bool_)
        self._own_pairs: dict[int, int] = {}
        self._free_seats: list[int] = []
        self._known: Pairs = np.zeros(0, np.int64)

    @property
    def is_attended(self) -> bool:
        """Whether any seat is taken."""
        return bool(self._own_pairs)

    def take_seat(self, hero: Body) -> int:
        """Seats a viewer that sees nothing and knows nobody yet."""
        if not self._free_seats:
            seats, more = len(self._addresses), len(self._addresses) // 4 + 1
            self._free_seats = list(range(seats + more - 1, seats - 1, -1))
            self._addresses = np.pad(self._addresses, (0, more))
            self._masks = np.pad(self._masks, ((0, more), (0, 0), (0, 0), (0, 0)))
        seat = self._free_seats.pop()
        self._own_pairs[seat] = seat << SEAT_SHIFT | hero.entity_id << GLIMPSE_BITS | OWN
        return seat

    def leave_seat(self, seat: int) -> None:
        """Forgets a viewer."""
        del self._own_pairs[seat]
        self._addresses[seat], self._masks[seat] = 0, False
        self._known = self._known[self._known >> SEAT_SHIFT != seat]
        self._free_seats.append(seat)

    def look(self, seats: Sequence[int], sights: Stack) -> None:
        """Sets what some seats see from now on."""
        at = np.array(seats)
        self._addresses[at], self._masks[at] = sights.addresses, sights.entities

    def knows(self, seat: int, entity_id: int) -> bool:
        """Whether an entity is disclosed to a seat."""
        pair = seat << ID_BITS | entity_id
        at = self._known.searchsorted(pair << GLIMPSE_BITS)
        return bool(at < len(self._known) and self._known[at] >> GLIMPSE_BITS == pair)

    def records(self, census: Census) -> list[bytes]:
        """For each seat, the records of this tick. Call it once a tick."""
        own = np.fromiter(self._own_pairs.values(), np.int64)
        pairs = merged(self._pairs_in_sight(self._probes(census)), self._known, own)
        if len(census.entities) > MAX_ENTITIES // 2:
            pairs = without_overflow(pairs)
        # Only newcomers need their origin, and a probe for every entity's would double the join.
        new = (pairs & (GLIMPSE ^ OWN) == SEEN).nonzero()[0]
        pairs[new] |= self._sees(pairs[new] >> SEAT_SHIFT, census.origins_of(ids_of(pairs[new])))

        records, parts = tell_all(pairs, census, len(self._addresses))
        self._known = (pairs & ~GLIMPSE | parts << KNOWN_SHIFT)[parts != 0]
        return records

    def _probes(self, census: Census) -> Indices:
        across, down = self._ground.across, self._ground.down
        other_parts = [
            offset << _ADDRESS_SHIFT | part
            for part, offset in enumerate((across, down, down + across), 1)
        ]
        probes = []
        for entity in census.others:
            tag = entity.entity_id << _BIT_BITS
            for stop in stops(entity, census.tick):
                if stop is not None:
                    probes.append(head := stop.address << _ADDRESS_SHIFT | tag)
                    if entity.size > 1:
                        probes += [head + part for part in other_parts]
                tag += PART_BITS
        plain = census.addresses << _ADDRESS_SHIFT | census.ids << _BIT_BITS | PART_BITS
        return np.sort(np.concatenate((plain, np.array(probes, np.int64))))

    def _pairs_in_sight(self, probes: Indices) -> Pairs:
        _, side, _, depths = self._masks.shape
        addresses = probes >> _ADDRESS_SHIFT
        starts = (self._addresses[:, None] + self._row_starts).ravel()
        first = addresses.searchsorted(starts)
        counts = addresses.searchsorted(starts + side * depths) - first

        # One entry for each probe under each row of each seat.
        row = np.arange(len(starts)).repeat(counts)
        probe = np.arange(len(row)) + (first - counts.cumsum() + counts)[row]
        seen = self._masks.ravel()[row * (side * depths) + addresses[probe] - starts[row]]
        tags = (probes >> _BIT_BITS & ID) << GLIMPSE_BITS | 1 << (probes & 2**_BIT_BITS - 1)
        pairs: Pairs = (row // side << SEAT_SHIFT | tags[probe])[seen]
        return pairs

    def _sees(self, seats: Indices, addresses: Indices) -> Mask:
        """Whether each seat sees a tile."""
        _, side, _, depths = self._masks.shape
        offsets = addresses - self._addresses[seats]
        row, column = np.divmod(offsets, self._ground.down)
        inside = (row >= 0) & (row < side) & (column < side * depths)
        at = (seats * side + row) * (side * depths) + column
        seen: Mask = inside & self._masks.take(at, mode="clip")
        return seen
