// Plays a frame's music, and its sounds and footsteps by their distance and side.

import { toHex } from "../wire/fields.js";
import { download } from "./assets.js";

/** @import { Frame, Sound } from "../presentation/presentation.js" */
/** @import { GameInfo } from "../wire/game.js" */

// A sound fades to nothing over this many tiles: a little beyond the edge of the window.
const [CUE_RANGE, FOOTSTEP_RANGE] = [20, 8];
const FOOTSTEP_VOLUME = 0.4 * 255;
// A floor between the camera and a sound counts as this many tiles.
const STOREY_TILES = 4;
// A sound this many tiles to one side is panned as far as any, which is never fully to one ear.
const [PAN_RANGE, MOST_PAN] = [10, 0.8];
// Only the loudest of a crowd are heard.
const MOST_A_FRAME = 6;
// A sound whose file is not ready by then is left out.
const LATE_S = 0.5;
// A larger file is taken for music. Decoded, it may fill tens of megabytes, so that waits until it is played.
const SHORT_SOUND_BYTES = 256_000;
// Music follows a change of volume within about this time, which hides the steps between frames.
const SMOOTHING_S = 0.03;

export class Speaker {
  /** From 0 to 1. */
  volume = 1;
  /** @type {AudioContext | null} */
  #context = null;
  /** By hash. @type {Map<string, Promise<Blob | null>>} */
  #files = new Map();
  /** By hash. A broken file gives null. @type {Map<string, Promise<AudioBuffer | null>>} */
  #buffers = new Map();
  /** The music that is playing, by hash.
   * @type {Map<string, {source: AudioBufferSourceNode, gain: GainNode, level: number}>} */
  #loops = new Map();
  /** @type {GameInfo | undefined} */
  #game;

  /** A browser allows sound only once the player has pressed something. */
  wake() {
    if (!this.#game?.sounds.length || navigator.userActivation?.hasBeenActive === false) return;
    this.#context ??= new AudioContext();
    if (this.#context.state !== "running") this.#context.resume().catch(() => {});
  }

  /** Stops the music until the next frame that is played. */
  hush() {
    this.#playMusic([]);
  }

  /** @param {Frame} frame */
  play(frame) {
    const { game } = frame.shown;
    if (game !== this.#game) {
      this.#game = game;
      for (const sha256 of game?.sounds ?? []) this.#preload(sha256);
      this.wake();
    }
    if (!game || this.#context?.state !== "running") return;
    this.#playMusic(frame.view.music);
    // After a jump, what was due is long past.
    if (frame.time.jumped || !this.volume) return;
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
      if (game.sounds[sound]) this.#playOnce(this.#context, game.sounds[sound], gain, pan);
    }
  }

  /** @param {AudioContext} context @param {Uint8Array} sha256 @param {number} gain @param {number} pan */
  async #playOnce(context, sha256, gain, pan) {
    const dueS = context.currentTime;
    const buffer = await this.#decoded(sha256);
    if (!buffer || context.currentTime - dueS > LATE_S) return;
    const source = new AudioBufferSourceNode(context, { buffer });
    source
      .connect(new GainNode(context, { gain: gain * this.volume }))
      .connect(new StereoPannerNode(context, { pan }))
      .connect(context.destination);
    source.start();
  }

  /** Loops exactly these files. @param {{file: Uint8Array, volume: number}[]} music */
  #playMusic(music) {
    const context = this.#context;
    if (!context || !(music.length || this.#loops.size)) return;
    const wanted = new Map(music.map((each) => [toHex(each.file), each]));
    for (const [name, { source }] of this.#loops) {
      if (wanted.has(name)) continue;
      if (source.buffer) source.stop();
      this.#loops.delete(name);
      this.#buffers.delete(name);
    }
    for (const [name, { file, volume }] of wanted) {
      const loop = this.#loops.get(name) ?? this.#startLoop(context, file);
      this.#loops.set(name, loop);
      const level = volume * this.volume;
      if (level !== loop.level) loop.gain.gain.setTargetAtTime(level, context.currentTime, SMOOTHING_S);
      loop.level = level;
    }
  }

  /** It is silent until its file has been decoded. @param {AudioContext} context @param {Uint8Array} sha256 */
  #startLoop(context, sha256) {
    const gain = new GainNode(context, { gain: 0 });
    const source = new AudioBufferSourceNode(context, { loop: true });
    source.connect(gain).connect(context.destination);
    const loop = { source, gain, level: 0 };
    this.#decoded(sha256).then((buffer) => {
      if (!buffer || this.#loops.get(toHex(sha256)) !== loop) return;
      source.buffer = buffer;
      source.start();
    });
    return loop;
  }

  /** @param {Uint8Array} sha256 */
  async #preload(sha256) {
    const name = toHex(sha256);
    if (!this.#files.has(name)) this.#files.set(name, download(sha256));
    if (((await this.#files.get(name))?.size ?? Infinity) < SHORT_SOUND_BYTES) this.#decoded(sha256);
  }

  /** @param {Uint8Array} sha256 */
  #decoded(sha256) {
    const name = toHex(sha256);
    const buffer = this.#buffers.get(name) ?? decode(this.#files.get(name) ?? download(sha256), name);
    this.#buffers.set(name, buffer);
    return buffer;
  }
}

/** @param {Promise<Blob | null>} coming @param {string} name */
async function decode(coming, name) {
  const file = await coming;
  try {
    return file && (await new OfflineAudioContext(1, 1, 44_100).decodeAudioData(await file.arrayBuffer()));
  } catch {
    console.warn(`the sound ${name} cannot be played`);
    return null;
  }
}

/** @param {Sound} cue @param {Frame} frame @param {number} range */
function heard({ sound, volume, tile }, { view, manifest }, range) {
  if (!tile) return { sound, gain: volume / 255, pan: 0 };
  const [dx, dy, up] = [tile[0] - view.x, tile[1] - view.y, tile[2] - view.z];
  const nearness = Math.max(1 - Math.hypot(dx, dy, up * STOREY_TILES) / range, 0);
  const across = manifest.projection === "isometric" ? (dx - dy) / Math.SQRT2 : dx;
  return { sound, gain: (volume / 255) * nearness ** 2, pan: MOST_PAN * Math.min(Math.max(across / PAN_RANGE, -1), 1) };
}
