// The client's side of one connection, with no socket: bytes and a time in, bytes and state out.

import { fail } from "../wire/fields.js";
import { isIdle, readMessage, Staging, writeMessage } from "../wire/messages.js";
import { Replica } from "./replica.js";

/** @import { ClientMessage, Command, Message } from "../wire/messages.js" */
/** @import { Commit } from "./replica.js" */

// How often an idle client shows that it still reads.
const ACK_INTERVAL_US = 1_000_000;

export class Connection {
  replica = new Replica();
  /** @type {Extract<Message, {type: "welcome"}> | null} */
  welcome = null;
  /** Whether the hero is drawn ahead of the server. Every report says so. */
  isPredicted = false;
  #staging = new Staging();
  /** @type {ClientMessage[]} */
  #outbox = [];
  #reportedUs = -Infinity;

  /** @param {Extract<ClientMessage, {type: "login"}>} login */
  constructor(login) {
    this.#outbox.push(login);
  }

  /** Takes one message, and returns it with what it committed, if it completes a MAP.
   * After a ProtocolError the replica is as it was, but has missed a delta: reconnect.
   * @param {Uint8Array} data @returns {{message: Message, commit?: Commit}} */
  receive(data) {
    const message = readMessage(data);
    if (message.type === "welcome") {
      if (this.welcome) fail("it came twice", "welcome");
      this.welcome = message;
    } else if (message.type === "map" || message.type === "continuation") {
      if (!this.welcome) fail("it came before the welcome", "map");
      const snapshot = this.#staging.add(message);
      if (snapshot) return { message, commit: this.replica.commit(snapshot) };
    }
    return { message };
  }

  /** Queues a tick's command, unless it has nothing in it.
   * @param {Command} command @param {number} nowUs */
  command(command, nowUs) {
    if (!isIdle(command)) this.#report(nowUs, command);
  }

  /** Queues a message, unless the server has yet to let the player in.
   * @param {Extract<ClientMessage, {type: "say" | "pick" | "ask_recovery_code"}>} message */
  send(message) {
    if (this.welcome) this.#outbox.push(message);
  }

  /** Removes and returns the messages to send. Call it at least once a second.
   * @param {number} nowUs */
  outgoing(nowUs) {
    if (nowUs - this.#reportedUs >= ACK_INTERVAL_US) this.#report(nowUs);
    return this.#outbox.splice(0).map(writeMessage);
  }

  /** @param {number} nowUs @param {Command} [command] */
  #report(nowUs, command) {
    if (!this.welcome) return;
    const seen_tick = this.replica.tick ?? this.welcome.tick - 1;
    this.#outbox.push({ type: "report", seen_tick, stamp_us: nowUs, is_predicted: this.isPredicted, command });
    this.#reportedUs = nowUs;
  }
}
