// What a game shows beside the world: values, the inventory, the maps, notices and the netgraph.

import { idleClip } from "../presentation/puppet.js";
import { drawChart } from "../view/chart.js";
import { healthTone, Tone } from "../view/theme.js";
import { Feature } from "../wire/extensions.js";
import { element, make, onChange } from "./dom.js";

/** @import { Frame } from "../presentation/presentation.js" */
/** @import { Held } from "../replica/replica.js" */
/** @import { Art } from "../view/art.js" */
/** @import { Netgraph } from "../view/netgraph.js" */
/** @import { Picture } from "../view/picture.js" */

// Long enough to read one line, and longer for each character.
const [NOTICE_MS, READING_MS] = [3000, 30];
// Maps and figures that changed on every frame would cost more and be harder to read.
const REFRESH_US = 250_000;
// A longer value goes under its label.
const SHORT_TEXT = 18;
const UNLIMITED = 0xffff;
const FACING_DOWN = 2;

const [minimap, regionMap, plot] = ["minimap", "region-map", "plot"].map((id) => element(id, HTMLCanvasElement));
const [region, netgraphPanel] = [element("region"), element("netgraph")];

const showValues = onChange(
  /** @param {Held["game"]} game @param {number} health @param {number} arrows @param {Held["hud"]} hud */
  (game, health, arrows, hud) => {
    const features = game?.features ?? Feature.HEALTH | Feature.ARROWS;
    const rows = [...(hud?.rows ?? [])];
    if (features & Feature.ARROWS) {
      rows.unshift({ label: "Arrows", text: arrows === UNLIMITED ? "∞" : `${arrows}`, value: 0, maximum: 0 });
    }
    if (features & Feature.HEALTH) rows.unshift({ label: "Health", text: "", value: health, maximum: 100 });
    element("values").replaceChildren(
      ...rows.flatMap(({ label, text, value, maximum }, at) => {
        const tone = at === 0 && features & Feature.HEALTH ? healthTone(value) : undefined;
        const shown = maximum ? bar(label, value, maximum, tone, text) : text;
        return [
          make("dt", {}, label),
          make("dd", { dir: "auto", className: !maximum && text.length > SHORT_TEXT ? "long" : "" }, shown),
        ];
      }),
    );
  },
);

const showInventory = onChange(
  /** @param {Held["inventory"]} inventory @param {Art} art */
  (inventory, art) => {
    const items = (inventory?.items ?? []).map(({ name, count, figure }) =>
      make(
        "li",
        {},
        figure === undefined ? "" : icon(art, figure),
        make("bdi", {}, name),
        count === 1 ? "" : make("b", {}, `×${count}`),
      ),
    );
    element("inventory").replaceChildren(...items);
  },
);

const showTitles = onChange(
  /** @param {string} title @param {string} place */
  (title, place) => {
    document.title = title;
    for (const id of ["title", "menu-title"]) element(id).textContent = title;
    for (const id of ["place", "region-name"]) element(id).textContent = place;
  },
);

const showCharts = onChange(
  /** @param {number} _period @param {boolean | string} isHidden @param {() => Picture | null} latest */
  (_period, isHidden, latest) => {
    const picture = latest();
    if (picture) drawChart(isHidden ? minimap : regionMap, picture, !isHidden);
  },
);

const showFigures = onChange(
  /** @param {number} _period @param {Netgraph} netgraph */
  (_period, netgraph) => {
    const rows = netgraph.figures().flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]);
    element("figures").replaceChildren(...rows);
  },
);

export const showStatus = onChange(
  /** @param {string} status */
  (status) => {
    element("status").textContent = status;
  },
);

let noticeTimer = 0;

/** @param {string} notice */
export function showNotice(notice) {
  element("notice").textContent = notice;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => element("notice").replaceChildren(), NOTICE_MS + READING_MS * notice.length);
}

/** @param {Frame} frame @param {() => Picture | null} latest @param {Netgraph} netgraph */
export function showHud({ shown, hero, notices, nowUs, manifest }, latest, netgraph) {
  const period = Math.floor(nowUs / REFRESH_US);
  const art = latest()?.landscape.art;
  showValues(shown.game, hero.look.health, shown.hero?.arrows ?? 0, shown.hud);
  showTitles(shown.game?.title || "tileglide", shown.place?.name ?? "");
  if (art?.manifest === manifest) showInventory(shown.inventory, art);
  if (notices.length) showNotice(notices[notices.length - 1]);
  if (document.hidden) return;
  showCharts(period, region.hidden, latest);
  if (netgraphPanel.hidden) return;
  netgraph.draw(plot);
  showFigures(period, netgraph);
}

/** @param {Art} art @param {number} number a figure's */
function icon(art, number) {
  const figure = art.manifest.figures[number];
  const clip = idleClip(figure);
  const { pixels } = art.ofActor({
    look: { figure: number },
    figure,
    clip,
    frame: 0,
    row: FACING_DOWN,
    isLying: false,
  });
  const canvas = make("canvas", { width: pixels.width, height: pixels.height, ariaHidden: "true" });
  canvas.getContext("2d")?.putImageData(pixels, 0, 0);
  return canvas;
}

/** @param {string} label @param {number} value @param {number} maximum
 * @param {string | undefined} tone that of the hero's health, which shows no figures @param {string} text */
function bar(label, value, maximum, tone, text) {
  const range = { ariaValueNow: `${Math.min(value, maximum)}`, ariaValueMax: `${maximum}` };
  const meter = make("div", { role: "meter", ariaLabel: label, ...range }, tone ? "" : text || `${value} / ${maximum}`);
  meter.style.setProperty("--share", `${(100 * value) / maximum}%`);
  meter.style.setProperty("--tone", tone ?? `${Tone.ICE}90`);
  return meter;
}
