"""Plays scripts as events, which go into the buffer just as a keyboard's do."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import count

from tileglide_client.input.events import Button, Click, InputEvent
from tileglide_client.input.keys import key_event
from tileglide_client.input.menu import SCRIPTED
from tileglide_client.input.script import Hold, Instruction, KeyHold, Off, TileClick, Tracing


class _Track:
    """Button edges, by the count of ticks or of polls at which they fall."""

    def __init__(self) -> None:
        self._now = 0
        self._edges: defaultdict[int, list[Button]] = defaultdict(list)
        self._down: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._edges)

    def hold(self, press: Button, start: int, length: int) -> None:
        self._edges[self._now + start].append(press)
        self._edges[self._now + start + length].append(press._replace(down=False))

    def advance(self, time_us: int) -> Iterator[Button]:
        # Releases come first, so that two holds back to back are two presses.
        for edge in sorted(self._edges.pop(self._now, ()), key=lambda edge: edge.down):
            (self._down.add if edge.down else self._down.discard)(edge.name)
            yield edge._replace(time_us=time_us)
        self._now += 1

    def clear(self) -> None:
        self._edges.clear()
        for name in sorted(self._down):
            self._edges[self._now].append(Button(0, name, down=False))


class ScriptPlayer:
    """Holds what is still to come of every script given."""

    def __init__(self) -> None:
        self.tracing = False
        self._ticks, self._polls = _Track(), _Track()
        self._clicks: list[TileClick] = []
        self._serials = count()

    @property
    def is_playing(self) -> bool:
        """Whether any event is still to come."""
        return bool(self._ticks or self._polls or self._clicks)

    def start(self, instructions: list[Instruction]) -> None:
        """Adds a script, whose times count from the next tick and the next poll."""
        for instruction in instructions:
            match instruction:
                case Hold(flags, start, length, in_frames):
                    press = Button(0, f"{SCRIPTED}{next(self._serials)}", True, flags)
                    (self._polls if in_frames else self._ticks).hold(press, start, length)
                case KeyHold(name, start, length):
                    self._polls.hold(key_event(0, name, down=True), start, length)
                case TileClick():
                    self._clicks.append(instruction)
                case Tracing(on):
                    self.tracing = on
                case Off():
                    self._ticks.clear()
                    self._polls.clear()
                    self._clicks.clear()

    def events(
        self, tick_times_us: list[int], now_us: int, pick: Callable[[int, int], object]
    ) -> Iterator[InputEvent]:
        """The events of one frame. A click waits until `pick` finds something on its tile."""
        for time_us in tick_times_us:
            yield from self._ticks.advance(time_us)
        yield from self._polls.advance(now_us)
        while self._clicks and (subject := pick(*self._clicks[0])) is not None:
            del self._clicks[0]
            yield Click(now_us, subject)
