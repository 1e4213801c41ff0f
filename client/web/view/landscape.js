// The scenery near the window: the ground in cached chunks, and all that stands, already sorted.
// It is looked over again only when tiles or sight change, or the window has moved some way.

import { holds, SIDES, Terrain, tileKey } from "../wire/grid.js";
import { LEVELS, scratch } from "./art.js";
import { Fog, REMEMBERED } from "./fog.js";
import { clamp, grown, overlaps, union } from "./lens.js";
import { byKey, Cutaway, nearestTile, Order } from "./order.js";

/** @import { Frame } from "../presentation/presentation.js" */
/** @import { Cell } from "../replica/replica.js" */
/** @import { Rect } from "../wire/grid.js" */
/** @import { Art, Cutout } from "./art.js" */
/** @import { Lens } from "./lens.js" */
/** @import { Sorted } from "./order.js" */

// Fog and roofs take this long to change: about a step, so that walking moves them steadily.
const FADE_US = 200_000;
// At the very edge of the known, a tree still shows as a silhouette.
const FAINTEST = 0.12;
// In the art's pixels. Small, so that rippling water repaints little else.
const CHUNK_PX = 128;
// Water goes round a few frames, and each is painted only once.
const MOST_CHUNK_PICTURES = 12;
// No tile farther from the hero is drawn, whatever the window, the zoom or the art's size.
const MOST_REACH_TILES = 96;
// The fog's blur needs this many tiles beyond those that show.
const FOG_MARGIN_TILES = 4;
// Art on a near wall is cut down only if it is this tall, so a rug in a doorway stays whole.
const WALL_STOREYS = 3 / 4;

/** One sprite of one tile. `x` and `y` are the centre of the tile's floor, in world pixels, and
 * `box` bounds all its frames. Clarity and opacity fade toward their aims.
 * @typedef {Sorted & {cell: Cell, x: number, y: number, box: Rect, showing: number, isStub: boolean,
 *   clarity: number, opacity: number, clarityAim: number, opacityAim: number,
 *   drawn: {state: number, cutout: Cutout, picture: ImageBitmap} | null}} Piece */

/** A square of the ground, with a picture for each state of its animations that has been seen.
 * @typedef {{area: Rect, pieces: Piece[], animated: Piece[], pictures: Map<string, ImageBitmap>}} Chunk */

export class Landscape {
  /** Back to front. @type {Piece[]} */
  standing = [];
  /** Counts the frames on which it has looked different. */
  revision = 0;
  /** @type {Piece[]} */
  #ground = [];
  /** @type {Piece[]} */
  #animated = [];
  /** By tile. @type {Map<number, Piece[]>} */
  #pieces = new Map();
  /** By `tileKey` of their place. @type {Map<number, Chunk>} */
  #chunks = new Map();
  /** @type {Rect} */
  #area = [0, 0, 0, 0];
  /** Upright strips of `standing`, by their left edges. @type {Map<number, Piece[]>} */
  #strips = new Map();
  #surveyed = -1;
  #eye = -1;
  /** @type {Set<Cell>} */
  #nearWalls = new Set();
  #depths = "";
  #nowUs = -Infinity;
  #chunkZoom;
  #overhang;

  /** @param {Frame} frame @param {Lens} lens @param {Art} art */
  constructor({ manifest, scenery, hero }, lens, art) {
    this.lens = lens;
    this.art = art;
    this.scenery = scenery;
    this.order = new Order(manifest, scenery);
    this.fog = new Fog(manifest, scenery);
    this.cutaway = new Cutaway(scenery, nearestTile(hero));
    this.#chunkZoom = Math.max(lens.zoom, 1);
    this.#overhang = this.#zoomed(union([[0, 0, 1, 1], ...manifest.sprites.map((each) => each.target)]));
  }

