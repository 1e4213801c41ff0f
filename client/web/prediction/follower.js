// Draws a predicted hero: it passes through waypoints, each at its own time.
//
// Times are in input ticks, so glides chain without a gap however the input clock is steered.

import { Glide } from "../motion/history.js";

/** @import { Pose, Transform } from "../motion/history.js" */

// Waypoints that have fallen behind are made up for at two tiles a tick, and no faster.
const QUICKEST_STEP = 0.5;

/** Starts from a pose as it is drawn, and moves only in straight lines between waypoints. */
export class Follower {
  /** Where the current glide set out from. */
  #pose;
  #start;
  #lastReached;
  /** @type {{where: Transform, end: number}[]} */
  #way = [];
  /** @type {number | null} */
  #started;

  /** @param {Pose} pose @param {number} now */
  constructor(pose, now) {
    this.#pose = pose;
    this.#start = now - pose.rested;
    this.#lastReached = pose.progress === 1 ? pose.destination : pose.origin;
    this.#started = pose.started;
    if (pose.progress < 1) this.add(pose.destination, now, now);
  }

  get isAtRest() {
    return !this.#way.length;
  }

  /** Whether the current glide set out from anywhere but a tile, as after `stop`. */
  get isBetweenTiles() {
    return this.#pose.progress < 1;
  }

  /** The tiles at either end of the glide that is under way. */
  get ends() {
    return [this.#lastReached, this.#way[0]?.where ?? this.#lastReached];
  }

  /** Where it will come to rest. */
  get goal() {
    return this.#way.at(-1)?.where ?? this.#lastReached;
  }

  /** Adds a waypoint beside the last. Its glide lasts until `end`, and at least `duration`.
   * @param {Transform} where @param {number} earliest @param {number} end */
  add(where, earliest, end, duration = 0) {
    if (this.isAtRest) [this.#start, this.#started] = [Math.max(this.#start, earliest), null];
    const start = this.#way.at(-1)?.end ?? this.#start;
    this.#way.push({ where, end: Math.max(end, start + Math.max(duration, QUICKEST_STEP)) });
  }

  /** Drops every waypoint, in mid-glide. The next that is added must be beside both `ends`.
   * @param {number} now */
  stop(now) {
    if (!this.isAtRest) [this.#pose, this.#start, this.#way] = [this.#between(now), now, []];
  }

  /** Goes back to the last tile, if it was stopped between two and given nowhere to go.
   * @param {number} now */
  settle(now) {
    if (this.isAtRest && this.isBetweenTiles) this.add(this.#lastReached, now, now);
  }

  /** Drops every waypoint, and stands on a tile. @param {Transform} where @param {number} now */
  jump(where, now) {
    this.#pose = new Glide(where, where, -Infinity, -Infinity, this.#pose.travelled).poseAt(now);
    [this.#lastReached, this.#start, this.#way] = [where, now, []];
  }

  /** Passes the waypoints whose time has come. @param {number} now */
  catchUp(now) {
    while (this.#way[0]?.end <= now) {
      const { where, end } = this.#way[0];
      [this.#pose, this.#lastReached, this.#start] = [this.#between(end), where, end];
      this.#way.shift();
      if (!this.isAtRest) this.#started = null;
    }
  }

  /** The pose to draw. Its `started` is in render time, like any other pose's.
   * @param {number} now @param {number} renderTick @returns {Pose} */
  poseAt(now, renderTick) {
    this.catchUp(now);
    this.#started ??= renderTick;
    const pose = this.isAtRest ? { ...this.#pose, rested: now - this.#start } : this.#between(now);
    return { ...pose, started: this.#started };
  }

  /** @param {number} now @returns {Pose} */
  #between(now) {
    const [{ where, end }, here, last] = [this.#way[0], this.#pose, this.#lastReached];
    const isGoingBack = where.x === last.x && where.y === last.y && where.depth === last.depth;
    const left = 1 - Math.min(Math.max((now - this.#start) / (end - this.#start), 0), 1);
    const level = where.depth + where.height;
    const [x, y] = [where.x - (where.x - here.x) * left, where.y - (where.y - here.y) * left];
    return {
      x,
      y,
      z: level - (level - here.z) * left,
      origin: isGoingBack ? here.destination : last,
      destination: where,
      progress: Math.max(1 - Math.max(Math.abs(where.x - x), Math.abs(where.y - y)), 0),
      travelled: here.travelled + Math.hypot(x - here.x, y - here.y),
      started: here.started,
      rested: 0,
    };
  }
}
