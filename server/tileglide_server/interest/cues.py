"""Which viewers hear each of a tick's cues: those who see where it comes from."""

from itertools import pairwise

import numpy as np

from tileglide_protocol.limits import MAX_CUES
from tileglide_protocol.wire.codec import write
from tileglide_protocol.wire.message_layout import SECTIONS
from tileglide_server.interest.entity_delta import EntityDeltas
from tileglide_server.interest.visibility import Views
from tileglide_server.world import Body, Region


def cues_by_slot(region: Region, views: Views, entities: EntityDeltas) -> dict[int, list[bytes]]:
    """The bytes of the first cues that each slot hears. Each cue is encoded once."""
    ground, cues = region.ground, region.cues
    heard = np.zeros((len(views), len(cues)), np.bool_)
    ids = {at: it.source.entity_id for at, it in enumerate(cues) if isinstance(it.source, Body)}
    if ids:
        heard[:, list(ids)] = entities.known_by_slots(np.array(list(ids.values())))
    addresses = {
        at: ground.address(*source)
        for at, (source, _) in enumerate(cues)
        if not isinstance(source, Body) and ground.cell_at(source) is not None
    }
    if addresses:
        every_slot = np.arange(len(views))[:, None]
        heard[:, list(addresses)] = views.see(every_slot, np.array(list(addresses.values())))
    if len(cues) > MAX_CUES:
        heard &= heard.cumsum(axis=1, dtype=np.int32) <= MAX_CUES

    encoded = np.empty(len(cues), object)
    for at in np.flatnonzero(heard.any(axis=0)).tolist():
        encoded[at] = write(SECTIONS["cues"], (cues[at].cue,))
    in_order = encoded[heard.nonzero()[1]].tolist()
    runs = enumerate(pairwise([0, *heard.sum(axis=1).cumsum().tolist()]))
    return {slot: in_order[start:end] for slot, (start, end) in runs if end > start}
