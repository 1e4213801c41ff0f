"""Turns a tick's pairs into each viewer's records.

The census writes those of plain entities. `records.tell` writes the rest, once for each distinct
(entity, glimpse), and viewers share the bytes.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.wire.fast_records import STEP
from tileglide_server.interest.census import NOT_PLAIN, Census
from tileglide_server.interest.pairs import GLIMPSE, SEAT_SHIFT, Pairs, ids_of
from tileglide_server.interest.records import KNOWN, ORIGIN_SEEN, OWN, SEEN, tell
from tileglide_server.interest.runs import Indices


def tell_all(pairs: Pairs, census: Census, seats: int) -> tuple[list[bytes], Indices]:
    """The records for each seat, and for each pair the parts that its viewer then knows."""
    rows = census.rows_of(ids_of(pairs))
    stays = (pairs & (GLIMPSE ^ OWN) == KNOWN | SEEN) & (rows != NOT_PLAIN)
    staying, changing = stays.nonzero()[0], (~stays).nonzero()[0]
    stepping = staying[census.stepped[rows[staying]]]
    steps, parts = census.steps(rows[stepping]), stays.astype(np.int64)
    changes, parts[changing] = _changes(pairs[changing], rows[changing], census)

    firsts = pairs.searchsorted(np.arange(seats + 1) << SEAT_SHIFT)
    step_spans = pairwise((stepping.searchsorted(firsts) * STEP.size).tolist())
    change_spans = pairwise(changing.searchsorted(firsts).tolist())
    spans = zip(step_spans, change_spans, strict=True)
    return [steps[a:b] + b"".join(changes[c:d]) for (a, b), (c, d) in spans], parts


def _changes(pairs: Pairs, rows: Indices, census: Census) -> tuple[list[bytes], Indices]:
    glimpses = np.where(rows == NOT_PLAIN, 0, pairs & GLIMPSE)
    gained, lost = glimpses & ~ORIGIN_SEEN == SEEN, glimpses == KNOWN
    records, parts = np.empty(len(pairs), object), gained.astype(np.int64)
    records[gained] = census.appears(rows[gained], glimpses[gained] != SEEN)
    records[lost] = census.clears(rows[lost])
    if (unusual := ~(gained | lost)).any():
        records[unusual], parts[unusual] = _one_by_one(pairs[unusual], census)
    return records.tolist(), parts


def _one_by_one(pairs: Pairs, census: Census) -> tuple[NDArray[np.object_], Indices]:
    cases, case_of_pair = np.unique(pairs & 2**SEAT_SHIFT - 1, return_inverse=True)
    asked = zip(ids_of(cases).tolist(), (cases & GLIMPSE).tolist(), strict=True)
    answers = [tell(who, census.entities.get(who), glimpse, census.tick) for who, glimpse in asked]
    records, parts = zip(*answers, strict=True)
    return np.fromiter(records, object)[case_of_pair], np.array(parts)[case_of_pair]
