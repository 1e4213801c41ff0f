"""The entities of one region, as drawn: what each record does to glides, puppets and effects."""

from collections import deque
from functools import partial

from tileglide_client.motion import LastStep, Pose, Registry, RenderTime, SnapReason, Transform
from tileglide_client.prediction.actions import PredictedAct
from tileglide_client.presentation.effects import Effects
from tileglide_client.presentation.flight import FlightLine
from tileglide_client.presentation.frame import Actor, Effect, EffectKind, Identity, Snap
from tileglide_client.presentation.launch import Launch
from tileglide_client.presentation.puppet import Puppet
from tileglide_client.presentation.scenery import Scenery
from tileglide_client.presentation.schedule import Schedule
from tileglide_client.replica import Entity, Replica
from tileglide_client.replica.replica import Commit
from tileglide_protocol.game_info import Speech
from tileglide_protocol.grid import OFFSETS, STOREY, Tile
from tileglide_protocol.limits import MAX_ENTITIES
from tileglide_protocol.look import ACTION_ANIM_SPEED, Look
from tileglide_protocol.manifest import CLEAR, ClipKind, Manifest
from tileglide_protocol.records import (
    Act,
    Appear,
    Change,
    Clear,
    ClearReason,
    Climb,
    Hit,
    Motion,
    Step,
)
from tileglide_protocol.steps import SUBTICKS, joined

_GLIDES = int(Motion.INTERPOLATABLE)
_GLIDE_BITS = int(Motion.INTERPOLATABLE | Motion.SNAP)
_MOVES = Step, Climb
_PROJECTILE = int(Motion.PROJECTILE)
# On the tick of a shot, the hero and the shot may each have taken a step.
_LAUNCH_TILES = 2
# More actions than a round trip holds.
_MOST_GUESSES = 64
_LAST_EFFECTS = {ClearReason.DIED: EffectKind.KILL, ClearReason.IMPACT: EffectKind.IMPACT}


class Actors:
    """The entities that are drawn now, or will be when the render time reaches their tick."""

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
        self._launches: dict[Identity, Launch] = {}  # of the hero's own shots
        # The clips that were started before the server confirmed them, each with its render time.
        self._guesses: list[tuple[PredictedAct, float]] = []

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
                    self._note_look(identity, entity.look, tick, tick_us)
                case Change():
                    self._change(self._puppets[identity], record, entity, tick)
                    self._note_look(identity, entity.look, tick, tick_us)
                case Act():
                    self._act(self._puppets[identity], record, entity, tick)
                case Hit():
                    self._effects.start(
                        EffectKind.DAMAGE, identity, tick, tick_us, damage=record.damage
                    )
                case Clear():
                    self._clear(identity, record.reason, tick, tick_us)
        self._extend_flights()
        self._forget_the_gone()
        if stride := commit.snapshot.stride:
            self._guesses = [each for each in self._guesses if each[0].command > stride.command]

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
        """The actor to draw for each pose, and a list of those that have just begun a step."""
        puppets, scenery = self._puppets, self._scenery
        stepping: list[Identity] = []
        actors = {
            key: puppets[key].actor(pose, tick, scenery, stepping) for key, pose in poses.items()
        }
        return actors, [actors[key] for key in stepping]

    def act_early(self, hero: Identity, act: PredictedAct, pose: Pose, tick: float) -> None:
        """Starts a clip of the hero's now. The server's record of that clip is then skipped."""
        puppet = self._puppets[hero]
        facing = (
            puppet.actor(pose, tick, self._scenery).facing if act.facing is None else act.facing
        )
        puppet.act(act.clip, facing, ACTION_ANIM_SPEED, tick)
        self._guesses = [*self._guesses[-_MOST_GUESSES:], (act, tick)]

    def launch_from(
        self, hero: Actor, actors: dict[Identity, Actor], poses: dict[Identity, Pose]
    ) -> None:
        """Moves a predicted hero's own shots among a frame's actors, to leave its hand."""
        for identity in self._launches.keys() & actors.keys():
            launch, travelled = self._launches[identity], poses[identity].travelled
            if shot := launch.shifted(actors[identity], travelled, hero):
                actors[identity] = shot
            else:
                del self._launches[identity]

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
            if (hero := self._replica.hero) and _has_just_shot(hero, entity):
                self._launches[identity] = Launch(self._replica.cells, entity.tile, entity.facing)
            if entity.facing != record.direction:  # it has turned since its last step began
                self._schedule.at(tick, partial(puppet.turn, entity.facing, tick))
        else:
            puppet.committed_tile, puppet.flight = entity.tile, None
            self._schedule.at(tick, partial(puppet.dress, entity, tick))
            self._schedule.at(tick, partial(puppet.turn, entity.facing, tick))

    def _change(self, puppet: Puppet, record: Change, entity: Entity, tick: int) -> None:
        self._schedule.at(tick, partial(puppet.dress, entity, tick))
        if "facing" in record.traits:
            self._schedule.at(tick, partial(puppet.turn, entity.facing, tick))

    def _act(self, puppet: Puppet, record: Act, entity: Entity, tick: int) -> None:
        for index, (guess, started) in enumerate(self._guesses if entity.is_hero else ()):
            if guess.clip is record.clip:
                del self._guesses[index]
                puppet.turn(record.facing, started)
                return
        # Like a glide, the clip spans the tick before, so a shot is seen to leave the hand.
        act = partial(puppet.act, record.clip, record.facing, record.anim_speed, tick - 1)
        self._schedule.at(tick - 1, act)

    def _note_look(self, identity: Identity, look: Look, tick: int, tick_us: int) -> None:
        """Starts and stops the effects that follow from a change of look."""
        puppet = self._puppets[identity]
        before, puppet.committed_look = puppet.committed_look, look
        if look.aura.alpha and not before.aura.alpha:
            self._effects.start(EffectKind.WIND_UP, identity, tick, tick_us)
        if before.aura.alpha and not look.aura.alpha:
            self._effects.stop(EffectKind.WIND_UP, identity, tick)
        if before.pose is ClipKind.FALLEN and look.pose is not ClipKind.FALLEN:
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
        self._note_look(identity, puppet.committed_look._replace(aura=CLEAR), tick, tick_us)
        if reason is ClearReason.REVOKED:
            self._registry.erase(identity)
            self._revoked.append(identity)
            return
        pose = self._registry.pose_at(identity, tick)
        if pose is not None and reason in _LAST_EFFECTS:
            self._effects.start(_LAST_EFFECTS[reason], identity, tick, tick_us)
            self._extend_flights()
            self._effects.leave_at(puppet.actor(pose, tick, self._scenery))
        if pose is not None and (launch := self._launches.get(identity)):
            launch.joins_at = min(launch.joins_at, pose.travelled)
        self._registry.retire(identity, tick)

    def _forget_the_gone(self) -> None:
        if len(self._puppets) > len(self._registry):
            self._puppets = {k: v for k, v in self._puppets.items() if k in self._registry}
            self._launches = {k: v for k, v in self._launches.items() if k in self._registry}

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


def _has_just_shot(hero: Entity, shot: Entity) -> bool:
    """A shot that only comes back into sight appears further off."""
    return shot.look.shooter == hero.entity_id and shot.tile.distance(hero.tile) <= _LAUNCH_TILES


def _transform(entity: Entity) -> Transform:
    return Transform._make((*entity.tile, entity.height / STOREY, entity.look.sub_layer, 0))
