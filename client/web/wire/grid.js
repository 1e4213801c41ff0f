// Places and directions on the integer grid, and the bytes of tiles.

import { bytes, checked, choice, fail, i8, i16, list, struct, tuple, u8, u16, within } from "./fields.js";

/** @import { Reader } from "./fields.js" */

/** Heights count in 1/32 of the way to the next depth. */
export const STOREY = 32;
export const MIN_DEPTH = -8;
/** Steps are timed in 1/256 of a tick. */
export const SUBTICKS = 256;

export const Terrain = { FLOOR: 1, BLOCKED: 2, OPAQUE: 4, SLOPE: 8, DOOR: 0x10, WARP: 0x20, LOW: 0x80 };

export const DIRECTIONS = /** @type {const} */ ([
  "east",
  "south_east",
  "south",
  "south_west",
  "west",
  "north_west",
  "north",
  "north_east",
]);
/** @typedef {typeof DIRECTIONS[number]} Direction */

/** @type {Record<Direction, [number, number]>} */
export const OFFSETS = {
  east: [1, 0],
  south_east: [1, 1],
  south: [0, 1],
  south_west: [-1, 1],
  west: [-1, 0],
  north_west: [-1, -1],
  north: [0, -1],
  north_east: [1, -1],
};

/** The offsets of the four tiles that share an edge with one. */
export const SIDES = [OFFSETS.east, OFFSETS.south, OFFSETS.west, OFFSETS.north];

/** @type {(Direction | undefined)[]} */
const BY_SIGNS = [];
for (const to of DIRECTIONS) BY_SIGNS[4 + OFFSETS[to][0] + 3 * OFFSETS[to][1]] = to;

/** The direction with the same signs as an offset. @param {number} dx @param {number} dy */
export const directionOf = (dx, dy) => BY_SIGNS[4 + Math.sign(dx) + 3 * Math.sign(dy)];

/** @param {{terrain: number} | undefined} cell */
export const isWalkable = (cell) => ((cell?.terrain ?? 0) & (Terrain.FLOOR | Terrain.BLOCKED)) === Terrain.FLOOR;

/** Whether a tile stops hands and shots. Water and a fence stop only feet. @param {{terrain: number}} [cell] */
export const isWall = ({ terrain } = { terrain: 0 }) =>
  (terrain & Terrain.OPAQUE) !== 0 || (terrain & (Terrain.BLOCKED | Terrain.LOW)) === Terrain.BLOCKED;

/** @typedef {{terrain: number, depth: number, height: number}} Footing */

/** Whether two adjacent tiles are level, or a slope leads from one to the other.
 * @param {Footing} here @param {Footing} there */
export function areJoined(here, there) {
  const rise = Math.abs((there.depth - here.depth) * STOREY + there.height - here.height);
  return rise === 0 || (rise <= STOREY / 4 && ((here.terrain | there.terrain) & Terrain.SLOPE) !== 0);
}

/** @typedef {number[]} Tile x, y and depth */
/** @typedef {number[]} Rect x, y, width and height */

/** @param {Rect} rect @param {number} x @param {number} y */
export const holds = (rect, x, y) => x >= rect[0] && y >= rect[1] && x < rect[0] + rect[2] && y < rect[1] + rect[3];

/** A small integer that names a tile within its region, whose sides are at most 4,096.
 * @param {number} x @param {number} y @param {number} depth */
export const tileKey = (x, y, depth) => ((x & 0x1fff) << 17) | ((y & 0x1fff) << 4) | (depth - MIN_DEPTH);

export const depth = within(i8, MIN_DEPTH, 7);
export const height = within(u8, 0, STOREY - 1);
export const direction = choice(DIRECTIONS);
export const tile = tuple({ x: i16, y: i16, depth });
export const side = within(u16, 1, 4096);
export const bounds = tuple({ x: i16, y: i16, width: side, height: side });

const areaSide = within(u8, 1, 63);
const areaFrame = struct({ depth, x: i16, y: i16, width: areaSide, height: areaSide });

/** @typedef {ReturnType<typeof area>} Area @param {Reader} reader */
export function area(reader) {
  const frame = areaFrame(reader);
  const count = frame.width * frame.height;
  const bits = reader.field("bits", bytes(Math.ceil(count / 8)));
  if (bits[bits.length - 1] % (1 << (-count & 7))) fail("bits are set past the last tile");
  return { ...frame, bits };
}

/** Visits an area's tiles in order, and returns how many there are.
 * @param {Area} some @param {(x: number, y: number, index: number) => void} [visit] */
export function eachTile({ x, y, width, bits }, visit) {
  let count = 0;
  for (let bit = 0; bit < bits.length * 8; bit++) {
    if (!(bits[bit >> 3] & (0x80 >> (bit & 7)))) continue;
    visit?.(x + (bit % width), y + Math.floor(bit / width), count);
    count++;
  }
  return count;
}

/** @typedef {ReturnType<typeof patch>} Patch @param {Reader} reader */
export function patch(reader) {
  const where = reader.field("area", area);
  const count = eachTile(where);
  const layer = struct({ number: within(u8, 0, 63), sprites: bytes(2 * count) });
  const planes = struct({
    terrain: bytes(count),
    heights: checked(bytes(count), (all) => all.every((n) => n < STOREY), "one is too high"),
    light: bytes(count),
    layers: checked(
      list(within(u8, 0, 64), layer),
      (all) => all.every((each, at) => at === 0 || all[at - 1].number < each.number),
      "they are not in ascending order",
    ),
  });
  return { area: where, ...planes(reader) };
}
