// The client's core: bytes, input and a time go in; bytes and frames come out. It has no DOM, clock
// or socket, so the page, the tests and other people's pages run the same code.

import { InputClock } from "./input/clock.js";
import { Controls } from "./input/controls.js";
import { Presentation } from "./presentation/presentation.js";
import { Connection } from "./replica/connection.js";

/** One player's client, across reconnections. Times are whole microseconds on one clock. */
export class Game {
  controls = new Controls();
  /** @type {Connection | null} */
  connection = null;
  /** It outlasts its connection, so that the last picture stays. @type {Presentation | null} */
  presentation = null;
  /** Whether the hero is drawn ahead of the server. It may be changed at any time. */
  isPredicting = false;

  /** Starts a connection. Its login is outgoing.
   * @param {ConstructorParameters<typeof Connection>[0]} login */
  connect(login) {
    this.connection = new Connection(login);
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
    }
    return { message, commit };
  }

  /** Ends the connection, and shows the last that is known. */
  disconnect() {
    this.connection = null;
    this.controls.clock = null;
    this.presentation?.timeline.cut();
  }

  /** Runs the input ticks that are due, and returns the messages to send at once.
   * @param {number} nowUs */
  outgoing(nowUs) {
    if (this.connection) this.connection.isPredicted = this.isPredicting;
    for (const command of this.controls.poll(nowUs)) {
      this.connection?.command(command, nowUs);
      this.presentation?.noteCommand(command);
    }
    return this.connection?.outgoing(nowUs) ?? [];
  }

  /** What to draw, if there is a map yet. @param {number} nowUs */
  frame(nowUs, interpolate = true) {
    const frame = this.presentation?.frame(nowUs, interpolate) ?? null;
    if (frame) this.controls.noteFrame(nowUs, frame.time.tick);
    return frame;
  }
}
