"""What people have built or left about: furniture, market goods, fences, lights and the portal."""

import math
from functools import cache

import numpy as np

from art.noise import Floats
from art.palette import Ramp
from art.pieces import Piece, animated, block, prop
from art.solids import Model, Point, ball, box, cone, moved, rod, scaled, turned
from art.textures import Painted, boards, masonry, mottled, shingles, striped

_CORNERS = ((-1, -1), (1, -1), (-1, 1), (1, 1))


def _flame(at: Point, size: float, phase: float) -> Model:
    tongues = [ball((0, 0, 1.6), (1.9, 1.9, 2.6), Ramp.FIRE).glowing(0.4)]
    for i in range(3):
        rise = (phase + i / 3) % 1
        sway, width = math.sin(2.4 * i + 4 * rise), 1.6 * (1 - 0.7 * rise)
        tongue = ball(
            (sway * 0.7, -sway * 0.7, 3 + 5 * rise), (width, width, 1.6 * width), Ramp.FIRE
        )
        tongues.append(tongue.glowing(-1.8 * rise))
    return moved(scaled(tongues, size), at)


@cache
def torch() -> Piece:
    """A brand on a post."""
    post = [
        cone((0, 0, 0), (0, 0, 3), 2.8, Ramp.STONE, taper=0.7),
        rod((0, 0, 0), (0, 0, 20), 0.9, Ramp.TIMBER).toned(1),
        cone((0, 0, 22), (0, 0, 18), 2.3, Ramp.STEEL, taper=0.4).toned(-1.5),
    ]
    return animated(lambda phase: post + _flame((0, 0, 22), 1.1, phase), light=5, low=True)


@cache
def campfire() -> Piece:
    """Logs in a ring of stones."""
    hearth = [s for i in range(9) for s in turned([ball((6, 0, 1), 2, Ramp.STONE)], "z", 40 * i)]
    hearth += [rod((4 * x, 4 * y, 0), (0, 0, 3), 1.1, Ramp.TIMBER) for x, y in _CORNERS]
    return animated(lambda phase: hearth + _flame((0, 0, 2), 1.7, phase), light=6, low=True)


@cache
def portal() -> Piece:
    """A whirl in a ring of stone, set at the back of its tile so that a walker stays in front."""

    def model_at(phase: float) -> Model:
        def whirl(points: Floats, _: Floats) -> Painted:
            across, up = (points[0] - points[1]) / 15, (points[2] - 19) / 19
            radius = np.hypot(across, up)
            arms = np.sin(3 * np.arctan2(up, across) + 9 * radius + math.tau * phase)
            return np.where(radius + arms / 8 < 0.33, Ramp.ICE, Ramp.VIOLET), arms - 1.3 * radius

        ring = [ball((0, 0, 21), (0.5, 11, 19), whirl).glowing(0.7)]
        for i in range(11):
            turn = math.radians(27 * i - 135)
            at = (0, 12.5 * math.sin(turn), 20 + 21 * math.cos(turn))
            stone = box((-2.2, -3.4, -2.6), (2.2, 3.4, 2.6), mottled(Ramp.STONE)).toned(i % 2 / 2)
            ring += moved(turned(scaled([stone], (1, 1.2, 1)), "x", 135 - 27 * i), at)
        ring += [box((-3, y - 4, 0), (3, y + 4, 4), Ramp.STONE) for y in (-9, 9)]
        return moved(turned(ring, "z", 45), (-2, -2, 0))

    return animated(model_at, collides=False, light=4)


def _barrel() -> Model:
    staves = ball((0, 0, 6.5), (4.6, 4.6, 11), boards(Ramp.WOOD, 3))
    return [
        staves.cut((0, 0, 1), (0, 0, 13)).cut((0, 0, -1), (0, 0, 0)),
        *(rod((0, 0, z), (0, 0, z + 1.2), 4.5, Ramp.STEEL).toned(-1.4) for z in (2.4, 9.4)),
    ]


def _crate(half: float) -> Model:
    def slats(points: Floats, _: Floats) -> Painted:
        x, y, z = np.abs(points - np.array([[0], [0], [half]])) > half - 1.6
        return Ramp.WOOD, np.where((x & y) | (y & z) | (x & z), 0.5, -0.6 - (points[2] % 3 < 1))

    return [box((-half, -half, 0), (half, half, 2 * half), slats)]


@cache
def barrel() -> Piece:
    """A hooped barrel."""
    return prop(_barrel(), low=True)


