"""Reads the layers that mark where one can walk, instead of where one cannot."""

import numpy as np
from numpy.typing import NDArray

from tileglide_server.maps.interpret import conventions as known
from tileglide_server.maps.interpret.context import MapContext
from tileglide_server.maps.interpret.layer_names import is_only
from tileglide_server.maps.interpret.markings import marked_blocking
from tileglide_server.maps.read.document import Cells, Objects


def walkable_masks(site: MapContext) -> dict[int, NDArray[np.bool_]]:
    """For each depth that has such layers, the tiles that any of them marks."""
    masks: dict[int, NDArray[np.bool_]] = {}
    for role in site.roles:
        layer, content = role.layer, role.layer.content
        if not role.confines_because:
            if role.drawn and layer.tiles and is_only(layer.names[-1], known.WALKABLE_WORDS):
                guess = "it is visible, so it is art; if all else should block, add --walkable"
                site.findings.guess(layer.label, guess)
            continue
        site.findings.find("collision", f"everything off {layer.label}")
        inside = masks.setdefault(role.depth, np.zeros(site.shape, np.bool_))
        if isinstance(content, Cells):
            free = (not marked_blocking(t.details.properties, site.options) for t in layer.tiles)
            inside |= np.array([False, *free])[content.indices]
        elif isinstance(content, Objects):
            for thing in content.objects:
                inside[site.cover(site.outline(thing, role))] = True
    return masks
