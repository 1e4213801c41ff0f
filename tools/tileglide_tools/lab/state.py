"""`--dump-state`: the server's side of a run."""

from typing import Any

from tileglide_protocol.commands import InputFlag
from tileglide_server.world.entity import Entity
from tileglide_tools.lab.simulation import Simulation


def server_state(simulation: Simulation) -> dict[str, Any]:
    """The last tick, the hero, and every entity of the hero's region."""
    player = simulation.player
    used = player.arms.used
    hero = _entity(player.hero) | {
        "steps": player.walk.steps,
        "shots": used[InputFlag.THROW] + used[InputFlag.CAST],
        "throws": used[InputFlag.THROW],
        "casts": used[InputFlag.CAST],
        "strikes": used[InputFlag.ACTION],
        "arrows": None if simulation.server.world.plan.unlimited_arrows else player.arms.arrows,
        "target": player.target and player.target.entity_id,
    }
    entities = [_entity(entity) for entity in player.region.entities.values()]
    return {"tick": simulation.server.tick - 1, "hero": hero, "entities": entities}


def _entity(entity: Entity) -> dict[str, Any]:
    return {
        "id": entity.entity_id,
        "name": entity.name or entity.kind.name,
        "tile": entity.tile,
        "facing": entity.facing.name.lower(),
        "health": entity.health,
    }
