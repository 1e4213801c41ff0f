// The painter's order: one key for everything that stands, at any depth. docs/rendering.md defines it.

import { areJoined, isWalkable, OFFSETS, SIDES, Terrain, tileKey } from "../wire/grid.js";
import { SUB_LAYERS } from "../wire/records.js";

/** @import { Actor } from "../presentation/puppet.js" */
/** @import { Scenery } from "../presentation/scenery.js" */
/** @import { Cell } from "../replica/replica.js" */
/** @import { Manifest } from "../wire/manifest.js" */

/** The sequence within one row and depth. */
const Phase = {
  BEHIND_PLATFORM: 0, // actors on the ground, about to pass a terrace or stairs
  FLOOR: 1, // upper floors, terraces and stairs
  APPROACHING: 2, // actors between the row before and this one
  UPRIGHT: 3,
  ABREAST: 4, // actors exactly in the row
  LINTEL: 5, // a door's frame, over whoever stands in it
  OVERHEAD: 6,
};
// In a step straight across an isometric screen, x + y wavers in its last bit, which would flicker.
// Adding this and taking it away again rounds to 1/1024 of a tile.
const ROUNDER = 1.5 * 2 ** 42;
// Feet and a shadow reach this far beyond the foot point, onto the floor of the next row.
const TOES = 0.5;
// Under a higher depth, overhead art waits this many rows: more than any figure is tall.
const OVERHEAD_ROWS = 8;
const LAST_ROW = 2 ** 29;
// No roof is followed farther from the hero, in tiles.
const LARGEST_BUILDING = 96;

/** @typedef {number[]} Key */
/** One sprite of a tile. The ground lies under the whole queue, and has keys of its own.
 * @typedef {{key: Key, layer: number, sprite: number, isGround: boolean}} Sorted */

/** @param {{key: Key}} a @param {{key: Key}} b */
export function byKey({ key: a }, { key: b }) {
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at]) return a[at] - b[at];
  return 0;
}

/** Whether a cell's first upright sprite is something to stand on.
 * @param {Cell | undefined} cell */
const isPlatform = (cell) => !!cell && (cell.height > 0 || (cell.terrain & Terrain.SLOPE) !== 0);

export class Order {
  /** @param {Manifest} manifest @param {Scenery} scenery */
  constructor(manifest, scenery) {
    this.sprites = manifest.sprites;
    this.scenery = scenery;
    /** How much x adds to nearness. */
    this.slant = manifest.projection === "isometric" ? 1 : 0;
  }

  /** @param {Cell} cell @returns {Sorted[]} */
  ofCell(cell) {
    const { x, y, depth } = cell;
    const row = x * this.slant + y;
    let platform = isPlatform(cell);
    return cell.sprites.map(([layer, sprite]) => {
      const { stance } = this.sprites[sprite - 1];
      const isGround = stance === "ground" && depth === this.scenery.lowest;
      let [phase, late] = [Phase.FLOOR, row];
      if (stance === "overhead") {
        phase = Phase.OVERHEAD;
        late = depth === this.scenery.highest ? LAST_ROW : row + OVERHEAD_ROWS;
      } else if (stance === "upright") {
        if (!platform) phase = cell.terrain & Terrain.DOOR ? Phase.LINTEL : Phase.UPRIGHT;
        platform = false;
      }
      const key = isGround ? [layer, row, x] : [late, depth, phase, layer, row, x];
      return { key, layer, sprite, isGround };
    });
  }

  /** One of several tiles sorts by its middle. @param {Actor} actor @returns {Key} */
  ofActor({ x: headX, y, z, look, id }) {
    const { slant, scenery } = this;
    const spread = (look.size - 1) / 2;
    const x = headX + spread;
    const nearness = x * slant + y + spread + ROUNDER - ROUNDER;
    let row = Math.ceil(nearness);
    let depth = scenery.lowest;
    let phase = Phase.APPROACHING;
    if (z > depth) {
      // Its floor is in the queue too, so it waits for all the floor under its feet.
      row = Math.ceil(nearness + spread * (1 + slant) + TOES);
      depth = Math.floor(z);
    } else if (row === nearness) {
      phase = Phase.ABREAST;
    } else {
      for (const ahead of [Math.floor(x), Math.floor(x) + 1]) {
        if (isPlatform(scenery.at(ahead, row - ahead * slant, depth))) phase = Phase.BEHIND_PLATFORM;
      }
    }
    return [row, depth, phase, nearness, SUB_LAYERS.indexOf(look.sub_layer), id];
  }
}

