"""Turns commits into frames.

Most changes wait until the render time reaches their tick. A *hard cut* does not: after a new map
or the hero's teleport, what was still to be drawn is of a place that the player has left.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from tileglide_client.motion import Pose, SnapReason, Timeline
from tileglide_client.presentation.actors import Actors, is_teleport
from tileglide_client.presentation.frame import Frame, Identity, Snap
from tileglide_client.presentation.scenery import Scenery
from tileglide_client.presentation.schedule import Schedule
from tileglide_client.replica import Replica
from tileglide_client.replica.replica import Commit
from tileglide_protocol.manifest import Manifest
from tileglide_protocol.messages import HeroState, Place, Snapshot, Update
from tileglide_protocol.records import Appear, Clear, ClearReason, Climb, Step

# Long enough to read one line.
_NOTICE_US = 3_000_000


class _Stage:
    """What is shown of one region. A new map replaces it whole."""

    def __init__(self, manifest: Manifest, place: Place, replica: Replica) -> None:
        self.manifest = manifest
        self.place = place
        self.hero_state: HeroState = replica.hero_state
        self.notice, self.notice_until = "", 0.0
        self.schedule = Schedule()
        self.scenery = Scenery(manifest)
        self.actors = Actors(manifest, replica, self.scenery, self.schedule)

    def show(self, snapshot: Snapshot, tick: int) -> None:
        self.place = snapshot.place or self.place
        self.hero_state = snapshot.hero or self.hero_state
        if snapshot.notice is not None:
            self.notice = snapshot.notice
            self.notice_until = tick + _NOTICE_US / snapshot.header.tick_duration_us


class Presentation:
    """The drawn side of one connection. It reads the replica only during `commit`.

    If it `replaces` an earlier connection's picture, its first frame is a snap.
    """

    def __init__(self, replica: Replica, max_allowance_us: int, *, replaces: bool = False) -> None:
        self.timeline = Timeline(max_allowance_us)
        self._replica = replica
        self._stage: _Stage | None = None
        self._hero = Identity(0, 0)
        self._tick = 0
        self._drawn_tick = 0.0
        self._cut = SnapReason.NEW_MAP if replaces else None
        self._last_picture: object = None

    @property
    def entity_count(self) -> int:
        """How many entities have a history."""
        return len(self._stage.actors) if self._stage else 0

    def commit(self, commit: Commit, arrived_us: int) -> None:
        """Takes in what the replica has just committed."""
        snapshot, replica = commit.snapshot, self._replica
        assert replica.manifest and replica.place and replica.hero, "a commit sets them all"
        self._tick = self.timeline.commit(commit.tick, snapshot.header.tick_duration_us, arrived_us)

        hero = Identity(replica.hero.entity_id, replica.hero.generation)
        if self._stage is None or snapshot.header.update is Update.NEW_MAP:
            self._cut = SnapReason.NEW_MAP if self._stage else self._cut
            self._stage = _Stage(replica.manifest, replica.place, replica)
            self.timeline.cut()
        elif hero != self._hero or _hero_teleports(commit):
            self._stage.actors.drop_effects()
            self.timeline.cut()
        self._hero = hero

        stage = self._stage
        if commit.cells or commit.sight is not None:
            change = partial(stage.scenery.apply, commit.cells, commit.sight)
            stage.schedule.at(commit.tick, change, len(commit.cells) + len(commit.sight or ()))
        if snapshot.place or snapshot.hero or snapshot.notice is not None:
            captions = replace(snapshot, manifest=None, tiles=(), sight=(), entities=())
            stage.schedule.at(commit.tick, partial(stage.show, captions, commit.tick))
        stage.actors.commit(commit)

    def disconnect(self) -> None:
        """Shows the last that is known, at once."""
        if self._drawn_tick < self._tick:
            self._cut = self._cut or SnapReason.DISCONNECT
        self.timeline.cut()

    def frame(
        self, now_us: int, *, interpolate: bool, lead: Callable[[Pose], Pose] | None = None
    ) -> Frame | None:
        """The frame to draw, or None before the first MAP. `lead` may move the hero ahead."""
        stage, time = self._stage, self.timeline.advance(now_us)
        if stage is None or time is None:
            return None
        if not stage.actors.shows(self._hero, time.tick):  # an odd server has erased its past
            self.timeline.cut()
            time = time._replace(tick=self._tick)
        self._drawn_tick = time.tick
        stage.schedule.run_until(time.tick)
        poses, snaps = stage.actors.poses(time)
        if lead is not None:
            poses[self._hero] = lead(poses[self._hero])
        actors = stage.actors.dressed(poses, time.tick)

        cut, self._cut = self._cut or (SnapReason.BUFFER_OVERRUN if time.jumped else None), None
        frame = Frame(
            now_us,
            time,
            self._tick,
            stage.manifest,
            stage.place,
            stage.scenery,
            stage.scenery.animated_sprites(now_us),
            actors[self._hero],
            tuple(actors.values()),
            stage.actors.effects(actors, time.tick),
            (Snap(self._hero.entity_id, cut),) if cut else tuple(snaps),
            stage.hero_state,
            stage.notice if time.tick < stage.notice_until else "",
        )
        return self._marked(frame if interpolate else frame.without_interpolation())

    def _marked(self, frame: Frame) -> Frame:
        picture = frame.appearance()
        unchanged, self._last_picture = picture == self._last_picture, picture
        return replace(frame, changed=False) if unchanged else frame


def _hero_teleports(commit: Commit) -> bool:
    """Whether the hero is put somewhere, rather than stepping there."""
    tile = None
    for record, entity in commit.records:
        if not entity.is_hero:
            continue
        if isinstance(record, Appear | Step | Climb) and is_teleport(record):
            return True
        if isinstance(record, Clear) and record.reason is ClearReason.REVOKED:
            return True
        if isinstance(record, Appear) and tile is not None and tile.distance(entity.tile) > 1:
            return True
        tile = entity.tile
    return False
