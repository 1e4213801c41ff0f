"""One step, stretched over time."""

import math
from numbers import Real
from typing import NamedTuple


class Transform(NamedTuple):
    """Where the server says that an entity stands."""

    x: int
    y: int
    depth: int = 0
    height: float = 0.0  # above its depth's floor, as a fraction of the way to the next
    sub_layer: int = 0  # orders entities that share a foot point
    map: int = 0


class Pose(NamedTuple):
    """Where to draw an entity on one frame, in tiles. `z` is depth plus height."""

    x: float
    y: float
    z: float
    origin: Transform  # the tile that it is leaving
    destination: Transform  # the tile that it is making for, or standing on
    progress: float  # from 0 at the origin to 1 at the destination
    travelled: float  # tiles covered since it appeared: run a walk cycle by this
    started: float  # the render time at which this step began
    rested: float  # ticks since the step ended; 0 while it moves


class Glide(NamedTuple):
    """Constant speed between two tiles, over a span of render time."""

    origin: Transform
    destination: Transform
    start: float
    end: float
    travelled_before: float = 0.0

    @classmethod
    def at_rest(cls, transform: Transform, travelled: float = 0.0) -> "Glide":
        """A glide that ended long ago."""
        return cls(transform, transform, -math.inf, -math.inf, travelled)

    def pose_at(self, time: float) -> Pose:
        """The pose at a render time. It never lies outside the step."""
        a, b, start, end, before = self
        dx, dy = b.x - a.x, b.y - a.y
        length = math.hypot(dx, dy)
        z = b.depth + b.height
        if time >= end:
            return Pose(float(b.x), float(b.y), z, a, b, 1.0, before + length, start, time - end)
        t = (time - start) / (end - start) if time > start else 0.0
        z -= (z - a.depth - a.height) * (1 - t)
        return Pose(a.x + dx * t, a.y + dy * t, z, a, b, t, before + length * t, start, 0.0)


def is_finite(value: object) -> bool:
    """Whether a caller's value is a number that time and place can be counted in."""
    return isinstance(value, Real) and math.isfinite(value)
