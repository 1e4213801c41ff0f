"""The thread on which the store's transactions run, one after another."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

_Result = TypeVar("_Result")


class StoreThread:
    """Python would wait at exit for an executor's thread, even one stuck on a frozen database."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        Thread(target=self._work, name="tileglide-store", daemon=True).start()

    def run(self, job: Callable[[], _Result]) -> asyncio.Future[_Result]:
        future: Future[_Result] = Future()
        self._jobs.put((job, future))
        return asyncio.wrap_future(future)

    def stop(self) -> None:
        self._jobs.put(None)

    def _work(self) -> None:
        for job, future in iter(self._jobs.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)
