"""The render time: which instant of the server's past to draw now.

To draw the glide from tick k - 1 to tick k, snapshot k must be here already. So the render time
trails the server by one tick, plus an allowance for snapshots that come late. Nothing can trail by
less without either holding or guessing.

Two invariants hold whatever the link does:

- the render time never runs backward;
- it never passes the newest committed tick. There it *holds*.

It reaches its target by running a little fast or slow. Setting it outright would turn every change
in the estimate into a visible jerk. While a snapshot is overdue it *brakes*, to make what it has
last longer.
"""

import math
from collections import deque
from numbers import Integral
from typing import NamedTuple

from tileglide_client.motion.glide import is_finite
from tileglide_client.motion.jitter import DEFAULT_MAX_ALLOWANCE_US, JitterEstimate

# The most that the render time runs fast or slow on its way to the target. Few eyes see 7%.
_MAX_SLEW = 0.07
# Falling back is urgent, as a hold threatens. Catching up only saves delay, so it can be gentle.
_FALL_BACK_US = 300_000
_CATCH_UP_US = 800_000
# How much it slows while a snapshot is overdue. A quarter starts to look like a hitch.
_BRAKE = 0.2
# After a hold it is behind its target, which hides the next stall of a burst. It jumps only when
# further behind than the allowance's cap and this much, as slewing would then take too long.
_JUMP_MARGIN_US = 600_000
# A low cap asks for low delay, so the margin is at most this many caps.
_JUMP_MARGIN_CAPS = 2
# Any less far behind, ordinary lateness would make it jump.
_JUMP_TICKS = 2
# A caller that has not drawn for this long may not have been reading its socket either.
_STALLED_FRAME_US = 250_000
# Tick lengths are kept only until they are drawn. This bounds them if nothing draws.
_MOST_KNOTS = 4096
_TICK_RANGE = 2**32


class StaleTickError(ValueError):
    """A snapshot came after a newer one. Over UDP, catch this and drop the snapshot."""


class RenderTime(NamedTuple):
    """An instant to draw, in ticks and fractions of a tick."""

    tick: float
    held: float = 0.0  # how long it has been holding, in ticks; committed glides run on by this
    jumped: bool = False  # it began to skip forward on this frame
    cut: bool = False  # it was put here by `cut`, and waits for the usual delay to build up


class _Knot(NamedTuple):
    """Ties a tick to server time, which lets the length of a tick change during play."""

    tick: int
    server_us: int
    duration_us: int


