"""What a client measures about itself, for the netgraph and the closing summary."""

from collections import Counter, deque
from typing import NamedTuple

from tileglide_client.motion import SnapReason
from tileglide_client.presentation.frame import Frame
from tileglide_client.stumbles import PRESS_PATIENCE_US, StumbleCounter
from tileglide_protocol.commands import MOVEMENT, InputFlag
from tileglide_protocol.grid import Tile

# The first seconds are spent learning the link, and say little about the clock.
WARM_UP_US = 5_000_000
# A frame hitches when the render time advances this much more or less than it should.
HITCH = 0.25
# The netgraph's width, which live rates are also taken over.
RECENT_US = 4_000_000
# Bounds the netgraph's data at an unlimited frame rate.
_MOST_RECENT = 4096
# Recent means move on in steps of this long.
_MARK_EVERY_US = 250_000


class Mean:
    """A running mean, in constant memory."""

    def __init__(self) -> None:
        self.count = 0
        self.total = 0.0
        self._marks = deque([(0, 0.0)], maxlen=RECENT_US // _MARK_EVERY_US)

    def add(self, value: float) -> None:
        """Takes in a sample."""
        self.count += 1
        self.total += value

    @property
    def value(self) -> float:
        """The mean, or 0 of no samples."""
        return self.total / self.count if self.count else 0.0

    @property
    def recent(self) -> float:
        """The mean since the oldest mark that is kept, or 0 of no samples."""
        count, total = self._marks[0]
        return (self.total - total) / (self.count - count) if self.count > count else 0.0

    def mark(self) -> None:
        """Moves on the start of `recent`."""
        self._marks.append((self.count, self.total))


class MapArrival(NamedTuple):
    """When a whole MAP arrived, and its size in bytes."""

    time_us: int
    tick: int
    size: int
    server_us: int = 0  # the sum of the lengths of the ticks before it


class FrameSample(NamedTuple):
    """What the netgraph plots for one frame."""

    time_us: int
    tick: float
    delay_us: int
    speed: float  # of the render time: 1 is real time
    holding: bool
    snapped: bool
    stumbled: bool = False  # the hero has just picked up again after a stumble


class Smoothness:
    """Delay and hitches over a stretch of frames."""

    def __init__(self) -> None:
        self.delay_us = Mean()
        self.hitched = Mean()


class Diagnostics:
    """Totals since the start, and the last few seconds in detail."""

    def __init__(self) -> None:
        self.arrivals: deque[MapArrival] = deque(maxlen=_MOST_RECENT)
        self.frames: deque[FrameSample] = deque(maxlen=_MOST_RECENT)
        self.map_bytes = Mean()
        """The sizes of every MAP but those that bring a new map."""
        self.entities = 0
        self.holds = 0
        self.snaps: Counter[SnapReason] = Counter()
        self.corrections = 0
        self.reconnections = 0
        self.offline_us = 0
        """The time spent with no connection, which no other figure counts."""
        self.key_to_motion_us = Mean()
        self.stumbles = StumbleCounter()
        self.drawn = Mean()
        """The share of frames that differed from the one before."""
        # The shell that owns the clock fills these in.
        self.traversal_us, self.sort_us, self.frame_work_us = Mean(), Mean(), Mean()
        self._warming, self._warm = Smoothness(), Smoothness()
        self.elapsed_us = 0
        """From the first frame to the last, less `offline_us`."""
        self._last_us: int | None = None
        self._was_offline = False
        self._hero_at: tuple[float, float] | None = None
        self._hero_still, self._was_cut = True, False
        self._pressed_us: int | None = None
        self._ticked_us = -1
        self._destination: Tile | None = None

    @property
    def frame_count(self) -> int:
        """How many frames have had a map to show."""
        return self.drawn.count

    @property
    def drawn_count(self) -> int:
        """How many of those differed from the one before."""
        return round(self.drawn.total)

    @property
    def smoothness(self) -> Smoothness:
        """Delay and hitches after the warm-up, or during it if the run was no longer."""
        return self._warm if self._warm.hitched.count else self._warming

    def note_map(self, arrival: MapArrival, *, new_map: bool) -> None:
        """Takes in a MAP."""
        self.arrivals.append(arrival)
        while arrival.time_us - self.arrivals[0].time_us > RECENT_US:
            self.arrivals.popleft()
        if not new_map:
            self.map_bytes.add(arrival.size)

    def note_press(self, time_us: int, flags: int) -> None:
        """Takes in a key, and starts timing it if it should set a standing hero moving."""
        if flags & (MOVEMENT | InputFlag.RUN):
            self.stumbles.note_press(time_us)
        standing = self._hero_at is not None and self._hero_still
        if flags & MOVEMENT and standing and self._pressed_us is None:
            self._pressed_us = time_us

    def note_command(self, time_us: int, *, can_step: bool) -> None:
        """Takes in an input tick. A press that a wall or the game stopped is not timed."""
        if self._pressed_us is not None and self._ticked_us < self._pressed_us <= time_us:
            self._pressed_us = self._pressed_us if can_step else None
        self._ticked_us = time_us

    def note_offline(self, now_us: int) -> None:
        """Takes in a frame that shows the last picture of a connection that has ended."""
        self.offline_us += self._time_since_last_frame(now_us)
        self._was_offline, self._pressed_us = True, None
        self.stumbles.start_afresh()

    def note_frame(self, frame: Frame, delay_us: int, tick_us: int, entities: int) -> None:
        """Takes in a frame of a live connection."""
        now_us = frame.now_us
        last = self.frames[-1] if self.frames and not self._was_offline else None
        self.elapsed_us += self._time_since_last_frame(now_us)
        self._was_offline = False
        speed, holding = 1.0, frame.time.held > 0
        if last is not None and now_us > last.time_us:
            speed = (frame.time.tick - last.tick) * tick_us / (now_us - last.time_us)
            stretch = self._warm if self.elapsed_us >= WARM_UP_US else self._warming
            stretch.delay_us.add(delay_us)
            if not (frame.time.cut or self._was_cut):  # a hard cut has no speed to judge
                stretch.hitched.add(abs(speed - 1) > HITCH)
            self.holds += holding and not last.holding
            if now_us // _MARK_EVERY_US > last.time_us // _MARK_EVERY_US:
                for mean in (self.drawn, self.traversal_us, self.sort_us, self.frame_work_us):
                    mean.mark()

        self._was_cut, snapped = frame.time.cut, bool(frame.snaps)
        events = holding, snapped, self._stumbled(frame)
        self.frames.append(FrameSample(now_us, frame.time.tick, delay_us, speed, *events))
        while now_us - self.frames[0].time_us > RECENT_US:
            self.frames.popleft()
        self.snaps.update(snap.reason for snap in frame.snaps)
        self.entities = entities
        self.drawn.add(frame.changed)
        self._time_press(frame)

    def _time_since_last_frame(self, now_us: int) -> int:
        last_us, self._last_us = self._last_us, now_us
        return 0 if last_us is None else now_us - last_us

    def _stumbled(self, frame: Frame) -> bool:
        hero = frame.hero
        if frame.destination not in (None, self._destination):
            self.stumbles.note_press(frame.now_us)
        self._destination = frame.destination
        snapped = any(snap.entity_id == hero.identity.entity_id for snap in frame.snaps)
        return self.stumbles.note_frame(frame.now_us, hero.x, hero.y, snapped=snapped)

    def _time_press(self, frame: Frame) -> None:
        at = frame.hero.x, frame.hero.y
        self._hero_still, self._hero_at = self._hero_at in (at, None), at
        if self._pressed_us is None:
            return
        waited_us = frame.now_us - self._pressed_us
        if not self._hero_still:
            self.key_to_motion_us.add(waited_us)
        if not self._hero_still or waited_us > PRESS_PATIENCE_US:
            self._pressed_us = None
