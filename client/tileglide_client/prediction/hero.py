"""Moves the player's own hero at once, and nothing else.

The server plans a hero's steps with `stride.advance`, in command numbers. Running that same
function on the same commands and the disclosed tiles gives the same steps, a round trip sooner.
Each MAP's stride confirms a command, and the synchronizer runs the later ones again from it.
A click is predicted likewise, with the server's own pathfinder.

This is presentation: it reads the replica, and changes only where the hero is drawn. Once the
interpolated hero has caught up, that one is drawn again.

What the hero pushes is drawn at the render time, like every other entity. So for a push the
predicted hero *yields*: it waits until the interpolated hero has caught up, and the two glide on as
one. It also yields when prediction is switched off, so that nothing jumps.
"""

import math
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

from tileglide_client.motion import Pose, Transform
from tileglide_client.prediction.follower import Follower
from tileglide_client.prediction.planner import Plan, Planner
from tileglide_client.prediction.rollback import RollbackSynchronizer
from tileglide_client.replica import Replica
from tileglide_client.replica.replica import Commit
from tileglide_paths import find_path
from tileglide_protocol.commands import MOVEMENT, Command, Target, WalkTo
from tileglide_protocol.grid import STOREY, Tile
from tileglide_protocol.look import SubLayer
from tileglide_protocol.records import Appear
from tileglide_protocol.steps import SUBTICKS, may_step
from tileglide_protocol.stride import Stride

# Four seconds at the shortest usual tick.
_HISTORY_TICKS = 256
# A wrong guess is a few tiles out. If the way back is longer than this finds, the hero jumps.
_SEARCH_BUDGET = 200
# In ticks a tile: quicker than running, so that a correction does not linger.
_EASE_BACK = 0.75


class _Click(NamedTuple):
    """A click whose path the server is walking."""

    goal: Tile
    ticks_ahead: int  # the server's tick less the input tick that it stands for


@dataclass
class _Yield:
    """A wait for the interpolated hero."""

    command: int  # no step from this command on is drawn ahead
    due: float = math.inf  # the render time at which the interpolated hero gets that far


