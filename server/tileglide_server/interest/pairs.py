"""A *pair* is a viewer's glimpse of an entity, as one integer. Sorted, each viewer's are a run.

From the top bit down, it holds the viewer's seat, the entity's ID, and the glimpse of `records`.
"""

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.limits import MAX_ENTITIES
from tileglide_server.interest.records import GLIMPSE_BITS, KNOWN_SHIFT, OWN, PARTS
from tileglide_server.interest.runs import Indices, run_starts

Pairs = NDArray[np.int64]

ID_BITS = 22
SEAT_SHIFT = ID_BITS + GLIMPSE_BITS
GLIMPSE, ID = 2**GLIMPSE_BITS - 1, 2**ID_BITS - 1
_ANY_KNOWN = PARTS << KNOWN_SHIFT


def ids_of(pairs: Pairs) -> Indices:
    """Each one's entity."""
    ids: Indices = pairs >> GLIMPSE_BITS & ID
    return ids


def merged(*pieces: Pairs) -> Pairs:
    """One pair for each viewer and entity, in order, with only the bits that matter."""
    unmerged = np.sort(np.concatenate(pieces))
    united = np.bitwise_or.reduceat(unmerged, run_starts(unmerged >> GLIMPSE_BITS))
    # Where a glide came from matters only to a viewer who sees the entity for the first time.
    pairs: Pairs = united[united & GLIMPSE > PARTS]
    pairs &= ~(PARTS * (pairs & _ANY_KNOWN != 0))
    return pairs


def without_overflow(pairs: Pairs) -> Pairs:
    """Leaves out the newcomers that would take a viewer past what a client must hold."""
    seats, kept = pairs >> SEAT_SHIFT, pairs & (_ANY_KNOWN | OWN) != 0
    room = MAX_ENTITIES - np.bincount(seats, kept)
    newcomers = np.cumsum(~kept)
    before_seat = (newcomers - ~kept)[seats.searchsorted(seats)]
    fitting: Pairs = pairs[kept | (newcomers - before_seat <= room[seats])]
    return fitting
