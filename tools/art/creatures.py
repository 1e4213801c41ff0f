"""Animals, spirits, projectiles and items. Each is a function of a pose, and faces +x."""

import math

from art.bipeds import SIDES
from art.palette import Ramp
from art.poses import Posture
from art.solids import Model, ball, box, cone, dot, limb, moved, rod, scaled, turned

# Projectiles are drawn with their foot on the ground, so their art flies at chest height.
FLIGHT = (0, 0, 14)


def _wave(pose: Posture, lag: float = 0) -> float:
    return math.sin(math.tau * (pose.phase - lag))


def _keeled(model: Model, pose: Posture) -> Model:
    fall = pose.topple / 90
    return moved(turned(model, "x", pose.topple), (0, 6 * fall, 3 * fall))


def wolf(pose: Posture) -> Model:
    """Gallops, and lunges to strike."""
    fur, running = Ramp.STEEL, bool(pose.step)
    head = [
        ball((7.5, 0, 12.5), (3.8, 3.9, 3.4), fur).toned(-0.5),
        cone((9, 0, 11.8), (14.5, 0, 11), 2.2, fur, taper=0.5).toned(1),
        ball((14.4, 0, 11.6), 1, Ramp.ROCK).toned(-2),
        *(cone((6.6, 2 * s, 14), (6.2, 2.8 * s, 19), 1.7, fur, 4).toned(-0.8) for s in SIDES),
        *(dot((10.4, 2 * s, 13.6), Ramp.RED, 3) for s in SIDES),
    ]
    body = [
        ball((-2.5, 0, 8.6), (6.5, 3.4, 3.2), fur).toned(-1.3),
        ball((3, 0, 9.4), (4.6, 4.6, 4.6), fur).toned(-1.3),
        ball((5.4, 0, 8.2), (2.8, 2.8, 3.2), fur).toned(1.5),
        *limb((-8, 0, 9.5), (-12, 1.5 * _wave(pose), 8 + 3 * running), 1.6, fur),
        ball((-13.4, 2 * _wave(pose), 7.4 + 4 * running), 1.5, fur).toned(1.6),
        *turned(head, "y", pose.lean, (4, 0, 10)),
    ]
    body = moved(body, (0, 0, _wave(pose, 0.2) if running else pose.bob / 2))
    for x, lag in ((3.8, 0.0), (-6, 0.45)):
        for side in SIDES:
            late = lag + 0.06 * side
            reach, lift = 4 * _wave(pose, late), 2.5 * max(_wave(pose, late - 0.25), 0)
            paw = (x + reach * running, 2 * side, 1 + lift * running)
            body += [rod((x, 2 * side, 8), paw, 1.2, fur).toned(-0.7), ball(paw, 1.4, fur)]
    return _keeled(moved(body, (0 if running else 3 * pose.stride, 0, 0)), pose)


def hare(pose: Posture) -> Model:
    """Hops once in each walk cycle."""
    fur, hop = Ramp.DIRT, math.sin(math.pi * pose.phase) * bool(pose.step)
    model = [
        ball((-1, 0, 3.6), (4.2 + hop, 3, 3.3), fur).toned(0.4),
        ball((3.2, 0, 6.6 + pose.bob / 2), (2.9, 2.4, 2.4), fur).toned(0.8),
        ball((-5.4 - hop, 0, 4.4), 1.6, Ramp.PLASTER).toned(1.5),
        dot((6, 0, 6.4), Ramp.ROSE, 2),
    ]
    for side in SIDES:
        ear = ball((2.2, 1.5 * side, 11), (1.1, 0.9, 3.3), fur).toned(0.6)
        model += turned([ear], "y", -10 - 35 * hop, (2.2, 0, 8))
        model += [
            ball((-1.5 - 3 * hop, 2.3 * side, 1), (2.4, 1, 1), fur).toned(1),
            ball((2.8 + 2 * hop, 1.3 * side, 1.5), (1, 1, 1.7), Ramp.PLASTER),
            dot((4.6, 1.8 * side, 7.2), Ramp.TIMBER, 0),
        ]
    return _keeled(moved(model, (0, 0, 4 * hop)), pose)


def snail(pose: Posture) -> Model:
    """Stretches and gathers."""
    reach = 4.6 + 0.9 * _wave(pose)
    model = [
        ball((0, 0, 1), (reach + 2, 2.2, 1.7), Ramp.SKIN),
        ball((reach, 0, 3.2), (1.8, 1.7, 2.8), Ramp.SKIN),
        ball((-1.2, 0, 5.2), (4.3, 3, 4.3), Ramp.AUTUMN),
        ball((-1, 0, 5.2), (2.8, 3.5, 2.8), Ramp.CLAY).toned(-0.6),
        ball((-0.7, 0, 5.4), (1.5, 4, 1.5), Ramp.GOLD),
    ]
    for side in SIDES:
        eye = (reach + 1.2, 1.8 * side, 8.4)
        model += [rod((reach, 0.7 * side, 5), eye, 0.6, Ramp.SKIN), dot(eye, Ramp.TIMBER, 0)]
    return _keeled(model, pose)


