"""Which viewer sees which entity, worked out for a whole region at once.

A loop over each viewer's entities would cost more than all the rest of a tick. So this is a join,
in numpy, on integers that pack several fields:

1. Each stop of each entity is a *probe*: (address, entity, bit). Sorted, the probes under one row
   of a viewer's square are a range, and its sight says which of them it sees.
2. Each that it sees is a *pair*: (viewer, entity, bit). Sorting those with the pairs that were
   known before, and merging equals, gives each viewer's glimpse of each entity.
3. Records are built once for each distinct (glimpse, entity), and viewers share the bytes.

The work is in proportion to the pairs, however large the region is.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.limits import MAX_ENTITIES
from tileglide_server.disclosure.records import (
    GLIMPSE_BITS,
    KNOWN_SHIFT,
    OWN,
    PART_BITS,
    PARTS,
    stops,
)
from tileglide_server.disclosure.shortcuts import tell_all
from tileglide_server.disclosure.sight import Sight, stacked
from tileglide_server.world.entity import Entity
from tileglide_server.world.ground import Ground

Packed = NDArray[np.int64]

_ID_BITS, _BIT_BITS = 22, 5
_ADDRESS_SHIFT = _ID_BITS + _BIT_BITS
_SEAT_SHIFT = _ID_BITS + GLIMPSE_BITS
_GLIMPSE, _ID = 2**GLIMPSE_BITS - 1, 2**_ID_BITS - 1
_KNOWN = PARTS << KNOWN_SHIFT


class Sightings:
    """Viewers take numbered seats here, and it remembers what each knows."""

    def __init__(self, ground: Ground, side: int) -> None:
        self._ground = ground
        self._row_starts = np.arange(side) * ground.row_length * len(ground.depths)
        self._addresses: Packed = np.zeros(0, np.int64)
        self._masks = np.zeros((0, side, side, len(ground.depths)), np.bool_)
        self._own_pairs: dict[int, int] = {}
        self._free_seats: list[int] = []
        self._known: Packed = np.zeros(0, np.int64)

    @property
    def is_attended(self) -> bool:
        """Whether any seat is taken."""
        return bool(self._own_pairs)

    def take_seat(self, hero: Entity) -> int:
        """Seats a viewer that sees nothing and knows nobody yet."""
        if not self._free_seats:
            seats, more = len(self._addresses), len(self._addresses) // 4 + 1
            self._free_seats = list(range(seats + more - 1, seats - 1, -1))
            self._addresses = np.pad(self._addresses, (0, more))
            self._masks = np.pad(self._masks, ((0, more), (0, 0), (0, 0), (0, 0)))
        seat = self._free_seats.pop()
        self._own_pairs[seat] = seat << _SEAT_SHIFT | hero.entity_id << GLIMPSE_BITS | OWN
        return seat

    def leave_seat(self, seat: int) -> None:
        """Forgets a viewer."""
        del self._own_pairs[seat]
        self._addresses[seat], self._masks[seat] = 0, False
        self._known = self._known[self._known >> _SEAT_SHIFT != seat]
        self._free_seats.append(seat)

    def look(self, seats: list[int], sights: list[Sight]) -> None:
        """Sets what some seats see from now on."""
        at, shape = np.array(seats), (len(seats), *self._masks.shape[1:])
        self._addresses[at] = [sight.address for sight in sights]
        self._masks[at] = stacked([sight.entities for sight in sights], shape)

    def knows(self, seat: int, entity_id: int) -> bool:
        """Whether an entity is disclosed to a seat."""
        pair = seat << _ID_BITS | entity_id
        at = self._known.searchsorted(pair << GLIMPSE_BITS)
        return bool(at < len(self._known) and self._known[at] >> GLIMPSE_BITS == pair)

    def records(self, entities: Mapping[int, Entity], tick: int) -> list[bytes]:
        """For each seat, the records of this tick. Call it once a tick."""
        own = np.fromiter(self._own_pairs.values(), np.int64)
        pairs = _merged(self._pairs_in_sight(self._probes(entities, tick)), self._known, own)
        if len(entities) > MAX_ENTITIES // 2:
            pairs = _without_overflow(pairs)

        by_glimpse = (pairs & _GLIMPSE) << _ID_BITS | pairs >> GLIMPSE_BITS & _ID
        cases, case_of_pair = np.unique(by_glimpse, return_inverse=True)
        glimpses, starts = np.unique(cases >> _ID_BITS, return_index=True)
        records: list[bytes] = []
        parts: list[int] = []
        for glimpse, ids in zip(glimpses.tolist(), np.split(cases & _ID, starts[1:]), strict=True):
            more_records, more_parts = tell_all(ids.tolist(), entities, glimpse, tick)
            records += more_records
            parts += more_parts

        known = np.fromiter(parts, np.int64)[case_of_pair]
        self._known = (pairs & ~_GLIMPSE | known << KNOWN_SHIFT)[known != 0]
        in_order = np.fromiter(records, object)[case_of_pair].tolist()
        ends = pairs.searchsorted(np.arange(1, len(self._addresses) + 1) << _SEAT_SHIFT).tolist()
        return [b"".join(in_order[start:end]) for start, end in zip([0, *ends], ends, strict=False)]

    def _probes(self, entities: Mapping[int, Entity], tick: int) -> Packed:
        across = len(self._ground.depths)
        down = self._ground.row_length * across
        other_parts = [
            offset << _ADDRESS_SHIFT | part
            for part, offset in enumerate((across, down, down + across), 1)
        ]
        probes = []
        for entity_id, entity in entities.items():
            if entity.invisible:
                continue
            tag = entity_id << _BIT_BITS
            if entity.steps_this_tick == 1 and entity.kind.size == 1:  # the usual case, unrolled
                probes.append(entity.legs[-1].origin.address << _ADDRESS_SHIFT | tag)
                probes.append(entity.footing.address << _ADDRESS_SHIFT | tag + PART_BITS)
                continue
            for stop in stops(entity, tick):
                if stop is not None:
                    probes.append(head := stop.address << _ADDRESS_SHIFT | tag)
                    if entity.kind.size > 1:
                        probes += [head + part for part in other_parts]
                tag += PART_BITS
        return np.sort(np.array(probes, np.int64))

    def _pairs_in_sight(self, probes: Packed) -> Packed:
        _, side, _, depths = self._masks.shape
        addresses = probes >> _ADDRESS_SHIFT
        starts = (self._addresses[:, None] + self._row_starts).ravel()
        first = addresses.searchsorted(starts)
        counts = addresses.searchsorted(starts + side * depths) - first

        # One entry for each probe under each row of each seat.
        row = np.arange(len(starts)).repeat(counts)
        probe = np.arange(len(row)) + (first - counts.cumsum() + counts)[row]
        seen = self._masks.ravel()[row * (side * depths) + addresses[probe] - starts[row]]
        tags = (probes >> _BIT_BITS & _ID) << GLIMPSE_BITS | 1 << (probes & 2**_BIT_BITS - 1)
        pairs: Packed = (row // side << _SEAT_SHIFT | tags[probe])[seen]
        return pairs


def _merged(*pieces: Packed) -> Packed:
    """One pair for each viewer and entity, in order, with only the bits that matter."""
    unmerged = np.sort(np.concatenate(pieces))
    firsts = np.flatnonzero(np.diff(unmerged >> GLIMPSE_BITS, prepend=-1))
    merged = np.bitwise_or.reduceat(unmerged, firsts)
    # Where a glide came from matters only to a viewer who sees the entity for the first time.
    pairs: Packed = merged[merged & _GLIMPSE > PARTS]
    pairs[pairs & _KNOWN != 0] &= ~PARTS
    return pairs


def _without_overflow(pairs: Packed) -> Packed:
    """Leaves out the newcomers that would take a viewer past what a client must hold."""
    seats, kept = pairs >> _SEAT_SHIFT, pairs & (_KNOWN | OWN) != 0
    room = MAX_ENTITIES - np.bincount(seats, kept)
    newcomers = np.cumsum(~kept)
    before_seat = (newcomers - ~kept)[seats.searchsorted(seats)]
    fitting: Packed = pairs[kept | (newcomers - before_seat <= room[seats])]
    return fitting
