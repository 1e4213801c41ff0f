// What entity records mean: each turns an entity's state into its next, or is contradictory.

import { fail } from "../wire/fields.js";
import { holds, OFFSETS, SUBTICKS } from "../wire/grid.js";
import { Motion, USUAL_TRAITS } from "../wire/records.js";

/** @import { Direction, Tile } from "../wire/grid.js" */
/** @import { Manifest } from "../wire/manifest.js" */
/** @import { EntityRecord, RecordOf, Traits } from "../wire/records.js" */

/** @typedef {Omit<Traits, "facing">} Look */
/**
 * A disclosed entity, as of the newest tick committed. It is replaced, never changed.
 * @typedef {object} Entity
 * @property {number} entity_id
 * @property {number} generation
 * @property {number} motion_flags
 * @property {Tile} tile
 * @property {number} height
 * @property {Direction} facing
 * @property {number} glide_end in subticks of the unwrapped tick
 * @property {Look} look
 */

/** @param {Entity} entity */
export const isHero = (entity) => (entity.motion_flags & Motion.CAMERA_ANCHOR) !== 0;

/** An ID may be used again. With its generation, it names one entity. @param {Entity} entity */
export const identityOf = (entity) => entity.generation * 2 ** 32 + entity.entity_id;

/** An entity's state after a record. After a clear, that is the state in which it left.
 * @param {EntityRecord} record @param {Entity | undefined} entity @param {number} tick
 * @param {Manifest} manifest @returns {Entity} */
export function after(record, entity, tick, manifest) {
  if (record.type === "appear") {
    if (entity) contradict(record, "entity_id", "it is already disclosed");
    return appeared(record, tick, manifest);
  }
  if (!entity) return contradict(record, "entity_id", "it is not disclosed");
  switch (record.type) {
    case "step":
    case "climb":
      return stepped(record, entity, tick, manifest);
    case "change":
      return {
        ...entity,
        motion_flags: record.motion_flags | (entity.motion_flags & Motion.CAMERA_ANCHOR),
        facing: record.traits.facing ?? entity.facing,
        look: checkedLook(record, entity.look, manifest),
      };
    case "act":
      return { ...entity, facing: record.facing };
    default:
      return entity;
  }
}

/** @param {RecordOf<"appear">} record @param {number} tick @param {Manifest} manifest */
function appeared(record, tick, manifest) {
  const { entity_id, generation, motion_flags, tile, height } = record;
  if (!holds(manifest.bounds, tile[0], tile[1])) contradict(record, "tile", "it is off the map");
  const facing = record.traits.facing ?? record.direction;
  const glide_end = tick * SUBTICKS + record.glide_end;
  const look = checkedLook(record, USUAL_TRAITS, manifest);
  return { entity_id, generation, motion_flags, tile, height, facing, glide_end, look };
}

/** @param {RecordOf<"step" | "climb">} record @param {Entity} entity @param {number} tick
 * @param {Manifest} manifest */
function stepped(record, entity, tick, manifest) {
  if (entity.glide_end >= tick * SUBTICKS) contradict(record, "pace", "it is still gliding");
  const [dx, dy] = OFFSETS[record.direction];
  const [x, y] = [entity.tile[0] + dx, entity.tile[1] + dy];
  if (!holds(manifest.bounds, x, y)) contradict(record, "pace", "it leaves the region");
  const climbs = record.type === "climb";
  return {
    ...entity,
    motion_flags: record.motion_flags | (entity.motion_flags & Motion.CAMERA_ANCHOR),
    tile: [x, y, climbs ? record.depth : entity.tile[2]],
    height: climbs ? record.height : entity.height,
    facing: record.direction,
    glide_end: Math.max(entity.glide_end, (tick - 1) * SUBTICKS) + record.duration,
  };
}

/** @param {RecordOf<"appear" | "change">} record @param {Look} before @param {Manifest} manifest */
function checkedLook(record, before, manifest) {
  const { facing: _, ...look } = { ...before, ...record.traits };
  if (look.figure >= manifest.figures.length) {
    contradict(record, "traits.figure", "it is not in the manifest");
  }
  if (look.layers.some((figure) => figure >= manifest.figures.length)) {
    contradict(record, "traits.layers", "one is not in the manifest");
  }
  if (look.parts >> (look.size * look.size)) {
    contradict(record, "traits.parts", "there are more than its size allows");
  }
  return look;
}

/** @param {EntityRecord} record @param {string} field @param {string} reason */
const contradict = (record, field, reason) => fail(reason, `entities.${record.type}.${field}`);
