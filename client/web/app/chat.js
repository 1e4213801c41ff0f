// The chat log, and the field that a player types into.

import { byteLength, element, make, setText } from "./dom.js";

const LINES_KEPT = 100;
const SHOWN_MS = 12_000;
// The protocol's limit for a line, and the length from which the field counts down to it.
const [MOST_BYTES, COUNTED_FROM_BYTES] = [255, 200];
// The server's rate: a burst, and then one line in each interval. The interval here is a little
// longer than the server's, so that lines which the network bunches together still pass.
const [BURST, INTERVAL_MS] = [5, 1100];

export class Chat {
  line = element("line", HTMLInputElement);
  #section = element("chat");
  #log = element("log");
  /** When the player will have a whole burst again. */
  #restedMs = 0;

  /** @param {(text: string) => boolean} say returns whether there is a connection
   * @param {() => void} giveKeysBack */
  constructor(say, giveKeysBack) {
    this.giveKeysBack = giveKeysBack;
    element("say").onsubmit = (event) => {
      event.preventDefault();
      const refusal = this.#send(this.line.value.trim(), say);
      setText(element("limit"), refusal);
      if (refusal) return;
      this.line.value = "";
      this.close();
    };
    this.line.oninput = () => setText(element("limit"), roomLeft(this.line.value.trim()));
    this.#section.addEventListener("focusout", ({ relatedTarget }) => {
      if (!(relatedTarget instanceof Node && this.#section.contains(relatedTarget))) this.#setTyping(false);
    });
    element("open-chat").onclick = () => (this.isTyping ? this.close() : this.open());
    element("close-chat").onclick = () => this.close();
  }

  get isTyping() {
    return this.#section.classList.contains("typing");
  }

  open() {
    if (element("open-chat").hidden) return;
    this.#setTyping(true);
    this.line.focus();
  }

  close() {
    this.#setTyping(false);
    this.giveKeysBack();
  }

  /** @param {{sender: string, text: string}[]} lines the game's own have no sender */
  add(lines) {
    for (const { sender, text } of lines) {
      const said = make("bdi", {}, text);
      const entry = sender
        ? make("p", {}, make("bdi", { className: "sender" }, sender), ": ", said)
        : make("p", { className: "aside" }, said);
      this.#log.append(entry);
      setTimeout(() => entry.classList.add("old"), SHOWN_MS);
      if (this.#log.childElementCount > LINES_KEPT) this.#log.firstChild?.remove();
    }
    this.#log.scrollTop = this.#log.scrollHeight;
  }

  /** Returns why the line was not sent, or nothing if it was.
   * @param {string} text @param {(text: string) => boolean} say */
  #send(text, say) {
    if (!text) return "";
    if (byteLength(text) > MOST_BYTES) return roomLeft(text);
    const startMs = Math.max(this.#restedMs, performance.now());
    if (startMs - performance.now() > (BURST - 1) * INTERVAL_MS) return "Not sent: too fast. Try again in a second.";
    if (!say(text)) return "Not sent: there is no connection. Try again when it is back.";
    this.#restedMs = startMs + INTERVAL_MS;
    return "";
  }

  /** @param {boolean} isTyping */
  #setTyping(isTyping) {
    this.#section.classList.toggle("typing", isTyping);
    this.#log.scrollTop = this.#log.scrollHeight;
  }
}

/** @param {string} text */
function roomLeft(text) {
  const bytes = byteLength(text);
  if (bytes <= MOST_BYTES) return bytes < COUNTED_FROM_BYTES ? "" : `${MOST_BYTES - bytes} left`;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(MOST_BYTES));
  return `Too long to send. Remove ${[...text.slice(read)].length} characters.`;
}
