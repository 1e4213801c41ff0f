// How clearly each place shows, as a smooth field over the tiles.
//
// Sight is tile by tile, and its outline is a staircase. Blurring it inward makes what is known sink
// into the background before it ends. The field is drawn as one small picture, a pixel for each
// corner between tiles, which the canvas stretches over the ground.

import { Terrain, tileKey } from "../wire/grid.js";
import { LIGHT_COLOURS, newCanvas } from "./art.js";
import { clamp } from "./lens.js";

/** @import { Scenery } from "../presentation/scenery.js" */
/** @import { Rect } from "../wire/grid.js" */
/** @import { Manifest } from "../wire/manifest.js" */
/** @import { Lens } from "./lens.js" */

/** The clarity of a tile that is only remembered: plainly not live, yet easy to read. */
export const REMEMBERED = 0.56;
// Where nothing is seen this far away, it is taken that the land ends, not the sight.
const LEAST_SIGHT = 14;
// The drawn hero may be this many tiles from where the server last looked.
const DOUBT = 2;

export class Fog {
  /** The tiles that the fields cover. @type {Rect} */
  tiles = [0, 0, 0, 0];
  /** At each tile, falling from 1 to 0 toward the unknown. */
  #edge = new Float32Array();
  /** At each tile's first corner: the ground's clarity, and what shows while it fades to that. */
  #clarity = new Float32Array();
  #shown = new Float32Array();
  #isSettled = true;
  #fog = newCanvas(1, 1);
  /** Null in full daylight. @type {OffscreenCanvasRenderingContext2D | null} */
  #light = null;

  /** @param {Manifest} manifest @param {Scenery} scenery */
  constructor(manifest, scenery) {
    this.manifest = manifest;
    this.scenery = scenery;
  }

  /** @param {number} x @param {number} y */
  edgeAt(x, y) {
    return this.#edge[(y - this.tiles[1]) * this.tiles[2] + x - this.tiles[0]] ?? 0;
  }

  /** Works out the fields over some tiles.
   * @param {Rect} tiles @param {{x: number, y: number, depth: number}} hero */
  survey(tiles, hero) {
    const width = tiles[2];
    const { floored, known, seen, opaque, walls, light, reach } = this.#columns(tiles, hero);
    const inView = plainView(walls, width, hero.x - tiles[0], hero.y - tiles[1], reach - DOUBT);
    const settled = floored.map((is, at) => is || inView[at]);
    // A wall is reason enough for sight to end, so what lies behind one dims nothing.
    const byWalls = blurred(opaque, width, 2);
    const accounted = settled.map((is, at) => Number(is || known[at] || byWalls[at] > 0));
    const [live, counted] = [blurred(seen, width, 2), blurred(floored, width, 2)];
    const edge = blurred(accounted, width, 4).map((value) => ramp(value, 0.35, 0.95));
    const clarity = edge.map(
      (value, at) => value * (REMEMBERED + (1 - REMEMBERED) * ramp(live[at] / (counted[at] + 1e-6), 0.15, 0.85)),
    );
    const inside = corners(settled, width);
    this.#edge = edge;
    this.#clarity = corners(clarity, width).map((value, at) => (inside[at] === 1 ? value : 0));
    this.#carryOver(tiles);
    this.#paintLight(light, floored);
  }

