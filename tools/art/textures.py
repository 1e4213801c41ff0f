"""Surfaces for scenery. Those of blocks repeat every tile and storey, so that blocks join."""

import numpy as np
from numpy.typing import ArrayLike

from art.noise import Floats, billow, speckle
from art.palette import Ramp
from art.solids import Texture

Painted = tuple[ArrayLike, ArrayLike]


def along(points: Floats, normals: Floats) -> Floats:
    """The distance along an upright face, from the tile's edge."""
    faces_south = np.abs(normals[1]) > np.abs(normals[0])
    return np.asarray(np.where(faces_south, points[0], points[1]) + 8)


def courses(across: Floats, up: Floats, width: float, height: float, seed: int = 0) -> Floats:
    """Shifts for stones in a running bond: dark joints, and a tone for each stone."""
    row = np.floor(up / height)
    across = across + row % 2 * width / 2
    tone = speckle(across % 16 / width, row, seed)
    joint = (up % height < 1) | (across % width < 1)
    return np.where(joint, -1.0, 1.0 * (tone > 0.8) - 0.7 * (tone < 0.2))


def masonry(seed: int = 0, ivy: float = 0, cap: float = 0) -> Texture:
    """Dressed stone, with ivy up to about `ivy` pixels and its top shifted by `cap` shades."""

    def paint(points: Floats, normals: Floats) -> Painted:
        across, z, top = along(points, normals), points[2], normals[2] > 0.9
        shifts = np.where(top, cap, courses(across, z, 8, 16 / 3, seed))
        reach = ivy * (1.5 * billow(across / 3, z / 4, seed) - ((across - 8) / 9) ** 2)
        leafy = (z < reach) & ~top
        leaves = 1.8 * speckle(across / 2, z / 2) - 0.9
        return np.where(leafy, Ramp.LEAF, Ramp.STONE), np.where(leafy, leaves, shifts)

    return paint


def boards(ramp: Ramp, width: float = 4) -> Texture:
    """Upright planks."""

    def paint(points: Floats, normals: Floats) -> Painted:
        across = np.where(normals[2] > 0.9, points[1] + 8, along(points, normals))
        return ramp, -1.0 * (across % width < 1)

    return paint


def mottled(ramp: Ramp, grain: float = 2.5, strength: float = 1.2) -> Texture:
    """Flecks, for leaves and rough stone."""

    def paint(points: Floats, _: Floats) -> Painted:
        x, y, z = points / grain
        return ramp, strength * (speckle(x - y, (x + y) / 2 - z) - 0.5)

    return paint


def striped(first: Ramp, second: Ramp, axis: int) -> Texture:
    """Awning cloth."""
    return lambda points, _: (np.where(points[axis] % 8 < 4, first, second), 0)


def shingles(ramp: Ramp) -> Texture:
    """Rows of roof tiles with scalloped edges, weathered in patches."""

    def paint(points: Floats, normals: Floats) -> Painted:
        row, up = np.divmod(points[2] / 4, 1)
        column, across = np.divmod(along(points, normals) / 6 + row / 2, 1)
        edge = up < 0.16 + 1.3 * (across - 0.5) ** 2
        tone = 0.9 * speckle(column, row) + 1.1 * billow(column / 3, row / 2, 5)
        return ramp, np.where(edge, -1.9, np.minimum(tone - 1.65, -0.2))

    return paint


def half_timbered(brace: int) -> Texture:
    """Plaster and beams on a stone footing. A brace leans one way for 1, and the other for -1."""

    def paint(points: Floats, normals: Floats) -> Painted:
        across, z, top = along(points, normals), points[2], normals[2] > 0.9
        beam = (np.abs(across - 8) > 7) | (z > 29) | (z < 9)
        if brace:
            beam |= np.abs((across - 8) * brace - (z - 19) * 0.7) < 1.2
        ramps = np.select([top, z < 7, beam], [Ramp.TIMBER, Ramp.STONE, Ramp.TIMBER], Ramp.PLASTER)
        footing = courses(across, z, 8, 4)
        return ramps, np.select([top, z < 7, z > 25], [-1.5, footing, -0.7], 0.35)

    return paint


def gable(points: Floats, normals: Floats) -> Painted:
    """The framed end of a roof."""
    across, z = along(points, normals), points[2]
    beam = ((across + 1) % 16 < 2) | (z % 16 < 2)
    return np.where(beam, Ramp.TIMBER, Ramp.PLASTER), 0.4


def strata(points: Floats, normals: Floats) -> Painted:
    """A cliff of earth and rock under a lip of turf."""
    across, z = along(points, normals), points[2]
    ragged = z + 3 * billow(across / 2, 0, 1, period=8)
    band = z + 7 * billow(across / 4, z / 6, 2, period=4)
    ramps = np.select([ragged > -1.5, band > -7], [Ramp.GRASS, Ramp.DIRT], Ramp.ROCK)
    return ramps, -0.3 + z / 22 - 0.8 * (band % 5 < 1.2)
