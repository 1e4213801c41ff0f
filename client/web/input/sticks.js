// Gamepads, and the stick and buttons that a touch screen shows in their place.

import { Flag } from "../wire/messages.js";

/** @import { Controls } from "./controls.js" */

// Clockwise from the right.
const { UP, DOWN, LEFT, RIGHT, RUN } = Flag;
const SECTORS = [RIGHT, RIGHT | DOWN, DOWN, DOWN | LEFT, LEFT, LEFT | UP, UP, UP | RIGHT];
// Two thresholds, and a sector that is a little wider once entered, or a stick that rests near an
// edge would tap by itself.
const [PRESS_AT, RELEASE_AT, STICKY_SECTOR] = [0.4, 0.3, 0.65];
// A thumb that is pushed this far past the middle of its stick runs, in radii.
const RUN_AT = 1.15;
// In the standard mapping, these buttons take a game's actions in turn.
const ACTION_BUTTONS = [0, 2, 3, 1, 7, 6];
export const PAD_LEGENDS = ["A", "X", "Y", "B", "RT", "LT"];
/** @type {Record<number, number>} */
const BUTTON_FLAGS = { 4: RUN, 5: RUN, 12: UP, 13: DOWN, 14: LEFT, 15: RIGHT };
/** @type {Record<number, string>} */
const BUTTON_WORDS = { 0: "confirm", 1: "back", 8: "select", 9: "menu" };
/** @type {[number, string][]} */
export const DIRECTION_WORDS = [
  [UP, "up"],
  [DOWN, "down"],
  [LEFT, "left"],
  [RIGHT, "right"],
];
// A direction that is held in a list repeats, as a key does.
const [FIRST_REPEAT_US, REPEAT_US] = [400_000, 90_000];

/** The direction flags of a stick, given those that it had.
 * @param {number} x @param {number} y @param {number} before */
export function flagsOfStick(x, y, before) {
  const was = SECTORS.indexOf(before & ~RUN);
  if (Math.hypot(x, y) < (was < 0 ? PRESS_AT : RELEASE_AT)) return 0;
  const eighths = (Math.atan2(y, x) * 4) / Math.PI;
  const stays = was >= 0 && Math.abs(((eighths - was + 20) % 8) - 4) < STICKY_SECTOR;
  return SECTORS[stays ? was : Math.round(eighths) & 7];
}

export class Gamepads {
  #stick = 0;
  #directions = 0;
  #repeatUs = Infinity;
  /** The flags that each pressed button holds. They are settled when it goes down. @type {Map<number, number>} */
  #down = new Map();

  /** @param {Controls} controls
   * @param {{offer(word: string): boolean, pressAction(slot: number): number, onUse(): void}} listener
   *   `offer` gives the interface a press, and returns whether it took it */
  constructor(controls, listener) {
    this.controls = controls;
    this.listener = listener;
  }

  /** Pads have no events, so call this on each frame. @param {number} nowUs @param {boolean} heroHasKeys */
  poll(nowUs, heroHasKeys) {
    const { offer, pressAction, onUse } = this.listener;
    const pads = standardPads();
    if (!pads.length && !this.#stick && !this.#down.size) return;
    const down = new Set(pads.flatMap((pad) => pad.buttons.flatMap(({ pressed }, at) => (pressed ? [at] : []))));
    const [x, y] = [0, 1].map((axis) => pads.reduce((sum, pad) => sum + (pad.axes[axis] ?? 0), 0));
    this.#stick = flagsOfStick(x, y, this.#stick);
    for (const button of this.#down.keys()) if (!down.has(button)) this.#down.delete(button);
    for (const button of down) {
      if (this.#down.has(button)) continue;
      const isTaken = (button in BUTTON_WORDS && offer(BUTTON_WORDS[button])) || !heroHasKeys;
      this.#down.set(button, BUTTON_FLAGS[button] ?? (isTaken ? 0 : pressAction(ACTION_BUTTONS.indexOf(button))));
    }
    const flags = [...this.#down.values()].reduce((all, each) => all | each, this.#stick);
    if (flags || down.size) onUse();

    const directions = flags & (UP | DOWN | LEFT | RIGHT);
    const pressed = directions & ~this.#directions;
    const word = DIRECTION_WORDS.find(([flag]) => flag & (pressed || directions))?.[1];
    if (word && (pressed || nowUs >= this.#repeatUs)) {
      this.#repeatUs = offer(word) ? nowUs + (pressed ? FIRST_REPEAT_US : REPEAT_US) : Infinity;
    }
    this.#directions = directions;
    this.controls.hold(nowUs, "pad", heroHasKeys ? flags : 0);
  }
}

/** Devices with no standard mapping, such as pedals and throttles, have axes that do not rest at zero. */
function standardPads() {
  try {
    return navigator.getGamepads().flatMap((pad) => (pad && pad.mapping !== "" ? [pad] : []));
  } catch {
    return []; // the page that frames this one does not allow gamepads
  }
}

/** @param {Event} event */
export const timeOf = (event) => Math.round(event.timeStamp * 1000);

/** Lets a finger hold flags down for as long as it stays on an element, or strays from it.
 * @param {HTMLElement} target @param {Controls} controls
 * @param {(event: PointerEvent, before: number) => number} flagsOf */
export function holdByTouch(target, controls, flagsOf) {
  let flags = 0;
  /** @param {PointerEvent} event @param {boolean} isDown */
  const set = (event, isDown) => {
    flags = isDown ? flagsOf(event, flags) : 0;
    target.classList.toggle("held", isDown);
    controls.hold(timeOf(event), `finger ${event.pointerId}`, flags);
  };
  target.onpointerdown = (event) => {
    event.preventDefault(); // the focus stays where it is
    target.setPointerCapture(event.pointerId);
    set(event, true);
    // The page hears of the end even if the element has been replaced by then.
    const ended = new AbortController();
    /** @param {PointerEvent} end */
    const onEnd = (end) => {
      if (end.pointerId !== event.pointerId) return;
      ended.abort();
      set(end, false);
    };
    addEventListener("pointerup", onEnd, { signal: ended.signal });
    addEventListener("pointercancel", onEnd, { signal: ended.signal });
  };
  target.onpointermove = (event) => target.hasPointerCapture(event.pointerId) && set(event, true);
}

/** Makes an element a stick, whose knob follows the thumb.
 * @param {HTMLElement} stick @param {Controls} controls */
export function steerByTouch(stick, controls) {
  holdByTouch(stick, controls, ({ clientX, clientY }, before) => {
    const { left, top, width } = stick.getBoundingClientRect();
    const [x, y] = [clientX - left, clientY - top].map((offset) => (2 * offset) / width - 1);
    const reach = Math.hypot(x, y);
    const runs = reach > (before & RUN ? 1 : RUN_AT);
    stick.style.setProperty("--knob", [x, y].map((part) => `${(part / Math.max(reach, 1)) * 80}%`).join(" "));
    stick.classList.toggle("running", runs);
    return flagsOfStick(1.5 * x, 1.5 * y, before) | (runs ? RUN : 0);
  });
}
