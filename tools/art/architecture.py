"""Walls, doors, stairs and roofs. A wall fills its tile, and shows its south and east faces."""

import math
from dataclasses import replace
from functools import cache

import numpy as np

from art.noise import Floats
from art.palette import CLEAR, Ramp, shade
from art.pieces import CANVAS, STOREY_PX, Piece, animated, block
from art.raycast import MAP_LENS, Exposure, Viewport
from art.solids import Model, Paint, ball, box, cone, moved, rod, turned
from art.textures import Painted, boards, courses, gable, half_timbered, masonry, mottled, shingles

# Rise over run. At 1 the far side of a roof would be edge-on to the viewer.
ROOF_PITCH = 0.74
EAVES = 4
TERRACE_PX = 16
# A wall's top shows only when the storey above has faded, and is dark to set off the room.
CUT_FACE = -2.6


def _facing(model: Model, east: bool) -> Model:
    """Fittings are modelled on the south face."""
    return turned(model, "z", -90) if east else model


def _cube(paint: Paint, top: float = STOREY_PX) -> Model:
    return [box((-8, -8, 0), (8, 8, top), paint)]


def _casement(shutters: Ramp) -> Model:
    return [
        box((-4, 8, 13), (4, 8.2, 24), Ramp.TIMBER),
        *(
            box((x, 8, z), (x + 2.6, 8.3, z + 4), Ramp.FIRE).glowing(2 - z / 14)
            for x in (-3, 0.8)
            for z in (14, 19)
        ),
        *(box((x, 8, 13), (x + 3, 8.8, 24), shutters) for x in (-7, 4)),
    ]


@cache
def house_wall(brace: int) -> Piece:
    """A panel of half-timbering."""
    return block(_cube(half_timbered(brace)), collides=True, opaque=True)


@cache
def house_window(east: bool, opaque: bool) -> Piece:
    """A shuttered window over a flower box."""
    blooms = (Ramp.LEAF, Ramp.RED, Ramp.LEAF, Ramp.ROSE, Ramp.LEAF)
    fittings = [
        *_casement(Ramp.SLATE),
        box((-5, 8, 9), (5, 10.5, 12), Ramp.WOOD),
        *(ball((2 * i - 4, 9.8, 13), 1.4, ramp).toned(0.5) for i, ramp in enumerate(blooms)),
    ]
    return block(_cube(half_timbered(0)) + _facing(fittings, east), collides=True, opaque=opaque)


@cache
def stone_wall(seed: int, ivy: float = 0) -> Piece:
    """A block of masonry."""
    return block(_cube(masonry(seed, ivy, CUT_FACE)), collides=True, opaque=True)


@cache
def stone_window(east: bool, opaque: bool) -> Piece:
    """An arched light."""
    fittings = [
        box((-4, 8, 10), (4, 8.3, 21), Ramp.STONE).toned(1.2),
        rod((0, 8, 21), (0, 8.3, 21), 4, Ramp.STONE).toned(1.2),
        box((-2.5, 8, 11), (2.5, 8.5, 21), Ramp.SLATE).toned(-2.6),
        rod((0, 8, 21), (0, 8.5, 21), 2.5, Ramp.SLATE).toned(-2.6),
        box((-4.5, 8, 9), (4.5, 9.6, 11), Ramp.STONE).toned(0.6),
    ]
    return block(
        _cube(masonry(cap=CUT_FACE)) + _facing(fittings, east), collides=True, opaque=opaque
    )


@cache
def banner_wall(east: bool) -> Piece:
    """Masonry hung with the village's colours."""
    cloth = box((-5, 8, 2), (5, 8.7, 29), Ramp.RED).toned(0.3)
    fittings = [
        cloth.cut((1, 0, -1), (0, 0, 2)).cut((-1, 0, -1), (0, 0, 2)),
        rod((-6.5, 9, 29), (6.5, 9, 29), 0.9, Ramp.GOLD),
        *turned([box((-2.3, 8, 15.7), (2.3, 8.9, 20.3), Ramp.GOLD)], "y", 45, (0, 0, 18)),
    ]
    return block(_cube(masonry(cap=CUT_FACE)) + _facing(fittings, east), collides=True, opaque=True)


