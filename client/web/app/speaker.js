// Plays a frame's sounds and footsteps, by their distance and side. With no audio, it is silent.

import { toHex } from "../wire/fields.js";
import { download } from "./assets.js";

/** @import { Frame, Sound } from "../presentation/presentation.js" */
/** @import { GameInfo } from "../wire/extensions.js" */

// A sound fades to nothing over this many tiles: a little beyond the edge of the window.
const [CUE_RANGE, FOOTSTEP_RANGE] = [20, 8];
const FOOTSTEP_VOLUME = 0.4 * 255;
// A floor between the hero and a sound counts as this many tiles.
const STOREY_TILES = 4;
// A sound this many tiles to one side is panned as far as any, which is never fully to one ear.
const [PAN_RANGE, MOST_PAN] = [10, 0.8];
// Only the loudest of a crowd are heard.
const MOST_A_FRAME = 6;

export class Speaker {
  /** From 0 to 1. */
  volume = 1;
  /** @type {AudioContext | null} */
  #context = null;
  /** By hash. Null while it is on its way, or if it is broken. @type {Map<string, AudioBuffer | null>} */
  #buffers = new Map();
  /** @type {GameInfo | undefined} */
  #game;

  /** A browser allows sound only once the player has pressed something. */
  wake() {
    if (!this.#game?.sounds.length) return;
    this.#context ??= new AudioContext();
    if (this.#context.state !== "running") this.#context.resume().catch(() => {});
  }

  /** @param {Frame} frame */
  play(frame) {
    const { game } = frame.shown;
    if (game !== this.#game) for (const sha256 of game?.sounds ?? []) this.#load(sha256);
    this.#game = game;
    const context = this.#context;
    // After a jump, what was due is long past.
    if (!game || context?.state !== "running" || frame.time.jumped || !this.volume) return;
    const footsteps = frame.stepping.flatMap(({ look, x, y, z }) => {
      const sound = game.footsteps.find((each) => each.figure === look.figure)?.sound;
      return sound === undefined
        ? []
        : [heard({ sound, volume: FOOTSTEP_VOLUME, tile: [x, y, z] }, frame, FOOTSTEP_RANGE)];
    });
    const all = [...frame.sounds.map((cue) => heard(cue, frame, CUE_RANGE)), ...footsteps].sort(
      (a, b) => b.gain - a.gain,
    );
    // Copies of one file that start together would add up to a blast.
    const loudest = all.filter((each) => each.gain && each === all.find(({ sound }) => sound === each.sound));
    for (const { sound, gain, pan } of loudest.slice(0, MOST_A_FRAME)) {
      const buffer = game.sounds[sound] && this.#buffers.get(toHex(game.sounds[sound]));
      if (!buffer) continue;
      const source = new AudioBufferSourceNode(context, { buffer });
      source
        .connect(new GainNode(context, { gain: gain * this.volume }))
        .connect(new StereoPannerNode(context, { pan }))
        .connect(context.destination);
      source.start();
    }
  }

  /** @param {Uint8Array} sha256 */
  async #load(sha256) {
    const name = toHex(sha256);
    if (this.#buffers.has(name)) return;
    this.#buffers.set(name, null);
    try {
      const data = await (await download(sha256)).arrayBuffer();
      this.#buffers.set(name, await new OfflineAudioContext(1, 1, 44_100).decodeAudioData(data));
    } catch {
      console.warn(`the sound ${name} cannot be played`);
    }
  }
}

/** @param {Sound} cue @param {Frame} frame @param {number} range */
function heard({ sound, volume, tile }, { hero, manifest }, range) {
  if (!tile) return { sound, gain: volume / 255, pan: 0 };
  const [dx, dy, up] = [tile[0] - hero.x, tile[1] - hero.y, tile[2] - hero.z];
  const nearness = Math.max(1 - Math.hypot(dx, dy, up * STOREY_TILES) / range, 0);
  const across = manifest.projection === "isometric" ? (dx - dy) / Math.SQRT2 : dx;
  return { sound, gain: (volume / 255) * nearness ** 2, pan: MOST_PAN * Math.min(Math.max(across / PAN_RANGE, -1), 1) };
}
