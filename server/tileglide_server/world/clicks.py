"""What a click may do. A player can act only on what has been disclosed to it."""

from typing import Protocol

from tileglide_protocol.commands import Target
from tileglide_protocol.grid import Tile
from tileglide_protocol.look import SubLayer
from tileglide_server.world.region import Body


class Knowledge(Protocol):
    """What a player has been shown of its hero's region."""

    def has_seen(self, tile: Tile) -> bool:
        """Whether a tile has ever been disclosed."""

    def knows(self, body: Body) -> bool:
        """Whether an entity is disclosed now."""


class RefusedTargetError(Exception):
    """The message is for the player, and gives away nothing that it cannot see."""


def clicked_body(claim: Target, hero: Body, knowledge: Knowledge, since: int) -> Body | None:
    """The entity that is clicked, or None if it has just gone.

    It may have left the clicked tile at the time `since`, in subticks, or later.
    """
    body = hero.region.entities.get(claim.entity_id)
    if body is None or body.generation != claim.generation or not knowledge.knows(body):
        raise RefusedTargetError("That target is not in sight.")
    if body.is_gone:
        return None
    if body is hero or body.sub_layer is SubLayer.FLYING:
        raise RefusedTargetError("That cannot be a target.")
    ground, tile, trail = hero.ground, claim.tile, body.trail
    just_left = trail and ground.cell_at(tile) and trail.has_left(ground.address(*tile), since)
    if tile != body.tile and not just_left:
        raise RefusedTargetError("That target is no longer there.")
    return body
