"""Carries timestamped events from any thread to the ticks that they belong to.

Producers append to one of two incoming lists. The consumer swaps the two under a lock that is held
for no more than that, so however slowly it handles events, no producer waits for it. What it
collects goes into a master list, in order of time, from which each tick takes its share.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from threading import Lock

from tileglide_client.input.events import Button, InputEvent, PointerMove, ReleaseAll

# Two seconds of a 1,000 Hz mouse, and as many key events again.
DEFAULT_CAPACITY = 4096

_TIME = attrgetter("time_us")


class InputBuffer:
    """`post` from any thread; `collect` and `take` from one.

    Each of its lists holds `capacity` events. When one is full, pointer motion is dropped first.
    If that is not enough, the newest events are dropped and a `ReleaseAll` stands in for them, so
    that a lost release never leaves a key stuck.
    """

    def __init__(self, capacity: int = DEFAULT_CAPACITY) -> None:
        if capacity < 2:
            raise ValueError(f"capacity must be at least 2, not {capacity}")
        self._capacity = capacity
        self._lock = Lock()
        self._incoming: list[InputEvent] = []
        self._spare: list[InputEvent] = []
        self._master: list[InputEvent] = []

    def post(self, event: InputEvent) -> None:
        """Adds an event."""
        with self._lock:
            incoming = self._incoming
            if len(incoming) < self._capacity // 2:
                incoming.append(event)
            elif isinstance(event, PointerMove):
                # Half is kept for buttons and clicks, which motion must never crowd out.
                if isinstance(incoming[-1], PointerMove):
                    incoming[-1] = event
            elif len(incoming) < self._capacity:
                incoming.append(event)
            else:
                incoming[-1] = ReleaseAll(max(event.time_us, incoming[-1].time_us))

    def collect(self, screen: Callable[[InputEvent], Iterable[InputEvent]] | None = None) -> None:
        """Makes what has been posted ready to take. Call it once a frame.

        `screen` sees each event at once, in order of time, and returns the events that the ticks
        are to get in its place. That is where a menu takes its keys.
        """
        with self._lock:
            posted, self._incoming = self._incoming, self._spare
        self._spare = posted
        events = sorted(posted, key=_TIME)
        posted.clear()

        if screen is not None:
            events = [kept for event in events for kept in screen(event)]
        self._master += events
        self._master.sort(key=_TIME)
        if len(self._master) > self._capacity:
            self._shed()

    def take(self, until_us: int) -> list[InputEvent]:
        """Removes and returns the events up to a time. A run of pointer motion becomes its last."""
        count = bisect_right(self._master, until_us, key=_TIME)
        events, self._master = self._master[:count], self._master[count:]
        return _merge_motion(events)

    def peek(self) -> list[Button | ReleaseAll]:
        """The button events that are collected but not yet taken."""
        return [event for event in self._master if isinstance(event, Button | ReleaseAll)]

    @property
    def waiting(self) -> Sequence[InputEvent]:
        """Every event that is collected but not yet taken."""
        return self._master

    def _shed(self) -> None:
        self._master = _merge_motion(self._master)
        if len(self._master) > self._capacity:
            self._master[self._capacity - 1 :] = [ReleaseAll(self._master[-1].time_us)]


def _merge_motion(events: list[InputEvent]) -> list[InputEvent]:
    merged: list[InputEvent] = []
    for event in events:
        if merged and isinstance(event, PointerMove) and isinstance(merged[-1], PointerMove):
            merged.pop()
        merged.append(event)
    return merged
