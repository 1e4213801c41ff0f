// Decides who gets each key and button: a text field, the menu, a dialogue or the hero.

import { Gamepads, steerByTouch, timeOf } from "../input/sticks.js";
import { DISMISS } from "../wire/extensions.js";
import { MOVEMENT } from "../wire/messages.js";
import { element, moveFocus } from "./dom.js";

/** @import { Controls } from "../input/controls.js" */
/** @import { PadWord } from "../input/sticks.js" */
/** @import { Menu } from "./menu.js" */
/** @import { Talk } from "./talk.js" */

/** @type {Record<string, PadWord>} */
const KEY_WORDS = { ArrowUp: "up", ArrowDown: "down", Escape: "back" };

export class InputRouter {
  #world = element("world");
  #gate = element("gate");
  #line = element("line");

  /** @param {Controls} controls @param {Menu} menu @param {Talk} talk */
  constructor(controls, menu, talk) {
    this.controls = controls;
    this.menu = menu;
    this.talk = talk;
    this.gamepads = new Gamepads(controls, (word) => this.#offer(word));
    steerByTouch(element("stick"), controls);
    addEventListener("keydown", (event) => this.#press(event) && event.preventDefault());
    addEventListener("keyup", (event) => controls.hold(timeOf(event), event.code, 0));
    // Releases go unseen while the page has no focus, and must not count while one types.
    addEventListener("blur", (event) => controls.releaseAll(timeOf(event)));
    document.addEventListener("visibilitychange", (event) => controls.releaseAll(timeOf(event)));
    addEventListener("focusin", (event) => this.#isPlaying || controls.releaseAll(timeOf(event)));
    addEventListener("pointerdown", ({ pointerType }) => this.#showTouch(pointerType === "touch"));
    this.#showTouch(matchMedia("(pointer: coarse)").matches);
    this.#learnLayout();
    // A button that kept the focus after a click would take Space and Enter from the hero.
    element("overlay").onmousedown = (event) => {
      if (event.target instanceof Element && event.target.closest("button")) event.preventDefault();
    };
  }

  get #isPlaying() {
    return this.#gate.hidden === true && !this.menu.dialog.open && document.activeElement !== this.#line;
  }

  /** @param {number} nowUs */
  poll(nowUs) {
    const isFree = this.#isPlaying && this.talk.dialogue.hidden === true && !document.hidden;
    this.gamepads.poll(nowUs, this.menu.bindings.actions, isFree);
  }

  /** Returns whether the key was used. @param {KeyboardEvent} event */
  #press(event) {
    const { code, repeat } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || !this.#gate.hidden) return false;
    this.#noteLegend(event);
    if (this.menu.rebind(code)) return true;
    if (document.activeElement === this.#line) {
      if (code === "Escape") this.#world.focus();
      return false;
    }
    if (code in KEY_WORDS && !(repeat && code === "Escape") && this.#offer(KEY_WORDS[code])) return true;
    return !this.menu.dialog.open && (this.#answer(event) || this.#play(event));
  }

  /** @param {KeyboardEvent} event */
  #answer({ code, repeat }) {
    const digit = /^(?:Digit|Numpad)([1-8])$/.exec(code);
    if (this.talk.dialogue.hidden || !(digit || /Enter$|Space/.test(code))) return false;
    // The key that opened it may still be down.
    if (repeat) return true;
    if (digit) this.talk.answer(Number(digit[1]) - 1);
    else this.#offer("confirm");
    return true;
  }

  /** @param {KeyboardEvent} event */
  #play(event) {
    const { code, repeat, shiftKey } = event;
    // On a button, these are the browser's. Shift and Tab always lead out of the world.
    const isOnButton = document.activeElement instanceof HTMLButtonElement;
    if ((isOnButton && /Tab|Enter$|Space/.test(code)) || (code === "Tab" && shiftKey)) return false;
    const flag = this.menu.bindings.flagOf(code);
    // A direction that is still down after a freeze or the menu walks again.
    if (repeat && !(flag & MOVEMENT)) return flag !== 0 || code === "Tab";
    if (flag) this.controls.hold(timeOf(event), code, flag);
    else if (code === "Escape") this.menu.closePanels() || this.#offer("menu");
    else if (code === "KeyH") this.menu.openKeys();
    else if (code.endsWith("Enter")) this.talk.openChat();
    else return this.menu.flip(code);
    if (flag) this.#showTouch(false);
    return true;
  }

  /** Gives the interface a press, and returns whether it took it. @param {PadWord} word */
  #offer(word) {
    const { menu, talk } = this;
    const open = [this.#gate, menu.dialog, talk.dialogue].find((each) => each.checkVisibility());
    const focused = document.activeElement;
    if (word === "map") menu.flip("KeyM");
    else if (open === menu.dialog && (word === "menu" || word === "back")) menu.dialog.close();
    else if (word === "menu") menu.dialog.showModal();
    else if (!open) return false;
    else if (word === "back") talk.answer(DISMISS);
    else if (word !== "confirm") moveFocus(open, word === "up" ? -1 : 1);
    else if (focused instanceof HTMLElement && open.contains(focused)) focused.click();
    else open.querySelector("button")?.click();
    return true;
  }

  /** @param {boolean} isShown */
  #showTouch(isShown) {
    document.body.classList.toggle("touch", isShown);
  }

  /** Few browsers tell the layout, and only over TLS. The rest show it key by key.
   * @param {KeyboardEvent} event */
  #noteLegend({ code, key }) {
    const { bindings } = this.menu;
    if (!code.startsWith("Key") || key.length !== 1 || bindings.legendOf(code) === key.toUpperCase()) return;
    if (document.activeElement === this.#line) return;
    bindings.legends.set(code, key);
    this.menu.showKeys();
  }

  async #learnLayout() {
    /** @type {Navigator & {keyboard?: {getLayoutMap(): Promise<Map<string, string>>}}} */
    const { keyboard } = navigator;
    const layout = (await keyboard?.getLayoutMap().catch(() => null)) ?? [];
    for (const [code, key] of layout) if (!code.startsWith("Digit")) this.menu.bindings.legends.set(code, key);
    this.menu.showKeys();
  }
}
