"""From solids to pixels: one parallel ray a pixel, light rounded to a ramp, and an outline.

A lens is a matrix from a model to the camera's space, which is in pixels: right, down, and
towards the viewer. Figures are modelled in true proportion, facing +x. Scenery is modelled on the
map's axes, where a tile is 16 units square about the origin and z is in pixels.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from art.noise import Floats
from art.palette import CLEAR, INK, Pixels, Ramp, shade
from art.solids import Form, Model, Solid, rotation

Mask = NDArray[np.bool_]

# Looking down by this much makes a square tile twice as wide as it is high.
ISOMETRIC_DEGREES = 30
# A surface this far behind its neighbour gets a darker pixel, which parts an arm from a chest.
CREASE_PX = 3.0
# A dot shows through this much of a surface, which keeps the near eye visible in profile.
DOT_DEPTH_PX = 2.0
# Towards the sun on the map's axes. Shadows fall to screen right, where little hides them.
SUN = np.array([-0.42, 0.36, 1.0])


def lens(yaw: float, pitch: float = ISOMETRIC_DEGREES) -> Floats:
    """Shows a model turned clockwise from screen right, seen from `pitch` degrees above."""
    sin, cos = math.sin(math.radians(pitch)), math.cos(math.radians(pitch))
    tilt: Floats = np.array([[1, 0, 0], [0, sin, -cos], [0, cos, sin]])
    return tilt @ rotation("z", yaw)


MAP_LENS = lens(45) @ np.diag([2**0.5, 2**0.5, 2 / 3**0.5])
# Gives a block's top, left and right faces three different shades.
_LIGHT = lens(45) @ np.array([-0.22, 0.55, 0.8])


class Viewport(NamedTuple):
    """A picture's size, and the pixel corner on which the model's origin falls."""

    width: int
    height: int
    origin_x: int
    origin_y: int

    def grid(self) -> tuple[Floats, Floats]:
        """The centre of each pixel, right and down from the origin."""
        y, x = np.indices((self.height, self.width)) + 0.5
        return x - self.origin_x, y - self.origin_y


def _pierce(solid: Solid, starts: Floats, towards: Floats) -> tuple[Floats, Floats]:
    """How far along `towards` each line leaves a solid (-inf if it misses), and the normal there.

    Points, directions and normals are in the solid's own unit space.
    """
    count = starts.shape[1]
    enters, leaves = np.full(count, -np.inf), np.full(count, np.inf)
    normals = np.zeros((3, count))
    if solid.form is not Form.FLAT:
        curved = np.array([1, 1, solid.form is Form.BALL])
        a, b = curved @ towards**2 + 1e-12, (curved * towards) @ starts
        square = b * b - a * (curved @ starts**2 - 1)
        root = np.sqrt(np.abs(square))
        enters, leaves = np.where(square < 0, np.inf, (-b - root) / a), (root - b) / a
        normals = (starts + towards[:, None] * leaves) * curved[:, None]
    for plane in solid.planes:
        normal = np.array(plane[:3])
        rate = float(normal @ towards) or 1e-12
        crossing = (plane[3] - normal @ starts) / rate
        if rate > 0:
            normals[:, crossing < leaves] = normal[:, None]
            leaves = np.minimum(leaves, crossing)
        else:
            enters = np.maximum(enters, crossing)
    return np.where(enters < leaves, leaves, -np.inf), normals


def shaded(model: Model, points: Floats, margin: float = 0) -> Mask:
    """Which points, shaped (3, n), have some of a model between them and the sun."""
    hidden = np.zeros(points.shape[1], dtype=np.bool_)
    for solid in model:
        if solid.form is not Form.DOT and not solid.glows:
            inverse = np.linalg.inv(solid.axes)
            starts = inverse @ (points - solid.centre[:, None])
            hidden |= _pierce(solid, starts, inverse @ SUN)[0] > margin
    return hidden


def _beside(values: NDArray[np.generic]) -> list[NDArray[np.generic]]:
    padded = np.pad(values, 1, mode="edge")
    return [padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]]


class Exposure:
    """What each pixel's ray met first."""

    def __init__(self, model: Model, view: Floats, frame: Viewport) -> None:
        self._model, self._view, self._frame = model, view, frame
        self._unview = np.linalg.inv(view)
        self._x, self._y = frame.grid()
        self._nearness = np.full(self._x.shape, -np.inf)
        self._ramps = np.zeros(self._x.shape, dtype=np.int64)
        self._levels = np.zeros(self._x.shape)
        self._sunlight = np.zeros(self._x.shape)
        self._glows = np.zeros(self._x.shape, dtype=np.bool_)
        for solid in model:
            if solid.form is not Form.DOT:
                self._cast(solid)
        self.covered: Mask = np.isfinite(self._nearness)

    def _cast(self, solid: Solid) -> None:
        axes, centre = self._view @ solid.axes, self._view @ solid.centre
        reach = np.abs(axes[:2]).sum(axis=1) * 1.2 + 1  # a cone's corners pass its unit box
        middle = centre[:2] + self._frame[2:]
        left, top = np.maximum(middle - reach, 0).astype(int)
        right, bottom = np.maximum(middle + reach + 1, 0).astype(int)
        window = np.s_[top:bottom, left:right]
        x, y = self._x[window], self._y[window]
        inverse = np.linalg.inv(axes).astype(np.float64)
        # The nudge keeps rays off the exact edges of blocks, where rounding would decide.
        rays = np.stack([x.ravel() + 0.013, y.ravel() + 0.003, np.zeros(x.size)])
        rays[2], normals = _pierce(solid, inverse @ (rays - centre[:, None]), inverse[:, 2])
        won = rays[2] > self._nearness[window].ravel() + 1e-6
        if not won.any():
            return
        normals = inverse.T @ normals[:, won]
        normals /= np.linalg.norm(normals, axis=0)
        levels = 1.6 + 3 * normals[2] ** 2 if solid.glows else 2.25 + 2 * (_LIGHT @ normals)
        where = won.reshape(x.shape)
        if isinstance(solid.paint, Ramp):
            self._ramps[window][where] = solid.paint
        else:
            facing = self._view.T @ normals
            facing /= np.linalg.norm(facing, axis=0)
            ramps, shifts = solid.paint(self._unview @ rays[:, won], facing)
            self._ramps[window][where] = ramps
            levels = levels + np.asarray(shifts)
        self._nearness[window][where] = rays[2, won]
        self._levels[window][where] = levels + solid.shift
        self._sunlight[window][where] = 0 if solid.glows else _LIGHT @ normals
        self._glows[window][where] = solid.glows

    def points(self) -> Floats:
        """The point of the model at each covered pixel, shaped (3, n)."""
        seen = np.stack([self._x, self._y, self._nearness])[:, self.covered]
        return np.asarray(self._unview @ seen)

    def add_sun_shadows(self) -> None:
        """Darken scenery where it shades itself."""
        hidden = shaded(self._model, self.points(), margin=2.5)
        self._levels[self.covered] -= hidden * np.clip(2 * self._sunlight[self.covered], 0, 1.1)

    def develop(self, *, outline: bool = True, inked: bool = False) -> Pixels:
        """The picture. An outline takes its neighbour's darkest shade, or ink if `inked`."""
        creased = np.max(_beside(self._nearness), axis=0) > self._nearness + CREASE_PX
        levels = np.maximum(self._levels - 0.9 * (creased & ~self._glows), 0.6)
        pixels = np.where(self.covered, shade(self._ramps, levels), CLEAR).astype(np.uint8)
        if outline:
            edges = np.where(
                self.covered & ~self._glows, INK if inked else shade(self._ramps, 0), 0
            )
            pixels = np.where(self.covered, pixels, np.max(_beside(edges), axis=0)).astype(np.uint8)
        for solid in self._model:
            if solid.form is Form.DOT and isinstance(solid.paint, Ramp):
                x, y, nearness = self._view @ solid.centre
                at = (int(y + self._frame.origin_y + 1e-6), int(x + self._frame.origin_x + 1e-6))
                if nearness > self._nearness[at] - DOT_DEPTH_PX:
                    pixels[at] = shade(solid.paint, solid.shift)
        return pixels
