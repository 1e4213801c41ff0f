"""Standard output and error that never make the writer wait.

A pipe that nobody reads, or a terminal after Ctrl-S, blocks whoever writes to it, and with them
every tick. So lines go into a bounded queue that a thread empties. What does not fit is counted.
"""

import contextlib
import io
import logging
import sys
import time
from collections.abc import Iterator
from threading import Condition, Thread
from typing import Any, TextIO

from prometheus_client import Counter

# Some ten thousand lines.
MAX_QUEUED_BYTES = 2**20
# At the end, a reader that is merely slow gets the last lines, and a stuck one holds nothing up.
_PATIENCE_S = 1.0
_RETRY_S = 0.05

lost_lines = Counter("tileglide_lost_log_lines", "Lines that nobody was reading", registry=None)


@contextlib.contextmanager
def unblocked_output(patience_s: float | None = _PATIENCE_S) -> Iterator[None]:
    """Within it, `print` and the root logger's handlers never block on the standard streams."""
    with _unblocked("stderr", patience_s), _unblocked("stdout", patience_s):
        yield


@contextlib.contextmanager
def _unblocked(name: str, patience_s: float | None) -> Iterator[None]:
    stream = getattr(sys, name)
    buffer = getattr(stream, "buffer", None)
    # Below the buffer, whose lock Python needs in order to exit.
    raw = getattr(buffer, "raw", buffer)
    if not isinstance(raw, io.RawIOBase) or isinstance(raw, _QueuedWriter):
        yield
        return
    stream.flush()
    writer = _QueuedWriter(raw)
    queued = io.TextIOWrapper(writer, stream.encoding, "backslashreplace", line_buffering=True)
    _swap(name, stream, queued)
    try:
        yield
    finally:
        _swap(name, queued, stream)
        queued.flush()
        writer.finish(patience_s)


def _swap(name: str, old: TextIO, new: TextIO) -> None:
    setattr(sys, name, new)
    for handler in logging.getLogger().handlers:
        if type(handler) is logging.StreamHandler and handler.stream is old:
            handler.setStream(new)


class _QueuedWriter(io.RawIOBase):
    def __init__(self, target: io.RawIOBase) -> None:
        self.name = getattr(target, "name", "")
        self._target = target
        self._queue = bytearray()
        self._unreported = 0
        self._finishing = False
        self._changed = Condition()
        self._thread = Thread(target=self._empty, name="output", daemon=True)
        self._thread.start()

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._target.isatty()

    def fileno(self) -> int:
        return self._target.fileno()

    def write(self, data: Any) -> int:
        text = bytes(data)
        with self._changed:
            if len(self._queue) >= MAX_QUEUED_BYTES:
                self._unreported += text.count(b"\n")
                lost_lines.inc(text.count(b"\n"))
            else:
                self._queue += text
            self._changed.notify()
        return len(text)

    def finish(self, patience_s: float | None) -> None:
        with self._changed:
            self._finishing = True
            self._changed.notify()
        self._thread.join(patience_s)

    def _empty(self) -> None:
        while text := self._next():
            try:
                while text:
                    if (written := self._target.write(text)) is None:
                        time.sleep(_RETRY_S)  # Another program has made the pipe non-blocking.
                    text = text[written:]
            except (OSError, ValueError):
                lost_lines.inc(text.count(b"\n"))

    def _next(self) -> bytes:
        with self._changed:
            self._changed.wait_for(lambda: self._queue or self._finishing)
            text = bytes(self._queue)
            if self._unreported:
                text += b"tileglide: %d lines were lost while nobody read them\n" % self._unreported
            self._queue.clear()
            self._unreported = 0
            return text
