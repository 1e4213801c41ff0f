// From tiles to pixels: the projection at one zoom, and the camera.
//
// Pixels are the screen's own, not CSS pixels, so art is sharp at any pixel ratio. *World pixels*
// count from the centre of tile (0, 0). Scenery has whole ones, and the camera shifts them all by
// the same whole number, so no seam can open.

/** @import { Actor } from "../presentation/puppet.js" */
/** @import { Rect } from "../wire/grid.js" */
/** @import { Manifest } from "../wire/manifest.js" */

// Whole numbers keep pixels crisp. Their inverses are for very large tiles.
export const ZOOMS = [1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 3, 4, 5, 6, 8, 10, 12, 16];
// In this window an isometric tile is at least the first width, and an orthogonal one as near the
// second as can be. A server's sight is sized to match.
const [USUAL_WIDTH, USUAL_HEIGHT] = [1280, 720];
const [ISOMETRIC_TILE_PX, ORTHOGONAL_TILE_PX] = [48, 40];
// On a phone, a smaller tile could not be tapped. As a share of those widths, in CSS pixels.
const LEAST_FIT = 0.8;
// Shrinking loses detail, so it is chosen only for tiles that stay this wide.
const LEAST_SHRUNK_TILE_PX = 64;
// Zooming out stops here, which bounds the number of tiles in a window.
const LEAST_TILE_PX = 24;
// To the nearest pixel. The excess settles exact halves, which rounding errors would toss about.
const ROUNDING = 0.5 + 2 ** -20;

export class Lens {
  /** @param {Manifest} manifest @param {number} zoom */
  constructor(manifest, zoom) {
    this.zoom = zoom;
    this.isometric = manifest.projection === "isometric";
    this.tileWidth = manifest.tile_width * zoom;
    this.tileHeight = manifest.tile_height * zoom;
    this.storey = manifest.storey_px * zoom;
    this.figureZoom = manifest.figure_scale * zoom;
  }

  /** A point in world pixels. @param {number} x @param {number} y */
  project(x, y, z = 0) {
    const { tileWidth, tileHeight, storey } = this;
    if (this.isometric) return [((x - y) * tileWidth) / 2, ((x + y) * tileHeight) / 2 - z * storey];
    return [x * tileWidth, y * tileHeight - z * storey];
  }

  /** The world pixel that holds a point. @param {number} x @param {number} y */
  pixel(x, y, z = 0) {
    const [across, down] = this.project(x, y, z);
    return [Math.floor(across), Math.floor(down)];
  }

  /** The point at a height that lies under a world pixel.
   * @param {number} across @param {number} down */
  unproject(across, down, z = 0) {
    const [u, v] = [across / this.tileWidth, (down + z * this.storey) / this.tileHeight];
    return this.isometric ? [v + u, v - u] : [u, v];
  }

  /** The least rectangle of tiles whose floors, at height 0, cover some world pixels.
   * @param {Rect} area @returns {Rect} */
  tilesUnder([x, y, width, height]) {
    const corners = [0, width].flatMap((dx) => [0, height].map((dy) => this.unproject(x + dx, y + dy)));
    const [xs, ys] = [0, 1].map((axis) => corners.map((corner) => Math.round(corner[axis])));
    const [left, top] = [Math.min(...xs), Math.min(...ys)];
    return [left, top, Math.max(...xs) - left + 1, Math.max(...ys) - top + 1];
  }

  /** The corners of a tile, in pixels from its centre. */
  outline() {
    return [
      [-1, -1],
      [1, -1],
      [1, 1],
      [-1, 1],
    ].map(([x, y]) => this.project(x / 2, y / 2));
  }
}

/** Holds one point of the world on one pixel of the window. */
export class Camera {
  /** @param {Lens} lens @param {number[]} size the window's @param {number[]} anchor the pixel
   * @param {Actor | {x: number, y: number, z: number}} subject */
  constructor(lens, [width, height], anchor, subject) {
    this.lens = lens;
    const [across, down] = "look" in subject ? this.#foot(subject) : lens.project(subject.x, subject.y, subject.z);
    this.across = anchor[0] - across + ROUNDING;
    this.down = anchor[1] - down + ROUNDING;
    /** The world pixels that show. @type {Rect} */
    this.window = [-Math.floor(this.across), -Math.floor(this.down), width, height];
  }

  /** An actor's foot, in world pixels. It is rounded once, relative to the camera, so that one who
   * keeps pace with the camera does not shake. @param {Actor} actor */
  footOf(actor) {
    const foot = this.#foot(actor);
    return [Math.floor(foot[0] + this.across) + this.window[0], Math.floor(foot[1] + this.down) + this.window[1]];
  }

  /** @param {Actor} actor */
  #foot({ x, y, z, look }) {
    const spread = (look.size - 1) / 2;
    // At rest it takes a whole pixel, as tiles do, and so never slips on its floor.
    if (x % 1 || y % 1) return this.lens.project(x + spread, y + spread, z);
    return this.lens.pixel(x + spread, y + spread, z);
  }
}

/** The zooms that a region allows, and the place among them of the one that suits a window.
 * @param {Manifest} manifest @param {number} width @param {number} height
 * @param {number} pixelRatio */
export function zoomsFor({ projection, tile_width, tile_height }, width, height, pixelRatio) {
  /** @param {number} zoom */
  const shrinksWell = (zoom) =>
    tile_width * zoom >= LEAST_TILE_PX && [tile_width, tile_height].every((n) => (n * zoom) % 2 === 0);
  const zooms = ZOOMS.filter((zoom) => zoom >= 1 || shrinksWell(zoom));
  const fits = [Math.max(width, height) / USUAL_WIDTH, Math.min(width, height) / USUAL_HEIGHT];
  if (projection === "orthogonal" && tile_width <= LEAST_SHRUNK_TILE_PX) {
    // Sight is a square here, whose straight edge must stay beyond the window's longer side.
    const ideal = (ORTHOGONAL_TILE_PX * Math.max(...fits, LEAST_FIT * pixelRatio)) / tile_width;
    const errors = zooms.map((zoom) => (zoom < 1 ? Infinity : Math.abs(Math.log(zoom / ideal))));
    return { zooms, suited: errors.indexOf(Math.min(...errors)) };
  }
  const wanted = ISOMETRIC_TILE_PX * Math.max(Math.min(...fits), LEAST_FIT * pixelRatio);
  const suited = zooms.findIndex(
    (zoom) => tile_width * zoom >= (zoom < 1 ? Math.max(wanted, LEAST_SHRUNK_TILE_PX) : wanted),
  );
  return { zooms, suited: suited < 0 ? zooms.length - 1 : suited };
}

/** @param {Rect} a @param {Rect} b */
export const overlaps = (a, b) => a[0] < b[0] + b[2] && b[0] < a[0] + a[2] && a[1] < b[1] + b[3] && b[1] < a[1] + a[3];

/** @param {Rect} rect @param {number} margin @returns {Rect} */
export const grown = ([x, y, width, height], margin) => [
  x - margin,
  y - margin,
  width + 2 * margin,
  height + 2 * margin,
];

/** @param {number} value */
export const clamp = (value, least = 0, most = 1) => Math.min(Math.max(value, least), most);

/** @param {Rect[]} rects @returns {Rect} */
export function union(rects) {
  return rects.reduce((a, b) => {
    const [left, top] = [Math.min(a[0], b[0]), Math.min(a[1], b[1])];
    const [right, bottom] = [Math.max(a[0] + a[2], b[0] + b[2]), Math.max(a[1] + a[3], b[1] + b[3])];
    return [left, top, right - left, bottom - top];
  });
}