class Timeline:
    """Turns the arrivals of snapshots into a smooth render time.

    Times are integer microseconds on any one monotonic clock. `max_allowance_us`, at most one
    second, caps the delay that is added to hide jitter.
    """

    def __init__(self, max_allowance_us: int = DEFAULT_MAX_ALLOWANCE_US) -> None:
        self._jitter = JitterEstimate(max_allowance_us)
        margin_us = min(_JUMP_MARGIN_US, _JUMP_MARGIN_CAPS * max_allowance_us)
        self._patience_us = max_allowance_us + margin_us
        self._knots: deque[_Knot] = deque(maxlen=_MOST_KNOTS)
        self._render_us = 0.0
        self._held_us = 0.0
        self._frame_us: int | None = None
        self._jumping = False
        self._cut_tick = -math.inf

    @property
    def newest_tick(self) -> int | None:
        """The newest tick committed, unwrapped. None before the first."""
        return self._knots[-1].tick if self._knots else None

    @property
    def allowance_us(self) -> int:
        """The delay now being added to hide jitter."""
        return self._jitter.allowance_us

    @property
    def delay_us(self) -> int:
        """How far the last frame trailed the server, not counting the link's fastest delivery."""
        if self._frame_us is None:
            return 0
        return round(self._frame_us - self._jitter.fastest_us - self._render_us)

    @property
    def is_jumping(self) -> bool:
        """Whether the last frame skipped forward, even as the rest of an earlier jump."""
        return self._jumping

    def commit(self, tick: int, duration_us: int, arrived_us: int) -> int:
        """Notes that a tick's snapshot arrived, and that the next tick is `duration_us` later.

        Ticks may wrap at 2³². Returns the tick unwrapped, as render times count it. The same tick
        again changes nothing, an older one raises StaleTickError, and a bad argument ValueError.
        """
        if not isinstance(tick, Integral):
            raise ValueError(f"a tick must be a whole number, not {tick!r}")
        if not (is_finite(arrived_us) and is_finite(duration_us) and duration_us > 0):
            times = f"{duration_us!r} and {arrived_us!r}"
            raise ValueError(f"duration_us must be positive and arrived_us finite, not {times}")
        tick = int(tick)  # one of numpy's would overflow
        server_us, ahead = 0, 1
        if self._knots:
            newest = self._knots[-1]
            ahead = (tick - newest.tick + _TICK_RANGE // 2) % _TICK_RANGE - _TICK_RANGE // 2
            if ahead < 0:
                raise StaleTickError(f"tick {tick} is older than tick {newest.tick % _TICK_RANGE}")
            if ahead == 0:
                return newest.tick
            tick, server_us = newest.tick + ahead, newest.server_us + ahead * newest.duration_us
        self._knots.append(_Knot(tick, server_us, duration_us))
        stalled = self._frame_us is not None and arrived_us - self._frame_us > _STALLED_FRAME_US
        self._jitter.observe(
            server_us, arrived_us, tick_us=duration_us, lost=ahead - 1, trusted=not stalled
        )
        return tick

    def cut(self) -> None:
        """Shows the newest tick from the next frame on, and waits there for the usual delay."""
        if self._knots:
            self._cut_tick = self._knots[-1].tick

    def advance(self, now_us: int) -> RenderTime | None:
        """The render time for a frame drawn at `now_us`. None until a tick is committed."""
        if not is_finite(now_us):
            raise ValueError(f"now_us must be finite, not {now_us!r}")
        if not self._knots:
            return None
        newest = self._knots[-1]
        offset_us = self._jitter.fastest_us + self._jitter.allowance_us
        target_us = now_us - offset_us - newest.duration_us

        jumped = False
        if self._frame_us is None:
            self._render_us, self._frame_us = min(target_us, newest.server_us), now_us
        elif now_us > self._frame_us:
            jumped = self._run(now_us, now_us - self._frame_us, target_us)
            self._frame_us = now_us

        tick, held = self._tick_at(self._render_us), self._held_us / newest.duration_us
        return RenderTime(max(tick, self._cut_tick), held, jumped, self._cut_tick > tick)

    def _run(self, now_us: int, elapsed_us: int, target_us: int) -> bool:
        """Moves the render time on by one frame. Returns whether a jump began."""
        newest, unslewed_us = self._knots[-1], self._render_us + elapsed_us
        reachable_us = min(target_us, newest.server_us)
        patience_us = max(self._patience_us, _JUMP_TICKS * newest.duration_us)
        was_jumping, self._jumping = self._jumping, reachable_us - unslewed_us > patience_us
        if self._jumping:
            self._render_us, self._held_us = reachable_us, 0.0
            return not was_jumping  # a backlog that is read over several frames is one jump

        slew_us = _slew(target_us - unslewed_us, elapsed_us)
        if self._render_us < newest.server_us:
            self._held_us = 0.0
            due_us = newest.server_us + newest.duration_us + self._jitter.overdue_us
            if now_us > due_us:
                slew_us = min(slew_us, -_BRAKE * min(now_us - due_us, elapsed_us))
        wanted_us = unslewed_us + slew_us
        self._held_us += max(wanted_us - newest.server_us, 0.0)
        self._render_us = min(wanted_us, newest.server_us)
        return False

    def _tick_at(self, server_us: float) -> float:
        while len(self._knots) > 1 and self._knots[1].server_us <= server_us:
            self._knots.popleft()
        knot = self._knots[0]
        return knot.tick + (server_us - knot.server_us) / knot.duration_us


def _slew(behind_us: float, elapsed_us: int) -> float:
    """How much of the error one frame makes up. It is exponential so that fps does not matter."""
    time_constant_us = _CATCH_UP_US if behind_us > 0 else _FALL_BACK_US
    step_us = behind_us * -math.expm1(-elapsed_us / time_constant_us)
    return max(-_MAX_SLEW * elapsed_us, min(step_us, _MAX_SLEW * elapsed_us))
