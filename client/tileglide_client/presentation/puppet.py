"""How one entity looks at the render time: its facing, clip, frame and light.

Each is a function of the render time or of the distance travelled, and nothing counts frames, so
the frame rate changes none of them.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from tileglide_client.motion import Pose, Transform
from tileglide_client.presentation.flight import Flight
from tileglide_client.presentation.frame import Actor, Identity
from tileglide_client.presentation.scenery import Scenery
from tileglide_client.replica import Entity, Look
from tileglide_protocol.grid import Direction, Tile, direction_of
from tileglide_protocol.manifest import ClipKind, Manifest
from tileglide_protocol.records import ANIM_SPEED_UNITS, Act, Status

# The last walk frame lingers this many ticks, so that a late step does not flash the idle clip.
_SETTLE_TICKS = 0.5
# A fall takes this long, and then its last frame stays.
_FALL_TICKS = 3
# A predicted step may be aimed anew just after it begins. Within this distance it is the same step.
_SAME_STEP_TILES = 0.5

_FALLEN = int(Status.FALLEN)
_IDLE, _WALK = ClipKind.IDLE, ClipKind.WALK  # an enum's members are slow to look up


class _Action(NamedTuple):
    clip: ClipKind
    facing: Direction
    start: float
    ticks_per_frame: float


@dataclass(slots=True)
class _Costume:
    look: Look
    motion_flags: int
    frames_per_tile: float
    frames: dict[ClipKind, int]


@dataclass(slots=True)
class _Leg:
    """What stays the same on every frame of a step, unless the scenery changes."""

    origin: Transform
    destination: Transform
    revision: int  # of the scenery
    heading: Direction | None
    light: int  # at the origin
    brightening: int  # from there to the destination


class Puppet:
    """The drawn side of one entity. Its methods are called as the render time reaches them."""

    def __init__(self, entity: Entity, manifest: Manifest, light: int) -> None:
        self.identity = Identity(entity.entity_id, entity.generation)
        self.committed_tile = entity.tile
        self.committed_status = 0
        self.flight: Flight | None = None
        self._stepped_at = -math.inf  # in tiles travelled
        self._stepped_to: Transform | None = None
        self._manifest = manifest
        self._light = light  # stands in until the scenery shows a tile under it
        self._action: _Action | None = None
        self._facing, self._faced_at = entity.facing, -math.inf
        self._fell_at: float | None = None
        self.dress(entity, -math.inf)

    def dress(self, entity: Entity, tick: float) -> None:
        """Takes on an entity's traits and flags."""
        if not entity.look.status & _FALLEN:
            self._fell_at = None
        elif self._fell_at is None:
            self._fell_at = tick
        figure = self._manifest.figures[entity.look.figure]
        frames = {clip.kind: clip.frames for clip in figure.clips}
        self._costume = _Costume(entity.look, entity.motion_flags, figure.frames_per_tile, frames)
        self._leg: _Leg | None = None

    def turn(self, facing: Direction, tick: float) -> None:
        """Faces another way, until a later step starts."""
        self._facing, self._faced_at = facing, tick

    def act(self, act: Act, tick: float) -> None:
        """Starts an action clip, which wins over walking until it ends."""
        self._action = _Action(act.clip, act.facing, tick, act.anim_speed / ANIM_SPEED_UNITS)
        self.turn(act.facing, tick)

    def actor(
        self, pose: Pose, tick: float, scenery: Scenery, stepping: list[Identity] | None = None
    ) -> Actor:
        """What to draw. If a step begins with this pose, the identity is added to `stepping`."""
        x, y, z, origin, destination, progress, travelled, started, rested = pose
        costume, leg = self._costume, self._leg
        if (
            leg is None
            or leg.destination is not destination
            or leg.origin is not origin
            or leg.revision != scenery.revision
        ):
            leg = self._leg = self._survey(origin, destination, scenery)
            if stepping is not None and leg.heading is not None and self._begins_step(pose):
                stepping.append(self.identity)
        facing = self._facing if leg.heading is None or started < self._faced_at else leg.heading
        if self.flight is not None:
            x, y, heading = self.flight.straighten(pose)
            facing = facing if heading is None else heading

        if self._fell_at is not None:
            count = costume.frames.get(ClipKind.FALLEN, 1)
            fallen = (tick - self._fell_at) / _FALL_TICKS * count
            clip, frame = ClipKind.FALLEN, int(max(0, min(fallen, count - 1)))
        elif self._action is not None and (acted := self._acted(self._action, tick)) is not None:
            clip, frame, facing = self._action.clip, acted, self._action.facing
        elif rested < _SETTLE_TICKS and (frames := costume.frames.get(_WALK)):
            clip, frame = _WALK, int(travelled * costume.frames_per_tile) % frames
        else:
            # The ID shifts the phase, so that a crowd does not breathe in step.
            beat = int(tick * ANIM_SPEED_UNITS / costume.look.anim_speed) + self.identity.entity_id
            clip, frame = _IDLE, beat % costume.frames[_IDLE]

        fields = (
            self.identity,
            x,
            y,
            z,
            origin,
            destination,
            self.committed_tile,
            costume.look,
            costume.motion_flags,
            facing,
            clip,
            frame,
            round(leg.light + leg.brightening * progress) if leg.brightening else leg.light,
        )
        return tuple.__new__(Actor, fields)  # its own constructor takes three times as long

    def _begins_step(self, pose: Pose) -> bool:
        if pose.rested >= _SETTLE_TICKS or pose.destination == self._stepped_to:
            return False
        self._stepped_to = pose.destination
        began_at = pose.travelled - math.dist(pose.origin[:2], pose[:2])
        if abs(began_at - self._stepped_at) < _SAME_STEP_TILES:
            return False
        self._stepped_at = began_at
        return True

    def _acted(self, action: _Action, tick: float) -> int | None:
        """The frame of an action's clip, while it runs."""
        frame = int((tick - action.start) / action.ticks_per_frame)
        return frame if 0 <= frame < self._costume.frames.get(action.clip, 0) else None

    def _survey(self, origin: Transform, destination: Transform, scenery: Scenery) -> _Leg:
        heading = direction_of(destination.x - origin.x, destination.y - origin.y)
        look, cells = self._costume.look, scenery.cells
        dx, dy = (0, 0) if look.parts & 1 else next(look.part_offsets())
        here = cells.get(Tile(origin.x + dx, origin.y + dy, origin.depth))
        there = cells.get(Tile(destination.x + dx, destination.y + dy, destination.depth))
        if here and there:
            light, brightening = here.light, there.light - here.light
        else:
            light, brightening = known.light if (known := here or there) else self._light, 0
        return _Leg(origin, destination, scenery.revision, heading, light, brightening)
