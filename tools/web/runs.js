// Plays a run in the browser client, under Node or in a page. runs.py is the Python client's twin.

import { Game } from "../../client/web/game.js";
import { byKey, Cutaway, nearestTile, Order } from "../../client/web/view/order.js";
import { fromHex, Reader, toHex, u8, u24, u32 } from "../../client/web/wire/fields.js";
import { SUBTICKS } from "../../client/web/wire/grid.js";
import { USUAL_TRAITS } from "../../client/web/wire/records.js";

/** A value in the protocol's JSON form. */
export const plain = (value) =>
  JSON.parse(JSON.stringify(value, (_, each) => (each instanceof Uint8Array ? toHex(each) : each)));

const INPUTS = {
  hold: (game, atUs, key, flags) => game.controls.hold(atUs, key, flags),
  click: (game, atUs, click) => game.controls.click(atUs, click),
  predict: (game, _, isOn) => Object.assign(game, { isPredicting: isOn }),
};

/** Each frame that has a map, with the game and the reports that were sent just before it. */
function* frames(run) {
  const [game, arrivals, inputs] = [new Game(), [...run.arrivals], [...(run.inputs ?? [])]];
  game.connect({ type: "login", name: "ada" });
  for (const [firstUs, everyUs, count] of run.frames) {
    for (let nowUs = firstUs; nowUs < firstUs + count * everyUs; nowUs += everyUs) {
      while (arrivals[0]?.[0] <= nowUs) game.receive(fromHex(arrivals[0][1]), arrivals.shift()[0]);
      while (inputs[0]?.[0] <= nowUs) {
        const [atUs, kind, ...values] = inputs.shift();
        INPUTS[kind](game, atUs, ...values);
      }
      const sent = game.outgoing(nowUs);
      const frame = game.frame(nowUs);
      if (frame) yield [frame, game, sent];
    }
  }
}

/** What `see` makes of each frame that the run has an expectation for, beside that. */
function compared(run, see) {
  const expected = new Map(run.expected.map((each) => [each.at_us, each]));
  const pairs = [];
  for (const [frame, ...more] of frames(run)) {
    if (expected.has(frame.nowUs)) pairs.push([see(frame, ...more), expected.get(frame.nowUs)]);
  }
  if (pairs.length !== expected.size) throw new Error(`only ${pairs.length} of ${expected.size} frames were drawn`);
  return pairs;
}

/** The number, the three masks and the render time of a report's command, if it has one. */
function commandIn(data) {
  const reader = new Reader(data.subarray(10));
  return data[0] === 2 && u8(reader)
    ? [[u32(reader), u24(reader), u24(reader), u24(reader), u32(reader) / SUBTICKS]]
    : [];
}

function lookOf({ look, clip, frame }) {
  const unusual = Object.entries(look).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(USUAL_TRAITS[name]),
  );
  return { clip: clip.kind, frame, ...Object.fromEntries(unusual) };
}

/** Every key that a frame's expectation may have. */
function seen({ nowUs, time, actors, hero, shown, view, effects }, game, sent) {
  const byId = (value) => Object.fromEntries(actors.map((each) => [each.id, value(each)]));
  return plain({
    at_us: nowUs,
    render_time: time.tick,
    positions: byId(({ x, y, z }) => [x, y, z]),
    hero: [hero.clip.kind, hero.frame, hero.facing],
    corrections: game.corrections,
    commands: sent.flatMap(commandIn),
    panels: [...shown.panels.values()].map(({ type: _, ...panel }) => panel),
    camera: [view.x, view.y, view.z, view.framing, view.width, view.height],
    light: view.light,
    music: Object.fromEntries(view.music.map(({ file, volume }) => [toHex(file), volume])),
    looks: byId(lookOf),
    effects: effects.map(({ actor, kind }) => [actor.id, kind]),
  });
}

/** The most that two values' numbers are apart, or Infinity if they differ in any other way. */
function difference(a, b) {
  if (typeof a === "number" && typeof b === "number") return Math.abs(a - b);
  if (!a || !b || typeof a !== "object" || typeof b !== "object") return a === b ? 0 : Infinity;
  return Math.max(0, ...Object.keys({ ...a, ...b }).map((key) => difference(a[key], b[key])));
}

/** The largest error in any frame, with the first place that has it. */
export function worstError(run) {
  const errors = compared(run, seen).flatMap(([drawn, expected]) =>
    Object.entries(expected).map(([key, value]) => ({
      error: difference(drawn[key], value),
      where: `${key} at ${drawn.at_us} us is ${JSON.stringify(drawn[key])}, not ${JSON.stringify(value)}`,
    })),
  );
  return errors.reduce((worst, each) => (each.error > worst.error ? each : worst));
}

/** Pairs of what is drawn and what is expected. */
export const orders = (run) =>
  compared(run, ({ manifest, scenery, hero, actors, nowUs }) => {
    const [order, cutaway] = [new Order(manifest, scenery), new Cutaway(scenery, nearestTile(hero))];
    const pieces = [...scenery.cells.values()]
      .filter((cell) => !cutaway.hides(cell))
      .flatMap((cell) =>
        order.ofCell(cell).map((each) => ({ ...each, name: `${cell.x},${cell.y},${cell.depth}/${each.layer}` })),
      );
    const figures = actors
      .filter((actor) => !cutaway.hides(nearestTile(actor)))
      .map((actor) => ({ key: order.ofActor(actor), name: `#${actor.id}` }));
    const listed = (some) =>
      some
        .sort(byKey)
        .map((each) => each.name)
        .join(" ");
    const queue = [...pieces.filter((each) => !each.isGround), ...figures];
    return { at_us: nowUs, ground: listed(pieces.filter((each) => each.isGround)), queue: listed(queue) };
  });
