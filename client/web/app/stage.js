// Measures what the interface covers and what it leaves clear, for the camera.

import { overlaps } from "../view/lens.js";
import { Tag } from "../wire/records.js";
import { element } from "./dom.js";

/** @import { Picture } from "../view/picture.js" */
/** @import { Rect } from "../wire/grid.js" */

// What stays on the screen for long. Notices, banners, chat and dialogues come and go, and a room's zoom should not.
const LASTING = "#corner > *, #top > *, #side > *, #bottom > [role=group], #nav, #netgraph, #help, #stick, #buttons";
const PASSING = "#banner > *, #status, #notice, #log";

/** All rectangles are in the canvas's pixels. */
export class Stage {
  /** Where the hero is never covered. @type {Rect} */
  clear = [0, 0, 1e6, 1e6];
  /** What a whole room must be fitted between. The list is replaced, never changed. @type {Rect[]} */
  covers = [];
  /** Whether a panel has the keys or the middle of the screen. */
  isCrowded = false;
  /** @type {[Element, Rect][]} */
  #shown = [];
  #size = "";
  #observer = new ResizeObserver(() => this.#measure());

  /** Call it when elements have come or gone. */
  watch() {
    this.#observer.disconnect();
    for (const each of document.querySelectorAll(`${LASTING}, ${PASSING}, #stage, #world`))
      this.#observer.observe(each);
  }

  /** A fixed camera can leave the hero or a foe under a panel, which then turns see-through.
   * @param {Picture} picture */
  reveal(picture) {
    const { shown, hero } = picture.frame;
    const actors = shown.view?.camera ? picture.placed.map((each) => each.actor) : [];
    const boxes = actors.filter((each) => each === hero || each.look.tags & Tag.FOE).map((each) => picture.boxOf(each));
    for (const [each, cover] of this.#shown) {
      each.classList.toggle("see-through", cover[3] > 0 && boxes.some((box) => overlaps(box, cover)));
    }
  }

  #measure() {
    const [stage, size] = [rectOf(element("stage")), `${rectOf(element("world"))}`];
    if (!stage[2]) return;
    this.clear = stage;
    this.isCrowded = element("overlay").matches(".has-keys, .has-sheet");
    this.#shown = [...document.querySelectorAll(`${LASTING}, ${PASSING}`)].map((each) => [each, shownPartOf(each)]);
    // The controls that a panel or the chat hides will be back, so the room keeps its zoom meanwhile.
    if ((this.isCrowded || element("chat").matches(".typing")) && size === this.#size) return;
    this.#size = size;
    this.covers = this.#shown.flatMap(([shown, cover]) => (shown.matches(LASTING) && cover[3] > 0 ? [cover] : []));
  }
}

/** @param {Element} shown @returns {Rect} */
function rectOf(shown) {
  const { x, y, width, height } = shown.getBoundingClientRect();
  return [x, y, width, height].map((value) => Math.round(value * devicePixelRatio));
}

/** The part of an element that is not scrolled away. @param {Element} shown @returns {Rect} */
function shownPartOf(shown) {
  const [[x, y, width, height], [, top, , room]] = [rectOf(shown), rectOf(shown.closest(".stack") ?? shown)];
  return [x, Math.max(y, top), width, Math.min(y + height, top + room) - Math.max(y, top)];
}
