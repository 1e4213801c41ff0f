// The render time: which instant of the server's past to draw now.
//
// To draw the glide from tick k - 1 to tick k, snapshot k must be here already. So the render time
// trails the server by one tick, plus an allowance for snapshots that come late. It never runs
// backward, and never passes the newest committed tick: there it *holds*. It reaches its target by
// running a little fast or slow, and *brakes* while a snapshot is overdue.
//
// The reasons for these numbers are in the Python client's motion/timeline.py.

import { JitterEstimate, MAX_ALLOWANCE_US } from "./jitter.js";

const MAX_SLEW = 0.07;
const FALL_BACK_US = 300_000;
const CATCH_UP_US = 800_000;
const BRAKE = 0.2;
const JUMP_MARGIN_US = 600_000;
const STALLED_FRAME_US = 250_000;
const MOST_KNOTS = 4096;

/**
 * An instant to draw.
 * @typedef {object} RenderTime
 * @property {number} tick with its fraction
 * @property {number} held how long it has been holding, in ticks; committed glides run on by this
 * @property {boolean} jumped it skipped forward to get here
 */
/** Ties a tick to server time, which lets the length of a tick change during play.
 * @typedef {{tick: number, serverUs: number, durationUs: number}} Knot */

/** Turns the arrivals of snapshots into a smooth render time. Times are microseconds on one clock. */
export class Timeline {
  #jitter = new JitterEstimate();
  /** @type {Knot[]} */
  #knots = [];
  #renderUs = 0;
  #heldUs = 0;
  /** @type {number | null} */
  #frameUs = null;
  #isJumping = false;
  #cutTick = -Infinity;

  /** How far the last frame trailed the server, not counting the link's fastest delivery. */
  get delayUs() {
    return this.#frameUs === null ? 0 : this.#frameUs - this.#jitter.fastestUs - this.#renderUs;
  }

  /** Notes that a snapshot arrived, and that the next tick is `durationUs` later. One that is not
   * the newest changes nothing.
   * @param {number} tick unwrapped @param {number} durationUs @param {number} arrivedUs */
  commit(tick, durationUs, arrivedUs) {
    const newest = this.#knots.at(-1);
    const ahead = newest ? tick - newest.tick : 1;
    if (ahead <= 0) return;
    const serverUs = newest ? newest.serverUs + ahead * newest.durationUs : 0;
    if (this.#knots.push({ tick, serverUs, durationUs }) > MOST_KNOTS) this.#knots.shift();
    // A caller that has not drawn for a while may not have been reading its socket either.
    const trusted = arrivedUs - (this.#frameUs ?? arrivedUs) <= STALLED_FRAME_US;
    this.#jitter.observe(serverUs, arrivedUs, { tickUs: durationUs, lost: ahead - 1, trusted });
  }

  /** Shows the newest tick from the next frame on, and waits there for the usual delay. */
  cut() {
    this.#cutTick = this.#knots.at(-1)?.tick ?? -Infinity;
  }

  /** The render time for a frame. Null until a tick is committed.
   * @param {number} nowUs @returns {RenderTime | null} */
  advance(nowUs) {
    const [knots, newest] = [this.#knots, this.#knots.at(-1)];
    if (!newest) return null;
    const targetUs = nowUs - this.#jitter.fastestUs - this.#jitter.allowanceUs - newest.durationUs;
    let jumped = false;
    if (this.#frameUs === null) this.#renderUs = Math.min(targetUs, newest.serverUs);
    else if (nowUs > this.#frameUs) jumped = this.#run(nowUs, nowUs - this.#frameUs, targetUs, newest);
    this.#frameUs = Math.max(nowUs, this.#frameUs ?? nowUs);
    while (knots.length > 1 && knots[1].serverUs <= this.#renderUs) knots.shift();
    const tick = knots[0].tick + (this.#renderUs - knots[0].serverUs) / knots[0].durationUs;
    return { tick: Math.max(tick, this.#cutTick), held: this.#heldUs / newest.durationUs, jumped };
  }

  /** Moves the render time on by one frame. Returns whether a jump began.
   * @param {number} nowUs @param {number} elapsedUs @param {number} targetUs @param {Knot} newest */
  #run(nowUs, elapsedUs, targetUs, newest) {
    const unslewedUs = this.#renderUs + elapsedUs;
    const reachableUs = Math.min(targetUs, newest.serverUs);
    const patienceUs = Math.max(MAX_ALLOWANCE_US + JUMP_MARGIN_US, 2 * newest.durationUs);
    const wasJumping = this.#isJumping;
    this.#isJumping = reachableUs - unslewedUs > patienceUs;
    if (this.#isJumping) {
      [this.#renderUs, this.#heldUs] = [reachableUs, 0];
      return !wasJumping; // a backlog that is read over several frames is one jump
    }
    let slewUs = slew(targetUs - unslewedUs, elapsedUs);
    if (this.#renderUs < newest.serverUs) {
      this.#heldUs = 0;
      const overdueUs = nowUs - (newest.serverUs + newest.durationUs + this.#jitter.overdueUs);
      if (overdueUs > 0) slewUs = Math.min(slewUs, -BRAKE * Math.min(overdueUs, elapsedUs));
    }
    this.#heldUs += Math.max(unslewedUs + slewUs - newest.serverUs, 0);
    this.#renderUs = Math.min(unslewedUs + slewUs, newest.serverUs);
    return false;
  }
}

/** How much of the error one frame makes up. It is exponential, so that fps does not matter.
 * @param {number} behindUs @param {number} elapsedUs */
function slew(behindUs, elapsedUs) {
  const stepUs = behindUs * -Math.expm1(-elapsedUs / (behindUs > 0 ? CATCH_UP_US : FALL_BACK_US));
  return Math.max(-MAX_SLEW * elapsedUs, Math.min(stepUs, MAX_SLEW * elapsedUs));
}
