"""One step, stretched over time."""

import math
from dataclasses import dataclass, field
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


@dataclass(slots=True)
class Glide:
    """Constant speed between two tiles, over a span of render time."""

    origin: Transform
    destination: Transform
    start: float
    end: float
    travelled_before: float = 0.0
    # Worked out once, since every frame needs them.
    length: float = field(init=False)
    _line: tuple[float, ...] = field(init=False)

    def __post_init__(self) -> None:
        a, b = self.origin, self.destination
        z = b.depth + b.height
        x, y = float(a.x), float(a.y)  # Python is quickest when both sides of a sum are floats
        self._line = x, y, z, b.x - x, b.y - y, z - a.depth - a.height
        self.length = math.hypot(b.x - a.x, b.y - a.y)

    @classmethod
    def at_rest(cls, transform: Transform, travelled: float = 0.0) -> "Glide":
        """A glide that ended long ago."""
        return cls(transform, transform, -math.inf, -math.inf, travelled)

    def pose_at(self, time: float) -> Pose:
        """The pose at a render time. It never lies outside the step."""
        (x, y, z, dx, dy, rise), start, end = self._line, self.start, self.end
        if time >= end:
            t, rested = 1.0, time - end
            x, y = float(self.destination.x), float(self.destination.y)
        else:
            t, rested = (time - start) / (end - start) if time > start else 0.0, 0.0
            x, y, z = x + dx * t, y + dy * t, z - rise * (1 - t)
        travelled = self.travelled_before + self.length * t
        fields = x, y, z, self.origin, self.destination, t, travelled, start, rested
        return tuple.__new__(Pose, fields)  # its own constructor takes three times as long


def is_finite(value: object) -> bool:
    """Whether a caller's value is a number that time and place can be counted in."""
    return isinstance(value, Real) and math.isfinite(value)
