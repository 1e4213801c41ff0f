"""Turns commits into frames.

Most changes wait until the render time reaches their tick. A *hard cut* does not: after a new map
or the hero's teleport, what was still to be drawn is of a place that the player has left.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from tileglide_client.motion import Pose, SnapReason, Timeline
from tileglide_client.prediction.actions import PredictedAct
from tileglide_client.presentation.actors import is_teleport
from tileglide_client.presentation.chat import ChatLog
from tileglide_client.presentation.destination import Destination
from tileglide_client.presentation.frame import Frame, HudState, Identity, Snap
from tileglide_client.presentation.stage import Stage
from tileglide_client.presentation.viewpoint import Viewpoint
from tileglide_client.replica import Replica
from tileglide_client.replica.replica import Commit
from tileglide_protocol.commands import Command, Target
from tileglide_protocol.look import SubLayer
from tileglide_protocol.manifest import ClipKind
from tileglide_protocol.messages import Update
from tileglide_protocol.records import Appear, Clear, ClearReason, Climb, Step


class Presentation:
    """The drawn side of one connection. Its frames never read the replica.

    If it `replaces` an earlier connection's, its first frame is a snap, and it keeps the chat and
    the explored map.
    """

    def __init__(
        self, replica: Replica, max_allowance_us: int, *, replaces: "Presentation | None" = None
    ) -> None:
        self.timeline = Timeline(max_allowance_us)
        self._replica = replica
        self._stage: Stage | None = None
        self._lost_stage: Stage | None = replaces._stage if replaces else None
        self._chat: ChatLog = replaces._chat if replaces else ChatLog()
        self._players = replica.players
        self._viewpoint = Viewpoint()
        self._hero_is_down = False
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
        assert replica.hero, "a commit sets it"
        tick_us = snapshot.header.tick_duration_us
        is_down = replica.hero.look.pose is ClipKind.FALLEN
        self._tick = self.timeline.commit(commit.tick, tick_us, arrived_us)

        hero = Identity(replica.hero.entity_id, replica.hero.generation)
        if self._stage is None or snapshot.header.update is Update.NEW_MAP:
            self._cut = SnapReason.NEW_MAP if self._stage else self._cut
            self._stage, self._lost_stage = Stage(replica, self._lost_stage), None
            self.timeline.cut()
            self._viewpoint.cut()
            if self._hero_is_down and not is_down:
                self._stage.actors.mark_return(hero, commit.tick, tick_us)
        elif hero != self._hero or _hero_teleports(commit):
            self._stage.actors.drop_effects()
            self._stage.destination = Destination()
            self.timeline.cut()
        self._hero, self._hero_is_down = hero, is_down

        self._stage.commit(commit)
        if snapshot.view or snapshot.manifest:
            self._viewpoint.change(replica.view, replica.game, commit.tick, tick_us)
        self._players = replica.players
        if snapshot.chat:
            self._chat.add(snapshot.chat, arrived_us)

    def note_command(self, command: Command) -> None:
        """Takes each command that is sent, to mark where a click leads."""
        click = command.click
        clicked = self._replica.entities.get(click.entity_id) if isinstance(click, Target) else None
        if self._stage:
            is_on_item = clicked is not None and clicked.look.sub_layer is SubLayer.ITEM
            self._stage.destination.note(command, is_on_item=is_on_item)

    def disconnect(self) -> None:
        """Shows the last that is known, at once."""
        if self._drawn_tick < self._tick:
            self._cut = self._cut or SnapReason.DISCONNECT
        self.timeline.cut()

    def frame(
        self,
        now_us: int,
        *,
        interpolate: bool,
        lead: Callable[[Pose, float], Pose] | None = None,
        acts: Sequence[PredictedAct] = (),
    ) -> Frame | None:
        """The frame to draw, or None before the first MAP.

        For a predicted hero, `lead` is given its pose and the render time, and moves it ahead.
        `acts` are the clips that it starts on this frame.
        """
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
            poses[self._hero] = lead(poses[self._hero], time.tick)
        for act in acts:
            stage.actors.act_early(self._hero, act, poses[self._hero], time.tick)
        actors, steppers = stage.actors.dressed(poses, time.tick)
        if lead is not None:
            stage.actors.launch_from(actors[self._hero], actors, poses)
        hero = actors.pop(self._hero) if stage.hero_state.is_watching else actors[self._hero]
        drawn, chat = tuple(actors.values()), self._chat

        cut, self._cut = self._cut or (SnapReason.BUFFER_OVERRUN if time.jumped else None), None
        frame = Frame(
            now_us,
            time,
            self._tick,
            stage.manifest,
            stage.place,
            stage.scenery,
            stage.scenery.animated_sprites(now_us),
            hero,
            drawn,
            stage.actors.effects(actors, time.tick),
            (Snap(self._hero.entity_id, cut),) if cut else tuple(snaps),
            stage.hero_state,
            stage.notice if time.tick < stage.notice_until else "",
            self._viewpoint.sample(time.tick, hero, drawn),
            stage.panels,
            HudState(stage.game, chat.lines, chat.fresh(now_us), self._players),
            stage.destination.sample(poses[self._hero], time.tick),
            stage.sounds.take(time.tick, hero, stage.game, steppers),
        )
        frame = frame if interpolate else frame.without_interpolation()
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
