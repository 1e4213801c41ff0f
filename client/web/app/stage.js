// Measures the parts of the screen that the interface leaves clear, for the camera.

import { overlaps } from "../view/lens.js";
import { element } from "./dom.js";

/** @import { Picture } from "../view/picture.js" */
/** @import { Rect } from "../wire/grid.js" */

// What stays on the screen for long. Notices, banners and chat come and go, and the camera should not.
const LASTING = "#corner > *, #top > *, #side > *, #bottom > *, #nav, #netgraph, #help, #stick, #buttons";
const SHEETS = "#overlay:not(.is-watching) #centre > *";

/** All rectangles are in the canvas's pixels. */
export class Stage {
  /** Where the hero is never covered. @type {Rect} */
  clear = [0, 0, 1e6, 1e6];
  /** The largest rectangles that nothing lasting covers. A whole room is fitted into one of them.
   * @type {Rect[]} */
  gaps = [];
  /** @type {Map<Element, Rect>} */
  #covers = new Map();
  #observer = new ResizeObserver(() => this.#measure());

  constructor() {
    this.watch();
  }

  /** Call it when panels have opened or closed. */
  watch() {
    this.#observer.disconnect();
    for (const each of document.querySelectorAll(`${LASTING}, #centre > *, #stage, #world`))
      this.#observer.observe(each);
  }

  /** A fixed camera can leave the hero under a panel, which then turns see-through. @param {Picture | null} picture */
  reveal(picture) {
    const hero = picture?.heroBox();
    for (const [shown, cover] of this.#covers) shown.classList.toggle("see-through", !!hero && overlaps(hero, cover));
  }

  #measure() {
    const stage = rectOf(element("stage"));
    if (!stage[2]) return;
    this.clear = stage;
    this.#covers.clear();
    this.gaps = [rectOf(element("world"))];
    for (const each of document.querySelectorAll(`${LASTING}, ${SHEETS}`)) {
      const cover = intersection(rectOf(each), rectOf(each.closest(".stack") ?? each));
      this.#covers.set(each, cover);
      if (cover[2] <= 0 || cover[3] <= 0) continue;
      const parts = this.gaps.flatMap((gap) => (overlaps(gap, cover) ? around(cover, gap) : [gap]));
      this.gaps = parts.filter((part) => overlaps(part, stage));
    }
  }
}

/** @param {Element} shown @returns {Rect} */
function rectOf(shown) {
  const { x, y, width, height } = shown.getBoundingClientRect();
  return [x, y, width, height].map((value) => Math.round(value * devicePixelRatio));
}

/** @param {Rect} a @param {Rect} b @returns {Rect} */
function intersection(a, b) {
  const [left, top] = [Math.max(a[0], b[0]), Math.max(a[1], b[1])];
  return [left, top, Math.min(a[0] + a[2], b[0] + b[2]) - left, Math.min(a[1] + a[3], b[1] + b[3]) - top];
}

/** The parts of a gap that lie to the left of a cover, above it, to its right and below it.
 * @param {Rect} cover @param {Rect} gap @returns {Rect[]} */
function around([left, top, across, down], [x, y, width, height]) {
  return [
    [x, y, left - x, height],
    [x, y, width, top - y],
    [left + across, y, x + width - left - across, height],
    [x, top + down, width, y + height - top - down],
  ].filter((part) => part[2] > 0 && part[3] > 0);
}
