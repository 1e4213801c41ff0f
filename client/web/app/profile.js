// What the browser keeps for a player: a name, a key and settings for each server's address, and for
// this tab alone the token that resumes its hero.

import { fromHex, toHex } from "../wire/fields.js";

const KEY_BYTES = 32;
// The origin is the browser's to keep apart. Several games may share one, under different paths.
const PREFIX = `tileglide.1 ${new URL(".", location.href).pathname} `;

/** A place to keep text. Where the browser forbids storage, it lasts as long as the page. */
class TextStorage {
  /** @type {Map<string, string>} */
  #copies = new Map();

  /** @param {"localStorage" | "sessionStorage"} storage */
  constructor(storage) {
    this.storage = storage;
  }

  /** @param {string} name */
  get(name) {
    try {
      return this.#copies.get(name) ?? window[this.storage].getItem(PREFIX + name) ?? "";
    } catch {
      return "";
    }
  }

  /** @param {string} name @param {string} value */
  set(name, value) {
    this.#copies.set(name, value);
    try {
      window[this.storage].setItem(PREFIX + name, value);
    } catch {
      // The copy serves.
    }
  }
}

export class Profile {
  settings = new TextStorage("localStorage");
  #tab = new TextStorage("sessionStorage");

  /** Takes `#name=` and `#credential=` from the address, for this tab alone, and then out of it. */
  constructor() {
    const given = new URLSearchParams(location.hash.slice(1));
    if (given.has("name")) this.#rename(given.get("name") ?? "");
    this.#tab.set("credential", given.get("credential") ?? this.credential);
    if (location.hash) history.replaceState(null, "", location.pathname + location.search);
  }

  get name() {
    return this.#tab.get("name") || this.settings.get("name");
  }

  set name(name) {
    const isNew = name !== this.name;
    this.#rename(name);
    if (isNew) this.settings.set("name", name);
  }

  /** @param {string} name */
  #rename(name) {
    // A token would resume the hero of the old name.
    if (name !== this.name) this.token = new Uint8Array();
    this.#tab.set("name", name);
  }

  get credential() {
    return this.#tab.get("credential");
  }

  /** @type {Uint8Array} */
  get token() {
    return fromHex(this.#tab.get("token"));
  }

  set token(token) {
    this.#tab.set("token", toHex(token));
  }

  /** It is made on first use. */
  get key() {
    if (fromHex(this.settings.get("key")).length !== KEY_BYTES) {
      this.settings.set("key", toHex(crypto.getRandomValues(new Uint8Array(KEY_BYTES))));
    }
    return fromHex(this.settings.get("key"));
  }
}
