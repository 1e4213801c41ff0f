"""`--predict`: moves the player's own hero at once, and nothing else.

The server plans a hero's steps with `stride.advance`, in command numbers. Running that same
function on the same commands and the disclosed tiles gives the same steps, a round trip sooner.
Each MAP's stride confirms a command, and the synchronizer runs the later ones again from it.
A click is predicted likewise, with the server's own pathfinder.

This is presentation: it reads the replica, and changes only where the hero is drawn. Once the
interpolated hero has caught up, that one is drawn again.
"""

from collections import deque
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
from tileglide_protocol.records import Appear, SubLayer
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


class HeroPredictor:
    """For one connection. `now` is in input ticks: command n is made at n."""

    def __init__(self, replica: Replica, last_command: int) -> None:
        self._replica = replica
        self._planner = Planner(replica)
        self._synchronizer: RollbackSynchronizer[Plan | None, Command] = RollbackSynchronizer(
            1, tick=last_command, history_ticks=_HISTORY_TICKS
        )
        self._synchronizer.add(self._planner)
        self._confirmed_tick = last_command
        self._unconfirmed: deque[Command] = deque(maxlen=_HISTORY_TICKS)  # those that steer
        self._click: _Click | None = None
        self._follower: Follower | None = None
        self._steps: list[tuple[Tile, Stride]] = []  # since the last frame, with their origins
        self._started_early = False
        self._last_frame = 0.0
        self._is_led = False  # by the server, on a way that has not been guessed

    def submit(self, command: Command) -> None:
        """Takes each input tick's command, idle or not."""
        before = self._planner.state
        self._synchronizer.submit_input(self._planner, command.number, command)
        self._synchronizer.advance_to(command.number)
        after = self._planner.state
        if before and after and after.stride.tile != before.stride.tile:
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
        if stride is None or not (commit.snapshot.stride or self._click):
            return False
        while self._unconfirmed and self._unconfirmed[0].number <= stride.command:
            click, ahead = self._unconfirmed.popleft().click, commit.tick - stride.command
            self._click = _Click(click.tile, ahead) if isinstance(click, WalkTo) else None
        if self._click:
            self._confirm_path(stride, self._click)
        else:
            self._confirm(stride.command, Plan(stride))
        after = self._planner.state
        differs = bool(before and after and before.stride.tile != after.stride.tile)
        return differs and self._follower is not None and not self._is_led

    def lead(self, pose: Pose, now: float, render_tick: float, coming: Command) -> Pose:
        """The hero's pose to draw, given the interpolated one and the next tick's input so far."""
        plan, steps, self._steps = self._planner.state, self._steps, []
        last_frame, self._last_frame = self._last_frame, now
        confirmed = self._replica.stride
        if plan is None or confirmed is None:
            return pose
        stride, early = plan.stride, self._early_step(plan, coming)
        if not (self._follower or steps or early or stride.tile != confirmed.tile):
            return pose

        follower = self._follower = self._follower or Follower(pose, now)
        if self._started_early:
            self._aim_anew(follower, steps[0][1] if steps else early, now)
        for origin, step in steps:
            self._make_for(follower, origin, now)
            follower.add(self._transform(step.tile), step.command, _glide_end(step))
        self._make_for(follower, stride.tile, now)
        follower.catch_up(now)
        self._started_early = early is not None and follower.is_at_rest
        if early and self._started_early:
            follower.add(self._transform(early.tile), max(last_frame, int(now)), _glide_end(early))
        follower.settle(now)

        if follower.is_at_rest and self._has_caught_up(stride, render_tick):
            self._follower = None
            return pose
        return follower.pose_at(now, render_tick)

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


def _glide_end(step: Stride) -> float:
    return step.command + 1 + step.busy / SUBTICKS


def _tile(where: Transform) -> Tile:
    return Tile(where.x, where.y, where.depth)
