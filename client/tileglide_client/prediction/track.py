"""A node, and everything that is remembered about it."""

from typing import Generic, Protocol, TypeVar

from tileglide_client.prediction.history import TickHistory

State = TypeVar("State")
Input = TypeVar("Input")


class RollbackNode(Protocol[State, Input]):
    """Anything that can be put back in time: a car, a ball, a hero.

    Histories keep `state` and `input` without copying, and compare them with `==`. So make them
    immutable values, such as numbers, tuples or frozen dataclasses, and assign new ones.
    """

    state: State
    input: Input

    def rollback_tick(self, delta_us: int, tick: int, is_fresh: bool) -> None:
        """Replace `state` by the state one tick on. The same start must give the same result.

        A tick may run many times. Only the first is fresh: play sounds on that one.
        """


class Track(Generic[State, Input]):
    """One node's past. It starts with the node's state and input on the tick that it joined."""

    def __init__(self, node: RollbackNode[State, Input], tick: int, needs_input: bool) -> None:
        self.node = node
        self.joined_tick = tick
        self.needs_input = needs_input
        self.states = TickHistory(tick, node.state)
        self.inputs = TickHistory(tick, node.input)
        self.confirmed_ticks: set[int] = set()
        self.simulated_ticks: set[int] = set()
        self.waiting_ticks: set[int] = set()

    def restore(self, tick: int) -> None:
        """Put the node as it was when `tick` began."""
        self.node.state = self.states.latest(tick - 1)
        self.node.input = self.inputs.latest(tick)

    def must_wait(self, tick: int) -> bool:
        """Whether the tick would be a guess: it lacks input, or follows one that still waits."""
        return self.needs_input and (tick not in self.inputs or tick - 1 in self.waiting_ticks)

    def record(self, tick: int, *, waited: bool, skipped: bool) -> None:
        """Store what came of a tick. A confirmed state outranks anything that was simulated."""
        self.waiting_ticks.discard(tick)
        if tick in self.confirmed_ticks:
            return
        if waited:
            self.waiting_ticks.add(tick)
        if waited or skipped:
            self.states.discard(tick)
        else:
            self.states.put(tick, self.node.state)

    def confirm(self, tick: int, state: State) -> bool:
        """Fix the state of a tick for good, and return whether it is news."""
        self.confirmed_ticks.add(tick)
        self.waiting_ticks.discard(tick)
        return self.states.put(tick, state)

    def settle(self, tick: int) -> bool:
        """Make `tick` the oldest. Returns whether that frees later input from waiting for it."""
        self.states.forget_before(tick)
        self.inputs.forget_before(tick)
        self.confirmed_ticks.discard(tick - 1)
        self.simulated_ticks.discard(tick)
        was_waiting = tick in self.waiting_ticks
        self.waiting_ticks.discard(tick)
        return was_waiting and tick + 1 in self.inputs
