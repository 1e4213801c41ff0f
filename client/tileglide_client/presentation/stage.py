"""What is shown of one region, and what each MAP will change in it at the render time."""

from dataclasses import replace
from functools import partial

from tileglide_client.presentation.actors import Actors
from tileglide_client.presentation.destination import Destination
from tileglide_client.presentation.frame import HudState
from tileglide_client.presentation.scenery import Scenery
from tileglide_client.presentation.schedule import Schedule
from tileglide_client.presentation.sounds import Sounds
from tileglide_client.replica import Replica
from tileglide_client.replica.replica import Commit
from tileglide_protocol.extensions import Speech
from tileglide_protocol.limits import MAX_CACHED_TILES
from tileglide_protocol.messages import Snapshot

# Long enough to read one line, and longer for each character.
_NOTICE_US, _READING_US = 3_000_000, 30_000


class Stage:
    """A new map replaces it whole. If it `resumes` a lost one, the explored tiles stay."""

    def __init__(self, replica: Replica, resumes: "Stage | None" = None) -> None:
        assert replica.manifest and replica.place, "a new map has been committed"
        self.manifest, self.place = replica.manifest, replica.place
        self.hero_state = replica.hero_state
        self.hud = HudState(replica.game)
        self.notice, self.notice_until = "", 0.0
        self.schedule, self.destination = Schedule(), Destination()
        self.scenery, self._places = Scenery(self.manifest), {self.place}
        if resumes and resumes._is_of(self):
            resumes.schedule.run_until(float("inf"))
            self.scenery, self._places = resumes.scenery, resumes._places
        self.sounds = Sounds(self.manifest.projection)
        self.actors = Actors(self.manifest, replica, self.scenery, self.schedule)
        self._replica = replica

    def commit(self, commit: Commit) -> None:
        """Schedules all that a commit changes."""
        snapshot, tick, replica = commit.snapshot, commit.tick, self._replica
        tick_us = snapshot.header.tick_duration_us
        if commit.cells or commit.sight is not None:
            change = partial(self.scenery.apply, commit.cells, commit.sight)
            self.schedule.at(tick, change, len(commit.cells) + len(commit.sight or ()))
        if snapshot.place or snapshot.hero or snapshot.notice is not None:
            captions = replace(snapshot, manifest=None, tiles=(), sight=(), entities=())
            self.schedule.at(tick, partial(self._caption, captions, tick))
        if snapshot.game or snapshot.hud or snapshot.inventory or snapshot.dialogue:
            hud = HudState(
                replica.game, replica.hud.rows, replica.inventory.items, replica.dialogue
            )
            size = len(hud.rows) + len(hud.inventory)
            self.schedule.at(tick, partial(setattr, self, "hud", hud), size)
        self.actors.commit(commit)
        for cue in snapshot.cues:
            if isinstance(cue, Speech):
                self.actors.say(cue, tick, tick_us)
            elif replica.game is not None:
                self.schedule.at(tick, partial(self.sounds.cue, replica.game, cue, tick, tick_us))

    def _is_of(self, other: "Stage") -> bool:
        """Whether the two show one region. A region has no name of its own, but its maps do."""
        same = other.place in self._places and self.manifest == other.manifest
        return same and len(self.scenery.cells) <= MAX_CACHED_TILES

    def _caption(self, snapshot: Snapshot, tick: int) -> None:
        self.place = snapshot.place or self.place
        self._places.add(self.place)
        self.hero_state = snapshot.hero or self.hero_state
        if snapshot.notice is not None:
            self.notice = snapshot.notice
            shown_us = _NOTICE_US + _READING_US * len(self.notice)
            self.notice_until = tick + shown_us / snapshot.header.tick_duration_us
