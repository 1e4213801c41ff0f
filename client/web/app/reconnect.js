// When and where the page connects again, and when it stops. It has no clock and no socket.
//
// These are the decisions of the Python client's reconnect.py, which gives the reason for each number.
// protocol/fixtures/reconnect.json holds both to them.

import { CloseCode } from "../wire/messages.js";

const [FIRST_WAIT_MS, LONGEST_WAIT_MS, RELOAD_WAIT_MS] = [100, 2000, 250];
const [SLOW_AFTER_MS, SLOW_WAIT_MS] = [30_000, 10_000];
const HEALTHY_MS = 5000;
const MOST_HAND_OVERS = 4;
const [SILENCE_MS, SHORT_SILENCE_MS, SHORT_DIAL_MS] = [8000, 5000, 2000];

const { REPLACED, KICKED, REFUSED, NAME_TAKEN, BAD_RECOVERY_CODE, GOING_AWAY, RELOADING, NOT_NOW } = CloseCode;
/** Trying again would get the same answer. @type {(number | null)[]} */
const FINAL = [REPLACED, KICKED, REFUSED, NAME_TAKEN, BAD_RECOVERY_CODE];
/** The server means to be back. @type {(number | null)[]} */
const RESTARTS = [GOING_AWAY, RELOADING];
/** These are worth waiting out even for a player who has never been let in. */
const PASSING = [CloseCode.FULL, NOT_NOW, ...RESTARTS];

/** Connect again at `retryMs`. Without it, do not connect again unless the player asks.
 * @typedef {{retryMs?: number, code?: number | null, sentence: string}} Decision */

export class Reconnection {
  #home;
  #chance;
  /** The one in use first, and the one that failed last at the end. */
  #urls;
  #hasAnswered = false;
  /** @type {number | null} */
  #playingSinceMs = null;
  /** @type {number | null} */
  #failingSinceMs = null;
  #waitMs = FIRST_WAIT_MS;
  #handOvers = 0;
  /** @type {Decision | null} */
  #lastFarewell = null;

  /** @param {string} home */
  constructor(home, chance = Math.random) {
    this.#home = home;
    this.#urls = [home];
    this.#chance = chance;
  }

  get url() {
    return this.#urls[0];
  }

  /** How long the server may be silent before the connection counts as lost. */
  get timeoutMs() {
    return this.#urls.length > 1 && this.#playingSinceMs !== null ? SHORT_SILENCE_MS : SILENCE_MS;
  }

  /** How long a WebSocket may take to open. */
  get dialTimeoutMs() {
    return this.#urls.length > 1 ? SHORT_DIAL_MS : SILENCE_MS;
  }

  /** Notes that a MAP has been committed. @param {number} nowMs */
  played(nowMs) {
    if (this.#playingSinceMs !== null) return;
    [this.#playingSinceMs, this.#hasAnswered, this.#handOvers, this.#lastFarewell] = [nowMs, true, 0, null];
  }

  /** Takes a server's list of the world's other processes. @param {string[]} urls */
  learn(urls) {
    this.#urls = [...new Set([this.url, this.#home, ...urls.filter((url) => this.#isSafe(url))])];
  }

  /** @param {string} url @param {number} nowMs @returns {Decision} */
  handedOver(url, nowMs) {
    if (!this.#isSafe(url)) {
      return { code: null, sentence: `The server sent you on to ${url}, which has no TLS to keep your key secret.` };
    }
    this.#hasAnswered = true;
    if (++this.#handOvers > MOST_HAND_OVERS) {
      return this.ended(NOT_NOW, "the server's processes keep handing the hero on", nowMs);
    }
    if (this.#playingSinceMs !== null) this.#playingSinceMs = this.#failingSinceMs = null;
    this.#urls = [...new Set([url, ...this.#urls])];
    return { retryMs: nowMs, sentence: "" };
  }

  /** A connection has ended, or could not be made.
   * @param {number | null} code that of the server's farewell @param {string} reason @param {number} nowMs
   * @returns {Decision} */
  ended(code, reason, nowMs) {
    const sinceMs = this.#playingSinceMs;
    const stop = {
      code,
      sentence: reason.charAt(0).toUpperCase() + reason.slice(1) + (/[.!?…]$/.test(reason) ? "" : "."),
    };
    [this.#playingSinceMs, this.#handOvers] = [null, 0];
    this.#hasAnswered ||= PASSING.includes(code);
    if (FINAL.includes(code) || !this.#hasAnswered) return stop;
    if (sinceMs !== null && (RESTARTS.includes(code) || nowMs - sinceMs >= HEALTHY_MS)) this.#failingSinceMs = null;
    if (this.#failingSinceMs === null) [this.#failingSinceMs, this.#waitMs] = [nowMs, FIRST_WAIT_MS];
    if (code !== null) this.#lastFarewell = stop;
    this.#urls.push(...this.#urls.splice(0, 1));
    return this.#retry(nowMs, nowMs - this.#failingSinceMs >= SLOW_AFTER_MS);
  }

  /** @param {number} nowMs @param {boolean} isSlow */
  #retry(nowMs, isSlow) {
    const isReload = this.#lastFarewell?.code === RELOADING;
    const cause = (!isReload && this.#lastFarewell?.sentence) || "The connection was lost.";
    let [waitMs, sentence] = [this.#waitMs, `${cause} Reconnecting…`];
    if (isSlow) [waitMs, sentence] = [SLOW_WAIT_MS, `${cause} Still trying; your saved progress is safe.`];
    else if (isReload) [waitMs, sentence] = [Math.min(waitMs, RELOAD_WAIT_MS), "The game is reloading…"];
    this.#waitMs = Math.min(2 * this.#waitMs, LONGEST_WAIT_MS);
    return { retryMs: nowMs + (waitMs * (1 + this.#chance())) / 2, sentence };
  }

  /** A key that first travelled over TLS never travels in the clear. @param {string} url */
  #isSafe(url) {
    return url.startsWith("wss://") || !this.#home.startsWith("wss://");
  }
}
