"""What has happened to an entity on this tick, for its viewers to be told."""

from __future__ import annotations

from dataclasses import dataclass

from tileglide_protocol.grid import Direction
from tileglide_protocol.look import Look
from tileglide_protocol.manifest import ClipKind
from tileglide_protocol.records import ClearReason
from tileglide_server.world.ground import Footing


@dataclass(slots=True)
class Leg:
    """A step that was taken."""

    origin: Footing
    destination: Footing
    direction: Direction
    duration: int
    glide_end: int
    is_level: bool  # it neither climbs nor drops
    before: Leg | None  # of the same tick


@dataclass(slots=True)
class News:
    """Whatever happened to an entity on this tick, other than steps."""

    act: tuple[ClipKind, Direction] | None = None
    damage: int = 0
    look_before: Look | None = None  # as the tick began, if it has been restyled since
    turned: bool = False
    teleported: bool = False
    fate: ClearReason | None = None  # it leaves the world when the tick is over
