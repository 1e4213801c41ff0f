"""Ground tiles, each drawn from the kinds of soil at its four corners.

At every pixel the kinds compete with their bilinear weights, roughened by noise that repeats every
two tiles. Neighbours share corners and noise, so borders wander freely and still join.
"""

from enum import IntEnum
from functools import cache

import numpy as np
from numpy.typing import NDArray

from art.noise import Floats, billow, chance, speckle
from art.palette import CLEAR, Pixels, Ramp, shade
from art.pieces import ANIMATION_FRAMES, DIAMOND, Piece
from art.textures import courses

VARIANTS = 6
RIPPLE_MS = 375

_X, _Y = DIAMOND.grid()
# Each pixel's place in the tile, from 0 to 1 on the map's axes. No pixel centre lies on an edge,
# so neighbouring diamonds leave no gap and never overlap.
_U, _V = _Y / 16 + _X / 32 + 0.5, _Y / 16 - _X / 32 + 0.5
INSIDE = (np.abs(_U - 0.5) < 0.5) & (np.abs(_V - 0.5) < 0.5)


class Soil(IntEnum):
    """What covers the ground."""

    GRASS = 0
    LUSH = 1
    DIRT = 2
    COBBLE = 3
    WATER = 4
    DEEP = 5
    CAVE = 6
    MOSS = 7
    PLANKS = 8
    FLAGS = 9
    GRAVEL = 10


Corners = tuple[int, ...]  # north-west, north-east, south-west, south-east
_WET = (Soil.WATER, Soil.DEEP)
_TURF = (Soil.GRASS, Soil.LUSH)
_LOOSE = {Soil.DIRT: (Ramp.DIRT, 3), Soil.CAVE: (Ramp.COBBLE, 2), Soil.MOSS: (Ramp.PINE, 3)}


