// The histories of every entity that may be drawn, by identity.
//
// Identity, not position or appearance, says what happened: two twins that swap tiles are two steps,
// and an entity that is retired and shown on the next tile within one tick has taken a step.

import { Glide, History } from "./history.js";

/** @import { Pose, SnapReason, Transform } from "./history.js" */
/** @import { RenderTime } from "./timeline.js" */

// Room for a full view of entities, and as many again that are retired but still being drawn.
const CAPACITY = 8192;

/** The step that an entity is taking as it appears, in ticks. With no origin, it is not shown.
 * @typedef {{end: number, duration: number, origin?: Transform}} LastStep */
/** `teleported` forbids a glide. With `sloped`, a change of elevation may have one.
 * @typedef {{teleported?: boolean, sloped?: boolean}} How */

/** Takes what happened to entities on each tick, and gives their poses on each frame.
 * @template Key */
export class Registry {
  /** Those that snapped on the last frame sampled. @type {Map<Key, SnapReason>} */
  snaps = new Map();
  /** @type {Map<Key, History>} */
  #histories = new Map();
  /** Oldest first. @type {Set<Key>} */
  #retired = new Set();

  get size() {
    return this.#histories.size;
  }

  /** @param {Key} key */
  has(key) {
    return this.#histories.has(key);
  }

  /** Shows an entity on its tile from `tick`, or on its last step if that has an origin.
   * @param {Key} key @param {Transform} where @param {number} tick @param {LastStep} [lastStep]
   * @param {How} [how] */
  appear(key, where, tick, lastStep, how) {
    let history = this.#histories.get(key);
    if (history?.retiredOn === tick) history.reprieve();
    this.#retired.delete(key);
    if (history?.retiredOn === null) return this.move(key, where, tick, lastStep?.duration, how);
    if (!history) {
      const [oldest] = this.#retired;
      if (this.size >= CAPACITY) this.erase(oldest);
      history = new History();
      this.#histories.set(key, history);
    }
    if (lastStep?.origin) {
      const { origin, duration, end } = lastStep;
      const glide = new Glide(origin, where, end - duration, end);
      history.appear(glide, Math.max(glide.start, tick - 1), end);
    } else {
      history.appear(new Glide(where, where), tick, lastStep?.end ?? -Infinity);
    }
  }

  /** Adds a step that takes `duration` ticks.
   * @param {Key} key @param {Transform} where @param {number} tick @param {How} how */
  move(key, where, tick, duration = 1, how = {}) {
    const history = this.#present(key);
    const here = history.transform ?? where;
    const apart = Math.max(Math.abs(where.x - here.x), Math.abs(where.y - here.y));
    const isLevel = here.depth === where.depth && here.height === where.height;
    // A glide claims that the entity passed through every point on its way.
    if (how.teleported) history.move(where, tick, duration, "teleport");
    else if (apart > 1) history.move(where, tick, duration, "non_adjacent");
    else if (!isLevel && !how.sloped) history.move(where, tick, duration, "incompatible_depth");
    else if (apart || !isLevel) history.move(where, tick, duration, null);
  }

  /** Removes an entity when the render time reaches a tick. @param {Key} key @param {number} tick */
  retire(key, tick) {
    this.#present(key).retire(tick);
    this.#retired.add(key);
  }

  /** Removes an entity and its history at once. @param {Key} key */
  erase(key) {
    this.#histories.delete(key);
    this.#retired.delete(key);
  }

  /** A pose at a render time that is still to be drawn. @param {Key} key @param {number} tick */
  poseAt(key, tick) {
    return this.#histories.get(key)?.poseAt(tick);
  }

  /** The pose of each entity that shows at a frame's time. @param {RenderTime} time */
  sample(time) {
    /** @type {Map<Key, Pose>} */
    const poses = new Map();
    this.snaps.clear();
    for (const [key, history] of this.#histories) {
      const pose = history.sample(time);
      if (pose) poses.set(key, pose);
      if (pose && history.snap) this.snaps.set(key, history.snap);
      if (history.isOver) this.erase(key);
    }
    return poses;
  }

  /** @param {Key} key */
  #present(key) {
    const history = this.#histories.get(key);
    if (!history || this.#retired.has(key)) throw new RangeError(`${key} is not present`);
    return history;
  }
}