@cache
def crate() -> Piece:
    """A slatted crate."""
    return prop(_crate(5.5), low=True)


@cache
def hay() -> Piece:
    """A stack."""
    straw = mottled(Ramp.STRAW, 1.5)
    mound = ball((0, 0, 2), (8, 8, 15), straw).cut((0, 0, -1), (0, 0, 0))
    return prop([mound, rod((0, 0, 15), (0, 0, 22), 0.7, Ramp.WOOD)])


@cache
def crop(ramp: Ramp) -> Piece:
    """Two pumpkins, or cabbages."""
    lobes = [ball((1.1 * x, 1.1 * y, 2.6), (2.2, 2.2, 3), ramp).toned(0.4) for x, y in _CORNERS]
    plant = [*lobes, rod((0, 0, 5), (0.5, 0, 7.5), 0.7, Ramp.LEAF)]
    return prop(moved(plant, (-3, 1, 0)) + moved(scaled(plant, 0.75), (4.5, -1, 0)), low=True)


@cache
def well() -> Piece:
    """A roofed well."""
    thatch = box((-11, -9, 25), (11, 9, 35), shingles(Ramp.CLAY)).toned(0.6)
    return prop(
        [
            rod((0, 0, 0), (0, 0, 8), 8.5, masonry()),
            rod((0, 0, 8), (0, 0, 8.2), 6, Ramp.WATER).toned(-2.4),
            *(box((x - 1, -1, 8), (x + 1, 1, 26), Ramp.WOOD) for x in (-7.5, 7.5)),
            rod((-7, 0, 19), (10, 0, 19), 1, Ramp.WOOD),
            rod((0, 0, 11), (0, 0, 15), 1.9, Ramp.WOOD).toned(1),
            thatch.cut((0, 0.85, 1), (0, 0, 34)).cut((0, -0.85, 1), (0, 0, 34)),
        ]
    )


@cache
def stall(cloth: Ramp, goods: Ramp, east: bool) -> Piece:
    """One bay of a market stall."""
    awning = striped(cloth, Ramp.PLASTER, int(east))
    model = [
        box((-8, -2, 0), (8, 7, 9), boards(Ramp.WOOD)),
        *(
            rod((7 * x, 6.5 * y, 0), (7 * x, 6.5 * y, 29 - 3 * y), 0.7, Ramp.WOOD)
            for x, y in _CORNERS
        ),
        *(ball((x, y, 10.5), 1.7, goods).toned(1) for x in (-4.5, -1.5, 1.5, 4.5) for y in (2, 5)),
        *turned([box((-8, -9, 29), (8, 9, 30), awning)], "x", -20, (0, 0, 29)),
        *(ball((x, 8.6, 25.5), (2, 0.5, 2.6), awning) for x in (-6, -2, 2, 6)),
    ]
    return block(turned(model, "z", -90 * east), collides=True)


@cache
def fence(sides: tuple[int, ...]) -> Piece:
    """A post with rails to its neighbours, which lie `sides` quarter turns clockwise from east."""
    rails = [box((0, -0.6, z), (8, 0.6, z + 2), Ramp.WOOD).toned(0.4) for z in (3, 8)]
    model = [rail for side in sides for rail in turned(rails, "z", 90 * side)]
    return block([box((-1.3, -1.3, 0), (1.3, 1.3, 13), Ramp.WOOD), *model], collides=True, low=True)


@cache
def cart() -> Piece:
    """A hand cart, loaded with hay."""
    model = [
        box((-8, -5, 5), (6, 5, 11), boards(Ramp.WOOD)),
        ball((-1, 0, 11), (7, 4.6, 6), mottled(Ramp.STRAW, 1.5)),
    ]
    for side in (1, -1):
        model += [
            rod((-2, 5.2 * side, 5), (-2, 6.4 * side, 5), 5, Ramp.TIMBER),
            rod((-2, 5.2 * side, 5), (-2, 6.6 * side, 5), 3.4, Ramp.WOOD).toned(0.6),
            ball((-2, 6.6 * side, 5), 1.2, Ramp.STEEL).toned(-1),
            rod((5, 4 * side, 7), (13, 4 * side, 2), 0.7, Ramp.WOOD),
        ]
    return prop(model, low=True)


