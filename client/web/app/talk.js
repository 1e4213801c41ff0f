// Chat, dialogue and the list of players.

import { DISMISS, Feature } from "../wire/extensions.js";
import { element, limitBytes, make, onChange } from "./dom.js";

/** @import { Game } from "../game.js" */
/** @import { Held } from "../replica/replica.js" */
/** @import { Snapshot } from "../wire/messages.js" */

const LINES_KEPT = 100;

export class Talk {
  dialogue = element("dialogue");
  #chat = element("chat");
  #log = element("log");
  #line = element("line", HTMLInputElement);
  #number = 0;
  #game;

  /** @param {Game} game */
  constructor(game) {
    this.#game = game;
    element("say").onsubmit = (event) => {
      event.preventDefault();
      const text = this.#line.value.trim();
      if (text && !game.connection?.replica.held.game) return; // it stays until the connection is back
      if (text) game.connection?.send({ type: "say", text });
      this.#line.value = "";
      element("world").focus();
    };
    limitBytes(this.#line, 255);
    this.#line.onblur = () => this.#setTyping(false);
    element("open-chat").onclick = () => this.openChat();
    element("dismiss").onclick = () => this.answer(DISMISS);
  }

  openChat() {
    if (element("open-chat").hidden) return;
    this.#setTyping(true);
    this.#line.focus();
  }

  /** Answers the open dialogue, if it has such a choice. @param {number} choice */
  answer(choice) {
    if (!this.#number || (choice !== DISMISS && choice >= element("choices").childElementCount)) return;
    this.#game.connection?.send({ type: "choose", dialogue: this.#number, choice });
  }

  /** Chat and players show as they come. @param {Snapshot} snapshot */
  take({ chat = [], players, game }) {
    if (game) element("open-chat").hidden = !(game.features & Feature.CHAT);
    for (const { sender, text } of chat) {
      const said = make("bdi", {}, text);
      this.#log.append(
        sender
          ? make("p", {}, make("bdi", { className: "sender" }, sender), ": ", said)
          : make("p", { className: "aside" }, said),
      );
      if (this.#log.childElementCount > LINES_KEPT) this.#log.firstChild?.remove();
    }
    if (chat.length) this.#log.scrollTop = this.#log.scrollHeight;
    if (!players) return;
    const unlisted = players.total - players.players.length;
    element("player-count").textContent = players.total === 1 ? "1 player" : `${players.total} players`;
    element("player-list").replaceChildren(
      ...players.players.map(({ name, is_guest }) =>
        make("li", {}, make("bdi", {}, name), is_guest ? make("small", {}, " guest") : ""),
      ),
      unlisted > 0 ? make("li", {}, make("small", {}, `and ${unlisted} more`)) : "",
    );
  }

  showDialogue = onChange(
    /** @param {Held["dialogue"]} dialogue */
    (dialogue) => {
      const [hadFocus, wasNumber] = [this.dialogue.contains(document.activeElement), this.#number];
      this.#number = dialogue?.number ?? 0;
      this.dialogue.hidden = !this.#number;
      if (!dialogue?.number) return hadFocus && element("world").focus();
      element("speaker").textContent = dialogue.speaker;
      element("speech").textContent = dialogue.text;
      const buttons = (dialogue.choices.length ? dialogue.choices : ["Continue"]).map((choice, at) =>
        make("button", { onclick: () => this.answer(at) }, make("kbd", {}, `${at + 1}`), make("bdi", {}, choice)),
      );
      element("choices").replaceChildren(...buttons);
      if (hadFocus || (wasNumber !== this.#number && document.activeElement !== this.#line)) buttons[0].focus();
    },
  );

  /** @param {boolean} isTyping */
  #setTyping(isTyping) {
    this.#chat.classList.toggle("typing", isTyping);
    this.#log.scrollTop = this.#log.scrollHeight;
  }
}
