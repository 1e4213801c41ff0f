// The menu: switches, settings and keys.

import { element, make } from "./dom.js";

/** @import { Bindings, Control } from "../input/bindings.js" */
/** @import { ActionBar } from "./actions.js" */
/** @import { Profile } from "./profile.js" */

/** The switches, by the key that flips each unless the game takes that key. */
const SHORTCUTS = {
  KeyI: "interpolation",
  KeyT: "server-tiles",
  KeyG: "show-netgraph",
  KeyM: "show-region",
  KeyP: "show-players",
};
// These mean something on every screen.
const RESERVED = ["Escape", "Enter", "Tab"];

/** @param {string} id */
const input = (id) => element(id, HTMLInputElement);

export class Menu {
  dialog = element("menu", HTMLDialogElement);
  recovery = element("recovery", HTMLDialogElement);
  interpolation = input("interpolation");
  serverTiles = input("server-tiles");
  prediction = input("prediction");
  players = input("show-players");
  volume = input("volume");
  #region = input("show-region");
  #netgraph = input("show-netgraph");
  /** The control that waits for its new key. @type {Control | null} */
  #rebinding = null;

  /** @param {Profile["settings"]} settings @param {ActionBar} actions
   * @param {{arrange(): void, focus(): void}} board */
  constructor(settings, actions, board) {
    this.actions = actions;
    this.bindings = actions.bindings;
    this.volume.value = settings.get("volume") || this.volume.value;
    this.volume.oninput = () => settings.set("volume", this.volume.value);
    this.#netgraph.onchange = () => element("netgraph").toggleAttribute("hidden", !this.#netgraph.checked);
    this.#region.onchange = () => {
      element("region").hidden = !this.#region.checked;
      board.arrange();
    };
    element("close-region").onclick = element("open-map").onclick = () => this.#region.click();
    element("open-menu").onclick = () => this.dialog.showModal();
    element("resume").onclick = () => this.dialog.close();
    element("close-recovery").onclick = () => this.recovery.close();
    this.dialog.onclose = this.recovery.onclose = () => {
      this.#rebinding = null;
      if (!this.openDialog) board.focus();
    };
    element("fullscreen").hidden = !document.fullscreenEnabled;
    element("fullscreen").onclick = () => {
      this.dialog.close(); // or the page, which goes on top, would cover it
      return document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();
    };
    element("reset-keys").onclick = () => {
      this.bindings.reset();
      this.showKeys();
    };
  }

  get openDialog() {
    return [this.recovery, this.dialog].find((each) => each.open);
  }

  /** Shows or hides the netcode's switches. Hidden ones go back to their defaults. @param {boolean} areOffered */
  offerLabSwitches(areOffered) {
    element("netcode").hidden = !areOffered;
    for (const box of areOffered ? [] : [this.interpolation, this.serverTiles, this.#netgraph]) {
      if (box.checked !== box.defaultChecked) box.click();
    }
  }

  /** Flips the switch that a key stands for, and returns whether there is one. @param {string} code */
  flip(code) {
    const id = Object.entries(SHORTCUTS).find(([each]) => each === code)?.[1];
    if (!id || element(id).closest("[hidden]")) return false;
    element(id).click();
    return true;
  }

  /** Closes the map and the list of players, and returns whether either was open. */
  closeViews() {
    const open = [this.#region, this.players].filter((box) => box.checked);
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
      const button = make("button", { id: `bind-${control.name}`, className: "row" }, control.label || "Use", key);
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
    this.actions.rebuild();
    for (const [code, id] of Object.entries(SHORTCUTS)) {
      const key = element(id).parentElement?.querySelector("kbd");
      if (key) Object.assign(key, { textContent: bindings.legendOf(code), hidden: bindings.flagOf(code) !== 0 });
    }
  }
}
