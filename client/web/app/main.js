// The page: asks for a name, joins, and runs the frames.

import { Game } from "../game.js";
import { Bindings } from "../input/bindings.js";
import { Pointer } from "../input/pointer.js";
import { clamp } from "../view/lens.js";
import { Netgraph } from "../view/netgraph.js";
import { View } from "../view/view.js";
import { Feature } from "../wire/game.js";
import { CloseCode } from "../wire/messages.js";
import { ActionBar } from "./actions.js";
import { RegionImages } from "./assets.js";
import { Board } from "./board.js";
import { Chat } from "./chat.js";
import { element, onChange } from "./dom.js";
import { Gate } from "./gate.js";
import { CLOSE_PLAYERS, playersPanel, showHud, showNotice, showStatus } from "./hud.js";
import { Menu } from "./menu.js";
import { Profile } from "./profile.js";
import { Recovery } from "./recovery.js";
import { nowUs, Remote } from "./remote.js";
import { InputRouter } from "./router.js";
import { Speaker } from "./speaker.js";
import { Stage } from "./stage.js";

/** @import { Frame } from "../presentation/presentation.js" */
/** @import { Commit, Held } from "../replica/replica.js" */
/** @import { Art } from "../view/art.js" */
/** @import { Decision } from "./reconnect.js" */

// Images usually come well within this, and then no placeholder flashes by. Behind the first
// screen there is a progress bar, and no danger that the player could react to.
const [PATIENCE_MS, FIRST_PATIENCE_MS] = [2000, 20_000];
// A page that has drawn nothing for this long is hidden or covered, and gets no frames.
const UNDRAWN_US = 500_000;
// After a gap this long between frames, MAPs may be waiting to be read.
const STALL_US = 60_000;
const TAKEN_OVER = "Your hero was in another tab, and is here now. Play in that tab would take it back.";

const canvas = element("world", HTMLCanvasElement);
export const game = new Game();
export const view = new View(canvas);
export const netgraph = new Netgraph();
const profile = new Profile();
const { settings } = profile;
const gate = new Gate(profile, join);
const recovery = new Recovery(game, profile);
const stage = new Stage();
const board = new Board(pick);
const chat = new Chat(say, () => board.focus());
const actions = new ActionBar(new Bindings(settings), game.controls);
const menu = new Menu(settings, actions, board);
const speaker = new Speaker();
const latest = () => view.picture;
const pointer = new Pointer(canvas, game.controls, latest, zoomBy, () => actions.alwaysRuns);
const router = new InputRouter(game.controls, { menu, board, chat, actions, pointer });
export const remote = new Remote(game, profile, { received: (message) => recovery.take(message), committed, stopped });
/** A tab that loses its hero says so here, since the server tells the new tab nothing. */
const otherTabs = new BroadcastChannel(`tileglide ${location.pathname}`);

/** @type {RegionImages | null} */
let regionImages = null;
let zoomSteps = Number(settings.get("zoom")) || 0;
let framedUs = 0;
let hasYielded = false;

/** @param {number} steps */
function zoomBy(steps) {
  if (element("zoom").hidden) return;
  const [least, most] = view.director.zoomRange;
  zoomSteps = clamp(clamp(zoomSteps, least, most) + steps, least, most);
  settings.set("zoom", `${zoomSteps}`);
}

function join() {
  gate.wait("Connecting…");
  remote.start();
}

/** @param {Decision} decision */
function stopped(decision) {
  for (const dialog of [menu.recovery, menu.dialog]) dialog.close();
  speaker.hush();
  gate.ask(decision);
  if (decision.code === CloseCode.REPLACED) otherTabs.postMessage(profile.name);
}

/** @param {number} key @param {string} text */
function pick(key, text) {
  if (key === CLOSE_PLAYERS) return menu.players.click();
  game.connection?.send({ type: "pick", key, text });
  remote.flush();
}

/** @param {string} text */
function say(text) {
  if (remote.state === "playing") game.connection?.send({ type: "say", text });
  return remote.state === "playing";
}

const offer = onChange(
  /** @param {string} _actions @param {number} features */
  (_actions, features) => {
    element("open-chat").hidden = !(features & Feature.CHAT);
    game.isPredicting = menu.prediction.checked = profile.predicts ?? (features & Feature.PREDICT) !== 0;
    menu.offerLabSwitches((features & Feature.LAB_BUTTONS) !== 0);
    menu.bindings.offer(game.connection?.replica.held.game);
    menu.showKeys();
  },
);

const showPanels = onChange(
  /** @param {Held["panels"]} panels @param {Held["players"]} players @param {Art | undefined} art */
  (panels, players, art) => {
    board.show([...(panels?.values() ?? []), ...(players ? [playersPanel(players)] : [])], art);
    stage.watch();
  },
);

