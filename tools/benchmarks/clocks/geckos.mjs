// Runs @geckos.io/snapshot-interpolation, at its defaults, on a virtual clock. compare.py calls it.
// In:  {"tick_us", "arrivals_us", "frames_us"}.  Out: the tick that each frame draws.

import { readFileSync } from "node:fs";
import geckos from "@geckos.io/snapshot-interpolation";

// The library reads Date.now(), and takes a time of 1 or less for a percentage.
const EPOCH_MS = 1_000_000;
const setClock = (us) => (Date.now = () => EPOCH_MS + us / 1000);

const { tick_us, arrivals_us, frames_us } = JSON.parse(readFileSync(0, "utf8"));
const client = new geckos.SnapshotInterpolation(1e6 / tick_us);

let tick = 0;
let drawn = 0;
const ticks = frames_us.map((now_us) => {
  for (; arrivals_us[tick] <= now_us; tick++) {
    setClock(tick * tick_us);
    const snapshot = client.snapshot.create([{ id: "runner", x: tick }]);
    setClock(arrivals_us[tick]);
    client.snapshot.add(snapshot);
  }
  setClock(now_us);
  // With no pair of snapshots it returns nothing, and a game leaves its sprite where it was.
  drawn = client.calcInterpolation("x")?.state[0].x ?? drawn;
  return drawn;
});
console.log(JSON.stringify(ticks));
