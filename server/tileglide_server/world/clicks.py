"""What a click may do. A player can act only on what has been disclosed to it."""

from typing import Protocol

from tileglide_protocol.commands import Target
from tileglide_protocol.grid import Tile
from tileglide_protocol.records import SubLayer
from tileglide_server.world.entity import Entity
from tileglide_server.world.region import Region

TARGET_RANGE = 12


class Knowledge(Protocol):
    """What a player has been shown of its hero's region."""

    def has_seen(self, tile: Tile) -> bool:
        """Whether a tile has ever been disclosed."""

    def knows(self, entity: Entity) -> bool:
        """Whether an entity is disclosed now."""


class RefusedTargetError(Exception):
    """The message is for the player, and gives away nothing that it cannot see."""


def check_target(
    claim: Target, hero: Entity, region: Region, knowledge: Knowledge, since_tick: int
) -> Entity:
    """The entity that a click is on. It may have left the claimed tile after `since_tick`."""
    entity = region.entities.get(claim.entity_id)
    if entity is None or entity.generation != claim.generation or not knowledge.knows(entity):
        raise RefusedTargetError("That target is not in sight.")
    if entity is hero or entity.kind.sub_layer is not SubLayer.ACTOR or not entity.is_standing:
        raise RefusedTargetError("That cannot be a target.")
    ground, tile = region.ground, claim.tile
    just_left = ground.cell_at(tile) and entity.has_left(ground.address(*tile), since_tick)
    if tile != entity.tile and not just_left:
        raise RefusedTargetError("That target is no longer there.")
    if hero.tile.distance(entity.tile) > TARGET_RANGE:
        raise RefusedTargetError("That target is too far away.")
    return entity
