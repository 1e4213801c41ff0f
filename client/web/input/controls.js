// From timestamped events to one numbered command a tick.
//
// Each event goes to the tick that it happened in, however late the frame that finds it. A tap that
// starts and ends between two ticks is held at neither, and shows in `pressed` and `released`.

import { SUBTICKS } from "../wire/grid.js";
import { Flag, MOVEMENT } from "../wire/messages.js";

/** @import { Click, Command } from "../wire/messages.js" */
/** @import { InputClock } from "./clock.js" */

// A server queues this much input. After a longer gap between frames, the keys are let go.
const BACKLOG_US = 1_500_000;
// More than there are in two ticks, on any display.
const FRAMES_KEPT = 256;
const ACTIONS = ~(MOVEMENT | Flag.RUN);

/** @typedef {{timeUs: number, held: number, click?: Click}} Event */

export class Controls {
  /** Null while there is no server to tick for. @type {InputClock | null} */
  clock = null;
  /** The flags that each source holds down, after the events posted so far.
   * @type {Map<string, number>} */
  #sources = new Map();
  /** In order of time. @type {Event[]} */
  #events = [];
  /** The number of the last command. */
  number = 0;
  /** The flags of the actions that fire when their key comes up. */
  firesOnRelease = 0;
  /** The latest frames, oldest first. @type {{timeUs: number, tick: number}[]} */
  #frames = [];
  #held = 0;
  #tickUs = 0;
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
    const commands = clock.due(nowUs).map((timeUs) => {
      this.#tickUs = timeUs;
      return { ...this.#latch(timeUs), number: ++this.number };
    });
    const last = commands.at(-1);
    // In mid-walk a shift of phase could leave a server tick without its command.
    if (last && !((last.held | last.pressed) & MOVEMENT)) clock.steer(nowUs);
    return commands;
  }

  /** The time in input ticks: n when command n is made, and rising evenly to the next.
   * @param {number} nowUs */
  inputTime(nowUs) {
    if (!this.clock) return this.number;
    const { nextUs, durationUs } = this.clock;
    const lastUs = Math.max(this.#tickUs, nextUs - 2 * durationUs);
    // A frame's time may be a little before that of the tick which was run for it.
    return this.number + Math.min(Math.max((nowUs - lastUs) / Math.max(nextUs - lastUs, 1), -1), 1);
  }

  /** The next tick's command, if nothing more were to happen before it. */
  preview() {
    return this.#fold(this.#events, Infinity);
  }

  /** Notes the render time of a frame, so that a command can say what its player saw.
   * @param {number} timeUs @param {number} tick */
  noteFrame(timeUs, tick) {
    if (this.#frames.push({ timeUs, tick }) > FRAMES_KEPT) this.#frames.shift();
  }

  /** For a new connection, whose server may count other ticks. */
  forgetFrames() {
    this.#frames = [];
  }

  /** @param {number} timeUs @param {Click} [click] */
  #post(timeUs, click) {
    const held = [...this.#sources.values()].reduce((all, flags) => all | flags, 0);
    this.#events.push({ timeUs: Math.max(timeUs, this.#events.at(-1)?.timeUs ?? timeUs), held, click });
  }

  /** Uses up the events up to a time. @param {number} untilUs */
  #latch(untilUs) {
    const count = this.#events.findLastIndex((each) => each.timeUs <= untilUs) + 1;
    const command = this.#fold(this.#events.splice(0, count), untilUs);
    this.#held = command.held;
    return command;
  }

  /** The next command, from the events of its tick. It keeps every edge.
   * @param {Event[]} events @param {number} tickUs @returns {Command} */
  #fold(events, tickUs) {
    /** @type {Command} */
    const command = { number: this.number + 1, held: this.#held, pressed: 0, released: 0 };
    let aimedUs = tickUs;
    for (const { timeUs, held, click } of events) {
      const [pressed, released] = [held & ~command.held, command.held & ~held];
      const fired = (pressed & ACTIONS & ~this.firesOnRelease) | (released & this.firesOnRelease);
      if (click || fired) aimedUs = Math.min(aimedUs, timeUs);
      command.pressed |= pressed;
      command.released |= released;
      command.held = held;
      command.click = click ?? command.click;
    }
    const seen = this.#frames.findLast((each) => each.timeUs <= aimedUs) ?? this.#frames[0];
    // On the wire, 0 stands for a client that draws nothing.
    command.render_time = seen ? Math.floor(seen.tick * SUBTICKS) % 2 ** 32 || 1 : 0;
    return command;
  }
}
