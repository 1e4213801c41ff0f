"""The frames of each clip, as joint angles that every two-legged figure shares."""

import math
from typing import NamedTuple


class Posture(NamedTuple):
    """Angles are in degrees, and an arm at 90 points straight ahead."""

    stride: float = 0  # the right foot, from -1 behind to 1 ahead
    step: float = 0  # how far the right foot is lifted, or the left if negative
    bob: float = 0
    lean: float = 0
    twist: float = 0
    right_arm: float = 12
    left_arm: float = 5
    wrist: float = 35  # how far a held thing tips forward from upright
    topple: float = 0
    spark: float = 0  # the size of a spell in the hand
    archery: bool = False
    phase: float = 0  # through the clip, from 0 to 1


def _walking(phase: float) -> Posture:
    swing, lift = math.sin(math.tau * phase), math.cos(math.tau * phase)
    return Posture(
        stride=swing,
        step=lift,
        bob=1.1 * abs(lift) - 0.5,
        lean=7,
        twist=9 * swing,
        right_arm=15 - 38 * swing,
        left_arm=5 + 42 * swing,
        wrist=42 + 12 * swing,
        phase=phase,
    )


CLIPS = {
    "idle": [Posture(bob=bob, phase=i / 4) for i, bob in enumerate((0, 0, -1.05, -1.05))],
    "walk": [_walking(i / 8) for i in range(8)],
    "strike": [
        Posture(stride=-0.4, lean=-10, twist=30, right_arm=150, wrist=-45),
        Posture(stride=0.6, lean=10, twist=-5, right_arm=115, wrist=45, phase=0.25),
        Posture(stride=1, bob=-1, lean=20, twist=-30, right_arm=80, wrist=85, phase=0.5),
        Posture(stride=0.5, lean=8, twist=-15, right_arm=40, wrist=85, phase=0.75),
    ],
    "throw": [
        Posture(
            stride=-0.6, twist=30, left_arm=90, right_arm=arm, lean=lean, archery=True, phase=i / 4
        )
        for i, (arm, lean) in enumerate(((80, -2), (20, -7), (-30, 3), (10, 0)))
    ],
    "cast": [
        Posture(lean=-6, right_arm=70, left_arm=70, wrist=0, spark=1.5),
        Posture(bob=1, lean=-10, right_arm=125, left_arm=125, wrist=-10, spark=2.6, phase=0.25),
        Posture(stride=0.7, lean=14, right_arm=95, left_arm=100, wrist=35, spark=3.3, phase=0.5),
        Posture(stride=0.4, lean=6, right_arm=55, left_arm=60, wrist=25, spark=1.1, phase=0.75),
    ],
    "fallen": [
        Posture(topple=topple, right_arm=arm, left_arm=arm, stride=0.4, wrist=0)
        for topple, arm in ((18, 50), (50, 80), (82, 40), (88, 5))
    ],
}