@cache
def signpost() -> Piece:
    """Two fingers on a post."""
    return prop(
        [
            rod((0, 0, 0), (0, 0, 22), 1, Ramp.WOOD),
            box((-7, 1, 16), (4, 2, 20), Ramp.WOOD).toned(1.3),
            box((1, -4, 10), (2, 8, 14), Ramp.WOOD).toned(2),
        ],
        low=True,
    )


@cache
def tent() -> Piece:
    """The raiders' shelter."""

    def painted(points: Floats, _: Floats) -> Painted:
        zigzag = points[2] + np.abs((points[0] - points[1]) % 6 - 3)
        return np.where(np.abs(zigzag - 9) < 1.6, Ramp.RED, Ramp.DIRT), 0.3

    poles = [rod((0, 0, 22), (2.5 * x, 2.5 * y, 33), 0.6, Ramp.WOOD) for x, y in _CORNERS]
    hide = cone((0, 0, 0), (0, 0, 27), 11, painted)
    return prop([hide, cone((0, 8.5, 0), (0, 5, 15), 3.6, Ramp.ROCK, 4).toned(-3), *poles])


@cache
def gravestone() -> Piece:
    """A round-topped slab."""
    stone = mottled(Ramp.STONE, 2, 0.7)
    slab = [box((-4, -1.5, 0), (4, 1.5, 9), stone), rod((0, -1.5, 9), (0, 1.5, 9), 4, stone)]
    lines = [box((-2, 1, z), (2, 1.6, z + 1), Ramp.STONE).toned(-2) for z in (5, 8)]
    return prop(slab + lines, low=True)


@cache
def pillar() -> Piece:
    """A column that hides whoever passes behind it, but blocks no sight."""
    ends = [box((-7, -7, z), (7, 7, z + 4), Ramp.STONE) for z in (0, 28)]
    return prop([cone((0, 0, 0), (0, 0, 30), 5.4, Ramp.STONE, 12, 0.9).toned(0.5), *ends])


@cache
def table() -> Piece:
    """Laid with a loaf and a candle."""
    legs = [rod((5 * x, 5 * y, 0), (5 * x, 5 * y, 8), 1, Ramp.TIMBER) for x, y in _CORNERS]
    meal = [
        box((-7, -7, 8), (7, 7, 10), Ramp.WOOD).toned(0.6),
        box((-7.2, -3, 6), (7.2, 3, 10.2), Ramp.PLASTER),
        ball((3, 0, 11), (2.6, 1.8, 1.6), Ramp.STRAW),
        rod((-3, 0, 10), (-3, 0, 14), 0.8, Ramp.RED),
    ]
    return prop(legs + meal + _flame((-3, 0, 14), 0.45, 0), low=True)


@cache
def bed() -> Piece:
    """Its head is to the north."""
    return prop(
        [
            box((-6, -8, 0), (6, -6.5, 13), Ramp.WOOD),
            box((-6, -7, 1), (6, 8, 4), Ramp.WOOD),
            box((-5.5, -6.5, 4), (5.5, 7, 6), Ramp.PLASTER),
            ball((0, -4, 7), (4, 2, 1.6), Ramp.PLASTER).toned(1),
            box((-6, -1, 3), (6, 7.5, 7), Ramp.BLUE).toned(-0.5),
        ],
        low=True,
    )


@cache
def bookcase() -> Piece:
    """Stands against a north wall."""
    spines = (Ramp.RED, Ramp.GOLD, Ramp.BLUE, Ramp.GREEN, Ramp.PLASTER)
    books = [
        box((2.2 * i - 5.5, -3, z), (2.2 * i - 3.5, -1.4, z + 4 + i % 2), spines[(i + z) % 5])
        for z in (3, 11, 19)
        for i in range(5)
    ]
    shelves = [box((-7, -8, z), (7, -0.8, z + 1.5), Ramp.WOOD) for z in (1, 9, 17, 25)]
    return prop([box((-7, -8, 0), (7, -2, 26), Ramp.TIMBER), *shelves, *books])


@cache
def chest() -> Piece:
    """Bound with brass."""
    model = []
    for half, swell, x, paint in (
        (6, 0, 0, Ramp.WOOD),
        (0.7, 0.3, -4, Ramp.GOLD),
        (0.7, 0.3, 4, Ramp.GOLD),
    ):
        model += [
            box((x - half, -4 - swell, 0), (x + half, 4 + swell, 6), paint),
            rod((x - half, 0, 6), (x + half, 0, 6), 4 + swell, paint),
        ]
    return prop([*model, ball((0, 4, 5.5), 1.2, Ramp.GOLD)], low=True)
