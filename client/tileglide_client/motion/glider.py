"""The timeline and the registry behind two calls, for a server that sends whole positions."""

import math
from collections import OrderedDict
from collections.abc import Collection, Iterable, Mapping, Sequence, Sized
from numbers import Integral
from typing import Any, Generic

from tileglide_client.motion.glide import Pose, Transform, is_finite
from tileglide_client.motion.jitter import DEFAULT_MAX_ALLOWANCE_US, MOST_LOST
from tileglide_client.motion.registry import DEFAULT_CAPACITY, Key, Registry
from tileglide_client.motion.timeline import Timeline

# Below this, a tick's length was surely given in seconds or milliseconds.
_SHORTEST_TICK_US = 1_000


class Glider(Generic[Key]):
    """Takes each tick's positions, and gives smooth positions on each frame.

    Times are integer microseconds on one monotonic clock. A move of up to `reach` on each axis
    glides, and a longer one snaps. `max_allowance_us` caps the delay that is added to hide jitter.
    """

    def __init__(
        self,
        tick_duration_us: int = 125_000,
        *,
        reach: float = 1,
        max_allowance_us: int = DEFAULT_MAX_ALLOWANCE_US,
    ) -> None:
        if not (is_finite(tick_duration_us) and tick_duration_us >= _SHORTEST_TICK_US):
            raise ValueError(f"a tick must be 1,000 microseconds or more, not {tick_duration_us!r}")
        if not (reach == math.inf or (is_finite(reach) and reach > 0)):
            raise ValueError(f"reach must be a number above 0, or math.inf, not {reach!r}")
        self.tick_duration_us = tick_duration_us
        """The time from a tick to the next. Set it before the commit that it first holds for."""
        self.timeline = Timeline(max_allowance_us)
        self.registry: Registry[Key] = Registry(reach=reach)
        self._reach = reach
        self._present: dict[Key, Transform] = {}
        self._left_out: OrderedDict[Key, bool] = OrderedDict()  # oldest first

    def commit(
        self,
        tick: int,
        positions: Mapping[Key, Sequence[float]],
        arrived_us: int,
        *,
        step_ticks: Mapping[Key, float] | None = None,
        teleported: Collection[Key] = (),
    ) -> None:
        """Takes the (x, y) or (x, y, z) of every entity in sight. Call it for every tick.

        An int z is a storey, and a change of storey snaps. A float z glides, as x and y do.

        An entity that is left out is retired. A step takes one tick, unless `step_ticks` gives the
        entity another length. Those in `teleported` snap, however short their move. An older tick
        raises StaleTickError and a bad argument ValueError, and neither changes anything.
        """
        if isinstance(teleported, str | bytes) or not isinstance(teleported or (), Iterable):
            raise ValueError(f"teleported must be a collection of keys, such as [{teleported!r}]")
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
        # A longer gap hides too much of a path for a straight glide to stand in for it.
        lost = gap if 0 < gap <= MOST_LOST else 0
        for key in self._present.keys() - transforms.keys():
            self.registry.retire(key, tick)
            self._left_out[key] = True
        for key, where in transforms.items():
            if key not in self._present:
                self.registry.appear(key, where, tick, is_back=self._left_out.pop(key, False))
            elif key in teleported:
                self.registry.move(key, where, tick, teleported=True)
            else:
                self._move(key, where, tick, durations.get(key, 1.0), lost)
        self._present = transforms
        while len(self._left_out) > DEFAULT_CAPACITY:
            self._left_out.popitem(last=False)

    def sample(self, now_us: int) -> dict[Key, Pose]:
        """Where to draw each entity on a frame at `now_us`."""
        time = self.timeline.advance(now_us)
        if time is None:
            return {}
        return self.registry.sample(time._replace(jumped=self.timeline.is_jumping))

    def _move(self, key: Key, there: Transform, tick: int, step_ticks: float, lost: int) -> None:
        here, steps = self._present[key], lost + 1
        on_storeys = isinstance(here.depth, Integral) and isinstance(there.depth, Integral)
        sloped = not on_storeys and abs(there.depth - here.depth) <= self._reach * steps
        distance = max(abs(there.x - here.x), abs(there.y - here.y))
        taken = min(max(math.ceil(distance / self._reach), 1), steps)
        self.registry.move(key, there, tick - lost, step_ticks * taken, sloped=sloped, steps=steps)


def _transform(key: object, position: Sequence[Any]) -> Transform:
    if (
        not isinstance(position, Sized)
        or len(position) not in (2, 3)
        or not all(map(is_finite, position))
    ):
        raise ValueError(f"the position of {key!r} must be (x, y) or (x, y, z): {position!r}")
    return Transform(*position)
