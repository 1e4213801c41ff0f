// What the browser keeps for a player: a name, a key and settings for each server's address, and for
// this tab alone the token that resumes its hero.

import { fromHex, toHex } from "../wire/fields.js";
import { isOnLoopback } from "./dom.js";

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

  isLasting() {
    try {
      window[this.storage].setItem(`${PREFIX}probe`, "0".repeat(2 * KEY_BYTES));
      window[this.storage].removeItem(`${PREFIX}probe`);
      return true;
    } catch {
      return this.get("key") !== ""; // storage that is merely full still has its key
    }
  }
}

export class Profile {
  settings = new TextStorage("localStorage");
  /** Whether what is stored outlasts the page. */
  canRemember = this.settings.isLasting();
  /** Sent with each login until one succeeds. */
  recoveryCode = "";
  #isRecovering = false;
  #room;
  #tab = new TextStorage("sessionStorage");
  /** A name that was typed, and that the server has yet to accept. */
  #typedName = "";
  /** Whether the player wants a saved hero even though the browser will forget its key. */
  #claims = false;

  /** Takes what the address has after its `#`, for this tab alone, and then takes it out of the address. */
  constructor() {
    const link = new URLSearchParams(location.hash.slice(1));
    // A credential is often base64, where a plus is no space.
    const credential = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("credential");
    const name = link.get("name");
    if (name !== null && name !== this.name) this.forgetToken();
    for (const [setting, value] of Object.entries({ name, credential, predict: link.get("predict") })) {
      if (value !== null) this.#tab.set(setting, value);
    }
    if (link.has("recover")) this.chooseCode(link.get("recover") ?? "");
    this.#room = link.get("room")?.trim() ?? "";
    // `play --browser` hands over the window's key. Anywhere else, a link could plant a key that its sender knows.
    const key = link.get("key") ?? "";
    if (isOnLoopback() && !this.settings.get("key")) this.settings.set("key", key);
    if (location.hash) history.replaceState(null, "", location.pathname + location.search);
  }

  get name() {
    return this.#typedName || this.#tab.get("name") || this.settings.get("name");
  }

  get credential() {
    return this.#tab.get("credential");
  }

  /** Whether the player has been shown this hero's recovery code, or has used it. */
  get hasCode() {
    return this.settings.get(`code seen ${this.name}`) !== "";
  }

  /** The player's choice, or nothing for the game's default. @type {boolean | undefined} */
  get predicts() {
    const choice = this.#tab.get("predict") || this.settings.get("predict");
    return choice ? choice !== "0" : undefined;
  }

  set predicts(isOn) {
    this.#tab.set("predict", "");
    this.settings.set("predict", isOn ? "1" : "0");
  }

  /** It is made on first use. */
  get key() {
    if (fromHex(this.settings.get("key")).length !== KEY_BYTES) {
      this.settings.set("key", toHex(crypto.getRandomValues(new Uint8Array(KEY_BYTES))));
    }
    return fromHex(this.settings.get("key"));
  }

  /** The name is remembered only once the server has accepted it. @param {string} name @param {boolean} claims */
  chooseName(name, claims) {
    // A token would resume the hero of the old name.
    if (name !== this.name || claims) this.forgetToken();
    this.#claims = claims || (this.#claims && name === this.#tab.get("name") && !this.#isRecovering);
    [this.#typedName, this.recoveryCode, this.#isRecovering] = [name, "", false];
  }

  /** @param {string} code */
  chooseCode(code) {
    this.forgetToken();
    [this.recoveryCode, this.#isRecovering, this.#claims] = [code.trim(), true, true];
  }

  /** @returns {Parameters<import("../game.js").Game["connect"]>[0]} */
  login() {
    const { name, credential, recoveryCode } = this;
    // A key that is about to be forgotten would lock its name for good.
    const key = this.canRemember || this.#claims ? this.key : undefined;
    const token = fromHex(this.#tab.get("token"));
    return { type: "login", name, token, key, credential, recovery_code: recoveryCode, room: this.#room };
  }

  /** @param {{token: Uint8Array, name: string}} welcome */
  welcomed({ token, name }) {
    const accepted = this.#isRecovering ? name : this.#typedName;
    if (accepted && accepted !== this.#tab.get("name")) this.settings.set("name", accepted);
    this.#tab.set("name", accepted || this.name);
    this.#typedName = "";
    if (this.#isRecovering) this.noteCode();
    this.#isRecovering = false;
    this.keepToken(token);
  }

  noteCode() {
    this.settings.set(`code seen ${this.name}`, "1");
  }

  /** A token or a ticket means that the server has acted on the code and the room. @param {Uint8Array} token */
  keepToken(token) {
    [this.recoveryCode, this.#room] = ["", ""];
    this.#tab.set("token", toHex(token));
  }

  forgetToken() {
    this.#tab.set("token", "");
  }
}
