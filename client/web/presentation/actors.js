// The entities of one region, as drawn: what each record does to glides, puppets and effects.

import { Registry } from "../motion/registry.js";
import { identityOf } from "../replica/entities.js";
import { areJoined, OFFSETS, STOREY, SUBTICKS, tileKey } from "../wire/grid.js";
import { Motion, USUAL_TRAITS } from "../wire/records.js";
import { Effects } from "./effects.js";
import { Flight } from "./flight.js";
import { Puppet } from "./puppet.js";

/** @import { RenderTime } from "../motion/timeline.js" */
/** @import { Entity, Look } from "../replica/entities.js" */
/** @import { Commit, Replica } from "../replica/replica.js" */
/** @import { Manifest } from "../wire/manifest.js" */
/** @import { EntityRecord, RecordOf } from "../wire/records.js" */
/** @import { Actor } from "./puppet.js" */
/** @import { Scenery, Schedule } from "./scenery.js" */

export class Actors {
  /** @type {Registry<number>} */
  registry = new Registry();
  effects = new Effects();
  /** @type {Map<number, Puppet>} */
  #puppets = new Map();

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
  }

  /** Everybody on a frame, their effects, and those of them who have just set out on a step.
   * @param {RenderTime} time @param {boolean} interpolate */
  sample(time, interpolate) {
    /** @type {Map<number, Actor>} */
    const actors = new Map();
    const stepping = [];
    for (const [identity, pose] of this.registry.sample(time)) {
      const puppet = this.#puppets.get(identity);
      if (!puppet) continue;
      const actor = puppet.actor(pose, time.tick, this.scenery);
      actors.set(identity, interpolate ? actor : onItsTile(actor));
      if (pose.started > puppet.steppedAt) stepping.push(actor);
      puppet.steppedAt = pose.started;
    }
    return { actors, effects: this.effects.sample(time.tick, actors), stepping };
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
        // Like a glide, it spans the tick before: an arrow is seen to leave the bow.
        return this.schedule.at(tick - 1, () => puppet.act(record, tick - 1));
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
