// Draws a projectile along the straight line that its steps approximate, and from the hand that threw it.
//
// An aimed shot moves on integer tiles, so it mixes straight and diagonal steps, which would zigzag.
// Each MAP refits the line to the tiles so far, by least squares through the first, and its steps
// are drawn toward that line. What an earlier MAP settled never changes, so the shot does not jump.

import { DIRECTIONS, isWall, OFFSETS, tileKey } from "../wire/grid.js";

/** @import { Pose, Transform } from "../motion/history.js" */
/** @import { Entity } from "../replica/entities.js" */
/** @import { Cell } from "../replica/replica.js" */
/** @import { Direction, Tile } from "../wire/grid.js" */
/** @import { Actor } from "./puppet.js" */

// A tile of a rasterised line is never further than this from the line.
const MOST_OFFSET = 0.5;
// A tile further than this from where the line was heading starts a new one: the shot has turned.
const TURN_OFFSET = 1.5;
// More than are ever committed and not yet drawn.
const STEPS_KEPT = 128;
// The longest that a launched shot takes to join its true flight, in tiles. Any sooner, the shot of a
// running hero would be drawn no faster than the hero.
const JOIN_TILES = 12;

export class Flight {
  /** The tiles that the MAP being read steps to. @type {Tile[]} */
  pending = [];
  #tile;
  #offset = [0, 0];
  #line;
  /** By step. @type {Map<string, {from: number[], to: number[], facing: Direction}>} */
  #corrections = new Map();

  /** @param {Tile} start */
  constructor(start) {
    this.#tile = start;
    this.#line = lineFrom(start);
  }

  /** Takes in the pending tiles. */
  extend() {
    /** @type {Tile[]} */
    const run = [];
    for (const tile of this.pending.splice(0)) {
      if (this.#turns(run.at(-1) ?? this.#tile, tile)) {
        this.#settle(run.splice(0));
        this.#line = lineFrom(this.#tile);
      }
      run.push(tile);
      const line = this.#line;
      line.steps++;
      line.sums = line.sums.map((sum, axis) => sum + line.steps * (tile[axis] - line.start[axis]));
      line.squares += line.steps ** 2;
    }
    this.#settle(run);
  }

  /** Where to draw a pose. @param {Pose} pose */
  straighten({ x, y, origin, destination, progress }) {
    const step = this.#corrections.get([origin.x, origin.y, destination.x, destination.y].join());
    if (!step) return null;
    const [dx, dy] = step.from.map((from, axis) => from + (step.to[axis] - from) * progress);
    return { x: x + dx, y: y + dy, facing: step.facing };
  }

  /** @param {number} steps */
  #onLine(steps) {
    const { start, sums, squares } = this.#line;
    return sums.map((sum, axis) => start[axis] + (steps * sum) / squares);
  }

  /** @param {Tile} here @param {Tile} there */
  #turns(here, there) {
    const { steps, sums } = this.#line;
    if (!steps) return false;
    const forward = (there[0] - here[0]) * sums[0] + (there[1] - here[1]) * sums[1];
    const [x, y] = this.#onLine(steps + 1);
    return forward <= 0 || Math.hypot(there[0] - x, there[1] - y) > TURN_OFFSET;
  }

  /** Fixes some steps: straight from where the last ended, to the line as it is now.
   * @param {Tile[]} run */
  #settle(run) {
    const { steps, sums } = this.#line;
    const [start, end] = [this.#offset.map((offset, axis) => this.#tile[axis] + offset), this.#onLine(steps)];
    const facing = DIRECTIONS[Math.round((Math.atan2(sums[1], sums[0]) * 4) / Math.PI) & 7];
    run.forEach((tile, at) => {
      const to = start
        .map((from, axis) => from + ((end[axis] - from) * (at + 1)) / run.length - tile[axis])
        .map((offset) => Math.min(Math.max(offset, -MOST_OFFSET), MOST_OFFSET));
      this.#corrections.set([this.#tile[0], this.#tile[1], tile[0], tile[1]].join(), {
        from: this.#offset,
        to,
        facing,
      });
      [this.#tile, this.#offset] = [tile, to];
    });
    for (const step of this.#corrections.keys()) {
      if (this.#corrections.size > STEPS_KEPT) this.#corrections.delete(step);
    }
  }
}

/** @param {Tile} start */
const lineFrom = (start) => ({ start, steps: 0, sums: [0, 0], squares: 0 });

/** The server fires from where it has the hero, which is a round trip behind where a predicted hero is
 * drawn. So the shot sets out from the drawn hero, and closes in on its true flight as it goes. The two
 * meet by the first wall, or wherever the shot ends. Distances are tiles that it has travelled. */
export class Launch {
  joinsAt = 1;
  /** @type {number[] | null} */
  #offset = null;
  #travelled = 0;

  /** @param {Map<number, Cell>} cells @param {Entity} shot */
  constructor(cells, { tile: [x, y, depth], facing }) {
    for (const [dx, dy] = OFFSETS[facing]; this.joinsAt < JOIN_TILES; this.joinsAt++) {
      const cell = cells.get(tileKey(x + dx * this.joinsAt, y + dy * this.joinsAt, depth));
      if (!cell || isWall(cell)) break;
    }
  }

  /** The shot as it is to be drawn, or null once it has joined its true flight.
   * @param {Actor} shot @param {number} travelled @param {Actor} hero @returns {Actor | null} */
  shifted(shot, travelled, hero) {
    if (travelled >= this.joinsAt) return null;
    const { x, y, z, origin, destination } = shot;
    this.#offset ??= [hero.x - origin.x, hero.y - origin.y, hero.z - origin.depth - origin.height];
    const left = (this.joinsAt - travelled) / (this.joinsAt - this.#travelled);
    [this.#offset, this.#travelled] = [this.#offset.map((each) => each * left), travelled];
    const [dx, dy, dz] = this.#offset;
    /** A painter orders figures by these tiles. @param {Transform} tile */
    const moved = (tile) => ({ ...tile, x: tile.x + Math.round(dx), y: tile.y + Math.round(dy) });
    return { ...shot, x: x + dx, y: y + dy, z: z + dz, origin: moved(origin), destination: moved(destination) };
  }
}
