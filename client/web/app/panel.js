// Shows one panel. Its elements are updated in place, so a number that ticks disturbs neither the
// focus, the scroll position, what is being typed nor a press that is under way.

import { healthTone } from "../view/theme.js";
import { make, makeInvite, setChildren, setText } from "./dom.js";

/** @import { Art } from "../view/art.js" */
/** @import { Panel, PanelCell, Row } from "../wire/game.js" */

// A row that has just appeared or moved takes no pick for this long: the press was meant for what was there before.
const ARMING_MS = 350;
// A panel that closes on a pick is hidden at once, and comes back if the server has kept it this long.
const CLOSING_MS = 1500;
const MOST_DIGITS = 9;
const PAGE_ROWS = 8;
// In a narrow panel, a longer text goes under its label.
const SHORT_TEXT = 24;

export class PanelView {
  #title = make("h2", { dir: "auto" });
  #close = make("button", { type: "button", className: "close", ariaLabel: "Close" }, "×");
  #header = make("header", {}, this.#title, this.#close);
  #list = make("div", { className: "rows" });
  element = make("section", { className: "box panel", tabIndex: -1 }, this.#header, this.#list);
  /** By key, or by a negative count for rows that have none. @type {Map<number, RowView>} */
  #rows = new Map();
  /** The rows that the arrow keys move over. @type {RowView[]} */
  #choices = [];
  /** @type {RowView | undefined} */
  #current;
  #hasKeys = false;
  #closingTimer = 0;
  #send;

  /** @param {Panel} panel @param {(key: number, text: string) => void} send @param {() => void} close */
  constructor(panel, send, close) {
    this.panel = panel;
    this.#send = send;
    this.#close.onclick = close;
    this.element.dataset.name = panel.name;
    this.element.addEventListener("focusin", () => {
      this.#mark(this.#choices.find((each) => each.element.matches(":focus-within")) ?? this.#current);
    });
  }

  get hasChoices() {
    return this.#choices.some((each) => each.row.key);
  }

  /** Whether the panel takes the keys from the hero for as long as it is open. */
  get isModal() {
    const { place, dismiss_key } = this.panel;
    return (place === "centre" || place === "bottom") && (dismiss_key !== 0 || this.hasChoices);
  }

  /** @param {Panel} panel @param {Art | undefined} art */
  show(panel, art) {
    const { title, name, place, dismiss_key } = panel;
    const [before, currentAt] = [this.#rows, this.#current ? this.#choices.indexOf(this.#current) : 0];
    if (dismiss_key !== this.panel.dismiss_key) this.#reopen();
    this.panel = panel;
    this.#rows = new Map();
    let unkeyed = 0;
    rowsOf(panel).forEach((row, at) => {
      const id = row.key && !this.#rows.has(row.key) ? row.key : --unkeyed;
      const known = before.get(id);
      const view = known?.fits(row) ? known : new RowView(row, (text) => this.#pick(row.key, text));
      if (row.key && view !== known) this.#reopen();
      if (row.key && view.index !== at) view.disarm(() => this.#focusCurrent());
      view.show(row, at, art);
      this.#rows.set(id, view);
    });
    const views = [...this.#rows.values()];
    const hadFocus = this.element.contains(document.activeElement);
    setChildren(
      this.#list,
      views.map((each) => each.element),
    );
    this.#choices = views.filter((each) => each.isChoice);
    if (!this.#current || !this.#choices.includes(this.#current)) {
      // A shop whose ware has gone keeps its place. A new dialogue starts at its top.
      const isSameList = this.#choices.some((each) => each === before.get(each.row.key));
      const first = this.#choices.find((each) => each.canBePicked) ?? this.#choices[0];
      this.#mark(isSameList ? (this.#choices[currentAt] ?? this.#choices.at(-1)) : first);
      if (!isSameList && this.#choices.length) this.#list.scrollTop = 0;
    }
    if (hadFocus && !this.element.contains(document.activeElement)) this.element.focus();

    setText(this.#title, title);
    this.#close.hidden = !dismiss_key && place !== "drawer";
    this.#header.hidden = !title && this.#close.hidden === true;
    Object.assign(this.element, {
      role: this.isModal || place === "drawer" ? "dialog" : "group",
      ariaLabel: title || name,
      ariaDescribedByElements:
        place === "bottom" ? views.filter((each) => !each.isChoice).map((each) => each.element) : [],
    });
    this.element.classList.toggle("has-choices", this.#choices.length > 0);
    const numbered = this.#numbered();
    for (const view of views) view.showDigit(numbered.indexOf(view) + 1);
    this.#alignColumns(views);
  }

  /** @param {boolean} hasKeys */
  giveKeys(hasKeys) {
    this.#hasKeys = hasKeys;
    this.element.classList.toggle("has-keys", hasKeys);
  }

  focus() {
    if (!this.element.contains(document.activeElement)) this.element.focus();
    this.#focusCurrent();
  }

  /** Takes a key or a gamepad's button. @param {string} word "up", "confirm", a digit and so on */
  offer(word) {
    const page = this.#choices.length > MOST_DIGITS ? PAGE_ROWS : 0;
    /** @type {Record<string, number>} */
    const moves = { up: -1, down: 1, left: -page, right: page, pageup: -PAGE_ROWS, pagedown: PAGE_ROWS };
    const by = { ...moves, home: -Infinity, end: Infinity }[word];
    if (word === "confirm") this.#current?.control.click();
    else if (by) this.#move(by);
    else this.#numbered()[Number(word) - 1]?.control.click();
  }

  #numbered() {
    const pickable = this.#choices.filter((each) => each.row.key);
    const isTyped = pickable.some((each) => each.field);
    return this.element.role === "dialog" && pickable.length <= MOST_DIGITS && !isTyped ? pickable : [];
  }

  /** Moves the highlight. Text that lies between two choices, or beyond them, is scrolled through first.
   * @param {number} by */
  #move(by) {
    const [list, choices] = [this.#list, this.#choices];
    const at = (this.#current ? choices.indexOf(this.#current) : 0) + by;
    const isStep = Math.abs(by) === 1;
    const [box, next] = [list.getBoundingClientRect(), choices[at]?.element.getBoundingClientRect()];
    const isNear = next && next.top < box.bottom + box.height / 2 && next.bottom > box.top - box.height / 2;
    const beside = this.#current?.element[by < 0 ? "previousElementSibling" : "nextElementSibling"];
    const top = list.scrollTop;
    if (!choices.length || (isStep && !isNear && beside && beside !== choices[at]?.element)) {
      list.scrollTop += Math.sign(by) * Math.min((Math.abs(by) * box.height) / 3, list.scrollHeight);
    }
    if (Math.abs(list.scrollTop - top) > 1 || !choices.length) return;
    this.#mark(choices.at(isStep ? at % choices.length : Math.max(Math.min(at, choices.length - 1), 0)));
    this.#current?.focus();
    this.#current?.element.scrollIntoView({ block: "nearest" });
  }

  /** @param {RowView | undefined} view */
  #mark(view) {
    this.#current?.element.classList.remove("current");
    this.#current = view;
    view?.element.classList.add("current");
  }

  #focusCurrent() {
    const current = this.#current;
    // A focused field would raise a phone's keyboard before the player has asked for it.
    const raisesKeyboard = current?.field && document.body.matches(".touch");
    if (this.#hasKeys && document.activeElement === this.element && current?.isArmed && !raisesKeyboard)
      current.focus();
  }

  /** @param {number} key @param {string} text */
  #pick(key, text) {
    if (this.#closingTimer) return;
    this.#send(key, text);
    if (!this.panel.closes_on_pick) return;
    if (this.panel.place === "drawer") return this.#close.click();
    this.element.style.opacity = "0";
    this.#closingTimer = setTimeout(() => this.#reopen(), CLOSING_MS);
  }

  #reopen() {
    clearTimeout(this.#closingTimer);
    [this.#closingTimer, this.element.style.opacity] = [0, ""];
  }

  /** Makes a table of the rows that have the commonest number of cells. @param {RowView[]} views */
  #alignColumns(views) {
    const isNarrow = this.panel.place === "corner" || this.panel.place === "side";
    /** @type {RowView[][]} */
    const byLength = [];
    for (const view of views) {
      const { cells } = view.row;
      const isLong = isNarrow && cells.some((cell) => cell.type === "text" && cell.text.length > SHORT_TEXT);
      if (cells.length > 1 && !isLong) byLength[cells.length] = [...(byLength[cells.length] ?? []), view];
    }
    const table = byLength.reduce((most, each) => (each.length >= most.length ? each : most), []);
    const rows = table.map((each) => each.row);
    const wide = widestColumn(rows);
    const columns = rows[0]?.cells.map((_, at) => (at === wide ? "minmax(min(7em, 25%), 1fr)" : "auto"));
    this.#list.style.gridTemplateColumns = columns?.join(" ") ?? "100%";
    for (const view of views) view.align(table.includes(view), table.includes(view) ? wide : widestColumn([view.row]));
  }
}

/** A panel that takes the keys only to be dismissed gets a row that does it. @param {Panel} panel @returns {Row[]} */
function rowsOf({ rows, place, dismiss_key }) {
  const text = { bottom: "Continue", centre: "Close" }[/** @type {string} */ (place)];
  if (!text || !dismiss_key || rows.some((row) => row.key)) return rows;
  return [...rows, { key: dismiss_key, is_enabled: true, cells: [{ type: "text", text, style: "plain" }] }];
}

/** The column that takes the spare width: one with a bar or a field, or else the one with most text.
 * @param {Row[]} rows of equal length */
function widestColumn(rows) {
  /** @param {PanelCell} cell */
  const need = (cell) => (cell.type === "text" ? cell.text.length : cell.type === "icon" ? 0 : 1000);
  const needs = rows[0]?.cells.map((_, at) => Math.max(...rows.map(({ cells }) => need(cells[at])))) ?? [];
  return needs.indexOf(Math.max(...needs));
}

/** @param {Row} row */
const shapeOf = ({ cells }) => cells.map((cell) => (cell.type === "invite" ? cell.code : cell.type)).join();

class RowView {
  index = -1;
  #armingTimer = 0;
  /** @type {Art | undefined} */
  #art;
  #cells;

  /** @param {Row} row @param {(text: string) => void} pick */
  constructor(row, pick) {
    this.row = row;
    this.#cells = row.cells.map(makeCell);
    const holder = this.#cells.find((cell) => cell.matches(".field, .invite"));
    const isButton = row.key !== 0 && !holder;
    this.element = make(isButton ? "button" : "div", { className: "row" }, ...this.#cells);
    this.field = this.element.querySelector("input:not([readonly])");
    /** What a pick by key or gamepad clicks. */
    this.control = this.element.querySelector("button") ?? this.element;
    if (row.key && holder && !this.field)
      this.control = holder.appendChild(make("button", { className: "small" }, "OK"));
    const { field } = this;
    if (!row.key) return;
    this.control.onclick = () => {
      if (this.canBePicked && this.isArmed) pick(field instanceof HTMLInputElement ? field.value : "");
    };
  }

  get isChoice() {
    return this.row.key !== 0 || !this.row.is_enabled || this.control !== this.element;
  }

  get canBePicked() {
    return this.row.key !== 0 && this.row.is_enabled;
  }

  get isArmed() {
    return !this.#armingTimer;
  }

  /** Whether these elements can show another row. @param {Row} row */
  fits(row) {
    return row.key === this.row.key && shapeOf(row) === shapeOf(this.row);
  }

  /** @param {() => void} onArmed */
  disarm(onArmed) {
    clearTimeout(this.#armingTimer);
    this.element.classList.add("unarmed");
    this.#armingTimer = setTimeout(() => {
      this.#armingTimer = 0;
      this.element.classList.remove("unarmed");
      onArmed();
    }, ARMING_MS);
  }

  /** @param {Row} row @param {number} index @param {Art | undefined} art */
  show(row, index, art) {
    const before = this.index < 0 || art !== this.#art ? [] : this.row.cells;
    row.cells.forEach((cell, at) => {
      if (JSON.stringify(cell) === JSON.stringify(before[at])) return;
      const label = row.cells.find((each) => each.type === "text")?.text;
      showCell(this.#cells[at], cell, label ?? "", art);
    });
    [this.row, this.index, this.#art] = [row, index, art];
    this.element.classList.toggle("choice", this.isChoice);
    this.element.ariaDisabled = row.is_enabled ? null : "true";
  }

  /** @param {number} digit or 0 for none */
  showDigit(digit) {
    if (digit) this.element.dataset.digit = `${digit}`;
    else delete this.element.dataset.digit;
  }

  /** @param {boolean} isInTable @param {number} wide */
  align(isInTable, wide) {
    this.element.classList.toggle("aligned", isInTable);
    for (const [at, cell] of this.#cells.entries()) cell.classList.toggle("wide", at === wide);
  }

  focus() {
    const target = this.field instanceof HTMLElement ? this.field : this.control;
    if (target instanceof HTMLDivElement) target.tabIndex = -1;
    target.focus({ preventScroll: true });
  }
}

/** @param {PanelCell} cell @returns {HTMLElement} */
function makeCell(cell) {
  if (cell.type === "invite") return makeInvite("room", cell.code);
  if (cell.type === "icon") return make("canvas", { className: "icon", ariaHidden: "true" });
  if (cell.type !== "field") return make("span", { className: cell.type, dir: "auto" });
  const field = make("input", { dir: "auto", autocomplete: "off", spellcheck: false, enterKeyHint: "go" });
  return make("div", { className: "field" }, field, make("button", { className: "small" }, "OK"));
}

/** @param {HTMLElement} shown @param {PanelCell} cell @param {string} label the row's first text
 * @param {Art | undefined} art */
function showCell(shown, cell, label, art) {
  const field = shown.firstChild;
  if (cell.type === "text") {
    setText(shown, cell.text);
    shown.dataset.style = cell.style;
  } else if (cell.type === "bar") {
    const { value, maximum, text } = cell;
    const range = { ariaValueNow: `${Math.min(value, maximum)}`, ariaValueMax: `${maximum}` };
    Object.assign(shown, { role: "meter", ariaLabel: label || text || "Level", ...range });
    setText(shown, text || `${value} / ${maximum}`);
    shown.style.setProperty("--share", `${(100 * value) / maximum}%`);
    shown.style.setProperty("--health", healthTone((100 * value) / maximum));
  } else if (cell.type === "icon" && shown instanceof HTMLCanvasElement && art) {
    const { pixels } = art.ofIcon(cell.figure);
    Object.assign(shown, { width: pixels.width, height: pixels.height });
    shown.getContext("2d")?.putImageData(pixels, 0, 0);
  } else if (cell.type === "field" && field instanceof HTMLInputElement) {
    // Only a new text from the game replaces what the player has typed.
    if (field.defaultValue !== cell.text) [field.defaultValue, field.value] = [cell.text, cell.text];
    Object.assign(field, { placeholder: cell.hint, ariaLabel: label || cell.hint || "Answer" });
    // The protocol counts characters, where `maxLength` would count UTF-16 units.
    field.oninput = () => {
      const letters = [...field.value];
      if (letters.length > cell.max_length) field.value = letters.slice(0, cell.max_length).join("");
    };
  }
}
