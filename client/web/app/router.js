// Decides who gets each key and button: the first screen, a menu, the chat, a panel or the hero.

import { DIRECTION_WORDS, Gamepads, steerByTouch, timeOf } from "../input/sticks.js";
import { MOVEMENT } from "../wire/messages.js";
import { element, moveFocus, spell } from "./dom.js";
import { keepPressesOnTheirControls } from "./presses.js";

/** @import { Controls } from "../input/controls.js" */
/** @import { Pointer } from "../input/pointer.js" */
/** @import { ActionBar } from "./actions.js" */
/** @import { Board } from "./board.js" */
/** @import { Chat } from "./chat.js" */
/** @import { Menu } from "./menu.js" */

/** The keys that work a menu or a panel, whatever the player has bound them to. */
const NAVIGATION = /^(?:Arrow(\w+)|(PageUp|PageDown|Home|End)|(?:Digit|Numpad)([1-9]))$/;
/** The keys that a text field leaves to its panel. */
const LEAVES_A_FIELD = /^(ArrowUp|ArrowDown|PageUp|PageDown|Escape|Tab|Enter|NumpadEnter)$/;

export class InputRouter {
  #gate = element("gate");
  /** Who had the keys when each key went down. @type {Map<string, unknown>} */
  #pressedFor = new Map();
  /** The field that a gamepad is typing into. @type {Element | null} */
  #spelling = null;
  #device = "";

