// From timestamped events to one numbered command a tick.
//
// Each event goes to the tick that it happened in, however late the frame that finds it. A tap that
// starts and ends between two ticks is held at neither, and shows in `pressed` and `released`.

import { MOVEMENT } from "../wire/messages.js";

/** @import { Click, Command } from "../wire/messages.js" */
/** @import { InputClock } from "./clock.js" */

// A server queues this much input. After a longer gap between frames, the keys are let go.
const BACKLOG_US = 1_500_000;

export class Controls {
  /** Null while there is no server to tick for. @type {InputClock | null} */
  clock = null;
  /** The flags that each source holds down, after the events posted so far.
   * @type {Map<string, number>} */
  #sources = new Map();
  /** In order of time. @type {{timeUs: number, held: number, click?: Click}[]} */
  #events = [];
  #held = 0;
  #number = 0;
  #polledUs = Infinity;

  /** Says which flags a key, a stick or a finger holds down from now on.
   * @param {number} timeUs @param {string} source @param {number} flags */
  hold(timeUs, source, flags) {
    if (flags === (this.#sources.get(source) ?? 0)) return;
    if (flags) this.#sources.set(source, flags);
    else this.#sources.delete(source);
    this.#post(timeUs);
  }

  /** @param {number} timeUs @param {Click} click */
  click(timeUs, click) {
    this.#post(timeUs, click);
  }

  /** For when releases will be missed, as when the page loses focus. @param {number} timeUs */
  releaseAll(timeUs) {
    this.#sources.clear();
    this.#post(timeUs);
  }

  /** Runs the ticks that are due by a frame. @param {number} nowUs @returns {Command[]} */
  poll(nowUs) {
    const { clock } = this;
    const wasFrozen = nowUs - this.#polledUs > BACKLOG_US;
    this.#polledUs = nowUs;
    if (wasFrozen) {
      this.#events = [];
      this.releaseAll(nowUs); // the player may have let go unseen
    }
    if (!clock) {
      // A key that stays down counts once there is a server. An old tap must not.
      this.#latch(nowUs - BACKLOG_US);
      return [];
    }
    if (wasFrozen || nowUs - clock.nextUs > BACKLOG_US) clock.skipTo(nowUs);
    const commands = clock.due(nowUs).map((timeUs) => ({ number: ++this.#number, ...this.#latch(timeUs) }));
    const last = commands.at(-1);
    // In mid-walk a shift of phase could leave a server tick without its command.
    if (last && !((last.held | last.pressed) & MOVEMENT)) clock.steer(nowUs);
    return commands;
  }

  /** @param {number} timeUs @param {Click} [click] */
  #post(timeUs, click) {
    const held = [...this.#sources.values()].reduce((all, flags) => all | flags, 0);
    this.#events.push({ timeUs: Math.max(timeUs, this.#events.at(-1)?.timeUs ?? timeUs), held, click });
  }

  /** Folds the events up to a time into flags, keeping every edge. @param {number} untilUs */
  #latch(untilUs) {
    /** @type {Omit<Command, "number">} */
    const tick = { held: this.#held, pressed: 0, released: 0 };
    while (this.#events[0]?.timeUs <= untilUs) {
      const [{ held, click }] = this.#events.splice(0, 1);
      tick.pressed |= held & ~tick.held;
      tick.released |= tick.held & ~held;
      tick.held = held;
      tick.click = click ?? tick.click;
    }
    this.#held = tick.held;
    return tick;
  }
}
