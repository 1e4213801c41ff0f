"""Entity records: what happened to the players, monsters, items and projectiles in sight.

They apply in order. They hold map coordinates and nothing about the viewer, so a server builds
each once a tick and sends the same bytes to everyone who sees it.
"""

from enum import IntEnum, IntFlag
from typing import NamedTuple

from tileglide_protocol.grid import Direction, Tile
from tileglide_protocol.look import NO_TRAITS, Traits
from tileglide_protocol.manifest import ClipKind


class Motion(IntFlag):
    """How an entity's movement is to be shown."""

    INTERPOLATABLE = 0x01
    CAMERA_ANCHOR = 0x02  # the viewer's hero; only `Appear` sets it, and it lasts until `Clear`
    PROJECTILE = 0x04
    SNAP = 0x08  # this record is a teleport, even if only to the next tile


class ClearReason(IntEnum):
    """Why an entity is no longer disclosed."""

    OUT_OF_SIGHT = 0
    GONE = 1  # left the game, or was picked up
    DIED = 2
    IMPACT = 3  # a projectile ended here
    REVOKED = 4  # the viewer may no longer know of it: erase it at once


class Appear(NamedTuple):
    """An entity comes into the viewer's knowledge."""

    entity_id: int
    generation: int
    motion_flags: int
    tile: Tile
    height: int = 0
    direction: Direction = Direction.EAST  # of its last step; also its facing, by default
    duration: int = 0  # of its last step, in subticks; 0 if it is at rest
    glide_end: int = -256  # when that glide ends, in subticks from this tick
    under_way: bool = False  # the step's origin is disclosed too, so the glide is shown
    traits: Traits = NO_TRAITS


class Step(NamedTuple):
    """An entity moves to an adjacent tile of the same elevation, and faces that way."""

    entity_id: int
    motion_flags: int
    direction: Direction
    duration: int


class Climb(NamedTuple):
    """A step that ends at another depth or height."""

    entity_id: int
    motion_flags: int
    direction: Direction
    duration: int
    depth: int
    height: int


class Change(NamedTuple):
    """An entity's flags or traits change."""

    entity_id: int
    motion_flags: int
    traits: Traits = NO_TRAITS


class Act(NamedTuple):
    """An entity turns and plays a clip once, starting at the tick before."""

    entity_id: int
    clip: ClipKind
    facing: Direction
    anim_speed: int


class Hit(NamedTuple):
    """An entity takes damage."""

    entity_id: int
    damage: int


class Clear(NamedTuple):
    """An entity leaves the viewer's knowledge."""

    entity_id: int
    reason: ClearReason


Record = Appear | Step | Climb | Change | Act | Hit | Clear
