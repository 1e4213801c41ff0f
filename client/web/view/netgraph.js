// Arrivals against the render time, over the last few seconds, and the client's own figures.
//
// Time runs rightward. The line is how far the render time trails the server. Each bar is a snapshot,
// as tall as the delay that it needed. A bar that reaches the line leaves nothing to draw: a hold.

import { Tone } from "./theme.js";

/** @import { Frame } from "../presentation/presentation.js" */

const RECENT_US = 4_000_000;
// The plot's height is a whole number of these, so that its scale seldom changes.
const SCALE_STEP_US = 200_000;

export class Netgraph {
  holds = 0;
  snaps = 0;
  /** @type {{nowUs: number, tick: number, delayUs: number, workUs: number, isHolding: boolean,
   *   snapped: boolean}[]} */
  frames = [];
  /** @type {{nowUs: number, size: number, neededUs: number}[]} */
  #arrivals = [];
  #entities = 0;

  /** @param {Frame} frame @param {number} delayUs @param {number} workUs */
  noteFrame({ nowUs, time, snaps, actors }, delayUs, workUs) {
    const isHolding = time.held > 0;
    if (isHolding && !this.frames.at(-1)?.isHolding) this.holds++;
    this.snaps += snaps;
    this.#entities = actors.length;
    remember(this.frames, { nowUs, tick: time.tick, delayUs, workUs, isHolding, snapped: snaps > 0 });
  }

  /** @param {number} nowUs @param {number} size @param {number} tick @param {number} tickUs */
  noteMap(nowUs, size, tick, tickUs) {
    const last = this.frames.at(-1);
    const neededUs = last ? last.delayUs + nowUs - last.nowUs - (tick - 1 - last.tick) * tickUs : 0;
    remember(this.#arrivals, { nowUs, size, neededUs });
  }

  /** Each with its name. */
  figures() {
    const { frames } = this;
    const sizes = this.#arrivals.map((each) => each.size);
    return [
      ["Interpolation delay", `${((frames.at(-1)?.delayUs ?? 0) / 1000).toFixed(0)} ms`],
      ["Packets", `${mean(sizes).toFixed(0)} B, ${rateOf(this.#arrivals).toFixed(1)} a second`],
      ["Render entities", `${this.#entities}`],
      ["Underruns", `${this.holds}`],
      ["Snaps", `${this.snaps}`],
      ["Frames a second", rateOf(frames).toFixed(0)],
      ["Script time", `${(mean(frames.map((each) => each.workUs)) / 1000).toFixed(1)} ms`],
    ];
  }

  /** @param {HTMLCanvasElement} canvas */
  draw(canvas) {
    const [context, { frames }, last] = [canvas.getContext("2d"), this, this.frames.at(-1)];
    if (!context || !last) return;
    const { width, height } = canvas;
    const topUs = (Math.floor(Math.max(0, ...frames.map((each) => each.delayUs)) / SCALE_STEP_US) + 1) * SCALE_STEP_US;
    /** @param {number} nowUs */
    const across = (nowUs) => width * (1 - (last.nowUs - nowUs) / RECENT_US);
    /** @param {number} delayUs */
    const down = (delayUs) => height * (1 - delayUs / topUs);
    context.clearRect(0, 0, width, height);
    context.beginPath();
    frames.forEach(({ nowUs, delayUs, isHolding, snapped }, at) => {
      context.lineTo(across(nowUs), down(delayUs));
      if (!at || !(isHolding || snapped)) return;
      const left = across(frames[at - 1].nowUs);
      context.fillStyle = snapped ? Tone.SNAP : Tone.HOLD;
      context.fillRect(left, 0, across(nowUs) - left + 1, height);
    });
    context.fillStyle = Tone.GREEN;
    for (const { nowUs, neededUs } of this.#arrivals) context.fillRect(across(nowUs), down(neededUs), 4, height);
    Object.assign(context, { strokeStyle: Tone.GOLD, lineWidth: 4, fillStyle: Tone.PAPER, font: "22px sans-serif" });
    context.stroke();
    context.fillText(`${topUs / 1000} ms`, 0, 20);
  }
}

/** @template {{nowUs: number}} T @param {T[]} recent @param {T} sample */
function remember(recent, sample) {
  recent.push(sample);
  while (sample.nowUs - recent[0].nowUs > RECENT_US) recent.shift();
}

/** @param {number[]} values */
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / (values.length || 1);

/** How many come in a second. @param {{nowUs: number}[]} recent */
const rateOf = (recent) =>
  recent.length > 1 ? ((recent.length - 1) * 1e6) / (recent[recent.length - 1].nowUs - recent[0].nowUs) : 0;
