"""How one entity looks at the render time: its facing, clip, frame and light.

Each is a function of the render time or of the distance travelled, and nothing counts frames, so
the frame rate changes none of them.
"""

import math
from typing import NamedTuple

from tileglide_client.motion import Pose, Transform
from tileglide_client.presentation.flight import FlightLine
from tileglide_client.presentation.frame import Actor, Identity
from tileglide_client.presentation.scenery import Scenery
from tileglide_client.replica import Entity
from tileglide_protocol.grid import Direction, direction_of
from tileglide_protocol.look import ANIM_SPEED_UNITS, DEFAULT_LOOK
from tileglide_protocol.manifest import ClipKind, Manifest

# The last walk frame lingers this many ticks, so that a late step does not flash the idle clip.
_SETTLE_TICKS = 0.5
# The clip of a pose, such as a fall, takes this long. Then its last frame stays.
_POSE_TICKS = 3
# A predicted step may be aimed anew just after it begins. Within this distance it is the same step.
_SAME_STEP_TILES = 0.5

# An enum's members are slow to look up.
_IDLE, _WALK, _FALLEN = ClipKind.IDLE, ClipKind.WALK, ClipKind.FALLEN
_new_tuple = tuple.__new__


class _OneShotClip(NamedTuple):
    clip: ClipKind
    facing: Direction
    start: float
    ticks_per_frame: float


class Puppet:
    """The drawn side of one entity. Its methods are called as the render time reaches them.

    `actor` runs for every entity on every frame, so all that it needs is at hand in one object.
    """

    def __init__(self, entity: Entity, manifest: Manifest, light: int) -> None:
        self.identity = Identity(entity.entity_id, entity.generation)
        self.committed_tile = entity.tile
        self.committed_look = DEFAULT_LOOK
        self.flight: FlightLine | None = None
        self._manifest = manifest
        self._action: _OneShotClip | None = None
        self._facing, self._faced_at = entity.facing, -math.inf
        self._pose, self._posed_at = _IDLE, -math.inf
        # The step that was last drawn, and the scenery's revision when its light was looked up.
        self._origin: Transform | None = None
        self._destination: Transform | None = None
        self._revision = -1
        self._heading: Direction | None = None
        self._light, self._brightening = light, 0  # at its origin, and from there to its end
        self._stepped_at = -math.inf  # in tiles travelled
        self._stepped_to: Transform | None = None
        self.dress(entity, -math.inf)

    def dress(self, entity: Entity, tick: float) -> None:
        """Takes on an entity's traits and flags."""
        if entity.look.pose is not self._pose:
            self._pose, self._posed_at = entity.look.pose, tick
        figure = self._manifest.figures[entity.look.figure]
        self._look, self._motion_flags = entity.look, entity.motion_flags
        self._frames = {clip.kind: clip.frames for clip in figure.clips}
        self._walk_frames, self._frames_per_tile = self._frames.get(_WALK), figure.frames_per_tile
        self._revision = -1

    def turn(self, facing: Direction, tick: float) -> None:
        """Faces another way, until a later step starts."""
        self._facing, self._faced_at = facing, tick

    def act(self, clip: ClipKind, facing: Direction, anim_speed: int, tick: float) -> None:
        """Starts an action clip, which wins over walking until it ends."""
        self._action = _OneShotClip(clip, facing, tick, anim_speed / ANIM_SPEED_UNITS)
        self.turn(facing, tick)

    def actor(
        self, pose: Pose, tick: float, scenery: Scenery, stepping: list[Identity] | None = None
    ) -> Actor:
        """What to draw. If a step begins with this pose, the identity is added to `stepping`."""
        x, y, z, origin, destination, progress, travelled, started, rested = pose
        if (
            destination is not self._destination
            or origin is not self._origin
            or scenery.revision != self._revision
        ):
            self._note_step(origin, destination, scenery)
            if stepping is not None and self._heading is not None and self._begins_step(pose):
                stepping.append(self.identity)
        facing = self._heading
        if facing is None or started < self._faced_at:
            facing = self._facing
        if self.flight is not None:
            x, y, heading = self.flight.straighten(pose)
            facing = facing if heading is None else heading

        if self._pose is _FALLEN:
            clip, frame = _FALLEN, self._posed(tick)
        elif self._action is not None and (acted := self._acted(self._action, tick)) is not None:
            clip, frame, facing = self._action.clip, acted, self._action.facing
        elif rested < _SETTLE_TICKS and self._walk_frames:
            clip, frame = _WALK, int(travelled * self._frames_per_tile) % self._walk_frames
        elif self._pose is not _IDLE and self._pose in self._frames:
            clip, frame = self._pose, self._posed(tick)
        else:
            # The ID shifts the phase, so that a crowd does not breathe in step.
            beat = int(tick * ANIM_SPEED_UNITS / self._look.anim_speed) + self.identity[0]
            clip, frame = _IDLE, beat % self._frames[_IDLE]

        fields = (
            self.identity,
            x,
            y,
            z,
            origin,
            destination,
            self.committed_tile,
            self._look,
            self._motion_flags,
            facing,
            clip,
            frame,
            self._light + round(self._brightening * progress) if self._brightening else self._light,
        )
        return _new_tuple(Actor, fields)  # its own constructor takes three times as long

    def _begins_step(self, pose: Pose) -> bool:
        if pose.rested >= _SETTLE_TICKS or pose.destination == self._stepped_to:
            return False
        self._stepped_to = pose.destination
        began_at = pose.travelled - math.dist(pose.origin[:2], pose[:2])
        if abs(began_at - self._stepped_at) < _SAME_STEP_TILES:
            return False
        self._stepped_at = began_at
        return True

    def _posed(self, tick: float) -> int:
        """The frame of the pose's clip."""
        count = self._frames.get(self._pose, 1)
        return int(max(0, min((tick - self._posed_at) / _POSE_TICKS * count, count - 1)))

    def _acted(self, action: _OneShotClip, tick: float) -> int | None:
        """The frame of an action's clip, while it runs."""
        frame = int((tick - action.start) / action.ticks_per_frame)
        return frame if 0 <= frame < self._frames.get(action.clip, 0) else None

    def _note_step(self, origin: Transform, destination: Transform, scenery: Scenery) -> None:
        self._origin, self._destination, self._revision = origin, destination, scenery.revision
        self._heading = direction_of(destination.x - origin.x, destination.y - origin.y)
        dx, dy = (0, 0) if self._look.parts & 1 else next(self._look.part_offsets())
        here = scenery.cell_at(origin.x + dx, origin.y + dy, origin.depth)
        there = scenery.cell_at(destination.x + dx, destination.y + dy, destination.depth)
        self._brightening = there.light - here.light if here and there else 0
        if known := here or there:  # if not, the light that it came with stands in
            self._light = known.light
