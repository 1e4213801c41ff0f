// Draws frames on a canvas: the ground, then one queue of scenery and actors, then annotations.

import { SIDES } from "../wire/grid.js";
import { Annotations } from "./annotations.js";
import { Art, newCanvas, WASHES } from "./art.js";
import { Director } from "./director.js";
import { drawCutout, Landscape } from "./landscape.js";
import { Camera, clamp, grown, Lens, overlaps } from "./lens.js";
import { byKey, nearestTile } from "./order.js";
import { Picture } from "./picture.js";

/** @import { Frame } from "../presentation/presentation.js" */
/** @import { Rect } from "../wire/grid.js" */
/** @import { Placed } from "./picture.js" */

// A figure is never so dark that it cannot be told from the floor.
const LEAST_LIGHT = 96;
// Half the width of a shadow, in a figure's pixels, for each tile that it is wide.
const SHADOW_RADII = { item: 4, actor: 7, flying: 3 };
const GLOW_RADIUS = 17;
// A hit flashes for this share of its damage number's time.
const FLASH = 0.15;
// A body starts to fade at this share of its death.
const FADING = 0.4;
// In the dark, the hero and whatever glows stand in a pool of lamplight this many tiles in radius.
const [POOL_TILES, LAMPLIGHT] = [3.5, [255, 228, 184]];
// Light is smooth, so it is painted this many times smaller than the canvas.
const LIGHT_SHRINK = 8;

/** @typedef {{zoomSteps: number, pixelRatio: number, pointer: number[] | null,
 *   serverTiles: boolean, stage?: {clear: Rect, covers: Rect[], isCrowded: boolean}}} Overlay */

export class View {
  /** What the last frame drew where. @type {Picture | null} */
  picture = null;
  director = new Director();
  #light = newCanvas(1, 1);
  /** @type {{art: Art, radius: number, cutout: Placed["cutout"], picture: ImageBitmap} | undefined} */
  #shadow;
  #context;
  #annotations = new Annotations();
  /** @type {unknown[]} */
  #drawn = [];

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    const context = canvas.getContext("2d", { alpha: false });
    if (!context) throw new Error("this browser gives no canvas");
    this.#context = context;
    canvas.addEventListener("contextrestored", () => this.#drawn.splice(0));
  }

  /** @param {number} width @param {number} height in the screen's own pixels */
  resize(width, height) {
    Object.assign(this.#context.canvas, { width, height });
    this.#drawn = [];
    this.director.cut();
  }

  /** Covers the canvas, unless the picture is as the last. Returns which.
   * @param {Frame} frame @param {(ImageBitmap | null)[]} images those of the frame's manifest
   * @param {Overlay} overlay */
  draw(frame, images, overlay) {
    const context = this.#context;
    const { width, height } = context.canvas;
    const { zoom, anchor } = this.director.aim(frame, [width, height], overlay);
    const landscape = this.#landscapeFor(frame, images, zoom);
    const followed = followedIn(frame);
    const camera = new Camera(landscape.lens, [width, height], anchor, followed ?? frame.view);
    landscape.follow(eyeOf(frame, followed), frame.nowUs, camera.window);
    const picture = new Picture(frame, camera, landscape);
    this.picture = picture;

    const before = this.#drawn;
    this.#drawn = [landscape, landscape.revision, ...camera.window, ...picture.appearance()];
    this.#drawn.push(overlay.pixelRatio, overlay.pointer, overlay.serverTiles && frame.nowUs, ...frame.view.light);
    if (before.length === this.#drawn.length && before.every((each, at) => each === this.#drawn[at])) {
      return false;
    }
    context.setTransform(1, 0, 0, 1, -camera.window[0], -camera.window[1]);
    context.imageSmoothingEnabled = false;
    landscape.drawGround(context, camera.window);
    this.#annotations.drawOnGround(context, picture, overlay);
    this.#drawQueue(picture);
    this.#drawLight(picture);
    for (const { placed, wash, opacity } of picture.ghosts) this.#drawWash(placed, picture, wash, opacity);
    this.#annotations.draw(context, picture, overlay);
    return true;
  }

  /** @param {Frame} frame @param {(ImageBitmap | null)[]} images @param {number} zoom */
  #landscapeFor(frame, images, zoom) {
    const before = this.picture?.landscape;
    const art =
      before?.art.images === images && before.art.manifest === frame.manifest
        ? before.art
        : new Art(frame.manifest, images);
    if (before?.art === art && before.scenery === frame.scenery && before.lens.zoom === zoom) return before;
    return new Landscape(frame, new Lens(frame.manifest, zoom), art);
  }

