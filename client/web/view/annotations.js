// What is written over the world. Each mark takes its place from where its entity is drawn.

import { isWalkable, STOREY } from "../wire/grid.js";
import { Cache, newCanvas, scratch } from "./art.js";
import { clamp, overlaps } from "./lens.js";
import { nearestTile } from "./order.js";
import { FONT, healthTone, Tone } from "./theme.js";

/** @import { Effect } from "../presentation/effects.js" */
/** @import { Rect, Tile } from "../wire/grid.js" */
/** @import { Picture, Placed } from "./picture.js" */
/** @import { Overlay } from "./view.js" */
/** @typedef {CanvasRenderingContext2D} Context */

const BADGE_SIDE = 8;
const SPARKS = 7;
// A name that would hide the hero is drawn this faintly.
const OVER_THE_HERO_OPACITY = 0.35;
// In a figure's pixels.
const AURA_RADIUS = 16;
const AURA_MOTES = 3;
// In units.
const [NAME_SIZE, DAMAGE_SIZE, SPEECH_SIZE, SPEECH_WIDTH] = [6.5, 9, 7, 100];

export class Annotations {
  /** @type {Cache<string, ImageBitmap>} */
  #texts = new Cache((bitmap) => bitmap);
  /** The size of a label's pixels: that of a figure's, within what stays readable. */
  #unit = 1;

  /** Marks that figures stand in front of. @param {Context} context @param {Picture} picture
   * @param {Overlay} overlay */
  drawOnGround(context, { frame, camera, landscape: { lens } }, { pixelRatio }) {
    this.#unit = Math.round(clamp(lens.figureZoom, 1.7 * pixelRatio, 3 * pixelRatio));
    for (const { kind, actor, progress } of frame.effects) {
      if (kind !== "wind_up") continue;
      // An aura is a ring on the floor, which fills as it gathers.
      const [foot, radius] = [camera.footOf(actor), AURA_RADIUS * lens.figureZoom * actor.look.size];
      const colour = actor.look.aura.slice(0, 3);
      context.fillStyle = `rgba(${colour},0.24)`;
      for (const share of [1, progress]) {
        this.#ring(context, foot, radius * share, `rgb(${colour})`);
        context.fill();
      }
    }
  }