def _winners(corners: Corners, u: Floats, v: Floats, x: int, y: int) -> NDArray[np.intp]:
    weights = np.zeros((len(Soil), *u.shape))
    shares = ((1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v)
    for soil, share in zip(corners, shares, strict=True):
        rough = 0.5 * billow((x + u) * 2, (y + v) * 2, soil, 4)
        rough += (0.55 if soil in _TURF else 0.1) * billow((x + u) * 7, (y + v) * 7, soil, 14)
        weights[soil] += share * (rough + (0.4 if soil in _TURF else 0.6))
    return np.asarray(weights.argmax(axis=0))


def _cobbles(ramp: Ramp, u: Floats, v: Floats) -> Pixels:
    """Rounded stones: the cells of jittered points, three to a tile's side."""
    steps = np.array([(i, j) for i in (-1, 0, 1) for j in (-1, 0, 1)])[:, :, None, None]
    i, j = np.floor(u * 3) + steps[:, 0], np.floor(v * 3) + steps[:, 1]
    du = i + 0.2 + 0.6 * speckle(i % 6, j % 6, 1) - u * 3
    dv = j + 0.2 + 0.6 * speckle(i % 6, j % 6, 2) - v * 3
    distances = np.hypot(du, dv)
    nearest, second = np.sort(distances, axis=0)[:2]
    own = distances.argmin(axis=0)[None]
    tone = np.take_along_axis(speckle(i % 6, j % 6, 3), own, 0)[0]
    lit = np.take_along_axis(du + dv / 2, own, 0)[0] > 0.3
    return shade(ramp, np.where(second - nearest < 0.15, 2, 3 + ((tone > 0.7) | lit)))


def _marks(seed: int, density: float) -> NDArray[np.bool_]:
    return (speckle(_X, _Y, seed) < density) & (np.abs(_X) / 2 + np.abs(_Y) < 6.6)


def _turf(level: int, seed: int) -> Pixels:
    roots = _marks(seed, 0.003 * (1 + seed))
    blades = np.roll(roots, (-1, -1), (0, 1)) | np.roll(roots, (-1, 1), (0, 1)) | roots
    tips = _marks(seed + 50, 0.016)
    tips |= np.roll(tips, -1, 0)
    return shade(Ramp.GRASS, np.select([blades, tips], [level - 1, level + 1], level))


def _grit(ramp: Ramp, level: int, u: Floats, v: Floats, seed: int) -> Pixels:
    pebbles = _marks(seed + 70, 0.014)
    pebbles |= np.roll(pebbles, 1, 1)
    worn = billow(u * 5, v * 5, 9, 10) + 0.3 * speckle(_X, _Y, seed) > 1
    shifts = np.select([pebbles, np.roll(pebbles, 1, 0), worn], [1, -1, 1], 0)
    return shade(ramp, level + shifts)


def _ripples(level: int, u: Floats, v: Floats, phase: float) -> Pixels:
    swell = (billow(u * 2, v * 2, 4, 4) * 1.2 + (u + v) * 1.5 - phase) % 1
    crest = (swell < 0.17) & (billow(u * 3, v * 3, 6, 6) > 0.55)
    return shade(Ramp.WATER, level + crest)


def _surface(soil: Soil, u: Floats, v: Floats, seed: int, phase: float) -> Pixels:
    match soil:
        case Soil.GRASS | Soil.LUSH:
            return _turf(3 if soil is Soil.GRASS else 2, seed)
        case Soil.WATER | Soil.DEEP:
            return _ripples(3 if soil is Soil.WATER else 2, u, v, phase)
        case Soil.COBBLE | Soil.GRAVEL:
            return _cobbles(Ramp.COBBLE, u, v) - (soil is Soil.GRAVEL)
        case Soil.PLANKS:
            return shade(Ramp.WOOD, 3 + courses(u * 16, v * 16, 32, 4, seed))
        case Soil.FLAGS:
            return shade(Ramp.STONE, 3.4 + 0.95 * courses(u * 16, v * 16, 8, 8, seed))
        case _:
            return _grit(*_LOOSE[soil], u, v, seed)


def _picture(corners: Corners, x: int, y: int, seed: int, phase: float) -> Pixels:
    # What lies at each pixel, and one, two and three pixels up the screen from it.
    here, *above = (_winners(corners, _U - i / 16, _V - i / 16, x, y) for i in range(4))
    pixels = np.zeros(here.shape, dtype=np.uint8)
    for soil in set(corners):
        pixels = np.where(here == soil, _surface(Soil(soil), x + _U, y + _V, seed, phase), pixels)
    turf, wet = np.isin(here, _TURF), np.isin(here, _WET)
    pixels[~turf & np.isin(above[0], _TURF)] = shade(Ramp.DIRT, 2)
    pixels[turf & ~np.isin(above[0], _TURF)] = shade(Ramp.GRASS, 4)
    pixels[~wet & np.isin(above[0], _WET)] = shade(Ramp.WATER, 4)
    bank = (shade(Ramp.WATER, 1), shade(Ramp.DIRT, 1), shade(Ramp.DIRT, 2))
    for soils, colour in zip(reversed(above), bank, strict=True):
        pixels[wet & ~np.isin(soils, _WET)] = colour
    return np.where(INSIDE, pixels, CLEAR).astype(np.uint8)


@cache
def _tile(corners: Corners, x: int, y: int, seed: int) -> Piece:
    wet = sum(soil in _WET for soil in corners)
    count = ANIMATION_FRAMES if wet > 1 else 1
    frames = np.array([_picture(corners, x, y, seed, i / count) for i in range(count)])
    properties = {"collides": True, "low": True} if wet > 1 else {}
    return Piece(frames, DIAMOND, properties, frame_ms=RIPPLE_MS)


def ground(corners: Corners, x: int, y: int, variant: int = 0) -> Piece:
    """The ground at a place. Only plain turf has variants, which keeps the tileset small."""
    if len(set(corners)) == 1 and corners[0] in _TURF:
        return _tile(corners, 0, 0, variant)
    return _tile(corners, x % 2, y % 2, x % 2 + y % 2 * 2)


def inlay(x: int, y: int, middle: tuple[int, int]) -> Piece:
    """One tile's share of two rings of brick, to lay over cobbles."""
    radius = np.hypot(x - middle[0] + _U - 0.5, y - middle[1] + _V - 0.5)
    from_rings = np.minimum(np.abs(radius - 2.7) - 0.3, np.abs(radius - 1.1) - 0.12)
    bricks = _cobbles(Ramp.BRICK, x % 2 + _U, y % 2 + _V)
    pixels = np.select([from_rings < 0, from_rings < 0.06], [bricks, shade(Ramp.COBBLE, 2)], CLEAR)
    return Piece((pixels * INSIDE).astype(np.uint8)[None], DIAMOND)


@cache
def flowers(petals: Ramp, seed: int) -> Piece:
    """A few blooms, to lay over turf."""
    pixels = np.zeros(INSIDE.shape, dtype=np.uint8)
    for i, (x, y) in enumerate(((7, 6), (14, 2), (21, 6), (14, 9))):
        if i == seed:
            continue
        x, y = x + int(4 * chance(seed, i, petals)), y + int(3 * chance(i, seed, petals))
        pixels[y + 1 : y + 4, x] = pixels[y + 2, x + 1] = shade(Ramp.LEAF, 2)
        pixels[y, x - 1 : x + 2] = pixels[y - 1 : y + 2, x] = shade(petals, 4)
        pixels[y, x] = shade(Ramp.GOLD, 2 if petals is Ramp.GOLD else 4)
    return Piece(pixels[None], DIAMOND)
