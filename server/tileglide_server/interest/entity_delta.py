"""The entities that each viewer of a region knows, and the records that keep them up to date.

The baseline is one sorted array of pairs. Merging it with the pairs that are in sight on this tick
gives each entity's visibility to each viewer. `records` then writes each distinct case once.

Nearly all entities are *quiet*: they have one part, no news and at most one step. A viewer that
keeps a quiet entity in sight needs only that step, and that case is most of all pairs.
"""

from collections.abc import Iterator
from itertools import pairwise, product
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.limits import MAX_ENTITIES
from tileglide_server.interest.arrays import Integers, Mask, run_starts
from tileglide_server.interest.records import (
    KNOWN,
    KNOWN_SHIFT,
    ORIGIN_SEEN,
    OWN,
    PART_BITS,
    PARTS,
    SEEN,
    VISIBILITY_BITS,
    records_for,
    step_record,
    stops,
)
from tileglide_server.interest.visibility import SLOT_SHIFT, VISIBILITY, Views, ids_of, pair, probe
from tileglide_server.world.body import Body
from tileglide_server.world.ground import NOWHERE
from tileglide_server.world.region import Region

_ANY_KNOWN = PARTS << KNOWN_SHIFT


class _Motion(NamedTuple):
    """A region's entities on one tick. All but `probes` are by ID, and end in a spare item."""

    probes: Integers
    is_quiet: Mask
    steps: NDArray[np.object_]  # the bytes of each quiet entity's step, or none
    origins: Integers  # the address that each quiet entity's last step was from


class EntityDeltas:
    """Call `build` once a tick."""

    def __init__(self, region: Region, views: Views) -> None:
        self._region, self._views = region, views
        self._baseline: Integers = np.zeros(0, np.int64)
        self._heroes: dict[int, int] = {}  # each slot's pair with its own hero

    def add(self, slot: int, hero: Body) -> None:
        """Starts a baseline that has no entities."""
        self._heroes[slot] = pair(slot, hero.entity_id, OWN)

    def remove(self, slot: int) -> None:
        """Forgets a baseline."""
        del self._heroes[slot]
        self._baseline = self._baseline[self._baseline >> SLOT_SHIFT != slot]

    def knows(self, slot: int, entity_id: int) -> bool:
        """Whether an entity is in a slot's baseline."""
        least, baseline = pair(slot, entity_id, 0), self._baseline
        at = baseline.searchsorted(least)
        return bool(at < len(baseline) and baseline[at] <= least | VISIBILITY)

    def slots_that_know(self, entity_id: int) -> Integers:
        """Those whose baselines have an entity."""
        slots: Integers = self._baseline[ids_of(self._baseline) == entity_id] >> SLOT_SHIFT
        return slots

    def build(self) -> list[bytes]:
        """This tick's records for each slot. They count as sent."""
        motion = self._read_motion()
        heroes = np.fromiter(self._heroes.values(), np.int64)
        pairs = _merged(self._views.join(motion.probes), self._baseline, heroes)
        if len(self._region.entities) > MAX_ENTITIES // 2:
            pairs = _without_overflow(pairs)

        ids = np.minimum(ids_of(pairs), len(motion.steps) - 1)
        is_kept = (pairs & (VISIBILITY ^ OWN) == KNOWN | SEEN) & motion.is_quiet[ids]
        records, parts = motion.steps[ids], is_kept.astype(np.int64)
        others = (~is_kept).nonzero()[0]
        changes = self._with_origins(pairs[others], motion.origins[ids[others]])
        records[others], parts[others] = self._write(changes)

        self._baseline = (pairs & ~VISIBILITY | parts << KNOWN_SHIFT)[parts != 0]
        bounds = pairs.searchsorted(np.arange(len(self._views) + 1) << SLOT_SHIFT)
        pieces = records.tolist()
        return [b"".join(pieces[start:end]) for start, end in pairwise(bounds.tolist())]

    def _read_motion(self) -> _Motion:
        quiet: list[int] = []
        quiet_steps: list[bytes] = []
        probes: list[int] = []
        for entity_id, body in self._region.entities.items():
            if body.invisible:
                continue
            leg, step_count = body.leg, body.steps_this_tick
            if body.news is None and body.size == 1 and step_count < 2:
                quiet += entity_id, body.footing.address, leg.origin.address if leg else NOWHERE
                quiet_steps.append(step_record(body, leg) if leg and step_count else b"")
            else:
                probes += self._probes_of(body)

        ids, addresses, quiet_origins = np.array(quiet, np.int64).reshape(-1, 3).T
        size = ids.max(initial=0) + 2
        is_quiet, steps = np.zeros(size, np.bool_), np.empty(size, object)
        origins = np.full(size, NOWHERE)
        is_quiet[ids], steps[ids] = True, np.fromiter(quiet_steps, object)
        origins[ids] = quiet_origins
        every_probe = np.concatenate((probe(addresses, ids, PART_BITS), np.array(probes, np.int64)))
        return _Motion(every_probe, is_quiet, steps, origins)

    def _probes_of(self, body: Body) -> Iterator[int]:
        """One for each part at each stop."""
        ground, span = self._region.ground, range(body.size)
        offsets = [dy * ground.down + dx * ground.across for dy, dx in product(span, span)]
        for number, stop in enumerate(stops(body, self._region.calendar.tick)):
            if stop is not None:
                for bit, offset in enumerate(offsets, number * PART_BITS):
                    yield probe(stop.address + offset, body.entity_id, bit)

    def _with_origins(self, pairs: Integers, origins: Integers) -> Integers:
        """Adds stop 0 to quiet newcomers. To probe it for every entity would double the join."""
        is_new = pairs & _ANY_KNOWN == 0
        origin_seen = is_new & self._views.see(pairs >> SLOT_SHIFT, origins)
        return np.where(origin_seen, pairs | ORIGIN_SEEN, pairs)

    def _write(self, pairs: Integers) -> tuple[NDArray[np.object_], Integers]:
        """Each pair's records, and the parts that its viewer then knows."""
        entities, tick = self._region.entities, self._region.calendar.tick
        cases, case_of_pair = np.unique(pairs & 2**SLOT_SHIFT - 1, return_inverse=True)
        ids, visibilities = ids_of(cases).tolist(), (cases & VISIBILITY).tolist()
        answers = [
            records_for(entity_id, entities.get(entity_id), visibility, tick)
            for entity_id, visibility in zip(ids, visibilities, strict=True)
        ]
        records = np.fromiter(map(itemgetter(0), answers), object)
        parts = np.fromiter(map(itemgetter(1), answers), np.int64)
        return records[case_of_pair], parts[case_of_pair]


def _merged(*pieces: Integers) -> Integers:
    """One pair for each viewer and entity, in order, with only the bits that matter."""
    unmerged = np.sort(np.concatenate(pieces))
    united = np.bitwise_or.reduceat(unmerged, run_starts(unmerged >> VISIBILITY_BITS))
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