  /** @param {Controls} controls
   * @param {{menu: Menu, board: Board, chat: Chat, actions: ActionBar, pointer: Pointer}} parts */
  constructor(controls, { menu, board, chat, actions, pointer }) {
    this.controls = controls;
    this.menu = menu;
    this.board = board;
    this.chat = chat;
    this.pointer = pointer;
    this.gamepads = new Gamepads(controls, {
      offer: (word) => this.#spell(word) || this.#offer(word),
      pressAction: (slot) => actions.press(slot),
      onUse: () => this.#showDevice("pad"),
    });
    steerByTouch(element("stick"), controls);
    keepPressesOnTheirControls();
    addEventListener("keydown", (event) => this.#press(event) && event.preventDefault());
    addEventListener("keyup", (event) => controls.hold(timeOf(event), event.code, 0));
    // Releases go unseen while the page has no focus, and held keys must not count while the hero has none.
    addEventListener("blur", (event) => controls.releaseAll(timeOf(event)));
    document.addEventListener("visibilitychange", (event) => controls.releaseAll(timeOf(event)));
    addEventListener("focusin", (event) => this.#owner && controls.releaseAll(timeOf(event)));
    // Changing the layout under a pointer that is down would move what it is pressing.
    addEventListener("pointerup", ({ pointerType }) => this.#showDevice(pointerType === "touch" ? "touch" : "keys"));
    element("stick").addEventListener("pointerdown", (event) => pointer.stopRunning(timeOf(event)));
    this.#showDevice(matchMedia("(pointer: coarse)").matches ? "touch" : "keys");
    this.#learnLayout();
    // A button that kept the focus after a click would take Space and Enter from the hero.
    element("overlay").onmousedown = (event) => {
      if (event.target instanceof Element && event.target.closest("button")) event.preventDefault();
    };
  }

  /** Who has the keys, or nothing if the hero has them. */
  get #owner() {
    if (!this.#gate.hidden) return this.#gate;
    return this.menu.openDialog ?? (this.chat.isTyping ? this.chat : this.board.active);
  }

  /** @param {number} nowUs */
  poll(nowUs) {
    this.gamepads.poll(nowUs, !this.#owner && !document.hidden);
  }

  /** Returns whether the key was used. @param {KeyboardEvent} event */
  #press(event) {
    const { code, repeat, shiftKey } = event;
    const [owner, focused] = [this.#owner, document.activeElement];
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return false;
    if (!repeat) this.#pressedFor.set(code, owner);
    // A key that is still down from before does nothing to what has opened since.
    if (owner && this.#pressedFor.get(code) !== owner) return true;
    if (owner === this.#gate) return false;
    if (!repeat && this.menu.rebind(code)) return true;
    if (owner === this.chat) return code === "Escape" && this.#offer("back");
    const isInField = focused?.matches(".field input");
    if (isInField && !LEAVES_A_FIELD.test(code)) return false;
    if (!isInField) this.#noteLegend(event);
    if (owner instanceof HTMLDialogElement) {
      return (
        /^(ArrowUp|ArrowDown|Escape)$/.test(code) && (code === "Escape" && repeat ? true : this.#offer(wordOf(code)))
      );
    }
    // Shift+Tab leads to the page's buttons, where Tab, Enter and Space are the browser's.
    const isOnButton = focused instanceof HTMLButtonElement && !focused.closest(".has-keys > .rows");
    if ((isOnButton && /Tab|Enter$|Space/.test(code)) || (code === "Tab" && shiftKey)) return false;
    const flag = this.menu.bindings.flagOf(code);
    if (code === "Tab") return repeat || this.board.next() || this.menu.flip("KeyP");
    if (code === "Escape") return repeat || this.#offer("back") || this.menu.closeViews() || this.#offer("menu");
    if (!owner) return this.#play(event, flag);
    const word = wordOf(code) || DIRECTION_WORDS.find(([each]) => each === flag)?.[1];
    if (!word) return code === "KeyH" && this.#play(event, 0);
    return (repeat && /confirm|\d/.test(word)) || this.#offer(word);
  }

  /** @param {KeyboardEvent} event @param {number} flag */
  #play(event, flag) {
    const { code, repeat } = event;
    // A direction that is still down after a panel or the menu walks again.
    if (repeat && !(flag & MOVEMENT)) return flag !== 0;
    if (flag) {
      if (flag & MOVEMENT) this.pointer.stopRunning(timeOf(event));
      this.controls.hold(timeOf(event), code, flag);
      this.#showDevice("keys");
    } else if (code === "KeyH") this.menu.openKeys();
    else if (code.endsWith("Enter")) this.chat.open();
    else return this.menu.flip(code);
    return true;
  }

  /** Gives the interface a press, and returns whether it took it. @param {string} word */
  #offer(word) {
    const { menu, board, chat } = this;
    const owner = this.#owner;
    if (owner instanceof HTMLDialogElement && (word === "menu" || word === "back")) owner.close();
    else if (owner instanceof HTMLElement) workControls(owner, word);
    else if (word === "menu") menu.dialog.showModal();
    else if (word === "select") board.next() || menu.flip("KeyM");
    else if (owner === chat) word === "back" && chat.close();
    else if (!board.active) return false;
    else if (word === "back") return board.dismiss(board.active);
    else board.active.offer(word);
    return true;
  }

  /** A gamepad's A starts typing into a field. Then A sends the text, and B stops. @param {string} word */
  #spell(word) {
    const field = document.activeElement;
    if (!(field instanceof HTMLInputElement) || field.type !== "text" || field.readOnly) return false;
    const wasSpelling = this.#spelling === field;
    if (wasSpelling && DIRECTION_WORDS.some(([, each]) => each === word)) {
      spell(field, word);
      return true;
    }
    this.#spelling = !wasSpelling && word === "confirm" ? field : null;
    field.classList.toggle("spelling", this.#spelling !== null);
    if (this.#spelling && !field.value) spell(field, "right");
    return this.#spelling !== null || (wasSpelling && word === "back");
  }

  /** @param {"keys" | "touch" | "pad"} device */
  #showDevice(device) {
    if (device === this.#device) return;
    this.#device = device;
    for (const each of ["touch", "pad"]) document.body.classList.toggle(each, each === device);
    // The stick takes the chat's corner.
    if (!this.chat.isTyping) element(device === "touch" ? "middle" : "left").append(element("chat"));
  }

  /** Few browsers tell the keyboard's layout, and only over TLS. In the rest it is learnt key by key.
   * @param {KeyboardEvent} event */
  #noteLegend({ code, key }) {
    const { bindings } = this.menu;
    if (!code.startsWith("Key") || key.length !== 1 || bindings.legendOf(code) === key.toUpperCase()) return;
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

/** What a key means to a menu or a panel, or "". @param {string} code */
function wordOf(code) {
  if (/Enter$|Space/.test(code)) return "confirm";
  return code === "Escape" ? "back" : (NAVIGATION.exec(code)?.slice(1).find(Boolean)?.toLowerCase() ?? "");
}

/** Works the ordinary controls of a menu or of the first screen. @param {HTMLElement} container @param {string} word */
function workControls(container, word) {
  const focused = container.querySelector(":focus");
  if (word === "up" || word === "down" || !focused) moveFocus(container, word === "up" ? -1 : 1);
  else if (focused instanceof HTMLInputElement && focused.type === "range") {
    focused.stepUp({ left: -1, right: 1 }[word] ?? 0);
    focused.dispatchEvent(new Event("input"));
  } else if (word !== "confirm") return;
  else if (focused instanceof HTMLInputElement && focused.form) focused.form.requestSubmit();
  else if (focused instanceof HTMLElement) focused.click();
}
