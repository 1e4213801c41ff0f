// Runs the browser client on protocol/fixtures. Prints each case's name with its fault, or null.
//
//     node tools/web/fixtures.js [PATTERN]

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { Connection } from "../../client/web/replica/connection.js";
import { fail, fromHex, ProtocolError, toHex, writeInt } from "../../client/web/wire/fields.js";
import { CloseCode, readMessage, Staging, writeMessage } from "../../client/web/wire/messages.js";
import { orders, plain, worstError } from "./runs.js";

const MOST_ERROR = 0.001;
const BODY_BYTES = 16_367;
const NEW_CONNECTION = {
  tick: null,
  place: null,
  stride: null,
  game: { title: "", features: 0, actions: [], sounds: [], footsteps: [] },
  hero: { target_id: 0, prompt: "", unavailable: 0, is_watching: false },
  panels: [],
  view: { light: [255, 255, 255, 255], volume: 255, fade_ms: 0 },
  players: { total: 0, players: [] },
  cells: [],
  sight: [],
  entities: [],
  chat: [],
};

const pathOf = (name) => new URL(`../../protocol/fixtures/${name}`, import.meta.url);
const text = (name) => readFileSync(pathOf(name), "utf8");
const json = (name) => JSON.parse(text(`${name}.json`));
const isFromServer = (data) => data[0] >= 0x80;

const cases = (folder, suffix) =>
  readdirSync(pathOf(folder))
    .filter((name) => name.endsWith(suffix))
    .map((name) => `${folder}/${name.slice(0, -suffix.length)}`);

const messages = (name) =>
  text(`${name}.hex`)
    .split(/\n\s*\n/)
    .map((block) => fromHex(block.replace(/#.*/g, "")))
    .filter((data) => data.length);

/** The last whole message. */
function decode(series) {
  const staging = new Staging();
  const read = series.map(readMessage).map((each) => ("body" in each ? staging.add(each) : each));
  return staging.isWaiting ? fail("it is still due", "continuation") : read.at(-1);
}

/** The field at which something is refused, or null. */
function refusal(action) {
  try {
    action();
    return null;
  } catch (error) {
    if (error instanceof ProtocolError) return error.field;
    throw error;
  }
}

function valid(name) {
  const [series, { extras: _, part_sizes: __, ...meaning }] = [messages(name), json(name)];
  if (meaning.type === "farewell") meaning.code = CloseCode[meaning.code.toUpperCase()];
  if (isFromServer(series[0])) return assert.deepEqual(plain(decode(series)), meaning);
  const secrets = meaning.type === "login" && { token: fromHex(meaning.token), key: fromHex(meaning.key) };
  assert.equal(toHex(writeMessage({ ...meaning, ...secrets })), toHex(series[0]));
}

function malformed(name) {
  assert.equal(
    refusal(() => decode(messages(name))),
    text(`${name}.hex`).match(/# error: (\S+)/)[1],
  );
}

/** A client that has received a sequence, after those that it builds on. */
function received(name) {
  const { after, state } = json(name);
  const before = after
    ? received(`sequences/${after}`)
    : { connection: new Connection({ type: "login" }), chat: [], expected: NEW_CONNECTION };
  const take = (data) => before.chat.push(...(before.connection.receive(data).commit?.snapshot.chat ?? []));
  const series = messages(name);
  series.slice(0, -1).forEach(take);
  return { ...before, error: refusal(() => take(series.at(-1))), expected: { ...before.expected, ...state } };
}

function sequence(name) {
  const { connection, chat, error, expected } = received(name);
  const { tick, held, cells, sight, entities } = connection.replica;
  const byTile = (a, b) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2];
  const state = plain({
    tick,
    ...held,
    panels: [...held.panels.values()].map(({ type: _, ...panel }) => panel),
    chat,
    cells: [...cells.values()]
      .map(({ x, y, depth, edges, ...cell }) => ({ tile: [x, y, depth], edges: edges || undefined, ...cell }))
      .sort((a, b) => byTile(a.tile, b.tile)),
    sight: [...sight].map((key) => [(key << 2) >> 19, (key << 15) >> 19, (key & 15) - 8]).sort(byTile),
    entities: [...entities.values()].sort((a, b) => a.entity_id - b.entity_id),
  });
  assert.equal(error, json(name).error);
  assert.deepEqual({ ...NEW_CONNECTION, ...state }, expected);
}

function withItems({ before = "", after = "", item, count_bytes = 0, section, uncut }, count) {
  const items = Array.from({ length: count }, (_, at) =>
    item.replace(/#+/g, (run) => at.toString(16).padStart(run.length, "0")),
  );
  const data = fromHex([before, toHex(writeInt(count, count_bytes)), ...items, after].join(""));
  if (!section) return [data];
  const body = Buffer.concat([Buffer.from([section, ...writeInt(data.length, 3)]), data]);
  const size = uncut ? body.length : BODY_BYTES;
  const header = messages("valid/map_optional_section")[0].subarray(2, 17);
  return Array.from({ length: Math.ceil(body.length / size) }, (_, part) => {
    const start = part ? [0x84, ...header.subarray(1, 5), part] : [0x83, Math.ceil(body.length / size) - 1, ...header];
    return Buffer.concat([Buffer.from(start), body.subarray(part * size, (part + 1) * size)]);
  });
}

function limit(recipe) {
  const take = (count) => {
    if (!recipe.needs_opening) return decode(withItems(recipe, count));
    const { connection } = received("sequences/opening");
    for (const data of withItems(recipe, count)) connection.receive(data);
  };
  assert.deepEqual(
    [recipe.most, recipe.most + 1].map((count) => refusal(() => take(count))),
    [null, recipe.error],
  );
}

function run(name) {
  if (name.includes("order")) for (const [drawn, expected] of orders(json(name))) assert.deepEqual(drawn, expected);
  else {
    const { error, where } = worstError(json(name));
    assert(error <= MOST_ERROR, where);
  }
}

// A client never reads a client's message, so faults in those are for servers to find.
const checks = [
  ...cases("valid", ".hex").map((name) => [name, () => valid(name)]),
  ...cases("malformed", ".hex")
    .filter((name) => isFromServer(messages(name)[0]))
    .map((name) => [name, () => malformed(name)]),
  ...cases("sequences", ".hex").map((name) => [name, () => sequence(name)]),
  ...json("limits")
    .filter((recipe) => isFromServer(withItems(recipe, 1)[0]))
    .map((recipe) => [`limits/${recipe.name}`, () => limit(recipe)]),
  ...cases("runs", ".json").map((name) => [name, () => run(name)]),
];
const faults = checks
  .filter(([name]) => name.match(process.argv[2] ?? ""))
  .map(([name, check]) => {
    try {
      check();
      return [name, null];
    } catch (error) {
      process.exitCode = 1;
      return [name, error.message];
    }
  });
console.log(JSON.stringify(Object.fromEntries(faults), null, 1));
