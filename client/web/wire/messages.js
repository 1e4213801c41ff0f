// Reads a server's messages and writes a client's. What is read has the protocol's JSON form, but
// runs of bytes stay bytes, and a farewell's code stays a number.

import {
  boolean,
  bytes,
  checked,
  choice,
  fail,
  Reader,
  repeated,
  rest,
  struct,
  tagged,
  typed,
  u8,
  u16,
  u24,
  u32,
  whole,
  within,
  writeInt,
  writeText,
} from "./fields.js";
import { GAME_SECTIONS, line, name, word } from "./game.js";
import { area, bounds, patch, SUBTICKS, tile } from "./grid.js";
import { manifest } from "./manifest.js";
import { record, subLayer } from "./records.js";

/** @import { Field } from "./fields.js" */
/** @import { Tile } from "./grid.js" */

export const VERSION = 2;
/** The input flags that every game has. Directions are as on screen, and `ACTION` is Space. */
export const Flag = { UP: 1, DOWN: 2, LEFT: 4, RIGHT: 8, RUN: 0x10, ACTION: 0x80 };
export const MOVEMENT = Flag.UP | Flag.DOWN | Flag.LEFT | Flag.RIGHT;
/** The code of a farewell, which is also that of the WebSocket's close. */
export const CloseCode = {
  GOING_AWAY: 1001,
  BAD_MESSAGE: 1002,
  TEXT_MESSAGE: 1003,
  POLICY: 1008,
  TOO_BIG: 1009,
  RELOADING: 1012,
  FULL: 1013,
  LAGGING: 4000,
  REPLACED: 4001,
  MOVED: 4002,
  NAME_TAKEN: 4003,
  BAD_RECOVERY_CODE: 4004,
  KICKED: 4005,
  REFUSED: 4006,
  NOT_NOW: 4007,
};
const MAX_MESSAGE_BYTES = 16_384;
// Tags from here up are kept for later releases, and are skipped.
const FIRST_OPTIONAL_TAG = 0x80;

const tickDuration = within(u32, 1000, 2_000_000);
const url = checked(line, (each) => /^wss?:\/\/[!-~]+$/.test(each), "it is no WebSocket URL");
const header = struct({
  update: choice(["same_map", "connected_map", "new_map"]),
  simulation_tick: u32,
  tick_duration_us: tickDuration,
  player: tile,
  sub_layer: subLayer,
});

/** @param {Reader} reader */
function version(reader) {
  const theirs = u16(reader);
  return theirs === VERSION ? theirs : fail(`the server speaks version ${theirs}, this client ${VERSION}`);
}

const closeCode = checked(u16, (code) => Object.values(CloseCode).includes(code), "the value is unknown");
const serverMessage = tagged(
  [
    typed(
      "welcome",
      struct({
        version,
        tick: u32,
        tick_duration_us: tickDuration,
        token: bytes(16),
        resumed: boolean,
        name,
        is_guest: boolean,
      }),
    ),
    typed("refusal", struct({ version: u16, reason: line })),
    typed("map", struct({ continuations: u8, header, body: rest })),
    typed("continuation", struct({ simulation_tick: u32, part: within(u8, 1), body: rest })),
    typed("transfer", struct({ url, ticket: bytes(16) })),
    typed("addresses", struct({ urls: repeated(url, 8) })),
    typed("farewell", struct({ code: closeCode, reason: line })),
    typed("recovery_code", struct({ code: word })),
  ],
  0x81,
);

const heroDuration = within(u16, SUBTICKS, 0xfff);
// In the order of their tags, from 1.
const SECTIONS = {
  manifest,
  place: struct({ name: line, bounds }),
  tiles: repeated(patch, 32),
  sight: repeated(area, 32),
  entities: repeated(record, 32_768),
  stride: struct({
    command: u32,
    tile,
    walk_duration: heroDuration,
    run_duration: heroDuration,
    busy: u16,
    wait: u8,
    is_frozen: boolean,
  }),
  echo: struct({ stamp_us: u32, early_us: u32 }),
  hero: struct({ target_id: u32, prompt: name, unavailable: u24, is_watching: boolean }),
  notice: line,
  ...GAME_SECTIONS,
  edges: repeated(struct({ tile, mask: within(u8, 1) }), 65_536),
};
/** @type {[string, Field<unknown>][]} */
const SECTIONS_BY_TAG = Object.entries(SECTIONS);

/** @typedef {typeof SECTIONS} Sections */
/** @typedef {ReturnType<Sections["stride"]>} Stride */
/** A whole MAP. @typedef {{type: "map", header: ReturnType<typeof header>}
 *   & {[K in keyof Sections]?: ReturnType<Sections[K]>}} Snapshot */
/** @typedef {ReturnType<typeof readMessage>} Message */
/** @typedef {Extract<Message, {type: "map" | "continuation"}>} Part */

