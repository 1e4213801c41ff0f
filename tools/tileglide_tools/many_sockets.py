"""Runs a program that holds thousands of sockets: a server, or a crowd of bots."""

import asyncio
import contextlib
import gc
import sys
from collections.abc import Coroutine
from typing import Any, TypeVar

_Result = TypeVar("_Result")
# For the standard streams, the event loop, and files that are read on the way.
_OTHER_FILES = 64
# More than a busy tick makes and frees again. At Python's 700, collecting takes 5% of a tick.
_OBJECTS_PER_COLLECTION = 20_000


def run_with_sockets(main: Coroutine[Any, Any, _Result], sockets: int) -> _Result:
    """Like `asyncio.run`, on the fastest loop and with as many open files as may be needed."""
    # What has been loaded stays for good. Searching it for garbage would make a tick late.
    gc.freeze()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    allow_sockets(sockets)
    if sys.platform == "win32":
        return asyncio.run(main)
    else:  # noqa: RET505 - mypy skips a platform's code only inside a branch
        import uvloop

        return uvloop.run(main)


def allow_sockets(sockets: int) -> None:
    """Raises the limit on open files, as far as the system lets it. macOS starts at 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = sockets + _OTHER_FILES
        if 0 <= soft < wanted:
            with contextlib.suppress(ValueError, OSError):
                most = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
                resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
