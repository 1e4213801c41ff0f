"""The part of an entity's handle that sets its speed, steps it, and takes it out of the way."""

from typing import Any

from tileglide_protocol.grid import Direction
from tileglide_protocol.records import ClearReason
from tileglide_protocol.steps import SUBTICKS, may_step
from tileglide_server.rules import checks
from tileglide_server.rules.looks import Looks, live_body_of
from tileglide_server.world import Body, movers

SLOWEST, FASTEST = 1 / 16, 4


class Walker(Looks):
    """The base of `Entity`. None of its members takes or returns another handle."""

    __slots__ = ()

    @property
    def moving(self) -> bool:
        """Whether its last glide is under way, or ended within the last tick."""
        body = self._body
        return body.glide_end >= (body.region.calendar.tick - 1) * SUBTICKS

    @property
    def speed(self) -> float:
        """Tiles a tick while it walks: from 1/16 to 4, or to 1 for a hero."""
        return self._body.gait.walk

    @speed.setter
    def speed(self, speed: float) -> None:
        self._set_gait(walk=self._checked_speed(speed))

    @property
    def speed_factor(self) -> float:
        """Multiplies its speeds, so that a condition can slow it without knowing them."""
        return self._body.gait.factor

    @speed_factor.setter
    def speed_factor(self, factor: float) -> None:
        self._set_gait(factor=checks.number("the speed factor", factor, 1 / 16, 16))

    @property
    def always_runs(self) -> bool:
        """If so, a hero moves at its `run_speed` with no key held, and a creature at 1 or more."""
        return self._body.gait.always_runs

    @always_runs.setter
    def always_runs(self, runs: bool) -> None:
        self._set_gait(always_runs=bool(runs))

    @property
    def uses_doors(self) -> bool:
        """Whether the map's doors open for it, as they do for a hero."""
        return self._body.uses_doors

    @uses_doors.setter
    def uses_doors(self, uses: bool) -> None:
        self._body.region.set_uses_doors(self._steerable("choose to use doors"), bool(uses))

    def step(self, direction: Direction) -> bool:
        """Takes one step now. Returns False if the way is blocked, or it is still in mid-step."""
        body = self._steerable("step")
        there = movers.way(body, checks.member("the direction", direction, Direction))
        if there is None or not may_step(body.glide_end, body.region.calendar.tick):
            return False
        body.region.step(body, direction, there, body.step_duration)
        return True

    def stop(self) -> None:
        """Ends any walk. Starting another walk does that too."""
        live_body_of(self).region.movers.pop(self._body, None)

    @property
    def hidden(self) -> bool:
        """If so, no player is told of it, shots pass through it, and its triggers are off."""
        return self._body.invisible

    @hidden.setter
    def hidden(self, hidden: bool) -> None:
        self._not_a_hero("be hidden").set_invisible(bool(hidden))

    @property
    def blocks(self) -> bool:
        """Whether nobody can step onto its tile."""
        return self._body.blocks

    @blocks.setter
    def blocks(self, blocks: bool) -> None:
        if blocks and self.size > 1:
            raise ValueError("only an entity of size 1 can block")
        self._body.region.set_blocks(self._steerable("block"), bool(blocks))

    def remove(self, reason: ClearReason = ClearReason.GONE) -> None:
        """Takes it out of the world. That is harmless if it is gone already."""
        if not self.gone:
            body = self._not_a_hero("be removed")
            body.region.remove(body, checks.member("the reason", reason, ClearReason))

    def _checked_speed(self, speed: float) -> float:
        return checks.number("speed", speed, SLOWEST, FASTEST)

    def _set_gait(self, **changes: Any) -> None:
        live_body_of(self).set_gait(self._body.gait._replace(**changes))

    def _not_a_hero(self, verb: str) -> Body:
        return live_body_of(self)

    def _steerable(self, verb: str) -> Body:
        body = self._not_a_hero(verb)
        if body in body.region.flights:
            raise TypeError(f"a shot cannot {verb}: turn it by its facing, or shoot another")
        return body
