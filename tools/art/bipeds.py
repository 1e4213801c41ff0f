"""Two-legged figures: one large-headed body, dressed in different heads, clothes and arms.

They face +x with their right hand at +y. Heads are modelled about their middle, and held things
upright about the hand.
"""

import math
from dataclasses import dataclass, field

from art.palette import Ramp
from art.poses import Posture
from art.solids import Model, ball, box, cone, dot, limb, moved, rod, scaled, turned
from art.textures import mottled

HIP, SHOULDER, HEAD = 7.5, 14.0, 20.6
SIDES = (1, -1)


@dataclass(frozen=True)
class Biped:
    """A costume."""

    head: Model
    tunic: Ramp
    skin: Ramp = Ramp.SKIN
    legs: Ramp = Ramp.TIMBER
    right_hand: Model = field(default_factory=list)
    left_hand: Model = field(default_factory=list)
    worn: Model = field(default_factory=list)
    cape: Ramp | None = None
    spell: Ramp = Ramp.FIRE
    girth: float = 1
    size: float = 1

    def __call__(self, pose: Posture) -> Model:
        """The figure in a pose."""
        upper = [*self._trunk(pose), *self._arm(pose, 1), *self._arm(pose, -1)]
        upper = turned(upper, "z", pose.twist) + moved(self.head, (0.4, 0, HEAD))
        body = moved(turned(upper, "y", pose.lean, (0, 0, HIP)), (0, 0, pose.bob))
        body += self._leg(pose, 1) + self._leg(pose, -1)
        if pose.topple:
            fall = pose.topple / 90
            body = moved(turned(body, "y", -pose.topple), (11 * fall, 0, 3 * fall))
        return scaled(body, self.size)

    def _trunk(self, pose: Posture) -> Model:
        girth = self.girth
        trunk = [
            ball((0, 0, 12), (3.1 * girth, 3.9 * girth, 4.4), self.tunic),
            cone((0, 0, 6), (0, 0, 11), 3.9 * girth, self.tunic, taper=0.7),
            rod((0, 0, 8.6), (0, 0, 9.8), 3.5 * girth, Ramp.TIMBER),
            dot((3.5 * girth, 0, 9.2), Ramp.GOLD, 4),
            *self.worn,
        ]
        if self.cape is not None:
            cloth = cone((-2.2, 0, 5), (-1.6, 0, 16), 4.6, self.cape, taper=0.6)
            flutter = 4 + 2.5 * max(pose.lean, 0) + 5 * pose.step
            hanging = [cloth.cut((1, 0, 0), (-2.2, 0, 0))]
            trunk += turned(hanging, "y", min(flutter, 30) * (not pose.topple), (-2, 0, 15.5))
        return trunk

    def _leg(self, pose: Posture, side: int) -> Model:
        x, y = 4.4 * pose.stride * side, 2 * side * max(self.girth, 1)
        z = 1.3 + 2.6 * max(pose.step * side, 0) + 1.2 * max(-pose.stride * side, 0)
        return [
            rod((0, y, HIP + pose.bob), (x, y, z), 1.5 * self.girth, self.legs),
            ball((x + 0.7, y, z), (2.4, 1.6 * self.girth, 1.6), self.legs).toned(0.5),
        ]

    def _arm(self, pose: Posture, side: int) -> Model:
        angle = math.radians(pose.right_arm if side > 0 else pose.left_arm)
        y = side * (3.9 * self.girth + 0.3)
        hand = (5.6 * math.sin(angle), y + side * 0.9, SHOULDER - 5.6 * math.cos(angle))
        arm = [
            ball((0, y, SHOULDER), 1.8 * self.girth, self.tunic).toned(0.4),
            rod((0, y, SHOULDER), hand, 1.3 * self.girth, self.tunic),
            ball(hand, 1.5 * self.girth, self.skin),
        ]
        if pose.archery:
            held = [] if side > 0 else turned(BOW, "z", -pose.twist)
        elif side > 0:
            held = turned(turned(self.right_hand, "y", pose.wrist), "x", -12)
        elif pose.spark:
            held = [ball((2.5, 1, 1.5), pose.spark, self.spell).glowing(0.5)]
        else:
            held = self.left_hand
        return arm + moved(held, hand)


def face(skin: Ramp, eyes: Ramp = Ramp.TIMBER, level: int = 0) -> Model:
    """A bare head with eyes."""
    pupils = [dot((3.9, 2.1 * side, z), eyes, level) for side in SIDES for z in (-0.7, 0.3)]
    return [ball((0, 0, 0), (4.7, 4.9, 4.6), skin).toned(0.5), *pupils]


