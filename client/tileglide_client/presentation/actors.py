"""The entities of one region, as drawn: what each record does to glides, puppets and effects."""

from collections import deque
from functools import partial

from tileglide_client.motion import LastStep, Pose, Registry, RenderTime, SnapReason, Transform
from tileglide_client.presentation.effects import Effects
from tileglide_client.presentation.flight import FlightLine
from tileglide_client.presentation.frame import Actor, Effect, EffectKind, Identity, Snap
from tileglide_client.presentation.puppet import Puppet
from tileglide_client.presentation.scenery import Scenery
from tileglide_client.presentation.schedule import Schedule
from tileglide_client.replica import Entity, Replica
from tileglide_client.replica.replica import Commit
from tileglide_protocol.extensions import Speech
from tileglide_protocol.grid import OFFSETS, STOREY, Tile
from tileglide_protocol.limits import MAX_ENTITIES
from tileglide_protocol.manifest import Manifest
from tileglide_protocol.records import (
    Act,
    Appear,
    Change,
    Clear,
    ClearReason,
    Climb,
    Hit,
    Motion,
    Status,
    Step,
)
from tileglide_protocol.steps import SUBTICKS, joined

_GLIDES = int(Motion.INTERPOLATABLE)
_GLIDE_BITS = int(Motion.INTERPOLATABLE | Motion.SNAP)
_MOVES = Step, Climb
_PROJECTILE = int(Motion.PROJECTILE)
_CHARGING, _FALLEN = int(Status.CHARGING), int(Status.FALLEN)
_LAST_EFFECTS = {ClearReason.DIED: EffectKind.KILL, ClearReason.IMPACT: EffectKind.IMPACT}


