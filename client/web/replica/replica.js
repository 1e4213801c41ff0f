// The client's copy of what the server has disclosed. A MAP is checked, then applied whole.

import { fail } from "../wire/fields.js";
import { eachTile, holds, tileKey } from "../wire/grid.js";
import { after, isHero } from "./entities.js";

/** @import { GameInfo, Panel, View } from "../wire/game.js" */
/** @import { Area } from "../wire/grid.js" */
/** @import { Manifest } from "../wire/manifest.js" */
/** @import { Snapshot } from "../wire/messages.js" */
/** @import { EntityRecord } from "../wire/records.js" */
/** @import { Entity } from "./entities.js" */

const MAX_TICK_GAP = 65_536;
const MAX_PANELS = 16;
const MAX_ENTITIES = 4096;
const MAX_CACHED_TILES = 2_000_000;
const MAX_CACHED_SPRITES = 4_000_000;

/**
 * All that is disclosed about one tile.
 * @typedef {object} Cell
 * @property {number} x
 * @property {number} y
 * @property {number} depth
 * @property {number} terrain
 * @property {number} height
 * @property {number} light
 * @property {number} edges a bit for each direction in which a wall forbids a step
 * @property {[layer: number, sprite: number][]} sprites lowest first
 */
/**
 * What one MAP changed. Tiles go by their `tileKey`.
 * @typedef {object} Commit
 * @property {Snapshot} snapshot
 * @property {number} tick unwrapped
 * @property {Manifest} manifest
 * @property {Entity} hero
 * @property {Map<number, Cell>} cells
 * @property {Set<number> | null} sight null if it is as before
 * @property {[EntityRecord, Entity][]} records each with its entity's state after it
 */

/** What holds until a MAP changes it. `panels` are the open ones by name, oldest first.
 * @typedef {Pick<Snapshot, "place" | "stride" | "hero" | "view" | "game" | "players">
 *   & {panels: Map<string, Panel>}} Held */

export class Replica {
  /** The newest tick committed, unwrapped. @type {number | null} */
  tick = null;
  /** @type {Manifest | null} */
  manifest = null;
  /** @type {Map<number, Cell>} */
  cells = new Map();
  /** @type {Set<number>} */
  sight = new Set();
  /** @type {Map<number, Entity>} */
  entities = new Map();
  /** @type {Entity | null} */
  hero = null;
  /** It is replaced, never changed. @type {Held} */
  held = { panels: new Map() };
  #spriteCount = 0;

  /** Throws ProtocolError, with nothing changed, if the MAP is contradictory.
   * @param {Snapshot} snapshot @returns {Commit} */
  commit(snapshot) {
    const tick = this.#unwrap(snapshot.header.simulation_tick);
    const manifest = this.#manifestFor(snapshot);
    const base = snapshot.header.update === "new_map" ? new Replica() : this;
    const cells = stageCells(snapshot, manifest);
    const spriteCount = base.#spritesWith(cells);
    const sight = snapshot.sight?.length ? stageSight(snapshot.sight, manifest) : null;
    const entities = new Map(base.entities);
    const records = stageRecords(snapshot.entities ?? [], entities, tick, manifest);
    const hero = findHero(snapshot, entities);
    const panels = stagePanels(snapshot, manifest, base.held.panels);
    const [game, view] = [snapshot.game ?? this.held.game, snapshot.view ?? base.held.view];
    checkSounds(snapshot, game, view);

    // Nothing below can fail.
    for (const [key, cell] of cells) base.cells.set(key, cell);
    this.tick = tick;
    this.manifest = manifest;
    this.cells = base.cells;
    this.sight = sight ?? base.sight;
    this.entities = entities;
    this.hero = hero;
    this.held = {
      place: snapshot.place ?? base.held.place,
      stride: snapshot.stride ?? base.held.stride,
      hero: snapshot.hero ?? base.held.hero,
      panels,
      view,
      // These two outlast a new map.
      game,
      players: snapshot.players ?? this.held.players,
    };
    this.#spriteCount = spriteCount;
    return { snapshot, tick, manifest, hero, cells, sight, records };
  }

