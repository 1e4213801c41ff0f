// What the server and a predicting client must work out alike: where a step lands, how commands
// become steps, and the path to a click. They are the twins of `steps`, `stride` and
// `tileglide_paths` in the Python protocol package.

import { areJoined, DIRECTIONS, directionOf, isWalkable, isWall, OFFSETS, SUBTICKS, tileKey } from "../wire/grid.js";
import { Flag, MOVEMENT } from "../wire/messages.js";

/** @import { Cell } from "../replica/replica.js" */
/** @import { Direction, Tile } from "../wire/grid.js" */
/** @import { Manifest } from "../wire/manifest.js" */
/** @import { Command, Stride } from "../wire/messages.js" */

/** @typedef {(tile: Tile) => Cell | undefined} CellAt */

// Every step takes the same time. A diagonal costs a little more only to keep paths from weaving.
const [STRAIGHT, DIAGONAL] = [100, 101];

/** @param {Tile} tile */
export const keyOf = (tile) => tileKey(tile[0], tile[1], tile[2]);

/** Orders two lists of numbers by their first difference. @param {number[]} a @param {number[]} b */
function compare(a, b) {
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at]) return a[at] - b[at];
  return 0;
}

/** @param {Tile} a @param {Tile | undefined} b */
export const isSame = (a, b) => b !== undefined && !compare(a, b);

/** Whether a wall on a cell's edge bars a step. @param {Cell | undefined} cell @param {Direction | undefined} way */
const isBarred = (cell, way) => Boolean(cell && way && (cell.edges >> DIRECTIONS.indexOf(way)) & 1);

/** Where a step ends, unless it is blocked or would cut a corner.
 * @param {CellAt} cellAt @param {Tile} tile @param {Direction} direction */
export function landing(cellAt, tile, direction) {
  const [here, [x, y, depth], [dx, dy]] = [cellAt(tile), tile, OFFSETS[direction]];
  if (!here || isBarred(here, direction)) return undefined;
  /** @param {number} toX @param {number} toY */
  const footing = (toX, toY) =>
    [0, 1, -1]
      .map((up) => [toX, toY, depth + up])
      .find((each) => {
        const there = cellAt(each);
        return there && isWalkable(there) && areJoined(here, there);
      });
  if (dx && dy && !(footing(x + dx, y) && footing(x, y + dy))) return undefined;
  return footing(x + dx, y + dy);
}

/** Where a hero's step ends. A blocked diagonal goes along x instead, or else along y.
 * @param {CellAt} cellAt @param {Tile} tile @param {Direction} direction */
export function slide(cellAt, tile, direction) {
  const [dx, dy] = OFFSETS[direction];
  const ways = dx && dy ? [direction, directionOf(dx, 0), directionOf(0, dy)] : [direction];
  return ways.map((way) => way && landing(cellAt, tile, way)).find(Boolean);
}

/** Whether two tiles are adjacent, with no wall on their common edge, nor on both ways round a corner.
 * @param {CellAt} cellAt @param {Tile} here @param {Tile} there */
export function touches(cellAt, here, there) {
  const [dx, dy, up] = there.map((to, axis) => to - here[axis]);
  if (up || Math.abs(dx) > 1 || Math.abs(dy) > 1) return false;
  /** @param {Tile} tile @param {number} x @param {number} y */
  const hasEdgeWall = (tile, x, y) => isBarred(cellAt(tile), directionOf(x, y));
  /** @param {number} x @param {number} y */
  const isShutVia = (x, y) => {
    const side = [here[0] + x, here[1] + y, here[2]];
    return isWall(cellAt(side)) || hasEdgeWall(here, x, y) || hasEdgeWall(side, dx - x, dy - y);
  };
  return !(dx && dy ? isShutVia(dx, 0) && isShutVia(0, dy) : hasEdgeWall(here, dx, dy));
}

/** The way that the player wants to go, in map terms.
 * @param {Command} command @param {Manifest} manifest */
