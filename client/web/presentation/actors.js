// The entities of one region, as drawn: what each record does to glides, puppets and effects.

import { Registry } from "../motion/registry.js";
import { identityOf, isHero } from "../replica/entities.js";
import { areJoined, OFFSETS, STOREY, SUBTICKS, tileKey } from "../wire/grid.js";
import { Motion, USUAL_TRAITS } from "../wire/records.js";
import { Effects } from "./effects.js";
import { Flight, Launch } from "./flight.js";
import { Puppet } from "./puppet.js";

/** @import { Pose } from "../motion/history.js" */
/** @import { PredictedAct } from "../prediction/actions.js" */
/** @import { RenderTime } from "../motion/timeline.js" */
/** @import { Entity, Look } from "../replica/entities.js" */
/** @import { Commit, Replica } from "../replica/replica.js" */
/** @import { Manifest } from "../wire/manifest.js" */
/** @import { EntityRecord, RecordOf } from "../wire/records.js" */
/** @import { Actor } from "./puppet.js" */
/** @import { Scenery, Schedule } from "./scenery.js" */

// The four frames of an action's clip take two ticks.
const ACTION_ANIM_SPEED = 8;
// On the tick of a shot, the hero and the shot may each have taken a step. A shot that only comes back
// into sight appears further off.
const LAUNCH_TILES = 2;
// More actions than a round trip holds.
const MOST_GUESSES = 64;

/** How a predicted hero is drawn on one frame. `lead` is given its pose and the render time, and moves it
 * ahead. `acts` are the clips that it starts.
 * @typedef {{lead: (pose: Pose, tick: number) => Pose, acts: PredictedAct[]}} Prediction */

export class Actors {
  /** @type {Registry<number>} */
  registry = new Registry();
  effects = new Effects();
  /** @type {Map<number, Puppet>} */
  #puppets = new Map();
  /** The clips that were started before the server's word. @type {(PredictedAct & {started: number})[]} */
  #guesses = [];

  /** @param {Manifest} manifest @param {Replica} replica @param {Scenery} scenery
   * @param {Schedule} schedule */
  constructor(manifest, replica, scenery, schedule) {
    this.manifest = manifest;
    this.replica = replica;
    this.scenery = scenery;
    this.schedule = schedule;
  }

  /** @param {Commit} commit */
  commit({ records, tick, snapshot }) {
    this.effects.tickUs = snapshot.header.tick_duration_us;
    for (const [record, entity] of records) this.#take(record, entity, tick);
    for (const cue of snapshot.cues ?? []) {
      const speaker = cue.type === "speech" && this.replica.entities.get(cue.entity_id);
      if (!speaker) continue;
      this.effects.stop("speech", identityOf(speaker), tick);
      if (cue.text) this.effects.start("speech", identityOf(speaker), tick, cue.text);
    }
    for (const [identity, puppet] of this.#puppets) {
      puppet.flight?.extend();
      if (!this.registry.has(identity)) this.#puppets.delete(identity);
    }
    this.#guesses = this.#guesses.filter((each) => each.command > (snapshot.stride?.command ?? 0));
  }

  /** Everybody on a frame, their effects, and those of them who have just set out on a step.
   * @param {RenderTime} time @param {boolean} interpolate @param {number} hero its identity
   * @param {Prediction} [prediction] */
  sample(time, interpolate, hero, prediction) {
    const poses = this.registry.sample(time);
    const thrower = prediction && this.#predict(hero, poses, time.tick, prediction);
    /** @type {Map<number, Actor>} */
    const actors = new Map();
    const stepping = [];
    for (const [identity, pose] of poses) {
      const puppet = this.#puppets.get(identity);
      if (!puppet) continue;
      let actor = puppet.actor(pose, time.tick, this.scenery);
      if (thrower && puppet.launch) actor = puppet.launch.shifted(actor, pose.travelled, thrower) ?? actor;
      actors.set(identity, interpolate ? actor : onItsTile(actor));
      if (puppet.beginsStep(pose)) stepping.push(actor);
    }
    return { actors, effects: this.effects.sample(time.tick, actors), stepping, heroPose: poses.get(hero) };
  }

