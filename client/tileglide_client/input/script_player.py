"""Plays scripts as events, which go into the buffer just as a keyboard's do."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from itertools import chain, count

from tileglide_client.input.events import Button, Click, InputEvent, Utterance
from tileglide_client.input.focus import SCRIPTED
from tileglide_client.input.menu import Menu
from tileglide_client.input.panels import DISMISS_BUTTON, Panels, field_of
from tileglide_client.input.script import (
    Answer,
    Hold,
    Instruction,
    KeyHold,
    Off,
    Picking,
    Saying,
    TileClick,
    Tracing,
    Typing,
)
from tileglide_protocol.panels import NO_KEY, Panel
from tileglide_protocol.standard_panels import texts_of

_TICK_HOLD = f"{SCRIPTED}ticks:"
_FRAME_HOLD = f"{SCRIPTED}frames:"
# After a pick, the next waits for its panel to change, but no longer than this.
_PATIENCE_US = 1_000_000


def is_counted_in_ticks(event: InputEvent) -> bool:
    """Whether an event is an edge of a scripted hold, stamped for the very tick that it is for."""
    return isinstance(event, Button) and event.name.startswith(_TICK_HOLD)


class _Track:
    """Holds, by the count of ticks or of polls at which they start and end."""

    def __init__(self) -> None:
        self._now = 0
        self._starts: defaultdict[int, list[tuple[Button, int]]] = defaultdict(list)
        self._ends: defaultdict[int, list[Button]] = defaultdict(list)

    def __bool__(self) -> bool:
        return bool(self._starts or self._ends)

    def hold(self, press: Button, start: int, length: int) -> None:
        self._starts[self._now + start].append((press, length))

    def advance(self, time_us: int, ahead: int = 0) -> list[Button]:
        """The edges of one count. Holds that are due up to `ahead` counts later start now too."""
        # Releases come first, so that two holds back to back are two presses.
        edges = self._ends.pop(self._now, [])
        for due in range(self._now, self._now + ahead + 1):
            for press, length in self._starts.pop(due, ()):
                edges.append(press)
                self._ends[self._now + length].append(press._replace(down=False))
        self._now += 1
        return [edge._replace(time_us=time_us) for edge in edges]

    def clear(self) -> None:
        releases = list(chain.from_iterable(self._ends.values()))
        self._starts.clear()
        self._ends.clear()
        if releases:
            self._ends[self._now] = releases


class ScriptPlayer:
    """Holds what is still to come of every script given.

    With `by_frame`, a hold starts on the first tick of its frame, and still lasts its own length.
    """

    def __init__(self, menu: Menu, *, by_frame: bool = False) -> None:
        self.tracing = False
        self._menu, self._by_frame = menu, by_frame
        self._ticks, self._polls = _Track(), _Track()
        self._clicks: list[TileClick] = []
        self._lines: list[str] = []
        self._answers: deque[Answer | Picking | Typing] = deque()
        self._answered: tuple[Panel | None, int] = None, 0  # the last panel, and when
        self._serials = count()

    @property
    def is_playing(self) -> bool:
        """Whether any event is still to come."""
        return bool(self._ticks or self._polls or self._clicks or self._lines or self._answers)

    def start(self, instructions: list[Instruction]) -> None:
        """Adds a script, whose times count from the next tick and the next poll."""
        for instruction in instructions:
            match instruction:
                case Hold(flags, start, length, in_frames):
                    name = f"{_FRAME_HOLD if in_frames else _TICK_HOLD}{next(self._serials)}"
                    track = self._polls if in_frames else self._ticks
                    track.hold(Button(0, name, True, flags), start, length)
                case KeyHold(name, start, length):
                    self._polls.hold(Button(0, name, down=True), start, length)
                case TileClick():
                    self._clicks.append(instruction)
                case Saying(text):
                    self._lines.append(text)
                case Answer() | Picking() | Typing():
                    self._answers.append(instruction)
                case Tracing(on):
                    self.tracing = on
                case Off():
                    self._ticks.clear()
                    self._polls.clear()
                    self._clicks.clear()
                    self._lines.clear()
                    self._answers.clear()

    def events(
        self, tick_times_us: list[int], now_us: int, pick: Callable[[int, int], object]
    ) -> Iterator[InputEvent]:
        """The events of one frame. A click waits until `pick` finds something on its tile."""
        for index, time_us in enumerate(tick_times_us):
            ahead = len(tick_times_us) - 1 if self._by_frame and index == 0 else 0
            yield from self._ticks.advance(time_us, ahead)
        for edge in self._polls.advance(now_us):
            is_key = not edge.name.startswith(SCRIPTED)
            yield self._menu.event(now_us, edge.name, edge.down) if is_key else edge
        while self._clicks and (subject := pick(*self._clicks[0])) is not None:
            del self._clicks[0]
            yield Click(now_us, subject)

    def replies(self, now_us: int, panels: Panels) -> Iterator[InputEvent]:
        """The lines and picks of a frame in play. Each pick waits for a panel that has its row."""
        yield from (Utterance(now_us, text) for text in self._lines)
        self._lines.clear()
        if self._answers and (found := _reply(self._answers[0], panels, now_us)):
            (panel, events), (last, last_us) = found, self._answered
            if panel != last or (now_us - last_us >= _PATIENCE_US and not panel.closes_on_pick):
                self._answers.popleft()
                self._answered = panel, now_us
                yield from events


def _reply(
    answer: Answer | Picking | Typing, panels: Panels, now_us: int
) -> tuple[Panel, list[InputEvent]] | None:
    """The panel that an answer is for, and the events that give it. None if it must wait."""

    def tap(name: str) -> list[InputEvent]:
        return [Button(now_us, name, down) for down in (True, False)]

    if isinstance(answer, Answer):
        name = f"choice-{answer.choice - 1}" if answer.choice else DISMISS_BUTTON
        return panels.focused and (panels.focused, tap(name))
    shown = [each for each in panels.panels if each.name not in panels.state.hidden]
    for panel in sorted(shown, key=lambda each: each is not panels.focused):
        for row in (row for row in panel.rows if row.key != NO_KEY and row.is_enabled):
            if isinstance(answer, Typing) and field_of(row):
                return panel, [Utterance(now_us, answer.text, row.key)]
            if isinstance(answer, Picking) and answer.text in texts_of(row):
                return panel, tap(f"pick-{row.key}")
    return None
