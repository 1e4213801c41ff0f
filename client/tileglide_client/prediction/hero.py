"""`--predict`: moves the player's own hero at once, and nothing else.

The server plans a hero's steps with `stride.advance`, in command numbers. Running that same
function on the same commands and the disclosed tiles gives the same steps, a round trip sooner.
Each MAP's stride confirms a command, and the synchronizer runs the later ones again from it.

This is presentation: it reads the replica, and changes only where the hero is drawn. Once the
interpolated hero has caught up, that one is drawn again.
"""

from collections.abc import Iterator

from tileglide_client.motion import Pose, Transform
from tileglide_client.prediction.follower import Follower
from tileglide_client.prediction.rollback import RollbackSynchronizer
from tileglide_client.replica import Replica
from tileglide_client.replica.replica import Commit
from tileglide_paths import find_path
from tileglide_protocol.commands import MOVEMENT, Command, WalkTo
from tileglide_protocol.grid import DIRECTIONS, STOREY, Terrain, Tile
from tileglide_protocol.records import Appear, Status, SubLayer
from tileglide_protocol.steps import SUBTICKS, landing, may_step
from tileglide_protocol.stride import Stride, advance

# Four seconds at the shortest usual tick.
_HISTORY_TICKS = 256
# A wrong guess is a few tiles out. If the way back is longer than this finds, the hero jumps.
_SEARCH_BUDGET = 200
# In ticks a tile: quicker than running, so that a correction does not linger.
_EASE_BACK = 0.75


class _HeroNode:
    """The stride after each command. It is None until the first MAP."""

    def __init__(self, replica: Replica) -> None:
        self.state: Stride | None = None
        self.input = Command(0)
        self._replica = replica

    def rollback_tick(self, delta_us: int, tick: int, is_fresh: bool) -> None:
        self.state = self.after(self.input)

    def after(self, command: Command) -> Stride | None:
        stride, replica = self.state, self._replica
        if command.is_idle or not (stride and replica.hero and replica.stride and replica.manifest):
            return stride
        # Only the server knows where a warp leads, or when the fallen rise.
        hero, cell = replica.hero, replica.cells.get(stride.tile)
        has_stayed = hero.tile == stride.tile and may_step(hero.glide_end, replica.tick)
        warping = cell and cell.terrain & Terrain.WARP and not has_stayed
        if warping or hero.look.status & Status.FALLEN:
            return stride._replace(command=command.number)
        return advance(stride, command, replica.cells.get, replica.manifest.projection)


class HeroPredictor:
    """For one connection. `now` is in input ticks: command n is made at n."""

    def __init__(self, replica: Replica, last_command: int) -> None:
        self._replica = replica
        self._node = _HeroNode(replica)
        self._synchronizer: RollbackSynchronizer[Stride | None, Command] = RollbackSynchronizer(
            1, tick=last_command, history_ticks=_HISTORY_TICKS
        )
        self._synchronizer.add(self._node)
        self._follower: Follower | None = None
        self._steps: list[tuple[Tile, Stride]] = []  # since the last frame, with their origins
        self._started_early = False
        self._last_frame = 0.0
        self._last_move = 0
        self._follows_click = False
        self._last_input = Command(0)

    def submit(self, command: Command) -> None:
        """Takes each input tick's command, idle or not."""
        before = self._node.state
        self._synchronizer.submit_input(self._node, command.number, command)
        self._synchronizer.advance_to(command.number)
        if before and (after := self._node.state) and after.tile != before.tile:
            self._steps.append((before.tile, after))
        if not command.is_idle:
            self._last_input = command
        if command.mask & MOVEMENT:
            self._last_move, self._follows_click = command.number, False
        self._follows_click |= isinstance(command.click, WalkTo)

    def confirm(self, commit: Commit) -> bool:
        """Takes in a MAP. Returns whether it shows a guess to be wrong."""
        if any(isinstance(record, Appear) and each.is_hero for record, each in commit.records):
            self._follower, self._started_early = None, False  # it has been put somewhere
        synchronizer, before, stride = self._synchronizer, self._node.state, commit.snapshot.stride
        if stride is None:
            return False
        tick = min(max(stride.command, synchronizer.oldest_tick), synchronizer.tick)
        synchronizer.confirm_state(self._node, tick, stride)
        synchronizer.advance_to(synchronizer.tick)
        differs = bool(before and self._node.state and before.tile != self._node.state.tile)
        return differs and self._follower is not None and not self._follows_click

    def lead(self, pose: Pose, now: float, render_tick: float, coming: Command) -> Pose:
        """The hero's pose to draw, given the interpolated one and the next tick's input so far."""
        stride, steps, self._steps = self._node.state, self._steps, []
        # A press is latched, so its step is certain before its tick comes, and can start now.
        early = self._node.after(coming) if coming.pressed & MOVEMENT else None
        early = early if stride and early and early.tile != stride.tile else None
        last_frame, self._last_frame = self._last_frame, now
        confirmed = self._replica.stride
        if stride is None or confirmed is None:
            return pose
        if not (self._follower or steps or early or stride.tile != confirmed.tile):
            return pose

        follower = self._follower = self._follower or Follower(pose, now)
        if self._started_early:
            follower.stop(now)  # a second key may yet turn the step, so each frame aims it anew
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

    def _make_for(self, follower: Follower, tile: Tile, now: float) -> None:
        """Mends the follower's way, if it does not end on a tile, by steps that the rules allow."""
        if _tile(follower.goal) == tile or self._node.state is None:
            return
        follower.catch_up(now)
        starts, pace = follower.ends, _EASE_BACK
        if self._follows_click:
            duration = self._node.state.duration(self._last_input)
            starts, pace = (follower.goal,) * 2, duration / SUBTICKS
        ways = [
            [start, *find_path(self._neighbours, start, tile, _SEARCH_BUDGET).tiles]
            for start in map(_tile, starts)
        ]
        way = min((way for way in ways if way[-1] == tile), key=len, default=None)
        if way is None:
            follower.jump(self._transform(tile), now)
            return
        if not self._follows_click:
            follower.stop(now)
        if follower.is_at_rest and follower.is_between_tiles:
            follower.add(self._transform(way[0]), now, now)
        for each in way[1:]:
            follower.add(self._transform(each), now, now, pace)

    def _has_caught_up(self, stride: Stride, render_tick: float) -> bool:
        hero, confirmed = self._replica.hero, self._replica.stride
        if hero is None or confirmed is None or confirmed.command < self._last_move:
            return False
        return hero.tile == stride.tile and render_tick >= hero.glide_end / SUBTICKS + 1

    def _neighbours(self, tile: Tile) -> Iterator[Tile]:
        return filter(None, (landing(self._replica.cells.get, tile, way) for way in DIRECTIONS))

    def _transform(self, tile: Tile) -> Transform:
        cell = self._replica.cells.get(tile)
        return Transform(*tile, cell.height / STOREY if cell else 0.0, SubLayer.ACTOR)


def _glide_end(step: Stride) -> float:
    return step.command + 1 + step.busy / SUBTICKS


def _tile(where: Transform) -> Tile:
    return Tile(where.x, where.y, where.depth)
