// Plays a run in the browser client, under Node or in a page. runs.py is the Python client's twin.

import { Game } from "../../client/web/game.js";
import { byKey, Cutaway, nearestTile, Order } from "../../client/web/view/order.js";
import { fromHex } from "../../client/web/wire/fields.js";

/** Each frame that has a map. A message is read before the first frame at or after it. */
export function* frames(run) {
  const game = new Game();
  game.connect({ type: "login", name: "ada" });
  let next = 0;
  for (const [firstUs, everyUs, count] of run.frames) {
    for (let nowUs = firstUs; nowUs < firstUs + count * everyUs; nowUs += everyUs) {
      for (; run.arrivals[next]?.[0] <= nowUs; next++)
        game.receive(fromHex(run.arrivals[next][1]), run.arrivals[next][0]);
      game.outgoing(nowUs);
      const frame = game.frame(nowUs);
      if (frame) yield frame;
    }
  }
}

/** What `see` makes of each frame that the run has an expectation for, beside that. */
function compared(run, see) {
  const expected = new Map(run.expected.map((each) => [each.at_us, each]));
  const pairs = [];
  for (const frame of frames(run)) if (expected.has(frame.nowUs)) pairs.push([see(frame), expected.get(frame.nowUs)]);
  if (pairs.length !== expected.size) throw new Error(`only ${pairs.length} of ${expected.size} frames were drawn`);
  return pairs;
}

/** The largest error in a position or the render time, and the frame that has it. */
export function motionError(run) {
  const errors = compared(run, (frame) => frame).map(([{ actors, time }, { at_us, render_time, positions }]) => {
    const apart = actors.flatMap(({ id, x, y, z }) =>
      [x, y, z].map((at, axis) => Math.abs(at - (positions[id]?.[axis] ?? Infinity))),
    );
    const isWhole = actors.length === Object.keys(positions).length;
    const error = Math.max(...apart, Math.abs(time.tick - render_time));
    return { at_us, error: isWhole && !Number.isNaN(error) ? error : Infinity };
  });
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
