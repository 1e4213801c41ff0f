// Cuts tiles and figures out of a region's images, and keeps their tints.
//
// Art is kept at the size it was drawn, and the canvas enlarges it, so a zoom costs nothing here.
// Whatever is missing, broken or absurd becomes a placeholder.

import { idleClip } from "../presentation/puppet.js";
import { Flip } from "../wire/manifest.js";
import { union } from "./lens.js";

/** @import { Actor } from "../presentation/puppet.js" */
/** @import { Rect } from "../wire/grid.js" */
/** @import { Clip, Manifest } from "../wire/manifest.js" */

/** Light and fog have so few levels that tinted art can be kept. */
export const LEVELS = 15;
// Each of a cache's two generations holds this many pixels. Bundled scenes use a tenth of it.
const CACHE_PIXELS = 2 ** 24;
// A small picture costs more than its pixels.
const OVERHEAD_PIXELS = 512;
const SHADOW = [16, 18, 48, 84];
const MOST_OUTFITS = 4096;
const FACING_DOWN = 2;
// A near wall is cut down to this height, and its cut face has this share of its mean colour.
const [STUB_STOREYS, CUT_FACE_LIGHT] = [1 / 4, 0.6];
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
  /** @type {Map<string, number>} */
  #outfits = new Map();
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
      return this.#trimmed(tinted(pixels, tint), target);
    });
  }

  /** A wall sliced level, as in an architect's section. @param {number} number a sprite's, from 1 */
  ofStub(number) {
    return this.#cutouts.get(-number - 2 ** 18, () => {
      const { projection, tile_width, tile_height, storey_px } = this.manifest;
      const whole = this.ofSprite(number);
      const [{ width, height, data }, { box }] = [whole.pixels, whole];
      const stub = new ImageData(data.slice(), width, height);
      const face = [
        ...meanOf(whole)
          .slice(0, 3)
          .map((band) => band * CUT_FACE_LIGHT),
        255,
      ];
      for (let at = 0; at < width * height; at++) {
        // From the middle of the cut, in half tiles.
        const across = Math.abs(box[0] + (((at % width) + 0.5) * box[2]) / width) / (tile_width / 2);
        const down =
          (box[1] + ((Math.floor(at / width) + 0.5) * box[3]) / height + STUB_STOREYS * storey_px) / (tile_height / 2);
        const reach = projection === "isometric" ? across + Math.abs(down) : Math.max(across, Math.abs(down));
        if (reach <= 1 && data[4 * at + 3] > 127) stub.data.set(face, 4 * at);
        else if (down < 0 || across > 1) stub.data[4 * at + 3] = 0;
      }
      return this.#trimmed(stub, box);
    });
  }

  /** An actor's figure, with its layers over it and its tint multiplied in. @param {Actor} actor */
  ofActor({ look, figure, clip, frame, row, isLying }) {
    const lyingStature = isLying ? figure.stature_px : null;
    const body = this.#ofFigure(look.figure, clip, frame, row, lyingStature);
    const outfit = this.#outfitOf(look);
    if (!outfit) return body;
    // A layer may have eight facings where the body has one.
    const key = outfit * 2 ** 27 + celKey(look.figure, isLying ? 7 : figure.clips.indexOf(clip), row, frame);
    return this.#cutouts.get(key, () => {
      const layers = look.layers.map((number) => {
        const same = this.manifest.figures[number].clips.find((each) => each.kind === clip.kind);
        const own = same ?? idleClip(this.manifest.figures[number]);
        return this.#ofFigure(number, own, same ? frame % own.frames : 0, row, lyingStature);
      });
      return this.#stacked([body, ...layers], look.tint);
    });
  }

  /** A figure at rest, facing down the screen. @param {number} number */
  ofIcon(number) {
    return this.#ofFigure(number, idleClip(this.manifest.figures[number]), 0, FACING_DOWN, null);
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

  /** A number for a look's layers and tint, or 0 if it has neither. @param {Actor["look"]} look */
  #outfitOf(look) {
    if (!look.layers.length && look.tint.every((band) => band === 255)) return 0;
    const name = `${look.layers} ${look.tint}`;
    // A tint that pulses would otherwise add a name on every tick.
    if (this.#outfits.size > MOST_OUTFITS) this.#outfits.clear();
    if (!this.#outfits.has(name)) this.#outfits.set(name, ++this.#made);
    return this.#outfits.get(name);
  }

  /** @param {number} number @param {Clip} clip @param {number} frame @param {number} facing
   * @param {number | null} lyingStature that of the body, if it is drawn on its side */
  #ofFigure(number, clip, frame, facing, lyingStature) {
    const [figure, row] = [this.manifest.figures[number], facing % clip.facings];
    const upright = this.#cutouts.get(celKey(number, figure.clips.indexOf(clip), row, frame), () => {
      const [x, y, width, height] = clip.first;
      const pixels = this.#excerpt(figure.image, [x + frame * width, y + row * height, width, height], 0);
      if (pixels) return this.#trimmed(pixels, [-figure.foot_x, -figure.foot_y, width, height]);
      const tall = Math.max(figure.stature_px, 6);
      return this.#trimmed(placeholder(number, 70, 62), [-tall / 4, -tall, tall / 2, tall]);
    });
    if (lyingStature === null) return upright;
    return this.#cutouts.get(-(2 ** 19) - upright.id * 8192 - lyingStature, () => {
      const [{ width, height }, [left, top, across, down], picture] = [
        upright.pixels,
        upright.box,
        this.shaded(upright),
      ];
      const context = scratch(height, width);
      context.setTransform(0, -1, 1, 0, 0, width);
      context.drawImage(picture, 0, 0);
      const box = [top + lyingStature / 2, -left - across - 2, down, across];
      return this.#trimmed(context.getImageData(0, 0, height, width), box);
    });
  }

  /** @param {Cutout[]} parts lowest first @param {number[]} tint */
  #stacked(parts, tint) {
    const pictures = parts.map((part) => this.shaded(part));
    const [left, top, width, height] = union(parts.map((part) => part.box)).map(Math.ceil);
    const context = scratch(width, height);
    parts.forEach(({ box }, at) => {
      context.drawImage(pictures[at], box[0] - left, box[1] - top, box[2], box[3]);
    });
    return this.#trimmed(tinted(context.getImageData(0, 0, width, height), tint), [left, top, width, height]);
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
  foe: { number: 4, times: [0.4, 0.25, 0.25], plus: [200, 70, 60] },
  usable: { number: 5, times: [0.33, 0.33, 0.25], plus: [205, 175, 65] },
};