@cache
def door(stone: bool, east: bool, hinge: int) -> Piece:
    """One leaf of a double door, hung on the side of its tile that `hinge` gives the sign of."""
    wall, trim = (masonry(cap=CUT_FACE), Ramp.STONE) if stone else (half_timbered(0), Ramp.TIMBER)
    side = -hinge if east else hinge
    frame = [
        box((-8, -8, 27), (8, 8, STOREY_PX), wall),
        box((-8, 6, 25), (8, 8.5, 28), trim).toned(0.8),
        box((6.5 * side - 1.5, 4, 0), (6.5 * side + 1.5, 8.5, 25), trim).toned(0.8),
    ]
    leaf = [
        box((-8, 5, 0), (8, 6.5, 26), boards(Ramp.WOOD)).toned(0.3),
        *(box((-8, 6, z), (8, 6.8, z + 1.6), Ramp.STEEL).toned(-2) for z in (5, 18)),
        ball((-5.5 * side, 7, 12), 1.1, Ramp.GOLD).toned(1),
    ]
    swung = moved(turned(leaf, "z", 90 * side, (7 * side, 6, 0)), (0, 1, 0))
    opened = block(_facing(frame + swung, east))
    return replace(block(_facing(frame + leaf, east)), opened=opened)


@cache
def battlement(side: int) -> Piece:
    """A parapet with one merlon, `side` quarter turns clockwise from the south edge."""
    stone = masonry(1)
    wall = [box((-8, 3, 0), (8, 8, 6), stone), box((-4, 3, 6), (4, 8, 13), stone)]
    return block(turned(wall, "z", 90 * side), collides=True)


@cache
def turret() -> Piece:
    """A capped corner with a flying pennant."""

    def model_at(phase: float) -> Model:
        pennant = []
        for i in range(6):
            sway = i / 4 * math.sin(math.tau * (phase - i / 6))
            at = (0.8 + 1.2 * i, -0.8 - 1.2 * i, 51 + sway)
            pennant.append(ball(at, (1.1, 1.1, 3 - 0.4 * i), Ramp.RED).toned(0.5))
        return [
            box((-8, -8, 0), (8, 8, 16), masonry(2)),
            cone((0, 0, 16), (0, 0, 42), 10, shingles(Ramp.SLATE), 4).toned(0.8),
            rod((0, 0, 40), (0, 0, 55), 0.6, Ramp.GOLD),
            *pennant,
        ]

    return animated(model_at)


def _treads(points: Floats, normals: Floats) -> Painted:
    return Ramp.WOOD, np.where(normals[2] > 0.9, 0.4, -1.2 - 0.8 * (points[2] % 4 < 1))


@cache
def stairs(height: int) -> Piece:
    """Two steps that rise to the west, on either side of a walking height."""
    steps = [
        box((-8, -8, 0), (0, 8, height + 3), _treads),
        box((0, -8, 0), (8, 8, height - 2), _treads),
    ]
    return block(steps, height=height, slope=True)


def _paved(points: Floats, normals: Floats) -> Painted:
    ramps, shifts = masonry(3)(points, normals)
    flags = courses(points[0] + 8, points[1] + 8, 8, 8)
    return ramps, np.where(normals[2] > 0.7, 0.8 * flags - 0.1, shifts)


@cache
def terrace() -> Piece:
    """Raised paving."""
    return block(_cube(_paved, TERRACE_PX), height=TERRACE_PX)


@cache
def ramp(height: int) -> Piece:
    """Rises half the way to a terrace, northward, through a walking height at its middle."""
    wedge = _cube(_paved)[0].cut((0, TERRACE_PX / 32, 1), (0, 0, height))
    return block([wedge], height=height, slope=True)


def _ridge_px(half_span: float) -> float:
    return half_span * ROOF_PITCH + 1


