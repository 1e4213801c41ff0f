"""`serve --workers`: keeps several servers running, each in a process of its own.

They find each other through the store. Typed commands go down a pipe whose closing tells a worker
to stop, so none outlives a parent that was killed. Each worker's loop counts heartbeats in shared
memory, and one whose count stands still is killed and started again.

Workers load the game side by side, but open the store one after another, so that each `on_start`
sees what the one before it changed.
"""

import asyncio
import contextlib
import ctypes
import multiprocessing
import time
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from threading import Event
from typing import Any, NamedTuple, Protocol, cast

from tileglide_tools.cli.terminal import say
from tileglide_tools.errors import UsageError

# A worker that keeps failing must not take a whole core to do it.
_RESTART_WAIT_S = 1.0
_STOP_POLL_S = 0.2
# Well beyond a hand-over of every player and a last save.
_STOP_WAIT_S = 30.0
# By then its lease has ended, and its players have gone to the other workers.
_STUCK_S = 10.0
_BEGIN = "begin"


class Listening(NamedTuple):
    """What a worker reports once it has started. One that cannot start reports why."""

    port: int
    url: str
    page_urls: list[str]


class _Pipe(Protocol):
    """A `multiprocessing` connection, whose class differs from one system to another."""

    def send(self, obj: Any, /) -> None: ...

    def recv(self) -> Any: ...

    def poll(self, timeout_s: float = 0.0, /) -> bool: ...


class Parent:
    """A worker's end of the pipe."""

    def __init__(self, number: int, pipe: _Pipe, heartbeats: ctypes.c_uint64) -> None:
        self.number = number
        """Which worker this is, from 1."""
        self._pipe = pipe
        self._heartbeats = heartbeats

    def wait_to_begin(self, stop: Event) -> bool:
        """Waits until it may open the store. Returns False if it is to stop instead."""
        with contextlib.suppress(EOFError, OSError):
            while not stop.is_set():
                if self._pipe.poll(_STOP_POLL_S):
                    return bool(self._pipe.recv() == _BEGIN)
        return False

    def show_life(self) -> None:
        """Counts heartbeats from now on, for as long as the running loop works."""
        self._heartbeats.value += 1
        asyncio.get_running_loop().call_later(_STOP_POLL_S, self.show_life)

    def report(self, news: Listening | str) -> None:
        with contextlib.suppress(OSError):
            self._pipe.send(news)

    async def follow(self, handle: Callable[[str], Awaitable[None]], stop: Event) -> None:
        """Calls `handle` with each command, and sets `stop` after the last."""
        with contextlib.suppress(EOFError, OSError):
            while True:
                if not self._pipe.poll():
                    await asyncio.sleep(_STOP_POLL_S)
                elif line := self._pipe.recv():
                    await handle(line)
                else:
                    break
        stop.set()


Work = Callable[[int, Parent], None]
"""Serves as one worker, on a port. It must be fit for `pickle`."""


@dataclass
class _Worker:
    number: int
    port: int
    process: BaseProcess
    pipe: _Pipe
    heartbeats: ctypes.c_uint64
    heartbeats_seen: int = 0
    silent_s: float = 0.0  # counted in polls, so a suspension of all processes adds nothing


class Workers:
    """Ports count up from `first_port`, unless that is 0."""

    def __init__(self, work: Work, count: int, first_port: int) -> None:
        self._work, self._have_started = work, False
        ports = [first_port and first_port + index for index in range(count)]
        self._workers = [self._start(number, port) for number, port in enumerate(ports, 1)]

    def wait_until_listening(self) -> Iterator[Listening]:
        """Lets each begin in turn. Raises UsageError, with its reason, if one cannot start."""
        for worker in self._workers:
            _send(worker, _BEGIN)
            news = _next_report(worker)
            if isinstance(news, str):
                raise UsageError(news)
            worker.port = news.port
            yield news
        self._have_started = True

    def tell(self, line: str, *, only_one: bool = False) -> None:
        """Passes a typed command to each worker, or only to the one that looks healthiest."""
        for worker in [min(self._workers, key=_trouble)] if only_one else self._workers:
            _send(worker, line)

    def keep_running(self, stop: Event) -> None:
        """Restarts each worker that ends or is stuck, until `stop`."""
        while not stop.is_set():
            self._watch_once()
            for index, worker in enumerate(self._workers):
                if not (worker.process.is_alive() or stop.wait(_RESTART_WAIT_S)):
                    say(f"{_cause_of_end(worker)}; starting worker {worker.number} again")
                    self._workers[index] = self._start(worker.number, worker.port)

    def close(self) -> bool:
        """Stops them all, and returns whether each stopped cleanly."""
        self.tell("")
        deadline = time.monotonic() + _STOP_WAIT_S
        while (
            any(each.process.is_alive() for each in self._workers) and time.monotonic() < deadline
        ):
            self._watch_once()
        for worker in self._workers:
            worker.process.kill()
        failed = [each for each in self._workers if each.process.exitcode != 0]
        for worker in failed if self._have_started else ():
            say(_cause_of_end(worker))
        return not failed

    def _watch_once(self) -> None:
        running = [each for each in self._workers if each.process.is_alive()]
        if not running or wait([each.process.sentinel for each in running], _STOP_POLL_S):
            return
        for worker in running:
            before, worker.heartbeats_seen = worker.heartbeats_seen, worker.heartbeats.value
            is_silent = 0 < before == worker.heartbeats_seen  # It has none while it starts.
            worker.silent_s = worker.silent_s + _STOP_POLL_S if is_silent else 0
            if worker.silent_s >= _STUCK_S:
                say(f"worker {worker.number} has been stuck for {_STUCK_S:g} s, and is killed")
                worker.process.kill()
                worker.process.join()

    def _start(self, number: int, port: int) -> _Worker:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        heartbeats = context.RawValue(ctypes.c_uint64)
        parent = Parent(number, theirs, heartbeats)
        process = context.Process(target=self._work, args=(port, parent))
        with theirs:
            if self._have_started:
                ours.send(_BEGIN)
            process.start()
        return _Worker(number, port, process, ours, heartbeats)


def _send(worker: _Worker, line: str) -> None:
    with contextlib.suppress(OSError):
        worker.pipe.send(line)


def _trouble(worker: _Worker) -> tuple[bool, bool, float]:
    return not worker.process.is_alive(), not worker.heartbeats_seen, worker.silent_s


def _next_report(worker: _Worker) -> Listening | str:
    try:
        return cast(Listening | str, worker.pipe.recv())
    except (EOFError, OSError):
        worker.process.join()
        return f"worker {worker.number} ended with status {worker.process.exitcode}"


def _cause_of_end(worker: _Worker) -> str:
    while not isinstance(news := _next_report(worker), str):
        pass
    return news
