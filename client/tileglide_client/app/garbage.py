"""Keeps Python's full garbage collections out of ordinary frames.

Each visits every tile remembered, so after a long walk it stops the game for a tenth of a second.
Young objects are collected as usual, and the window collects the rest whenever it starts afresh.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# A hundred times Python's own count: a backstop that hours of play may never reach.
_YOUNG_COLLECTIONS_PER_FULL = 1000


@contextmanager
def rarely_collected() -> Iterator[None]:
    """Puts off full collections, and spares them all that exists so far, such as modules."""
    thresholds = gc.get_threshold()
    gc.freeze()
    gc.set_threshold(*thresholds[:2], _YOUNG_COLLECTIONS_PER_FULL)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        gc.unfreeze()
