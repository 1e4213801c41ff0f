"""The one door for slow work: it runs on a thread, and its result comes back on a later tick."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

_THREADS = 4
MAX_WAITING = 1000


class Chores:
    """It starts no thread until it is given work."""

    def __init__(self, inbox: deque[Callable[[], object]], call: Callable[..., Any]) -> None:
        self._inbox, self._call = inbox, call
        self._threads = ThreadPoolExecutor(_THREADS, "tileglide-rules")
        self._waiting: deque[tuple[Future[Any], Callable[[], object]]] = deque()

    def start(
        self,
        work: Callable[[], Any],
        then: Callable[[Any], object],
        failed: Callable[[Exception], object] | None,
    ) -> None:
        """See `World.background`."""
        if len(self._waiting) >= MAX_WAITING:
            raise RuntimeError(f"{MAX_WAITING} pieces of background work are waiting already")
        future = self._threads.submit(work)
        self._waiting.append((future, partial(self._finish, future, then, failed)))

    def collect(self, *, wait: bool = False) -> None:
        """Hands what is done to the next tick. A test waits for all, so that it is repeatable."""
        for _ in range(len(self._waiting)):
            future, finish = chore = self._waiting.popleft()
            if wait or future.done():
                self._inbox.append(finish)
            else:
                self._waiting.append(chore)

    def _finish(
        self,
        future: Future[Any],
        then: Callable[[Any], object],
        failed: Callable[[Exception], object] | None,
    ) -> None:
        error = future.exception()
        if error is None:
            self._call(then, future.result())
        elif failed and isinstance(error, Exception):
            self._call(failed, error)
        else:
            self._call(future.result)
