"""Rollback: carry on without late news, and repair the past when it comes.

The state of tick t is made from the state of tick t - 1 and the input of tick t. Keep both for
the last few ticks, and news about the past is easy to take in. Write it into the history, note the
first tick that it makes stale, and run forward again from there:

    tick      10   11   12   13   14
    input     a    b    .    .    .       12 to 14 are guessed from b, or wait
    state     A    B    C?   D?   E?
                        ^ input c arrives for tick 12: restore B, then run 12, 13 and 14 again

News only marks ticks as stale. `advance_to` does the work, so a burst costs one rollback, and
news that the history already holds costs none. All nodes go back together, because any of them
may have touched another.

Ticks here are plain integers that never wrap.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic

from tileglide_client.prediction.track import Input, RollbackNode, State, Track

# A second at 60 ticks a second, and eight at 8: longer than a playable round trip.
DEFAULT_HISTORY_TICKS = 64


class RollbackError(Exception):
    """The synchronizer was asked for something that it cannot do. Nothing has changed."""


class OutsideHistoryError(RollbackError):
    """A tick is too old to go back to, or too far ahead to keep. A slow peer can cause this."""


@dataclass
class _Running(Generic[State, Input]):
    """The tick that is being simulated, and whose turn it is."""

    tick: int
    turn: Track[State, Input] | None = None
    skipped: set[Track[State, Input]] = field(default_factory=set)


class RollbackSynchronizer(Generic[State, Input]):
    """Keeps nodes in step with input and confirmed states that come late and in any order."""

    def __init__(
        self,
        tick_duration_us: int,
        *,
        tick: int = 0,
        history_ticks: int = DEFAULT_HISTORY_TICKS,
        enable_prediction: bool = False,
        before_tick: Callable[[RollbackNode[State, Input], int], None] | None = None,
    ) -> None:
        if tick_duration_us < 1 or history_ticks < 1:
            raise ValueError("tick_duration_us and history_ticks must each be 1 or more")
        self.tick_duration_us = tick_duration_us
        """The time step that nodes are given."""
        self.enable_prediction = enable_prediction
        """Whether a node with no input for a tick runs on its latest input, or waits."""
        self.before_tick = before_tick
        """Called with each node that is about to run, and the tick, once all are restored.

        It may replace `node.input`, to weaken a guess. The history keeps the original.
        """
        self.resimulated_ticks = 0
        """How many ticks have been run again so far."""
        self._history_ticks = history_ticks
        self._tick = self._oldest_tick = tick
        self._next_tick = tick + 1  # The first tick that is stale, or has never run.
        self._tracks: dict[int, Track[State, Input]] = {}
        self._running: _Running[State, Input] | None = None

    @property
    def tick(self) -> int:
        """The newest tick that has been simulated."""
        return self._tick

    @property
    def oldest_tick(self) -> int:
        """The oldest tick whose state is kept. Input is taken for the ticks after it."""
        return self._oldest_tick

    def add(self, node: RollbackNode[State, Input], *, needs_input: bool = True) -> None:
        """Take a node on, as it is now. One that needs no input, such as a ball, never waits."""
        self._require_idle("add")
        if id(node) in self._tracks:
            raise RollbackError(f"{node!r} has been added already")
        self._tracks[id(node)] = Track(node, self._tick, needs_input)

    def remove(self, node: RollbackNode[State, Input]) -> None:
        """Forget a node and its past."""
        self._require_idle("remove")
        del self._tracks[id(self._track(node).node)]

    def submit_input(self, node: RollbackNode[State, Input], tick: int, input: Input) -> None:
        """Give a node's real input for a tick, whether past or still to come."""
        self._require_idle("submit_input")
        track = self._track(node)
        self._require_kept("input", tick, first_tick=self._first_kept(track) + 1)
        if track.inputs.put(tick, input):
            self._mark_stale(tick)

    def confirm_state(self, node: RollbackNode[State, Input], tick: int, state: State) -> bool:
        """Give a node's true state at the end of a tick. Returns whether it was not yet known."""
        self._require_idle("confirm_state")
        track = self._track(node)
        self._require_kept("state", tick, first_tick=self._first_kept(track))
        is_news = track.confirm(tick, state)
        if is_news:
            self._mark_stale(tick + 1)
        return is_news

    def advance_to(self, tick: int) -> None:
        """Run every stale tick again, then every new one, and leave the nodes at `tick`."""
        self._require_idle("advance_to")
        if tick < self._tick:
            raise RollbackError(f"cannot advance to tick {tick}: it is already tick {self._tick}")
        while self._next_tick <= tick:
            self._simulate(self._next_tick)
            if self._next_tick <= self._tick:
                self.resimulated_ticks += 1
            self._tick = max(self._tick, self._next_tick)
            self._next_tick += 1
            self._forget_old_ticks()
        for track in self._tracks.values():
            track.node.state = track.states.latest(tick)

    def state_at(self, node: RollbackNode[State, Input], tick: int) -> State | None:
        """A node's state at the end of a kept tick, or None if it has none for that tick.

        News reaches the ticks after it at the next `advance_to`.
        """
        track = self._track(node)
        self._require_kept("state", tick, first_tick=self._first_kept(track))
        return track.states[tick] if tick in track.states else None  # noqa: SIM401

    # During a tick, these speak of the node whose turn it is, unless another is named.

    def has_input(self, node: RollbackNode[State, Input] | None = None) -> bool:
        """Whether there is real input for this very tick."""
        return self.get_input_age(node) == 0

    def get_input_tick(self, node: RollbackNode[State, Input] | None = None) -> int:
        """The tick that the input in use was really given for."""
        running = self._require_running()
        track = running.turn if node is None else self._track(node)
        assert track is not None, "a game's code runs only on some node's turn"
        return track.inputs.latest_tick(running.tick)

    def get_input_age(self, node: RollbackNode[State, Input] | None = None) -> int:
        """How many ticks old the input in use is."""
        return self._require_running().tick - self.get_input_tick(node)

    def skip_recording(self, node: RollbackNode[State, Input]) -> None:
        """Store no state for the node on this tick. It stays where it last had one."""
        self._require_running().skipped.add(self._track(node))

    def _simulate(self, tick: int) -> None:
        for track in self._tracks.values():
            track.restore(tick)
        present = [track for track in self._tracks.values() if track.joined_tick < tick]
        waiting = {t for t in present if not self.enable_prediction and t.must_wait(tick)}
        skipped = self._take_turns(tick, [track for track in present if track not in waiting])
        # Recorded only now, since a node may have been pushed by one that ran after it.
        for track in present:
            track.record(tick, waited=track in waiting, skipped=track in skipped)

    def _take_turns(self, tick: int, tracks: list[Track[State, Input]]) -> set[Track[State, Input]]:
        running = self._running = _Running(tick)
        try:
            if self.before_tick:
                for track in tracks:
                    running.turn = track
                    self.before_tick(track.node, tick)
            for track in tracks:
                running.turn = track
                is_fresh = tick not in track.simulated_ticks
                track.simulated_ticks.add(tick)
                track.node.rollback_tick(self.tick_duration_us, tick, is_fresh)
        finally:
            self._running = None
        return running.skipped

    def _forget_old_ticks(self) -> None:
        if self._tick - self._oldest_tick <= self._history_ticks:
            return
        self._oldest_tick += 1
        for track in self._tracks.values():
            # Input that is still missing can never be taken now, so the node goes on without it.
            if track.settle(self._oldest_tick):
                self._mark_stale(self._oldest_tick + 1)

    def _mark_stale(self, tick: int) -> None:
        self._next_tick = min(self._next_tick, tick)

    def _first_kept(self, track: Track[State, Input]) -> int:
        return max(self._oldest_tick, track.joined_tick)

    def _track(self, node: RollbackNode[State, Input]) -> Track[State, Input]:
        if id(node) not in self._tracks:
            raise RollbackError(f"{node!r} has not been added")
        return self._tracks[id(node)]

    def _require_kept(self, what: str, tick: int, first_tick: int) -> None:
        last_tick = self._tick + self._history_ticks
        if not first_tick <= tick <= last_tick:
            fault = "older than the history" if tick < first_tick else "too far ahead"
            raise OutsideHistoryError(
                f"{what} for tick {tick} is {fault}: ticks {first_tick} to {last_tick} are kept"
            )

    def _require_idle(self, method: str) -> None:
        if self._running:
            raise RollbackError(f"{method}() cannot be called during a tick")

    def _require_running(self) -> _Running[State, Input]:
        if not self._running:
            raise RollbackError("no tick is running: ask from rollback_tick or before_tick")
        return self._running
