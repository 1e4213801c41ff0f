"""Makes sure that a process which is told to stop does stop, whatever its game is doing."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread, Timer, current_thread, main_thread

from tileglide_server.host.watchdog import running_hook

# A hook that is merely slow gets this long, so that the last save can still be made.
_HOOK_PATIENCE_S = 5.0
# Well beyond a hand-over of every player and a last save.
_STOP_PATIENCE_S = 40.0
_THREAD_PATIENCE_S = 2.0
_POLL_S = 0.25
# A longer gap between polls is a suspension of the whole process, which is no hook's fault.
_LONGEST_GAP_S = 1.0
_INTERRUPT_EVERY_CPU_S = 0.05


@contextmanager
def exiting_if_stuck(stop: Event, game_thread: Thread) -> Iterator[None]:
    """Once `stop` is set, ends the process with status 1 if the game's thread does not finish.

    Nothing is saved then, since the hook's work is half done. The store keeps its last whole save.
    """
    done = Event()
    Thread(target=_guard, args=(stop, done, game_thread), name="stop guard", daemon=True).start()
    try:
        yield
    finally:
        done.set()


@contextmanager
def naming_a_stuck_start() -> Iterator[None]:
    """Says where this thread is, if it is still in the game's code after some seconds."""
    done, thread_id = Event(), threading.get_ident()

    def watch() -> None:
        while not done.wait(_HOOK_PATIENCE_S):
            if hook := running_hook(thread_id):
                print(f"tileglide: the game is still starting, at {hook.where}", file=sys.stderr)
                return

    Thread(target=watch, name="start watch", daemon=True).start()
    try:
        yield
    finally:
        done.set()


@contextmanager
def interrupting_long_calls() -> Iterator[None]:
    """Lets other threads run during one endless call, such as a regular expression's.

    Such a call holds the interpreter's lock, and lets go of it only to handle a signal.
    """
    if sys.platform == "win32" or current_thread() is not main_thread():
        yield
    else:
        before = signal.signal(signal.SIGVTALRM, lambda *_: None)
        signal.setitimer(signal.ITIMER_VIRTUAL, _INTERRUPT_EVERY_CPU_S, _INTERRUPT_EVERY_CPU_S)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            signal.signal(signal.SIGVTALRM, before)


@contextmanager
def exiting_despite_threads() -> Iterator[None]:
    """For a whole process. Python would wait for ever for a thread that a game has left running."""
    status = 1
    try:
        yield
        status = 0
    except SystemExit as ending:
        status = ending.code if isinstance(ending.code, int) else int(ending.code is not None)
        raise
    finally:
        timer = Timer(_THREAD_PATIENCE_S, _exit_if_threads_remain, [status])
        timer.daemon = True
        timer.start()


def _exit_if_threads_remain(status: int) -> None:
    if any(not each.daemon and each is not main_thread() for each in threading.enumerate()):
        sys.stdout.flush()
        os._exit(status)


def _guard(stop: Event, done: Event, game_thread: Thread) -> None:
    hook, hook_s, stopping_s, polled_s = None, 0.0, 0.0, time.monotonic()
    while not done.wait(_POLL_S):
        last_polled_s, polled_s = polled_s, time.monotonic()
        if not stop.is_set():
            continue
        gap_s = min(polled_s - last_polled_s, _LONGEST_GAP_S)
        before, hook = hook, running_hook(game_thread.ident or 0)
        hook_s = hook_s + gap_s if before and hook and before.frame is hook.frame else 0
        stopping_s += gap_s
        if hook_s >= _HOOK_PATIENCE_S or stopping_s >= _STOP_PATIENCE_S:
            cause = f"the game is stuck at {hook.where}" if hook else "the server does not stop"
            print(f"tileglide: {cause}; exiting, with the last whole save", file=sys.stderr)
            time.sleep(_POLL_S)  # for the queued output
            os._exit(1)
