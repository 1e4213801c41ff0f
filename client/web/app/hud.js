// What the client itself shows beside the world: titles, the maps, notices, the players and the netgraph.

import { drawChart } from "../view/chart.js";
import { element, make, onChange, setText } from "./dom.js";

/** @import { Frame } from "../presentation/presentation.js" */
/** @import { Held } from "../replica/replica.js" */
/** @import { Netgraph } from "../view/netgraph.js" */
/** @import { Picture } from "../view/picture.js" */
/** @import { Panel, Row } from "../wire/game.js" */

// Long enough to read one line, and longer for each character.
const [NOTICE_MS, READING_MS] = [3000, 30];
// Maps and figures that changed on every frame would cost more and be harder to read.
const REFRESH_US = 250_000;
/** Dismisses the list of players. No key from a server is negative. */
export const CLOSE_PLAYERS = -1;

const [minimap, regionMap, plot] = ["minimap", "region-map", "plot"].map((id) => element(id, HTMLCanvasElement));
const [region, netgraphPanel] = [element("region"), element("netgraph")];

const showTitles = onChange(
  /** @param {string} title @param {string} place @param {boolean} isWatching @param {boolean} showsRoom */
  (title, place, isWatching, showsRoom) => {
    document.title = title;
    for (const id of ["title", "menu-title"]) setText(element(id), title);
    for (const id of ["place", "region-name"]) setText(element(id), place);
    element("overlay").classList.toggle("is-watching", isWatching);
    // A room that is all on the screen needs no minimap, and has a zoom of its own.
    element("open-map").hidden = element("zoom").hidden = showsRoom;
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

export const showStatus = onChange(/** @param {string} status */ (status) => setText(element("status"), status));

let noticeTimer = 0;

/** @param {string} notice */
export function showNotice(notice) {
  element("notice").textContent = notice;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => element("notice").replaceChildren(), NOTICE_MS + READING_MS * notice.length);
}

/** @param {Frame} frame @param {() => Picture | null} latest @param {Netgraph} netgraph */
export function showHud({ shown, notices, nowUs }, latest, netgraph) {
  const period = Math.floor(nowUs / REFRESH_US);
  const [isWatching, showsRoom] = [shown.hero?.is_watching ?? false, shown.view?.camera?.type === "frame"];
  showTitles(shown.game?.title || "tileglide", shown.place?.name ?? "", isWatching, showsRoom);
  if (notices.length) showNotice(notices[notices.length - 1]);
  if (document.hidden) return;
  showCharts(period, region.hidden, latest);
  if (netgraphPanel.hidden) return;
  netgraph.draw(plot);
  showFigures(period, netgraph);
}

/** @param {NonNullable<Held["players"]>} list @returns {Panel} */
export function playersPanel({ total, players }) {
  /** @param {string} text @param {string} note @returns {Row} */
  const row = (text, note) => ({
    cells: [
      { type: "text", text, style: "plain" },
      { type: "text", text: note, style: "dim" },
    ],
    key: 0,
    is_enabled: true,
  });
  const rows = players.map(({ name, is_guest }) => row(name, is_guest ? "guest" : ""));
  if (total > players.length) rows.push(row("", `and ${total - players.length} more`));
  const title = total === 1 ? "1 player" : `${total} players`;
  // No name from a server holds a line feed.
  return { name: "players\n", title, place: "side", rows, dismiss_key: CLOSE_PLAYERS, closes_on_pick: false };
}