/** Whether a cutout is solid at a point, given from its foot before any zoom.
 * @param {Cutout} cutout @param {number} x @param {number} y */
export function isSolid({ pixels, box }, x, y) {
  const u = (x - box[0]) / box[2];
  const v = (y - box[1]) / box[3];
  if (u < 0 || v < 0 || u >= 1 || v >= 1) return false;
  const at = Math.floor(v * pixels.height) * pixels.width + Math.floor(u * pixels.width);
  return pixels.data[4 * at + 3] > 127;
}

/** @param {number} figure @param {number} clip @param {number} row @param {number} frame */
const celKey = (figure, clip, row, frame) => (((figure << 3) | clip) << 11) | (row << 8) | frame;

/** Multiplies a colour into some pixels. @param {ImageData} pixels @param {number[]} tint */
function tinted(pixels, tint) {
  const { data } = pixels;
  if (tint.some((band) => band < 255)) for (let at = 0; at < data.length; at++) data[at] *= tint[at & 3] / 255;
  return pixels;
}

/** @type {WeakMap<Cutout, number[]>} */
const means = new WeakMap();

/** A cutout's mean colour, and how much of a tile it hides: half of its box is taken to hide it all.
 * @param {Cutout} cutout */
export function meanOf(cutout) {
  let mean = means.get(cutout);
  if (mean) return mean;
  const [{ data }, sums] = [cutout.pixels, [0, 0, 0, 1e-6]];
  for (let at = 0; at < data.length; at++) sums[at & 3] += (at & 3) === 3 ? data[at] : data[at] * data[at | 3];
  mean = [...sums.slice(0, 3).map((sum) => sum / sums[3]), Math.min((8 * sums[3]) / 255 / data.length, 1)];
  means.set(cutout, mean);
  return mean;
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