  /** Moves the fog toward its aim, and returns whether it had to. @param {number} most a share of the whole way */
  fade(most) {
    if (this.#isSettled) return false;
    this.#isSettled = true;
    const [shown, [red, green, blue]] = [this.#shown, this.manifest.background];
    const picture = new ImageData(this.tiles[2], this.tiles[3]);
    const { data } = picture;
    for (let at = 0; at < shown.length; at++) {
      const left = this.#clarity[at] - shown[at];
      shown[at] += clamp(left, -most, most);
      if (Math.abs(left) > most) this.#isSettled = false;
      data[4 * at] = red;
      data[4 * at + 1] = green;
      data[4 * at + 2] = blue;
      data[4 * at + 3] = 255 - 255 * shown[at];
    }
    this.#fog.putImageData(picture, 0, 0);
    return true;
  }

  /** @param {CanvasRenderingContext2D} context in world pixels @param {Lens} lens */
  draw(context, lens) {
    const [[a, b], [c, d]] = [lens.project(1, 0), lens.project(0, 1)];
    const [e, f] = lens.project(this.tiles[0] - 1, this.tiles[1] - 1, this.scenery.lowest);
    context.save();
    context.transform(a, b, c, d, e, f);
    context.imageSmoothingEnabled = true;
    if (this.#light) {
      context.globalCompositeOperation = "multiply";
      context.drawImage(this.#light.canvas, 0, 0);
      context.globalCompositeOperation = "source-over";
    }
    context.drawImage(this.#fog.canvas, 0, 0);
    context.restore();
  }

  /** What is known of each column. Beyond the region its rim goes on, so that edge is crisp.
   * @param {Rect} tiles @param {{x: number, y: number, depth: number}} hero */
  #columns([left, top, width, height], hero) {
    const { cells, sight, lowest, highest } = this.scenery;
    const [minX, minY, across, down] = this.manifest.bounds;
    const [floored, known, seen, opaque, walls, light] = Array.from(
      { length: 6 },
      () => new Float32Array(width * height),
    );
    let reach = LEAST_SIGHT;
    for (let at = 0; at < width * height; at++) {
      const x = clamp(left + (at % width), minX, minX + across - 1);
      const y = clamp(top + Math.floor(at / width), minY, minY + down - 1);
      for (let depth = lowest; depth <= highest; depth++) {
        const key = tileKey(x, y, depth);
        const cell = cells.get(key);
        if (!cell) continue;
        const isSeen = sight.has(key);
        const isWall = cell.terrain & Terrain.OPAQUE ? 1 : 0;
        known[at] = 1;
        if (isSeen) reach = Math.max(reach, Math.abs(x - hero.x), Math.abs(y - hero.y));
        if (depth === hero.depth) walls[at] = isWall;
        if (depth !== lowest) continue;
        floored[at] = 1;
        seen[at] = Number(isSeen);
        opaque[at] = isWall;
        light[at] = cell.light;
      }
    }
    return { floored, known, seen, opaque, walls, light, reach };
  }

  /** Keeps what shows now, to fade from, as the fields move to other tiles. @param {Rect} tiles */
  #carryOver(tiles) {
    const [before, [left, top, width, height]] = [this.#shown, this.tiles];
    this.#shown = this.#clarity.map((aim, at) => {
      const x = tiles[0] + (at % tiles[2]) - left;
      const y = tiles[1] + Math.floor(at / tiles[2]) - top;
      return x >= 0 && y >= 0 && x < width && y < height ? before[y * width + x] : aim;
    });
    if (width !== tiles[2] || height !== tiles[3]) this.#fog = newCanvas(tiles[2], tiles[3]);
    this.tiles = tiles;
    this.#isSettled = false;
  }

  /** @param {Field} light @param {Field} floored */
  #paintLight(light, floored) {
    const [, , width, height] = this.tiles;
    this.#light = null;
    if (light.every((level, at) => level === 255 || !floored[at])) return;
    const [around, counted] = [blurred(light, width, 1), blurred(floored, width, 1)];
    const filled = light.map((level, at) => (floored[at] ? level : around[at] / (counted[at] + 1e-6)));
    const picture = new ImageData(width, height);
    picture.data.fill(255);
    corners(filled, width).forEach((level, at) => {
      picture.data.set(LIGHT_COLOURS[Math.round(level)], 4 * at);
    });
    this.#light = newCanvas(width, height);
    this.#light.putImageData(picture, 0, 0);
  }
}

/** A value for each tile of a rectangle, row by row. @typedef {Float32Array<ArrayBuffer>} Field */

/** Where a tile would surely have been disclosed, if there were one. An empty tile is never sent,
 * and without this a bridge over nothing would sink into fog.
 * @param {Field} walls @param {number} width @param {number} eyeX @param {number} eyeY
 * @param {number} reach */
function plainView(walls, width, eyeX, eyeY, reach) {
  const distances = walls.map((_, at) =>
    Math.max(Math.abs((at % width) - eyeX), Math.abs(Math.floor(at / width) - eyeY)),
  );
  const shaded = distances.map((steps, at) => {
    if (steps > reach + DOUBT) return 0;
    const dx = ((at % width) - eyeX) / steps;
    const dy = (Math.floor(at / width) - eyeY) / steps;
    for (let step = 1; step < steps; step++) {
      if (walls[Math.round(eyeY + dy * step) * width + Math.round(eyeX + dx * step)]) return 1;
    }
    return 0;
  });
  return blurred(shaded, width, DOUBT).map((shade, at) => Number(distances[at] <= reach && !shade));
}

/** A binomial blur that reaches some tiles each way.
 * @param {Field} values @param {number} width @param {number} reach */
function blurred(values, width, reach) {
  const [field, across] = [values.slice(), values.slice()];
  const size = field.length;
  for (let pass = 0; pass < reach; pass++) {
    for (let start = 0; start < size; start += width) {
      for (let at = start, last = start + width - 1; at <= last; at++) {
        across[at] = field[at > start ? at - 1 : at] + 2 * field[at] + field[at < last ? at + 1 : at];
      }
    }
    for (let at = 0; at < size; at++) {
      const beside = across[at < width ? at : at - width] + across[at + width < size ? at + width : at];
      field[at] = (beside + 2 * across[at]) / 16;
    }
  }
  return field;
}

/** The mean of the four tiles around each tile's first corner.
 * @param {Field} field @param {number} width */
function corners(field, width) {
  return field.map((value, at) => {
    const back = at % width ? 1 : 0;
    const up = at < width ? 0 : width;
    return (value + field[at - back] + field[at - up] + field[at - back - up]) / 4;
  });
}

/** @param {number} value @param {number} low @param {number} high */
function ramp(value, low, high) {
  const rise = clamp((value - low) / (high - low));
  return rise * rise * (3 - 2 * rise);
}