  /** @param {Picture} picture */
  #drawQueue(picture) {
    const { landscape, camera } = picture;
    // Those that are placed only for their labels, beyond the window's edge, need no drawing.
    const [near, zoom] = [grown(camera.window, GLOW_RADIUS * camera.lens.figureZoom), camera.lens.figureZoom];
    const placed = picture.placed.filter(({ x, y, cutout: { box } }) =>
      overlaps([x + box[0] * zoom, y + box[1] * zoom, box[2] * zoom, box[3] * zoom], near),
    );
    const { standing, scenery } = landscape;
    // Shadows on the ground go first, so that none falls on a wall or on other feet.
    for (const each of placed) if (each.actor.z <= scenery.lowest) this.#drawShadow(each, picture);
    let next = 0;
    for (const piece of standing) {
      while (next < placed.length && byKey(placed[next], piece) < 0) this.#drawActor(placed[next++], picture);
      if (piece.opacity && overlaps(piece.box, camera.window)) landscape.drawPiece(this.#context, piece);
    }
    while (next < placed.length) this.#drawActor(placed[next++], picture);
  }

  /** Multiplies the view's light into all that has been drawn. @param {Picture} picture */
  #drawLight({ frame, placed, camera: { window, lens } }) {
    const ambient = frame.view.light.slice(0, 3);
    if (ambient.every((band) => band === 255)) return;
    const [light, context] = [this.#light, this.#context];
    const [width, height] = [window[2], window[3]].map((side) => Math.ceil(side / LIGHT_SHRINK));
    Object.assign(light.canvas, { width, height });
    light.fillStyle = `rgb(${ambient})`;
    light.fillRect(0, 0, width, height);
    const pool = light.createRadialGradient(0, 0, 0, 0, 0, 1);
    const lamplight = LAMPLIGHT.map((band, at) => Math.max(band, ambient[at]));
    for (const at of [0, 0.25, 0.5, 0.75, 1]) pool.addColorStop(at, `rgba(${lamplight},${1 - at * at * (3 - 2 * at)})`);
    light.fillStyle = pool;
    const reach = (POOL_TILES * (lens.isometric ? Math.SQRT1_2 : 1)) / LIGHT_SHRINK;
    for (const { actor, x, y } of placed) {
      if (actor !== frame.hero && !actor.figure.glow[3]) continue;
      const [across, down] = [(x - window[0]) / LIGHT_SHRINK, (y - window[1]) / LIGHT_SHRINK];
      light.setTransform(reach * lens.tileWidth, 0, 0, reach * lens.tileHeight, across, down);
      light.fillRect(-1, -1, 2, 2);
    }
    Object.assign(context, { globalCompositeOperation: "multiply", imageSmoothingEnabled: true });
    context.drawImage(light.canvas, window[0], window[1], width * LIGHT_SHRINK, height * LIGHT_SHRINK);
    Object.assign(context, { globalCompositeOperation: "source-over", imageSmoothingEnabled: false });
  }

