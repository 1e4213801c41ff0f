// Cuts tiles and figures out of a region's images, and keeps their tints.
//
// Art is kept at the size it was drawn, and the canvas enlarges it, so a zoom costs nothing here.
// Whatever is missing, broken or absurd becomes a placeholder.

import { Flip } from "../wire/manifest.js";

/** @import { Actor } from "../presentation/puppet.js" */
/** @import { Rect } from "../wire/grid.js" */
/** @import { Manifest } from "../wire/manifest.js" */

/** Light and fog have so few levels that tinted art can be kept. */
export const LEVELS = 15;
// Each of a cache's two generations holds this many pixels. Bundled scenes use a tenth of it.
const CACHE_PIXELS = 2 ** 24;
// A small picture costs more than its pixels.
const OVERHEAD_PIXELS = 512;
const SHADOW = [16, 18, 48, 84];
// Darkness is cool and lamplight is warm. Full light changes nothing.
const LIGHT_RAMP = [
  [0, 22, 24, 48],
  [60, 74, 78, 124],
  [120, 150, 128, 142],
  [180, 230, 186, 156],
  [240, 255, 228, 184],
  [255, 255, 255, 255],
];
export const LIGHT_COLOURS = Array.from({ length: 256 }, (_, light) => {
  const above = Math.max(
    LIGHT_RAMP.findIndex(([level]) => level >= light),
    1,
  );
  const [low, high] = [LIGHT_RAMP[above - 1], LIGHT_RAMP[above]];
  const share = (light - low[0]) / (high[0] - low[0]);
  return [1, 2, 3].map((band) => low[band] + (high[band] - low[band]) * share);
});

/** A 2D context on a canvas of its own. @param {number} width @param {number} height
 * @param {CanvasRenderingContext2DSettings} [settings] */
export function newCanvas(width, height, settings) {
  const context = new OffscreenCanvas(width, height).getContext("2d", settings);
  if (!context) throw new Error("this browser gives no canvas");
  return context;
}

/** @type {OffscreenCanvasRenderingContext2D | undefined} */
let shared;

/** A blank canvas in main memory, good until the next call. A new one would cost far more.
 * @param {number} width @param {number} height */
export function scratch(width, height) {
  shared ??= newCanvas(1, 1, { willReadFrequently: true });
  shared.canvas.width = Math.max(width, 1);
  shared.canvas.height = Math.max(height, 1);
  shared.imageSmoothingEnabled = false;
  return shared;
}

/** Keeps what was used lately: when the young generation is full, the old one is dropped.
 * @template K, V */
export class Cache {
  /** @type {Map<K, V>} */
  #young = new Map();
  /** @type {Map<K, V>} */
  #old = new Map();
  #pixels = 0;

  /** @param {(value: V) => {width: number, height: number}} sizeOf */
  constructor(sizeOf) {
    this.sizeOf = sizeOf;
  }

  /** @param {K} key @param {() => V} make */
  get(key, make) {
    let value = this.#young.get(key);
    if (value !== undefined) return value;
    value = this.#old.get(key) ?? make();
    if (this.#pixels > CACHE_PIXELS) [this.#old, this.#young, this.#pixels] = [this.#young, new Map(), 0];
    const { width, height } = this.sizeOf(value);
    this.#pixels += width * height + OVERHEAD_PIXELS;
    this.#young.set(key, value);
    return value;
  }
}

/** Pixels, and the box that they fill around a foot point, before any zoom.
 * @typedef {{id: number, pixels: ImageData, box: Rect}} Cutout */

export class Art {
  /** @type {Cache<number, Cutout>} */
  #cutouts = new Cache((cutout) => cutout.pixels);
  /** @type {Cache<number, ImageBitmap>} */
  #tints = new Cache((bitmap) => bitmap);
  #made = 0;

  /** @param {Manifest} manifest @param {(ImageBitmap | null)[]} images */
  constructor(manifest, images) {
    this.manifest = manifest;
    this.images = images;
  }

