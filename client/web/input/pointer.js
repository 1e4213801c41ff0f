// Clicks, drags and the wheel on the world, by mouse or by finger.

import { Flag } from "../wire/messages.js";
import { timeOf } from "./sticks.js";

/** @import { Picture } from "../view/picture.js" */
/** @import { Controls } from "./controls.js" */

// How far a finger may miss a creature by, in CSS pixels.
const FINGER_SLACK_PX = 10;
// A touchpad sends many small turns of the wheel. This much of them is one step of zoom.
const WHEEL_STEP = 100;
// A second click this soon and this near, in CSS pixels, makes the hero run.
const [DOUBLE_CLICK_MS, DOUBLE_CLICK_PX] = [400, 40];
// A hero who has stood this long has arrived. It covers a slow round trip.
const ARRIVED_US = 1_000_000;

export class Pointer {
  /** The canvas pixel that a mouse is over. @type {number[] | null} */
  hover = null;
  /** @type {{pixel: number[], tile: string} | null} */
  #drag = null;
  #turned = 0;
  /** @type {PointerEvent | null} */
  #lastPress = null;
  /** While a click makes the hero run: where it was last drawn, and since when.
   * @type {{place: string, sinceUs: number} | null} */
  #run = null;

  /** @param {HTMLCanvasElement} canvas @param {Controls} controls
   * @param {() => Picture | null} latest @param {(steps: number) => void} zoomBy
   * @param {() => boolean} alwaysRuns */
  constructor(canvas, controls, latest, zoomBy, alwaysRuns) {
    this.controls = controls;
    this.latest = latest;
    /** @param {PointerEvent} event */
    const pixelOf = ({ offsetX, offsetY }) => [
      Math.floor((offsetX * canvas.width) / canvas.clientWidth),
      Math.floor((offsetY * canvas.height) / canvas.clientHeight),
    ];
    canvas.onpointerdown = (event) => {
      const [pixel, slack] = [pixelOf(event), event.pointerType === "touch" ? FINGER_SLACK_PX * devicePixelRatio : 0];
      const click = event.button === 0 && latest()?.pick(pixel, slack);
      if (!click) return;
      canvas.setPointerCapture(event.pointerId);
      this.#drag = click.type === "walk_to" ? { pixel, tile: click.tile.join() } : null;
      this.#setRunning(timeOf(event), alwaysRuns() || isDoubleClick(this.#lastPress, event));
      this.#lastPress = event;
      controls.click(timeOf(event), click);
    };
    canvas.onpointermove = (event) => {
      this.hover = event.pointerType === "mouse" ? pixelOf(event) : null;
      if (this.#drag) this.#drag.pixel = pixelOf(event);
    };
    canvas.onlostpointercapture = () => this.letGo();
    canvas.onpointerleave = () => {
      this.hover = null;
    };
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onwheel = ({ ctrlKey, deltaY, deltaMode }) => {
      if (ctrlKey) return; // the browser's own zoom
      this.#turned -= deltaMode ? Math.sign(deltaY) * WHEEL_STEP : deltaY;
      if (Math.abs(this.#turned) < WHEEL_STEP) return;
      zoomBy(Math.sign(this.#turned));
      this.#turned = 0;
    };
  }

  letGo() {
    this.#drag = null;
  }

  /** Call it when a key or a stick takes over from a click. @param {number} timeUs */
  stopRunning(timeUs) {
    if (this.#run) this.#setRunning(timeUs, false);
  }

  /** @param {number} timeUs @param {boolean} isRunning */
  #setRunning(timeUs, isRunning) {
    this.#run = isRunning ? { place: "", sinceUs: timeUs } : null;
    this.controls.hold(timeUs, "pointer", isRunning ? Flag.RUN : 0);
  }

  /** The ground moves under a held pointer, so call this on each frame. @param {number} nowUs */
  follow(nowUs) {
    if (this.#run) {
      const hero = this.latest()?.frame.hero;
      const place = `${hero?.x} ${hero?.y}`;
      if (this.#drag || place !== this.#run.place) this.#run = { place, sinceUs: nowUs };
      else if (nowUs - this.#run.sinceUs > ARRIVED_US) this.stopRunning(nowUs);
    }
    const click = this.#drag && this.latest()?.pick(this.#drag.pixel);
    if (!this.#drag || click?.type !== "walk_to" || click.tile.join() === this.#drag.tile) return;
    this.#drag.tile = click.tile.join();
    this.controls.click(nowUs, click);
  }
}

/** @param {PointerEvent | null} first @param {PointerEvent} second */
function isDoubleClick(first, second) {
  if (!first || second.timeStamp - first.timeStamp > DOUBLE_CLICK_MS) return false;
  return Math.hypot(second.clientX - first.clientX, second.clientY - first.clientY) < DOUBLE_CLICK_PX;
}
