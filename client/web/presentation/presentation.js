// Turns commits into frames.
//
// Most changes wait until the render time reaches their tick. A *hard cut* does not: after a new map
// or the hero's teleport, what was still to be drawn is of a place that the player has left.

import { Timeline } from "../motion/timeline.js";
import { identityOf, isHero } from "../replica/entities.js";
import { MOVEMENT } from "../wire/messages.js";
import { Actors, isTeleport } from "./actors.js";
import { Scenery, Schedule } from "./scenery.js";
import { Viewpoint } from "./viewpoint.js";

/** @import { Pose } from "../motion/history.js" */
/** @import { RenderTime } from "../motion/timeline.js" */
/** @import { Commit, Held, Replica } from "../replica/replica.js" */
/** @import { Tile } from "../wire/grid.js" */
/** @import { Manifest } from "../wire/manifest.js" */
/** @import { Command } from "../wire/messages.js" */
/** @import { Prediction } from "./actors.js" */
/** @import { Effect } from "./effects.js" */
/** @import { Actor } from "./puppet.js" */
/** @import { ShownView } from "./viewpoint.js" */

// A hero who stands this many ticks is not going to get there. It covers a slow round trip.
const PATIENCE_TICKS = 8;

/** @typedef {{sound: number, volume: number, tile?: Tile}} Sound */
/**
 * The world at one render time. `sounds`, `stepping` and `notices` are in one frame only.
 * @typedef {object} Frame
 * @property {number} nowUs
 * @property {RenderTime} time
 * @property {Manifest} manifest
 * @property {Scenery} scenery shared with later frames, which change it
 * @property {Held} shown
 * @property {ShownView} view
 * @property {Actor} hero
 * @property {Actor[]} actors the hero included, unless it only watches
 * @property {Effect[]} effects
 * @property {Actor[]} stepping those who have just set out on a step
 * @property {Tile | null} destination where the player has clicked, until the hero is there
 * @property {Sound[]} sounds
 * @property {string[]} notices
 * @property {number} snaps how many things moved with nothing in between
 */

/** The drawn side of one connection. It reads the replica only during `commit`. */
export class Presentation {
  timeline = new Timeline();
  #replica;
  /** One region's. A new map replaces them, and their scenery and schedule. @type {Actors | null} */
  #actors = null;
  /** @type {Held} */
  #shown = { panels: new Map() };
  #viewpoint = new Viewpoint();
  /** @type {Sound[]} */
  #sounds = [];
  /** @type {string[]} */
  #notices = [];
  /** @type {Actors | null} */
  #lost;
  /** @type {{tile: Tile, since: number} | null} */
  #destination = null;
  #hero = 0;
  #tick = 0;

  /** @param {Replica} replica
   * @param {Presentation | null} replaced an earlier connection's, whose explored map stays */
  constructor(replica, replaced = null) {
    this.#replica = replica;
    this.#lost = replaced ? replaced.#actors : null;
  }

  /** Marks where a click leads. A key or a target takes the place of the walk.
   * @param {Command} command */
  noteCommand({ click, held, pressed }) {
    if (click?.type === "walk_to") this.#destination = { tile: click.tile, since: this.#tick };
    else if (click || (held | pressed) & MOVEMENT) this.#destination = null;
  }

  /** Takes in what the replica has just committed.
   * @param {Commit} commit @param {number} arrivedUs */
  commit(commit, arrivedUs) {
    const { snapshot, tick, manifest, hero, cells, sight } = commit;
    this.timeline.commit(tick, snapshot.header.tick_duration_us, arrivedUs);
    if (!this.#actors || snapshot.header.update === "new_map") {
      this.#actors = new Actors(manifest, this.#replica, this.#sceneryFor(commit), new Schedule());
      this.#viewpoint.cut();
      this.#destination = null;
      this.timeline.cut();
    } else if (identityOf(hero) !== this.#hero || heroTeleports(commit)) {
      this.#actors.effects.cut();
      this.#destination = null;
      this.timeline.cut();
    }
    this.#hero = identityOf(hero);
    this.#tick = tick;
    const [{ scenery, schedule }, { held }] = [this.#actors, this.#replica];
    if (snapshot.view || snapshot.manifest) this.#viewpoint.change(held, tick, snapshot.header.tick_duration_us);
    schedule.at(tick, () => {
      if (cells.size || sight) scenery.apply(cells, sight);
      scenery.places.add(held.place?.name);
      this.#shown = held;
      if (snapshot.notice) this.#notices.push(snapshot.notice);
      for (const cue of snapshot.cues ?? []) if (cue.type === "sound_cue") this.#sounds.push(cue);
    });
    this.#actors.commit(commit);
  }

  /** The frame to draw, or null before the first MAP.
   * @param {number} nowUs @param {boolean} interpolate @param {Prediction} [prediction] @returns {Frame | null} */
  frame(nowUs, interpolate, prediction) {
    let time = this.timeline.advance(nowUs);
    if (!this.#actors || !time) return null;
    const { registry, schedule, scenery, manifest } = this.#actors;
    if (!registry.poseAt(this.#hero, time.tick)) {
      // An odd server has erased the hero's past.
      this.timeline.cut();
      time = { ...time, tick: this.#tick };
    }
    schedule.runUntil(time.tick);
    const { actors, effects, stepping, heroPose } = this.#actors.sample(time, interpolate, this.#hero, prediction);
    const hero = actors.get(this.#hero);
    if (!hero) return null;
    const drawn = [...actors.values()].filter((each) => each !== hero || !this.#shown.hero?.is_watching);
    return {
      nowUs,
      time,
      manifest,
      scenery,
      shown: this.#shown,
      view: this.#viewpoint.sample(time.tick, hero, drawn),
      hero,
      actors: drawn,
      effects,
      stepping,
      destination: this.#markedOn(heroPose, time.tick),
      sounds: this.#sounds.splice(0),
      notices: this.#notices.splice(0),
      snaps: time.jumped ? 1 : registry.snaps.size,
    };
  }

  /** A region has no name of its own, but its maps do. @param {Commit} commit */
  #sceneryFor({ manifest, snapshot, hero }) {
    const lost = this.#lost;
    this.#lost = null;
    const isKnown = lost?.scenery.places.has(snapshot.place?.name);
    if (!lost || !isKnown || JSON.stringify(lost.manifest) !== JSON.stringify(manifest)) {
      return new Scenery(hero.tile[2]);
    }
    lost.schedule.runUntil(Infinity);
    lost.scenery.inherited = new Set(lost.scenery.cells.keys());
    return lost.scenery;
  }

  /** A client is not told the path, so the marker goes by what the hero is drawn doing.
   * @param {Pose | undefined} hero @param {number} tick */
  #markedOn(hero, tick) {
    if (!this.#destination || !hero) return null;
    const [{ tile, since }, { x, y, depth }] = [this.#destination, hero.destination];
    const hasArrived = [x, y, depth].join() === tile.join() && hero.progress > 0.5;
    if (hasArrived || Math.min(hero.rested, tick - since) > PATIENCE_TICKS) this.#destination = null;
    return tile;
  }
}

/** Whether the hero is put somewhere, rather than stepping there. @param {Commit} commit */
function heroTeleports({ records }) {
  const own = records.filter(([, entity]) => isHero(entity));
  return own.some(([record, { tile }], at) => {
    if (record.type === "clear") return record.reason === "revoked";
    if (!("duration" in record)) return false;
    const before = own[at - 1]?.[1].tile ?? tile;
    return isTeleport(record) || Math.max(Math.abs(tile[0] - before[0]), Math.abs(tile[1] - before[1])) > 1;
  });
}
