"""Runs the jobs of `Rounds` beside a host's ticks: on the real clock, and on the store's thread."""

import asyncio
import contextlib
from collections.abc import Callable, Collection
from functools import partial
from threading import Event, Thread

from tileglide_protocol.limits import MAX_TEXT_BYTES
from tileglide_server.host import clock
from tileglide_server.server import ServerCore
from tileglide_server.store.errors import LeaseLostError, StoreError, log
from tileglide_server.store.records import Job
from tileglide_server.store.rounds import RETRY_US, Rounds
from tileglide_server.store.store import Store
from tileglide_server.store.thread import StoreThread

# For handing players over, and again for the last checkpoint.
CLOSING_S = 10.0
# The first turn may have to wait for the leases of processes that have died.
_STARTING_S = 30.0
# A database that answers nothing for this long counts as failing, though it is still waited for.
_SILENT_US = 2_000_000


class StoreKeeper:
    """Give it to the server's `Host`. The server must have been made with `saved=store.saved`."""

    def __init__(self, store: Store, server: ServerCore) -> None:
        self.store = store
        self._work = asyncio.Event()
        self._idle = asyncio.Event()
        self._rounds = Rounds(store, server, self._work.set)
        self._stop_listening = Event()
        self._job: tuple[Job, asyncio.Future[object]] | None = None
        self._thread: StoreThread
        self._deliver: Callable[[], None]

    @property
    def urls(self) -> Collection[str]:
        """See `host.Keeper`."""
        return self._rounds.urls

    @property
    def unsaved_s(self) -> float:
        """See `host.Keeper`."""
        return self._rounds.unsaved_us(clock.now_us()) / 1e6

    async def start(self, url: str, deliver: Callable[[], None]) -> None:
        """See `host.Keeper`. Raises StoreError."""
        store, rounds = self.store, self._rounds
        if store.database.is_shared and len(url.encode()) > MAX_TEXT_BYTES:
            raise StoreError(f"the public URL of a process may have {MAX_TEXT_BYTES} bytes")
        self._thread, self._deliver, store.url = StoreThread(), deliver, url
        wake = partial(_call_from_thread, asyncio.get_running_loop(), rounds.note_news)
        listen = partial(store.database.listen, wake, self._stop_listening)
        Thread(target=listen, name="tileglide-listener", daemon=True).start()
        try:
            await self._thread.run(store.commit_migration)
            await self._work_until(lambda: rounds.is_ready, _STARTING_S)
        except StoreError as error:
            self._stop_threads()
            raise StoreError(f"cannot use the store {store.database.name}: {error}") from None
        log.info("saving to %s (heroes so far: %d)", store.database.name, store.opened.heroes)

    async def run(self) -> None:
        """See `host.Keeper`."""
        await self._work_until(lambda: False, None)

    async def drain(self) -> None:
        """Hands every player over to another process, if there is one."""
        if self.store.database.is_shared:
            self._idle.clear()
            self._rounds.drain()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._idle.wait(), CLOSING_S)

    async def close(self) -> None:
        """Writes the last checkpoint. Raises StoreError if the store will not take it."""
        try:
            self._rounds.stop()
            await self._work_until(lambda: self._rounds.has_stopped, CLOSING_S)
        except StoreError as error:
            name = self.store.database.name
            raise StoreError(f"the last changes could not be saved to {name}: {error}") from None
        finally:
            self._stop_threads()

    async def _work_until(self, is_done: Callable[[], bool], patience_s: float | None) -> None:
        try:
            async with asyncio.timeout(patience_s):
                while not is_done():
                    await self._work_once()
        except TimeoutError:
            raise StoreError(self._rounds.health.why or "it does not answer") from None

    async def _work_once(self) -> None:
        """If it is cancelled in the middle of a job, the next call finishes that job."""
        rounds = self._rounds
        self._work.clear()
        if self._job is None and (job := rounds.next_job(clock.now_us())):
            self._job = job, self._thread.run(job.work)
        self._deliver()
        if self._job is None:
            if rounds.is_drained:
                self._idle.set()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout((rounds.due_us - clock.now_us()) / 1e6):
                    await self._work.wait()
            return
        job, future = self._job
        await self._watch(job, future)
        self._job = None
        try:
            result = future.result()
        except (StoreError, LeaseLostError) as error:
            rounds.fail(job, error, clock.now_us())
        else:
            rounds.finish(job, result, clock.now_us())

    async def _watch(self, job: Job, future: asyncio.Future[object]) -> None:
        """Waits for a job, and reports a database that has fallen silent meanwhile."""
        database, rounds = self.store.database, self._rounds
        answers, heard_us = database.answers, clock.now_us()
        while not (await asyncio.wait([future], timeout=RETRY_US / 1e6))[0]:
            now_us = clock.now_us()
            if database.answers != answers:
                answers, heard_us = database.answers, now_us
            elif rounds.health.is_failing or now_us - heard_us > _SILENT_US:
                rounds.note_trouble(job, rounds.health.why or "it does not answer", now_us)
                self._deliver()

    def _stop_threads(self) -> None:
        self._stop_listening.set()
        self._thread.stop()
        if self._job:
            self._job[1].cancel()


def _call_from_thread(loop: asyncio.AbstractEventLoop, callback: Callable[[], None]) -> None:
    with contextlib.suppress(RuntimeError):  # The loop has closed.
        loop.call_soon_threadsafe(callback)
