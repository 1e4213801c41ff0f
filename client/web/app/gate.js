// The first screen. It asks for a name or a recovery code, and says why the game is not being played.

import { CloseCode } from "../wire/messages.js";
import { element, setText } from "./dom.js";

/** @import { Profile } from "./profile.js" */
/** @import { Decision } from "./reconnect.js" */

const MOST_NAME_BYTES = 48;
const NO_STORAGE =
  "This browser does not let the game remember you. Play makes you a guest: nothing is saved, and the name stays free.";
/** What the player can do next, where the server's own reason does not say. @type {Record<number, string>} */
const ADVICE = {
  [CloseCode.BAD_RECOVERY_CODE]: "Check the code, or get a new one from the menu on your other device.",
  [CloseCode.REPLACED]: "Play brings the hero back here, and disconnects the other tab or device.",
};

export class Gate {
  #screen = element("gate");
  #name = element("name", HTMLInputElement);
  #code = element("code", HTMLInputElement);
  #progress = element("progress", HTMLProgressElement);
  #canRemember = true;

  /** @param {Profile} profile @param {() => void} join */
  constructor(profile, join) {
    const name = this.#name;
    name.value = profile.name;
    this.#code.value = profile.recoveryCode;
    for (const field of [name, this.#code]) {
      field.oninput = () => {
        const { read } = new TextEncoder().encodeInto(field.value, new Uint8Array(MOST_NAME_BYTES));
        if (read < field.value.length) field.value = field.value.slice(0, read);
      };
    }
    element("claim").hidden = this.#canRemember = profile.canRemember;
    if (!profile.canRemember) setText(element("keeping"), NO_STORAGE);
    element("join").onsubmit = (event) => {
      event.preventDefault();
      profile.chooseName(name.value.trim(), event.submitter === element("claim"));
      join();
    };
    element("recover").onsubmit = (event) => {
      event.preventDefault();
      profile.chooseCode(this.#code.value);
      join();
    };
  }

  get isOpen() {
    return !this.#screen.hidden;
  }

  /** Shows a message with a progress bar. @param {string} message @param {number} [share] how much is done */
  wait(message, share) {
    this.#open(message, true);
    if (share === undefined) this.#progress.removeAttribute("value");
    else this.#progress.value = share;
  }

  /** Says why the page has to try again, and offers to stop. @param {string} message */
  retry(message) {
    this.#open(message, true, true);
  }

  /** Shows a message with the forms, and puts the focus on what should be changed. @param {Decision} decision */
  ask({ code, sentence }) {
    this.#open([sentence, ADVICE[code ?? 0] ?? ""].join(" ").trim(), false);
    const isCodeWrong = code === CloseCode.BAD_RECOVERY_CODE;
    element("returning", HTMLDetailsElement).open = isCodeWrong || code === CloseCode.NAME_TAKEN;
    if (this.#canRemember) element("keeping").hidden = sentence !== "";
    const field = isCodeWrong ? this.#code : this.#name;
    if (field.value && code !== CloseCode.NAME_TAKEN && !isCodeWrong) return element("play").focus();
    field.focus();
    field.select();
  }

  /** @param {string} name the hero's, for the next time that the forms show */
  close(name) {
    [this.#name.value, this.#code.value] = [name, ""];
    this.#screen.hidden = true;
    element("game").inert = false;
  }

  /** @param {string} message @param {boolean} isWaiting */
  #open(message, isWaiting, canStop = false) {
    setText(element("message"), message);
    this.#screen.hidden = false;
    element("game").inert = true;
    element("forms").hidden = isWaiting;
    this.#progress.hidden = !isWaiting;
    element("cancel").hidden = !canStop;
  }
}
