// Chooses each frame's zoom, and the pixel of the window that the camera's subject is drawn on.
//
// That pixel is the window's middle, unless the interface would cover the subject there. Then the
// camera slides just far enough. A room that is to be shown whole is fitted between the lasting panels.

import { clamp, Lens, overlaps, ZOOMS, zoomsFor } from "./lens.js";

/** @import { Frame } from "../presentation/presentation.js" */
/** @import { Rect } from "../wire/grid.js" */
/** @import { Overlay } from "./view.js" */

// A slide covers two thirds of what is left in this time.
const SLIDE_US = 70_000;
// A room is tried at zooms this far apart, and at this many places each way from the window's middle.
const [ZOOM_STEP, PLACES] = [1 / 8, 12];
// A whole zoom, or else a half, keeps pixels even. That is worth shrinking a room's sides to this share.
const WORTH_EVEN_PIXELS = 0.85;
// Panels may shrink a room's sides to this share. Beyond that they cover it, and turn see-through over the hero.
const LEAST_SHARE = 0.4;

export class Director {
  /** The least and the most zoom steps that make a difference now. */
  zoomRange = [0, 0];
  /** @type {number[] | null} */
  #anchor = null;
  #nowUs = 0;
  /** The last fit, and what it was made for. */
  #room = { inputs: "", zoom: 1, anchor: [0, 0] };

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
    let wanted = nearestWithin(clear, stature * zoom, [size[0] >> 1, size[1] >> 1]);
    // The subject's foot is this far below the middle of its body.
    const drop = Math.min(Math.round((stature * zoom) / 2), size[1] >> 3) * (1 - view.framing);
    if (view.framing) {
      const covers = stage?.covers ?? [];
      const lens = new Lens(manifest, 1);
      const inputs = `${[lens.isometric, lens.tileWidth, lens.tileHeight, Math.round(view.width), Math.round(view.height), stature, size, covers]}`;
      if (inputs !== this.#room.inputs) this.#room = { inputs, ...fitRoom(manifest, view, stature, covers, size) };
      const room = this.#room;
      const ideal = zoom ** (1 - view.framing) * room.zoom ** view.framing;
      [zoom] = [room.zoom, ...ZOOMS].sort((a, b) => Math.abs(Math.log(a / ideal)) - Math.abs(Math.log(b / ideal)));
      let { anchor } = room;
      if (stage?.isCrowded && !shown.hero?.is_watching) {
        const [across, down] = lens.project(hero.x - view.x, hero.y - view.y, hero.z - view.z);
        const body = [anchor[0] + across * zoom, anchor[1] + (down - stature / 2) * zoom];
        const moved = nearestWithin(clear, stature * zoom, body);
        anchor = anchor.map((at, axis) => at + moved[axis] - body[axis]);
      }
      wanted = wanted.map((at, axis) => at + (anchor[axis] - at) * view.framing);
    }
    const left = Math.exp(-Math.max(nowUs - this.#nowUs, 0) / SLIDE_US);
    this.#anchor = wanted.map(Math.round).map((at, axis) => at + ((this.#anchor?.[axis] ?? at) - at) * left);
    this.#nowUs = nowUs;
    return { zoom, anchor: [this.#anchor[0], this.#anchor[1] + drop].map(Math.round) };
  }
}

/** The largest zoom at which a room fits between some covers, and the pixel for the middle of its floor.
 * @param {Frame["manifest"]} manifest @param {{width: number, height: number}} room in tiles
 * @param {number} stature of a figure, which stands out above the floor @param {Rect[]} covers @param {number[]} size */
function fitRoom(manifest, { width, height }, stature, covers, size) {
  /** The place nearest the middle at which the room is clear. @param {number} zoom @param {Rect[]} covers */
  const placeAt = (zoom, covers) => {
    const lens = new Lens(manifest, zoom);
    const headroom = Math.max(stature * zoom - lens.tileHeight / 2, 0);
    const [across, down] = [lens.project(width, -height)[0], lens.project(width, height)[1]];
    const spare = [size[0] - across, size[1] - down - headroom];
    if (spare.some((pixels) => pixels < 0)) return undefined;
    const shares = Array.from({ length: 2 * PLACES + 1 }, (_, at) => (at - PLACES) / (2 * PLACES));
    /** A cover may lie in the empty corner beside an isometric room. @param {number[]} anchor */
    const isClear = ([x, y]) =>
      covers.every(([left, top, wide, tall]) => {
        const floor = [left - x, top - y, wide, tall + headroom];
        const corners = [0, wide].flatMap((dx) =>
          [0, floor[3]].map((dy) => lens.unproject(floor[0] + dx, floor[1] + dy)),
        );
        const isBeyond = [width / 2, height / 2].some((half, axis) =>
          [-1, 1].some((sign) => corners.every((corner) => sign * corner[axis] >= half)),
        );
        return isBeyond || !overlaps(floor, [-across / 2, -down / 2, across, down]);
      });
    return shares
      .flatMap((dx) => shares.map((dy) => [dx * spare[0], dy * spare[1]]))
      .sort((a, b) => Math.hypot(...a) - Math.hypot(...b))
      .map(([dx, dy]) => [size[0] / 2 + dx, (size[1] + headroom) / 2 + dy])
      .find(isClear);
  };
  // Tiles must take an even number of pixels, or seams would open between them.
  const zooms = Array.from({ length: ZOOMS[ZOOMS.length - 1] / ZOOM_STEP }, (_, at) => (at + 1) * ZOOM_STEP)
    .filter((zoom) => zoom % 1 === 0 || [manifest.tile_width, manifest.tile_height].every((n) => (n * zoom) % 2 === 0))
    .reverse();
  const largest = zooms.find((zoom) => placeAt(zoom, [])) ?? ZOOMS[0];
  const fitted = zooms.find((zoom) => zoom >= LEAST_SHARE * largest && placeAt(zoom, covers)) ?? largest;
  const even = [Math.floor(fitted), Math.floor(2 * fitted) / 2].filter((each) => zooms.includes(each));
  const zoom = even.find((each) => each >= WORTH_EVEN_PIXELS * fitted) ?? fitted;
  return { zoom, anchor: placeAt(zoom, covers) ?? placeAt(zoom, []) ?? [size[0] / 2, size[1] / 2] };
}

/** The point nearest to another at which a square lies within an area.
 * @param {Rect} area @param {number} side @param {number[]} point */
function nearestWithin(area, side, point) {
  return point.map((at, axis) => {
    const half = Math.min(side, area[axis + 2]) / 2;
    return clamp(at, area[axis] + half, area[axis] + area[axis + 2] - half);
  });
}
