// The client's core: bytes, input and a time go in; bytes and frames come out. It has no DOM, clock
// or socket, so the page, the tests and other people's pages run the same code.

import { InputClock } from "./input/clock.js";
import { Controls } from "./input/controls.js";
import { ActionPredictor } from "./prediction/actions.js";
import { HeroPredictor } from "./prediction/hero.js";
import { Presentation } from "./presentation/presentation.js";
import { Connection } from "./replica/connection.js";
import { isIdle } from "./wire/messages.js";

/** @import { Pose } from "./motion/history.js" */
/** @import { Command } from "./wire/messages.js" */

/** One player's client, across reconnections. Times are whole microseconds on one clock. */
export class Game {
  controls = new Controls();
  /** @type {Connection | null} */
  connection = null;
  /** It outlasts its connection, so that the last picture stays. @type {Presentation | null} */
  presentation = null;
  /** Whether the hero is drawn ahead of the server. It may be changed at any time. */
  isPredicting = false;
  /** How many times the server has shown a prediction to be wrong. */
  corrections = 0;
  /** @type {HeroPredictor | null} */
  #predictor = null;
  /** @type {ActionPredictor | null} */
  #actions = null;
  /** Those that were predicted since the last frame. @type {Command[]} */
  #commands = [];
  /** The number of this connection's last command that was not idle. */
  #lastSent = 0;

  /** Starts a connection. Its login is outgoing.
   * @param {ConstructorParameters<typeof Connection>[0]} login */
  connect(login) {
    this.connection = new Connection(login);
    [this.#predictor, this.#lastSent] = [null, 0];
    this.#actions = new ActionPredictor(this.connection.replica);
    this.controls.forgetFrames();
  }

  /** Takes one message. After a ProtocolError, disconnect.
   * @param {Uint8Array} data @param {number} arrivedUs */
  receive(data, arrivedUs) {
    const { connection, controls } = this;
    if (!connection) throw new Error("connect first");
    const isFirst = connection.replica.tick === null;
    const { message, commit } = connection.receive(data);
    if (message.type === "welcome") controls.clock = new InputClock(message.tick_duration_us, arrivedUs);
    if (commit) {
      const { header, echo, game } = commit.snapshot;
      if (isFirst) this.presentation = new Presentation(connection.replica, this.presentation);
      this.presentation?.commit(commit, arrivedUs);
      if (game) controls.firesOnRelease = game.actions.reduce((all, each) => all | (+each.on_release << each.bit), 0);
      controls.clock?.observe(commit.tick, header.tick_duration_us, echo, arrivedUs);
      if (this.#predictor?.confirm(commit)) this.corrections++;
    }
    return { message, commit };
  }

  /** Ends the connection, and shows the last that is known. */
  disconnect() {
    this.connection = null;
    this.#predictor = null;
    this.controls.clock = null;
    this.presentation?.timeline.cut();
  }

  /** Runs the input ticks that are due, and returns the messages to send at once.
   * @param {number} nowUs */
  outgoing(nowUs) {
    this.#switchPrediction();
    for (const command of this.controls.poll(nowUs)) {
      this.connection?.command(command, nowUs);
      this.presentation?.noteCommand(command);
      this.#predictor?.submit(command);
      if (this.#predictor) this.#commands.push(command);
      if (!isIdle(command)) this.#lastSent = command.number;
    }
    return this.connection?.outgoing(nowUs) ?? [];
  }

  /** What to draw, if there is a map yet. @param {number} nowUs */
  frame(nowUs, interpolate = true) {
    const frame = this.presentation?.frame(nowUs, interpolate, this.#prediction(nowUs)) ?? null;
    // Until a connection has a MAP, the frames are of the last one.
    if (frame && this.connection?.replica.hero) this.controls.noteFrame(nowUs, frame.time.tick);
    return frame;
  }

  /** Follows the setting. A predictor that is switched off stays until its hero is back. */
  #switchPrediction() {
    const { connection, isPredicting } = this;
    if (!connection) return;
    connection.isPredicted = isPredicting;
    if (isPredicting) this.#predictor ??= new HeroPredictor(connection.replica, this.controls.number, this.#lastSent);
    else if (!this.#predictor?.isAhead) this.#predictor = null;
    if (this.#predictor) this.#predictor.isEnabled = isPredicting;
  }

  /** @param {number} nowUs */
  #prediction(nowUs) {
    const [predictor, commands] = [this.#predictor, this.#commands.splice(0)];
    if (!predictor) return undefined;
    const [now, coming, { tile, isEnabled }] = [this.controls.inputTime(nowUs), this.controls.preview(), predictor];
    return {
      /** @param {Pose} pose @param {number} tick */
      lead: (pose, tick) => predictor.lead(pose, tick, now, coming),
      acts: (isEnabled && tile && this.#actions?.guess(commands, coming, tile)) || [],
    };
  }
}
