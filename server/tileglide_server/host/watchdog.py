"""Names a game's hook that is slow or never returns, by looking at the loop's stack from a thread.

Sampling costs a hook nothing, finds the very line that takes the time, and still works when the
loop does not.
"""

import asyncio
import contextlib
import logging
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from types import FrameType
from typing import NamedTuple

from tileglide_server.rules.mistakes import is_game_file

log = logging.getLogger("tileglide_server.host")

_SAMPLE_S = 0.05
# Most of a tick of the usual length.
SLOW_S = 0.1
# No tick takes this long, even on an overloaded server.
STUCK_S = 3.0
# A longer gap between samples may be a suspension of the whole process, which is no hook's fault.
_LONGEST_GAP_S = 0.5
_PING_S = 0.5
_REMINDER_S = 60.0


class RunningHook(NamedTuple):
    """A call from the server into the game."""

    frame: FrameType
    """The same object for as long as the call lasts."""
    where: str
    """Such as "rules.py:12, in Game.on_chat"."""


def running_hook(thread_id: int) -> RunningHook | None:
    """The hook that a thread is in, with the innermost of the game's lines."""
    games: list[FrameType] = []
    hook = None
    frame = sys._current_frames().get(thread_id)
    while frame is not None:
        if is_game_file(frame.f_code.co_filename):
            games.append(frame)
        elif games and frame.f_globals.get("__name__", "").startswith("tileglide_server."):
            hook = games[-1]
        frame = frame.f_back
    if hook is None:
        return None
    line = f"{games[0].f_code.co_filename}:{games[0].f_lineno}"
    return RunningHook(hook, f"{line}, in {hook.f_code.co_qualname}")


class Watchdog:
    """`on_slow_hook` is called, on the watchdog's thread, after each hook that was slow."""

    def __init__(self, on_slow_hook: Callable[[], object]) -> None:
        self.stalled_s = 0.0
        """How long the loop has not answered. Any thread may read it."""
        self._on_slow_hook = on_slow_hook
        self._hook: RunningHook | None = None
        self._hook_s = 0.0
        self._slow_calls: Counter[str] = Counter()
        self._report_at_s = STUCK_S

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        """Watches the running loop."""
        done = threading.Event()
        watched = asyncio.get_running_loop(), threading.get_ident(), done
        threading.Thread(target=self._watch, args=watched, name="watchdog", daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def _watch(
        self, loop: asyncio.AbstractEventLoop, thread_id: int, done: threading.Event
    ) -> None:
        wall_s, cpu_s, ping_s = time.monotonic(), time.process_time(), 0.0
        answered = threading.Event()
        answered.set()
        while not done.is_set():
            time.sleep(_SAMPLE_S)
            last_wall_s, last_cpu_s = wall_s, cpu_s
            wall_s, cpu_s = time.monotonic(), time.process_time()
            # One long call into C keeps this thread waiting too, but it shows as CPU time.
            gap_s = min(wall_s - last_wall_s, max(cpu_s - last_cpu_s, _LONGEST_GAP_S))
            self._follow(running_hook(thread_id), gap_s, cpu_s - last_cpu_s)
            if not answered.is_set():
                self._note_stall(gap_s)
            elif wall_s >= ping_s:
                self.stalled_s, self._report_at_s, ping_s = 0.0, STUCK_S, wall_s + _PING_S
                answered.clear()
                with contextlib.suppress(RuntimeError):  # The loop has closed.
                    loop.call_soon_threadsafe(answered.set)

    def _follow(self, hook: RunningHook | None, gap_s: float, cpu_s: float) -> None:
        before, self._hook = self._hook, hook
        if before and hook and before.frame is hook.frame:
            self._hook_s += gap_s
            return
        if before and self._hook_s >= SLOW_S:
            self._on_slow_hook()
            self._slow_calls[before.where] += 1
            # A timer may be slow on every tick, so a line is logged ever more rarely.
            if (times := self._slow_calls[before.where]).bit_count() == 1:
                again = f" ({times} times so far)" if times > 1 else ""
                took_ms = round(self._hook_s * 1000, -1)
                log.warning("a slow hook took about %d ms: %s%s", took_ms, before.where, again)
        self._hook_s = max(min(gap_s, cpu_s) - _SAMPLE_S, 0)

    def _note_stall(self, gap_s: float) -> None:
        if (stalled_s := self.stalled_s + gap_s) >= self._report_at_s:
            self._report_at_s = stalled_s + _REMINDER_S
            where = self._hook.where if self._hook else "it is in none of the game's hooks"
            log.error("the server has been stuck for %d s: %s", stalled_s, where)
        self.stalled_s = stalled_s