def hair(ramp: Ramp) -> Model:
    """Or a hood, or a helmet."""
    cap = ball((-0.5, 0, 0.7), (5.3, 5.5, 5), ramp)
    return [cap.cut((0.3, 0, -1), (3, 0, 2.2)), cap.cut((1, 0, -0.35), (-0.5, 0, 0))]


def _ears(skin: Ramp, reach: float) -> Model:
    return [cone((0, 3.5 * s, 0), (-1.5, reach * s, 2.8), 2, skin, 4).toned(0.4) for s in SIDES]


def _blade(length: float) -> Model:
    return [
        cone((0, 0, 1.5), (0, 0, length), 1.1, Ramp.STEEL, 4, 0.4).toned(1.4),
        rod((-2, 0, 1.7), (2, 0, 1.7), 0.8, Ramp.GOLD),
    ]


_BOW_CURVE = ((-1.6, 0, -7), (1.2, 0, -3.2), (1.2, 0, 3.2), (-1.6, 0, 7))
BOW = [rod(_BOW_CURVE[i], _BOW_CURVE[i + 1], 0.75, Ramp.WOOD).toned(0.8) for i in range(3)]
_QUIVER = [
    rod((-3.8, -1.5, 9), (-4.2, 2.5, 16), 1.5, Ramp.WOOD),
    rod((-4.2, 2.5, 16), (-4.4, 3.8, 18.5), 1.2, Ramp.PLASTER),
]


def hero(tunic: Ramp, cape: Ramp, locks: Ramp) -> Biped:
    """A player."""
    quiff = ball((2.6, -1.2, 4), (2.8, 2.8, 1.9), locks).toned(0.3)
    return Biped(
        head=[*face(Ramp.SKIN), *hair(locks), quiff],
        tunic=tunic,
        right_hand=_blade(11),
        worn=[ball((0, 0, 15.7), (3.8, 4.2, 1.5), cape)],
        cape=cape,
    )


