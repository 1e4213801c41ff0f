"""`--dump-state`: the server's side of a run."""

from collections import Counter
from typing import Any

from tileglide_server.combat import Combat
from tileglide_server.rules import UNLIMITED
from tileglide_server.world import Body
from tileglide_tools.lab.simulation import Simulation


def server_state(simulation: Simulation) -> dict[str, Any]:
    """The last tick, the hero, and every entity of the hero's region."""
    player, rules = simulation.player, simulation.server.rules
    hero = simulation.server.runtime.handles.hero(player.hero)
    attacks = rules.attacks_made(hero) if isinstance(rules, Combat) else Counter()
    state = _entity(player.hero) | {
        "steps": player.walk.steps,
        "shots": attacks["throw"] + attacks["cast"],
        "throws": attacks["throw"],
        "casts": attacks["cast"],
        "strikes": attacks["strike"],
        "arrows": None if hero.arrows == UNLIMITED else hero.arrows,
        "target": player.target and player.target.entity_id,
    }
    if hero.saved:
        state["saved"] = dict(hero.saved)
    entities = [_entity(body) for body in player.region.entities.values()]
    return {"tick": simulation.server.tick - 1, "hero": state, "entities": entities}


def _entity(body: Body) -> dict[str, Any]:
    return {
        "id": body.entity_id,
        "name": body.name or body.kind,
        "tile": body.tile,
        "facing": body.facing.name.lower(),
        "health": body.health,
    }
