// A game on a server at the far end of a socket, across as many connections as it takes.

import { ProtocolError } from "../wire/fields.js";
import { LOGIN_SUBPROTOCOL } from "../wire/messages.js";

/** @import { Game } from "../game.js" */
/** @import { Commit } from "../replica/replica.js" */
/** @import { Profile } from "./profile.js" */
/** @import { Order, Report } from "./socket.js" */

// Waits between attempts double, and are spread at random so that a crowd does not return at once.
const [FIRST_WAIT_MS, LONGEST_WAIT_MS] = [100, 2000];
// Long enough for a server to be restarted by hand.
const GIVE_UP_MS = 30_000;
// A connection that ends sooner than this has not mended anything.
const HEALTHY_MS = 5000;
// Longer than a stall that TCP is worth waiting out, and than a login may be held.
const SILENCE_MS = 8000;
// With other processes to try, one that does not answer is not waited for.
const DIAL_MS = 2500;
// A hold this long needs explaining.
const OVERDUE_MS = 1000;
// Only LEAVING gives up the hero. A script may send no other standard code.
const Close = { LEAVING: 1000, RETRYING: 4999, GOING_AWAY: 1001, FULL: 1013, REPLACED: 4001 };

export const nowUs = () => Math.round(performance.now() * 1000);

export class Remote {
  /** @type {"stopped" | "waiting" | "dialling" | "open" | "playing"} */
  state = "stopped";
  #worker = new Worker(new URL("socket.js", import.meta.url), { type: "module" });
  #home = new URL(".", location.href).href.replace(/^http/, "ws");
  /** Where to try, in turn. The first is in use. */
  #urls = [this.#home];
  #attempt = 0;
  #hasPlayed = false;
  #tickMs = 0;
  #heardMs = 0;
  #playingSinceMs = Infinity;
  /** @type {number | null} */
  #failingSinceMs = null;
  #waitMs = FIRST_WAIT_MS;
  #timer = 0;
  #mapBytes = 0;
  /** Whether the server said that it was stopping. The failures after that tell nothing new. */
  #hasStopped = false;

  /** @param {Game} game @param {Profile} profile
   * @param {{committed: (commit: Commit, arrivedUs: number, size: number) => void,
   *   stopped: (why: string) => void}} listener */
  constructor(game, profile, listener) {
    this.game = game;
    this.profile = profile;
    this.listener = listener;
    this.#worker.onmessage = (event) => this.#take(event.data);
    setInterval(() => this.#checkSilence(), DIAL_MS / 5);
  }

  /** A line for the player, or nothing while all is well. */
  get status() {
    if (this.state === "playing") {
      return performance.now() - this.#heardMs > this.#tickMs + OVERDUE_MS ? "Waiting for the server…" : "";
    }
    const isLost = this.#hasPlayed && this.#failingSinceMs !== null && this.state !== "stopped";
    return isLost ? `${this.#hasStopped ? "The server has stopped" : "The connection was lost"}. Reconnecting…` : "";
  }

  /** Whether it is over a tick since the last message was read. */
  get isMapDue() {
    return performance.now() - this.#heardMs > this.#tickMs;
  }

  start() {
    [this.#hasPlayed, this.#hasStopped, this.#failingSinceMs] = [false, false, null];
    this.#dial();
  }

  /** Gives up the hero. */
  leave() {
    this.#hangUp(Close.LEAVING);
    this.profile.token = new Uint8Array();
    this.#stop("You have left the game.");
  }

  /** Cuts a wait short, as when the page is shown again. */
  hurry() {
    if (this.state === "waiting") this.#dial();
  }

  /** Runs the input ticks that are due, and sends what there is to send. */
  flush() {
    for (const data of this.game.outgoing(nowUs())) this.#order({ data });
  }

  #dial() {
    this.#hangUp(Close.RETRYING);
    this.state = "dialling";
    this.#heardMs = performance.now();
    this.#order({ url: this.#urls[0], protocol: LOGIN_SUBPROTOCOL });
  }

  /** @param {Omit<Order, "attempt">} order */
  #order(order) {
    this.#worker.postMessage({ attempt: this.#attempt, ...order });
  }