  /** Catches up with a frame. @param {{x: number, y: number, depth: number}} tile the one that the camera is on
   * @param {number} nowUs @param {Rect} window in world pixels */
  follow(tile, nowUs, window) {
    const eye = tileKey(tile.x, tile.y, tile.depth);
    const [x, y, width, height] = window;
    const isCovered = holds(this.#area, x, y) && holds(this.#area, x + width, y + height);
    const isStale = this.scenery.revision !== this.#surveyed || !isCovered;
    if (isStale) this.#survey(window, tile);
    if (isStale || eye !== this.#eye) {
      this.cutaway = new Cutaway(this.scenery, tile);
      this.#nearWalls = this.cutaway.nearWalls(this.lens.isometric);
      for (const piece of this.standing) this.#aim(piece, isStale);
    }
    [this.#surveyed, this.#eye] = [this.scenery.revision, eye];
    const most = Math.min((nowUs - this.#nowUs) / FADE_US, 1);
    this.#nowUs = nowUs;
    if (this.fog.fade(most)) this.revision++;
    for (const piece of this.standing) {
      if (piece.clarity === piece.clarityAim && piece.opacity === piece.opacityAim) continue;
      this.revision++;
      piece.clarity = clamp(piece.clarityAim, piece.clarity - most, piece.clarity + most);
      piece.opacity = clamp(piece.opacityAim, piece.opacity - most, piece.opacity + most);
    }
    this.#animate(nowUs / 1000);
  }

  /** @param {CanvasRenderingContext2D} context in world pixels @param {Rect} window */
  drawGround(context, [left, top, width, height]) {
    const side = CHUNK_PX * this.#chunkZoom;
    for (let row = Math.floor(top / side); row * side < top + height; row++) {
      for (let column = Math.floor(left / side); column * side < left + width; column++) {
        const [key, area] = [tileKey(column, row, 0), [column * side, row * side, side, side]];
        const chunk = this.#chunks.get(key) ?? this.#newChunk(area);
        this.#chunks.set(key, chunk);
        context.drawImage(this.#pictureOf(chunk), area[0], area[1], side, side);
      }
    }
    this.fog.draw(context, this.lens);
  }

  /** @param {CanvasRenderingContext2D} context in world pixels @param {Piece} piece */
  drawPiece(context, piece) {
    const { cell, showing, isStub, opacity, x, y } = piece;
    const clarity = Math.round(piece.clarity * LEVELS);
    // Looking its picture up on every frame would cost half as much as drawing it.
    const state = (showing * 2 + Number(isStub)) * (LEVELS + 1) + clarity;
    if (piece.drawn?.state !== state) {
      const cutout = this.cutoutOf(piece);
      piece.drawn = { state, cutout, picture: this.art.shaded(cutout, cell.light, clarity) };
    }
    const { cutout, picture } = piece.drawn;
    if (opacity < 1) context.globalAlpha = opacity;
    drawCutout(context, picture, cutout, x, y, this.lens.zoom);
    if (opacity < 1) context.globalAlpha = 1;
  }

  /** Those of `standing` that may overlap some world pixels. @param {Rect} area */
  standingNear([x, , width]) {
    const side = Math.ceil(2 * this.lens.tileWidth);
    if (width > side) return this.standing;
    const left = Math.floor(x / side) * side;
    const strip =
      this.#strips.get(left) ?? this.standing.filter(({ box }) => box[0] < left + 2 * side && box[0] + box[2] > left);
    this.#strips.set(left, strip);
    return strip;
  }

  /** @param {Piece} piece */
  cutoutOf({ showing, isStub }) {
    return isStub ? this.art.ofStub(showing) : this.art.ofSprite(showing);
  }

  /** @param {Rect} window @param {{x: number, y: number, depth: number}} hero */
  #survey(window, hero) {
    const { scenery, lens } = this;
    const depths = [scenery.lowest, scenery.highest].join();
    if (depths !== this.#depths) {
      // Every key depends on them.
      this.#pieces.clear();
      this.#chunks.clear();
    }
    this.#depths = depths;
    const before = this.#area;
    this.#area = grown(window, 2 * Math.max(lens.tileWidth, lens.tileHeight));
    // A chunk is painted whole, so the ground is needed as far as one can reach.
    const tiles = this.#tilesShowingIn(grown(this.#area, CHUNK_PX * this.#chunkZoom), hero);
    this.#gather(tiles, before);
    this.fog.survey(grown(this.#tilesShowingIn(this.#area, hero), FOG_MARGIN_TILES), hero);

    for (const [key, { area }] of this.#chunks) {
      if (!overlaps(area, this.#area)) this.#chunks.delete(key);
    }
  }

  /** @param {Rect} area @param {{x: number, y: number}} hero @returns {Rect} */
  #tilesShowingIn([x, y, width, height], hero) {
    const { lens, scenery } = this;
    const [left, top, across, down] = this.#overhang;
    const rise = (scenery.highest - scenery.lowest) * lens.storey;
    const start = y - top - down + scenery.lowest * lens.storey;
    const tiles = lens.tilesUnder([x - left - across, start, width + across, height + down + rise]);
    const reach = grown([hero.x, hero.y, 1, 1], MOST_REACH_TILES);
    const [minX, minY] = [0, 1].map((axis) => Math.max(tiles[axis], reach[axis]));
    const [endX, endY] = [0, 1].map((axis) => Math.min(tiles[axis] + tiles[axis + 2], reach[axis] + reach[axis + 2]));
    return [minX, minY, endX - minX, endY - minY];
  }

  /** Takes in the pieces of some tiles, and lets the others go.
   * @param {Rect} tiles @param {Rect} areaBefore */
  #gather([left, top, width, height], areaBefore) {
    const { cells, lowest, highest } = this.scenery;
    const before = this.#pieces;
    [this.#pieces, this.#ground, this.standing, this.#animated] = [new Map(), [], [], []];
    for (let at = 0; at < width * height; at++) {
      for (let depth = lowest; depth <= highest; depth++) {
        const key = tileKey(left + (at % width), top + Math.floor(at / width), depth);
        const cell = cells.get(key);
        if (!cell) continue;
        const held = before.get(key);
        const pieces = held?.[0]?.cell === cell ? held : this.#piecesOf(cell, held, areaBefore);
        this.#pieces.set(key, pieces);
        for (const piece of pieces) this.#keep(piece);
      }
    }
    this.standing.sort(byKey);
    this.#strips.clear();
  }

  /** @param {Piece} piece */
  #keep(piece) {
    const isNear = overlaps(piece.box, this.#area);
    if (piece.isGround) this.#ground.push(piece);
    else if (isNear) this.standing.push(piece);
    if (isNear && this.order.sprites[piece.sprite - 1].frames.length) this.#animated.push(piece);
  }

  /** @param {Cell} cell @param {Piece[] | undefined} replaced @param {Rect} areaBefore */
  #piecesOf(cell, replaced, areaBefore) {
    const { sprites } = this.order;
    const [x, y] = this.lens.pixel(cell.x, cell.y, cell.depth);
    const pieces = this.order.ofCell(cell).map(({ key, layer, sprite, isGround }) => {
      const { target, frames } = sprites[sprite - 1];
      const [dx, dy, width, height] = this.#zoomed(
        union([target, ...frames.map((frame) => sprites[frame.sprite - 1].target)]),
      );
      const box = [x + dx, y + dy, width, height];
      // What is newly disclosed fades in, but a door that opens must not blink.
      const opacity = replaced || !overlaps(box, areaBefore) ? 1 : 0;

      return {
        key,
        layer,
        sprite,
        isGround,
        cell,
        x,
        y,
        box,
        showing: sprite,
        isStub: false,
        clarity: -1,
        opacity,
        clarityAim: 1,
        opacityAim: 1,
        drawn: null,
      };
    });
    for (const piece of [...pieces, ...(replaced ?? [])]) this.#repaintUnder(piece);
    return pieces;
  }

  /** @param {Piece} piece @param {boolean} isFogNew */
  #aim(piece, isFogNew) {
    piece.opacityAim = this.cutaway.hides(piece.cell) ? 0 : 1;
    const { tileHeight, storey } = this.lens;
    const isStub = this.#nearWalls.has(piece.cell) && piece.y - piece.box[1] >= tileHeight / 2 + WALL_STOREYS * storey;
    if (isStub !== piece.isStub) this.revision++;
    piece.isStub = isStub;
    if (!isFogNew) return;
    const { x, y, depth, terrain } = piece.cell;
    // A wall is as clear as what it holds up, or a tower would have stripes; and as what lies beside
    // it, or it would darken whenever the hero stood in its doorway.
    const isWall = terrain & Terrain.OPAQUE;
    const isLive = this.#sees(x, y, depth) || (isWall && SIDES.some(([dx, dy]) => this.#sees(x + dx, y + dy, depth)));
    piece.clarityAim = (FAINTEST + (1 - FAINTEST) * this.fog.edgeAt(x, y)) * (isLive ? 1 : REMEMBERED);
    if (piece.clarity < 0) {
      piece.clarity = piece.clarityAim;
      piece.opacity = Math.min(piece.opacity, piece.opacityAim);
    }
  }

  /** Whether a tile or any above it is in sight. @param {number} x @param {number} y @param {number} from */
  #sees(x, y, from) {
    const { sight, highest } = this.scenery;
    for (let depth = from; depth <= highest; depth++) if (sight.has(tileKey(x, y, depth))) return true;
    return false;
  }

  /** @param {number} nowMs */
  #animate(nowMs) {
    /** The frame that each animated sprite has reached. @type {Map<number, number>} */
    const reached = new Map();
    for (const piece of this.#animated) {
      const showing = reached.get(piece.sprite) ?? frameAt(this.order.sprites[piece.sprite - 1].frames, nowMs);
      reached.set(piece.sprite, showing);
      if (showing === piece.showing) continue;
      piece.showing = showing;
      this.revision++;
    }
  }

  /** @param {Piece} piece */
  #repaintUnder({ isGround, box: [left, top, width, height] }) {
    const side = CHUNK_PX * this.#chunkZoom;
    for (let row = Math.floor(top / side); isGround && row * side < top + height; row++) {
      for (let column = Math.floor(left / side); column * side < left + width; column++) {
        this.#chunks.delete(tileKey(column, row, 0));
      }
    }
  }

  /** @param {Rect} area @returns {Chunk} */
  #newChunk(area) {
    const pieces = this.#ground.filter((each) => overlaps(each.box, area)).sort(byKey);
    const animated = pieces.filter((each) => this.order.sprites[each.sprite - 1].frames.length);
    return { area, pieces, animated, pictures: new Map() };
  }