  /** @param {Context} context @param {Picture} picture @param {Overlay} overlay */
  draw(context, picture, { pointer, serverTiles }) {
    const { frame, landscape, placed } = picture;
    if (pointer) this.#hover(context, picture, pointer);
    if (frame.destination) {
      const pulse = 0.7 + 0.12 * Math.sin(frame.nowUs / 120_000);
      outline(context, picture, frame.destination, Tone.GOLD, this.#unit, pulse);
    }
    for (const { actor } of serverTiles ? placed : []) {
      outline(context, picture, actor.tile, actor === frame.hero ? Tone.GOLD : Tone.ICE, this.#unit / 2);
    }
    /** The top of the label of each actor that has an effect. @type {Map<number, number>} */
    const tops = new Map();
    for (const each of placed) {
      const top = this.#label(context, each, picture);
      if (each.effects) tops.set(each.actor.identity, top);
    }
    // Words never overprint. The newest numbers keep their place, and so do the oldest bubbles.
    const { effects } = frame;
    /** @type {Rect[]} */
    const taken = [];
    for (const effect of [...effects.filter(isSpeech), ...effects.filter((each) => !isSpeech(each)).reverse()]) {
      const top = tops.get(effect.actor.identity);
      const isShown =
        effect.kind === "impact" ? !landscape.cutaway.hides(nearestTile(effect.actor)) : top !== undefined;
      if (isShown) this.#effect(context, effect, picture, top ?? 0, taken);
    }
  }

  /** Shows what a click would choose.
   * @param {Context} context @param {Picture} picture @param {number[]} pointer */
  #hover(context, picture, pointer) {
    const click = picture.pick(pointer);
    if (!click) return;
    const [x, y, depth] = click.tile;
    const target = click.type === "target" && picture.placed.find((each) => each.actor.id === click.entity_id);
    if (target) this.#ring(context, [target.x, target.y], 11 * this.#unit * target.actor.look.size, Tone.TARGET);
    else if (isWalkable(picture.frame.scenery.at(x, y, depth)))
      outline(context, picture, click.tile, Tone.PAPER, this.#unit / 2);
  }

  /** Returns its top. @param {Context} context @param {Placed} placed @param {Picture} picture */
  #label(context, { actor, x, y }, { frame, landscape, camera }) {
    const [{ name, health, badges, pose, sub_layer }, unit] = [actor.look, this.#unit];

    const isTarget = actor.id === frame.shown.hero?.target_id;
    let bottom = y - Math.round(actor.figure.stature_px * landscape.lens.figureZoom) - unit;
    if (sub_layer === "flying") return bottom;
    if (pose === "fallen") bottom = Math.round((bottom + y) / 2);
    else if (health < 100) {
      const [width, rim] = [(isTarget ? 24 : 16) * unit, Math.ceil(unit / 2)];
      bottom -= 2 * (unit + rim);
      fill(context, Tone.INK, x - width / 2 - rim, bottom, width + 2 * rim, 2 * (unit + rim));
      fill(context, healthTone(health), x - width / 2, bottom + rim, Math.ceil((width * health) / 100), 2 * unit);
    }
    if (name && actor !== frame.hero) {
      const text = this.#outlined(name, NAME_SIZE, isTarget ? Tone.TARGET : Tone.PAPER);
      const [heroX, heroY] = camera.footOf(frame.hero);
      const chest = [heroX, heroY - (frame.hero.figure.stature_px * landscape.lens.figureZoom) / 2, 1, 1];
      const area = [x - text.width / 2, bottom - text.height, text.width, text.height];
      if (overlaps(area, chest) && !frame.shown.hero?.is_watching) context.globalAlpha = OVER_THE_HERO_OPACITY;
      bottom = stand(context, text, x, bottom);
      context.globalAlpha = 1;
    }
    return badges.length ? stand(context, this.#badges(badges), x, bottom) : bottom;
  }

  /** @param {Context} context @param {Effect} effect @param {Picture} picture
   * @param {number} top of its entity's label @param {Rect[]} taken by other words */
  #effect(context, { kind, actor, progress, text }, { camera, landscape, frame }, top, taken) {
    const [[x, y], unit] = [camera.footOf(actor), this.#unit];
    const stature = Math.round(actor.figure.stature_px * landscape.lens.figureZoom);
    if (kind === "died" || kind === "impact") {
      const reach = unit * (3 + (kind === "died" ? 18 : 9) * Math.sqrt(progress));
      const side = Math.ceil(unit * 2.5 * (1 - progress));
      const tone = actor.figure.glow[3] ? `rgb(${actor.figure.glow.slice(0, 3)})` : Tone.PAPER;
      for (let spark = 0; spark < SPARKS; spark++) {
        const angle = (2 * Math.PI * spark) / SPARKS + actor.id;
        const [dx, dy] = [reach * Math.cos(angle), reach * Math.sin(angle) * 0.7 - stature * 0.6];
        fill(context, tone, Math.round(x + dx - side / 2), Math.round(y + dy - side / 2), side, side);
      }
    } else if (kind === "wind_up") {
      const radius = AURA_RADIUS * landscape.lens.figureZoom * actor.look.size;
      for (let mote = 0; mote < AURA_MOTES; mote++) {
        const turn = (frame.nowUs / 1e6 + mote / AURA_MOTES) % 1;
        const [dx, dy] = [Math.cos(2 * Math.PI * turn), Math.sin(2 * Math.PI * turn) / 2].map(
          (part) => part * radius * 0.7,
        );
        const [left, top] = [x + dx - unit, y + dy - unit - stature * turn].map(Math.round);
        fill(context, `rgb(${actor.look.aura.slice(0, 3)})`, left, top, 2 * unit, 2 * unit);
      }
    } else if (kind === "return") {
      for (const share of [0, 0.2, 0.4].map((delay) => (progress - delay) / 0.6)) {
        if (share > 0 && share < 1)
          this.#ring(context, [x, y - share * stature * 1.2], unit * (15 - 7 * share), Tone.GOLD);
      }
    } else if (kind === "damage") {
      context.globalAlpha = clamp(4 * (1 - progress));
      const number = this.#outlined(text, DAMAGE_SIZE, actor === frame.hero ? Tone.RED : Tone.GOLD);
      stand(context, number, x, top - Math.round(unit * 12 * (1 - (1 - progress) ** 3)), taken);
    } else if (kind === "speech") {
      context.globalAlpha = clamp(12 * (1 - progress));
      const [bubble, [left, , width]] = [this.#bubble(text), camera.window];
      const inView = clamp(x, left + bubble.width / 2, left + width - bubble.width / 2);
      stand(context, bubble, clamp(inView, x - bubble.width, x + bubble.width), top, taken);
    }
    context.globalAlpha = 1;
  }

  /** @param {Context} context @param {number[]} foot @param {number} radius @param {string} tone */
  #ring(context, [x, y], radius, tone) {
    context.beginPath();
    context.ellipse(x, y, radius, radius / 2, 0, 0, 2 * Math.PI);
    context.strokeStyle = tone;
    context.lineWidth = this.#unit * 0.75;
    context.stroke();
  }

  /** @param {string} text @param {number} size @param {string} tone */
  #outlined(text, size, tone) {
    const unit = this.#unit;
    return this.#texts.get([size * unit, tone, text].join(), () => {
      const font = `600 ${size * unit}px ${FONT}`;
      const context = scratch(widthOf(text, font) + 2 * unit, Math.ceil((size * 1.2 + 1) * unit));
      Object.assign(context, {
        font,
        fillStyle: tone,
        strokeStyle: Tone.INK,
        lineWidth: 1.5 * unit,
        lineJoin: "round",
      });
      context.strokeText(text, unit, size * unit);
      context.fillText(text, unit, size * unit);
      return context.canvas.transferToImageBitmap();
    });
  }

