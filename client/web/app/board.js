// Puts each open panel in its place on the screen, and decides which of them has the keys.

import { element, make, setChildren, setText } from "./dom.js";
import { PanelView } from "./panel.js";

/** @import { Art } from "../view/art.js" */
/** @import { Panel } from "../wire/game.js" */

const PLACES = ["corner", "top", "side", "banner", "centre", "bottom"];

export class Board {
  /** The panel that has the keys, or none if the hero has them. @type {PanelView | undefined} */
  active;
  /** By name, in order of opening. @type {Map<string, PanelView>} */
  #views = new Map();
  /** The drawer that is open, or another panel to which the player has given the keys.
   * @type {PanelView | undefined} */
  #chosen;
  /** @type {WeakMap<PanelView, HTMLButtonElement>} */
  #drawerButtons = new WeakMap();
  /** @type {Art | undefined} */
  #art;
  #region = element("region");
  #onPick;

  /** @param {(key: number, text: string) => void} onPick */
  constructor(onPick) {
    this.#onPick = onPick;
  }

  /** @param {Panel[]} panels all that are open @param {Art | undefined} art for their icons */
  show(panels, art) {
    const before = this.#views;
    this.#views = new Map();
    for (const panel of panels) {
      const known = before.get(panel.name);
      /** @type {PanelView} */
      const view = known ?? new PanelView(panel, this.#onPick, () => this.dismiss(view));
      if (!known) view.element.addEventListener("focusin", ({ target }) => this.#noteFocus(view, target));
      if (!known) view.element.onpointerup = () => view.isModal && view !== this.active && this.#choose(view);
      const wasModal = known?.isModal;
      if (known?.panel !== panel || art !== this.#art) view.show(panel, art);
      this.#views.set(panel.name, view);
      if (view.isModal && !wasModal) this.#chosen = view;
    }
    this.#art = art;
    this.arrange();
  }

  /** Gives the keys to the next panel that can take them. Returns whether there is any such panel. */
  next() {
    const stops = this.#stops();
    this.#choose(stops[this.active ? stops.indexOf(this.active) + 1 : 0] ?? stops.find((each) => each.isModal));
    return stops.length > 0;
  }

  /** Folds a drawer, or asks the server to close a panel. Returns whether either could be done.
   * @param {PanelView} view */
  dismiss(view) {
    const { dismiss_key, place } = view.panel;
    if (dismiss_key && place !== "drawer") this.#onPick(dismiss_key, "");
    else if (view.isModal) return false;
    else this.#choose(undefined);
    return true;
  }

  /** Brings the page up to date with the panels, the open drawer and the region map. */
  arrange() {
    const views = [...this.#views.values()];
    if (this.#chosen && !this.#stops().includes(this.#chosen)) this.#chosen = undefined;
    const hadFocus = this.active?.element.contains(document.activeElement);
    const unfolded = views.filter((each) => each.panel.place !== "drawer" || each === this.#chosen);
    for (const place of PLACES) {
      const here = unfolded.filter(({ panel }) => (panel.place === "drawer" ? "centre" : panel.place) === place);
      setChildren(element(place), [...(place === "centre" ? [this.#region] : []), ...here.map((each) => each.element)]);
    }
    const drawers = views.filter((each) => each.panel.place === "drawer");
    setChildren(
      element("drawers"),
      drawers.map((each) => this.#drawerButton(each)),
    );
    const active = this.#chosen ?? views.findLast((each) => each.isModal);
    const { classList } = element("overlay");
    classList.toggle("has-sheet", !this.#region.hidden || element("centre").childElementCount > 1);
    classList.toggle("has-keys", active !== undefined);
    if (active === this.active) return;
    this.active?.giveKeys(false);
    this.active = active;
    active?.giveKeys(true);
    if (hadFocus || !document.activeElement?.matches("#line")) this.focus();
  }

  /** Puts the focus where the keys go. */
  focus() {
    if (this.active) this.active.focus();
    else element("world").focus();
  }

  /** The panels that can have the keys, in the order in which Tab visits them. */
  #stops() {
    /** @param {PanelView} view */
    const rank = (view) => (view.isModal ? 1 : view.panel.place === "drawer" ? 2 : view.hasChoices ? 3 : 0);
    return [...this.#views.values()].filter(rank).sort((a, b) => rank(a) - rank(b));
  }

  /** A click in a field asks for the keys, wherever its panel is.
   * @param {PanelView} view @param {EventTarget | null} target */
  #noteFocus(view, target) {
    if (view !== this.active && target instanceof HTMLInputElement && !target.readOnly) this.#choose(view);
  }

  /** @param {PanelView | undefined} view */
  #choose(view) {
    this.#chosen = view;
    this.arrange();
  }

  /** @param {PanelView} view */
  #drawerButton(view) {
    const button = this.#drawerButtons.get(view) ?? make("button", { className: "box", dir: "auto", title: "Tab" });
    this.#drawerButtons.set(view, button);
    setText(button, view.panel.title || view.panel.name);
    button.ariaExpanded = `${view === this.#chosen}`;
    button.onclick = () => this.#choose(view === this.#chosen ? undefined : view);
    return button;
  }
}