  /** @param {Chunk} chunk */
  #pictureOf(chunk) {
    const { animated, pictures } = chunk;
    const state = animated.map((each) => each.showing).join();
    if (!pictures.has(state) && pictures.size >= MOST_CHUNK_PICTURES) pictures.clear();
    const picture = pictures.get(state) ?? this.#paintChunk(chunk);
    pictures.set(state, picture);
    return picture;
  }

  /** @param {Chunk} chunk */
  #paintChunk({ area, pieces }) {
    // Making these may need the scratch canvas too, so they come first.
    const cutouts = pieces.map((piece) => this.art.ofSprite(piece.showing));
    const pictures = cutouts.map((cutout) => this.art.shaded(cutout));
    const context = scratch(CHUNK_PX, CHUNK_PX);
    context.fillStyle = `rgb(${this.art.manifest.background.slice(0, 3)})`;
    context.fillRect(0, 0, CHUNK_PX, CHUNK_PX);
    pieces.forEach((piece, at) => {
      const x = Math.floor((piece.x - area[0]) / this.#chunkZoom);
      const y = Math.floor((piece.y - area[1]) / this.#chunkZoom);
      drawCutout(context, pictures[at], cutouts[at], x, y, this.lens.zoom / this.#chunkZoom);
    });
    return context.canvas.transferToImageBitmap();
  }

  /** @param {Rect} rect */
  #zoomed(rect) {
    return rect.map((value) => value * this.lens.zoom);
  }
}

/** Draws a tint of a cutout on whole pixels, with its foot on (x, y).
 * @param {CanvasDrawImage} context @param {ImageBitmap} picture @param {Cutout} cutout
 * @param {number} x @param {number} y @param {number} zoom */
export function drawCutout(context, picture, { box }, x, y, zoom) {
  const left = Math.floor(box[0] * zoom);
  const top = Math.floor(box[1] * zoom);
  const width = Math.ceil((box[0] + box[2]) * zoom) - left;
  context.drawImage(picture, x + left, y + top, width, Math.ceil((box[1] + box[3]) * zoom) - top);
}

/** @param {{sprite: number, duration_ms: number}[]} frames @param {number} nowMs */
function frameAt(frames, nowMs) {
  let intoMs = nowMs % frames.reduce((sum, frame) => sum + frame.duration_ms, 0);
  let at = 0;
  while (at < frames.length - 1 && intoMs >= frames[at].duration_ms) intoMs -= frames[at++].duration_ms;
  return frames[at].sprite;
}
