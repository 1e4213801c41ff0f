// Reads a server's messages and writes a client's. What is read has the protocol's JSON form, but
// for runs of bytes, which stay bytes.

import { OPTIONAL_SECTIONS } from "./extensions.js";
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
  text,
  u8,
  u16,
  u24,
  u32,
  whole,
  within,
  writeInt,
  writeText,
} from "./fields.js";
import { area, bounds, patch, SUBTICKS, tile } from "./grid.js";
import { manifest } from "./manifest.js";
import { record, subLayer, typed } from "./records.js";

/** @import { Field } from "./fields.js" */
/** @import { Tile } from "./grid.js" */

export const VERSION = 1;
/** The WebSocket subprotocol with which a server says that it takes a login. */
export const LOGIN_SUBPROTOCOL = "tileglide-login";
/** The input flags that every game has. Directions are as on screen. */
export const Flag = { UP: 1, DOWN: 2, LEFT: 4, RIGHT: 8, RUN: 0x10 };
export const MOVEMENT = Flag.UP | Flag.DOWN | Flag.LEFT | Flag.RIGHT;
const MAX_MESSAGE_BYTES = 16_384;
const FIRST_OPTIONAL_TAG = 0x80;

const tickDuration = within(u32, 1000, 2_000_000);
const url = checked(text(255), (each) => /^wss?:\/\/[!-~]+$/.test(each), "it is no WebSocket URL");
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

// In the order of their tags, from 0x81.
const MESSAGES = [
  typed("welcome", struct({ version, tick: u32, tick_duration_us: tickDuration, token: bytes(16), resumed: boolean })),
  typed("refusal", struct({ version: u16, reason: text(255) })),
  typed("map", struct({ continuations: u8, header, body: rest })),
  typed("continuation", struct({ simulation_tick: u32, part: within(u8, 1), body: rest })),
  typed("transfer", struct({ url, ticket: bytes(16) })),
  typed("addresses", struct({ urls: repeated(url, 8) })),
];

const heroDuration = within(u16, SUBTICKS, 0xfff);
// In the order of their tags, from 1.
const SECTIONS = {
  manifest,
  place: struct({ name: text(255), bounds }),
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
  }),
  echo: struct({ stamp_us: u32, early_us: u32 }),
  hero: struct({ arrows: u16, target_id: u32 }),
  notice: text(255),
};

/** @type {[string, Field<unknown>][]} */
const SECTIONS_BY_TAG = [];
Object.entries(SECTIONS).forEach((section, at) => {
  SECTIONS_BY_TAG[1 + at] = section;
});
Object.entries(OPTIONAL_SECTIONS).forEach((section, at) => {
  SECTIONS_BY_TAG[FIRST_OPTIONAL_TAG + at] = section;
});

/** @typedef {typeof SECTIONS & typeof OPTIONAL_SECTIONS} Sections */
/** A whole MAP. @typedef {{type: "map", header: ReturnType<typeof header>}
 *   & {[K in keyof Sections]?: ReturnType<Sections[K]>}} Snapshot */
/** @typedef {ReturnType<typeof readMessage>} Message */
/** @typedef {Extract<Message, {type: "map" | "continuation"}>} Part */

/** A MAP's sections stay bytes until all its parts have come. @param {Uint8Array} data */
export function readMessage(data) {
  if (data.length > MAX_MESSAGE_BYTES) fail("it is too long", "message");
  const reader = new Reader(data);
  const read = MESSAGES[reader.field("tag", u8) - 0x81] ?? fail("it is unknown", "tag");
  const message = read(reader);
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
    const [name, read] = SECTIONS_BY_TAG[tag] ?? [];
    if (tag <= before) fail("tags are not in ascending order", "sections.tag");
    if (read) sections[name] = new Reader(content).field(name, whole(read));
    else if (tag < FIRST_OPTIONAL_TAG) fail("it is unknown", "sections.tag");
    before = tag;
  }
  return sections;
}

/** @typedef {{type: "walk_to", tile: Tile}
 *   | {type: "target", entity_id: number, generation: number, tile: Tile}} Click */
/** @typedef {{number: number, held: number, pressed: number, released: number, click?: Click}} Command */
/** @typedef {{type: "hello", name: string, token: Uint8Array}
 *   | {type: "login", name: string, token: Uint8Array, key: Uint8Array, credential: string}
 *   | {type: "report", seen_tick: number, stamp_us: number, command?: Command}
 *   | {type: "say", text: string}
 *   | {type: "choose", dialogue: number, choice: number}} ClientMessage */

/** @param {ClientMessage} message */
export const writeMessage = (message) => Uint8Array.from(fieldsOf(message).flat());

/** @param {ClientMessage} message @returns {(number | number[])[]} */
function fieldsOf(message) {
  switch (message.type) {
    case "hello":
      return [1, writeInt(VERSION, 2), writeText(message.name, 48), counted(message.token)];
    case "report":
      return [2, writeInt(message.seen_tick, 4), writeInt(message.stamp_us, 4), ...commandFields(message.command)];
    case "say":
      return [3, writeText(message.text, 255)];
    case "choose":
      return [4, writeInt(message.dialogue, 2), message.choice];
    case "login": {
      const [, ...hello] = fieldsOf({ ...message, type: "hello" });
      return [5, ...hello, counted(message.key), writeText(message.credential, 2048)];
    }
  }
}

/** @param {Uint8Array} some */
const counted = (some) => [some.length, ...some];

/** @param {Command | undefined} command */
function commandFields(command) {
  if (!command) return [0];
  const { number, held, pressed, released, click } = command;
  const isWide = (held | pressed | released) > 0xff;
  const masks = [held, pressed, released].map((mask) => writeInt(mask, isWide ? 3 : 1));
  const fields = [isWide ? 2 : 1, writeInt(number, 4), ...masks];
  if (!click) return [...fields, 0];
  const where = [writeInt(click.tile[0], 2), writeInt(click.tile[1], 2), writeInt(click.tile[2], 1)];
  if (click.type === "walk_to") return [...fields, 1, ...where];
  return [...fields, 2, writeInt(click.entity_id, 4), writeInt(click.generation, 2), ...where];
}
