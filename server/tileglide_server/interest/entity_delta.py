"""The entities that each viewer of a region knows, and the records that keep them up to date.

The baseline is one sorted array of pairs. Merging it with the pairs that are in sight on this tick
gives each entity's visibility to each viewer. `quiet` writes the records of the usual cases, and
`records` writes each other case once, however many viewers share it.

An entity is *still* if it was quiet on the last tick too, and has not stepped since. Its pair with
a viewer that has not moved cannot have changed, and so a crowd that stands costs little.
"""

from collections.abc import Iterator
from itertools import chain, pairwise, product

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.limits import MAX_ENTITIES
from tileglide_server.interest.arrays import Integers, Mask
from tileglide_server.interest.quiet import NOT_QUIET, QuietEntities, TraitBytes
from tileglide_server.interest.records import (
    KNOWN,
    KNOWN_SHIFT,
    OWN,
    PART_BITS,
    PARTS,
    SEEN,
    records_for,
    stops,
)
from tileglide_server.interest.visibility import SLOT_SHIFT, VISIBILITY, Views, ids_of, pair, probe
from tileglide_server.world import Body, Region

_ANY_KNOWN = PARTS << KNOWN_SHIFT
_NONE: Integers = np.zeros(0, np.int64)
# With fewer pairs than this, setting the unchanged ones aside costs more than it saves.
_LEAST_PAIRS_TO_SPLIT = 4096


