// What is drawn where on one frame, and so what a click on it means.

import { fallen } from "../presentation/puppet.js";
import { holds, isWalkable, OFFSETS, Terrain, tileKey } from "../wire/grid.js";
import { Motion, Status } from "../wire/records.js";
import { isSolid } from "./art.js";
import { clamp, grown, overlaps } from "./lens.js";
import { byKey, nearestTile } from "./order.js";

/** @import { Effect } from "../presentation/effects.js" */
/** @import { Frame } from "../presentation/presentation.js" */
/** @import { Actor } from "../presentation/puppet.js" */
/** @import { Cell } from "../replica/replica.js" */
/** @import { Rect } from "../wire/grid.js" */
/** @import { Click } from "../wire/messages.js" */
/** @import { Cutout } from "./art.js" */
/** @import { Landscape, Piece } from "./landscape.js" */
/** @import { Camera } from "./lens.js" */
/** @import { Key } from "./order.js" */

// Room beyond the window for figures and their labels, in a figure's pixels.
const LABEL_ROOM = 48;
// The part of the hero that matters, in a figure's pixels.
const [BODY_WIDTH, BODY_HEIGHT] = [10, 24];
// A ghost starts to show when the first share of that is hidden, and is plainest from the second.
const [TOLERATED, LOST] = [0.5, 0.75];
// Enough of the scenery stays to tell that the hero is behind it.
const GHOST_OPACITY = 2 / 3;

// The share of a death in which the body falls.
const FALLING = 0.3;

/** An actor, with its foot in world pixels. `effects` are those that it has now.
 * @typedef {{key: Key, actor: Actor, cutout: Cutout, x: number, y: number, effects: Effect[] | undefined}} Placed */

export class Picture {
  /** Back to front. @type {Placed[]} */
  placed = [];

  /** @param {Frame} frame @param {Camera} camera @param {Landscape} landscape */
  constructor(frame, camera, landscape) {
    this.frame = frame;
    this.camera = camera;
    this.landscape = landscape;
    const { order, cutaway, art, lens } = landscape;
    const tallest = Math.max(...frame.manifest.figures.map((figure) => figure.stature_px));
    const near = grown(camera.window, (tallest + LABEL_ROOM) * lens.figureZoom);
    /** @type {Map<number, Effect[]>} */
    const effects = new Map();
    for (const each of frame.effects)
      effects.set(each.actor.identity, [...(effects.get(each.actor.identity) ?? []), each]);
    for (const actor of [...frame.actors, ...frame.effects.filter(({ kind }) => kind === "died").map(bodyOf)]) {
      const [x, y] = camera.footOf(actor);
      if (!holds(near, x, y) || cutaway.hides(nearestTile(actor))) continue;
      const cutout = art.ofActor(actor);
      this.placed.push({ key: order.ofActor(actor), actor, cutout, x, y, effects: effects.get(actor.identity) });
    }
    this.placed.sort(byKey);
  }

  /** Values that are the same for two frames whose actors look the same. */
  appearance() {
    const { effects, destination, shown, nowUs } = this.frame;
    /** @type {unknown[]} */
    const values = [shown.hero, (effects.length > 0 || destination) && nowUs];
    for (const { x, y, cutout, actor } of this.placed) values.push(x, y, cutout, actor.look, actor.light);
    return values;
  }

