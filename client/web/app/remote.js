// Keeps a game connected to its server, across as many connections as it takes.

import { ProtocolError } from "../wire/fields.js";
import { CloseCode } from "../wire/messages.js";
import { Reconnection } from "./reconnect.js";

/** @import { Game } from "../game.js" */
/** @import { Commit } from "../replica/replica.js" */
/** @import { Message } from "../wire/messages.js" */
/** @import { Profile } from "./profile.js" */
/** @import { Decision } from "./reconnect.js" */
/** @import { Order, Report } from "./socket.js" */

// A hold this long needs explaining.
const OVERDUE_MS = 1000;
const SILENCE_CHECK_MS = 500;
// Only LEAVING gives up the hero. A script may send no other standard code.
const [LEAVING, RETRYING] = [1000, 4999];
const UNREACHABLE = "the server cannot be reached";
const FORBIDDEN = "The server does not take players at this address. Its operator can allow that with --public-url.";
const HOME = new URL(".", location.href).href.replace(/^http/, "ws");

export const nowUs = () => Math.round(performance.now() * 1000);

export class Remote {
  /** @type {"stopped" | "waiting" | "dialling" | "open" | "playing"} */
  state = "stopped";
  /** @type {Worker | null} */
  #worker = null;
  #policy = new Reconnection(HOME);
  /** Why the game is not being played, while the page tries again. */
  #sentence = "";
  #attempt = 0;
  #tickMs = 0;
  #heardMs = 0;
  #timer = 0;
  #mapBytes = 0;

  /** @param {Game} game @param {Profile} profile
   * @param {{received(message: Message): void, committed(commit: Commit, arrivedUs: number, size: number): void,
   *   stopped(decision: Decision): void}} listener */
  constructor(game, profile, listener) {
    this.game = game;
    this.profile = profile;
    this.listener = listener;
    this.#worker = this.#startWorker();
    setInterval(() => this.#checkSilence(), SILENCE_CHECK_MS);
  }

  /** A line for the player, or nothing while all is well. */
  get status() {
    if (this.state !== "playing") return this.#sentence;
    return performance.now() - this.#heardMs > this.#tickMs + OVERDUE_MS ? "Waiting for the server…" : "";
  }

  /** Whether it is over a tick since the last message was read. */
  get isMapDue() {
    return performance.now() - this.#heardMs > this.#tickMs;
  }

  start() {
    [this.#policy, this.#sentence] = [new Reconnection(HOME), ""];
    this.#dial();
  }

  /** Gives up the hero, and stops connecting. @param {string} sentence */
  leave(sentence) {
    this.#hangUp(LEAVING);
    this.profile.forgetToken();
    this.#follow({ sentence });
  }

  /** Cuts a wait short, as when the page is shown again. */
  hurry() {
    if (this.state === "waiting") this.#dial();
  }

  /** Runs the input ticks that are due, and sends what there is to send. */
  flush() {
    for (const data of this.game.outgoing(nowUs())) this.#order({ data });
  }

  #startWorker() {
    const worker = new Worker(new URL("socket.js", import.meta.url), { type: "module" });
    worker.onmessage = (event) => this.#take(event.data);
    // Its script did not download, so the next attempt starts another.
    worker.onerror = () => {
      this.#worker = null;
      if (this.state === "dialling") this.#end(CloseCode.NOT_NOW, "part of the game did not download");
    };
    return worker;
  }

  #dial() {
    this.#hangUp(RETRYING);
    this.state = "dialling";
    this.#heardMs = performance.now();
    this.#worker ??= this.#startWorker();
    this.#order({ url: this.#policy.url });
  }

  /** @param {Omit<Order, "attempt">} order */
  #order(order) {
    this.#worker?.postMessage({ attempt: this.#attempt, ...order });
  }

  /** @param {Report} report */
  #take({ attempt, epochMs, isOpen, data, isClosed }) {
    if (attempt !== this.#attempt) return;
    this.#heardMs = performance.now();
    if (isClosed) return this.#end(null, this.state === "dialling" ? UNREACHABLE : "the connection was cut");
    if (isOpen) {
      this.state = "open";
      this.game.connect(this.profile.login());
      return this.flush();
    }
    // The two clocks can come apart, as when a laptop sleeps. No message is from the future.
    const arrivedUs = Math.min(Math.round((epochMs - performance.timeOrigin) * 1000), nowUs());
    try {
      this.#receive(new Uint8Array(data instanceof ArrayBuffer ? data : []), arrivedUs);
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      this.#end(null, `the server sent a message that cannot be read (${error.message})`);
    }
  }

  /** @param {Uint8Array} data @param {number} arrivedUs */
  #receive(data, arrivedUs) {
    const { message, commit } = this.game.receive(data, arrivedUs);
    this.#mapBytes += data.length;
    this.listener.received(message);
    if (message.type === "welcome") this.profile.welcomed(message);
    else if (message.type === "farewell") this.#end(message.code, message.reason);
    else if (message.type === "refusal") this.#end(CloseCode.REFUSED, `reload the page: ${message.reason}`);
    else if (message.type === "addresses") this.#policy.learn(message.urls);
    else if (message.type === "transfer") {
      this.profile.keepToken(message.ticket);
      this.#follow(this.#policy.handedOver(message.url, performance.now()));
    }
    if (!commit) return;
    [this.state, this.#sentence] = ["playing", ""];
    this.#policy.played(performance.now());
    this.#tickMs = commit.snapshot.header.tick_duration_us / 1000;
    this.listener.committed(commit, arrivedUs, this.#mapBytes);
    this.#mapBytes = 0;
  }

  #checkSilence() {
    if (this.state === "stopped" || this.state === "waiting") return;
    const patienceMs = this.state === "dialling" ? this.#policy.dialTimeoutMs : this.#policy.timeoutMs;
    if (performance.now() - this.#heardMs > patienceMs) this.#end(null, "the server does not answer");
  }

  /** @param {number | null} code that of the server's farewell @param {string} reason */
  async #end(code, reason) {
    const decision = this.#policy.ended(code, reason, performance.now());
    if (code !== null || decision.retryMs !== undefined) return this.#follow(decision);
    // A script is not told why a handshake failed, but a request from the same origin is.
    this.#hangUp(RETRYING);
    const attempt = this.#attempt;
    const signal = AbortSignal.timeout(this.#policy.dialTimeoutMs);
    const answer = await fetch("healthz", { method: "POST", signal }).catch(() => null);
    if (attempt !== this.#attempt) return;
    if (answer?.status === 403) return this.#follow({ sentence: FORBIDDEN });
    // This page came from that address, so the address is right and the server is worth waiting for.
    this.#follow(this.#policy.ended(CloseCode.NOT_NOW, reason, performance.now()));
  }

  /** @param {Decision} decision */
  #follow(decision) {
    this.#hangUp(RETRYING);
    if (decision.retryMs === undefined) {
      [this.state, this.#sentence] = ["stopped", ""];
      return this.listener.stopped(decision);
    }
    this.#sentence = decision.sentence;
    const waitMs = decision.retryMs - performance.now();
    // A hidden page's timers are slow, and a hand-over must not wait for one.
    if (waitMs <= 0) this.#dial();
    else this.#timer = setTimeout(() => this.#dial(), waitMs);
  }

  /** @param {number} closeCode */
  #hangUp(closeCode) {
    clearTimeout(this.#timer);
    this.#order({ closeCode });
    this.#attempt++;
    this.state = "waiting";
    if (this.game.connection) this.game.disconnect();
  }
}
