// A game's actions on the screen: the key bar for a keyboard, and buttons for thumbs and gamepads.

import { MAIN_ACTION } from "../input/bindings.js";
import { holdByTouch, PAD_LEGENDS, timeOf } from "../input/sticks.js";
import { element, make, onChange, setText } from "./dom.js";

/** @import { Bindings, Control } from "../input/bindings.js" */
/** @import { Controls } from "../input/controls.js" */

// As many buttons as a small phone has room for, and as a gamepad has.
const SLOTS = PAD_LEGENDS.length;
// A longer label needs smaller letters to fit its button.
const SHORT_LABEL = /^\S{0,7}( \S{1,7}){0,2}$/;

export class ActionBar {
  /** Whether every click runs. */
  alwaysRuns = false;
  /** What each button stands for. With too many actions, the last turns the page. @type {(Control | null)[]} */
  #slots = [];
  #page = 0;
  /** @type {{action: Control, button: HTMLElement, label: HTMLElement}[]} */
  #buttons = [];
  #revision = 0;

  /** @param {Bindings} bindings @param {Controls} controls */
  constructor(bindings, controls) {
    this.bindings = bindings;
    this.controls = controls;
  }

  /** Makes the bar and the buttons again, after a change of actions or keys. */
  rebuild() {
    const { bindings } = this;
    const { controls } = bindings;
    /** @param {Control} control */
    const keyOf = (control) => make("kbd", {}, bindings.legendOf(control.code));
    /** @param {string} key @param {string} label */
    const hint = (key, label) => make("li", {}, make("kbd", {}, key), label);
    const run = make("button", { tabIndex: -1, title: "Make every click run" }, keyOf(controls[4]), "Run");
    const showRun = () =>
      Object.assign(run, { className: this.alwaysRuns ? "held" : "", ariaPressed: `${this.alwaysRuns}` });
    run.onclick = () => {
      this.alwaysRuns = !this.alwaysRuns;
      showRun();
    };
    showRun();
    const directions = controls.slice(0, 4).map((each) => bindings.legendOf(each.code));
    this.#buttons = [];
    this.#revision++;
    element("help").replaceChildren(
      hint(directions.join(""), "Move"),
      make("li", {}, run),
      ...controls.slice(5).map((each) => make("li", {}, this.#button(each, keyOf(each)))),
      element("open-chat").hidden ? "" : hint("Enter", "Chat"),
      hint("Esc", "Menu"),
    );
    this.#showPage();
  }

  /** @param {{prompt: string, unavailable: number} | undefined} hero */
  show(hero) {
    this.#showLabels(hero?.prompt ?? "", hero?.unavailable ?? 0, this.#revision);
  }

  /** Presses a gamepad's button, and returns the flag that it holds down. @param {number} slot */
  press(slot) {
    if (this.#slots[slot] === null) this.#turnPage();
    return this.#slots[slot]?.flag ?? 0;
  }

  #showLabels = onChange(
    /** @param {string} prompt @param {number} unavailable @param {number} _revision */
    (prompt, unavailable, _revision) => {
      for (const { action, button, label } of this.#buttons) {
        const text = (action.flag === MAIN_ACTION && prompt) || action.label;
        const isUnavailable = (action.flag & unavailable) !== 0 && text === action.label;
        setText(label, text);
        button.classList.toggle("unavailable", isUnavailable);
        button.classList.toggle("long", !SHORT_LABEL.test(text));
        button.classList.toggle("blank", !text);
      }
    },
  );

  #turnPage() {
    this.#page++;
    this.rebuild();
  }

  #showPage() {
    const [main, ...others] = this.bindings.actions;
    const perPage = others.length < SLOTS ? SLOTS : SLOTS - 2;
    const pages = Math.max(Math.ceil(others.length / perPage), 1);
    const page = this.#page % pages;
    this.#slots = [main, ...others.slice(page * perPage, (page + 1) * perPage)];
    // "More" stays in one place, so that it can be pressed again and again.
    if (pages > 1) this.#slots[SLOTS - 1] = null;
    const buttons = Array.from(this.#slots, (action, slot) => {
      const key = make("kbd", {}, PAD_LEGENDS[slot]);
      if (action) return this.#button(action, key);
      if (action === undefined) return make("button", { className: "blank" });
      return make("button", { tabIndex: -1, onclick: () => this.#turnPage() }, key, `More ${page + 1}/${pages}`);
    });
    element("buttons").replaceChildren(...buttons);
  }

  /** An action, for a finger or a mouse to hold. @param {Control} action @param {HTMLElement} key */
  #button(action, key) {
    const label = make("span", {}, action.label);
    const button = make("button", { tabIndex: -1 }, key, label);
    holdByTouch(button, this.controls, () => action.flag);
    // A screen reader clicks with no pointer.
    button.onclick = (event) => {
      for (const flags of event.detail ? [] : [action.flag, 0]) this.controls.hold(timeOf(event), action.name, flags);
    };
    this.#buttons.push({ action, button, label });
    return button;
  }
}
