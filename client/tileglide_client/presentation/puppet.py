"""How one entity looks at the render time: its facing, clip, frame and light.

Each is a function of the render time or of the distance travelled, and nothing counts frames, so
the frame rate changes none of them.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from tileglide_client.motion import Pose, Transform
from tileglide_client.presentation.frame import Actor, Identity
from tileglide_client.presentation.scenery import Scenery
from tileglide_client.replica import Entity, Look
from tileglide_protocol.grid import Direction, Tile, direction_of
from tileglide_protocol.manifest import ClipKind, Figure, Manifest
from tileglide_protocol.records import ANIM_SPEED_UNITS, Act, Status

# The last walk frame lingers this many ticks, so that a late step does not flash the idle clip.
_SETTLE_TICKS = 0.5
# A fall takes this long, and then its last frame stays.
_FALL_TICKS = 3

_FALLEN = int(Status.FALLEN)


class _Action(NamedTuple):
    clip: ClipKind
    facing: Direction
    start: float
    ticks_per_frame: float


@dataclass(slots=True)
class _Costume:
    look: Look
    motion_flags: int
    figure: Figure
    frames: dict[ClipKind, int]


class Puppet:
    """The drawn side of one entity. Its methods are called as the render time reaches them."""

    def __init__(self, entity: Entity, manifest: Manifest, light: int) -> None:
        self.identity = Identity(entity.entity_id, entity.generation)
        self.committed_tile = entity.tile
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
        self._costume = _Costume(entity.look, entity.motion_flags, figure, frames)

    def turn(self, facing: Direction, tick: float) -> None:
        """Faces another way, until a later step starts."""
        self._facing, self._faced_at = facing, tick

    def act(self, act: Act, tick: float) -> None:
        """Starts an action clip, which wins over walking until it ends."""
        self._action = _Action(act.clip, act.facing, tick, act.anim_speed / ANIM_SPEED_UNITS)
        self.turn(act.facing, tick)

    def actor(self, pose: Pose, tick: float, scenery: Scenery) -> Actor:
        """What to draw."""
        costume, a, b = self._costume, pose.origin, pose.destination
        clip, frame = self._clip(pose, tick)
        facing = self._facing
        if self._action is not None and clip is self._action.clip:
            facing = self._action.facing
        elif pose.started >= self._faced_at:
            heading = direction_of(b.x - a.x, b.y - a.y)
            facing = facing if heading is None else heading
        return Actor(
            self.identity,
            pose.x,
            pose.y,
            pose.z,
            a,
            b,
            self.committed_tile,
            costume.look,
            costume.motion_flags,
            facing,
            clip,
            frame,
            self._blend_light(pose, scenery),
        )

    def _clip(self, pose: Pose, tick: float) -> tuple[ClipKind, int]:
        costume, action = self._costume, self._action
        frames = costume.frames
        if self._fell_at is not None and ClipKind.FALLEN in frames:
            fallen = (tick - self._fell_at) / _FALL_TICKS * frames[ClipKind.FALLEN]
            return ClipKind.FALLEN, int(max(0, min(fallen, frames[ClipKind.FALLEN] - 1)))
        if action is not None:
            frame = int((tick - action.start) / action.ticks_per_frame)
            if 0 <= frame < frames.get(action.clip, 0):
                return action.clip, frame
        if pose.rested < _SETTLE_TICKS and ClipKind.WALK in frames:
            frame = int(pose.travelled * costume.figure.frames_per_tile)
            return ClipKind.WALK, frame % frames[ClipKind.WALK]
        # The ID shifts the phase, so that a crowd does not breathe in step.
        frame = int(tick * ANIM_SPEED_UNITS / costume.look.anim_speed) + self.identity.entity_id
        return ClipKind.IDLE, frame % frames[ClipKind.IDLE]

    def _blend_light(self, pose: Pose, scenery: Scenery) -> int:
        there = self._light_on(pose.destination, scenery)
        here = self._light_on(pose.origin, scenery) if pose.progress < 1 else there
        if here is None or there is None:
            return here if here is not None else self._light if there is None else there
        return round(here + (there - here) * pose.progress)

    def _light_on(self, head: Transform, scenery: Scenery) -> int | None:
        look = self._costume.look
        dx, dy = (0, 0) if look.parts & 1 else next(look.part_offsets())
        cell = scenery.cells.get(Tile(head.x + dx, head.y + dy, head.depth))
        return None if cell is None else cell.light