/** @param {Commit} commit @param {number} arrivedUs @param {number} size */
function committed({ snapshot, manifest, tick }, arrivedUs, size) {
  if (snapshot.chat?.length) chat.add(snapshot.chat);
  if (snapshot.game) offer(JSON.stringify(snapshot.game.actions), snapshot.game.features);
  if (manifest !== regionImages?.manifest) {
    const loading = new RegionImages(manifest, regionImages);
    loading.loaded.then(() => loading.broken && showNotice(`${loading.broken} of the game's images cannot be read.`));
    regionImages = loading;
  }
  netgraph.noteMap(arrivedUs, size, tick, snapshot.header.tick_duration_us);
  // With no frames, MAPs keep the game going: the hero stays, and the picture is current on return.
  if (document.hidden || nowUs() - framedUs > UNDRAWN_US) advance(arrivedUs);
}

/** All of a frame but its pixels and sound. @param {number} frameUs */
function advance(frameUs) {
  remote.flush();
  const frame = game.frame(frameUs, menu.interpolation.checked);
  if (!frame) return null;
  const art = view.picture?.landscape.art;
  showHud(frame, latest, netgraph);
  actions.show(frame.shown.hero);
  const players = menu.players.checked ? frame.shown.players : undefined;
  showPanels(frame.shown.panels, players, art?.manifest === frame.manifest ? art : undefined);
  return frame;
}

/** @param {Frame} frame @param {RegionImages} art */
function draw(frame, art) {
  const isJoining = gate.isOpen && remote.state === "playing";
  if (art.isLoading && performance.now() - art.startedMs < (isJoining ? FIRST_PATIENCE_MS : PATIENCE_MS)) {
    if (isJoining) gate.wait(art.status, art.done / art.manifest.images.length);
    return;
  }
  const serverTiles = menu.serverTiles.checked;
  view.draw(frame, art.images, { zoomSteps, pixelRatio: devicePixelRatio, pointer: pointer.hover, serverTiles, stage });
  if (view.picture) stage.reveal(view.picture);
  if (!isJoining) return;
  gate.close(profile.name);
  board.focus();
  const reminder = recovery.remind();
  if (reminder) chat.add([{ sender: "", text: reminder }]);
  performance.mark("first frame");
}

function showWhatIsWrong() {
  const warning = menu.interpolation.checked ? "" : "Interpolation is off.";
  if (!gate.isOpen) return showStatus(remote.status || regionImages?.status || warning);
  if (remote.status && remote.state !== "playing") gate.retry(remote.status);
}

/** @param {number} frameMs when the display's frame began, which is steadier than the clock now */
function runFrame(frameMs) {
  requestAnimationFrame(runFrame);
  // A browser runs a late frame ahead of the MAPs that came meanwhile. It would hold for want of
  // them, and then trail for seconds, so it gives way once.
  hasYielded = !hasYielded && nowUs() - framedUs > STALL_US && remote.isMapDue;
  framedUs = nowUs();
  if (hasYielded) return remote.flush();
  router.poll(framedUs);
  pointer.follow(framedUs);
  const frame = advance(Math.round(frameMs * 1000));
  showWhatIsWrong();
  if (!frame || !regionImages) return;
  draw(frame, regionImages);
  speaker.volume = menu.volume.valueAsNumber ** 2; // ears hear ratios
  if (!gate.isOpen) speaker.play(frame); // no sound is fetched ahead of the first picture
  netgraph.noteFrame(frame, game.presentation?.timeline.delayUs ?? 0, nowUs() - framedUs);
}

// The canvas has one pixel for each of the screen's, at any pixel ratio or browser zoom.
const resizer = new ResizeObserver(([{ contentRect, devicePixelContentBoxSize }]) => {
  const exact = devicePixelContentBoxSize?.[0];
  const [width, height] = [contentRect.width, contentRect.height].map((side) => Math.round(side * devicePixelRatio));
  // An emulated screen reports the real one's pixels.
  const isExact = exact && Math.abs(exact.inlineSize - width) <= 1;
  view.resize(isExact ? exact.inlineSize : width, isExact ? exact.blockSize : height);
  if (view.picture && regionImages && !gate.isOpen) draw(view.picture.frame, regionImages);
});
resizer.observe(
  canvas,
  "devicePixelContentBoxSize" in ResizeObserverEntry.prototype ? { box: "device-pixel-content-box" } : {},
);

otherTabs.onmessage = ({ data }) => data === profile.name && remote.state !== "stopped" && showNotice(TAKEN_OVER);
menu.prediction.onchange = () => {
  game.isPredicting = profile.predicts = menu.prediction.checked;
};
element("leave").onclick = () => remote.leave("You have left the game.");
element("cancel").onclick = () => remote.leave("");
element("zoom-in").onclick = () => zoomBy(1);
element("zoom-out").onclick = () => zoomBy(-1);
for (const type of ["keydown", "pointerup"]) addEventListener(type, () => speaker.wake());
document.addEventListener("visibilitychange", () => {
  speaker.hush();
  remote.hurry();
});
// A link that is opened in this tab changes only the part after the `#`, which loads nothing.
addEventListener("hashchange", () => location.reload());
addEventListener("online", () => remote.hurry());
addEventListener("blur", () => pointer.letGo());

if (profile.name || profile.recoveryCode) join();
else gate.ask({ sentence: "" });
requestAnimationFrame(runFrame);
