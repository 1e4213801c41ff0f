// Starts the clip of a predicted hero's own action at once. What the action does is not guessed.
//
// A game says which clip each action plays, how it repeats and how long it cools down. The server
// counts those in command numbers, so the client can tell which of its commands will fire.

import { DIRECTIONS } from "../wire/grid.js";
import { Flag } from "../wire/messages.js";
import { directionAsked } from "./steps.js";

/** @import { Replica } from "../replica/replica.js" */
/** @import { ActionInfo } from "../wire/game.js" */
/** @import { Direction, Tile } from "../wire/grid.js" */
/** @import { Command } from "../wire/messages.js" */

/** A clip that the server is expected to play when it obeys a command. With no `facing`, it is played
 * the way that the hero is drawn facing.
 * @typedef {{command: number, clip: ActionInfo["clip"], facing?: Direction}} PredictedAct */

/** For one connection. */
export class ActionPredictor {
  #replica;
  /** By bit, the command of its last press or repeat. @type {number[]} */
  #pressedOn = [];
  /** And the last that was not lost to a cooldown. @type {number[]} */
  #firedOn = [];
  #lastGuessed = 0;

  /** @param {Replica} replica */
  constructor(replica) {
    this.#replica = replica;
  }

  /** The clips that a frame starts, for a hero on a tile. They are those of its commands, and of the
   * next tick's command so far. A press is latched, so its clip can start before its tick.
   * @param {Command[]} commands @param {Command} coming @param {Tile} tile @returns {PredictedAct[]} */
  guess(commands, coming, tile) {
    return [...commands, coming].flatMap((command) => {
      const clip = this.#fire(command, command !== coming);
      if (!clip || command.number <= this.#lastGuessed) return [];
      this.#lastGuessed = command.number;
      return [{ command: command.number, clip, facing: this.#facing(command, tile) }];
    });
  }

  /** The clip that a command plays. @param {Command} command @param {boolean} isFinal */
  #fire({ number, held, pressed, released }, isFinal) {
    const { game, stride, hero } = this.#replica.held;
    let played;
    for (const { bit, clip, repeat_ticks, cooldown_ticks, on_release } of game?.actions ?? []) {
      const flag = 1 << bit;
      const isDue = repeat_ticks > 0 && number - (this.#pressedOn[bit] ?? -Infinity) >= repeat_ticks;
      const repeats = isFinal && held & flag && !on_release && isDue;
      if (!((on_release ? released : pressed) & flag || repeats)) continue;
      // With a prompt, Space would talk or use instead.
      const isBarred = stride?.is_frozen || (hero?.unavailable ?? 0) & flag || (flag === Flag.ACTION && hero?.prompt);
      const isReady = stride && !isBarred && number - (this.#firedOn[bit] ?? -Infinity) >= cooldown_ticks;
      if (isReady && clip !== "idle") played = clip;
      if (isFinal) this.#pressedOn[bit] = number;
      if (isFinal && isReady) this.#firedOn[bit] = number;
    }
    return played;
  }

  /** Toward the hero's target, or else the way that is held. The server may turn it later.
   * @param {Command} command @param {Tile} tile */
  #facing(command, tile) {
    const { entities, held, manifest } = this.#replica;
    const [x, y] = entities.get(held.hero?.target_id ?? 0)?.tile ?? tile;
    const [dx, dy] = [x - tile[0], y - tile[1]];
    if (dx || dy) return DIRECTIONS[Math.round((Math.atan2(dy, dx) * 4) / Math.PI) & 7];
    return manifest ? directionAsked(command, manifest) : undefined;
  }
}
