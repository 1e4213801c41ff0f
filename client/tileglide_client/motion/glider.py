"""The timeline and the registry behind two calls, for a server that sends whole positions."""

from collections.abc import Collection, Mapping, Sequence, Sized
from typing import Generic

from tileglide_client.motion.glide import Pose, Transform, is_finite
from tileglide_client.motion.jitter import DEFAULT_MAX_ALLOWANCE_US
from tileglide_client.motion.registry import DEFAULT_CAPACITY, Key, Registry
from tileglide_client.motion.timeline import Timeline

# A longer gap hides too much of a path for a straight glide to stand in for it.
_MOST_LOST = 3
# Below this, a tick's length was surely given in seconds or milliseconds.
_SHORTEST_TICK_US = 1_000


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
        if not (is_finite(tick_duration_us) and tick_duration_us >= _SHORTEST_TICK_US):
            raise ValueError(f"a tick must be 1,000 microseconds or more, not {tick_duration_us!r}")
        if not (is_finite(reach) and reach >= 1):
            raise ValueError(f"reach must be at least 1, not {reach!r}")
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
        entity another length. Those in `teleported` snap, however short their move. An older tick
        raises StaleTickError and a bad argument ValueError, and neither changes anything.
        """
        durations, teleported = step_ticks or {}, set(teleported or ())
        if not (isinstance(positions, Mapping) and isinstance(durations, Mapping)):
            raise ValueError("positions and step_ticks must be mappings, such as dicts")
        transforms = {key: _transform(key, position) for key, position in positions.items()}
        if len(transforms) > DEFAULT_CAPACITY:
            raise ValueError(f"more than {DEFAULT_CAPACITY} entities")
        if not all(is_finite(duration) and duration > 0 for duration in durations.values()):
            raise ValueError("every value of step_ticks must be positive")

        before = self.timeline.newest_tick
        tick = self.timeline.commit(tick, self.tick_duration_us, arrived_us)
        if before is None:
            self.timeline.cut()
        gap = 0 if before is None else tick - before - 1
        lost = gap if 0 < gap <= _MOST_LOST else 0
        for key in self._present - transforms.keys():
            self.registry.retire(key, tick)
        for key, where in transforms.items():
            if key not in self._present:
                self.registry.appear(key, where, tick)
            elif key in teleported:
                self.registry.move(key, where, tick, teleported=True)
            else:
                duration = max(durations.get(key, 1.0), lost + 1 if lost else 0)
                self.registry.move(key, where, tick - lost, duration, steps=lost + 1)
        self._present = set(transforms)

    def sample(self, now_us: int) -> dict[Key, Pose]:
        """Where to draw each entity on a frame at `now_us`."""
        time = self.timeline.advance(now_us)
        return {} if time is None else self.registry.sample(time)


def _transform(key: object, position: Sequence[int]) -> Transform:
    if (
        not isinstance(position, Sized)
        or len(position) not in (2, 3)
        or not all(map(is_finite, position))
    ):
        raise ValueError(f"the position of {key!r} must be (x, y) or (x, y, depth): {position!r}")
    return Transform(*position)
