// How one entity looks at the render time: its facing, clip, frame and light.
//
// Each is a function of the render time or of the distance travelled, and nothing counts frames, so
// the frame rate changes none of them.

import { identityOf } from "../replica/entities.js";
import { DIRECTIONS, directionOf } from "../wire/grid.js";
import { USUAL_TRAITS } from "../wire/records.js";

/** @import { Pose, Transform } from "../motion/history.js" */
/** @import { Entity, Look } from "../replica/entities.js" */
/** @import { Direction, Tile } from "../wire/grid.js" */
/** @import { Clip, Figure, Manifest } from "../wire/manifest.js" */
/** @import { RecordOf } from "../wire/records.js" */
/** @import { Flight, Launch } from "./flight.js" */
/** @import { Scenery } from "./scenery.js" */

// The last walk frame lingers this many ticks, so that a late step does not flash the idle clip.
const SETTLE_TICKS = 0.5;
// The clip of a pose, such as a fall, takes this long. Then its last frame stays.
const POSE_TICKS = 3;
// A predicted step may be aimed anew just after it begins. Within this distance it is the same step.
const SAME_STEP_TILES = 0.5;
// `anim_speed` counts in these parts of a tick.
const SPEED_UNITS = 16;

/** @typedef {Pick<RecordOf<"act">, "clip" | "facing" | "anim_speed">} Act */
/**
 * An entity as it is drawn. For one of several tiles, positions are those of its head.
 * @typedef {object} Actor
 * @property {number} identity
 * @property {number} id
 * @property {number} generation
 * @property {number} x
 * @property {number} y
 * @property {number} z
 * @property {Transform} origin
 * @property {Transform} destination
 * @property {Tile} tile the newest committed, which may be ahead of both
 * @property {Look} look
 * @property {number} motionFlags
 * @property {Figure} figure
 * @property {Clip} clip
 * @property {number} frame
 * @property {boolean} isLying it has fallen and has no clip for that, so it is drawn on its side
 * @property {Direction} facing
 * @property {number} row where it faces, in eighths of a turn clockwise from screen right
 * @property {number} light
 */

/** The drawn side of one entity. Its methods are called as the render time reaches them. */
export class Puppet {
  /** The newest that the server has sent. @type {Look} */
  committedLook = USUAL_TRAITS;
  /** @type {Flight | null} */
  flight = null;
  /** Set for the hero's own shot, until it has joined its true flight. @type {Launch | null} */
  launch = null;
  #entity;
  #manifest;
  #light;
  #facing;
  #facedAt = -Infinity;
  /** The distance travelled when the last step began, and where that step led. */
  #steppedAt = -Infinity;
  /** @type {Transform | null} */
  #steppedTo = null;
  #posedAt = -Infinity;
  /** @type {{record: Act, start: number} | null} */
  #action = null;

  /** @param {Entity} entity @param {Manifest} manifest
   * @param {number} light stands in until the scenery shows a tile under it */
  constructor(entity, manifest, light) {
    this.identity = identityOf(entity);
    this.committedTile = entity.tile;
    this.#entity = entity;
    this.#manifest = manifest;
    this.#light = light;
    this.#facing = entity.facing;
  }

