// The tiles as of the render time, and the changes that wait for it.

import { MIN_DEPTH, tileKey } from "../wire/grid.js";

/** @import { Cell } from "../replica/replica.js" */

// It is reached only when nothing draws for a long time. Then the oldest changes apply early.
const MOST_PENDING = 50_000;

/** Every tile seen so far. Those that are not in `sight` are remembered, under fog. */
export class Scenery {
  /** @type {Map<number, Cell>} */
  cells = new Map();
  /** @type {Set<number>} */
  sight = new Set();
  /** Counts changes, so that a painter can tell when to look again. */
  revision = 0;
  /** The names of the region's maps that the hero has been on. @type {Set<string | undefined>} */
  places = new Set();
  /** Tiles from an earlier connection that this one has yet to see. @type {Set<number>} */
  inherited = new Set();

  /** `lowest` and `highest` span the depths that have been known or in sight.
   * @param {number} heroDepth stands in for both until there is one */
  constructor(heroDepth) {
    this.lowest = heroDepth;
    this.highest = heroDepth;
  }

  /** @param {number} x @param {number} y @param {number} depth */
  at(x, y, depth) {
    return this.cells.get(tileKey(x, y, depth));
  }

  /** @param {Map<number, Cell>} cells @param {Set<number> | null} sight */
  apply(cells, sight) {
    let isFirst = !this.cells.size && !this.sight.size;
    for (const key of [...cells.keys(), ...(sight ?? [])]) {
      const depth = (key & 0xf) + MIN_DEPTH;
      if (isFirst || depth < this.lowest) this.lowest = depth;
      if (isFirst || depth > this.highest) this.highest = depth;
      isFirst = false;
    }
    // One that comes into sight and is not sent is empty now: the map has been edited.
    for (const key of sight ?? []) {
      const cell = this.inherited.delete(key) && this.cells.get(key);
      if (cell) this.cells.set(key, { ...cell, terrain: 0, sprites: [] });
    }
    for (const [key, cell] of cells) {
      this.cells.set(key, cell);
      this.inherited.delete(key);
    }
    this.sight = sight ?? this.sight;
    this.revision++;
  }
}

/** Keeps a door from opening, or damage from showing, before the actor is seen to get there. */
export class Schedule {
  /** @type {{tick: number, change: () => void}[]} */
  #pending = [];

  /** Changes for one tick keep their order. @param {number} tick @param {() => void} change */
  at(tick, change) {
    const before = this.#pending.findLastIndex((each) => each.tick <= tick);
    this.#pending.splice(before + 1, 0, { tick, change });
    if (this.#pending.length > MOST_PENDING) this.runUntil(this.#pending[0].tick);
  }

  /** @param {number} tick */
  runUntil(tick) {
    const firstLater = this.#pending.findIndex((each) => each.tick > tick);
    const due = this.#pending.splice(0, firstLater < 0 ? Infinity : firstLater);
    for (const { change } of due) change();
  }
}