  /** @param {number} number a sprite's, from 1 */
  ofSprite(number) {
    return this.#cutouts.get(-number, () => {
      const { image, source, target, flip, tint } = this.manifest.sprites[number - 1];
      const pixels = this.#excerpt(image, source, flip) ?? placeholder(number, 22, 38);
      const { data } = pixels;
      if (tint.some((band) => band < 255)) for (let at = 0; at < data.length; at++) data[at] *= tint[at & 3] / 255;
      return this.#trimmed(pixels, target);
    });
  }

  /** @param {Pick<Actor, "figure" | "clip" | "frame" | "row" | "isLying"> & {look: {figure: number}}} actor */
  ofActor({ look, figure, clip, frame, row: facing, isLying }) {
    const row = facing % clip.facings;
    const key = (((look.figure << 3) | (isLying ? 7 : figure.clips.indexOf(clip))) << 11) | (row << 8) | frame;
    return this.#cutouts.get(key, () => {
      const [x, y, width, height] = clip.first;
      const cell = [x + frame * width, y + row * height, width, height];
      const pixels = this.#excerpt(figure.image, cell, isLying ? Flip.DIAGONAL | Flip.VERTICAL : 0);
      const lying = [figure.stature_px / 2 - figure.foot_y, figure.foot_x - width - 2, height, width];
      if (pixels) return this.#trimmed(pixels, isLying ? lying : [-figure.foot_x, -figure.foot_y, width, height]);
      const tall = Math.max(figure.stature_px, 6);
      return this.#trimmed(placeholder(look.figure, 70, 62), [-tall / 4, -tall, tall / 2, tall]);
    });
  }

  /** @param {number} radius in a figure's pixels */
  ofShadow(radius) {
    return this.#cutouts.get(radius - 2 ** 17, () => {
      const pixels = new ImageData(2 * radius, radius);
      for (let at = 0; at < 2 * radius * radius; at++) {
        const [x, y] = [(at % (2 * radius)) + 0.5, 2 * Math.floor(at / (2 * radius)) + 1];
        if (Math.hypot(x - radius, y - radius) <= radius) pixels.data.set(SHADOW, 4 * at);
      }
      return this.#trimmed(pixels, [-radius, -(radius >> 1), 2 * radius, radius]);
    });
  }

  /** A cutout in some light, from 0 to 255. With no clarity it is all background.
   * @param {Cutout} cutout */
  shaded(cutout, light = 255, clarity = LEVELS) {
    const level = Math.round(light / 17);
    return this.#tints.get(cutout.id * 512 + level * 16 + clarity, () => {
      const times = LIGHT_COLOURS[level * 17].map((band) => (band / 255) * (clarity / LEVELS));
      const plus = this.manifest.background.map((band) => band * (1 - clarity / LEVELS));
      return recoloured(cutout.pixels, times, plus);
    });
  }

  /** A cutout in one of the `WASHES`. @param {Cutout} cutout @param {Wash} wash */
  washed(cutout, wash) {
    const key = cutout.id * 512 + 256 + wash.number;
    return this.#tints.get(key, () => recoloured(cutout.pixels, wash.times, wash.plus));
  }

  /** @param {number} image @param {Rect} source @param {number} flip */
  #excerpt(image, [x, y, width, height], flip) {
    const sheet = this.images[image];
    if (!sheet || x + width > sheet.width || y + height > sheet.height) return null;
    const [across, down] = flip & Flip.DIAGONAL ? [height, width] : [width, height];
    const pixels = new ImageData(across, down);
    const [from, to] = [pixelsOf(sheet), new Uint32Array(pixels.data.buffer)];
    // A bitmap's width is a call into the browser, which is far too slow for each pixel.
    const [stride, isMirrored] = [sheet.width, flip & Flip.HORIZONTAL];
    const [uStep, vStep] = flip & Flip.DIAGONAL ? [stride, 1] : [1, stride];
    for (let row = 0; row < down; row++) {
      const start = y * stride + x + (flip & Flip.VERTICAL ? down - 1 - row : row) * vStep;
      for (let column = 0; column < across; column++) {
        to[row * across + column] = from[start + (isMirrored ? across - 1 - column : column) * uStep];
      }
    }
    const [{ data }, key] = [pixels, this.manifest.images[image].colour_key];
    for (let at = 0; key[3] && at < data.length; at += 4) {
      if (data[at] === key[0] && data[at + 1] === key[1] && data[at + 2] === key[2]) data[at + 3] = 0;
    }
    return pixels;
  }

  /** Empty margins would cost as much to draw as art. @param {ImageData} all @param {Rect} box
   * @returns {Cutout} */
  #trimmed(all, box) {
    const { width, height, data } = all;
    let [left, top, right, bottom] = [width - 1, height - 1, 0, 0];
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        if (!data[4 * (y * width + x) + 3]) continue;
        if (x < left) left = x;
        if (x > right) right = x;
        if (y < top) top = y;
        bottom = y;
      }
    }
    const pixels = new ImageData(Math.max(right - left, 0) + 1, Math.max(bottom - top, 0) + 1);
    for (let y = 0; y < pixels.height; y++) {
      const start = 4 * ((top + y) * all.width + left);
      pixels.data.set(all.data.subarray(start, start + 4 * pixels.width), 4 * y * pixels.width);
    }
    const [across, down] = [box[2] / all.width, box[3] / all.height];
    const kept = [box[0] + left * across, box[1] + top * down, pixels.width * across, pixels.height * down];
    return { id: this.#made++, pixels, box: kept };
  }
}