  /** Takes on an entity's traits and flags. @param {Entity} entity @param {number} tick */
  dress(entity, tick) {
    if (entity.look.pose !== this.#entity.look.pose) this.#posedAt = tick;
    this.#entity = entity;
  }

  /** Faces another way, until a later step starts. @param {Direction} facing @param {number} tick */
  turn(facing, tick) {
    this.#facing = facing;
    this.#facedAt = tick;
  }

  /** Starts a clip, which wins over walking until it ends.
   * @param {Act} record @param {number} start */
  act(record, start) {
    this.#action = { record, start };
    this.turn(record.facing, start);
  }

  /** @param {Pose} pose @param {number} tick @param {Scenery} scenery @returns {Actor} */
  actor(pose, tick, scenery) {
    const { z, origin, destination } = pose;
    const flying = this.flight?.straighten(pose);
    const { x, y } = flying ?? pose;
    const { look, entity_id, generation, motion_flags } = this.#entity;
    const figure = this.#manifest.figures[look.figure];
    const heading = directionOf(destination.x - origin.x, destination.y - origin.y);
    const playing = this.#playing(figure, pose, tick);
    const facing =
      playing.facing ?? flying?.facing ?? (heading && pose.started >= this.#facedAt ? heading : this.#facing);
    const turn = this.#manifest.projection === "isometric" ? 1 : 0;
    return {
      identity: this.identity,
      id: entity_id,
      generation,
      x,
      y,
      z,
      origin,
      destination,
      tile: this.committedTile,
      look,
      motionFlags: motion_flags,
      figure,
      clip: playing.clip,
      frame: playing.frame,
      isLying: playing.isLying ?? false,
      facing,
      row: (DIRECTIONS.indexOf(facing) + turn) % 8,
      light: this.#lightOn(pose, scenery),
    };
  }

  /** Whether a step is first drawn with this pose. Call it once a frame. @param {Pose} pose */
  beginsStep({ x, y, origin, destination, travelled, rested }) {
    const last = this.#steppedTo;
    if (rested >= SETTLE_TICKS || (destination.x === last?.x && destination.y === last.y)) return false;
    this.#steppedTo = destination;
    const beganAt = travelled - Math.hypot(x - origin.x, y - origin.y);
    if (Math.abs(beganAt - this.#steppedAt) < SAME_STEP_TILES) return false;
    this.#steppedAt = beganAt;
    return true;
  }

  /** @param {Figure} figure @param {Pose} pose @param {number} tick
   * @returns {{clip: Clip, frame: number, facing?: Direction, isLying?: boolean}} */
  #playing(figure, pose, tick) {
    const { look, entity_id } = this.#entity;
    if (look.pose === "fallen") return posed(figure, look.pose, (tick - this.#posedAt) / POSE_TICKS);
    if (this.#action) {
      const { record, start } = this.#action;
      const frame = Math.floor(((tick - start) * SPEED_UNITS) / record.anim_speed);
      const clip = clipOf(figure, record.clip);
      if (clip && frame >= 0 && frame < clip.frames) return { clip, frame, facing: record.facing };
    }
    let clip = pose.rested < SETTLE_TICKS && clipOf(figure, "walk");
    if (clip) return { clip, frame: Math.floor(pose.travelled * figure.frames_per_tile) % clip.frames };
    if (look.pose !== "idle" && clipOf(figure, look.pose)) {
      return posed(figure, look.pose, (tick - this.#posedAt) / POSE_TICKS);
    }
    // The ID shifts the phase, so that a crowd does not breathe in step.
    const beat = Math.trunc((tick * SPEED_UNITS) / look.anim_speed) + entity_id;
    clip = idleClip(figure);
    return { clip, frame: Math.abs(beat) % clip.frames };
  }

  /** That of its first part in sight. @param {Pose} pose @param {Scenery} scenery */
  #lightOn({ origin, destination, progress }, scenery) {
    const { parts, size } = this.#entity.look;
    const part = 31 - Math.clz32(parts & -parts);
    const dx = part % size;
    const dy = Math.floor(part / size);
    const here = scenery.at(origin.x + dx, origin.y + dy, origin.depth);
    const there = scenery.at(destination.x + dx, destination.y + dy, destination.depth);
    if (here && there) return Math.round(here.light + (there.light - here.light) * progress);
    return (here ?? there)?.light ?? this.#light;
  }
}

/** @param {Figure} figure @param {Clip["kind"]} kind */
const clipOf = (figure, kind) => figure.clips.find((clip) => clip.kind === kind);

/** @param {Figure} figure */
export const idleClip = (figure) => clipOf(figure, "idle") ?? figure.clips[0];

/** How a figure looks some share of the way through a fall. @param {Figure} figure @param {number} share */
export const fallen = (figure, share) => posed(figure, "fallen", share);

/** @param {Figure} figure @param {Clip["kind"]} kind @param {number} share */
function posed(figure, kind, share) {
  const clip = clipOf(figure, kind);
  const frame = clip ? Math.floor(Math.max(0, Math.min(share * clip.frames, clip.frames - 1))) : 0;
  return { clip: clip ?? idleClip(figure), frame, isLying: !clip };
}
