// The minimap and the region map: a pixel for each tile seen, dimmed where it is remembered.

import { SIDES, Terrain, tileKey } from "../wire/grid.js";
import { Tag } from "../wire/records.js";
import { meanOf, scratch } from "./art.js";
import { REMEMBERED } from "./fog.js";
import { grown } from "./lens.js";
import { Tone } from "./theme.js";

/** @import { Cell } from "../replica/replica.js" */
/** @import { Art } from "./art.js" */
/** @import { Picture } from "./picture.js" */

// How far the two maps reach from the hero, in tiles.
const [MINIMAP_REACH, REGION_REACH] = [32, 192];
// A tile's width, in CSS pixels.
const [MINIMAP_TILE_PX, LARGEST_TILE_PX] = [6, 24];
const [WARP_COLOUR, DOOR_COLOUR] = [
  [200, 140, 255],
  [252, 216, 80],
];

// The terrain costs far more than the dots, so it is painted again only this often, or in a new place.
const TERRAIN_US = 1_000_000;

/** @type {{inputs: unknown[], tiles: number[], terrain: ImageBitmap, seen: number[]} | undefined} */
let painted;
/** @type {WeakMap<Cell, number[]>} */
const colours = new WeakMap();

/** @param {HTMLCanvasElement} canvas @param {Picture} picture
 * @param {boolean} isWhole whether to fit all that has been seen, or follow the hero */
export function drawChart(canvas, { frame, landscape }, isWhole) {
  const context = canvas.getContext("2d");
  const ratio = devicePixelRatio;
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * ratio));
  if (!context || !width) return;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  context.clearRect(0, 0, width, height);
  const { isometric } = landscape.lens;
  const { view } = frame;
  const [heroX, heroY, depth] = frame.shown.hero?.is_watching
    ? [view.x, view.y, view.z].map(Math.round)
    : frame.hero.tile;
  const inputs = [landscape, isWhole, depth, Math.floor(frame.nowUs / TERRAIN_US), heroX >> 4, heroY >> 4];
  if (!painted?.inputs.every((each, at) => each === inputs[at])) {
    const tiles = grown([heroX, heroY, 1, 1], isWhole ? REGION_REACH : MINIMAP_REACH);
    painted = { inputs, tiles, ...paintTerrain(tiles, depth, landscape) };
  }
  const { terrain, seen, tiles } = painted;

  /** @param {number} x @param {number} y */
  const project = (x, y) => (isometric ? [(x - y) / 2, (x + y) / 4] : [x, y]);
  const [across, down] = [seen[2] - seen[0] + 4, seen[3] - seen[1] + 4];
  const fitted = isometric
    ? Math.min(2 * width, 4 * height) / (across + down)
    : Math.min(width / across, height / down);
  const scale = isWhole ? Math.min(fitted, LARGEST_TILE_PX * ratio) : MINIMAP_TILE_PX * ratio;
  const centre = isWhole ? [(seen[0] + seen[2]) / 2, (seen[1] + seen[3]) / 2] : [heroX, heroY];
  /** @param {number} x @param {number} y */
  const place = (x, y) =>
    project(x - centre[0], y - centre[1]).map((at, axis) => at * scale + [width, height][axis] / 2);

  const [[a, b], [c, d], [e, f]] = [project(scale, 0), project(0, scale), place(tiles[0] - 0.5, tiles[1] - 0.5)];
  context.setTransform(a, b, c, d, e, f);
  context.imageSmoothingEnabled = false;
  context.drawImage(terrain, 0, 0);
  context.resetTransform();
  context.lineWidth = ratio;
  const radius = Math.max(scale / 3, 2.5 * ratio);
  for (const { look, tile } of frame.actors) {
    const isShown = look.sub_layer === "actor" && (look.pose !== "fallen" || look.tags & Tag.HERO);
    if (isShown) drawDot(context, place(tile[0], tile[1]), radius, look);
  }
  if (frame.actors.includes(frame.hero))
    drawDot(context, place(heroX, heroY), radius + ratio, frame.hero.look, Tone.GOLD);
}

/** Friends are blue and foes are red diamonds, so that neither is told by colour alone.
 * @param {CanvasRenderingContext2D} context @param {number[]} centre @param {number} radius
 * @param {Picture["frame"]["hero"]["look"]} look @param {string} [tone] */
function drawDot(context, [x, y], radius, { tags, pose }, tone) {
  const isFoe = !tone && tags & Tag.FOE;
  const colour = tone ?? (isFoe ? Tone.RED : tags & Tag.HERO ? Tone.ICE : Tone.PAPER);
  context.beginPath();
  if (isFoe) for (const [dx, dy] of SIDES) context.lineTo(x + 1.4 * radius * dx, y + 1.4 * radius * dy);
  else context.arc(x, y, radius, 0, 2 * Math.PI);
  context.closePath();
  [context.fillStyle, context.strokeStyle] = pose === "fallen" ? [Tone.INK, colour] : [colour, Tone.INK];
  context.fill();
  context.stroke();
}

/** @param {number[]} tiles @param {number} heroDepth @param {Picture["landscape"]} landscape */
function paintTerrain([left, top, side], heroDepth, { scenery, art }) {
  // The hero's own depth, or else what lies below it, or else a roof.
  const depths = [];
  for (let depth = heroDepth; depth >= scenery.lowest; depth--) depths.push(depth);
  for (let depth = heroDepth + 1; depth <= scenery.highest; depth++) depths.push(depth);
  const pixels = new ImageData(side, side);
  let seen = [Infinity, Infinity, -Infinity, -Infinity];
  const [minX, minY, across, down] = art.manifest.bounds;
  for (let y = Math.max(top, minY); y < Math.min(top + side, minY + down); y++) {
    for (let x = Math.max(left, minX); x < Math.min(left + side, minX + across); x++) {
      const depth = depths.find((each) => scenery.at(x, y, each)?.sprites.length);
      const cell = depth !== undefined && scenery.at(x, y, depth);
      if (!cell) continue;
      const at = 4 * ((y - top) * side + x - left);
      pixels.data.set(colourOf(cell, art), at);
      pixels.data[at + 3] = 255 * (scenery.sight.has(tileKey(x, y, depth)) ? 1 : REMEMBERED);
      seen = [Math.min(seen[0], x), Math.min(seen[1], y), Math.max(seen[2], x), y];
    }
  }
  const context = scratch(side, side);
  context.putImageData(pixels, 0, 0);
  return { terrain: context.canvas.transferToImageBitmap(), seen };
}

/** @param {Cell} cell @param {Art} art */
function colourOf(cell, art) {
  if (cell.terrain & (Terrain.WARP | Terrain.DOOR)) return cell.terrain & Terrain.WARP ? WARP_COLOUR : DOOR_COLOUR;
  const colour =
    colours.get(cell) ??
    cell.sprites.reduce(
      (under, [, sprite]) => {
        const mean = meanOf(art.ofSprite(sprite));
        return under.map((band, at) => band + (mean[at] - band) * mean[3]);
      },
      [20, 16, 30],
    );
  colours.set(cell, colour);
  return colour;
}
