// Moves the player's own hero at once, and nothing else.
//
// The server plans a hero's steps from its numbered commands. Running the same rules on the same
// commands and the disclosed tiles gives the same steps, a round trip sooner. This changes only where
// the hero is drawn. Once the interpolated hero has caught up, that one is drawn again.
//
// What the hero pushes is drawn at the render time, like every other entity. So for a push the
// predicted hero *yields*: it waits until the interpolated hero has caught up, and the two glide on as
// one. It also yields when prediction is switched off, so that nothing jumps.

import { isHero } from "../replica/entities.js";
import { STOREY, SUBTICKS } from "../wire/grid.js";
import { MOVEMENT } from "../wire/messages.js";
import { Follower } from "./follower.js";
import { HISTORY_TICKS, Planner, SEARCH_BUDGET } from "./planner.js";
import { durationAt, findPath, isSame } from "./steps.js";

/** @import { Pose, Transform } from "../motion/history.js" */
/** @import { Commit, Replica } from "../replica/replica.js" */
/** @import { Tile } from "../wire/grid.js" */
/** @import { Command, Stride } from "../wire/messages.js" */
/** @import { Plan } from "./planner.js" */

// In ticks a tile: quicker than running, so that a correction does not linger.
const EASE_BACK = 0.75;

/** Predicts the hero of one connection. `now` is in input ticks: command n is made at n. */
export class HeroPredictor {
  /** While this is false, the hero yields. */
  isEnabled = true;
  #replica;
  #planner;
  #confirmedTick;
  #lastUnseen;
  /** The moves and clicks that the server has not confirmed. @type {Command[]} */
  #unconfirmed = [];
  /** A click whose path the server is walking. `ticksAhead` is the server's tick less the input tick.
   * @type {{goal: Tile, ticksAhead: number} | null} */
  #click = null;
  /** @type {Follower | null} */
  #follower = null;
  /** The steps planned since the last frame, with their origins. @type {[Tile, Stride][]} */
  #steps = [];
  #startedEarly = false;
  #lastFrame = 0;
  /** Whether the server walks the hero along a way that was not guessed. */
  #isLed = false;
  /** No step from `command` on is drawn ahead. The interpolated hero gets that far at render time `due`.
   * @type {{command: number, due: number} | null} */
  #yield = null;
  #lastPush = 0;

  /** It may start in mid-play. It then waits for the server to confirm `lastSent`, since it has not
   * seen the commands up to that one.
   * @param {Replica} replica @param {number} lastCommand @param {number} lastSent */
  constructor(replica, lastCommand, lastSent) {
    this.#replica = replica;
    this.#planner = new Planner(replica, lastCommand);
    this.#confirmedTick = lastCommand;
    this.#lastUnseen = lastSent;
    const { stride } = replica.held;
    if (stride && stride.command >= lastSent) this.#confirm(lastCommand, { stride, route: [] });
  }

  /** Whether the hero was drawn anywhere but at its interpolated pose on the last frame. */
  get isAhead() {
    return this.#follower !== null;
  }

  /** Where the steps that are planned so far end. */
  get tile() {
    return this.#planner.newest.plan?.stride.tile;
  }

