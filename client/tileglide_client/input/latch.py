"""Folds a tick's events into flags, keeping every edge.

A tap that starts and ends between two ticks is not held at either. It shows in `pressed` and
`released`, for any flag: nothing here knows what the flags mean.
"""

from collections.abc import Iterable
from typing import NamedTuple

from tileglide_client.input.events import Button, Click, InputEvent, PointerMove, ReleaseAll


class TickInput(NamedTuple):
    """What one tick is to act on."""

    held: int = 0  # the flags that are down as the tick ends
    pressed: int = 0  # those that went down during it, however briefly
    released: int = 0  # those that came up during it
    subject: object = None  # of its last click or drag


class Latch:
    """Remembers which buttons are down. A flag is down while any button that has it is."""

    def __init__(self) -> None:
        self._down: dict[str, int] = {}

    def consume(self, events: Iterable[InputEvent]) -> TickInput:
        """The input of the tick that these events belong to."""
        return _fold(self._down, events)

    def preview(self, events: Iterable[InputEvent]) -> TickInput:
        """What `consume` would return, with nothing remembered."""
        return _fold(self._down.copy(), events)


def _fold(down: dict[str, int], events: Iterable[InputEvent]) -> TickInput:
    held, pressed, released, subject = _union(down), 0, 0, None
    for event in events:
        match event:
            case Button(down=True):
                down[event.name] = event.flags
            case Button():
                down.pop(event.name, None)
            case ReleaseAll():
                down.clear()
            case Click() | PointerMove() if event.subject is not None:
                subject = event.subject
        before, held = held, _union(down)
        pressed |= held & ~before
        released |= before & ~held
    return TickInput(held, pressed, released, subject)


def _union(down: dict[str, int]) -> int:
    held = 0
    for flags in down.values():
        held |= flags
    return held
