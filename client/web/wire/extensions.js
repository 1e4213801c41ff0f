// A MAP's optional sections: what a game's rules can show and ask.

import { boolean, bytes, checked, fail, list, repeated, struct, text, u8, u16, u32, within } from "./fields.js";
import { tile } from "./grid.js";
import { entityId, typed } from "./records.js";

/** @import { Field, Reader } from "./fields.js" */

export const Feature = { HEALTH: 1, ARROWS: 2, CHAT: 4 };
/** The choice that closes a dialogue without an answer. */
export const DISMISS = 0xff;

const [name, phrase, line, word] = [text(48), text(160), text(255), text(24)];

/** @template T @param {Field<T>} read @returns {Field<T | undefined>} */
const optional = (read) => (reader) => (reader.field("tag", boolean) ? read(reader) : undefined);

const action = struct({
  bit: within(u8, 5, 23),
  name: checked(word, (each) => /^[a-z0-9_]+$/.test(each), "it is not a plain word"),
  label: name,
  key: word,
});

const game = checked(
  struct({
    title: name,
    features: u8,
    actions: list(within(u8, 0, 19), action),
    sounds: list(within(u16, 0, 256), bytes(32)),
    footsteps: list(within(u16, 0, 1024), struct({ figure: u16, sound: u16 })),
  }),
  ({ actions, sounds, footsteps }) =>
    new Set(actions.flatMap((each) => [each.bit, each.name])).size === 2 * actions.length &&
    footsteps.every((each) => each.sound < sounds.length),
  "two actions are alike, or a footstep's sound is not listed",
);

const CUES = [
  typed("speech", struct({ entity_id: entityId, text: line })),
  typed("sound_cue", struct({ sound: u16, volume: u8, tile: optional(tile) })),
];
/** @param {Reader} reader */
const cue = (reader) => (CUES[u8(reader) - 1] ?? fail("the cue is unknown", "tag"))(reader);

/** In the order of their tags, from 0x80. */
export const OPTIONAL_SECTIONS = {
  game,
  hud: struct({
    rows: repeated(struct({ label: name, text: phrase, value: u32, maximum: u32 }), 16),
  }),
  inventory: struct({
    items: repeated(struct({ name, count: u32, figure: optional(u16) }), 32),
  }),
  dialogue: struct({
    number: u16,
    speaker: name,
    text: text(1024),
    choices: list(within(u8, 0, 8), phrase),
  }),
  cues: repeated(cue, 64),
  chat: repeated(struct({ sender: name, text: line }), 32),
  players: struct({ total: u32, players: repeated(struct({ name, is_guest: boolean }), 64) }),
  edges: repeated(struct({ tile, mask: within(u8, 1) }), 65_536),
};

/** @typedef {ReturnType<typeof game>} GameInfo */