class EntityDeltas:
    """Call `build` once a tick."""

    def __init__(self, region: Region, views: Views) -> None:
        self._region, self._views = region, views
        self._baseline = self._last_quiet = _NONE
        self._was_all_quiet = False
        self._heroes: dict[int, int] = {}  # each slot's pair with its own hero
        self._traits = TraitBytes()
        self._forgotten: set[int] = set()
        """The slots whose pairs are still in the array. A crowd that leaves costs one pass."""

    def add(self, slot: int, hero: Body) -> None:
        """Starts a baseline that has no entities."""
        self._heroes[slot] = pair(slot, hero.entity_id, OWN)

    def remove(self, slot: int) -> None:
        """Forgets a baseline."""
        del self._heroes[slot]
        self._forgotten.add(slot)

    def knows(self, slot: int, entity_id: int) -> bool:
        """Whether an entity is in a slot's baseline."""
        least, baseline = pair(slot, entity_id, 0), self._baseline
        at = baseline.searchsorted(least)
        is_there = at < len(baseline) and baseline[at] <= least | VISIBILITY
        return bool(is_there and slot not in self._forgotten)

    def known_by_slots(self, ids: Integers) -> Mask:
        """Whether each slot's baseline has each of some entities, indexed [slot, entity]."""
        distinct, columns = np.unique(ids, return_inverse=True)
        column_of = np.full(distinct[-1] + 2, len(distinct))  # The last column takes all others.
        column_of[distinct] = np.arange(len(distinct))
        known, pairs = np.zeros((len(self._views), len(distinct) + 1), np.bool_), self._baseline
        known[pairs >> SLOT_SHIFT, column_of.take(ids_of(pairs), mode="clip")] = True
        return known[:, columns]

    def build(self, moved: Integers) -> list[bytes]:
        """This tick's records for each slot, given the slots whose sight is new."""
        if self._forgotten:
            is_kept = np.isin(self._baseline >> SLOT_SHIFT, list(self._forgotten), invert=True)
            self._baseline, self._forgotten = self._baseline[is_kept], set()
        quiet, count = QuietEntities(self._region), len(self._region.entities)
        last_quiet, self._last_quiet = self._last_quiet, quiet.ids
        was_all_quiet, self._was_all_quiet = self._was_all_quiet, len(quiet.ids) == count
        if count > MAX_ENTITIES // 2:  # Some entities may be waiting for room in a baseline.
            return self._records(_without_overflow(self._all_pairs(quiet)), quiet)
        is_calm = was_all_quiet and self._was_all_quiet and not len(moved)
        if is_calm and not quiet.has_stepped.any() and np.array_equal(last_quiet, quiet.ids):
            return [b""] * len(self._views)
        if len(self._baseline) < _LEAST_PAIRS_TO_SPLIT or len(moved) > len(self._heroes) // 2:
            return self._records(self._all_pairs(quiet), quiet)

        pairs, unchanged = self._split(quiet, last_quiet, moved)
        records = self._records(pairs, quiet)
        self._baseline = np.concatenate((unchanged, self._baseline))
        self._baseline.sort(kind="stable")  # which merges two sorted runs in one pass
        return records

    def _all_pairs(self, quiet: QuietEntities) -> Integers:
        """One for each entity that a slot sees, or knows."""
        probes = probe(quiet.addresses, quiet.ids, PART_BITS), self._probes_of_others(quiet)
        seen = self._views.join(np.concatenate(probes), np.arange(len(self._views)))
        return _merged(seen, self._baseline, np.fromiter(self._heroes.values(), np.int64))

    def _split(
        self, quiet: QuietEntities, last_quiet: Integers, moved: Integers
    ) -> tuple[Integers, Integers]:
        """The same, but for the pairs that cannot have changed; and those, from the baseline."""
        is_still = np.zeros(len(quiet.has_stepped), np.bool_)  # by row
        is_still[quiet.rows_of(last_quiet)] = True
        is_still &= ~quiet.has_stepped
        is_still[NOT_QUIET] = False
        stands = np.ones(len(self._views), np.bool_)
        stands[moved] = False

        def is_unchanged(pairs: Integers) -> Mask:
            both: Mask = is_still[quiet.rows_of(ids_of(pairs))] & stands[pairs >> SLOT_SHIFT]
            return both

        probes, views = probe(quiet.addresses, quiet.ids, PART_BITS), self._views
        active = np.concatenate((probes[~is_still[:-1]], self._probes_of_others(quiet)))
        seen = views.join(active, np.arange(len(views))), views.join(probes[is_still[:-1]], moved)
        heroes, stays = np.fromiter(self._heroes.values(), np.int64), is_unchanged(self._baseline)
        pairs = _merged(*seen, self._baseline[~stays], heroes[~is_unchanged(heroes)])
        return pairs, self._baseline[stays]

    def _records(self, pairs: Integers, quiet: QuietEntities) -> list[bytes]:
        """The records of some pairs, for each slot. What they disclose becomes the baseline."""
        rows = quiet.rows_of(ids_of(pairs))
        visibilities = np.where(rows == NOT_QUIET, 0, pairs & VISIBILITY)
        is_kept = visibilities & ~OWN == KNOWN | SEEN
        is_lost, is_gained = visibilities == KNOWN, visibilities == SEEN
        stepping = (is_kept & quiet.has_stepped[rows]).nonzero()[0]
        lost, gained = is_lost.nonzero()[0], is_gained.nonzero()[0]
        unusual = (~(is_kept | is_lost | is_gained)).nonzero()[0]

        # Each slot has a run of each of those four kinds.
        firsts = pairs.searchsorted(np.arange(len(self._views) + 1) << SLOT_SHIFT)
        kinds, parts = [], (~is_lost).astype(np.int64)
        if len(stepping):
            kinds.append(_fixed_runs(quiet.steps(rows[stepping]), stepping.searchsorted(firsts)))
        if len(lost):
            kinds.append(_fixed_runs(quiet.clears(rows[lost]), lost.searchsorted(firsts)))
        if len(unusual):
            records, parts[unusual] = self._case_by_case(pairs[unusual])
            kinds.append(_runs(records, unusual.searchsorted(firsts)))
        if len(gained):
            origin_seen = self._sees_origin(pairs[gained], rows[gained], quiet)
            appears = quiet.appears(rows[gained], origin_seen, self._traits)
            kinds.append(_runs(appears, gained.searchsorted(firsts)))
        self._baseline = (pairs & ~VISIBILITY | parts << KNOWN_SHIFT)[parts != 0]
        return list(map(b"".join, zip(*kinds, strict=True))) or [b""] * len(self._views)

    def _probes_of_others(self, quiet: QuietEntities) -> Integers:
        return np.fromiter(chain(*map(self._probes_of, quiet.others)), np.int64)

    def _probes_of(self, body: Body) -> Iterator[int]:
        """One for each part at each stop."""
        ground, span = self._region.ground, range(body.size)
        offsets = [dy * ground.down + dx * ground.across for dy, dx in product(span, span)]
        for number, stop in enumerate(stops(body, self._region.calendar.tick)):
            if stop is not None:
                for bit, offset in enumerate(offsets, number * PART_BITS):
                    yield probe(stop.address + offset, body.entity_id, bit)

    def _sees_origin(self, pairs: Integers, rows: Integers, quiet: QuietEntities) -> Mask:
        """A quiet entity's origin is looked up only now. To probe it would double the join."""
        return self._views.see(pairs >> SLOT_SHIFT, quiet.origins[rows])

    def _case_by_case(self, pairs: Integers) -> tuple[list[bytes], Integers]:
        """Each pair's records, and the parts that its viewer then knows."""
        entities, tick = self._region.entities, self._region.calendar.tick
        cases, case_of_pair = np.unique(pairs & 2**SLOT_SHIFT - 1, return_inverse=True)
        ids, visibilities = ids_of(cases).tolist(), (cases & VISIBILITY).tolist()
        answers = [
            records_for(entity_id, entities.get(entity_id), visibility, tick)
            for entity_id, visibility in zip(ids, visibilities, strict=True)
        ]
        records, parts = zip(*answers, strict=True)
        return np.fromiter(records, object)[case_of_pair].tolist(), np.array(parts)[case_of_pair]