/** The end of its step that an actor is closer to. @param {Actor} actor */
export function nearestTile({ x, y, origin, destination }) {
  const toOrigin = Math.abs(x - origin.x) + Math.abs(y - origin.y);
  return toOrigin < Math.abs(x - destination.x) + Math.abs(y - destination.y) ? origin : destination;
}

/** What is cut away so that a room can be seen into: the building above it, and its near walls. */
export class Cutaway {
  /** The x and y of each column, by its `tileKey`. @type {Map<number, number[]>} */
  #columns = new Map();

  /** @param {Scenery} scenery @param {{x: number, y: number, depth: number}} hero */
  constructor(scenery, hero) {
    this.scenery = scenery;
    this.depth = hero.depth;
    this.underfoot = scenery.at(hero.x, hero.y, hero.depth);
    const around = Object.values(OFFSETS);
    const waiting = [[hero.x, hero.y]];
    // Stairs rise under a hole in the floor above.
    if ((scenery.at(hero.x, hero.y, hero.depth)?.terrain ?? 0) & Terrain.SLOPE) {
      waiting.push(...around.map(([dx, dy]) => [hero.x + dx, hero.y + dy]));
    }
    for (const [x, y] of waiting) {
      const isFar = Math.max(Math.abs(x - hero.x), Math.abs(y - hero.y)) > LARGEST_BUILDING;
      if (isFar || this.#columns.has(tileKey(x, y, 0))) continue;
      let depth = hero.depth + 1;
      while (depth <= scenery.highest && !scenery.at(x, y, depth)?.sprites.length) depth++;
      if (depth > scenery.highest) continue;
      this.#columns.set(tileKey(x, y, 0), [x, y]);
      for (const [dx, dy] of around) waiting.push([x + dx, y + dy]);
    }
  }

  /** @param {{x: number, y: number, depth: number}} tile */
  hides({ x, y, depth }) {
    if (depth <= this.depth || !this.#columns.has(tileKey(x, y, 0))) return false;
    return !(depth === this.depth + 1 && this.#isLanding(x, y));
  }

  /** The walls and doors that stand between the camera and some of the floor. @param {boolean} isometric */
  nearWalls(isometric) {
    /** @param {number} x @param {number} y */
    const kindAt = (x, y) => {
      const cell = this.#columns.has(tileKey(x, y, 0)) && this.scenery.at(x, y, this.depth);
      return cell && (isWalkable(cell) && !(cell.terrain & Terrain.DOOR) ? "floor" : "solid");
    };
    /** @type {Set<Cell>} */
    const walls = new Set();
    for (const [x, y] of this.#columns.values()) {
      const cell = this.scenery.at(x, y, this.depth);
      if (!cell) continue;
      // A window lets sight through, as furniture does, but it has wall on both sides.
      const isInARow = SIDES.some(([dx, dy]) => [-1, 0, 1].every((n) => kindAt(x + n * dx, y + n * dy) === "solid"));
      const behind = isometric ? [kindAt(x, y - 1), kindAt(x - 1, y), kindAt(x - 1, y - 1)] : [kindAt(x, y - 1)];
      if ((cell.terrain & (Terrain.OPAQUE | Terrain.DOOR) || isInARow) && behind.includes("floor")) walls.add(cell);
    }
    return walls;
  }

  /** Whether stairs run straight onto a tile of the floor above, or the hero could step up to it now.
   * It stays, to be clicked.
   * @param {number} x @param {number} y */
  #isLanding(x, y) {
    const floor = this.scenery.at(x, y, this.depth + 1);
    if (!floor || !isWalkable(floor)) return false;
    const here = this.underfoot;
    if (here && Math.max(Math.abs(x - here.x), Math.abs(y - here.y)) === 1 && areJoined(here, floor)) return true;
    return SIDES.some(([dx, dy]) => {
      const [top, below] = [1, 2].map((far) => this.scenery.at(x + far * dx, y + far * dy, this.depth));
      return top && below && below.height < top.height && areJoined(top, floor) && areJoined(below, top);
    });
  }
}