  /** Takes each input tick's command, idle or not. @param {Command} command */
  submit(command) {
    const [before, { number, held, pressed, click }] = [this.tile, command];
    if (!this.isEnabled || this.#planner.pushes(command)) {
      this.#yield ??= { command: number, due: Infinity };
      this.#lastPush = number;
    }
    this.#endYieldFor(command);
    this.#planner.submit(command);
    const after = this.#planner.newest.plan;
    if (before && after && !isSame(before, this.tile) && !this.#yield) this.#steps.push([before, after.stride]);
    if ((held | pressed) & MOVEMENT || click?.type === "walk_to") {
      if (this.#unconfirmed.push(command) > HISTORY_TICKS) this.#unconfirmed.shift();
      this.#isLed = false;
    }
    if (click && (click.type === "target" || !after?.route.length)) this.#isLed = true;
  }

  /** Takes in a MAP. Returns whether it shows a guess to be wrong. @param {Commit} commit */
  confirm({ records, snapshot, tick }) {
    // The hero has been put somewhere.
    if (records.some(([record, each]) => record.type === "appear" && isHero(each))) {
      [this.#follower, this.#startedEarly] = [null, false];
    }
    if (snapshot.tiles?.length) this.#planner.forgetSearches();
    const [{ stride }, before] = [this.#replica.held, this.tile];
    if (!stride || stride.command < this.#lastUnseen) return false;
    if (snapshot.stride || this.#click) this.#confirmStride(stride, tick);
    if (this.#yield && this.#hasAnswered(this.#yield.command)) {
      this.#yield.due = Math.min(this.#yield.due, tick - 1 + stride.wait);
    }
    return before !== undefined && !isSame(before, this.tile) && this.isAhead && !(this.#isLed || this.#yield);
  }

  /** The hero's pose to draw, given the interpolated one and the next tick's input so far.
   * @param {Pose} pose @param {number} renderTick @param {number} now @param {Command} coming */
  lead(pose, renderTick, now, coming) {
    const [{ plan }, steps, lastFrame] = [this.#planner.newest, this.#steps.splice(0), this.#lastFrame];
    const confirmed = this.#replica.held.stride;
    this.#lastFrame = now;
    if (!plan || !confirmed) return pose;
    this.#endYieldFor(coming);
    const [{ stride }, early] = [plan, this.#yield ? undefined : this.#earlyStep(plan, coming)];
    const isAstray = !isSame(stride.tile, confirmed.tile) && !this.#yield;
    if (!(this.#follower || steps.length || early || isAstray)) return pose;

    this.#follower ??= new Follower(pose, now);
    const follower = this.#follower;
    if (this.#startedEarly) this.#aimAnew(follower, steps[0]?.[1] ?? early, now);
    for (const [origin, step] of steps) {
      this.#makeFor(follower, origin, now);
      follower.add(this.#transform(step.tile), step.command, glideEnd(step));
    }
    if (!this.#yield) this.#makeFor(follower, stride.tile, now);
    follower.catchUp(now);
    this.#startedEarly = early !== undefined && follower.isAtRest;
    if (early && this.#startedEarly) {
      follower.add(this.#transform(early.tile), Math.max(lastFrame, Math.floor(now)), glideEnd(early));
    }
    follower.settle(now);

    if (follower.isAtRest && this.#yield && renderTick >= this.#yield.due) {
      const atOrLeaving = pose.progress < 1 ? pose.origin : pose.destination;
      if (isSame(tileOf(atOrLeaving), tileOf(follower.goal))) this.#follower = null;
      else this.#makeFor(follower, tileOf(pose.destination), now);
    } else if (follower.isAtRest && !this.#yield && this.#hasCaughtUp(stride, renderTick)) this.#follower = null;
    return this.#follower?.poseAt(now, renderTick) ?? pose;
  }

  /** A fresh press or click is predicted again, once the server has answered every push.
   * @param {Command} command */
  #endYieldFor(command) {
    if (!(this.#yield && isFresh(command) && this.isEnabled)) return;
    if (this.#hasAnswered(this.#lastPush) && !this.#planner.pushes(command)) this.#yield = null;
  }

  /** Whether the server has taken all the steps that the commands up to one ask for.
   * @param {number} command */
  #hasAnswered(command) {
    const hasAll = command <= this.#planner.newest.command.number && !(this.#unconfirmed.length || this.#click);
    return hasAll || this.#confirmedTick >= command;
  }

  /** A press or a click is latched, so its step is certain before its tick, and can start.
   * @param {Plan} plan @param {Command} coming */
  #earlyStep(plan, coming) {
    const early = isFresh(coming) ? this.#planner.after(coming)?.stride : undefined;
    return isSame(plan.stride.tile, early?.tile) ? undefined : early;
  }

  /** A second key may yet turn an early step. It goes back first, if a wall is in between.
   * @param {Follower} follower @param {Stride | undefined} step @param {number} now */
  #aimAnew(follower, step, now) {
    const aim = tileOf(follower.goal);
    follower.stop(now);
    if (step && ![aim, ...this.#planner.exits(aim)].some((each) => isSame(each, step.tile))) follower.settle(now);
  }

  /** @param {Stride} stride @param {number} serverTick */
  #confirmStride(stride, serverTick) {
    while (this.#unconfirmed[0]?.number <= stride.command) {
      const click = this.#unconfirmed.shift()?.click;
      this.#click = click?.type === "walk_to" ? { goal: click.tile, ticksAhead: serverTick - stride.command } : null;
    }
    if (!this.#click) return this.#confirm(stride.command, { stride, route: [] });

    // A path goes on with no commands to confirm, so server ticks are counted instead.
    const [{ hero }, tick] = [this.#replica, this.#kept(serverTick - this.#click.ticksAhead)];
    if (!hero || this.#unconfirmed[0]?.number <= tick) return; // the server has yet to hear that the path was left
    const busy = hero.glide_end - serverTick * SUBTICKS;
    if (isSame(stride.tile, hero.tile)) stride = { ...stride, command: tick, busy: Math.max(busy, 0), wait: 0 };
    let route = this.#planner.planAt(tick)?.route ?? [];
    // If it could have gone on and did not, the path is over.
    if (busy < 0) [this.#click, route] = [null, []];
    else if (!this.#isLed && !route.some((each) => isSame(each, stride.tile))) {
      route = this.#planner.route(stride.tile, this.#click.goal);
    }
    this.#confirm(tick, { stride, route });
  }

  /** @param {number} tick @param {Plan} plan */
  #confirm(tick, plan) {
    this.#confirmedTick = this.#kept(tick);
    this.#planner.confirm(this.#confirmedTick, plan);
  }

  /** The nearest tick that can be confirmed. @param {number} tick */
  #kept(tick) {
    const { oldestTick, newest } = this.#planner;
    return Math.min(Math.max(tick, this.#confirmedTick, oldestTick), newest.command.number);
  }

  /** Mends the follower's way, if it does not end on a tile, by steps that the rules allow.
   * @param {Follower} follower @param {Tile} tile @param {number} now */
  #makeFor(follower, tile, now) {
    const { plan, command } = this.#planner.newest;
    if (isSame(tileOf(follower.goal), tile) || !plan) return;
    follower.catchUp(now);
    const pace = this.#isLed ? durationAt(plan.stride, command.held | command.pressed) / SUBTICKS : EASE_BACK;
    const [way] = (this.#isLed ? [follower.goal] : follower.ends)
      .map((start) => findPath(this.#planner.exits, tileOf(start), tile, SEARCH_BUDGET).tiles)
      .filter((each) => isSame(tile, each.at(-1)))
      .sort((a, b) => a.length - b.length);
    if (!way) return follower.jump(this.#transform(tile), now);
    if (!this.#isLed) follower.stop(now);
    if (follower.isAtRest && follower.isBetweenTiles) follower.add(this.#transform(way[0]), now, now);
    for (const each of way.slice(1)) follower.add(this.#transform(each), now, now, pace);
  }

  /** @param {Stride} stride @param {number} renderTick */
  #hasCaughtUp(stride, renderTick) {
    const { hero } = this.#replica;
    if (!hero || this.#unconfirmed.length) return false;
    return isSame(hero.tile, stride.tile) && renderTick >= hero.glide_end / SUBTICKS + 1;
  }

  /** @param {Tile} tile @returns {Transform} */
  #transform(tile) {
    const [x, y, depth] = tile;
    return { x, y, depth, height: (this.#planner.cellAt(tile)?.height ?? 0) / STOREY };
  }
}

/** @param {Command} command */
const isFresh = ({ pressed, click }) => (pressed & MOVEMENT) !== 0 || click?.type === "walk_to";

/** @param {Stride} step */
const glideEnd = (step) => step.command + 1 + step.busy / SUBTICKS;

/** @param {Transform} where */
const tileOf = ({ x, y, depth }) => [x, y, depth];