class Actors:
    """Everybody who is drawn, or is about to be."""

    def __init__(
        self, manifest: Manifest, replica: Replica, scenery: Scenery, schedule: Schedule
    ) -> None:
        self._manifest = manifest
        self._replica = replica
        self._scenery = scenery
        self._schedule = schedule
        self._registry: Registry[Identity] = Registry()
        self._puppets: dict[Identity, Puppet] = {}
        self._effects = Effects()
        self._revoked: deque[Identity] = deque(maxlen=MAX_ENTITIES)
        self._flown: dict[FlightLine, list[Tile]] = {}  # the steps of the commit being read

    def __len__(self) -> int:
        return len(self._registry)

    def commit(self, commit: Commit) -> None:
        """Takes in a commit's records."""
        tick, tick_us = commit.tick, commit.snapshot.header.tick_duration_us
        for record, entity in commit.records:
            identity = Identity._make(entity[:2])
            if isinstance(record, _MOVES):  # nearly all are, and `match` is slow
                self._step(identity, record, entity, tick)
                continue
            match record:
                case Appear():
                    self._appear(identity, record, entity, tick)
                    self._note_status(identity, entity.look.status, tick, tick_us)
                case Change():
                    self._change(self._puppets[identity], record, entity, tick)
                    self._note_status(identity, entity.look.status, tick, tick_us)
                case Act():
                    # Like a glide, it spans the tick before: an arrow is seen to leave the bow.
                    act = partial(self._puppets[identity].act, record, tick - 1)
                    self._schedule.at(tick - 1, act)
                case Hit():
                    self._effects.start(
                        EffectKind.DAMAGE, identity, tick, tick_us, damage=record.damage
                    )
                case Clear():
                    self._clear(identity, record.reason, tick, tick_us)
        self._extend_flights()
        self._forget_the_gone()

    def say(self, speech: Speech, tick: int, tick_us: int) -> None:
        """Puts words over an entity from a tick on, in place of its last."""
        if entity := self._replica.entities.get(speech.entity_id):
            identity = Identity(entity.entity_id, entity.generation)
            self._effects.stop(EffectKind.SPEECH, identity, tick)
            if speech.text:
                self._effects.start(EffectKind.SPEECH, identity, tick, tick_us, text=speech.text)

    def mark_return(self, identity: Identity, tick: int, tick_us: int) -> None:
        """Shows that an entity is back after a fall."""
        self._effects.start(EffectKind.RETURN, identity, tick, tick_us)

    def drop_effects(self) -> None:
        """Ends the effects of what has happened, running or due."""
        self._effects.cut()

    def shows(self, identity: Identity, tick: float) -> bool:
        """Whether an entity has a pose at a render time that is still to be drawn."""
        return self._registry.pose_at(identity, tick) is not None

    def poses(self, time: RenderTime) -> tuple[dict[Identity, Pose], list[Snap]]:
        """Where everybody is on a frame, and who snapped to get there."""
        poses = self._registry.sample(time)
        reasons = self._registry.snaps | dict.fromkeys(self._revoked, SnapReason.VISIBILITY)
        self._revoked.clear()
        return poses, [Snap(identity.entity_id, reason) for identity, reason in reasons.items()]

    def dressed(
        self, poses: dict[Identity, Pose], tick: float
    ) -> tuple[dict[Identity, Actor], list[Actor]]:
        """What to draw for some poses, and those of them who have just begun a step."""
        puppets, scenery = self._puppets, self._scenery
        stepping: list[Identity] = []
        actors = {
            key: puppets[key].actor(pose, tick, scenery, stepping) for key, pose in poses.items()
        }
        return actors, [actors[key] for key in stepping]

    def effects(self, actors: dict[Identity, Actor], tick: float) -> tuple[Effect, ...]:
        """The effects that go with a frame's actors."""
        return self._effects.sample(tick, actors)

    def _step(self, identity: Identity, record: Step | Climb, entity: Entity, tick: int) -> None:
        puppet = self._puppets[identity]
        self._registry.move(
            identity,
            _transform(entity),
            tick,
            record.duration / SUBTICKS,
            teleported=is_teleport(record),
            sloped=isinstance(record, Climb) and self._sloped(puppet.committed_tile, entity),
        )
        if entity.motion_flags & _PROJECTILE:
            self._fly(puppet, puppet.committed_tile, entity.tile)
        puppet.committed_tile = entity.tile
        pose = self._registry.pose_at(identity, tick)
        if pose is None or pose.origin == pose.destination:  # a snap has no heading to face
            self._schedule.at(tick, partial(puppet.turn, entity.facing, tick))

    def _appear(self, identity: Identity, record: Appear, entity: Entity, tick: int) -> None:
        where, last_step = _transform(entity), None
        if record.duration:
            dx, dy = OFFSETS[record.direction]
            shown = record.under_way and not is_teleport(record)
            origin = where._replace(x=where.x - dx, y=where.y - dy) if shown else None
            last_step = LastStep(entity.glide_end / SUBTICKS, record.duration / SUBTICKS, origin)

        puppet = self._puppets.get(identity) if identity in self._registry else None
        sloped = puppet is not None and self._sloped(puppet.committed_tile, entity)
        teleported = bool(record.motion_flags & Motion.SNAP)
        self._registry.appear(
            identity, where, tick, last_step, teleported=teleported, sloped=sloped
        )
        if puppet is None:
            cell = self._replica.cells.get(entity.tile)
            light = 0xFF if cell is None else cell.light
            puppet = self._puppets[identity] = Puppet(entity, self._manifest, light)
            if entity.motion_flags & _PROJECTILE and last_step and last_step.origin:
                self._fly(puppet, Tile(*last_step.origin[:3]), entity.tile)
            if entity.facing != record.direction:  # it has turned since its last step began
                self._schedule.at(tick, partial(puppet.turn, entity.facing, tick))
        else:
            puppet.committed_tile, puppet.flight = entity.tile, None
            self._schedule.at(tick, partial(puppet.dress, entity, tick))
            self._schedule.at(tick, partial(puppet.turn, entity.facing, tick))

    def _change(self, puppet: Puppet, record: Change, entity: Entity, tick: int) -> None:
        self._schedule.at(tick, partial(puppet.dress, entity, tick))
        if record.traits.facing is not None:
            self._schedule.at(tick, partial(puppet.turn, entity.facing, tick))

    def _note_status(self, identity: Identity, status: int, tick: int, tick_us: int) -> None:
        puppet = self._puppets[identity]
        began, ended = status & ~puppet.committed_status, puppet.committed_status & ~status
        puppet.committed_status = status
        if began & _CHARGING:
            self._effects.start(EffectKind.WIND_UP, identity, tick, tick_us)
        if ended & _CHARGING:
            self._effects.stop(EffectKind.WIND_UP, identity, tick)
        if ended & _FALLEN:
            self.mark_return(identity, tick, tick_us)

    def _fly(self, puppet: Puppet, origin: Tile, destination: Tile) -> None:
        puppet.flight = puppet.flight or FlightLine(origin)
        self._flown.setdefault(puppet.flight, []).append(destination)

    def _extend_flights(self) -> None:
        for flight, tiles in self._flown.items():
            flight.extend(tiles)
        self._flown.clear()

    def _clear(self, identity: Identity, reason: ClearReason, tick: int, tick_us: int) -> None:
        puppet = self._puppets[identity]
        self._note_status(identity, puppet.committed_status & ~_CHARGING, tick, tick_us)
        if reason is ClearReason.REVOKED:
            self._registry.erase(identity)
            self._revoked.append(identity)
            return
        pose = self._registry.pose_at(identity, tick)
        if pose is not None and reason in _LAST_EFFECTS:
            self._effects.start(_LAST_EFFECTS[reason], identity, tick, tick_us)
            self._extend_flights()
            self._effects.leave_at(puppet.actor(pose, tick, self._scenery))
        self._registry.retire(identity, tick)

    def _forget_the_gone(self) -> None:
        if len(self._puppets) > len(self._registry):
            self._puppets = {k: v for k, v in self._puppets.items() if k in self._registry}

    def _sloped(self, origin: Tile, entity: Entity) -> bool:
        """Whether a move may glide to another height: by disclosed stairs, or through the air."""
        if entity.motion_flags & _PROJECTILE:
            return True
        here, there = self._replica.cells.get(origin), self._replica.cells.get(entity.tile)
        if here is None or there is None or there.height != entity.height:
            return False
        depths_up = entity.tile.depth - origin.depth
        return bool(depths_up or here.height != there.height) and joined(here, there, depths_up)


def is_teleport(record: Appear | Step | Climb) -> bool:
    """Whether a record's flags forbid a glide."""
    return record.motion_flags & _GLIDE_BITS != _GLIDES


def _transform(entity: Entity) -> Transform:
    return Transform._make((*entity.tile, entity.height / STOREY, entity.look.sub_layer, 0))
