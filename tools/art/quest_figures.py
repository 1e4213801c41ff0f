"""The village game's own figures: its people, its puzzles and the king's attacks."""

import math
from collections.abc import Callable
from dataclasses import replace

from art import bipeds
from art.bipeds import SIDES, Biped, face, hair
from art.figures import FIGHTER, PLAYER, THING, WALKER, Role
from art.palette import Ramp
from art.poses import Posture
from art.raycast import ISOMETRIC_DEGREES, Viewport
from art.solids import Model, ball, box, cone, dot, limb, moved, rod, scaled, turned
from art.textures import mottled

_Modeller = Callable[[Posture], Model]
_STAFF = [rod((0, 0, -8), (0, 0, 14), 0.8, Ramp.WOOD)]
_TALL = Viewport(96, 128, 48, 104)

ELDER = Biped(
    head=[
        *face(Ramp.SKIN),
        *(part.toned(1.5) for part in hair(Ramp.STEEL)),
        cone((3.2, 0, -1.5), (4.8, 0, -10), 3, Ramp.STEEL).toned(2),
    ],
    tunic=Ramp.BLUE,
    right_hand=turned([*_STAFF, ball((0, 0, 15), 2.1, Ramp.GOLD).glowing()], "y", -28),
    worn=[cone((0, 0, 1.5), (0, 0, 10), 5.2, Ramp.BLUE, taper=0.6)],
    cape=Ramp.GOLD,
)
SHEPHERD = Biped(
    head=[*face(Ramp.SKIN), *hair(Ramp.AUTUMN), cone((0, 0, 3), (-1, 0, 9), 6, Ramp.GREEN, 12)],
    tunic=Ramp.GREEN,
    right_hand=turned([*_STAFF, *limb((0, 0, 14), (3.5, 0, 12.5), 0.9, Ramp.WOOD)], "y", -28),
    worn=[ball((-0.5, 0, 14), (4.2, 4.8, 2.6), Ramp.PLASTER).toned(1)],
)
THIEF = replace(
    bipeds.GOBLIN,
    head=[*bipeds.GOBLIN.head, *scaled(hair(Ramp.RED), 1.15)],
    tunic=Ramp.SLATE,
    worn=[ball((-6, 0, 14), (4.5, 4.5, 5), Ramp.GOLD)],
    cape=Ramp.RED,
    size=0.9,
)
CHIEF = replace(bipeds.GOBLIN, tunic=Ramp.STEEL, cape=Ramp.CLAY, girth=1.25, size=1.3)
_CROWN = [
    rod((1.2, 0, 1.6), (1.2, 0, 3.4), 3.5, Ramp.GOLD).toned(0.6),
    *(
        cone(
            (1.2 + 2.7 * math.cos(t), 2.7 * math.sin(t), 3),
            (1.2 + 3.4 * math.cos(t), 3.4 * math.sin(t), 7),
            1.1,
            Ramp.GOLD,
            4,
        ).toned(1)
        for t in (math.tau * i / 6 for i in range(6))
    ),
]
KING = replace(bipeds.GIANT, head=[*bipeds.GIANT.head, *_CROWN], cape=Ramp.RED, size=2.5)


def wave(pose: Posture) -> float:
    """From -1 to 1 and back, once in a clip."""
    return math.sin(math.tau * pose.phase)


def sheep(pose: Posture) -> Model:
    """A cloud on four legs."""
    tufts = ((-3.5, 0, 9), (0, 1.5, 10), (0, -1.5, 10), (3, 0, 9.5), (-1, 0, 7.5))
    body = [
        *(ball(at, 4.3, mottled(Ramp.PLASTER, 1.5)).toned(1.3) for at in tufts),
        ball((8, 0, 11), (3.2, 2.4, 2.6), Ramp.ROCK).toned(-0.5),
        ball((6.8, 0, 13.3), 2, Ramp.PLASTER).toned(1.5),
        *(ball((6.8, 3.2 * s, 12), (1, 1.8, 0.8), Ramp.ROCK) for s in SIDES),
        *(dot((10, 1.6 * s, 12), Ramp.PLASTER, 5) for s in SIDES),
    ]
    legs = [
        rod((x, 2 * s, 6), (x + 2 * pose.stride * s * math.copysign(1, x), 2 * s, 0), 1, Ramp.ROCK)
        for x in (-3.5, 3)
        for s in SIDES
    ]
    return moved(body, (0, 0, pose.bob / 2)) + legs


