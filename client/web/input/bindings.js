// Which key stands for which control. Keys go by position, so they keep their shape on any layout.

import { Flag } from "../wire/messages.js";

/** @import { GameInfo } from "../wire/game.js" */

/** `code` is a `KeyboardEvent.code`. `spare` always works too, unless it is another's `code`.
 * @typedef {{name: string, label: string, flag: number, code: string, spare?: string}} Control */

/** @type {Control[]} */
const STANDARD = [
  { name: "up", label: "Up", flag: Flag.UP, code: "KeyW", spare: "ArrowUp" },
  { name: "left", label: "Left", flag: Flag.LEFT, code: "KeyA", spare: "ArrowLeft" },
  { name: "down", label: "Down", flag: Flag.DOWN, code: "KeyS", spare: "ArrowDown" },
  { name: "right", label: "Right", flag: Flag.RIGHT, code: "KeyD", spare: "ArrowRight" },
  { name: "run", label: "Run", flag: Flag.RUN, code: "ShiftLeft", spare: "ShiftRight" },
];
/** Space. It also uses whatever the hero stands beside, so it exists even if the game does not list it. */
export const MAIN_ACTION = 1 << 7;
const UNLISTED = { name: "action", label: "", flag: MAIN_ACTION, code: "Space" };

export class Bindings {
  /** A game's actions, the main one first. @type {Control[]} */
  actions = [];
  /** The characters on the player's own keys, as far as they are known. @type {Map<string, string>} */
  legends = new Map();
  #settings;

  /** @param {{get(name: string): string, set(name: string, value: string): void}} settings */
  constructor(settings) {
    this.#settings = settings;
    this.offer(undefined);
  }

  /** @returns {Control[]} */
  get controls() {
    return [...STANDARD, ...this.actions].map((each) => ({
      ...each,
      code: this.#settings.get(`key ${each.name}`) || each.code,
    }));
  }

  /** @param {GameInfo | undefined} game */
  offer(game) {
    const listed = (game?.actions ?? []).map(({ bit, name, label, key }) => ({
      name,
      label: label || name,
      flag: 1 << bit,
      code: codeOf(key),
    }));
    const isSpaceFree = listed.every((each) => each.code !== UNLISTED.code);
    const main = listed.find((each) => each.flag === MAIN_ACTION) ?? { ...UNLISTED, code: isSpaceFree ? "Space" : "" };
    this.actions = [main, ...listed.filter((each) => each !== main)];
  }

  /** @param {string} code */
  flagOf(code) {
    const { controls } = this;
    return (controls.find((each) => each.code === code) ?? controls.find((each) => each.spare === code))?.flag ?? 0;
  }

  /** Gives a control a key. If another control had that key, the two swap keys.
   * @param {Control} control @param {string} code */
  bind(control, code) {
    const rival = this.controls.find((each) => each.code === code);
    if (rival) this.#settings.set(`key ${rival.name}`, control.code || "none");
    this.#settings.set(`key ${control.name}`, code);
  }

  reset() {
    for (const { name } of this.controls) this.#settings.set(`key ${name}`, "");
  }

  /** What is written on a key. @param {string} code */
  legendOf(code) {
    return this.legends.get(code)?.toUpperCase() ?? (code.replace(/^(Key|Digit)|(?<=Shift)Left$/, "") || "none");
  }
}

/** @param {string} key as the protocol names it */
function codeOf(key) {
  if (/^[a-z]$/.test(key)) return `Key${key.toUpperCase()}`;
  return /^[0-9]$/.test(key) ? `Digit${key}` : key === "space" ? "Space" : "";
}
