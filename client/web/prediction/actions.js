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

/** What the server remembers of one action's key. Times are command numbers.
 * @typedef {{firedOn: number, readyOn: number, isHeld: boolean}} Key */

/** Tells which commands of one connection will make the hero play a clip. */
export class ActionPredictor {
  #replica;
  /** By bit. @type {Key[]} */
  #keys = [];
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
  #fire(command, isFinal) {
    const { game, stride, hero } = this.#replica.held;
    if (!stride || stride.is_frozen) {
      this.#keys = [];
      return undefined;
    }
    let clip;
    for (const action of game?.actions ?? []) {
      const flag = 1 << action.bit;
      const isSettled = isFinal || (command.pressed | command.released) & flag;
      // With a prompt, Space talks or uses instead.
      if (!isSettled || (flag === Flag.ACTION && hero?.prompt)) continue;
      const { plays, ...key } = after(this.#keys[action.bit], action, command);
      if (isFinal) this.#keys[action.bit] = key;
      if (plays && action.clip !== "idle" && !((hero?.unavailable ?? 0) & flag)) clip = action.clip;
    }
    return clip;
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

/** A key's state after a command, and whether the action's clip plays.
 * @param {Key | undefined} key @param {ActionInfo} action @param {Command} command */
function after(key, { bit, repeat_ticks, cooldown_ticks, on_release }, command) {
  let { firedOn, readyOn, isHeld } = key ?? { firedOn: -Infinity, readyOn: 0, isHeld: false };
  const [held, pressed, released] = [command.held, command.pressed, command.released].map(
    (mask) => ((mask >> bit) & 1) > 0,
  );
  const [{ number }, isLetGo] = [command, isHeld && (released || !held)];
  let plays = isLetGo && on_release;
  if (plays) readyOn = number + cooldown_ticks;
  const repeats = held && repeat_ticks > 0 && number - firedOn >= repeat_ticks;
  const fires = (pressed || repeats) && number >= readyOn;
  if (fires) firedOn = number;
  if (fires && !(on_release && held)) [plays, readyOn] = [true, number + cooldown_ticks];
  isHeld = held && (fires || (isHeld && !isLetGo) || !cooldown_ticks);
  return { firedOn, readyOn, isHeld, plays };
}