def bobbing(model: Model, height: float = 2) -> _Modeller:
    """A model that floats up and down."""
    return lambda pose: moved(model, (0, 0, height + 1.2 * wave(pose)))


# A thing with one facing is seen from +y, with +x to the right.
KEY = [
    ball((0, 0, 13), (4.2, 1.2, 4.2), Ramp.GOLD).toned(1),
    ball((0, 0.8, 13), (1.9, 0.9, 1.9), Ramp.TIMBER).toned(-2),
    rod((0, 0, 0), (0, 0, 10), 1.2, Ramp.GOLD).toned(1),
    *(box((0, -0.8, z), (4.5, 0.8, z + 1.8), Ramp.GOLD).toned(1) for z in (0, 3.4)),
]
HORN = [
    cone((5, 0, 12), (2, 0, 4.5), 4, Ramp.PLASTER, 10, 0.6).toned(0.6),
    cone((3.2, 0, 5.5), (-4, 0, 3), 2.6, Ramp.PLASTER, 10, 0.65),
    cone((-3.5, 0, 3), (-8.5, 0, 7), 1.7, Ramp.PLASTER, 10, 0.5),
    rod((4.7, 0, 11.2), (5.3, 0, 12.7), 4.3, Ramp.GOLD).toned(1),
    rod((-1, 0, 4), (0.4, 0, 4.5), 2.6, Ramp.GOLD).toned(1),
]
COAT = [
    cone((0, 0, 0), (0, 0, 12), 5.5, mottled(Ramp.PLASTER, 1.5), taper=0.65).toned(1),
    *(part for s in SIDES for part in limb((3 * s, 0, 11), (7.5 * s, 0, 5), 1.9, Ramp.PLASTER)),
    ball((0, 0, 12.5), (3.8, 3.6, 1.4), Ramp.GREEN),
]
HAT = [
    cone((0, 0, 0), (0, 0, 1.2), 8, Ramp.VIOLET, 12, 0.9),
    cone((0, 0, 1), (-0.6, 0, 6), 5.4, Ramp.VIOLET, 12, 0.75).toned(0.4),
    *limb((-1, 4.6, 2.5), (-6, 5, 9.5), 1.2, Ramp.ROSE),
]
COIN = [
    rod((0, -0.9, 6), (0, 0.9, 6), 5.5, Ramp.GOLD).toned(0.6),
    rod((0, 0, 6), (0, 1.2, 6), 3.2, Ramp.GOLD).toned(1.8),
]
PEDLAR = Biped(
    head=[*face(Ramp.SKIN), *hair(Ramp.SLATE), *moved(HAT, (0, 0, 3.2))],
    tunic=Ramp.AUTUMN,
    worn=[
        box((-8.5, -3.6, 8), (-3, 3.6, 19), Ramp.WOOD),
        rod((-6, -5, 20.5), (-6, 5, 20.5), 2.2, Ramp.GREEN),
    ],
    girth=1.15,
)
_BARE = bipeds.hero(Ramp.BLUE, Ramp.RED, Ramp.WOOD)
_FLEECE = [
    cone((0, 0, 4.5), (0, 0, 14.5), 5.3, mottled(Ramp.PLASTER, 1.5), 10, 0.8).toned(1),
    *(ball((0, 4.2 * s, 14), 2.5, Ramp.PLASTER).toned(1) for s in SIDES),
    ball((0, 0, 15.7), (4.2, 4.7, 1.8), Ramp.GREEN),
]
QUIVER = [
    cone((1, 0, 10), (-1, 0, 0), 3, Ramp.WOOD, taper=0.7),
    *(rod((x / 2, 0, 9), (x, 0, 15), 0.6, Ramp.STRAW).toned(1.5) for x in (-1, 2, 5)),
    *(ball((x, 0, 15.5), (1.2, 0.8, 2), Ramp.RED) for x in (-1, 2, 5)),
]


