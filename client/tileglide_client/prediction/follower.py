"""Draws a predicted hero: it passes through waypoints, each at its own time.

Times are in input ticks, so glides chain without a gap however the input clock is steered.
"""

import math
from collections import deque
from typing import NamedTuple

from tileglide_client.motion import Pose, Transform
from tileglide_client.motion.glide import Glide

# Waypoints that have fallen behind are made up for at two tiles a tick, and no faster.
_QUICKEST_STEP = 0.5


class _Waypoint(NamedTuple):
    where: Transform
    end: float


class Follower:
    """Starts from a pose as it is drawn, and moves only in straight lines between waypoints."""

    def __init__(self, pose: Pose, now: float) -> None:
        self._pose = pose  # where the current glide set out from
        self._start = now - pose.rested
        self._last_reached = pose.destination if pose.progress == 1 else pose.origin
        self._way: deque[_Waypoint] = deque()
        self._started: float | None = pose.started
        if pose.progress < 1:
            self.add(pose.destination, now, now)

    @property
    def is_at_rest(self) -> bool:
        """Whether no waypoint was left at the last `pose_at`."""
        return not self._way

    @property
    def is_between_tiles(self) -> bool:
        """Whether the current glide set out from anywhere but a tile, as after `stop`."""
        return self._pose.progress < 1

    @property
    def ends(self) -> tuple[Transform, Transform]:
        """The tiles at either end of the glide that is under way."""
        return self._last_reached, self._way[0].where if self._way else self._last_reached

    @property
    def goal(self) -> Transform:
        """Where it will come to rest."""
        return self._way[-1].where if self._way else self._last_reached

    def add(self, where: Transform, earliest: float, end: float, duration: float = 0) -> None:
        """Adds a waypoint beside the last. Its glide lasts until `end`, and at least `duration`."""
        if not self._way:
            self._start, self._started = max(self._start, earliest), None
        start = self._way[-1].end if self._way else self._start
        self._way.append(_Waypoint(where, max(end, start + max(duration, _QUICKEST_STEP))))

    def stop(self, now: float) -> None:
        """Drops every waypoint, in mid-glide. The next that is added must be beside both `ends`."""
        if self._way:
            self._pose, self._start = self._between(now), now
            self._way.clear()

    def settle(self, now: float) -> None:
        """Goes back to the last tile, if it was stopped between two and given nowhere to go."""
        if not self._way and self.is_between_tiles:
            self.add(self._last_reached, now, now)

    def jump(self, where: Transform, now: float) -> None:
        """Drops every waypoint, and stands on a tile."""
        self._way.clear()
        self._pose = Glide.at_rest(where, self._pose.travelled).pose_at(now)
        self._last_reached, self._start = where, now

    def catch_up(self, now: float) -> None:
        """Passes the waypoints whose time has come."""
        while self._way and self._way[0].end <= now:
            self._pose = self._between(self._way[0].end)
            self._last_reached, self._start = self._way.popleft()
            self._started = None if self._way else self._started

    def pose_at(self, now: float, render_tick: float) -> Pose:
        """The pose to draw. Its `started` is in render time, like any other pose's."""
        self.catch_up(now)
        if self._started is None:
            self._started = render_tick
        pose = self._between(now) if self._way else self._pose._replace(rested=now - self._start)
        return pose._replace(started=self._started)

    def _between(self, now: float) -> Pose:
        (there, end), here = self._way[0], self._pose
        origin = self._last_reached if there != self._last_reached else here.destination
        share = min(max((now - self._start) / (end - self._start), 0), 1)
        start, goal = (here.x, here.y, here.z), (there.x, there.y, there.depth + there.height)
        x, y, z = (b - (b - a) * (1 - share) for a, b in zip(start, goal, strict=True))
        left = max(abs(there.x - x), abs(there.y - y))
        travelled = here.travelled + math.hypot(x - here.x, y - here.y)
        return Pose(x, y, z, origin, there, max(1 - left, 0), travelled, here.started, 0.0)
