"""Keeps a spawn point filled."""

from random import Random

from tileglide_protocol.limits import MAX_NAME_BYTES
from tileglide_protocol.records import SubLayer
from tileglide_protocol.text import plain
from tileglide_server.world.creatures import Fighter, Patrol, Wanderer
from tileglide_server.world.entity import Entity
from tileglide_server.world.kinds import Kind
from tileglide_server.world.plan import Spawn
from tileglide_server.world.region import Region

# Five seconds: the fight by the village gate never stops for long.
_RESPAWN_TICKS = 40


def keep_spawning(region: Region, kind: Kind, spawn: Spawn, random: Random) -> Entity:
    """Creates an entity, and another some time after each is gone. Returns the first."""
    entity = region.create(kind, spawn.tile, plain(spawn.name, MAX_NAME_BYTES))
    speed = kind.speed if spawn.speed is None else spawn.speed
    if kind.sub_layer is SubLayer.ACTOR and spawn.route:
        region.minds[entity] = Patrol(region, entity, speed, spawn.route)
    elif kind.sub_layer is SubLayer.ACTOR:
        mind = Fighter if kind.damage or kind.missile else Wanderer
        region.minds[entity] = mind(region, entity, speed, random)
    entity.when_gone = lambda: region.calendar.after(
        _RESPAWN_TICKS, lambda: keep_spawning(region, kind, spawn, random)
    )
    return entity