def _gem(ramp: Ramp, size: float, shift: float) -> Model:
    halves = [cone((0, 0, 0), (0, 0, z * size), size, ramp, 6).toned(shift) for z in (-1.5, 1.5)]
    return moved(halves, (0, 0, 1.5 * size))


def _plinth(height: float) -> Model:
    return [cone((0, 0, 0), (0, 0, height), 6, Ramp.STONE, taper=0.6)]


def _crystal(ramp: Ramp, shift: float) -> _Modeller:
    return lambda pose: _plinth(5) + bobbing(_gem(ramp, 5.5, shift), 7)(pose)


def lamp(pose: Posture) -> Model:
    """A brass barrel with fire in its mouth."""
    barrel = cone((7, 0, 13), (-6, 0, 13), 5, Ramp.GOLD, 10, 0.6)
    return [*_plinth(9), barrel, ball((7.5, 0, 13), 3 + wave(pose) / 2, Ramp.FIRE).glowing(0.6)]


def pane(_: Posture) -> Model:
    """A looking-glass on a pivot. It lies along the way that it faces."""
    return [
        *_plinth(5),
        box((-11, -0.7, 6), (11, 0.7, 21), Ramp.GOLD),
        box((-9.5, -1, 7.5), (9.5, 1, 19.5), Ramp.ICE).toned(1.3),
    ]


def _brazier(is_lit: bool) -> _Modeller:
    def model(pose: Posture) -> Model:
        bowl = [
            cone((0, 0, 8), (0, 0, 2), 6, Ramp.CLAY, taper=0.4),
            rod((0, 0, 8), (0, 0, 8.3), 4.6, Ramp.ROCK).toned(-2),
            *_plinth(2),
        ]
        flame = ball((wave(pose), 0, 13), (3.6, 3.6, 6 + wave(pose)), Ramp.FIRE).glowing(0.4)
        return [*bowl, flame] if is_lit else bowl

    return model


def _gate(ramp: Ramp, is_barred: bool) -> _Modeller:
    def model(pose: Posture) -> Model:
        stone = mottled(Ramp.STONE)
        arch = [box((x - 3, -3, 0), (x + 3, 3, 33), stone) for x in (-13, 13)]
        arch.append(box((-18, -3.5, 33), (18, 3.5, 39), stone).toned(0.5))
        arch.append(ball((0, -1, 16), (12, 0.5, 21), ramp).glowing(wave(pose) / 2 - 0.5))
        bars = [rod((x, 1, 0), (x, 1, 33), 0.9, Ramp.STEEL).toned(-1) for x in (-7, -2.3, 2.3, 7)]
        lock = box((-3, 1, 13), (3, 3, 19), Ramp.GOLD).toned(1)
        return [arch[-1].cut((0, 0, -1), (0, 0, 0)), *arch[:-1], *([*bars, lock] * is_barred)]

    return model


def warning(pose: Posture) -> Model:
    """A patch of floor that is about to be struck."""
    half = 9 + wave(pose)
    return turned([box((-half, -half, 0), (half, half, 0.2), Ramp.RED).glowing(-0.6)], "z", 45)


def rubble(pose: Posture) -> Model:
    """What a blow throws up."""
    spikes = ((-4, -2, 4, 15), (5, 1, 3.4, 10), (-1, 5, 3, 7))
    return [cone((x, y, 0), (1.4 * x, y, z), r, Ramp.STONE, 5) for x, y, r, z in spikes]


