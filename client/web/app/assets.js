// Fetches a game's images and sounds, by their hashes.

import { toHex } from "../wire/fields.js";

/** @import { Manifest } from "../wire/manifest.js" */

const MAX_IMAGE_PIXELS = 8192 * 8192;
// The waits between attempts at a download double, from the first to the longest.
const [FIRST_WAIT_MS, LONGEST_WAIT_MS] = [500, 15_000];
// A download that has brought no answer for this long is started again.
const STALLED_MS = 20_000;

/** Keeps trying until the file has come, or is no longer wanted. The browser checks the hash.
 * @param {Uint8Array} sha256 @param {() => boolean} onFailure returns whether to try again */
export async function download(sha256, onFailure = () => true) {
  const integrity = `sha256-${btoa(String.fromCharCode(...sha256))}`;
  for (let attempt = 0; ; attempt++) {
    try {
      // With `integrity`, the answer waits for the whole file, so each attempt gets longer than the last.
      const signal = AbortSignal.timeout(STALLED_MS * 2 ** Math.min(attempt, 6));
      const cache = attempt ? "reload" : "default";
      return await (await fetch(`assets/${toHex(sha256)}`, { integrity, signal, cache })).blob();
    } catch {
      await new Promise((done) => setTimeout(done, Math.min(FIRST_WAIT_MS * 2 ** attempt, LONGEST_WAIT_MS)));
      if (!onFailure()) return null;
    }
  }
}

/** One region's images. Those that have not come, or are broken, are null and are drawn as placeholders. */
export class RegionImages {
  /** The list is replaced, never changed. @type {(ImageBitmap | null)[]} */
  images = [];
  startedMs = performance.now();
  /** How many have come, and how many of those cannot be drawn. */
  done = 0;
  broken = 0;
  /** The hashes whose download has failed and is being tried again. @type {Set<string>} */
  #failing = new Set();
  /** By hash. @type {Map<string, ImageBitmap | null>} */
  #arrived = new Map();
  #isWanted = true;
  #names;

  /** @param {Manifest} manifest @param {RegionImages | null} before whose images are used again */
  constructor(manifest, before) {
    this.manifest = manifest;
    const known = before ? before.#arrived : this.#arrived;
    if (before) before.#isWanted = false;
    this.#names = manifest.images.map(({ sha256 }) => toHex(sha256));
    const all = manifest.images.map(async ({ sha256 }, at) => {
      const name = this.#names[at];
      const image = known.get(name) ?? (await this.#fetch(sha256, name));
      this.#arrived.set(name, image);
      this.#failing.delete(name);
      this.done++;
      if (!image && this.#isWanted) this.broken++;
      this.#publish();
    });
    /** Resolves when each has come. */
    this.loaded = Promise.all(all);
  }

  get isLoading() {
    return this.images.length < this.manifest.images.length;
  }

  /** A line for the player, or nothing once all have come. */
  get status() {
    if (this.#failing.size) return "Some of the art did not download. Trying again…";
    return this.isLoading ? "Loading art…" : "";
  }

  /** A new list makes the view cut all its art again, so it waits for every download that has not failed. */
  #publish() {
    if (!this.#names.every((name) => this.#arrived.has(name) || this.#failing.has(name))) return;
    this.images = this.#names.map((name) => this.#arrived.get(name) ?? null);
  }

  /** @param {Uint8Array} sha256 all zero if the server could not read the file @param {string} name */
  async #fetch(sha256, name) {
    if (!sha256.some(Boolean)) return null;
    const file = await download(sha256, () => {
      if (!this.#failing.has(name)) {
        this.#failing.add(name);
        this.#publish();
      }
      return this.#isWanted;
    });
    // A colour key needs the file's own colours.
    const image = file && (await createImageBitmap(file, { colorSpaceConversion: "none" }).catch(() => null));
    return image && image.width * image.height <= MAX_IMAGE_PIXELS ? image : null;
  }
}
