"""The histories of every entity that may be drawn, by identity.

Identity, not position or appearance, says what happened: two twins that swap tiles are two steps,
and an entity that is retired and shown on the next tile within one tick has taken a step.
"""

import math
from collections.abc import Hashable
from typing import Generic, NamedTuple, TypeVar

from tileglide_client.motion.glide import Glide, Pose, Transform
from tileglide_client.motion.history import History
from tileglide_client.motion.snaps import SnapReason, why_snap
from tileglide_client.motion.timeline import RenderTime

Key = TypeVar("Key", bound=Hashable)

# Room for a full view of entities, and as many again that are retired but still being drawn.
DEFAULT_CAPACITY = 8192


class LastStep(NamedTuple):
    """The step that an entity is taking as it appears. Times are in ticks."""

    end: float
    duration: float
    origin: Transform | None = None  # None if the viewer may not know it: then no glide is shown


class Registry(Generic[Key]):
    """Takes what happened to entities on each tick, and gives their poses on each frame.

    Ticks are the unwrapped ones that `Timeline.commit` returns, in order. A step may span `reach`
    tiles. At `capacity`, retired entities make way for new ones; if there are none, `appear`
    raises ValueError.
    """

    def __init__(self, capacity: int = DEFAULT_CAPACITY, reach: float = 1) -> None:
        self._capacity = capacity
        self._reach = reach
        self._histories: dict[Key, History] = {}
        self._retired: dict[Key, None] = {}  # an ordered set, oldest first
        self.snaps: dict[Key, SnapReason] = {}
        """The entities that snapped on the last frame sampled."""

    def __len__(self) -> int:
        return len(self._histories)

    def __contains__(self, key: object) -> bool:
        return key in self._histories

    def appear(
        self,
        key: Key,
        where: Transform,
        tick: int,
        last_step: LastStep | None = None,
        *,
        teleported: bool = False,
        sloped: bool = False,
        is_back: bool = False,
    ) -> None:
        """Shows an entity on its tile from `tick`, or on its last step if that has an origin.

        It is a `VISIBILITY` snap if the entity is still being drawn from before it was retired.
        Pass `is_back` to report that snap however long ago the entity went.
        """
        history = self._histories.get(key)
        if history is not None and history.retired_on == tick:
            history.reprieve()
        self._retired.pop(key, None)
        if history is not None and history.retired_on is None:
            duration = last_step.duration if last_step else 1.0
            self.move(key, where, tick, duration, teleported=teleported, sloped=sloped)
            return

        is_back |= history is not None
        if history is None:
            self._make_room()
            history = self._histories[key] = History()
        if last_step is None or last_step.origin is None:
            busy_until = last_step.end if last_step else -math.inf
            history.appear(Glide.at_rest(where), tick, busy_until, is_back=is_back)
        else:
            start = last_step.end - last_step.duration
            glide = Glide(last_step.origin, where, start, last_step.end)
            history.appear(glide, max(start, tick - 1), last_step.end, is_back=is_back)

    def move(
        self,
        key: Key,
        where: Transform,
        tick: int,
        duration: float = 1.0,
        *,
        teleported: bool = False,
        sloped: bool = False,
        steps: int = 1,
    ) -> None:
        """Adds a step that takes `duration` ticks. With `sloped`, a change of elevation blends.

        It may stand for the `steps` of several ticks from `tick` on, if all but the last snapshot
        were lost, and then reaches further.

        Raises KeyError for an entity that is not there, and ValueError for a duration that is not
        positive.
        """
        history = self._present(key)
        if not 0 < duration < math.inf:
            raise ValueError(f"a step's duration must be positive, not {duration}")
        here = history.transform
        if here is None or (here == where and not teleported):
            return
        snap = why_snap(
            here, where, teleported=teleported, sloped=sloped, reach=self._reach * steps
        )
        history.move(where, tick, duration, snap, lost=steps - 1)

    def retire(self, key: Key, tick: int) -> None:
        """Removes an entity when the render time reaches `tick`. KeyError if it is not there."""
        self._present(key).retire(tick)
        self._retired[key] = None

    def erase(self, key: Key) -> None:
        """Removes an entity and its history at once, if it is known."""
        self._histories.pop(key, None)
        self._retired.pop(key, None)

    def pose_at(self, key: Key, tick: float) -> Pose | None:
        """An entity's pose at a render time that is still to be drawn, without using it up."""
        history = self._histories.get(key)
        return history.pose_at(tick) if history else None

    def sample(self, time: RenderTime) -> dict[Key, Pose]:
        """The pose of each entity that shows at a frame's time. Also sets `snaps`."""
        poses, self.snaps = {}, {}
        for key, history in self._histories.items():
            pose, snap = history.sample(time)
            if pose is not None:
                poses[key] = pose
            if snap is not None:
                self.snaps[key] = snap
        for key in [key for key in self._retired if self._histories[key].is_over]:
            self.erase(key)
        return poses

    def _present(self, key: Key) -> History:
        if key not in self._histories or key in self._retired:
            raise KeyError(f"{key!r} has not appeared, or has been retired")
        return self._histories[key]

    def _make_room(self) -> None:
        if len(self._histories) < self._capacity:
            return
        if not self._retired:
            raise ValueError(f"more than {self._capacity} entities")
        self.erase(next(iter(self._retired)))