def _firework(ramp: Ramp) -> _Modeller:
    def model(pose: Posture) -> Model:
        return [
            ball(
                (reach * math.cos(t), 0, 72 + reach * math.sin(t) - 8 * pose.phase), size, ramp
            ).glowing(1)
            for ring, count in ((1, 14), (0.55, 8))
            for reach, size in [(ring * (9 + 26 * pose.phase), 2.4 - 1.4 * pose.phase)]
            for t in (math.tau * i / count for i in range(count))
        ]

    return model


def _thing(model: _Modeller, glow: tuple[int, int, int, int] | None = None) -> Role:
    return Role(model, THING, glow=glow, facings=1, frame=_TALL)


def _worn(dressed: Biped) -> Role:
    """A layer that fits any of the stock heroes."""
    return Role(dressed, PLAYER, bare=Role(_BARE, PLAYER))


_GOLDEN, _FIERY = (255, 215, 90, 110), (255, 150, 50, 150)
CAST = {
    "elder": Role(ELDER, ("idle", "walk", "cast")),
    "shepherd": Role(SHEPHERD, ("idle", "walk", "cast")),
    "reveller": Role(bipeds.VILLAGER, ("idle", "walk", "cast")),
    "chief": Role(CHIEF, FIGHTER, frame=Viewport(96, 88, 48, 64)),
    "thief": Role(THIEF, WALKER),
    "king": Role(KING, (*FIGHTER, "cast"), frame=Viewport(160, 136, 80, 104)),
    "sheep": Role(sheep, ("idle", "walk")),
    "key": _thing(bobbing(KEY), _GOLDEN),
    "horn": _thing(bobbing(HORN), _GOLDEN),
    "coat": _thing(lambda _: COAT),
    "coat_worn": _worn(replace(_BARE, worn=[*_BARE.worn, *_FLEECE])),
    "hat": _thing(lambda _: turned(HAT, "x", 12)),
    "hat_worn": _worn(replace(_BARE, head=[*_BARE.head, *moved(scaled(HAT, 1.05), (0, 0, 3.4))])),
    "coin": _thing(lambda _: COIN),
    "pedlar": Role(PEDLAR, ("idle",)),
    "quiver": _thing(bobbing(QUIVER, 1)),
    "ember": _thing(bobbing(_gem(Ramp.FIRE, 4.5, 1))),
    "rune": _thing(bobbing(_gem(Ramp.BLUE, 3.4, 0), 27)),
    "rune_lit": _thing(bobbing(_gem(Ramp.GOLD, 6.5, 2), 25), (255, 225, 120, 220)),
    "crystal": _thing(_crystal(Ramp.VIOLET, 0)),
    "crystal_lit": _thing(_crystal(Ramp.GOLD, 2), (255, 225, 120, 220)),
    "brazier": _thing(_brazier(is_lit=False)),
    "brazier_lit": _thing(_brazier(is_lit=True), _FIERY),
    "lamp": Role(lamp, THING, glow=(255, 150, 50, 70), pitch=ISOMETRIC_DEGREES),
    "pane": Role(pane, THING, pitch=ISOMETRIC_DEGREES),
    "gate": _thing(_gate(Ramp.VIOLET, is_barred=True), (170, 110, 255, 90)),
    "archway": _thing(_gate(Ramp.GOLD, is_barred=False), _GOLDEN),
    "doorway": _thing(_gate(Ramp.SLATE, is_barred=False)),
    "warning": _thing(warning, (255, 60, 40, 60))._replace(pitch=ISOMETRIC_DEGREES),
    "rubble": _thing(rubble),
    **{
        f"firework_{r.name.lower()}": _thing(_firework(r)) for r in (Ramp.GOLD, Ramp.ROSE, Ramp.ICE)
    },
}
