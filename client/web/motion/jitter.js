// How late the next snapshot may be.
//
// A snapshot's *offset* is its arrival time less the server time of its tick. Its *lateness* is how
// far that exceeds the fastest recent offset. The *allowance* is the delay that is added to hide
// lateness: the worst of the last minute, as far as a budget goes. Even jitter is always within the
// budget. A rare spike is far over it, and buys only a reserve.
//
// The reasons for these numbers are in the Python client's motion/jitter.py.

export const MAX_ALLOWANCE_US = 300_000;
const MOST_LOST = 3;
const MEMORY_US = 60_000_000;
const RECENT_US = 3_000_000;
const USUAL_QUANTILE = 0.75;
const RESERVE_US = 80_000;
const SHARE_OF_WORST = 0.1;
const DRIFT = 250e-6;
const PADDING_US = 2000;
const FEW_SAMPLES = 8;
const OUTAGE_US = 2_500_000;
const BUNCHED = 0.75;
const MOST_SAMPLES = 256;

/** @typedef {{serverUs: number, offsetUs: number, trusted: boolean}} Sample */

/** Clocks drift apart, so an old offset is marked down. @param {Sample} sample @param {number} serverUs */
const offsetAsOf = (sample, serverUs) => sample.offsetUs - DRIFT * (serverUs - sample.serverUs);

export class JitterEstimate {
  fastestUs = 0;
  allowanceUs = 0;
  /** The offset past which a snapshot is later than any recent one. */
  overdueUs = 0;
  /** @type {Sample[]} */
  #recent = [];
  /** Each is worse than all that came after it. @type {Sample[]} */
  #peaks = [];
  #count = 0;
  #isDraining = true;
  #lossyUntilUs = 0;

  /** Takes in an arrival that follows `lost` missing ones. It is no jitter if its stamp is not
   * trusted, or if it is part of a backlog. @param {number} serverUs @param {number} arrivedUs
   * @param {{tickUs: number, lost: number, trusted: boolean}} how */
  observe(serverUs, arrivedUs, { tickUs, lost, trusted }) {
    const offsetUs = arrivedUs - serverUs;
    if (this.#startsAfresh(serverUs, offsetUs)) [this.#recent, this.#peaks, this.#count] = [[], [], 0];
    this.#remember({ serverUs, offsetUs, trusted: trusted && !this.#isDraining });
    if (lost > 0 && lost <= MOST_LOST) this.#lossyUntilUs = serverUs + MEMORY_US;
    // Where snapshots get lost, the next one has to come in time to stand in.
    const spareUs = (serverUs < this.#lossyUntilUs ? tickUs : 0) + PADDING_US;

    const fastestUs = Math.min(...this.#recent.map((each) => each.offsetUs));
    const lateUs = this.#recent
      .filter((each) => each.trusted)
      .map((each) => each.offsetUs - fastestUs)
      .sort((a, b) => a - b);
    const usualUs = lateUs[Math.floor(lateUs.length * USUAL_QUANTILE)] ?? 0;
    const worstUs = this.#peaks.length ? Math.max(offsetAsOf(this.#peaks[0], serverUs) - fastestUs, 0) : 0;
    const coveredUs = Math.min(worstUs, usualUs + RESERVE_US + SHARE_OF_WORST * worstUs);
    // A few samples show only part of the spread.
    const headroom = (FEW_SAMPLES / this.#count) ** 2;
    this.fastestUs = fastestUs;
    this.allowanceUs = Math.min(Math.round(coveredUs * (1 + headroom) + spareUs), MAX_ALLOWANCE_US);
    this.overdueUs = fastestUs + (lateUs.at(-1) ?? 0) + spareUs;
  }

  /** @param {Sample} sample */
  #remember(sample) {
    const { serverUs, offsetUs, trusted } = sample;
    this.#count++;
    this.#recent = [...this.#recent.filter((each) => serverUs - each.serverUs < RECENT_US), sample].slice(
      -MOST_SAMPLES,
    );
    this.#peaks = this.#peaks.filter(
      (each) => serverUs - each.serverUs < MEMORY_US && (!trusted || offsetAsOf(each, serverUs) > offsetUs),
    );
    if (trusted) this.#peaks.push(sample);
  }

  /** Whether an arrival is part of the backlog that opens a connection or ends an outage.
   * @param {number} serverUs @param {number} offsetUs */
  #startsAfresh(serverUs, offsetUs) {
    const last = this.#recent.at(-1);
    if (!last) return false;
    const laterUs = offsetUs - last.offsetUs;
    const isBunched = laterUs < -(serverUs - last.serverUs) * BUNCHED;
    this.#isDraining = laterUs > OUTAGE_US || (this.#isDraining && isBunched);
    return this.#isDraining;
  }
}