def _fixed_runs(records: NDArray[np.void], firsts: Integers) -> list[bytes]:
    """Each slot's records, where all records are of one size."""
    data = records.tobytes()
    return [data[a:b] for a, b in pairwise((firsts * records.itemsize).tolist())]


def _runs(records: list[bytes], firsts: Integers) -> list[bytes]:
    """Each slot's records."""
    return [b"".join(records[a:b]) for a, b in pairwise(firsts.tolist())]


def _merged(*pieces: Integers) -> Integers:
    """One pair for each viewer and entity, in order, with only the bits that matter."""
    unmerged = np.concatenate(pieces)
    unmerged.sort()
    keys = unmerged & ~VISIBILITY
    is_last = np.ones(len(keys), np.bool_)
    np.not_equal(keys[1:], keys[:-1], out=is_last[:-1])
    # No bit comes twice, so a running sum unites them, in a third of the time of `reduceat`.
    lasts = is_last.nonzero()[0]
    sums = (unmerged - keys).cumsum().take(lasts)
    united = keys.take(lasts) + sums
    united[1:] -= sums[:-1]
    united |= (united & OWN) >> OWN.bit_length() - SEEN.bit_length()  # It sees its own hero.
    # Where a glide came from matters only to a viewer who sees the entity for the first time.
    pairs: Integers = united[united & VISIBILITY > PARTS]
    pairs &= ~(PARTS * (pairs & _ANY_KNOWN != 0))
    return pairs


def _without_overflow(pairs: Integers) -> Integers:
    """Leaves out the newcomers that would take a viewer past what a client must hold."""
    slots, kept = pairs >> SLOT_SHIFT, pairs & (_ANY_KNOWN | OWN) != 0
    room = MAX_ENTITIES - np.bincount(slots, kept)
    newcomers = np.cumsum(~kept)
    before_slot = (newcomers - ~kept)[slots.searchsorted(slots)]
    fitting: Integers = pairs[kept | (newcomers - before_slot <= room[slots])]
    return fitting