/** A MAP's sections stay bytes until all its parts have come. @param {Uint8Array} data */
export function readMessage(data) {
  if (data.length > MAX_MESSAGE_BYTES) fail("it is too long", "message");
  const reader = new Reader(data);
  const message = serverMessage(reader);
  return reader.left ? fail("bytes are left over", "message") : message;
}

/** Holds the parts of a MAP. Nothing of it is read before the last is here. */
export class Staging {
  /** @type {Extract<Part, {type: "map"}> | null} */
  #start = null;
  /** @type {Uint8Array[]} */
  #bodies = [];

  get isWaiting() {
    return this.#start !== null;
  }

  /** The whole MAP, if this part completes it. @param {Part} part @returns {Snapshot | null} */
  add(part) {
    if (part.type === "map") {
      if (this.#start) fail("a continuation was due", "map");
      [this.#start, this.#bodies] = [part, []];
    } else if (!this.#start) {
      return fail("no MAP is waiting for one", "continuation");
    } else if (part.simulation_tick !== this.#start.header.simulation_tick) {
      fail("it differs from its MAP's", "continuation.simulation_tick");
    } else if (part.part !== this.#bodies.length) {
      fail("it is out of turn", "continuation.part");
    }
    const start = this.#start;
    if (this.#bodies.push(part.body) <= start.continuations) return null;
    this.#start = null;
    return { type: "map", header: start.header, ...readSections(joined(this.#bodies)) };
  }
}

/** @param {Uint8Array[]} parts */
function joined(parts) {
  const all = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let at = 0;
  for (const part of parts) {
    all.set(part, at);
    at += part.length;
  }
  return all;
}

/** @param {Uint8Array} body */
function readSections(body) {
  const reader = new Reader(body);
  /** @type {Record<string, unknown>} */
  const sections = {};
  for (let before = -1; reader.left; ) {
    const tag = u8(reader);
    const content = reader.field("sections.content", () => reader.take(u24(reader)));
    const [name, read] = SECTIONS_BY_TAG[tag - 1] ?? [];
    if (tag <= before) fail("tags are not in ascending order", "sections.tag");
    if (read) sections[name] = new Reader(content).field(name, whole(read));
    else if (tag < FIRST_OPTIONAL_TAG) fail("it is unknown", "sections.tag");
    before = tag;
  }
  return sections;
}

/** @typedef {{type: "walk_to", tile: Tile}
 *   | {type: "target", entity_id: number, generation: number, tile: Tile}} Click */
/** `render_time` is in subticks. @typedef {{number: number, held: number, pressed: number,
 *   released: number, click?: Click, render_time?: number}} Command */
/** @typedef {{type: "login", name: string, token?: Uint8Array, key?: Uint8Array, credential?: string,
 *     recovery_code?: string, room?: string}
 *   | {type: "report", seen_tick: number, stamp_us: number, is_predicted: boolean, command?: Command}
 *   | {type: "say", text: string}
 *   | {type: "pick", key: number, text?: string}
 *   | {type: "ask_recovery_code"}} ClientMessage */

/** Whether a command has nothing to tell the server. @param {Command} command */
export const isIdle = ({ held, pressed, released, click }) => !(click || held | pressed | released);

/** @param {ClientMessage} message */
export const writeMessage = (message) => Uint8Array.from(fieldsOf(message).flat());

/** @param {ClientMessage} message @returns {(number | number[])[]} */
function fieldsOf(message) {
  switch (message.type) {
    case "login": {
      const { name, token, key, credential = "", recovery_code = "", room = "" } = message;
      const secrets = [counted(token), counted(key), writeText(credential, 2048)];
      return [
        1,
        writeInt(VERSION, 2),
        writeText(name, 48),
        ...secrets,
        writeText(recovery_code, 48),
        writeText(room, 24),
      ];
    }
    case "report": {
      const { seen_tick, stamp_us, is_predicted, command } = message;
      return [2, writeInt(seen_tick, 4), writeInt(stamp_us, 4), +is_predicted, ...commandFields(command)];
    }
    case "say":
      return [3, writeText(message.text, 255)];
    case "pick":
      return [4, writeInt(message.key, 4), writeText(message.text ?? "", 255)];
    case "ask_recovery_code":
      return [5];
  }
}

/** @param {Uint8Array} some */
const counted = (some = new Uint8Array()) => [some.length, ...some];

/** @param {Command | undefined} command */
function commandFields(command) {
  if (!command) return [0];
  const { number, held, pressed, released, render_time = 0, click } = command;
  const masks = [held, pressed, released].map((mask) => writeInt(mask, 3));
  const fields = [1, writeInt(number, 4), ...masks, writeInt(render_time, 4)];
  if (!click) return [...fields, 0];
  const where = [writeInt(click.tile[0], 2), writeInt(click.tile[1], 2), writeInt(click.tile[2], 1)];
  if (click.type === "walk_to") return [...fields, 1, ...where];
  return [...fields, 2, writeInt(click.entity_id, 4), writeInt(click.generation, 2), ...where];
}
