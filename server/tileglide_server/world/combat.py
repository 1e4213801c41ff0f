"""Blows, damage and conditions. What becomes of the fallen is up to their minds."""

import math

from tileglide_protocol.grid import DIRECTIONS, STOREY, Direction, Terrain, Tile
from tileglide_protocol.manifest import ClipKind
from tileglide_protocol.records import Status, SubLayer
from tileglide_server.world.calendar import Calendar
from tileglide_server.world.entity import Entity
from tileglide_server.world.kinds import Side
from tileglide_server.world.region import Region

# Of two entities further apart in height than this, neither can reach the other.
_REACH_HEIGHT = STOREY // 2


def can_hurt(side: Side, attacker: Entity, victim: Entity) -> bool:
    """Whether an attack by a side, from where the attacker is, would hurt an entity."""
    return (
        victim.kind.sub_layer is SubLayer.ACTOR
        and victim.kind.side is not side
        and victim.is_standing
        and not victim.invisible
        and victim.tile.depth == attacker.tile.depth
        and abs(victim.footing.height - attacker.footing.height) <= _REACH_HEIGHT
    )


def hurt(victim: Entity, damage: int) -> None:
    """Takes health. With none left, the victim falls."""
    victim.note().damage += damage
    victim.set_health(victim.health - damage)
    victim.set_status(Status.FALLEN, victim.health == 0)


def afflict(entity: Entity, status: Status, ticks: int, calendar: Calendar) -> None:
    """Puts a condition on for a time, which starts afresh if it is on already."""

    def expire() -> None:
        if entity.status_until[status] <= calendar.tick:
            entity.set_status(status, False)

    entity.set_status(status, True)
    entity.status_until[status] = calendar.tick + ticks
    calendar.after(ticks, expire)


def strike(region: Region, attacker: Entity, direction: Direction) -> None:
    """Swings, and hurts one entity: ahead if there is one, or else beside it or underfoot."""
    attacker.act(ClipKind.STRIKE, direction)
    parts = attacker.tiles()
    swings = ((part, part.neighbour((direction + by) % 8)) for by in (0, -1, 1) for part in parts)
    ahead = (there for here, there in swings if not _walled_off(region, here, there))
    for tile in (*ahead, *parts):
        for victim in region.at(tile):
            if can_hurt(attacker.kind.side, attacker, victim):
                hurt(victim, attacker.kind.damage)
                return


def _walled_off(region: Region, here: Tile, there: Tile) -> bool:
    """Whether two walls meet between two tiles that touch at a corner."""
    sides = here._replace(x=there.x), here._replace(y=there.y)
    return all(region.ground.terrain_now(side) & Terrain.OPAQUE for side in sides)


def aim(attacker: Entity, victim: Entity) -> Direction:
    """The direction that points most nearly at an entity."""
    dx, dy = attacker.offset_to(victim)
    eighths = round(math.atan2(dy, dx) / math.tau * 8)
    return DIRECTIONS[eighths % 8] if dx or dy else attacker.facing