class HeroPredictor:
    """Predicts the hero of one connection. `now` is in input ticks: command n is made at n.

    It may start in mid-play. It then waits for the server to confirm `last_sent`, since it has not
    seen the commands up to that one.
    """

    def __init__(self, replica: Replica, last_command: int, last_sent: int = 0) -> None:
        self.is_enabled = True
        """While this is False, the hero yields."""
        self._replica = replica
        self._planner = Planner(replica)
        self._synchronizer: RollbackSynchronizer[Plan | None, Command] = RollbackSynchronizer(
            1, tick=last_command, history_ticks=_HISTORY_TICKS
        )
        self._synchronizer.add(self._planner)
        self._confirmed_tick = last_command
        self._unconfirmed: deque[Command] = deque(maxlen=_HISTORY_TICKS)  # moves and clicks
        self._click: _Click | None = None
        self._follower: Follower | None = None
        self._steps: list[tuple[Tile, Stride]] = []  # since the last frame, with their origins
        self._started_early = False
        self._last_frame = 0.0
        self._is_led = False  # the server walks the hero along a way that was not guessed
        self._yield: _Yield | None = None
        self._last_push = 0
        self._last_unseen = last_sent
        if replica.stride and replica.stride.command >= last_sent:
            self._confirm(last_command, Plan(replica.stride))

    @property
    def is_ahead(self) -> bool:
        """Whether the hero was drawn anywhere but at its interpolated pose on the last frame."""
        return self._follower is not None

    @property
    def tile(self) -> Tile | None:
        """Where the steps that are planned so far end."""
        return self._planner.state.stride.tile if self._planner.state else None

    def submit(self, command: Command) -> None:
        """Takes each input tick's command, idle or not."""
        before = self._planner.state
        if not self.is_enabled or self._planner.pushes(command):
            self._yield, self._last_push = self._yield or _Yield(command.number), command.number
        self._end_yield_for(command)
        self._synchronizer.submit_input(self._planner, command.number, command)
        self._synchronizer.advance_to(command.number)
        after = self._planner.state
        if before and after and after.stride.tile != before.stride.tile and not self._yield:
            self._steps.append((before.stride.tile, after.stride))
        if command.mask & MOVEMENT or isinstance(command.click, WalkTo):
            self._unconfirmed.append(command)
            self._is_led = False
        if isinstance(command.click, Target) or (command.click and not (after and after.route)):
            self._is_led = True

    def confirm(self, commit: Commit) -> bool:
        """Takes in a MAP. Returns whether it shows a guess to be wrong."""
        if any(isinstance(record, Appear) and each.is_hero for record, each in commit.records):
            self._follower, self._started_early = None, False  # it has been put somewhere
        if commit.snapshot.tiles:
            self._planner.forget_searches()
        stride, before = self._replica.stride, self._planner.state
        if stride is None or stride.command < self._last_unseen:
            return False
        if commit.snapshot.stride or self._click:
            self._confirm_stride(stride, commit.tick)
        if self._yield and self._has_answered(self._yield.command):
            self._yield.due = min(self._yield.due, commit.tick - 1 + stride.wait)
        after = self._planner.state
        differs = bool(before and after and before.stride.tile != after.stride.tile)
        return differs and self.is_ahead and not (self._is_led or self._yield)

    def lead(self, pose: Pose, render_tick: float, now: float, coming: Command) -> Pose:
        """The hero's pose to draw, given the interpolated one and the next tick's input so far."""
        plan, steps, self._steps = self._planner.state, self._steps, []
        last_frame, self._last_frame = self._last_frame, now
        confirmed = self._replica.stride
        if plan is None or confirmed is None:
            return pose
        self._end_yield_for(coming)
        stride, early = plan.stride, None if self._yield else self._early_step(plan, coming)
        is_astray = stride.tile != confirmed.tile and not self._yield
        if not (self._follower or steps or early or is_astray):
            return pose

        follower = self._follower = self._follower or Follower(pose, now)
        if self._started_early:
            self._aim_anew(follower, steps[0][1] if steps else early, now)
        for origin, step in steps:
            self._make_for(follower, origin, now)
            follower.add(self._transform(step.tile), step.command, _glide_end(step))
        if not self._yield:
            self._make_for(follower, stride.tile, now)
        follower.catch_up(now)
        self._started_early = early is not None and follower.is_at_rest
        if early and self._started_early:
            follower.add(self._transform(early.tile), max(last_frame, int(now)), _glide_end(early))
        follower.settle(now)

        if follower.is_at_rest and self._yield and render_tick >= self._yield.due:
            if _is_at_or_leaving(pose, _tile(follower.goal)):
                self._follower = None
            else:
                self._make_for(follower, _tile(pose.destination), now)
        elif follower.is_at_rest and not self._yield and self._has_caught_up(stride, render_tick):
            self._follower = None
        return follower.pose_at(now, render_tick) if self._follower else pose

    def _end_yield_for(self, command: Command) -> None:
        """A fresh press or click is predicted again, once the server has answered every push."""
        is_fresh = command.pressed & MOVEMENT or isinstance(command.click, WalkTo)
        if not (self._yield and is_fresh and self.is_enabled):
            return
        if self._has_answered(self._last_push) and not self._planner.pushes(command):
            self._yield = None

    def _has_answered(self, command: int) -> bool:
        """Whether the server has taken all the steps that the commands up to one ask for."""
        has_all = command <= self._synchronizer.tick and not (self._unconfirmed or self._click)
        return has_all or self._confirmed_tick >= command

    def _early_step(self, plan: Plan, coming: Command) -> Stride | None:
        """A press or a click is latched, so its step is certain before its tick, and can start."""
        if not (coming.pressed & MOVEMENT or isinstance(coming.click, WalkTo)):
            return None
        early = self._planner.after(coming)
        return early.stride if early and early.stride.tile != plan.stride.tile else None

    def _aim_anew(self, follower: Follower, step: Stride | None, now: float) -> None:
        """A second key may yet turn an early step. It goes back first, if a wall is in between."""
        aim = _tile(follower.goal)
        follower.stop(now)
        if step and step.tile != aim and step.tile not in self._planner.exits(aim):
            follower.settle(now)

    def _confirm_stride(self, stride: Stride, server_tick: int) -> None:
        while self._unconfirmed and self._unconfirmed[0].number <= stride.command:
            click, ahead = self._unconfirmed.popleft().click, server_tick - stride.command
            self._click = _Click(click.tile, ahead) if isinstance(click, WalkTo) else None
        if self._click:
            self._confirm_path(stride, self._click)
        else:
            self._confirm(stride.command, Plan(stride))

    def _confirm_path(self, stride: Stride, click: _Click) -> None:
        """A path goes on with no commands to confirm, so server ticks are counted instead."""
        hero, server_tick = self._replica.hero, self._replica.tick
        tick = self._kept(server_tick - click.ticks_ahead)
        if hero is None or (self._unconfirmed and self._unconfirmed[0].number <= tick):
            return  # the server has yet to hear that the path was left
        if stride.tile == hero.tile:
            busy = max(hero.glide_end - server_tick * SUBTICKS, 0)
            stride = stride._replace(command=tick, busy=busy, wait=0)
        guess = self._synchronizer.state_at(self._planner, tick)
        route = guess.route if guess else ()
        if may_step(hero.glide_end, server_tick):  # it could have gone on, and did not
            self._click, route = None, ()
        elif stride.tile not in route and not self._is_led:
            route = self._planner.route(stride.tile, click.goal)
        self._confirm(tick, Plan(stride, route))

    def _confirm(self, tick: int, plan: Plan) -> None:
        self._confirmed_tick = self._kept(tick)
        self._synchronizer.confirm_state(self._planner, self._confirmed_tick, plan)
        self._synchronizer.advance_to(self._synchronizer.tick)

    def _kept(self, tick: int) -> int:
        """The nearest tick that can be confirmed. An earlier one than the last would be ignored."""
        synchronizer = self._synchronizer
        return min(max(tick, self._confirmed_tick, synchronizer.oldest_tick), synchronizer.tick)

    def _make_for(self, follower: Follower, tile: Tile, now: float) -> None:
        """Mends the follower's way, if it does not end on a tile, by steps that the rules allow."""
        if _tile(follower.goal) == tile or self._planner.state is None:
            return
        follower.catch_up(now)
        starts, pace = follower.ends, _EASE_BACK
        if self._is_led:
            duration = self._planner.state.stride.duration(self._planner.input)
            starts, pace = (follower.goal,) * 2, duration / SUBTICKS
        ways = [
            [start, *find_path(self._planner.exits, start, tile, _SEARCH_BUDGET).tiles]
            for start in map(_tile, starts)
        ]
        way = min((way for way in ways if way[-1] == tile), key=len, default=None)
        if way is None:
            follower.jump(self._transform(tile), now)
            return
        if not self._is_led:
            follower.stop(now)
        if follower.is_at_rest and follower.is_between_tiles:
            follower.add(self._transform(way[0]), now, now)
        for each in way[1:]:
            follower.add(self._transform(each), now, now, pace)

    def _has_caught_up(self, stride: Stride, render_tick: float) -> bool:
        hero = self._replica.hero
        if hero is None or self._unconfirmed:
            return False
        return hero.tile == stride.tile and render_tick >= hero.glide_end / SUBTICKS + 1

    def _transform(self, tile: Tile) -> Transform:
        cell = self._replica.cells.get(tile)
        return Transform(*tile, cell.height / STOREY if cell else 0.0, SubLayer.ACTOR)


def _is_at_or_leaving(pose: Pose, tile: Tile) -> bool:
    return _tile(pose.origin if pose.progress < 1 else pose.destination) == tile


def _glide_end(step: Stride) -> float:
    return step.command + 1 + step.busy / SUBTICKS


def _tile(where: Transform) -> Tile:
    return Tile(where.x, where.y, where.depth)
