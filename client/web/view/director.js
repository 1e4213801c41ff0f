// Chooses each frame's zoom, and the pixel of the window that the camera's subject is drawn on.
//
// That pixel is the window's middle, unless the interface would cover the subject there. Then the
// camera slides just far enough. A room that is to be shown whole goes into the best gap between panels.

import { clamp, Lens, ZOOMS, zoomsFor } from "./lens.js";

/** @import { Frame } from "../presentation/presentation.js" */
/** @import { Rect } from "../wire/grid.js" */
/** @import { Overlay } from "./view.js" */

// A slide covers two thirds of what is left in this time.
const SLIDE_US = 70_000;

export class Director {
  /** The least and the most zoom steps that make a difference now. */
  zoomRange = [0, 0];
  /** @type {number[] | null} */
  #anchor = null;
  #nowUs = 0;

  /** Makes the next frame start in its place, with no slide. */
  cut() {
    this.#anchor = null;
  }

  /** @param {Frame} frame @param {number[]} size the window's @param {Overlay} overlay */
  aim({ manifest, view, hero, nowUs, shown }, size, { zoomSteps, pixelRatio, stage }) {
    const { zooms, suited } = zoomsFor(manifest, size[0], size[1], pixelRatio);
    this.zoomRange = [-suited, zooms.length - 1 - suited];
    let zoom = zooms[clamp(suited + zoomSteps, 0, zooms.length - 1)];
    const stature = hero.figure.stature_px * manifest.figure_scale;
    const clear = (!shown.hero?.is_watching && stage?.clear) || [0, 0, ...size];
    let wanted = middleWithin(clear, [stature * zoom, stature * zoom], size);
    // The subject's foot is this far below the middle of its body.
    const drop = Math.min(Math.round((stature * zoom) / 2), size[1] >> 3) * (1 - view.framing);
    if (view.framing) {
      const room = fitRoom(new Lens(manifest, 1), view, stature, stage?.gaps ?? [], size);
      const errors = ZOOMS.map((each) =>
        Math.abs(Math.log(each / zoom ** (1 - view.framing) / room.zoom ** view.framing)),
      );
      zoom = ZOOMS[errors.indexOf(Math.min(...errors))];
      wanted = wanted.map((at, axis) => at + (room.anchor[axis] - at) * view.framing);
    }
    const left = Math.exp(-Math.max(nowUs - this.#nowUs, 0) / SLIDE_US);
    this.#anchor = wanted.map((at, axis) => at + ((this.#anchor?.[axis] ?? at) - at) * left);
    this.#nowUs = nowUs;
    return { zoom, anchor: [this.#anchor[0], this.#anchor[1] + drop].map(Math.round) };
  }
}

/** The largest zoom at which a room fits one of the gaps, and the pixel for the middle of its floor.
 * @param {Lens} lens at zoom 1 @param {{width: number, height: number}} room in tiles
 * @param {number} stature of a figure, which stands out above the last row @param {Rect[]} gaps @param {number[]} size */
function fitRoom(lens, { width, height }, stature, gaps, size) {
  const headroom = Math.max(stature - lens.tileHeight / 2, 0);
  const [across, down] = [lens.project(width, -height)[0], lens.project(width, height)[1] + headroom];
  const fits = (gaps.length ? gaps : [[0, 0, ...size]]).map((gap) => {
    const zoom = ZOOMS.findLast((each) => each * across <= gap[2] && each * down <= gap[3]) ?? ZOOMS[0];
    const [x, y] = middleWithin(gap, [across * zoom, down * zoom], size);
    const offCentre = Math.hypot(x - size[0] / 2, y - size[1] / 2);
    return { zoom, offCentre, anchor: [x, y + Math.round((headroom * zoom) / 2)] };
  });
  return fits.sort((a, b) => b.zoom - a.zoom || a.offCentre - b.offCentre)[0];
}

/** The middle of a box that lies within an area, as near as it can to the middle of the window.
 * @param {Rect} area @param {number[]} box its width and height @param {number[]} size the window's */
function middleWithin(area, box, size) {
  return [0, 1].map((axis) => {
    const half = Math.min(box[axis], area[axis + 2]) / 2;
    return Math.round(clamp(size[axis] >> 1, area[axis] + half, area[axis] + area[axis + 2] - half));
  });
}
