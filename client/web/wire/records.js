// What happens to entities.

import { choice, fail, flags, i16, Reader, struct, text, u8, u16, u32, within } from "./fields.js";
import { DIRECTIONS, depth, direction, height, SUBTICKS, tile } from "./grid.js";
import { clipKind } from "./manifest.js";

/** @import { Field } from "./fields.js" */

export const Motion = { INTERPOLATABLE: 1, CAMERA_ANCHOR: 2, PROJECTILE: 4, SNAP: 8 };
export const Status = { SLOWED: 1, HASTED: 2, CHARGING: 4, FALLEN: 8 };
export const SUB_LAYERS = /** @type {const} */ (["item", "actor", "flying"]);

export const entityId = within(u32, 1);
export const subLayer = choice(SUB_LAYERS);
const laterFlags = flags(Motion.INTERPOLATABLE | Motion.PROJECTILE | Motion.SNAP);

// A trait's tag is its place here, from 1.
const TRAITS = {
  figure: u16,
  facing: direction,
  health: within(u8, 0, 100),
  status: flags(0x0f),
  anim_speed: within(u8, 1),
  sub_layer: subLayer,
  size: within(u8, 1, 4),
  parts: within(u16, 1),
  name: text(48),
};
/** @typedef {{[K in keyof typeof TRAITS]: ReturnType<typeof TRAITS[K]>}} Traits */
/** @type {[string, Field<unknown>][]} */
const TRAITS_BY_TAG = Object.entries(TRAITS);
const traitTag = within(u8, 1, TRAITS_BY_TAG.length);

/** @type {Field<Partial<Traits>>} */
function traits(outer) {
  const reader = new Reader(outer.take(u8(outer)));
  /** @type {Record<string, unknown>} */
  const given = {};
  for (let before = 0; reader.left; ) {
    const tag = reader.field("tag", traitTag);
    if (tag <= before) fail("tags are not in ascending order");
    const [name, read] = TRAITS_BY_TAG[tag - 1];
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

/** @template {string} N @template T @param {N} type @param {Field<T>} read
 * @returns {Field<T & {type: N}>} */
export const typed = (type, read) => (reader) => ({ type, ...reader.field(type, read) });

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
const TAGGED = [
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
];

/** @typedef {ReturnType<typeof record>} EntityRecord @param {Reader} reader */
export function record(reader) {
  if (reader.bytes[reader.at] >= 0x80) return step(reader);
  return (TAGGED[u8(reader) - 1] ?? fail("the record is unknown", "tag"))(reader);
}

/** @template {EntityRecord["type"]} T @typedef {Extract<EntityRecord, {type: T}>} RecordOf */
