"""Runs a game's slow work on other threads, and returns each result on a later tick."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from threading import Semaphore, Thread
from typing import Any, NamedTuple

from tileglide_server.rules.calls import Calls

THREADS = 16
MAX_WAITING = 1000


class _Job(NamedTuple):
    work: Callable[[], Any]
    outcome: Future[Any]
    then: Callable[[Any], object]
    failed: Callable[[Exception], object] | None


class Background:
    """A pool of threads, which exist only while there is work.

    They are daemons. `ThreadPoolExecutor` joins its threads at exit, so one job that hangs would
    keep the process alive.
    """

    def __init__(self, inbox: deque[Callable[[], object]], calls: Calls) -> None:
        self._inbox, self._calls = inbox, calls
        self._unstarted: SimpleQueue[_Job] = SimpleQueue()
        self._unfinished: deque[_Job] = deque()
        self._spare_threads = Semaphore(THREADS)

    def start(
        self,
        work: Callable[[], Any],
        then: Callable[[Any], object],
        failed: Callable[[Exception], object] | None,
    ) -> None:
        """See `World.background`. Raises RuntimeError if too much work is waiting."""
        if len(self._unfinished) >= MAX_WAITING:
            raise RuntimeError(f"{MAX_WAITING} pieces of background work are waiting already")
        job = _Job(work, Future(), then, failed)
        self._unfinished.append(job)
        self._unstarted.put(job)
        if self._spare_threads.acquire(blocking=False):
            Thread(target=self._work, name="tileglide-background", daemon=True).start()

    def collect(self, *, wait: bool = False) -> None:
        """Gives finished work to the next tick. A test waits for all, so that it is repeatable."""
        for _ in range(len(self._unfinished)):
            job = self._unfinished.popleft()
            if wait or job.outcome.done():
                self._inbox.append(partial(self._finish, job))
            else:
                self._unfinished.append(job)

    def _work(self) -> None:
        while True:
            with suppress(Empty):
                while True:
                    _run(self._unstarted.get_nowait())
            self._spare_threads.release()
            # A job that came just before the release found no spare thread to start.
            if self._unstarted.empty() or not self._spare_threads.acquire(blocking=False):
                return

    def _finish(self, job: _Job) -> None:
        error = job.outcome.exception()
        if error is None:
            self._calls.call(job.then, job.outcome.result())
        elif job.failed and isinstance(error, Exception):
            self._calls.call(job.failed, error)
        else:
            self._calls.call(job.outcome.result)


def _run(job: _Job) -> None:
    try:
        job.outcome.set_result(job.work())
    except BaseException as error:
        job.outcome.set_exception(error)