export function directionAsked({ held, pressed }, { projection }) {
  /** Opposite keys cancel out, which would swallow a tap: a fresh press beats a held key.
   * @param {number} less @param {number} more */
  const axis = (less, more) => {
    const flags = pressed & (less | more) ? pressed : held;
    return Math.sign(flags & more) - Math.sign(flags & less);
  };
  const onScreen = directionOf(axis(Flag.LEFT, Flag.RIGHT), axis(Flag.UP, Flag.DOWN));
  return onScreen && DIRECTIONS[(DIRECTIONS.indexOf(onScreen) - +(projection === "isometric")) & 7];
}

/** How long a step takes while some flags are down. @param {Stride} stride @param {number} flags */
export const durationAt = (stride, flags) => (flags & Flag.RUN ? stride.run_duration : stride.walk_duration);

/** The subticks left of a stride's glide on a later command's tick. Below 0, it may step.
 * @param {Stride} stride @param {Command} command */
export const busyAt = (stride, { number }) => Math.max(stride.busy - (number - stride.command) * SUBTICKS, -SUBTICKS);

/** The stride after a later command. Its tile has changed if the command plans a step.
 * @param {Stride} stride @param {Command} command @param {CellAt} cellAt @param {Manifest} manifest
 * @returns {Stride} */
export function advance(stride, command, cellAt, manifest) {
  let [busy, wait] = [busyAt(stride, command), stride.wait - (command.number - stride.command)];
  const direction = directionAsked(command, manifest);
  // A tap in mid-glide is kept for later, but only one: mashing is no faster than holding.
  const isTapped = command.pressed & MOVEMENT && wait < 0;
  const tile = direction && (busy < 0 || isTapped) ? slide(cellAt, stride.tile, direction) : undefined;
  if (tile) {
    wait = Math.floor(busy / SUBTICKS) + 1;
    busy += durationAt(stride, command.held | command.pressed);
  }
  return {
    ...stride,
    command: command.number,
    tile: tile ?? stride.tile,
    busy: Math.max(busy, 0),
    wait: Math.max(wait, 0),
  };
}

/** A* that gives up after it has searched `budget` tiles. `tiles` begin with the start, and lead to
 * the goal or else to the nearest tile that was found.
 * @param {(tile: Tile) => Tile[]} neighbours @param {Tile} start @param {Tile} goal @param {number} budget
 * @param {(tile: Tile) => boolean} [isGoal] accepts other tiles to end on */
export function findPath(neighbours, start, goal, budget, isGoal) {
  /** @typedef {{tile: Tile, cost: number, rank: number[], from?: Node}} Node */
  /** Ranks break ties as the server does. @param {Tile} tile @param {number} cost
   * @param {Node} [from] @returns {Node} */
  const node = (tile, cost, from) => {
    const [dx, dy, up] = goal.map((to, axis) => Math.abs(to - tile[axis]));
    const left = Math.max(dx, dy, up) * STRAIGHT + Math.min(dx, dy) * (DIAGONAL - STRAIGHT);
    return { tile, cost, from, rank: [cost + left, left, ...tile] };
  };
  let [nearest, searched, hasArrived] = [node(start, 0), 0, isSame(start, goal)];
  const [frontier, cheapest] = [[nearest], new Map([[keyOf(start), nearest]])];
  while (frontier.length && searched < budget && !hasArrived) {
    // The budget keeps the frontier too short for a heap to pay.
    const here = frontier.reduce((a, b) => (compare(b.rank, a.rank) < 0 ? b : a));
    frontier.splice(frontier.indexOf(here), 1);
    if (here !== cheapest.get(keyOf(here.tile))) continue;
    searched++;
    hasArrived = isSame(here.tile, goal) || Boolean(isGoal?.(here.tile));
    if (hasArrived || compare(here.rank.slice(1), nearest.rank.slice(1)) < 0) nearest = here;
    for (const tile of neighbours(here.tile)) {
      const cost = here.cost + (tile[0] !== here.tile[0] && tile[1] !== here.tile[1] ? DIAGONAL : STRAIGHT);
      if (cost >= (cheapest.get(keyOf(tile))?.cost ?? Infinity)) continue;
      const there = node(tile, cost, here);
      cheapest.set(keyOf(tile), there);
      frontier.push(there);
    }
  }
  const tiles = [];
  for (let each = /** @type {Node | undefined} */ (nearest); each; each = each.from) tiles.unshift(each.tile);
  return { tiles, searched };
}
