"""Trees, bushes, rocks and crystals. A seed gives another of the same kind."""

import math
from functools import cache

import numpy as np

from art.noise import Floats, billow, chance, speckle
from art.palette import Ramp
from art.pieces import Piece, block, prop
from art.solids import Model, Point, Solid, ball, box, cone, dot, moved, rod, turned
from art.textures import Painted, mottled, strata

GOLDEN_ANGLE = 2.39996


def _spread(index: int, count: int, seed: int) -> Floats:
    """One of `count` directions spread evenly over a sphere, from the top down."""
    z, turn = 1 - 2 * (index + 0.5) / count, index * GOLDEN_ANGLE + seed
    flat = math.sqrt(1 - z * z)
    return np.array([flat * math.cos(turn), flat * math.sin(turn), z])


def _foliage(centre: Point, radius: float, ramp: Ramp, clumps: int, seed: int) -> Model:
    """Clumps on a crown, each toned by where it sits so that the whole reads as one volume."""
    leaves = mottled(ramp, 2, 1.1)
    shape = np.array([1, 1, 1.15]) * radius
    model = [ball(centre, shape, leaves).toned(-1.2)]
    for i in range(clumps):
        out = _spread(i, clumps, seed)
        size = (2.2 + radius / 6) * (0.8 + 0.5 * chance(seed, i))
        at = centre + out * shape * (0.85 + 0.25 * chance(i, seed, 1))
        tone = float(out @ (-0.55, 0.55, 0.8)) - 0.25
        model.append(ball(at, size, leaves).toned(tone))
    return model


@cache
def broadleaf(ramp: Ramp, seed: int) -> Piece:
    """A spreading tree."""
    bark, lift = mottled(Ramp.TIMBER, 2), 5 * chance(seed, 7)
    trunk = [cone((0, 0, 0), (0, 0, 30), 3, bark, taper=0.55).toned(0.9)]
    for i in range(5):
        x, y = math.cos(i * 1.26 + seed), math.sin(i * 1.26 + seed)
        trunk.append(cone((x, y, 3), (6 * x, 6 * y, 0), 2.2, bark).toned(0.6))
    crown = _foliage((0, 0, 34 + lift), 11.5, ramp, 38, seed)
    for i, (out, z) in enumerate(((-7, 28), (7, 31), (4 * chance(seed) - 2, 45))):
        crown += _foliage((out + 1, 1 - out, z + lift * (i + seed) % 5), 6.2, ramp, 14, seed + i)
    return prop(trunk + crown)


@cache
def pine(seed: int) -> Piece:
    """Tiers of drooping boughs."""
    needles, tall = mottled(Ramp.PINE, 1.6, 1), 0.85 + 0.2 * chance(seed, 3)
    model = [rod((0, 0, 0), (0, 0, 16), 2, Ramp.TIMBER)]
    for tier in range(5):
        z, radius = (11 + 10 * tier) * tall, 14.5 - 2.8 * tier
        model.append(cone((0, 0, z), (0, 0, z + 17), radius * 0.8, needles).toned(tier / 7))
        for i in range((11 - tier) * (tier < 4)):
            turn = math.tau * i / (11 - tier) + seed + tier
            x, y = radius * math.cos(turn), radius * math.sin(turn)
            bough = cone((x * 0.4, y * 0.4, z + 5), (x * 1.15, y * 1.15, z - 2), 3.2, needles, 5)
            model.append(bough.toned(tier / 7 + (y - x) / 22))
    return prop(model)


@cache
def bush(seed: int, berries: Ramp | None = None) -> Piece:
    """A shrub that arrows clear."""
    model = _foliage((0, 0, 5), 5.5, Ramp.LEAF, 16, seed)
    if berries is not None:
        model += [
            ball(_spread(i, 26, seed) * 9 + (0, 0, 6), 1.1, berries).toned(1) for i in range(13)
        ]
    return prop(model, low=True)


def _chipped(solid: Solid, radii: Point, seed: int) -> Solid:
    for i in range(16):
        out = _spread(i, 16, seed)
        solid = solid.cut(out / radii, solid.centre + out * radii * (0.72 + chance(seed, i) / 6))
    return solid


def _stone(centre: Point, radii: Point, ramp: Ramp, seed: int) -> Solid:
    rough = _chipped(ball(centre, radii, mottled(ramp, 2.5, 0.5)), radii, seed)
    return rough.cut((0, 0, -1), (0, 0, 0))


@cache
def boulder(seed: int) -> Piece:
    """A rock with a smaller one beside it."""
    large = _stone((-1, 1, 1), (9, 8, 11), Ramp.STONE, seed)
    return prop([large, _stone((7, -3, 1), (4, 4, 4.5), Ramp.STONE, seed + 1)], low=True)


@cache
def menhir(seed: int) -> Piece:
    """A standing stone with a glowing rune."""
    rune = [dot((x, 4.4, z), Ramp.ICE, 4) for x, z in ((1, 9), (1, 10), (1, 11), (2, 12), (0, 12))]
    return prop([_stone((0, 0, 4), (6.5, 5, 22 + 6 * chance(seed)), Ramp.STONE, seed), *rune])


