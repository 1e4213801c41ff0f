"""One entity's past, from the render time up to the newest tick.

A history is a queue of *spans*, each a glide or an absence that takes over at some render time.
Snapshots append to it and frames use it up. Since every step keeps its own glide, snapshots that
arrive together still walk round a corner instead of cutting it.

A step on tick k glides from the end of the glide before, but from no earlier than k - 1. The first
half keeps speed constant when steps do not take whole ticks. The second keeps the first step after
a rest from being smeared over the rest.
"""

import math
from dataclasses import dataclass

from tileglide_client.motion.glide import Glide, Pose, Transform
from tileglide_client.motion.snaps import SnapReason
from tileglide_client.motion.timeline import RenderTime

# Enough for an arrow over the largest allowance, or a runner during a minute without frames.
MAX_SPANS = 512


@dataclass(slots=True)
class _Span:
    since: float
    glide: Glide | None  # None while the entity is absent
    snap: SnapReason | None = None


class History:
    """Where one entity is at each render time that is still to be drawn."""

    __slots__ = (
        "_busy_until",
        "_drawn",
        "_last",
        "_overran",
        "_ran_on_to",
        "_spans",
        "_steady",
        "_steady_until",
    )

    def __init__(self) -> None:
        self._spans = [_Span(-math.inf, None)]
        self._last: Glide | None = None
        self._busy_until = -math.inf
        self._drawn = -math.inf
        # The time up to which the current glide was drawn during a hold, ahead of the render time.
        self._ran_on_to = -math.inf
        # Whether a full queue has dropped a span, which the next frame reports as a snap.
        self._overran = False
        # The glide that was last drawn, and how long nothing else has to be looked at.
        self._steady: Glide | None = None
        self._steady_until = -math.inf

    @property
    def transform(self) -> Transform | None:
        """Where the entity was last reported to be."""
        return self._last.destination if self._last else None

    @property
    def retired_on(self) -> float | None:
        """When the entity goes, if its last news is that it does."""
        newest = self._spans[-1]
        return newest.since if newest.glide is None else None

    @property
    def is_over(self) -> bool:
        """Whether nothing is left to draw."""
        return len(self._spans) == 1 and self._spans[0].glide is None

    def appear(self, glide: Glide, since: float, busy_until: float, *, is_back: bool) -> None:
        """Shows the entity from `since`, with no glide from where it was before."""
        self._busy_until = busy_until
        self._append(_Span(since, glide, SnapReason.VISIBILITY if is_back else None))

    def move(
        self, there: Transform, tick: int, duration: float, snap: SnapReason | None, lost: int = 0
    ) -> None:
        """Adds a step that takes `duration` ticks, or a snap in its place.

        If snapshots were `lost` from `tick` on, it may have begun that many ticks later.
        """
        assert self._last is not None, "an entity appears before it moves"
        start = max(self._busy_until, tick - 1)
        end = max(start + duration, tick + lost) if lost else start + duration
        start = max(start, self._drawn)  # late news still sets out from where the entity is drawn
        if snap is None and start >= end:
            snap = SnapReason.STALE_HISTORY
        if snap is None and start > tick + lost:
            snap = SnapReason.BUFFER_OVERRUN  # it steps faster than its durations allow

        travelled = self._last.travelled_before + self._last.length
        if snap:
            self._busy_until = tick
            self._append(_Span(tick, Glide.at_rest(there, travelled), snap))
        else:
            self._busy_until = end
            self._append(_Span(start, Glide(self._last.destination, there, start, end, travelled)))

    def retire(self, tick: int) -> None:
        """Hides the entity from `tick` on. Glides that end before then are still drawn."""
        self._append(_Span(tick, None))

    def reprieve(self) -> None:
        """Takes back `retire`."""
        self._spans.pop()

    def pose_at(self, time: float) -> Pose | None:
        """The pose at a render time that is still to be drawn, or None if it is absent then."""
        for span in reversed(self._spans):
            if span.since <= time:
                return span.glide.pose_at(time) if span.glide else None
        return None

    def sample(self, time: RenderTime) -> tuple[Pose | None, SnapReason | None]:
        """Uses the history up to a frame's time. Gives the pose, and why it snapped if it did."""
        tick, steady = time.tick, self._steady
        if steady is not None and tick < self._steady_until and not (time.held or time.jumped):
            self._drawn = tick
            return steady.pose_at(tick), None

        spans, snap = self._spans, None
        skipped_from = self.pose_at(max(self._drawn, self._ran_on_to)) if time.jumped else None
        self._drawn, self._steady = tick, None
        if self._overran:
            self._overran, snap = False, SnapReason.BUFFER_OVERRUN
        while len(spans) > 1 and spans[1].since <= tick:
            del spans[0]
            self._ran_on_to = -math.inf
            snap = spans[0].snap or snap

        glide = spans[0].glide
        if glide is None:
            return None, None
        # The server has already confirmed this glide's tile, so finishing it during a hold is no
        # guess. Afterwards the entity waits for the render time rather than go back.
        if time.held:
            self._ran_on_to = max(self._ran_on_to, min(tick + time.held, glide.end))
        pose = glide.pose_at(tick if tick > self._ran_on_to else self._ran_on_to)
        if tick >= self._ran_on_to:
            self._steady, self._steady_until = glide, spans[1].since if spans[1:] else math.inf
        if skipped_from and skipped_from[:3] != pose[:3]:
            snap = snap or SnapReason.BUFFER_OVERRUN
        return pose, snap

    def _append(self, span: _Span) -> None:
        self._last, self._steady = span.glide or self._last, None
        span.since = max(span.since, self._spans[-1].since)
        self._spans.append(span)
        if len(self._spans) > MAX_SPANS:
            del self._spans[0]
            self._overran = True
