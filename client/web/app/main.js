// The page: asks for a name, joins, and runs the frames.

import { Game } from "../game.js";
import { Bindings } from "../input/bindings.js";
import { Pointer } from "../input/pointer.js";
import { clamp } from "../view/lens.js";
import { Netgraph } from "../view/netgraph.js";
import { View } from "../view/view.js";
import { RegionImages } from "./assets.js";
import { element, limitBytes, onChange } from "./dom.js";
import { showHud, showNotice, showStatus } from "./hud.js";
import { Menu } from "./menu.js";
import { Profile } from "./profile.js";
import { nowUs, Remote } from "./remote.js";
import { InputRouter } from "./router.js";
import { Speaker } from "./speaker.js";
import { Talk } from "./talk.js";

/** @import { Frame } from "../presentation/presentation.js" */
/** @import { Commit } from "../replica/replica.js" */

// Images usually come well within this, and then no placeholder flashes by. Behind the first
// screen there is a progress bar, and no danger that the player could react to.
const [PATIENCE_MS, FIRST_PATIENCE_MS] = [2000, 20_000];
// A page that has drawn nothing for this long is hidden or covered, and gets no frames.
const UNDRAWN_US = 500_000;
// After a gap this long between frames, MAPs may be waiting to be read.
const STALL_US = 60_000;

const canvas = element("world", HTMLCanvasElement);
const [gate, form, name] = [element("gate"), element("join"), element("name", HTMLInputElement)];
const progress = element("progress", HTMLProgressElement);

export const game = new Game();
export const view = new View(canvas);
export const netgraph = new Netgraph();
const profile = new Profile();
const { settings } = profile;
const bindings = new Bindings(settings);
const menu = new Menu(settings, bindings, game.controls);
const talk = new Talk(game);
const router = new InputRouter(game.controls, menu, talk);
const speaker = new Speaker();
const latest = () => view.picture;
const pointer = new Pointer(canvas, game.controls, latest, zoomBy);
export const remote = new Remote(game, profile, { committed, stopped: showGate });

/** @type {RegionImages | null} */
let regionImages = null;
let zoomSteps = Number(settings.get("zoom")) || 0;
let framedUs = 0;
let hasYielded = false;

/** @param {number} steps */
function zoomBy(steps) {
  const [least, most] = view.zoomRange;
  zoomSteps = clamp(clamp(zoomSteps, least, most) + steps, least, most);
  settings.set("zoom", `${zoomSteps}`);
}

/** Shows the first screen: with a message and the form, or with neither while it joins.
 * @param {string | null} message */
function showGate(message) {
  menu.dialog.close();
  gate.hidden = false;
  element("game").inert = true;
  form.hidden = message === null;
  progress.hidden = message !== null;
  progress.removeAttribute("value");
  element("message").textContent = message ?? "Connecting…";
  name.value = profile.name;
  (profile.name ? element("play") : name).focus();
}

function join() {
  showGate(null);
  remote.start();
}

const offer = onChange(
  /** @param {string} _actions @param {number | undefined} _features */
  (_actions, _features) => {
    bindings.offer(game.connection?.replica.held.game);
    menu.showKeys();
  },
);

/** @param {Commit} commit @param {number} arrivedUs @param {number} size */
function committed({ snapshot, manifest, tick }, arrivedUs, size) {
  talk.take(snapshot);
  if (snapshot.manifest || snapshot.game) offer(JSON.stringify(snapshot.game?.actions), snapshot.game?.features);
  if (manifest !== regionImages?.manifest) {
    const loading = new RegionImages(manifest, regionImages);
    loading.loaded.then(
      () => loading.failed && showNotice(`${loading.failed} of the game's images could not be loaded.`),
    );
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
  if (frame) {
    showHud(frame, latest, netgraph);
    talk.showDialogue(frame.shown.dialogue);
  }
  return frame;
}

/** @param {Frame} frame @param {RegionImages} art */
function draw(frame, art) {
  const isJoining = !gate.hidden && remote.state === "playing";
  if (art.isLoading && performance.now() - art.startedMs < (isJoining ? FIRST_PATIENCE_MS : PATIENCE_MS)) {
    if (!isJoining) return;
    progress.value = art.done / art.manifest.images.length;
    element("message").textContent = "Loading art…";
    return;
  }
  const serverTiles = menu.serverTiles.checked;
  view.draw(frame, art.images, { zoomSteps, pixelRatio: devicePixelRatio, pointer: pointer.hover, serverTiles });
  if (!isJoining) return;
  gate.hidden = true;
  element("game").inert = false;
  canvas.focus();
  performance.mark("first frame");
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
  const warning = menu.interpolation.checked ? "" : "Interpolation is off.";
  showStatus(remote.status || (regionImages?.isLoading && gate.hidden ? "Loading art…" : warning));
  if (!frame || !regionImages) return;
  draw(frame, regionImages);
  speaker.volume = menu.volume.valueAsNumber ** 2; // ears hear ratios
  if (gate.hidden) speaker.play(frame); // no sound is fetched ahead of the first picture
  netgraph.noteFrame(frame, game.presentation?.timeline.delayUs ?? 0, nowUs() - framedUs);
}

// The canvas has one pixel for each of the screen's, at any pixel ratio or browser zoom.
const resizer = new ResizeObserver(([{ contentRect, devicePixelContentBoxSize }]) => {
  const exact = devicePixelContentBoxSize?.[0];
  const [width, height] = [contentRect.width, contentRect.height].map((side) => Math.round(side * devicePixelRatio));
  // An emulated screen reports the real one's pixels.
  const isExact = exact && Math.abs(exact.inlineSize - width) <= 1;
  view.resize(isExact ? exact.inlineSize : width, isExact ? exact.blockSize : height);
  if (view.picture && regionImages && gate.hidden) draw(view.picture.frame, regionImages);
});
resizer.observe(
  canvas,
  "devicePixelContentBoxSize" in ResizeObserverEntry.prototype ? { box: "device-pixel-content-box" } : {},
);

limitBytes(name, 48);
form.onsubmit = (event) => {
  event.preventDefault();
  profile.name = name.value.trim();
  join();
};
element("leave").onclick = () => remote.leave();
element("zoom-in").onclick = () => zoomBy(1);
element("zoom-out").onclick = () => zoomBy(-1);
for (const type of ["keydown", "pointerup"]) addEventListener(type, () => speaker.wake());
document.addEventListener("visibilitychange", () => remote.hurry());
addEventListener("online", () => remote.hurry());
addEventListener("blur", () => pointer.letGo());

if (profile.name) join();
else showGate("");
requestAnimationFrame(runFrame);
