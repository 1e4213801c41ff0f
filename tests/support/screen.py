"""A party's `me`, with a presentation on a perfect link."""

from tests.support.party import Party
from tileglide_client.motion.jitter import DEFAULT_MAX_ALLOWANCE_US
from tileglide_client.presentation.presentation import Presentation
from tileglide_protocol.limits import DEFAULT_TICK_US
from tileglide_protocol.messages import Snapshot, Update


class Screen:
    """Tick 0 has been drawn. Frames are an eighth of a tick apart, unless told otherwise."""

    def __init__(self, plan, *, frames_per_tick=8, tick_us=DEFAULT_TICK_US, **options):
        self.party = Party(plan, tick_duration_us=tick_us, **options)
        self.me = self.party.me
        self.presentation = Presentation(self.me.replica, DEFAULT_MAX_ALLOWANCE_US)
        self.now_us = 0
        self._tick_us, self._frames_per_tick = tick_us, frames_per_tick
        self.run(1)

    def frames(self, ticks, flags=""):
        """Holds some keys, and yields each frame while its scenery is as it was drawn."""
        self.me.hold(flags)
        for _ in range(ticks):
            self.party.run()
            yield from self._show(self.me.commits[-1])

    def run(self, ticks, flags=""):
        return list(self.frames(ticks, flags))

    def forge(self, *records, ticks_on=1):
        """Shows a MAP that tileglide's own server would not send. Only forged ones may follow."""
        replica = self.me.replica
        tick = replica.tick + ticks_on
        header = replica.header._replace(update=Update.SAME_MAP, simulation_tick=tick)
        return list(self._show(replica.commit(Snapshot(header, entities=records))))

    def _show(self, commit):
        self.presentation.commit(commit, self.now_us)
        for index in range(self._frames_per_tick):
            now_us = self.now_us + index * self._tick_us // self._frames_per_tick
            yield self.presentation.frame(now_us, interpolate=True)
        self.now_us += self._tick_us


def actors(frame, figure):
    """A frame's actors that have the named figure."""
    names = [each.name for each in frame.manifest.figures]
    return [actor for actor in frame.actors if names[actor.look.figure] == figure]


def track(frames, figure):
    """(render time, actor) for each time that a figure is drawn."""
    return [(frame.time.tick, actor) for frame in frames for actor in actors(frame, figure)]


def snaps(frames):
    return [snap.reason for frame in frames for snap in frame.snaps]
