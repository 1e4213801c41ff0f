// The benchmark's Colyseus clients. Usage: node clients.mjs PORT COUNT
// It prints a line when all have joined. The first line of standard input starts the count, and
// the second prints it. Each client checks every patch, and a wrong one ends the process.
import { createInterface } from "node:readline";
import { Client } from "@colyseus/sdk";

const [PORT, COUNT] = process.argv.slice(2).map(Number);
const VIEW_RADIUS = 8;
const nothing = () => ({ updates: 0, entities: 0, bytes: 0, terrain_bytes: 0 });
let totals = nothing();

const distance = (a, b) => Math.max(Math.abs(a.x - b.x), Math.abs(a.y - b.y));

function watch(room, name) {
  let before = new Map();
  room.connection.transport.ws.addEventListener("message", ({ data }) => {
    totals.bytes += data.byteLength;
  });
  room.onLeave(() => {
    throw new Error(`${name} was dropped`);
  });
  room.onStateChange((state) => {
    const now = new Map();
    state.entities?.forEach(({ x, y, name }, id) => now.set(id, { x, y, name }));
    if (!now.size && !before.size) return; // Its view is filled on the next tick.
    const hero = [...now.values()].find((entity) => entity.name === name);
    if (!hero) throw new Error(`${name} cannot see itself`);
    for (const [id, entity] of now) {
      if (!(distance(entity, hero) <= VIEW_RADIUS)) throw new Error(`${id} is out of view`);
      if (before.has(id) && distance(entity, before.get(id)) !== 1) {
        throw new Error(`${id} did not take one step`);
      }
    }
    before = now;
    totals.updates++;
    totals.entities += now.size;
  });
}

const client = new Client(`http://127.0.0.1:${PORT}`);
for (let number = 0; number < COUNT; number++) {
  const name = `p${number}`;
  watch(await client.joinOrCreate("field", { name }), name);
}
console.log("joined");

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
await lines.next();
totals = nothing();
await lines.next();
console.log(JSON.stringify(totals));
process.exit();