  /** @param {Report} report */
  #take({ attempt, epochMs, isOpen, data, closed }) {
    if (attempt !== this.#attempt) return;
    this.#heardMs = performance.now();
    if (closed) return this.#closed(closed);
    if (isOpen) {
      const { name, token, key, credential } = this.profile;
      this.state = "open";
      this.game.connect({ type: "login", name, token, key, credential });
      return this.flush();
    }
    // The two clocks can come apart, as when a laptop sleeps. No message is from the future.
    const arrivedUs = Math.min(Math.round((epochMs - performance.timeOrigin) * 1000), nowUs());
    try {
      this.#receive(new Uint8Array(data instanceof ArrayBuffer ? data : []), arrivedUs);
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      this.#lose(`The server sent a message that cannot be read (${error.message}).`);
    }
  }

  /** @param {Uint8Array} data @param {number} arrivedUs */
  #receive(data, arrivedUs) {
    const { message, commit } = this.game.receive(data, arrivedUs);
    this.#mapBytes += data.length;
    if (message.type === "welcome") this.profile.token = message.token;
    else if (message.type === "refusal") this.#stop(`The server did not let you in: ${message.reason}.`);
    else if (message.type === "addresses") this.#learn([this.#urls[0], this.#home, ...message.urls]);
    else if (message.type === "transfer") {
      this.profile.token = message.ticket;
      this.#learn([message.url, ...this.#urls]);
      if (this.#urls[0] === message.url) this.#dial();
      else this.#stop("The server sent you on to an address without TLS, where your key would not be safe.");
    }
    if (!commit) return;
    if (this.state !== "playing") this.#playingSinceMs = performance.now();
    [this.state, this.#hasPlayed, this.#hasStopped] = ["playing", true, false];
    if (performance.now() - this.#playingSinceMs >= HEALTHY_MS) this.#failingSinceMs = null;
    this.#tickMs = commit.snapshot.header.tick_duration_us / 1000;
    this.listener.committed(commit, arrivedUs, this.#mapBytes);
    this.#mapBytes = 0;
  }

  /** A page that came over TLS never sends its key in the clear. @param {string[]} urls */
  #learn(urls) {
    this.#urls = [...new Set(urls)].filter((url) => url.startsWith("wss:") || this.#home.startsWith("ws:"));
  }

  #checkSilence() {
    const patienceMs = this.state === "dialling" && this.#urls.length > 1 ? DIAL_MS : SILENCE_MS;
    const isConnected = this.state !== "stopped" && this.state !== "waiting";
    if (isConnected && performance.now() - this.#heardMs > patienceMs) this.#lose("The server stopped answering.");
  }

  /** @param {{code: number, reason: string}} closed */
  #closed({ code, reason }) {
    this.#hasStopped ||= code === Close.GOING_AWAY;
    if (code === Close.REPLACED) this.#stop("Your hero is being played in another window.");
    else if (code === Close.FULL) this.#lose("The server is busy. Try again in a while.", true);
    else if (this.#hasStopped) this.#lose("The server has stopped.");
    else if (reason) this.#lose(`The server closed the connection: ${reason}.`);
    else if (this.#hasPlayed || this.#urls.length > 1) this.#lose("The connection to the server was lost.");
    else this.#explainFirstFailure();
  }

  /** A script is not told why a handshake failed, but a request from the same origin is. */
  async #explainFirstFailure() {
    this.#hangUp(Close.RETRYING);
    const answer = await fetch("healthz", { method: "POST" }).catch(() => null);
    const advice = "Its operator can allow that with --public-url.";
    this.#stop(
      answer?.status === 403
        ? `The server does not take players at this address. ${advice}`
        : "The server cannot be reached.",
    );
  }

  /** Tries again in a while, unless that is hopeless. @param {string} why */
  #lose(why, isWorthRetrying = this.#hasPlayed || this.#urls.length > 1) {
    if (this.#failingSinceMs === null) [this.#failingSinceMs, this.#waitMs] = [performance.now(), FIRST_WAIT_MS];
    if (!isWorthRetrying || performance.now() - this.#failingSinceMs >= GIVE_UP_MS) return this.#stop(why);
    this.#hangUp(Close.RETRYING);
    this.#urls.push(...this.#urls.splice(0, 1));
    this.#timer = setTimeout(() => this.#dial(), this.#waitMs * (0.5 + Math.random() / 2));
    this.#waitMs = Math.min(2 * this.#waitMs, LONGEST_WAIT_MS);
  }

  /** @param {string} why */
  #stop(why) {
    this.#hangUp(Close.RETRYING);
    this.state = "stopped";
    this.listener.stopped(why);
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
