// Marks that start on a tick and follow their entity for a while: damage, speech, a wind-up.

/** @import { Actor } from "./puppet.js" */

// Long enough to read at any tick length, so these count in real time.
const LENGTHS_US = {
  damage: 800_000,
  died: 1_100_000,
  impact: 250_000,
  wind_up: 600_000, // to reach its height, where it stays until it is stopped
  return: 900_000,
  speech: 2_500_000,
};
// Speech stays this much longer for each character: a slow reader's pace.
const READING_US = 50_000;
// More would be unreadable. The oldest give way.
const MOST_EFFECTS = 256;

/** @typedef {keyof typeof LENGTHS_US} EffectKind */
/** `progress` runs from 0 to 1.
 * @typedef {{kind: EffectKind, text: string, actor: Actor, progress: number}} Effect */

export class Effects {
  /** The length of the tick being committed. */
  tickUs = 1;
  /** @type {{kind: EffectKind, text: string, identity: number, start: number, length: number,
   *   end: number, restingPlace?: Actor}[]} */
  #running = [];

  /** @param {EffectKind} kind @param {number} identity @param {number} tick */
  start(kind, identity, tick, text = "") {
    const length = (LENGTHS_US[kind] + (kind === "speech" ? text.length * READING_US : 0)) / this.tickUs;
    const end = kind === "wind_up" ? Infinity : tick + length;
    if (this.#running.push({ kind, text, identity, start: tick, length, end }) > MOST_EFFECTS) {
      this.#running.shift();
    }
  }

  /** @param {EffectKind} kind @param {number} identity @param {number} tick */
  stop(kind, identity, tick) {
    for (const each of this.#running) {
      if (each.kind === kind && each.identity === identity) each.end = Math.min(each.end, tick);
    }
  }

  /** Lets an entity's effects finish where it ended, once it is gone. @param {Actor} actor */
  leaveAt(actor) {
    for (const each of this.#running) if (each.identity === actor.identity) each.restingPlace = actor;
  }

  /** Ends the marks of what has happened. A wind-up shows an aura, which goes on. */
  cut() {
    this.#running = this.#running.filter((each) => each.kind === "wind_up");
  }

  /** Oldest first. Those of an entity that was hidden go with it.
   * @param {number} tick @param {Map<number, Actor>} actors @returns {Effect[]} */
  sample(tick, actors) {
    this.#running = this.#running.filter((each) => each.end > tick);
    return this.#running.flatMap(({ kind, text, identity, start, length, restingPlace }) => {
      const actor = actors.get(identity) ?? restingPlace;
      const progress = Math.min((tick - start) / length, 1);
      return actor && progress >= 0 ? [{ kind, text, actor, progress }] : [];
    });
  }
}