def _bedrock(points: Floats, normals: Floats) -> Painted:
    """Darker towards the top, which torches would not reach, so that walls part from the floor."""
    seams = (points[2] + 5 * billow(points[0] / 5, points[1] / 5, 4)) % 7 < 1
    return Ramp.SLATE, np.where(normals[2] > 0.6, -1.5, 0.7 - points[2] / 36 - 0.8 * seams)


@cache
def crag(seed: int, height_px: int) -> Piece:
    """The wall of a cave: a dark core behind broken columns."""
    model = [box((-8, -8, 0), (8, 8, height_px - 8), _bedrock).toned(-1.2)]
    for i, (x, y) in enumerate(((-4, -4), (5, -4), (-4, 5), (5, 5))):
        top = height_px - 8 * chance(seed, i)
        column = cone((x, y, 0), (x, y, 40), 5.6, _bedrock, 5, 0.72)
        slant = (chance(seed, i, 1) - 0.5, chance(seed, i, 2) - 0.5, 1.5)
        model += turned([column.cut(slant, (x, y, top))], "z", 72 * chance(i, seed), (x, y, 0))
    model.append(_stone((6, 6 - 10 * chance(seed), 1), (5, 5, 6), Ramp.SLATE, seed))
    return block(model, collides=True, opaque=True)


@cache
def stalagmite(seed: int) -> Piece:
    """Three spikes."""
    spikes = ((-2, -1, 4.6, 22), (4, -2, 3, 12), (1, 4, 2.6, 8))
    model = [cone((x, y, 0), (x, y, z), r, Ramp.SLATE, 6, 0.1).toned(0.3) for x, y, r, z in spikes]
    return prop(turned(model, "z", 100 * seed))


def _shard(tip: Point, radius: float, ramp: Ramp) -> Model:
    shoulder = np.asarray(tip) * 0.75
    return [
        cone((0, 0, 0), shoulder, radius * 0.7, ramp, 6, 1.4).toned(0.7),
        cone(shoulder, tip, radius, ramp, 6).toned(1.2),
    ]


@cache
def crystals(ramp: Ramp) -> Piece:
    """A cluster that gives light."""
    tips = ((0, -1, 22), (-5, 6, 13), (7, -4, 14), (6, 5, 8))
    return prop([s for tip in tips for s in _shard(tip, 1.4 + tip[2] / 14, ramp)], light=3)


@cache
def mirror() -> Piece:
    """A looking-glass in a gilt frame, which turns projectiles back. It faces down the screen."""

    def polish(points: Floats, _: Floats) -> Painted:
        return Ramp.ICE, 0.4 + 1.6 * ((points[0] - points[1] + points[2]) % 17 < 3)

    glass = [
        box((-1, -9.5, 6), (1, 9.5, 36), Ramp.GOLD).toned(0.4),
        box((0, -7.5, 8.5), (1.3, 7.5, 33.5), polish),
        ball((0, 0, 37), (1.2, 5, 3.5), Ramp.GOLD).toned(1),
        *(rod((0, y, 0), (0, y, 7), 1.1, Ramp.GOLD) for y in (-6, 6)),
    ]
    model = [cone((0, 0, 0), (0, 0, 3), 8, Ramp.STONE, taper=0.9), *turned(glass, "z", 45)]
    return prop(model, mirror=True, light=3)


@cache
def reeds(seed: int) -> Piece:
    """Bulrushes."""
    model = []
    for i in range(7):
        x, y, z = speckle(seed, i, np.arange(3)) * (9, 9, 8) + (-4.5, -4.5, 7)
        model.append(rod((x * 0.6, y * 0.6, 0), (x, y, z), 0.45, Ramp.LEAF).toned(i % 3 - 0.3))
        model += [ball((x, y, z), (0.8, 0.8, 2.2), Ramp.WOOD).toned(-1)] * (i % 2)
    return block(model)


@cache
def lilies(seed: int) -> Piece:
    """Pads, one of them in flower."""
    pads = [rod((x, y, 0), (x, y, 0.6), r, Ramp.LEAF) for x, y, r in ((-3, 2, 3.2), (4, -2, 2.3))]
    bloom = [ball((-3, 2, 1.6), 1.5, Ramp.ROSE).toned(1.3)] * (seed % 2)
    return Piece(block(turned(pads + bloom, "z", 70 * seed)).frames)


@cache
def toadstools(ramp: Ramp) -> Piece:
    """Small enough to walk over."""
    model = []
    for x, y, size in ((-2, 1, 2.6), (3, -1, 1.8)):
        cap = ball((0, 0, size), size, ramp).cut((0, 0, -1), (0, 0, size * 1.1))
        spot = dot((0, size / 2, size * 1.9), Ramp.PLASTER, 5)
        model += moved([rod((0, 0, -2), (0, 0, size), 0.8, Ramp.PLASTER), cap, spot], (x, y, 2))
    return prop(model, collides=False)


@cache
def cliff() -> Piece:
    """Hangs under the ground along a map's two near edges."""
    return Piece(block([box((-8, -8, -20), (8, 8, 0), strata)]).frames)
