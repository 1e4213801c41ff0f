// A region's projection and art.

import { bytes, checked, choice, flags, i16, list, struct, text, tuple, u8, u16, within } from "./fields.js";
import { bounds, side } from "./grid.js";

export const Flip = { HORIZONTAL: 1, VERTICAL: 2, DIAGONAL: 4 };
export const clipKind = choice(["idle", "walk", "strike", "throw", "cast", "fallen"]);

export const colour = tuple({ red: u8, green: u8, blue: u8, alpha: u8 });
const rect = tuple({ x: u16, y: u16, width: side, height: side });

const sprite = struct({
  image: u16,
  source: rect,
  target: tuple({ x: i16, y: i16, width: side, height: side }),
  stance: choice(["ground", "upright", "overhead"]),
  flip: flags(7),
  tint: colour,
  frames: list(u8, struct({ sprite: u16, duration_ms: within(u16, 1) })),
});

const clip = struct({
  kind: clipKind,
  first: rect,
  frames: within(u8, 1),
  facings: checked(u8, (count) => count === 1 || count === 8, "it is not 1 or 8"),
});

const figure = struct({
  name: text(48),
  image: u16,
  foot_x: i16,
  foot_y: i16,
  stature_px: within(u16, 0, 4096),
  frames_per_tile: within(u8, 1),
  glow: colour,
  clips: list(within(u8, 1, 6), clip),
});

export const manifest = checked(
  struct({
    projection: choice(["isometric", "orthogonal"]),
    tile_width: within(u16, 1, 1024),
    tile_height: within(u16, 1, 1024),
    storey_px: within(u16, 0, 4096),
    figure_scale: within(u8, 1, 64),
    background: colour,
    bounds,
    images: list(within(u16, 0, 4096), struct({ sha256: bytes(32), colour_key: colour })),
    sprites: list(u16, sprite),
    figures: list(within(u16, 0, 1024), figure),
  }),
  ({ images, sprites, figures }) =>
    [...sprites, ...figures].every((each) => each.image < images.length) &&
    sprites.every(({ frames }) => frames.every((each) => sprites[each.sprite - 1])) &&
    figures.every(({ clips }) => clips.some((each) => each.kind === "idle")),
  "it names art that it lacks, or a figure has no idle clip",
);

/** @typedef {ReturnType<typeof manifest>} Manifest */
/** @typedef {ReturnType<typeof sprite>} Sprite */
/** @typedef {ReturnType<typeof figure>} Figure */
/** @typedef {ReturnType<typeof clip>} Clip */
