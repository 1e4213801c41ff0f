// Finds and makes the page's elements. Text goes in as text nodes, never as markup.

/** @template {HTMLElement} [T=HTMLElement] @param {string} id @param {new () => T} [type] */
export function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof (type ?? HTMLElement))) throw new Error(`the page has no ${id}`);
  return /** @type {T} */ (found);
}

/** @template {keyof HTMLElementTagNameMap} K @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[K]} */
export function make(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/** Wraps a function so that it runs only when an argument differs from the last call's.
 * @template {unknown[]} A @param {(...values: A) => void} show @returns {(...values: A) => void} */
export function onChange(show) {
  /** @type {A | null} */
  let last = null;
  return (...values) => {
    if (last?.every((value, at) => value === values[at])) return;
    last = values;
    show(...values);
  };
}

/** Leaves equal text alone, which keeps a selection and spares a screen reader a repeat.
 * @param {Node} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Gives a parent these children, and moves as few as it can, since a move drops the focus.
 * @param {Element} parent @param {Element[]} children */
export function setChildren(parent, children) {
  const [kept, focused] = [new Set(children), document.activeElement];
  for (const child of [...parent.children]) if (!kept.has(child)) child.remove();
  children.forEach((child, at) => {
    if (parent.children[at] !== child) parent.insertBefore(child, parent.children[at] ?? null);
  });
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

/** Moves the focus among the controls in a container. @param {Element} container @param {number} by */
export function moveFocus(container, by) {
  const all = [...container.querySelectorAll("button, input, summary")].filter(
    /** @returns {each is HTMLElement} */ (each) => each instanceof HTMLElement && each.checkVisibility(),
  );
  const at = all.findIndex((each) => each.matches(":focus"));
  all.at(at < 0 ? 0 : (at + by) % all.length)?.focus();
}

/** @param {string} text */
export const byteLength = (text) => new TextEncoder().encode(text).length;

/** Whether the page came from the computer that shows it. */
export const isOnLoopback = () => ["127.0.0.1", "localhost", "[::1]"].includes(location.hostname);

/** A code in large letters, over a link that carries it and a button that copies the link.
 * @param {"room" | "recover"} kind @param {string} code */
export function makeInvite(kind, code) {
  const value = new URL(`.#${kind}=${encodeURIComponent(code)}`, location.href).href;
  const link = make("input", { value, readOnly: true, ariaLabel: "Link", onclick: () => link.select() });
  const copy = make("button", { type: "button", className: "small" }, "Copy link");
  copy.onclick = () => {
    const focused = document.activeElement;
    link.select();
    // The clipboard API is missing on plain http and in most frames. This works in both.
    if (!document.execCommand("copy")) return setText(copy, "Copy by hand");
    setText(copy, "Copied");
    if (focused instanceof HTMLElement) focused.focus();
  };
  const line = make("div", { className: "link" }, link, copy);
  const warning = isOnLoopback() ? make("small", {}, "This link works only on this computer.") : "";
  return make("div", { className: "invite" }, make("b", {}, code), line, warning);
}

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789- ";

/** Types with a gamepad: up and down change the last letter, right adds one, and left removes one.
 * @param {HTMLInputElement} field @param {string} direction */
export function spell(field, direction) {
  const letters = [...field.value];
  const last = direction === "right" ? undefined : letters.pop();
  const next = last ? LETTERS.indexOf(last.toUpperCase()) + (direction === "up" ? -1 : 1) : 0;
  field.value = letters.join("") + (direction === "left" ? "" : LETTERS.at(next % LETTERS.length));
  field.dispatchEvent(new Event("input"));
}
