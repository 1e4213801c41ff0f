"""Lines from standard input, whatever that is: a terminal, a pipe, a file, or nothing.

Windows cannot wait for a console in an event loop, so a thread reads. It reads the descriptor
itself: a thread that is blocked inside `sys.stdin` holds a lock that Python needs in order to exit.
"""

import asyncio
import contextlib
import os
import signal
import sys
import threading
import time
from collections.abc import Awaitable, Callable, Iterator

# Longer than any path with settings behind it. The rest of a longer line is dropped.
MAX_LINE_BYTES = 8192
# How soon a job that is brought to the foreground starts to listen.
BACKGROUND_POLL_S = 0.25


def in_background(descriptor: int) -> bool:
    """Whether this is a terminal that a shell has given to another job."""
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            return os.tcgetpgrp(descriptor) != os.getpgrp()
    return False


async def follow_stdin(handle: Callable[[str], Awaitable[None]]) -> None:
    """Handle each line, until cancelled. The next is not read until the last is handled."""
    try:
        descriptor = sys.stdin.fileno()
    except (AttributeError, OSError, ValueError):
        return
    if sys.platform != "win32":
        # By default, reading a terminal from the background stops the whole process.
        signal.signal(signal.SIGTTIN, signal.SIG_IGN)
    loop = asyncio.get_running_loop()
    encoding = os.device_encoding(descriptor) or "utf-8-sig"
    lines: asyncio.Queue[str] = asyncio.Queue()
    handled = threading.Event()

    def follow() -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed.
            for line in _lines(descriptor):
                handled.clear()
                loop.call_soon_threadsafe(lines.put_nowait, line.decode(encoding, "replace"))
                handled.wait()

    threading.Thread(target=follow, name="proxy commands", daemon=True).start()
    while True:
        await handle(await lines.get())
        handled.set()


def _lines(descriptor: int) -> Iterator[bytes]:
    unfinished = b""
    while chunk := _read(descriptor):
        *lines, unfinished = (line[:MAX_LINE_BYTES] for line in (unfinished + chunk).split(b"\n"))
        yield from lines
    if unfinished:
        yield unfinished


def _read(descriptor: int) -> bytes:
    while True:
        try:
            return os.read(descriptor, MAX_LINE_BYTES)
        except OSError as error:
            if not (isinstance(error, BlockingIOError) or in_background(descriptor)):
                return b""
            time.sleep(BACKGROUND_POLL_S)
