"""Runs a client again from a recording, with no server."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from tileglide_client.connection import RefusedError
from tileglide_client.game import Game
from tileglide_client.input import InputEvent
from tileglide_client.presentation.frame import Frame
from tileglide_protocol.errors import ProtocolError
from tileglide_tools.recording.entries import Connected, Disconnected, Entry, FrameRun, Message
from tileglide_tools.recording.reader import Recording


class Replay:
    """Feeds a game what the original was fed. It sends nothing."""

    def __init__(self, recording: Recording, game: Game) -> None:
        self._recording = recording
        self._game = game

    def frames(
        self, frame_us: Fraction | None = None, is_wanted: Callable[[int], bool] = lambda _: True
    ) -> Iterator[tuple[int, Frame | None]]:
        """Each frame with its time: those of the original run, or one every `frame_us`."""
        return map(self._frame, filter(is_wanted, self._frame_times(frame_us)))

    def _frame_times(self, frame_us: Fraction | None) -> Iterator[int]:
        """Feeds the game all that comes before a frame, and then gives that frame's time."""
        due_us = Fraction(self._recording.first_us)
        for entry in self._recording.entries():
            if frame_us is None and isinstance(entry, FrameRun):
                yield entry.time_us
            elif frame_us is not None and isinstance(entry, FrameRun | Message | InputEvent):
                # A message or an event is in time for a frame at the same instant.
                until_us = entry.time_us - (not isinstance(entry, FrameRun))
                while round(due_us) <= min(until_us, self._recording.last_us):
                    yield round(due_us)
                    due_us += frame_us
            self._feed(entry)

    def _frame(self, now_us: int) -> tuple[int, Frame | None]:
        frame = self._game.frame(now_us)
        self._game.outgoing(now_us)
        return now_us, frame

    def _feed(self, entry: Entry) -> None:
        game = self._game
        if isinstance(entry, Connected):
            game.connect()
        elif isinstance(entry, InputEvent):
            game.post(entry)
        elif game.connection and isinstance(entry, Disconnected):
            game.disconnect()
        elif game.connection and isinstance(entry, Message):
            try:
                game.receive(entry.data, entry.time_us)
            except (ProtocolError, RefusedError):
                game.disconnect()  # as the original did


def recorded_hands(recording: Recording, game: Game) -> Callable[[int], None]:
    """Call it before each frame of a run that starts at 0, and it posts the recorded input."""
    batches = _input_by_frame(recording)
    waiting = next(batches, None)

    def post(now_us: int) -> None:
        nonlocal waiting
        while waiting is not None and waiting[0] <= now_us:
            for event in waiting[1]:
                game.post(event)
            waiting = next(batches, None)

    return post


def _input_by_frame(recording: Recording) -> Iterator[tuple[int, list[InputEvent]]]:
    start_us = recording.first_us
    events: list[InputEvent] = []
    for entry in recording.entries():
        if isinstance(entry, InputEvent):
            events.append(entry._replace(time_us=max(entry.time_us - start_us, 0)))
        elif isinstance(entry, FrameRun) and events:
            yield entry.time_us - start_us, events
            events = []
