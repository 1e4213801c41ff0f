"""Recognises a map of walls alone, where the ground to walk on is what was left empty."""

from dataclasses import replace

import numpy as np

from tileglide_protocol.manifest import Stance
from tileglide_server.maps.interpret import conventions as known
from tileglide_server.maps.interpret.findings import Findings
from tileglide_server.maps.interpret.layer_names import has_word
from tileglide_server.maps.interpret.markings import marked_blocking
from tileglide_server.maps.interpret.roles import LayerRole
from tileglide_server.maps.options import MapOptions
from tileglide_server.maps.read.document import Cells, ImageLayer


def with_bare_ground(
    roles: list[LayerRole], options: MapOptions, findings: Findings
) -> list[LayerRole]:
    """If walls are all that a map draws, they block, and the lowest of them lays a floor."""
    low = [role for role in roles if role.drawn and role.stance is not Stance.OVERHEAD]
    walls = [role for role in low if role.layer.tiles]
    has_picture = any(isinstance(c := role.layer.content, ImageLayer) and c.image for role in low)
    if has_picture or not walls or not all(_is_walls(role, options) for role in walls):
        return roles
    lowest = min(walls, key=lambda role: role.depth)
    if not _leave_room([role for role in walls if role.depth == lowest.depth]):
        return roles
    findings.guess("the floor", "the map has only walls, so the empty ground is walkable")
    # A mask knows better which of the walls are doorways.
    masked = any(role.is_mask and role.layer.tiles for role in roles)
    because = "" if masked or options.no_collision else "the map has only walls"
    return [
        replace(role, blocks_because=role.blocks_because or because, lays_floor=role is lowest)
        if role in walls
        else role
        for role in roles
    ]


def _is_walls(role: LayerRole, options: MapOptions) -> bool:
    if role.blocks_because:
        return True
    if role.stance is Stance.GROUND or marked_blocking(role.layer.properties, options) is False:
        return False
    # An author who marks only some tiles as blocking means the rest to be floor.
    marks = {bool(marked_blocking(tile.details.properties, options)) for tile in role.layer.tiles}
    return len(marks) == 1 and has_word(role.layer, known.WALL_WORDS + known.SOLID_WORDS)


def _leave_room(walls: list[LayerRole]) -> bool:
    """A layer that fills the map holds its floor too, whatever it is called."""
    empty = np.True_
    for role in walls:
        if isinstance(cells := role.layer.content, Cells):
            empty = empty & (cells.indices == 0)
    return bool(empty.any())
