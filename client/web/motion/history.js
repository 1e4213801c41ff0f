// One entity's past, from the render time up to the newest tick.
//
// A history is a queue of *spans*, each a glide or an absence that takes over at some render time.
// Snapshots append to it and frames use it up. Since every step keeps its own glide, snapshots that
// arrive together still walk round a corner instead of cutting it.

/** @import { RenderTime } from "./timeline.js" */

// Enough for an arrow over the largest allowance, or a runner during a minute without frames.
const MAX_SPANS = 512;

/** Where the server says that an entity stands. `height` is a fraction of the way to the next depth.
 * @typedef {{x: number, y: number, depth: number, height: number}} Transform */
/**
 * Where to draw an entity on one frame, in tiles.
 * @typedef {object} Pose
 * @property {number} x
 * @property {number} y
 * @property {number} z depth plus height
 * @property {Transform} origin the tile that it is leaving
 * @property {Transform} destination the tile that it is making for, or standing on
 * @property {number} progress from 0 at the origin to 1 at the destination
 * @property {number} travelled tiles covered since it appeared: run a walk cycle by this
 * @property {number} started the render time at which this step began
 * @property {number} rested ticks since the step ended; 0 while it moves
 */
/** Why something moved from one frame to the next with nothing in between.
 * @typedef {"teleport" | "new_map" | "disconnect" | "visibility" | "incompatible_depth"
 *   | "non_adjacent" | "stale_history" | "buffer_overrun"} SnapReason */

/** Constant speed between two tiles, over a span of render time. With no span, it ended long ago. */
export class Glide {
  /** @param {Transform} origin @param {Transform} destination */
  constructor(origin, destination, start = -Infinity, end = -Infinity, travelledBefore = 0) {
    this.origin = origin;
    this.destination = destination;
    this.start = start;
    this.end = end;
    this.travelledBefore = travelledBefore;
    this.length = Math.hypot(destination.x - origin.x, destination.y - origin.y);
  }

  /** It never lies outside the step. @param {number} time @returns {Pose} */
  poseAt(time) {
    const { origin, destination, start, end } = this;
    const progress = time >= end ? 1 : Math.max((time - start) / (end - start), 0);
    const z = destination.depth + destination.height;
    return {
      x: origin.x + (destination.x - origin.x) * progress,
      y: origin.y + (destination.y - origin.y) * progress,
      z: z - (z - origin.depth - origin.height) * (1 - progress),
      origin,
      destination,
      progress,
      travelled: this.travelledBefore + this.length * progress,
      started: start,
      rested: Math.max(time - end, 0),
    };
  }
}

export class History {
  /** Why the last frame sampled was a snap, if it was. @type {SnapReason | null} */
  snap = null;
  /** @type {{since: number, glide: Glide | null, snap: SnapReason | null}[]} */
  #spans = [{ since: -Infinity, glide: null, snap: null }];
  /** @type {Glide | null} */
  #last = null;
  #busyUntil = -Infinity;
  #drawn = -Infinity;
  #ranOnTo = -Infinity;
  #overran = false;

  /** Where the entity was last reported to be. */
  get transform() {
    return this.#last?.destination;
  }

  /** When the entity goes, if its last news is that it does. */
  get retiredOn() {
    const { glide, since } = this.#spans[this.#spans.length - 1];
    return glide ? null : since;
  }

  /** Whether nothing is left to draw. */
  get isOver() {
    return this.#spans.length === 1 && !this.#spans[0].glide;
  }

  /** Shows the entity from `since`, owing nothing to where it was before.
   * @param {Glide} glide @param {number} since @param {number} busyUntil */
  appear(glide, since, busyUntil) {
    this.#busyUntil = busyUntil;
    this.#append(since, glide, this.#last ? "visibility" : null);
  }

  /** Adds a step that takes `duration` ticks, or a snap in its place.
   * @param {Transform} there @param {number} tick @param {number} duration
   * @param {SnapReason | null} snap */
  move(there, tick, duration, snap) {
    const last = this.#last;
    if (!last) throw new Error("an entity appears before it moves");
    // Starting where the last glide ends keeps speed constant when steps do not take whole ticks.
    const due = Math.max(this.#busyUntil, tick - 1);
    const end = due + duration;
    const start = Math.max(due, this.#drawn); // late news sets out from where the entity is drawn
    if (start >= end) snap ??= "stale_history";
    if (start > tick) snap ??= "buffer_overrun"; // it steps faster than its durations allow
    const travelled = last.travelledBefore + last.length;
    this.#busyUntil = snap ? tick : end;
    if (snap) this.#append(tick, new Glide(there, there, -Infinity, -Infinity, travelled), snap);
    else this.#append(start, new Glide(last.destination, there, start, end, travelled), null);
  }

  /** Hides the entity from a tick on. @param {number} tick */
  retire(tick) {
    this.#append(tick, null, null);
  }

  /** Takes back `retire`. */
  reprieve() {
    this.#spans.pop();
  }

  /** The pose at a render time that is still to be drawn. @param {number} time */
  poseAt(time) {
    return this.#spans.findLast((span) => span.since <= time)?.glide?.poseAt(time);
  }

  /** Uses the history up to a frame's time, and gives the pose then. @param {RenderTime} time */
  sample({ tick, held, jumped }) {
    const spans = this.#spans;
    this.#drawn = tick;
    this.snap = this.#overran && !jumped ? "buffer_overrun" : null;
    this.#overran = false;
    while (spans.length > 1 && spans[1].since <= tick) {
      spans.shift();
      this.#ranOnTo = -Infinity;
      this.snap = spans[0].snap ?? this.snap;
    }
    const { glide } = spans[0];
    // The server has already confirmed this glide's tile, so finishing it during a hold is no
    // guess. Afterwards the entity waits for the render time rather than go back.
    if (glide && held) this.#ranOnTo = Math.max(this.#ranOnTo, Math.min(tick + held, glide.end));
    return glide?.poseAt(Math.max(tick, this.#ranOnTo));
  }

  /** @param {number} since @param {Glide | null} glide @param {SnapReason | null} snap */
  #append(since, glide, snap) {
    const spans = this.#spans;
    this.#last = glide ?? this.#last;
    spans.push({ since: Math.max(since, spans[spans.length - 1].since), glide, snap });
    if (spans.length > MAX_SPANS) {
      spans.shift();
      this.#overran = true;
    }
  }
}
