// What is drawn where on one frame, and so what a click on it means.

import { holds, Terrain } from "../wire/grid.js";
import { Motion } from "../wire/records.js";
import { isSolid } from "./art.js";
import { clamp, grown, overlaps } from "./lens.js";
import { byKey, nearestTile, Phase } from "./order.js";

/** @import { Frame } from "../presentation/presentation.js" */
/** @import { Actor } from "../presentation/puppet.js" */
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

/** An actor, with its foot in world pixels.
 * @typedef {{key: Key, actor: Actor, cutout: Cutout, x: number, y: number}} Placed */

export class Picture {
  /** Back to front. @type {Placed[]} */
  placed = [];

  /** @param {Frame} frame @param {Camera} camera @param {Landscape} landscape */
  constructor(frame, camera, landscape) {
    this.frame = frame;
    this.camera = camera;
    this.landscape = landscape;
    const { order, cutaway, art, lens } = landscape;
    for (const actor of frame.actors) {
      const [x, y] = camera.footOf(actor);
      const near = grown(camera.window, (actor.figure.stature_px + LABEL_ROOM) * lens.figureZoom);
      if (!holds(near, x, y) || cutaway.hides(nearestTile(actor))) continue;
      this.placed.push({ key: order.ofActor(actor), actor, cutout: art.ofActor(actor), x, y });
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

  /** The creature at a pixel of the window, or else the place.
   * @param {number[]} pixel @param {number} slack how far a finger may miss a creature by
   * @returns {Click | undefined} */
  pick([across, down], slack = 0) {
    const [x, y] = [across + this.camera.window[0] + 0.5, down + this.camera.window[1] + 0.5];
    const { lens, scenery } = this.landscape;
    const pieces = this.#covering([x, y, 1, 1]).filter((piece) => this.#holds(piece, x, y));
    const actor = this.#creatureAt(x, y, pieces[0], slack)?.actor;
    if (actor) return { type: "target", entity_id: actor.id, generation: actor.generation, tile: actor.tile };
    const [floorX, floorY] = lens.unproject(x, y, scenery.lowest).map(Math.round);
    const cell =
      pieces.find((piece) => piece.phase === Phase.FLOOR || piece.cell.terrain & (Terrain.DOOR | Terrain.WARP))?.cell ??
      scenery.at(floorX, floorY, scenery.lowest) ??
      pieces[0]?.cell;
    return cell && { type: "walk_to", tile: [cell.x, cell.y, cell.depth] };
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
  #creatureAt(x, y, cover, slack) {
    const zoom = this.landscape.lens.figureZoom;
    const near = this.placed.filter(
      (each) =>
        holds(grown(each.cutout.box, slack / zoom), (x - each.x) / zoom, (y - each.y) / zoom) &&
        (!cover || byKey(each, cover) > 0) &&
        each.actor.look.sub_layer === "actor" &&
        !(each.actor.motionFlags & Motion.PROJECTILE) &&
        each.actor !== this.frame.hero,
    );
    return near.findLast((each) => isSolid(each.cutout, (x - each.x) / zoom, (y - each.y) / zoom)) ?? near.at(-1);
  }
}