  /** @param {number} wrapped */
  #unwrap(wrapped) {
    if (this.tick === null) return wrapped;
    const ahead = (wrapped - this.tick) | 0;
    if (ahead < 0 || ahead > MAX_TICK_GAP) {
      fail(`it is ${ahead} ticks from the last`, "map.header.simulation_tick");
    }
    return this.tick + ahead;
  }

  /** @param {Snapshot} snapshot */
  #manifestFor({ header: { update }, manifest, place }) {
    const current = manifest ?? this.manifest;
    if (!this.manifest && update !== "new_map") {
      fail("the first MAP must be a new map", "map.header.update");
    }
    if (!current || !manifest === (update === "new_map")) {
      return fail("it comes with a new map, and only then", "manifest");
    }
    if (!place !== (update === "same_map")) {
      fail("it comes with a new or connected map, and only then", "place");
    }
    return current;
  }

  /** How many sprites the cache would hold with some more cells.
   * @param {Map<number, Cell>} cells */
  #spritesWith(cells) {
    let [tiles, sprites] = [this.cells.size, this.#spriteCount];
    for (const [key, cell] of cells) {
      const before = this.cells.get(key);
      tiles += before ? 0 : 1;
      sprites += cell.sprites.length - (before?.sprites.length ?? 0);
    }
    if (tiles > MAX_CACHED_TILES) fail("too many are disclosed", "tiles");
    if (sprites > MAX_CACHED_SPRITES) fail("too many are disclosed", "tiles.layers.sprites");
    return sprites;
  }
}

/** @param {Snapshot} snapshot @param {Manifest} manifest @param {Held["panels"]} before */
function stagePanels({ panels: changes = [] }, { figures }, before) {
  if (!changes.length) return before;
  const panels = new Map(before);
  for (const change of changes) {
    if (change.type === "close") {
      panels.delete(change.name);
      continue;
    }
    if (change.rows.some(({ cells }) => cells.some((cell) => cell.type === "icon" && cell.figure >= figures.length))) {
      fail("it is not in the manifest", "panels.panel.rows.cells.icon.figure");
    }
    panels.set(change.name, change);
  }
  return panels.size > MAX_PANELS ? fail("too many are open", "panels") : panels;
}

/** @param {Snapshot} snapshot @param {GameInfo | undefined} game @param {View | undefined} view */
function checkSounds({ cues }, game, view) {
  const count = game?.sounds.length ?? 0;
  if (cues?.some((cue) => cue.type === "sound_cue" && cue.sound >= count)) {
    fail("it is not in the game's list", "cues.sound_cue.sound");
  }
  if ((view?.music ?? -1) >= count) fail("it is not in the game's list", "view.music");
}

/** @param {Snapshot} snapshot @param {Manifest} manifest */
function stageCells({ tiles = [], edges = [] }, manifest) {
  /** @type {Map<number, Cell>} */
  const cells = new Map();
  for (const { area, terrain, heights, light, layers } of tiles) {
    checkInside(area, manifest, "tiles.area");
    const { depth } = area;
    eachTile(area, (x, y, at) => {
      /** @type {Cell["sprites"]} */
      const sprites = [];
      for (const layer of layers) {
        const sprite = layer.sprites[2 * at] * 256 + layer.sprites[2 * at + 1];
        if (sprite > manifest.sprites.length) fail("one is unknown", "tiles.layers.sprites");
        if (sprite) sprites.push([layer.number, sprite]);
      }
      const cell = { x, y, depth, terrain: terrain[at], height: heights[at], light: light[at], edges: 0, sprites };
      cells.set(tileKey(x, y, depth), cell);
    });
  }
  for (const {
    tile: [x, y, depth],
    mask,
  } of edges) {
    const cell = holds(manifest.bounds, x, y) && cells.get(tileKey(x, y, depth));
    if (!cell) fail("it is in none of this MAP's patches", "edges.tile");
    cell.edges = mask;
  }
  return cells;
}

/** @param {Area[]} areas @param {Manifest} manifest */
function stageSight(areas, manifest) {
  /** @type {Set<number>} */
  const sight = new Set();
  for (const area of areas) {
    checkInside(area, manifest, "sight");
    eachTile(area, (x, y) => sight.add(tileKey(x, y, area.depth)));
  }
  return sight;
}

/** @param {Area} area @param {Manifest} manifest @param {string} field */
function checkInside({ x, y, width, height }, { bounds }, field) {
  if (!holds(bounds, x, y) || !holds(bounds, x + width - 1, y + height - 1)) {
    fail("it reaches outside the region", field);
  }
}

/** @param {EntityRecord[]} records @param {Map<number, Entity>} entities @param {number} tick
 * @param {Manifest} manifest @returns {Commit["records"]} */
function stageRecords(records, entities, tick, manifest) {
  return records.map((record) => {
    const entity = after(record, entities.get(record.entity_id), tick, manifest);
    if (record.type === "clear") entities.delete(record.entity_id);
    else entities.set(record.entity_id, entity);
    if (entities.size > MAX_ENTITIES) fail("too many are disclosed", "entities");
    return [record, entity];
  });
}

/** @param {Snapshot} snapshot @param {Map<number, Entity>} entities */
function findHero({ header }, entities) {
  const anchors = [...entities.values()].filter(isHero);
  if (anchors.length !== 1) fail(`there are ${anchors.length} camera anchors`, "entities");
  if (anchors[0].tile.some((value, at) => value !== header.player[at])) {
    fail("it is not where the camera anchor is", "map.header.player");
  }
  return anchors[0];
}