  /** Moves the hero's pose ahead and starts its clips, and returns it as it is drawn.
   * @param {number} hero @param {Map<number, Pose>} poses @param {number} tick @param {Prediction} prediction */
  #predict(hero, poses, tick, { lead, acts }) {
    const [puppet, interpolated] = [this.#puppets.get(hero), poses.get(hero)];
    if (!puppet || !interpolated) return undefined;
    const pose = lead(interpolated, tick);
    poses.set(hero, pose);
    for (const act of acts) {
      const facing = act.facing ?? puppet.actor(pose, tick, this.scenery).facing;
      puppet.act({ clip: act.clip, facing, anim_speed: ACTION_ANIM_SPEED }, tick);
      this.#guesses = [...this.#guesses.slice(-MOST_GUESSES), { ...act, started: tick }];
    }
    return puppet.actor(pose, tick, this.scenery);
  }

  /** @param {EntityRecord} record @param {Entity} entity @param {number} tick */
  #take(record, entity, tick) {
    if (record.type === "appear") this.#appear(record, entity, tick);
    const puppet = this.#puppets.get(identityOf(entity));
    if (!puppet) return;
    switch (record.type) {
      case "step":
      case "climb":
        return this.#step(puppet, record, entity, tick);
      case "appear":
        return this.#noteLook(puppet, entity.look, tick);
      case "change":
        this.#noteLook(puppet, entity.look, tick);
        return this.#change(puppet, entity, tick, "facing" in record.traits);
      case "act":
        return this.#act(puppet, record, entity, tick);
      case "hit":
        return this.effects.start("damage", puppet.identity, tick, `-${record.damage}`);
      case "clear":
        return this.#clear(puppet, record, tick);
    }
  }

  /** @param {Puppet} puppet @param {RecordOf<"step" | "climb">} record @param {Entity} entity
   * @param {number} tick */
  #step(puppet, record, entity, tick) {
    const how = { teleported: isTeleport(record), sloped: record.type === "climb" && this.#isSloped(puppet, entity) };
    this.registry.move(identityOf(entity), transformOf(entity), tick, record.duration / SUBTICKS, how);
    if (entity.motion_flags & Motion.PROJECTILE) {
      puppet.flight ??= new Flight(puppet.committedTile);
      puppet.flight.pending.push(entity.tile);
    }
    puppet.committedTile = entity.tile;
    const pose = this.registry.poseAt(identityOf(entity), tick);
    // A snap has no heading to face.
    if (pose?.origin === pose?.destination) this.schedule.at(tick, () => puppet.turn(entity.facing, tick));
  }

  /** @param {RecordOf<"appear">} record @param {Entity} entity @param {number} tick */
  #appear(record, entity, tick) {
    const [identity, where] = [identityOf(entity), transformOf(entity)];
    const [dx, dy] = OFFSETS[record.direction];
    const isShown = record.under_way && !isTeleport(record);
    const origin = isShown ? { ...where, x: where.x - dx, y: where.y - dy } : undefined;
    const lastStep = { end: entity.glide_end / SUBTICKS, duration: record.duration / SUBTICKS, origin };
    const known = this.registry.has(identity) ? this.#puppets.get(identity) : undefined;
    this.registry.appear(identity, where, tick, record.duration ? lastStep : undefined, {
      teleported: (record.motion_flags & Motion.SNAP) !== 0,
      sloped: known && this.#isSloped(known, entity),
    });
    if (known) {
      [known.committedTile, known.flight] = [entity.tile, null];
      return this.#change(known, entity, tick, true);
    }
    const puppet = new Puppet(entity, this.manifest, this.#cellAt(entity.tile)?.light ?? 0xff);
    this.#puppets.set(identity, puppet);
    if (entity.motion_flags & Motion.PROJECTILE && origin) {
      puppet.flight = new Flight([origin.x, origin.y]);
      puppet.flight.pending.push(entity.tile);
    }
    const { hero, cells } = this.replica;
    const isNear = [0, 1].every((axis) => Math.abs(entity.tile[axis] - (hero?.tile[axis] ?? 0)) <= LAUNCH_TILES);
    if (isNear && entity.look.shooter === hero?.entity_id) puppet.launch = new Launch(cells, entity);
    // It has turned since its last step began.
    if (entity.facing !== record.direction) this.#change(puppet, entity, tick, true);
  }

  /** @param {Puppet} puppet @param {Entity} entity @param {number} tick @param {boolean} turns */
  #change(puppet, entity, tick, turns) {
    this.schedule.at(tick, () => {
      puppet.dress(entity, tick);
      if (turns) puppet.turn(entity.facing, tick);
    });
  }

  /** @param {Puppet} puppet @param {RecordOf<"act">} record @param {Entity} entity @param {number} tick */
  #act(puppet, record, entity, tick) {
    const guessed = isHero(entity) ? this.#guesses.findIndex((each) => each.clip === record.clip) : -1;
    if (guessed >= 0) return puppet.turn(record.facing, this.#guesses.splice(guessed, 1)[0].started);
    // Like a glide, the clip spans the tick before, so a shot is seen to leave the hand.
    this.schedule.at(tick - 1, () => puppet.act(record, tick - 1));
  }

  /** @param {Puppet} puppet @param {RecordOf<"clear">} record @param {number} tick */
  #clear(puppet, { reason }, tick) {
    const { identity } = puppet;
    this.#noteLook(puppet, { ...puppet.committedLook, aura: USUAL_TRAITS.aura }, tick);
    if (reason === "revoked") return this.registry.erase(identity);
    const pose = this.registry.poseAt(identity, tick);
    if (pose && (reason === "died" || reason === "impact")) {
      this.effects.start(reason, identity, tick);
      puppet.flight?.extend();
      this.effects.leaveAt(puppet.actor(pose, tick, this.scenery));
    }
    if (pose && puppet.launch) puppet.launch.joinsAt = Math.min(puppet.launch.joinsAt, pose.travelled);
    this.registry.retire(identity, tick);
  }

  /** Starts and stops the effects that follow from a change of look.
   * @param {Puppet} puppet @param {Look} look @param {number} tick */
  #noteLook(puppet, look, tick) {
    const { identity, committedLook: before } = puppet;
    puppet.committedLook = look;
    if (look.aura[3] && !before.aura[3]) this.effects.start("wind_up", identity, tick);
    if (before.aura[3] && !look.aura[3]) this.effects.stop("wind_up", identity, tick);
    if (before.pose === "fallen" && look.pose !== "fallen") this.effects.start("return", identity, tick);
  }

  /** Whether a move may glide to another height: by disclosed stairs, or through the air.
   * @param {Puppet} puppet @param {Entity} entity */
  #isSloped(puppet, entity) {
    if (entity.motion_flags & Motion.PROJECTILE) return true;
    const [here, there] = [this.#cellAt(puppet.committedTile), this.#cellAt(entity.tile)];
    if (!here || !there || there.height !== entity.height) return false;
    return (here.depth !== there.depth || here.height !== there.height) && areJoined(here, there);
  }

  /** @param {number[]} tile */
  #cellAt([x, y, depth]) {
    return this.replica.cells.get(tileKey(x, y, depth));
  }
}

/** Whether a record's flags forbid a glide. @param {{motion_flags: number}} record */
export const isTeleport = ({ motion_flags }) =>
  (motion_flags & (Motion.INTERPOLATABLE | Motion.SNAP)) !== Motion.INTERPOLATABLE;

/** @param {Entity} entity */
const transformOf = ({ tile: [x, y, depth], height }) => ({ x, y, depth, height: height / STOREY });

/** As a client would draw it that does not interpolate. @param {Actor} actor */
function onItsTile(actor) {
  const at = actor.destination;
  return { ...actor, x: at.x, y: at.y, z: at.depth + at.height, origin: at };
}
