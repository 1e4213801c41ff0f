"""How fast an entity goes."""

from functools import lru_cache
from typing import NamedTuple

from tileglide_protocol.steps import MAX_STEP_DURATION, MIN_STEP_DURATION, SUBTICKS


@lru_cache(256)
def step_duration(speed: float) -> int:
    """The duration of a step, in subticks, that comes nearest to a speed in tiles a tick."""
    slowest = SUBTICKS / MAX_STEP_DURATION
    return max(round(SUBTICKS / max(speed, slowest)), MIN_STEP_DURATION)


class Gait(NamedTuple):
    """Speeds in tiles a tick. A condition changes only the last two fields."""

    walk: float = 0.5
    run: float = 1
    factor: float = 1
    always_runs: bool = False

    def durations(self) -> tuple[int, int]:
        """How many subticks a step takes when walking, and when running."""
        walk = max(self.walk, self.run) if self.always_runs else self.walk
        return step_duration(walk * self.factor), step_duration(self.run * self.factor)
