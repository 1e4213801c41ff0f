"""The timeline and the registry behind two calls, for a server that sends whole positions."""

from collections.abc import Collection, Mapping, Sequence
from typing import Generic

from tileglide_client.motion.glide import Pose, Transform, is_finite
from tileglide_client.motion.jitter import DEFAULT_MAX_ALLOWANCE_US
from tileglide_client.motion.registry import DEFAULT_CAPACITY, Key, Registry
from tileglide_client.motion.timeline import Timeline


class Glider(Generic[Key]):
    """Takes each tick's tile positions, and gives smooth positions on each frame.

    Times are integer microseconds on one monotonic clock. A move of up to `reach` tiles glides,
    and a longer one snaps. `max_allowance_us` caps the delay that is added to hide jitter.
    """

    def __init__(
        self,
        tick_duration_us: int = 125_000,
        *,
        reach: int = 1,
        max_allowance_us: int = DEFAULT_MAX_ALLOWANCE_US,
    ) -> None:
        self.tick_duration_us = tick_duration_us
        """The time from a tick to the next. Set it before the commit that it first holds for."""
        self.timeline = Timeline(max_allowance_us)
        self.registry: Registry[Key] = Registry(reach=reach)
        self._present: set[Key] = set()

    def commit(
        self,
        tick: int,
        positions: Mapping[Key, Sequence[int]],
        arrived_us: int,
        *,
        step_ticks: Mapping[Key, float] | None = None,
        teleported: Collection[Key] = (),
    ) -> None:
        """Takes the (x, y) or (x, y, depth) of every entity in sight. Call it for every tick.

        An entity that is left out is retired. A step takes one tick, unless `step_ticks` gives the
        entity another length. Those in `teleported` snap, however short their move. An older tick,
        or any other bad argument, raises ValueError and changes nothing.
        """
        durations, teleported = step_ticks or {}, set(teleported or ())
        transforms = {key: _transform(key, position) for key, position in positions.items()}
        if len(transforms) > DEFAULT_CAPACITY:
            raise ValueError(f"more than {DEFAULT_CAPACITY} entities")
        if not all(is_finite(duration) and duration > 0 for duration in durations.values()):
            raise ValueError("every value of step_ticks must be positive")

        tick = self.timeline.commit(tick, self.tick_duration_us, arrived_us)
        for key in self._present - transforms.keys():
            self.registry.retire(key, tick)
        for key, where in transforms.items():
            if key in self._present:
                duration = durations.get(key, 1.0)
                self.registry.move(key, where, tick, duration, teleported=key in teleported)
            else:
                self.registry.appear(key, where, tick)
        self._present = set(transforms)

    def sample(self, now_us: int) -> dict[Key, Pose]:
        """Where to draw each entity on a frame at `now_us`."""
        time = self.timeline.advance(now_us)
        return {} if time is None else self.registry.sample(time)


def _transform(key: object, position: Sequence[int]) -> Transform:
    if len(position) not in (2, 3) or not all(map(is_finite, position)):
        raise ValueError(f"the position of {key!r} must be (x, y) or (x, y, depth): {position!r}")
    return Transform(*position)
