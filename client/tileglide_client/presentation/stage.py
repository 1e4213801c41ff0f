"""What is shown of one region, and what each MAP will change in it at the render time."""

from dataclasses import replace
from functools import partial

from tileglide_client.presentation.actors import Actors
from tileglide_client.presentation.destination import Destination
from tileglide_client.presentation.scenery import Scenery
from tileglide_client.presentation.schedule import Schedule
from tileglide_client.presentation.sounds import Sounds
from tileglide_client.replica import Replica
from tileglide_client.replica.replica import Commit
from tileglide_protocol.game_info import Speech
from tileglide_protocol.limits import MAX_CACHED_TILES
from tileglide_protocol.messages import Snapshot
from tileglide_protocol.panels import Panel

# Long enough to read one line, and longer for each character.
_NOTICE_US, _READING_US = 3_000_000, 30_000


class Stage:
    """The drawn state of one region. A new map gets a new stage.

    If it `resumes` the stage of a lost connection, the tiles that were explored stay.
    """

    def __init__(self, replica: Replica, resumes: "Stage | None" = None) -> None:
        assert replica.manifest and replica.place, "a new map has been committed"
        self.manifest, self.place = replica.manifest, replica.place
        self.hero_state = replica.hero_state
        self.game = replica.game
        self.panels: tuple[Panel, ...] = ()
        self.notice, self.notice_until = "", 0.0
        self.schedule, self.destination = Schedule(), Destination()
        self.scenery, self._places = Scenery(self.manifest), {self.place}
        if resumes and resumes._shows_region_of(self):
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
            self.schedule.at(tick, partial(self._show_captions, captions, tick))
        if snapshot.game:
            self.schedule.at(tick, partial(setattr, self, "game", snapshot.game))
        if snapshot.panels:
            panels = tuple(replica.panels.values())
            rows = sum(len(each.rows) for each in snapshot.panels if isinstance(each, Panel))
            self.schedule.at(tick, partial(setattr, self, "panels", panels), rows)
        self.actors.commit(commit)
        for cue in snapshot.cues:
            if isinstance(cue, Speech):
                self.actors.say(cue, tick, tick_us)
            else:
                self.schedule.at(tick, partial(self.sounds.cue, replica.game, cue, tick, tick_us))

    def _shows_region_of(self, other: "Stage") -> bool:
        """Whether the two show one region. A region has no name of its own, but its maps do."""
        same = other.place in self._places and self.manifest == other.manifest
        return same and len(self.scenery.cells) <= MAX_CACHED_TILES

    def _show_captions(self, snapshot: Snapshot, tick: int) -> None:
        self.place = snapshot.place or self.place
        self._places.add(self.place)
        self.hero_state = snapshot.hero or self.hero_state
        if snapshot.notice is not None:
            self.notice = snapshot.notice
            shown_us = _NOTICE_US + _READING_US * len(self.notice)
            self.notice_until = tick + shown_us / snapshot.header.tick_duration_us
