// When input ticks fall.
//
// They are a fixed timestep at the server's tick length, but their phase matters. Left to chance, a
// command waits half a tick for the server's. So the server echoes how early each report came, which
// gives the latest moment at which it could have been sent, and the phase is steered to just before.

// An idle client reports once a second, so this is up to 16 s of the link's worst case.
const DEADLINES_KEPT = 16;
// For a timer that fires late, at either end.
const SAFETY_US = 2000;
const USUAL_FRAME_US = 16_667;
const FRAMES_KEPT = 32;
// The most that one tick is stretched or shrunk. Any more would merge taps that are a tick apart.
const MAX_STEER = 0.08;

/** @param {number[]} values @param {number} share */
const percentile = (values, share) => [...values].sort((a, b) => a - b)[Math.floor(values.length * share)];

/** @param {number} value @param {number} modulus */
const modulo = (value, modulus) => ((value % modulus) + modulus) % modulus;

export class InputClock {
  #frameUs;
  #framesUs = [USUAL_FRAME_US];
  /** The sum of the lengths of the ticks seen. */
  #serverUs = 0;
  /** @type {number | null} */
  #tick = null;
  /** Each less `#serverUs`. @type {number[]} */
  #deadlinesUs = [];

  /** @param {number} tickDurationUs @param {number} nowUs */
  constructor(tickDurationUs, nowUs) {
    this.durationUs = tickDurationUs;
    this.#frameUs = nowUs;
    /** The time of the next tick. At first, half a tick early is in time at any usual frame rate. */
    this.nextUs = nowUs + tickDurationUs - Math.max(this.#leadUs, Math.floor(tickDurationUs / 2));
  }

  /** How far a tick precedes its deadline: its command goes out on the frame after it. */
  get #leadUs() {
    return Math.min(percentile(this.#framesUs, 3 / 4) + SAFETY_US, this.durationUs);
  }

  /** Takes in what a MAP says about time. @param {number} tick @param {number} durationUs
   * @param {{stamp_us: number, early_us: number} | undefined} echo @param {number} arrivedUs */
  observe(tick, durationUs, echo, arrivedUs) {
    this.#serverUs += (tick - (this.#tick ?? tick)) * this.durationUs;
    this.#tick = tick;
    this.durationUs = durationUs;
    if (!echo) return;
    const sentUs = arrivedUs + ((echo.stamp_us - arrivedUs) | 0);
    this.#deadlinesUs.push(sentUs + echo.early_us - this.#serverUs);
    if (this.#deadlinesUs.length > DEADLINES_KEPT) this.#deadlinesUs.shift();
  }

  /** The times of the ticks that a frame must run. @param {number} nowUs */
  due(nowUs) {
    this.#framesUs.push(Math.max(nowUs - this.#frameUs, 0) || USUAL_FRAME_US);
    if (this.#framesUs.length > FRAMES_KEPT) this.#framesUs.shift();
    this.#frameUs = nowUs;
    const times = [];
    for (; this.nextUs <= nowUs; this.nextUs += this.durationUs) times.push(this.nextUs);
    return times;
  }

  /** Discards the ticks up to a time, keeping their phase. @param {number} nowUs */
  skipTo(nowUs) {
    if (this.nextUs <= nowUs) {
      this.nextUs = nowUs + this.durationUs - ((nowUs - this.nextUs) % this.durationUs);
    }
    this.#frameUs = nowUs;
  }

  /** Moves the next tick a little towards the best phase. Call it at most once a tick.
   * @param {number} nowUs */
  steer(nowUs) {
    const durationUs = this.durationUs;
    // When a frame spans ticks, their commands leave together, and phase makes no difference.
    if (!this.#deadlinesUs.length || this.#leadUs >= durationUs) return;
    // A report that a stall held up for over a tick would have been late at any phase.
    const stalledUs = percentile(this.#deadlinesUs, 1 / 2) - durationUs;
    const deadlineUs = Math.min(...this.#deadlinesUs.filter((each) => each > stalledUs));
    const wantedUs = this.#serverUs + deadlineUs - this.#leadUs;
    const [halfUs, mostUs] = [Math.floor(durationUs / 2), Math.floor(durationUs * MAX_STEER)];
    const errorUs = modulo(wantedUs - this.nextUs + halfUs, durationUs) - halfUs;
    this.nextUs += Math.max(-mostUs, nowUs + 1 - this.nextUs, Math.min(errorUs, mostUs));
  }
}
