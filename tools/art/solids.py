"""The modelling kit. A model is a list of convex solids.

Each solid is a unit ball, rod or block, cut by planes and placed by an affine transform, so one
intersection routine serves them all. z is up.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np
from numpy.typing import ArrayLike

from art.noise import Floats
from art.palette import Ramp

Point = Sequence[float] | Floats
Plane = tuple[float, float, float, float]  # keeps the points where ax + by + cz <= d
# From points and their normals, both shaped (3, n), to ramps and shifts along them.
Texture = Callable[[Floats, Floats], tuple[ArrayLike, ArrayLike]]
Paint = Ramp | Texture

_ENDS: tuple[Plane, ...] = ((0, 0, 1, 1), (0, 0, -1, 1))
_SIDES: tuple[Plane, ...] = ((1, 0, 0, 1), (-1, 0, 0, 1), (0, 1, 0, 1), (0, -1, 0, 1))


class Form(Enum):
    """The curved part of a solid's surface."""

    BALL = 0
    ROD = 1
    FLAT = 2
    DOT = 3  # exactly one pixel, for details that a ray could miss


@dataclass(frozen=True, eq=False)
class Solid:
    """A unit shape, which `axes` and `centre` carry into the model."""

    form: Form
    centre: Floats
    axes: Floats
    paint: Paint
    planes: tuple[Plane, ...] = ()
    shift: float = 0  # shades lighter than the light alone would make it
    glows: bool = False  # brightest where it faces the viewer; has no outline or shadow

    def cut(self, normal: Point, through: Point) -> "Solid":
        """Without the part that lies beyond a plane of the model."""
        a, b, c = np.asarray(normal) @ self.axes
        plane = (a, b, c, float(np.dot(normal, np.asarray(through) - self.centre)))
        return replace(self, planes=(*self.planes, plane))

    def toned(self, shift: float) -> "Solid":
        """Lighter, or darker for a negative shift."""
        return replace(self, shift=shift)

    def glowing(self, shift: float = 0) -> "Solid":
        """Lit from within."""
        return replace(self, glows=True, shift=shift)


Model = list[Solid]


def _vector(point: Point) -> Floats:
    return np.asarray(point, dtype=np.float64)


def ball(centre: Point, radii: float | Point, paint: Paint) -> Solid:
    """An ellipsoid."""
    return Solid(Form.BALL, _vector(centre), np.eye(3) * radii, paint)


def box(low: Point, high: Point, paint: Paint) -> Solid:
    """A block between two corners."""
    half = (_vector(high) - _vector(low)) / 2
    return Solid(Form.FLAT, _vector(low) + half, np.diag(half), paint, _ENDS + _SIDES)


def dot(centre: Point, paint: Ramp, level: float) -> Solid:
    """One pixel of a fixed shade."""
    return Solid(Form.DOT, _vector(centre), np.eye(3), paint, shift=level)


def _spanning(start: Point, end: Point, radius: float) -> tuple[Floats, Floats]:
    half = (_vector(end) - _vector(start)) / 2
    x, y, z = half / np.linalg.norm(half)
    flat = math.hypot(x, y)
    c, s = (x / flat, y / flat) if flat else (1, 0)
    across = np.array([[c * z, s * z, -flat], [-s, c, 0]]) * radius
    return _vector(start) + half, np.vstack([across, half]).T


def rod(start: Point, end: Point, radius: float, paint: Paint) -> Solid:
    """A cylinder."""
    return Solid(Form.ROD, *_spanning(start, end, radius), paint, _ENDS)


def cone(
    base: Point, tip: Point, radius: float, paint: Paint, sides: int = 8, taper: float = 0
) -> Solid:
    """A pyramid, whose tip keeps `taper` of the base's radius."""
    turns = [math.tau * side / sides for side in range(sides)]
    faces = tuple((math.cos(t), math.sin(t), (1 - taper) / 2, (1 + taper) / 2) for t in turns)
    return Solid(Form.FLAT, *_spanning(base, tip, radius), paint, _ENDS + faces)


def limb(start: Point, end: Point, radius: float, paint: Paint) -> Model:
    """A cylinder with round ends."""
    return [rod(start, end, radius, paint), ball(start, radius, paint), ball(end, radius, paint)]


def rotation(axis: str, degrees: float) -> Floats:
    """About "z", +x turns to +y. About "y", the top leans to +x. About "x", +y rises."""
    i, j = {"x": (1, 2), "y": (2, 0), "z": (0, 1)}[axis]
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    matrix = np.eye(3)
    matrix[[i, i, j, j], [i, j, i, j]] = cos, -sin, sin, cos
    return matrix


def _mapped(model: Iterable[Solid], matrix: Floats, offset: Floats) -> Model:
    return [replace(s, centre=matrix @ s.centre + offset, axes=matrix @ s.axes) for s in model]


def moved(model: Iterable[Solid], by: Point) -> Model:
    """A model elsewhere."""
    return _mapped(model, np.eye(3), _vector(by))


def scaled(model: Iterable[Solid], by: float | Point) -> Model:
    """A model stretched from its origin."""
    return _mapped(model, np.eye(3) * by, np.zeros(3))


def turned(model: Iterable[Solid], axis: str, degrees: float, about: Point = (0, 0, 0)) -> Model:
    """A model under a `rotation`."""
    matrix = rotation(axis, degrees)
    return _mapped(model, matrix, _vector(about) - matrix @ _vector(about))
