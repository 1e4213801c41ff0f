// What happens to entities.

import {
  bytes,
  choice,
  fail,
  flags,
  i16,
  list,
  Reader,
  struct,
  tagged,
  text,
  typed,
  u8,
  u16,
  u32,
  within,
} from "./fields.js";
import { DIRECTIONS, depth, direction, height, SUBTICKS, tile } from "./grid.js";
import { clipKind, colour } from "./manifest.js";

/** @import { Field } from "./fields.js" */

export const Motion = { INTERPOLATABLE: 1, CAMERA_ANCHOR: 2, PROJECTILE: 4, SNAP: 8 };
export const Tag = { HERO: 1, FOE: 2, USABLE: 4, PUSHABLE: 8 };
export const SUB_LAYERS = /** @type {const} */ (["item", "actor", "flying"]);

export const entityId = within(u32, 1);
export const subLayer = choice(SUB_LAYERS);
const laterFlags = flags(Motion.INTERPOLATABLE | Motion.PROJECTILE | Motion.SNAP);

/** @template T @param {Field<T>} read @param {NoInfer<T>} usual */
const trait = (read, usual) => ({ read, usual });

// Every trait of an entity's look, with its value until the server sends another. A trait's tag is
// its place here, from 1. To add one, add a row.
const TRAITS = {
  figure: trait(u16, 0),
  facing: trait(direction, "east"),
  health: trait(within(u8, 0, 100), 100),
  pose: trait(clipKind, "idle"),
  anim_speed: trait(within(u8, 1), 32),
  sub_layer: trait(subLayer, "actor"),
  size: trait(within(u8, 1, 4), 1),
  parts: trait(within(u16, 1), 1),
  name: trait(text(48), ""),
  tags: trait(u8, 0),
  layers: trait(list(within(u8, 0, 8), u16), []),
  badges: trait(list(within(u8, 0, 4), struct({ colour, rows: bytes(8) })), []),
  aura: trait(colour, [0, 0, 0, 0]),
  shooter: trait(u32, 0),
  tint: trait(colour, [255, 255, 255, 255]),
};
/** @typedef {{[K in keyof typeof TRAITS]: typeof TRAITS[K]["usual"]}} Traits */
/** @type {[string, {read: Field<unknown>, usual: unknown}][]} */
const TRAITS_BY_TAG = Object.entries(TRAITS);
export const USUAL_TRAITS = /** @type {Traits} */ (
  Object.fromEntries(TRAITS_BY_TAG.map(([name, { usual }]) => [name, usual]))
);
const traitTag = within(u8, 1);

/** @type {Field<Partial<Traits>>} */
function traits(outer) {
  const reader = new Reader(outer.take(u8(outer)));
  /** @type {Record<string, unknown>} */
  const given = {};
  for (let before = 0; reader.left; ) {
    const tag = reader.field("tag", traitTag);
    // Tags ascend, so all that follows an unknown one is from a later release too.
    if (tag > TRAITS_BY_TAG.length) break;
    if (tag <= before) fail("tags are not in ascending order");
    const [name, { read }] = TRAITS_BY_TAG[tag - 1];
    given[name] = reader.field(name, read);
    before = tag;
  }
  return given;
}

/** @param {Reader} reader */
function pace(reader) {
  const bits = u16(reader);
  const [under_way, duration] = [bits >= 0x8000, bits & 0xfff];
  if (duration < SUBTICKS / 4 && (under_way || duration)) fail("the step is too quick");
  return { under_way, direction: DIRECTIONS[(bits >> 12) & 7], duration };
}

/** @param {Reader} reader */
function stepPace(reader) {
  const { under_way, ...step } = pace(reader);
  return under_way ? step : fail("it is not under way");
}

/** Spreads a record's `pace` among its other fields. @template {{pace: object}} T
 * @param {Field<T>} read @returns {Field<Omit<T, "pace"> & T["pace"]>} */
const paced = (read) => (reader) => {
  const { pace: spread, ...others } = read(reader);
  return { ...others, ...spread };
};

const stepFields = { pace: stepPace, entity_id: entityId, motion_flags: laterFlags };
const appearFields = paced(
  struct({
    entity_id: entityId,
    generation: u16,
    motion_flags: flags(0x0f),
    tile,
    height,
    pace,
    glide_end: within(i16, -SUBTICKS, 0xfff),
    traits,
  }),
);

const step = typed("step", paced(struct(stepFields)));
const other = tagged([
  typed("appear", (reader) => {
    const appear = appearFields(reader);
    return appear.glide_end < appear.duration ? appear : fail("its last step has yet to start");
  }),
  typed("climb", paced(struct({ ...stepFields, depth, height }))),
  typed("change", struct({ entity_id: entityId, motion_flags: laterFlags, traits })),
  typed("act", struct({ entity_id: entityId, clip: clipKind, facing: direction, anim_speed: within(u8, 1) })),
  typed("hit", struct({ entity_id: entityId, damage: u16 })),
  typed(
    "clear",
    struct({
      entity_id: entityId,
      reason: choice(["out_of_sight", "gone", "died", "impact", "revoked"]),
    }),
  ),
]);

/** @typedef {ReturnType<typeof record>} EntityRecord @param {Reader} reader */
export function record(reader) {
  return reader.bytes[reader.at] >= 0x80 ? step(reader) : other(reader);
}

/** @template {EntityRecord["type"]} T @typedef {Extract<EntityRecord, {type: T}>} RecordOf */
