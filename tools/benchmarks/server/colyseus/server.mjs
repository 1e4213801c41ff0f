// The benchmark's workload as a Colyseus room. Usage: node server.mjs SIDE CREATURES
// It prints its port, then answers each line of standard input with what it has used so far.
import { createInterface } from "node:readline";
import { Room, Server } from "@colyseus/core";
import { Encoder, StateView, schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

const [SIDE, CREATURES] = process.argv.slice(2).map(Number);
const TICK_MS = 125;
const VIEW_RADIUS = 8;
const LONGEST_STROLL = 5;
const MOST_ENTITIES = 4096;
const DX = [1, 1, 0, -1, -1, -1, 0, 1];
const DY = [0, 1, 1, 1, 0, -1, -1, -1];

// Every view of a tick is encoded into this, and growing it would cost a second pass.
Encoder.BUFFER_SIZE = 4 * 1024 * 1024;

// Fields are as wide as tileglide's. Facing, generations, step durations and ticks are not sent.
const Entity = schema({ x: t.int16(), y: t.int16(), figure: t.uint16(), name: t.string() }, "Entity");
const State = schema({ entities: t.map(Entity).view() }, "State");

const below = (limit) => Math.floor(Math.random() * limit);
const inside = (at) => at >= 0 && at < SIDE;
let ticks = [];

class Field extends Room {
  state = new State();
  entities = [];
  viewers = [];
  // Plain arrays, so that the search for who sees whom does not go through the schema's getters.
  xs = new Int16Array(MOST_ENTITIES);
  ys = new Int16Array(MOST_ENTITIES);
  headings = new Uint8Array(MOST_ENTITIES);
  stepsLeft = new Uint8Array(MOST_ENTITIES);

  onCreate() {
    for (let count = 0; count < CREATURES; count++) this.spawn();
    this.setSimulationInterval(() => this.tick(), TICK_MS);
    this.patchRate = null; // The tick sends its own patch, as tileglide's does.
  }

  onJoin(client, { name }) {
    const hero = this.spawn(name);
    client.view = new StateView();
    this.viewers.push({ view: client.view, hero, sees: new Uint8Array(MOST_ENTITIES) });
  }

  spawn(name) {
    const id = this.entities.length;
    const entity = new Entity();
    entity.x = this.xs[id] = below(SIDE);
    entity.y = this.ys[id] = below(SIDE);
    entity.figure = name ? 1 : 2;
    if (name) entity.name = name;
    this.entities.push(entity);
    this.state.entities.set(String(id), entity);
    return id;
  }

  tick() {
    const { user, system } = process.cpuUsage();
    const began = performance.now();
    for (let id = 0; id < this.entities.length; id++) this.wander(id);
    for (const viewer of this.viewers) this.look(viewer);
    this.broadcastPatch();
    ticks.push([(user + system) / 1000, performance.now() - began]);
  }

  wander(id) {
    const { xs, ys, headings, stepsLeft } = this;
    if (!stepsLeft[id]) {
      headings[id] = below(8);
      stepsLeft[id] = 1 + below(LONGEST_STROLL);
    }
    while (!inside(xs[id] + DX[headings[id]]) || !inside(ys[id] + DY[headings[id]])) {
      headings[id] = (headings[id] + 3) % 8;
    }
    stepsLeft[id]--;
    this.entities[id].x = xs[id] += DX[headings[id]];
    this.entities[id].y = ys[id] += DY[headings[id]];
  }

  look({ view, hero, sees }) {
    const { xs, ys, entities } = this;
    const left = xs[hero] - VIEW_RADIUS;
    const top = ys[hero] - VIEW_RADIUS;
    for (let id = 0; id < entities.length; id++) {
      const across = (xs[id] - left) >>> 0 <= 2 * VIEW_RADIUS;
      const near = across & ((ys[id] - top) >>> 0 <= 2 * VIEW_RADIUS);
      if (near === sees[id]) continue;
      sees[id] = near;
      if (near) view.add(entities[id]);
      else view.remove(entities[id]);
    }
  }
}

const transport = new WebSocketTransport({ perMessageDeflate: false });
const server = new Server({ transport, greet: false, gracefullyShutdown: false });
server.define("field", Field);
await server.listen(0, "127.0.0.1");
console.log(transport.server.address().port);

for await (const _ of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify({ ticks, rss_bytes: process.memoryUsage.rss() }));
  ticks = [];
}
process.exit();