  /** @param {Placed["actor"]["look"]["badges"]} badges */
  #badges(badges) {
    const unit = Math.ceil(this.#unit * 0.7);
    return this.#texts.get(`badges ${unit} ${badges.map(({ colour, rows }) => `${colour} ${rows}`)}`, () => {
      const plate = (BADGE_SIDE + 2) * unit;
      const context = scratch((plate + unit) * badges.length - unit, plate + unit);
      badges.forEach(({ colour, rows }, number) => {
        const left = number * (plate + unit);
        context.fillStyle = Tone.INK;
        context.beginPath();
        context.roundRect(left, 0, plate, plate, 2 * unit);
        context.fill();
        for (let at = 0; at < BADGE_SIDE ** 2; at++) {
          const [x, y] = [at % BADGE_SIDE, Math.floor(at / BADGE_SIDE)];
          const tone = `rgb(${colour.slice(0, 3)})`;
          if (rows[y] & (0x80 >> x)) fill(context, tone, left + (x + 1) * unit, (y + 1) * unit, unit, unit);
        }
      });
      return context.canvas.transferToImageBitmap();
    });
  }

  /** @param {string} text */
  #bubble(text) {
    const unit = this.#unit;
    return this.#texts.get(`speech ${unit} ${text}`, () => {
      const [font, pitch] = [`${SPEECH_SIZE * unit}px ${FONT}`, Math.round(SPEECH_SIZE * 1.25 * unit)];
      const lines = wrapped(text, font, SPEECH_WIDTH * unit);
      const width = Math.max(...lines.map((line) => widthOf(line, font))) + 8 * unit;
      const height = lines.length * pitch + 4 * unit;
      const context = scratch(width, height + 3 * unit);
      context.fillStyle = Tone.PAPER;
      context.roundRect(0, 0, width, height, 4 * unit);
      context.moveTo(width / 2 + 3 * unit, height);
      context.lineTo(width / 2, height + 3 * unit);
      context.lineTo(width / 2 - 3 * unit, height);
      context.fill();
      Object.assign(context, { font, fillStyle: Tone.INK, textAlign: "center" });
      for (const [row, line] of lines.entries()) context.fillText(line, width / 2, (row + 1) * pitch);
      return context.canvas.transferToImageBitmap();
    });
  }
}

const ruler = newCanvas(1, 1);

/** @param {string} text @param {string} font */
function widthOf(text, font) {
  ruler.font = font;
  return Math.ceil(ruler.measureText(text).width);
}

/** Lines that fit a width. A long run with no space, as in Chinese, is broken anywhere.
 * @param {string} text @param {string} font @param {number} width */
function wrapped(text, font, width) {
  const lines = [""];
  for (const word of text.split(/(?<= )/)) {
    for (const part of widthOf(word, font) > width ? word : [word]) {
      if (widthOf(lines.at(-1) + part.trimEnd(), font) > width) lines.push("");
      lines[lines.length - 1] += part;
    }
  }
  return lines.map((line) => line.trim());
}

/** @param {Effect} effect */
const isSpeech = ({ kind }) => kind === "speech";

/** Draws a picture with the middle of its base on a point, and returns its top.
 * @param {Context} context @param {ImageBitmap} picture @param {number} x @param {number} y
 * @param {Rect[]} taken places that it must move up to keep clear of. Its own is added. */
function stand(context, picture, x, y, taken = []) {
  const area = [Math.round(x - picture.width / 2), y - picture.height, picture.width, picture.height];
  for (const other of taken.sort((a, b) => b[1] - a[1])) if (overlaps(area, other)) area[1] = other[1] - picture.height;
  taken.push(area);
  context.drawImage(picture, area[0], area[1]);
  return area[1];
}

/** @param {CanvasFillStrokeStyles & CanvasRect} context @param {string} tone
 * @param {[number, number, number, number]} rect */
function fill(context, tone, ...rect) {
  context.fillStyle = tone;
  context.fillRect(...rect);
}

/** @param {Context} context @param {Picture} picture @param {Tile} tile @param {string} tone
 * @param {number} width */
function outline(context, { landscape: { lens, scenery } }, [x, y, depth], tone, width, scale = 1) {
  const [across, down] = lens.pixel(x, y, depth + (scenery.at(x, y, depth)?.height ?? 0) / STOREY);
  context.beginPath();
  for (const [dx, dy] of lens.outline()) context.lineTo(across + dx * scale, down + dy * scale);
  context.closePath();
  context.strokeStyle = tone;
  context.lineWidth = width;
  context.stroke();
}