VILLAGER = Biped(
    head=[
        *face(Ramp.SKIN),
        *hair(Ramp.TIMBER),
        *turned([cone((0, 0, 3), (0, 0, 7), 7, Ramp.STRAW, 12, 0.25)], "y", -16),
    ],
    tunic=Ramp.ROSE,
    left_hand=[ball((0.5, -0.8, -2), 2.4, Ramp.WOOD), ball((0.8, -1, -0.4), 1.5, Ramp.RED)],
    worn=[
        cone((0, 0, 3.5), (0, 0, 10), 4.9, Ramp.ROSE, taper=0.6),
        ball((2.9, 0, 7.5), (2, 2.9, 4.2), Ramp.PLASTER),
    ],
)
GUARD = Biped(
    head=[
        *face(Ramp.SKIN),
        *hair(Ramp.STEEL),
        ball((-1.2, 0, 6.2), (3.8, 1.2, 2.2), Ramp.RED),
    ],
    tunic=Ramp.STEEL,
    legs=Ramp.SLATE,
    left_hand=BOW,
    worn=[box((-3.7, -2, 5), (3.9, 2, 14.5), Ramp.RED), dot((4, 0, 12), Ramp.GOLD, 4), *_QUIVER],
)
RUNNER = Biped(
    head=[
        *face(Ramp.SKIN),
        *hair(Ramp.RED),
        cone((-2, 0, 3), (-8, 0, 8), 1.8, Ramp.PLASTER, 4).toned(1),
    ],
    tunic=Ramp.PLASTER,
    legs=Ramp.RED,
    worn=[box((-5.6, -2.6, 9), (-2.5, 2.6, 14.5), Ramp.WOOD)],
)
GOBLIN = Biped(
    head=scaled(
        [
            *face(Ramp.GOBLIN, Ramp.RED, 1),
            *_ears(Ramp.GOBLIN, 10),
            cone((3.5, 0, -1.2), (7.2, 0, -2), 1.3, Ramp.GOBLIN, 4),
            ball((-1, 0, 4.4), (3.4, 1.2, 2), Ramp.CLAY),
        ],
        1.12,
    ),
    tunic=Ramp.CLAY,
    skin=Ramp.GOBLIN,
    right_hand=_blade(9),
    size=0.82,
)
SKELETON = Biped(
    head=[
        ball((0, 0, 0.3), (4.5, 4.6, 4.2), Ramp.PLASTER).toned(0.8),
        box((0, -2.2, -4.8), (3.6, 2.2, -2), Ramp.PLASTER).toned(0.6),
        *(ball((3.1, 2.1 * side, 0.3), (1.6, 1.5, 1.7), Ramp.ROCK).toned(-3) for side in SIDES),
        *(dot((3.8, side, -3.6), Ramp.ROCK, 1) for side in SIDES),
    ],
    tunic=Ramp.PLASTER,
    skin=Ramp.PLASTER,
    legs=Ramp.PLASTER,
    left_hand=BOW,
    worn=[*(rod((0, 0, z), (0, 0, z + 0.9), 2.7, Ramp.ROCK) for z in (10.6, 12.8)), *_QUIVER],
    girth=0.68,
)
SHAMAN = Biped(
    head=[
        *face(Ramp.GOBLIN, Ramp.ICE, 1),
        *_ears(Ramp.GOBLIN, 9),
        *hair(Ramp.VIOLET),
        cone((-0.8, 0, 3), (-4, 0, 11.5), 4.4, Ramp.VIOLET),
    ],
    tunic=Ramp.VIOLET,
    skin=Ramp.GOBLIN,
    right_hand=turned(
        [rod((0, 0, -7), (0, 0, 13), 0.8, Ramp.WOOD), ball((0, 0, 14.5), 2.4, Ramp.ICE).glowing()],
        "y",
        -12,
    ),
    worn=[cone((0, 0, 2.5), (0, 0, 10), 5, Ramp.VIOLET, taper=0.6)],
    spell=Ramp.ICE,
    size=0.92,
)
GIANT = Biped(
    head=moved(
        scaled(
            [
                ball((0, 0, 0), (4.7, 4.9, 4.6), Ramp.SLATE).toned(0.6),
                ball((1.8, 0, -2.6), (4, 4.4, 2.6), Ramp.SLATE).toned(0.6),
                ball((4.6, 0, -0.2), 1.3, Ramp.SLATE).toned(1),
                ball((-1.5, 0, 3), (4.2, 2.6, 3), Ramp.AUTUMN),
                *(ball((3.8, 2.1 * s, 1), 0.95, Ramp.GOLD).glowing() for s in SIDES),
                *(cone((4.8, 2.6 * s, -3), (6, 3.4 * s, 1), 1, Ramp.PLASTER, 4) for s in SIDES),
                *(cone((0, 4 * s, 2), (1, 7.5 * s, 7), 1.6, Ramp.PLASTER) for s in SIDES),
            ],
            0.8,
        ),
        (1.6, 0, -1.4),
    ),
    tunic=Ramp.SLATE,
    skin=Ramp.SLATE,
    legs=Ramp.SLATE,
    right_hand=[
        cone((0, 0, 11), (0, 0, -2), 2.2, Ramp.WOOD, taper=0.35),
        ball((0, 0, 11), 2.3, Ramp.WOOD),
    ],
    worn=[
        cone((0, 0, 5.2), (0, 0, 8.8), 6.1, mottled(Ramp.WOOD, 2.5), 12, 0.9).toned(-0.8),
        ball((1.6, 0, 11.6), (3.9, 4, 3.3), Ramp.SLATE).toned(1),
        ball((0, -5.6, 15), (3.2, 3.2, 2.2), Ramp.WOOD),
        cone((0, -6, 16), (0, -7.5, 20), 1, Ramp.PLASTER),
    ],
    girth=1.45,
    size=2.1,
)


def dummy(pose: Posture) -> Model:
    """A straw target on a pole."""
    rings = ((3.8, Ramp.RED), (2.6, Ramp.PLASTER), (1.3, Ramp.RED))
    model = [
        rod((0, 0, 0), (0, 0, 10), 1.1, Ramp.WOOD),
        ball((0, 0, 12.5), (3.2, 4.2, 5.5), Ramp.STRAW),
        *limb((0, -7.5, 15), (0, 7.5, 15), 1.3, Ramp.STRAW),
        *moved(scaled(face(Ramp.DIRT), 0.8), (0, 0, 21)),
        *(
            rod((-3.4 - i / 5, 0, 12), (3.4 + i / 5, 0, 12), radius, ramp).toned(0.6)
            for i, (radius, ramp) in enumerate(rings)
        ),
    ]
    return moved(turned(model, "y", -pose.topple), (pose.topple / 9, 0, pose.topple / 30))
