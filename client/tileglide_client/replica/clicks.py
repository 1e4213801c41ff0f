"""What a script's click means. It names a tile, where a real one names a pixel."""

from tileglide_client.replica.replica import Replica
from tileglide_protocol.commands import Target, WalkTo
from tileglide_protocol.grid import Tile
from tileglide_protocol.look import SubLayer
from tileglide_protocol.steps import walkable


def click_on_tile(replica: Replica, x: int, y: int) -> WalkTo | Target | None:
    """Whoever stands there, or else the floor nearest the hero's depth. None before any MAP."""
    if replica.hero is None:
        return None
    depth = replica.hero.tile.depth
    for entity in replica.entities.values():
        standing = entity.look.sub_layer is SubLayer.ACTOR and not entity.is_hero
        part = x - entity.tile.x, y - entity.tile.y
        if standing and entity.tile.depth == depth and part in entity.look.part_offsets():
            return Target(entity.entity_id, entity.generation, entity.tile)
    tiles = [Tile(x, y, depth + up) for up in (0, -1, 1)]
    floors = (tile for tile in tiles if (cell := replica.cells.get(tile)) and walkable(cell))
    return WalkTo(next(floors, tiles[0]))