def _roof_model(length: float, half: float, cover: Ramp) -> Model:
    """Over walls that run from 0 to `length` in x and `half` either side of y = 0."""
    ridge, near, far = _ridge_px(half), length + EAVES, -EAVES
    attic = box((0, -half, 0), (length, half, ridge), gable)
    model = []
    for side in (1, -1):
        up = np.array([0, side * ROOF_PITCH, 1])
        attic = attic.cut(up, (0, 0, ridge))
        low, high = sorted((0, side * (half + EAVES)))
        for start, end, paint in ((far, near - 2, shingles(cover)), (near - 2, near, Ramp.TIMBER)):
            slab = box((start, low, -4), (end, high, ridge + 4), paint).toned(0.3)
            model.append(slab.cut(up, (0, 0, ridge + 3)).cut(-up, (0, 0, ridge - 0.5)))
    x, y, z = length * 0.36, half * 0.62, ridge * 0.38
    dormer = box((x - 8, 0, z), (x + 8, y, z + 22), Ramp.PLASTER)
    for side in (1, -1):
        up = np.array([side * 0.8, 0, 1])
        dormer = dormer.cut(up, (x, 0, z + 20))
        slab = box(
            (x - 5.5 + 5.5 * side, 0, z), (x + 5.5 + 5.5 * side, y + 3, z + 24), shingles(cover)
        )
        slab = slab.cut(up, (x, 0, z + 22.5)).cut(-up, (x, 0, z + 20))
        verge = replace(slab, paint=Ramp.TIMBER).cut((0, -1, 0), (0, y + 2, 0))
        model += [slab.toned(-0.3).cut((0, 1, 0), (0, y + 2, 0)), verge]
    stack = length - 24  # the middle of the last tile but one
    return [
        *model,
        attic,
        dormer,
        *moved(_casement(Ramp.SLATE), (x, y - 8, z - 9)),
        *moved(_facing(_casement(Ramp.SLATE), east=True), (length - 8, 0, -9)),
        rod((far, 0, ridge + 2.6), (near, 0, ridge + 2.6), 1.7, mottled(cover)).toned(0.4),
        box((stack - 5, 5, 0), (stack + 5, 14, ridge + 10), masonry()),
        box((stack - 6, 4, ridge + 10), (stack + 6, 15, ridge + 12), Ramp.STONE),
        box((stack - 3, 7, ridge + 12), (stack + 3, 12, ridge + 12.2), Ramp.ROCK).toned(-3),
    ]


@cache
def smoke(roof_height: int) -> Piece:
    """Rises from a roof's chimney, from the tile that is second from the east on the middle row."""
    y, z = 9.5 - 8 * (roof_height % 2 == 0), _ridge_px(8 * roof_height) + 13

    def model_at(phase: float) -> Model:
        puffs = []
        for age in np.arange(4) + phase:
            at = (age * age / 2, y - age * age / 2, z + 5 * age)
            puffs.append(ball(at, 1 + age * (4 - age) * 0.45, Ramp.PLASTER).glowing(0.2))
        return puffs

    return replace(animated(model_at, collides=False, floor=False), caster=[], frame_ms=250)


@cache
def roof(width: int, height: int, cover: Ramp) -> dict[tuple[int, int], Piece]:
    """A gabled roof, drawn whole and then shared out among the tiles that lie under its pixels."""
    model = moved(_roof_model(16 * width, 8 * height, cover), (-8, 8 * height - 8, 0))
    span = width + height
    frame = Viewport(16 * span + CANVAS.width, 8 * span + CANVAS.height, 16 * height + 32, 76)
    exposure = Exposure(model, MAP_LENS, frame)
    exposure.add_sun_shadows()
    pixels = exposure.develop(outline=False)
    skyline = exposure.covered & ~np.roll(exposure.covered, 1, axis=0)
    pixels[skyline] = shade(cover, 1)
    xs, ys = np.floor((exposure.points()[:2] + 8) / 16)
    owners = np.full(pixels.shape, -1)
    owners[exposure.covered] = xs.clip(0, width - 1) + width * ys.clip(0, height - 1)
    pieces = {}
    for y, x in np.ndindex(height, width):
        left = frame.origin_x + 16 * (x - y) - CANVAS.origin_x
        top = frame.origin_y + 8 * (x + y) - CANVAS.origin_y
        share = np.where(owners == x + width * y, pixels, CLEAR).astype(np.uint8)
        share = share[None, top : top + CANVAS.height, left : left + CANVAS.width]
        caster = model if x == y == 0 else []
        pieces[x, y] = Piece(share, CANVAS, {"floor": False}, caster)
    return pieces
