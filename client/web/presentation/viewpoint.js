// The camera, the light and the music at the render time, with their fades worked out.
//
// Each of the three fades by itself, so a cut of the camera does not hurry a slow nightfall. A
// change in mid-fade blends from the mixture that it finds, so nothing jumps.

import { FULL_VOLUME } from "../wire/game.js";

/** @import { Held } from "../replica/replica.js" */
/** @import { View } from "../wire/game.js" */
/** @import { Actor } from "./puppet.js" */

// With more changes than this under way or waiting, the oldest is finished early.
const MOST_CHANGES = 64;
const WHITE = [255, 255, 255, 255];

/**
 * @typedef {object} ShownView
 * @property {number} x with y and z, the point at the centre of the screen, in tiles
 * @property {number} y
 * @property {number} z
 * @property {number} framing from 0 for the player's own zoom to 1 for the zoom that fits the size below
 * @property {number} width in tiles
 * @property {number} height
 * @property {number[]} light red, green, blue and alpha
 * @property {{file: Uint8Array, volume: number}[]} music all that is to be looping, with volumes up to 1
 */

/** One value, and the changes to it that are under way or waiting. @template T */
class Fader {
  /** @type {{value: T, text: string, start: number, ticks: number}[]} */
  #changes = [];

  /** @param {T} value @param {number} start @param {number} ticks */
  change(value, start, ticks) {
    const text = JSON.stringify(value ?? null);
    if (text === this.#changes.at(-1)?.text) return;
    if (this.#changes.push({ value, text, start, ticks }) > MOST_CHANGES) this.#changes.shift();
  }

  /** The values in the mixture, with weights that add up to 1.
   * @param {number} tick @returns {[T, number][]} */
  mixture(tick) {
    /** @type {[T, number][]} */
    const parts = [];
    let left = 1;
    for (let at = this.#changes.length - 1; at >= 0; at--) {
      const { value, start, ticks } = this.#changes[at];
      if (at === 0 || tick >= start + ticks) {
        this.#changes.splice(0, at);
        parts.push([value, left]);
        break;
      }
      if (tick <= start) continue;
      const share = (tick - start) / ticks;
      const weight = left * share * share * (3 - 2 * share); // It starts and ends gently.
      parts.push([value, weight]);
      left -= weight;
    }
    return parts;
  }
}

export class Viewpoint {
  /** @type {Fader<View["camera"]>} */
  #camera = new Fader();
  /** @type {Fader<number[]>} */
  #light = new Fader();
  /** @type {Fader<{file?: Uint8Array, volume: number}>} */
  #music = new Fader();
  /** Where each camera in the last frame's mixture was. @type {Map<View["camera"], number[]>} */
  #points = new Map();
  /** @type {number[] | null} */
  #centre = null;

  /** Forgets the last map's camera and light. Its music fades into the next. */
  cut() {
    [this.#camera, this.#light, this.#centre] = [new Fader(), new Fader(), null];
    this.#points.clear();
  }

  /** Takes the view that holds from a tick on.
   * @param {Held} held @param {number} tick @param {number} tickUs */
  change({ view, game }, tick, tickUs) {
    const ticks = ((view?.fade_ms ?? 0) * 1000) / tickUs;
    this.#camera.change(view?.camera, tick, ticks);
    this.#light.change(view?.light ?? WHITE, tick, ticks);
    const file = view?.volume ? game?.sounds[view.music ?? -1] : undefined;
    this.#music.change({ file, volume: view && file ? view.volume / FULL_VOLUME : 0 }, tick, ticks);
  }

  /** @param {number} tick @param {Actor} hero @param {Actor[]} actors @returns {ShownView} */
  sample(tick, hero, actors) {
    const [centre, size, light, points] = [[0, 0, 0], [0, 0], [0, 0, 0, 0], new Map()];
    let framing = 0;
    for (const [camera, weight] of this.#camera.mixture(tick)) {
      points.set(camera, this.#pointOf(camera, hero, actors));
      addTo(centre, points.get(camera), weight);
      if (camera?.type !== "frame") continue;
      addTo(size, camera.bounds.slice(2), weight);
      framing += weight;
    }
    [this.#points, this.#centre] = [points, centre];
    for (const [colour, weight] of this.#light.mixture(tick)) addTo(light, colour, weight);
    /** @type {ShownView["music"]} */
    const music = [];
    for (const [{ file, volume }, weight] of this.#music.mixture(tick)) {
      const same = music.find((each) => each.file.every((byte, at) => byte === file?.[at]));
      if (same) same.volume += volume * weight;
      else if (file) music.push({ file, volume: volume * weight });
    }
    const [[x, y, z], [width, height]] = [centre, size.map((side) => side / (framing || 1))];
    return { x, y, z, framing, width, height, light: light.map(Math.round), music };
  }

  /** @param {View["camera"]} camera @param {Actor} hero @param {Actor[]} actors */
  #pointOf(camera, hero, actors) {
    if (camera?.type === "look_at") return camera.tile;
    if (camera?.type === "frame") {
      const [x, y, width, height] = camera.bounds;
      return [x + (width - 1) / 2, y + (height - 1) / 2, camera.depth];
    }
    const followed = camera ? actors.find((each) => each.id === camera.entity_id) : hero;
    // While the entity is not drawn, its camera stays where it was.
    if (!followed) return this.#points.get(camera) ?? this.#centre ?? [hero.x, hero.y, hero.z];
    const middle = (followed.look.size - 1) / 2;
    return [followed.x + middle, followed.y + middle, followed.z];
  }
}

/** @param {number[]} sums @param {number[]} values @param {number} weight */
function addTo(sums, values, weight) {
  for (let at = 0; at < sums.length; at++) sums[at] += values[at] * weight;
}
