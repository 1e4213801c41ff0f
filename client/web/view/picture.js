// What is drawn where on one frame, and so what a click on it means.

import { fallen } from "../presentation/puppet.js";
import { holds, Terrain } from "../wire/grid.js";
import { Motion, Tag } from "../wire/records.js";
import { isSolid, WASHES } from "./art.js";
import { clamp, grown, overlaps } from "./lens.js";
import { byKey, nearestTile } from "./order.js";

/** @import { Effect } from "../presentation/effects.js" */
/** @import { Frame } from "../presentation/presentation.js" */
/** @import { Actor } from "../presentation/puppet.js" */
/** @import { Rect } from "../wire/grid.js" */
/** @import { Click } from "../wire/messages.js" */
/** @import { Cutout, Wash } from "./art.js" */
/** @import { Landscape, Piece } from "./landscape.js" */
/** @import { Camera } from "./lens.js" */
/** @import { Key } from "./order.js" */

// Room beyond the window for figures and their labels, in a figure's pixels.
const LABEL_ROOM = 48;
// The part of a body that matters, and the distance between the points of it that are tested, in a figure's pixels.
const [BODY_WIDTH, BODY_HEIGHT, SAMPLE_STEP] = [10, 24, 2];
// A ghost starts to show when the first share of that is hidden, and is plainest from the second.
const [TOLERATED, LOST] = [0.5, 0.75];
// Enough of the scenery stays to tell that somebody is behind it.
const GHOST_OPACITY = 2 / 3;
// Beside the hero, this many of the nearest friends, foes and usable things show through, from this many tiles away.
const [MOST_GHOSTS, GHOST_REACH] = [12, 12];
// A click on overhead art looks for its base through this many more tiles of overhead art.
const TALLEST_TOP = 2;

// The share of a death in which the body falls.
const FALLING = 0.3;

/** An actor, with its foot in world pixels. `effects` are those that it has now.
 * @typedef {{key: Key, actor: Actor, cutout: Cutout, x: number, y: number, effects: Effect[] | undefined}} Placed */
/** An actor that shows through the scenery that hides it. @typedef {{placed: Placed, wash: Wash, opacity: number}} Ghost */