def slime(pose: Posture) -> Model:
    """Wobbles, bounces, and falls as a puddle."""
    moving = bool(pose.step or pose.stride) and not pose.topple
    tall = 1 + (0.22 if moving else 0.09) * _wave(pose) - 0.7 * pose.topple / 90
    model = [
        ball((0, 0, 4), (7, 7, 7), Ramp.ROSE).cut((0, 0, -1), (0, 0, 0)),
        ball((-0.5, 0, 10), 2.2, Ramp.ROSE).toned(0.5),
        *(ball((5.6, 2.7 * s, 6), (1.2, 1.1, 1.7), Ramp.VIOLET).toned(-4) for s in SIDES),
    ]
    wide = tall**-0.3
    lunge = 0 if pose.step else 4 * pose.stride
    return moved(scaled(model, (wide, wide, tall)), (lunge, 0, 3 * max(_wave(pose), 0) * moving))


def ghost(pose: Posture) -> Model:
    """Floats, trailing its hem."""
    sheet = Ramp.ICE
    model = [
        ball((0.5, 0, 19), 5.5, sheet).toned(1.2),
        cone((-1, 0, 8), (0.5, 0, 19), 6.2, sheet, 12, 0.82).toned(1.1),
        ball((5.2, 0, 15.4), (0.9, 1.1, 1.4), Ramp.BLUE).toned(-3),
    ]
    for side in SIDES:
        hand = (6 + pose.lean / 5, 6.4 * side, 13 + pose.right_arm / 30)
        model += [
            ball((4.7, 2.2 * side, 19.2), (1.2, 1.2, 1.7), Ramp.BLUE).toned(-3),
            cone((0.5, 4.4 * side, 14.5), hand, 2, sheet, taper=0.4).toned(1.2),
        ]
    for i in range(7):
        x, y = 4.2 * math.cos(math.tau * i / 7) - 1, 4.2 * math.sin(math.tau * i / 7)
        model.append(cone((x, y, 8.5), (x - 2, y, 3 + 1.5 * _wave(pose, i / 3)), 2.2, sheet, 6))
    model = moved(turned(model, "y", pose.lean, (0, 0, 12)), (0, 0, 1.2 * _wave(pose)))
    return scaled(model, (1, 1, 1 - 0.75 * pose.topple / 90))


def _arrow(roll: float) -> Model:
    vanes = [box((-7.5, -1.9, -0.4), (-4.5, 1.9, 0.4), Ramp.RED).toned(-0.4)]
    return [
        rod((-7, 0, 0), (5, 0, 0), 0.62, Ramp.STRAW).toned(1.5),
        cone((4, 0, 0), (8.5, 0, 0), 1.5, Ramp.STEEL, 4).toned(1.5),
        *turned(vanes, "x", roll),
    ]


def arrow(pose: Posture) -> Model:
    """Spins on its shaft."""
    return moved(_arrow(20 + 180 * pose.phase), FLIGHT)


def spent_arrow(_: Posture) -> Model:
    """Stuck in the ground."""
    return moved(turned(_arrow(90), "y", 58), (-2, 0, 6))


def _comet(pose: Posture, ramp: Ramp) -> Model:
    tail = [
        ball((-2.6 * i, 0.4 * i * _wave(pose, i / 4), 0.4 * i * _wave(pose, i / 3)), size, ramp)
        for i, size in enumerate((3.4, 2.8, 2.1, 1.5, 1))
    ]
    return [part.glowing(0.7 - 0.5 * i) for i, part in enumerate(tail)]


def bolt(pose: Posture) -> Model:
    """A ball of fire."""
    return moved(_comet(pose, Ramp.FIRE), FLIGHT)


def frost(pose: Posture) -> Model:
    """A whirling star of ice."""
    spikes = [
        spike
        for i in range(5)
        for spike in turned(
            [cone((0, 0, 0), (-1, 0, 6.5), 1.7, Ramp.ICE, 4).glowing(1)], "x", 72 * (i + pose.phase)
        )
    ]
    return moved(scaled(_comet(pose, Ramp.ICE), 0.85) + spikes, FLIGHT)


def potion(pose: Posture) -> Model:
    """A flask that bobs."""
    flask = [
        ball((0, 0, 4.5), 3.8, Ramp.GOLD).toned(0.5),
        rod((0, 0, 7), (0, 0, 10.5), 1.5, Ramp.ICE).toned(1),
        rod((0, 0, 10.5), (0, 0, 12.3), 1.3, Ramp.WOOD),
        dot((-1.5, 3, 6.5), Ramp.GOLD, 5),
    ]
    return moved(flask, (0, 0, 1 + 1.1 * _wave(pose)))
