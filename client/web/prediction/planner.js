// What the server will make of the hero's commands, as far as the disclosed tiles tell.
//
// It keeps each recent command with the plan that it led to. When the server confirms another plan
// for one of them, the later commands are run again from there.

import { DIRECTIONS, isWalkable, MIN_DEPTH, OFFSETS, SUBTICKS, Terrain } from "../wire/grid.js";
import { isIdle, MOVEMENT } from "../wire/messages.js";
import { Tag } from "../wire/records.js";
import {
  advance,
  busyAt,
  directionAsked,
  durationAt,
  findPath,
  isSame,
  keyOf,
  landing,
  slide,
  touches,
} from "./steps.js";

/** @import { Replica } from "../replica/replica.js" */
/** @import { Tile } from "../wire/grid.js" */
/** @import { Command, Stride } from "../wire/messages.js" */

// Four seconds at the shortest usual tick.
export const HISTORY_TICKS = 256;
// Tiles to search within a frame. The server searches further, and then the hero waits for it.
export const SEARCH_BUDGET = 200;
const ROUTES_KEPT = 32;

/** The hero's movement as of one input tick. `route` is the whole of a clicked path, if it is on one.
 * @typedef {{stride: Stride, route: Tile[]}} Plan */

export class Planner {
  #replica;
  /** One for each input tick, oldest first. @type {{command: Command, plan?: Plan}[]} */
  #history;
  /** @type {Map<string, Tile[]>} */
  #routes = new Map();

  /** @param {Replica} replica @param {number} lastCommand */
  constructor(replica, lastCommand) {
    this.#replica = replica;
    this.#history = [{ command: { number: lastCommand, held: 0, pressed: 0, released: 0 } }];
  }

  /** The last command, and the plan after it. There is no plan until the server has confirmed one. */
  get newest() {
    return this.#history[this.#history.length - 1];
  }

  get oldestTick() {
    return this.#history[0].command.number;
  }

  /** @param {number} tick */
  planAt(tick) {
    return this.#history[tick - this.oldestTick].plan;
  }

  /** Runs the next command. @param {Command} command */
  submit(command) {
    if (this.#history.push({ command, plan: this.after(command) }) > HISTORY_TICKS + 1) this.#history.shift();
  }

  /** Takes the true plan of a tick in the history. @param {number} tick @param {Plan} plan */
  confirm(tick, plan) {
    if (JSON.stringify(plan) === JSON.stringify(this.planAt(tick))) return;
    const later = this.#history.splice(tick - this.oldestTick + 1);
    this.newest.plan = plan;
    for (const { command } of later) this.submit(command);
  }

  /** Call it when tiles have changed. */
  forgetSearches() {
    this.#routes.clear();
  }

  /** The plan that the next command would make. @param {Command} command @returns {Plan | undefined} */
  after(command) {
    const [{ plan }, { manifest }] = [this.newest, this.#replica];
    if (!plan || !manifest || (isIdle(command) && !nextTile(plan))) return plan;
    let { stride: before, route } = plan;
    if (before.is_frozen || this.#awaitsWarp(before.tile)) {
      return { stride: { ...before, command: command.number }, route: [] };
    }
    const stride = advance(before, command, this.cellAt, manifest);
    if (command.click?.type === "walk_to") route = this.route(stride.tile, command.click.tile);
    else if ((command.held | command.pressed) & MOVEMENT) route = [];
    const [busy, tile] = [busyAt(before, command), nextTile({ stride, route })];
    const mayStep = busy < 0 && isSame(stride.tile, before.tile);
    if (!(mayStep && tile && this.exits(before.tile).some((each) => isSame(each, tile)))) return { stride, route };
    return { stride: { ...stride, tile, busy: Math.max(busy + durationAt(stride, command.held), 0) }, route };
  }

  /** Whether the next command leans on something that may give way. @param {Command} command */
  pushes(command) {
    const [{ plan }, { manifest, entities }] = [this.newest, this.#replica];
    const direction = manifest && directionAsked(command, manifest);
    if (!plan || !direction || plan.stride.is_frozen) return false;
    const [here, [dx, dy]] = [plan.stride.tile, OFFSETS[direction]];
    if (busyAt(plan.stride, command) >= 0 || slide(this.cellAt, here, direction)) return false;
    const ahead = [here[0] + dx, here[1] + dy, here[2]];
    const isPushable = [...entities.values()].some((each) => each.look.tags & Tag.PUSHABLE && isSame(each.tile, ahead));
    return isPushable && landing(this.cellAt, ahead, direction) !== undefined;
  }

  /** The server's path, with its start. It is empty if that cannot be told in time.
   * @param {Tile} start @param {Tile} goal */
  route(start, goal) {
    const key = [start, goal].join();
    if (this.#routes.size > ROUTES_KEPT) this.#routes.clear();
    const route = this.#routes.get(key) ?? this.#search(start, goal);
    this.#routes.set(key, route);
    return route;
  }

  /** @param {Tile} tile */
  cellAt = (tile) => (tile[2] >= MIN_DEPTH && tile[2] < -MIN_DEPTH ? this.#replica.cells.get(keyOf(tile)) : undefined);

  /** @param {Tile} tile */
  exits = (tile) => DIRECTIONS.map((way) => landing(this.cellAt, tile, way)).filter((each) => each !== undefined);

  /** @param {Tile} start @param {Tile} goal */
  #search(start, goal) {
    /** A path enters a warp only to end there. @param {Tile} tile */
    const neighbours = (tile) =>
      this.exits(tile).filter((there) => this.#isWarp(tile) || isSame(there, goal) || !this.#isWarp(there));
    const cell = this.cellAt(goal);
    /** A walk to a solid tile ends beside it. @param {Tile} tile */
    const isGoal = (tile) => cell !== undefined && !isWalkable(cell) && touches(this.cellAt, tile, goal);
    const { tiles, searched } = findPath(neighbours, start, goal, SEARCH_BUDGET, isGoal);
    return searched < SEARCH_BUDGET ? tiles : [];
  }

  /** Only the server knows where a warp leads. @param {Tile} tile */
  #awaitsWarp(tile) {
    const { hero, tick } = this.#replica;
    if (!hero || tick === null) return true;
    return this.#isWarp(tile) && !(isSame(hero.tile, tile) && hero.glide_end < tick * SUBTICKS);
  }

  /** @param {Tile} tile */
  #isWarp(tile) {
    return ((this.cellAt(tile)?.terrain ?? 0) & Terrain.WARP) !== 0;
  }
}

/** Where the clicked path goes on to. @param {Plan} plan @returns {Tile | undefined} */
function nextTile({ stride, route }) {
  const at = route.findIndex((each) => isSame(each, stride.tile));
  return at < 0 ? undefined : route[at + 1];
}