export class Picture {
  /** Back to front. @type {Placed[]} */
  placed = [];
  /** @type {Ghost[] | undefined} */
  #ghosts;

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
      if (!holds(near, x, y) || (actor.z > cutaway.depth && cutaway.hides(nearestTile(actor)))) continue;
      const cutout = art.ofActor(actor);
      this.placed.push({ key: order.ofActor(actor), actor, cutout, x, y, effects: effects.get(actor.identity) });
    }
    this.placed.sort(byKey);
  }

  /** Values that are the same for two frames whose actors look the same. */
  appearance() {
    const { effects, destination, shown, nowUs } = this.frame;
    if (effects.length > 0 || destination) return [nowUs];
    /** @type {unknown[]} */
    const values = [shown.hero];
    for (const { x, y, cutout, actor } of this.placed) values.push(x, y, cutout, actor.look, actor.light);
    return values;
  }

  /** The pixels of the window that an actor stands on. @param {Actor} actor @returns {Rect} */
  boxOf(actor) {
    const { camera } = this;
    const [[x, y], tall] = [camera.footOf(actor), actor.figure.stature_px * camera.lens.figureZoom];
    return [x - camera.window[0] - tall / 4, y - camera.window[1] - tall, tall / 2, tall];
  }

  get ghosts() {
    this.#ghosts ??= this.#findGhosts();
    return this.#ghosts;
  }

  #findGhosts() {
    const { hero, actors } = this.frame;
    /** @param {Placed} placed */
    const distance = ({ actor }) => Math.max(Math.abs(actor.x - hero.x), Math.abs(actor.y - hero.y));
    /** @param {Placed} placed */
    const matters = ({ actor }) => actor === hero || actor.look.tags & (Tag.HERO | Tag.FOE | Tag.USABLE);
    const near = this.placed.filter((each) => matters(each) && distance(each) <= GHOST_REACH);
    return near
      .sort((a, b) => distance(a) - distance(b))
      .slice(0, MOST_GHOSTS + 1)
      .flatMap((placed) => {
        const { tags } = placed.actor.look;
        const isFriend = placed.actor === hero || (tags & Tag.HERO && !(tags & Tag.FOE));
        const wash = isFriend ? WASHES.ghost : tags & Tag.FOE ? WASHES.foe : WASHES.usable;
        const opacity = GHOST_OPACITY * clamp((this.#hiddenShare(placed) - TOLERATED) / (LOST - TOLERATED));
        return opacity && actors.includes(placed.actor) ? [{ placed, wash, opacity }] : [];
      });
  }

  /** How much of an actor's body is behind scenery, if that is over `TOLERATED`. @param {Placed} placed */
  #hiddenShare(placed) {
    const zoom = this.landscape.lens.figureZoom;
    const [left, top] = [placed.x - (BODY_WIDTH / 2) * zoom, placed.y - BODY_HEIGHT * zoom];
    const covering = this.#covering([left, top, BODY_WIDTH * zoom, BODY_HEIGHT * zoom], placed);
    const [columns, rows, step] = [BODY_WIDTH / SAMPLE_STEP, BODY_HEIGHT / SAMPLE_STEP, SAMPLE_STEP * zoom];
    const cutouts = covering.map((piece) => this.landscape.cutoutOf(piece));
    const { zoom: tileZoom } = this.landscape.lens;
    let hidden = covering.length && columns * rows;
    // It stops once so much is in the open that no ghost would show.
    for (let at = 0; at < columns * rows && hidden > TOLERATED * columns * rows; at++) {
      const x = left + ((at % columns) + 0.5) * step;
      const y = top + (Math.floor(at / columns) + 0.5) * step;
      if (!covering.some((piece, n) => isSolid(cutouts[n], (x - piece.x) / tileZoom, (y - piece.y) / tileZoom)))
        hidden--;
    }
    return hidden / (columns * rows);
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
    const cell = front ? this.#baseOf(front) : scenery.at(floorX, floorY, scenery.lowest);
    return cell && { type: "walk_to", tile: [cell.x, cell.y, cell.depth] };
  }

  /** The tile that a piece of scenery stands on. The server walks beside it, and uses it. @param {Piece} piece */
  #baseOf(piece) {
    const { lens, scenery, order, standing } = this.landscape;
    const { cell } = piece;
    /** @param {number} x @param {number} y */
    const solidAt = (x, y, depth = cell.depth) => {
      const found = scenery.at(x, y, depth);
      return found && found.terrain & Terrain.BLOCKED ? found : undefined;
    };
    /** @param {Piece} each */
    const isOverhead = (each) => order.sprites[each.sprite - 1].stance === "overhead";
    // An upper wall rises from the street.
    if (solidAt(cell.x, cell.y)) return solidAt(cell.x, cell.y, Math.min(cell.depth, this.frame.hero.tile[2])) ?? cell;
    if (lens.isometric || !isOverhead(piece)) return cell;
    // A top-down map draws the top of a statue or a tree on the tiles behind its base.
    for (let y = cell.y + 1; y <= cell.y + 1 + TALLEST_TOP; y++) {
      const base = solidAt(cell.x, y);
      if (base) return solidAt(cell.x - 1, y) && solidAt(cell.x + 1, y) ? cell : base;
      if (!standing.some((each) => each.cell === scenery.at(cell.x, y, cell.depth) && isOverhead(each))) break;
    }
    return cell;
  }

  /** The solid scenery in some world pixels, front first. @param {Rect} area @param {Placed} [behind] where to stop */
  #covering(area, behind) {
    const standing = this.landscape.standingNear(area);
    const found = [];
    for (let at = standing.length - 1; at >= 0; at--) {
      const piece = standing[at];
      if (!overlaps(piece.box, area)) continue;
      if (behind && byKey(piece, behind) < 0) break;
      if (piece.opacity > 0.5) found.push(piece);
    }
    return found;
  }

  /** @param {Piece} piece @param {number} x @param {number} y */
  #holds(piece, x, y) {
    const { lens } = this.landscape;
    return isSolid(this.landscape.cutoutOf(piece), (x - piece.x) / lens.zoom, (y - piece.y) / lens.zoom);
  }

  /** The entity whose pixel it is. Failing that, a click between two legs still counts, and so does a
   * finger that just misses a friend, a foe or something usable. Beside a crate, a miss means the floor.
   * @param {number} x @param {number} y @param {Piece | undefined} cover @param {number} slack */
  #entityAt(x, y, cover, slack) {
    const zoom = this.landscape.lens.figureZoom;
    /** @param {Placed} placed */
    const isHit = (placed) => isSolid(placed.cutout, (x - placed.x) / zoom, (y - placed.y) / zoom);
    /** @param {Placed} placed */
    const isNear = (placed) => {
      const { tags } = placed.actor.look;
      const margin = tags & (Tag.HERO | Tag.FOE | Tag.USABLE) ? slack / zoom : 0;
      if (tags & Tag.PUSHABLE) return isHit(placed);
      return holds(grown(placed.cutout.box, margin), (x - placed.x) / zoom, (y - placed.y) / zoom);
    };
    const near = this.placed.filter(
      (each) =>
        isNear(each) &&
        (!cover || byKey(each, cover) > 0 || this.ghosts.some((ghost) => ghost.placed === each)) &&
        this.frame.actors.includes(each.actor) && // and not a body that is fading away
        !(each.actor.motionFlags & Motion.PROJECTILE) &&
        each.actor !== this.frame.hero,
    );
    return near.findLast(isHit) ?? near.at(-1);
  }
}

/** The body of an entity that has died. It falls, if it has not fallen yet. @param {Effect} death */
function bodyOf({ actor, progress }) {
  const reached = actor.clip.kind === "fallen" ? actor.frame / actor.clip.frames : 0;
  const look = { ...actor.look, pose: /** @type {const} */ ("fallen"), name: "", badges: [] };
  return { ...actor, ...fallen(actor.figure, reached + progress / FALLING), look };
}
