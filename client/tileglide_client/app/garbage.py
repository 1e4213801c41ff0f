"""Keeps Python's full garbage collections out of ordinary frames.

Each visits every tile remembered, so after a long walk it stops the game for a tenth of a second.
Young objects are still collected, and the window collects the rest whenever it starts afresh.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# More than a crowded frame makes and frees again. By default, each collects several times.
_OBJECTS_PER_COLLECTION = 10_000
# Survivors move on at every other collection, before there are enough of them to stall a frame.
_YOUNG_PER_MIDDLE = 0
# A backstop that hours of play may never reach.
_MIDDLE_PER_FULL = 500


@contextmanager
def rarely_collected() -> Iterator[None]:
    """Puts off full collections, and spares them all that exists so far, such as modules."""
    thresholds = gc.get_threshold()
    gc.freeze()
    gc.set_threshold(_OBJECTS_PER_COLLECTION, _YOUNG_PER_MIDDLE, _MIDDLE_PER_FULL)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        gc.unfreeze()
