// “Continue on another device”: shows a hero's recovery code, and tells players of it before they need it.

import { element, makeInvite, setText } from "./dom.js";

/** @import { Game } from "../game.js" */
/** @import { Message } from "../wire/messages.js" */
/** @import { Profile } from "./profile.js" */

const PATIENCE_MS = 10_000;
const Advice = {
  CODE: "Open this link on the other device, or enter the code on its first screen. Keep a copy, since a browser can forget a site. Anybody who has the code can play your hero.",
  GUEST: "You are playing as a guest, so there is no saved hero to continue.",
  NOT_NOW: "No code can be made just now. Your hero is safe; try again in a moment.",
  REMINDER: "To keep your hero safe, choose “Continue on another device” in the menu.",
  NO_STORAGE: "This browser does not let the game remember you, so you are a guest and nothing is saved.",
};

export class Recovery {
  #dialog = element("recovery", HTMLDialogElement);
  #timer = 0;
  /** The heroes whose player has been reminded since the page loaded. @type {Set<string>} */
  #reminded = new Set();

  /** @param {Game} game @param {Profile} profile */
  constructor(game, profile) {
    this.game = game;
    this.profile = profile;
    element("open-recovery").onclick = () => this.#open();
  }

  /** Call it when play begins. Returns what the player should be told, if anything. */
  remind() {
    const { profile } = this;
    const isGuest = this.game.connection?.welcome?.is_guest ?? true;
    const needsCode = !isGuest && !profile.credential && !profile.hasCode;
    document.body.classList.toggle("needs-code", needsCode);
    if (this.#reminded.has(profile.name)) return "";
    this.#reminded.add(profile.name);
    if (profile.canRemember) return needsCode ? Advice.REMINDER : "";
    // This page's key ends with it, so the code is the only way back.
    if (needsCode) this.#open();
    return isGuest ? Advice.NO_STORAGE : "";
  }

  /** @param {Message} message */
  take(message) {
    if (message.type !== "recovery_code") return;
    this.#show(message.code ? Advice.CODE : Advice.NOT_NOW, message.code);
    if (!message.code) return;
    this.profile.noteCode();
    document.body.classList.remove("needs-code");
  }

  #open() {
    const { connection } = this.game;
    this.#dialog.showModal();
    if (!connection?.welcome || connection.welcome.is_guest) {
      return this.#show(connection?.welcome ? Advice.GUEST : Advice.NOT_NOW);
    }
    this.#show("Asking the server for a code…");
    connection.send({ type: "ask_recovery_code" });
    this.#timer = setTimeout(() => this.#show(Advice.NOT_NOW), PATIENCE_MS);
  }

  /** @param {string} advice */
  #show(advice, code = "") {
    clearTimeout(this.#timer);
    setText(element("recovery-advice"), advice);
    element("recovery-code").replaceChildren(code && makeInvite("recover", code));
  }
}
