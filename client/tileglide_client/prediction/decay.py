"""How far to trust input as it grows old.

A player who held the throttle a tick ago probably still does. A second later it is anyone's
guess, and a car that is wrongly sent ahead must be pulled back, which looks worse than a car that
catches up. So a guess is trusted whole for a moment, then fades in a straight line to nothing.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class InputDecay:
    """Full strength up to an age of `hold_ticks`, and none `fade_ticks` after that."""

    hold_ticks: int
    fade_ticks: int

    def __post_init__(self) -> None:
        if self.hold_ticks < 0 or self.fade_ticks < 1:
            raise ValueError(f"{self} needs hold_ticks of 0 or more, and fade_ticks of 1 or more")

    def strength(self, age_ticks: int) -> float:
        """From 1 down to 0: what to multiply an analogue input of this age by."""
        faded = (age_ticks - self.hold_ticks) / self.fade_ticks
        return 1.0 - min(max(faded, 0.0), 1.0)

    def is_spent(self, age_ticks: int) -> bool:
        """Whether input of this age has faded to nothing."""
        return age_ticks >= self.hold_ticks + self.fade_ticks
