// The sections of a MAP that carry a game's own content: its actions, panels, the view and cues.

import {
  boolean,
  bytes,
  checked,
  choice,
  list,
  optional,
  prefixed,
  repeated,
  struct,
  tagged,
  text,
  typed,
  u8,
  u16,
  u32,
  within,
} from "./fields.js";
import { bounds, depth, tile } from "./grid.js";
import { clipKind, colour } from "./manifest.js";
import { entityId } from "./records.js";

export const Feature = { CHAT: 1, PREDICT: 2, LAB_BUTTONS: 4 };
export const FULL_VOLUME = 0xff;

export const [word, name, phrase, line] = [text(24), text(48), text(160), text(255)];

const action = struct({
  bit: within(u8, 5, 23),
  name: checked(word, (each) => /^[a-z0-9_]+$/.test(each), "it is not a plain word"),
  label: name,
  key: word,
  clip: clipKind,
  repeat_ticks: u16,
  cooldown_ticks: u16,
  on_release: boolean,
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

const cell = tagged([
  typed("text", struct({ text: text(1024, true), style: choice(["plain", "strong", "dim", "large"]) })),
  typed("icon", struct({ figure: u16 })),
  typed("bar", struct({ value: u32, maximum: within(u32, 1), text: phrase })),
  typed("field", struct({ text: line, hint: phrase, max_length: within(u8, 1) })),
  typed("invite", struct({ code: checked(word, (each) => /^[A-Za-z0-9-]+$/.test(each), "it is no code") })),
]);

const row = checked(
  struct({ key: u32, is_enabled: boolean, cells: list(within(u8, 0, 6), cell) }),
  ({ cells }) => cells.filter((each) => each.type === "field").length < 2,
  "it has two fields",
);

const panel = struct({
  name,
  title: phrase,
  place: choice(["corner", "top", "side", "banner", "centre", "bottom", "drawer"]),
  dismiss_key: u32,
  closes_on_pick: boolean,
  rows: repeated(row, 256),
});

const camera = tagged(
  [
    () => undefined,
    typed("follow", struct({ entity_id: entityId })),
    typed("look_at", struct({ tile })),
    typed("frame", struct({ bounds, depth })),
  ],
  0,
);
const view = struct({ camera, light: colour, music: optional(u16), volume: u8, fade_ms: u16 });

const cue = tagged([
  typed("speech", struct({ entity_id: entityId, text: line })),
  typed("sound_cue", struct({ sound: u16, volume: u8, tile: optional(tile) })),
]);

/** In the order of their tags. */
export const GAME_SECTIONS = {
  game,
  panels: repeated(tagged([typed("panel", prefixed(u16, panel)), typed("close", struct({ name }))]), 32),
  view,
  cues: repeated(cue, 64),
  chat: repeated(struct({ sender: name, text: line }), 32),
  players: struct({ total: u32, players: repeated(struct({ name, is_guest: boolean }), 64) }),
};

/** @typedef {ReturnType<typeof game>} GameInfo */
/** @typedef {ReturnType<typeof action>} ActionInfo */
/** @typedef {ReturnType<typeof panel>} Panel */
/** @typedef {ReturnType<typeof row>} Row */
/** @typedef {ReturnType<typeof cell>} PanelCell */
/** @typedef {ReturnType<typeof view>} View */