  /** @param {Placed} placed @param {Picture} picture */
  #drawActor(placed, picture) {
    const { actor, cutout, x, y } = placed;
    const { art, lens, scenery } = picture.landscape;
    const glows = actor.figure.glow[3] > 0;
    if (actor.z > scenery.lowest) this.#drawShadow(placed, picture);
    if (glows) this.#drawGlow(placed, lens.figureZoom);
    if (actor.id === picture.frame.shown.hero?.target_id) {
      const rim = Math.max(Math.round(lens.figureZoom), 1);
      for (const [dx, dy] of SIDES.map((side) => side.map((part) => part * rim))) {
        this.#drawWash({ ...placed, x: x + dx, y: y + dy }, picture, WASHES.target, 1);
      }
    }
    const body = art.shaded(cutout, glows ? 255 : Math.max(actor.light, LEAST_LIGHT));
    const death = placed.effects?.find(({ kind }) => kind === "died");
    if (death) this.#context.globalAlpha = clamp((1 - death.progress) / (1 - FADING));
    drawCutout(this.#context, body, cutout, x, y, lens.figureZoom);
    if (death) this.#context.globalAlpha = 1;
    for (const { kind, progress } of placed.effects ?? []) {
      const flash = actor === picture.frame.hero ? WASHES.hurt : WASHES.flash;
      if (kind === "damage" && progress < FLASH) this.#drawWash(placed, picture, flash, 0.75);
      if (kind === "return") this.#drawWash(placed, picture, WASHES.flash, 1 - progress);
    }
  }

  /** @param {Placed} placed @param {Picture} picture @param {import("./art.js").Wash} wash
   * @param {number} opacity */
  #drawWash({ cutout, x, y }, { landscape }, wash, opacity) {
    if (opacity <= 0) return;
    this.#context.globalAlpha = opacity;
    drawCutout(this.#context, landscape.art.washed(cutout, wash), cutout, x, y, landscape.lens.figureZoom);
    this.#context.globalAlpha = 1;
  }

  /** @param {Placed} placed @param {Picture} picture */
  #drawShadow({ actor: { look }, x, y }, { landscape: { art, lens } }) {
    const radius = SHADOW_RADII[look.sub_layer] * look.size;
    // Nearly all shadows are of one size.
    if (radius !== this.#shadow?.radius || art !== this.#shadow.art) {
      const cutout = art.ofShadow(radius);
      this.#shadow = { art, radius, cutout, picture: art.shaded(cutout) };
    }
    drawCutout(this.#context, this.#shadow.picture, this.#shadow.cutout, x, y, lens.figureZoom);
  }

  /** @param {Placed} placed @param {number} zoom */
  #drawGlow({ actor: { figure }, x, y }, zoom) {
    const [radius, middle] = [GLOW_RADIUS * zoom, y - figure.stature_px * zoom * 0.6];
    const glow = this.#context.createRadialGradient(x, middle, 0, x, middle, radius);
    for (const at of [0, 0.25, 0.5, 0.75, 1]) {
      const share = 1 - at * at * (3 - 2 * at);
      glow.addColorStop(at, `rgba(${figure.glow.slice(0, 3)},${(figure.glow[3] / 255) * share})`);
    }
    this.#context.fillStyle = glow;
    this.#context.fillRect(x - radius, middle - radius, 2 * radius, 2 * radius);
  }
}

/** The actor that the camera is on, if any. @param {Frame} frame */
function followedIn({ view, hero, actors }) {
  /** @param {Frame["hero"]} actor */
  const isFollowed = ({ x, y, z, look: { size } }) =>
    x + (size - 1) / 2 === view.x && y + (size - 1) / 2 === view.y && z === view.z;
  if (view.framing) return undefined;
  return isFollowed(hero) ? hero : actors.find(isFollowed);
}

/** The tile that sight is counted from, and whose roof is cut away.
 * @param {Frame} frame @param {Frame["hero"] | undefined} followed */
function eyeOf({ view, hero, shown }, followed) {
  if (followed || !(shown.view?.camera || shown.hero?.is_watching)) return nearestTile(followed ?? hero);
  return { x: Math.round(view.x), y: Math.round(view.y), depth: Math.floor(view.z) };
}