/** @typedef {{number: number, times: number[], plus: number[]}} Wash */
export const WASHES = {
  /** A hidden hero is a pale blue shape, with a trace of its features. */
  ghost: { number: 0, times: [0.33, 0.33, 0.5], plus: [120, 175, 225] },
  target: { number: 1, times: [0, 0, 0], plus: [255, 110, 84] },
  flash: { number: 2, times: [0, 0, 0], plus: [255, 255, 255] },
  hurt: { number: 3, times: [0, 0, 0], plus: [236, 84, 72] },
};

/** Whether a cutout is solid at a point, given from its foot before any zoom.
 * @param {Cutout} cutout @param {number} x @param {number} y */
export function isSolid({ pixels, box }, x, y) {
  const [u, v] = [(x - box[0]) / box[2], (y - box[1]) / box[3]];
  if (u < 0 || v < 0 || u >= 1 || v >= 1) return false;
  const at = Math.floor(v * pixels.height) * pixels.width + Math.floor(u * pixels.width);
  return pixels.data[4 * at + 3] > 127;
}

/** @type {WeakMap<ImageBitmap, Uint32Array>} */
const sheets = new WeakMap();

/** An image is read once, and only when some of it is to be drawn. @param {ImageBitmap} image */
function pixelsOf(image) {
  let pixels = sheets.get(image);
  if (pixels) return pixels;
  const context = scratch(image.width, image.height);
  context.drawImage(image, 0, 0);
  pixels = new Uint32Array(context.getImageData(0, 0, image.width, image.height).data.buffer);
  sheets.set(image, pixels);
  return pixels;
}

/** @param {ImageData} source @param {number[]} times @param {number[]} plus */
function recoloured({ data, width, height }, times, plus) {
  const copy = data.slice();
  for (let band = 0; band < 3; band++) {
    const [factor, term] = [times[band], plus[band]];
    for (let at = band; (factor !== 1 || term) && at < copy.length; at += 4) copy[at] = copy[at] * factor + term;
  }
  const context = scratch(width, height);
  context.putImageData(new ImageData(copy, width, height), 0, 0);
  return context.canvas.transferToImageBitmap();
}

/** A block in a colour of its own. @param {number} number @param {number} saturation
 * @param {number} lightness */
function placeholder(number, saturation, lightness) {
  const context = scratch(16, 16);
  context.fillStyle = `hsl(${(number * 47) % 360} ${saturation}% ${lightness}%)`;
  context.fillRect(0, 0, 16, 16);
  context.strokeStyle = "#0004";
  context.strokeRect(0, 0, 16, 16);
  return context.getImageData(0, 0, 16, 16);
}