  /** How plainly an actor shows through the scenery that hides it. @param {Placed} placed */
  ghostOpacity(placed) {
    const zoom = this.landscape.lens.figureZoom;
    const [left, top] = [placed.x - (BODY_WIDTH / 2) * zoom, placed.y - BODY_HEIGHT * zoom];
    const covering = this.#covering([left, top, BODY_WIDTH * zoom, BODY_HEIGHT * zoom]).filter(
      (piece) => byKey(piece, placed) > 0,
    );
    let hidden = 0;
    for (let at = 0; covering.length && at < BODY_WIDTH * BODY_HEIGHT; at++) {
      const [x, y] = [left + (at % BODY_WIDTH) * zoom, top + Math.floor(at / BODY_WIDTH) * zoom];
      if (covering.some((piece) => this.#holds(piece, x, y))) hidden++;
    }
    return GHOST_OPACITY * clamp((hidden / (BODY_WIDTH * BODY_HEIGHT) - TOLERATED) / (LOST - TOLERATED));
  }

  /** What is drawn at a pixel of the window: an entity, or else a place.
   * @param {number[]} pixel @param {number} slack how far a finger may miss an entity by
   * @returns {Click | undefined} */
  pick([across, down], slack = 0) {
    const [x, y] = [across + this.camera.window[0] + 0.5, down + this.camera.window[1] + 0.5];
    const { lens, scenery } = this.landscape;
    const front = this.#covering([x, y, 1, 1]).find((piece) => this.#holds(piece, x, y));
    const actor = this.#entityAt(x, y, front, slack)?.actor;
    if (actor) return { type: "target", entity_id: actor.id, generation: actor.generation, tile: actor.tile };
    const [floorX, floorY] = lens.unproject(x, y, scenery.lowest).map(Math.round);
    const cell = front ? this.#footOf(front.cell) : scenery.at(floorX, floorY, scenery.lowest);
    return cell && { type: "walk_to", tile: [cell.x, cell.y, cell.depth] };
  }

  /** Where to stand for a click on scenery. For a wall, that is on the hero's side of it.
   * @param {Cell} cell */
  #footOf(cell) {
    if (isWalkable(cell) || cell.terrain & (Terrain.DOOR | Terrain.WARP)) return cell;
    const [{ scenery }, [heroX, heroY, heroDepth]] = [this.frame, this.frame.hero.tile];
    const depths = [cell.depth, Math.min(cell.depth, heroDepth)]; // an upper wall rises from the street
    const floors = Object.values(OFFSETS)
      .flatMap(([dx, dy]) => depths.flatMap((depth) => scenery.at(cell.x + dx, cell.y + dy, depth) ?? []))
      .filter(isWalkable)
      .map((floor) => {
        const { x, y, depth } = floor;
        const way = Math.hypot(x - heroX, y - heroY) + 2 * Math.hypot(x - cell.x, y - cell.y);
        return { floor, key: [Number(!scenery.sight.has(tileKey(x, y, depth))), Number(depth !== heroDepth), way] };
      });
    return floors.sort(byKey)[0]?.floor ?? cell;
  }

  /** The solid scenery in some world pixels, front first. @param {Rect} area */
  #covering(area) {
    return this.landscape.standing.filter((piece) => piece.opacity > 0.5 && overlaps(piece.box, area)).reverse();
  }

  /** @param {Piece} piece @param {number} x @param {number} y */
  #holds(piece, x, y) {
    const { art, lens } = this.landscape;
    return isSolid(art.ofSprite(piece.showing), (x - piece.x) / lens.zoom, (y - piece.y) / lens.zoom);
  }

  /** The one whose pixel it is. Failing that, a click between two legs still counts.
   * @param {number} x @param {number} y @param {Piece | undefined} cover @param {number} slack */
  #entityAt(x, y, cover, slack) {
    const zoom = this.landscape.lens.figureZoom;
    const near = this.placed.filter(
      (each) =>
        holds(grown(each.cutout.box, slack / zoom), (x - each.x) / zoom, (y - each.y) / zoom) &&
        (!cover || byKey(each, cover) > 0) &&
        // A server that lists no game takes only creatures as targets.
        (this.frame.shown.game || each.actor.look.sub_layer === "actor") &&
        this.frame.actors.includes(each.actor) && // and not a body that is fading away
        !(each.actor.motionFlags & Motion.PROJECTILE) &&
        each.actor !== this.frame.hero,
    );
    return near.findLast((each) => isSolid(each.cutout, (x - each.x) / zoom, (y - each.y) / zoom)) ?? near.at(-1);
  }
}

/** The body of one who is gone, which falls if it has not yet. @param {Effect} death */
function bodyOf({ actor, progress }) {
  const reached = actor.clip.kind === "fallen" ? actor.frame / actor.clip.frames : 0;
  const look = { ...actor.look, status: Status.FALLEN };
  return { ...actor, ...fallen(actor.figure, reached + progress / FALLING), look };
}
