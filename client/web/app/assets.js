// Fetches a game's images and sounds, by their hashes.

import { toHex } from "../wire/fields.js";

/** @import { Manifest } from "../wire/manifest.js" */

const MAX_IMAGE_PIXELS = 8192 * 8192;

/** The browser checks the hash, even on a page that came without TLS. @param {Uint8Array} sha256 */
export async function download(sha256) {
  const integrity = `sha256-${btoa(String.fromCharCode(...sha256))}`;
  return (await fetch(`assets/${toHex(sha256)}`, { integrity })).blob();
}

/** One region's images. Those that are missing or broken stay null, and are drawn as placeholders. */
export class RegionImages {
  /** It is replaced once, when all have come. @type {(ImageBitmap | null)[]} */
  images = [];
  done = 0;
  failed = 0;
  startedMs = performance.now();
  /** @type {Map<string, Promise<ImageBitmap | null>>} */
  #wanted = new Map();

  /** @param {Manifest} manifest @param {RegionImages | null} before whose images are used again */
  constructor(manifest, before) {
    this.manifest = manifest;
    const all = manifest.images.map(async ({ sha256 }) => {
      const name = toHex(sha256);
      const known = before && !before.failed ? before.#wanted.get(name) : undefined;
      const coming = known ?? decoded(sha256);
      this.#wanted.set(name, coming);
      const image = await coming;
      this.done++;
      if (!image) this.failed++;
      return image;
    });
    /** Resolves when each has come or failed. */
    this.loaded = Promise.all(all).then((images) => {
      this.images = images;
    });
  }

  get isLoading() {
    return this.images.length < this.manifest.images.length;
  }
}

/** @param {Uint8Array} sha256 all zero if the server could not read the file */
async function decoded(sha256) {
  if (!sha256.some(Boolean)) return null;
  try {
    // A colour key needs the file's own colours.
    const image = await createImageBitmap(await download(sha256), { colorSpaceConversion: "none" });
    return image.width * image.height <= MAX_IMAGE_PIXELS ? image : null;
  } catch {
    return null;
  }
}
