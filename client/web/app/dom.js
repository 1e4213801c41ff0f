// The page's elements. Text goes in as text nodes, never as markup.

/** @template {HTMLElement} [T=HTMLElement] @param {string} id @param {new () => T} [type] */
export function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof (type ?? HTMLElement))) throw new Error(`the page has no ${id}`);
  return /** @type {T} */ (found);
}

/** @template {keyof HTMLElementTagNameMap} K @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties @param {(Node | string)[]} children */
export function make(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Calls back only when one of the values is not the one from the last time.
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

/** Moves the focus among the controls in a container. @param {Element} container @param {number} by */
export function moveFocus(container, by) {
  const all = [...container.querySelectorAll("button, input, summary")].filter(
    /** @returns {each is HTMLElement} */ (each) => each instanceof HTMLElement && each.checkVisibility(),
  );
  const at = all.findIndex((each) => each.matches(":focus"));
  all.at(at < 0 ? 0 : (at + by) % all.length)?.focus();
}

/** Lets a field take no more than the wire will carry. @param {HTMLInputElement} field @param {number} most */
export function limitBytes(field, most) {
  field.oninput = () => {
    const { read } = new TextEncoder().encodeInto(field.value, new Uint8Array(most));
    if (read < field.value.length) field.value = field.value.slice(0, read);
  };
}
