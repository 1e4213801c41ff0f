// The menu: switches, settings and keys. Also the help line and touch buttons, which follow the keys.

import { holdByTouch, timeOf } from "../input/sticks.js";
import { element, make } from "./dom.js";

/** @import { Bindings, Control } from "../input/bindings.js" */
/** @import { Controls } from "../input/controls.js" */
/** @import { Profile } from "./profile.js" */

/** The switches, by the key that flips each unless the game takes that key. */
const SHORTCUTS = {
  KeyI: "interpolation",
  KeyT: "server-tiles",
  KeyG: "show-netgraph",
  KeyM: "show-region",
  Tab: "show-players",
};
const PANELS = { "show-netgraph": "netgraph", "show-region": "region", "show-players": "players" };
// These mean something on every screen.
const RESERVED = ["Escape", "Enter", "Tab"];

export class Menu {
  dialog = element("menu", HTMLDialogElement);
  interpolation = element("interpolation", HTMLInputElement);
  serverTiles = element("server-tiles", HTMLInputElement);
  volume = element("volume", HTMLInputElement);
  /** The control that waits for its new key. @type {Control | null} */
  #rebinding = null;

  /** @param {Profile["settings"]} settings @param {Bindings} bindings @param {Controls} controls */
  constructor(settings, bindings, controls) {
    this.bindings = bindings;
    this.controls = controls;
    this.volume.value = settings.get("volume") || this.volume.value;
    this.volume.oninput = () => settings.set("volume", this.volume.value);
    for (const [id, panel] of Object.entries(PANELS)) {
      const box = element(id, HTMLInputElement);
      box.onchange = () => element(panel).toggleAttribute("hidden", !box.checked);
      element(panel).onclick = () => box.click();
    }
    element("open-map").onclick = () => this.flip("KeyM");
    element("open-menu").onclick = () => this.dialog.showModal();
    element("resume").onclick = () => this.dialog.close();
    this.dialog.onclose = () => {
      this.#rebinding = null;
      element("world").focus();
    };
    element("fullscreen").hidden = !document.fullscreenEnabled;
    element("fullscreen").onclick = () => {
      this.dialog.close(); // or the page, which goes on top, would cover it
      return document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();
    };
    element("reset-keys").onclick = () => {
      bindings.reset();
      this.showKeys();
    };
  }

  /** Flips the switch that a key stands for, and returns whether there is one. @param {string} code */
  flip(code) {
    const id = Object.entries(SHORTCUTS).find(([each]) => each === code)?.[1];
    if (id) element(id).click();
    return id !== undefined;
  }

  /** Closes the map and the list of players, and returns whether either was open. */
  closePanels() {
    const open = ["show-region", "show-players"]
      .map((id) => element(id, HTMLInputElement))
      .filter((box) => box.checked);
    for (const box of open) box.click();
    return open.length > 0;
  }

  openKeys() {
    element("keys", HTMLDetailsElement).open = true;
    this.dialog.showModal();
  }

  /** Takes a key for the control that waits for one, and returns whether one did.
   * @param {string} code */
  rebind(code) {
    const control = this.#rebinding;
    if (!control) return false;
    if (!RESERVED.includes(code)) this.bindings.bind(control, code);
    this.#rebinding = null;
    this.showKeys();
    element(`bind-${control.name}`).focus();
    return true;
  }

  showKeys() {
    const { bindings } = this;
    const { controls } = bindings;
    /** @param {Control} control */
    const legend = (control) => bindings.legendOf(control.code);
    const rows = controls.map((control) => {
      const key = make("kbd", {}, legend(control));
      const button = make("button", { id: `bind-${control.name}`, className: "row" }, control.label, key);
      button.onclick = () => {
        button.focus(); // not every browser does that for a click
        [this.#rebinding, key.textContent] = [control, "Press a key"];
      };
      button.onblur = () => {
        [this.#rebinding, key.textContent] = [null, legend(control)];
      };
      return button;
    });
    element("bindings").replaceChildren(...rows);
    /** @param {string} key @param {string} label */
    const hint = (key, label) => make("li", {}, make("kbd", {}, key), label);
    const actions = controls.slice(5).map((each) => make("li", {}, this.#button(each, make("kbd", {}, legend(each)))));
    element("help").replaceChildren(
      hint(controls.slice(0, 4).map(legend).join(""), "Move"),
      hint(legend(controls[4]), "Run"),
      ...actions,
      element("open-chat").hidden ? "" : hint("Enter", "Chat"),
      hint("Esc", "Menu"),
    );
    element("buttons").replaceChildren(...bindings.actions.map((each) => this.#button(each, "")));
    for (const [code, id] of Object.entries(SHORTCUTS)) {
      const key = element(id).parentElement?.querySelector("kbd");
      if (key) Object.assign(key, { textContent: bindings.legendOf(code), hidden: bindings.flagOf(code) !== 0 });
    }
  }

  /** An action, for a finger or a mouse to hold. @param {Control} action @param {Node | string} key */
  #button({ label, flag, name }, key) {
    const button = make("button", { tabIndex: -1 }, key, label);
    holdByTouch(button, this.controls, () => flag);
    // A screen reader clicks with no pointer.
    button.onclick = (event) => {
      for (const flags of event.detail ? [] : [flag, 0]) this.controls.hold(timeOf(event), name, flags);
    };
    return button;
  }
}
