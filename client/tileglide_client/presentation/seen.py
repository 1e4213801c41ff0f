"""What the player was looking at when each command was made. The server judges hits by it."""

from collections import deque

from tileglide_client.input import Button, Click, InputEvent, PointerMove
from tileglide_protocol import ticks
from tileglide_protocol.commands import MOVEMENT, Command, InputFlag
from tileglide_protocol.game_info import GameInfo
from tileglide_protocol.steps import SUBTICKS

# More frames or events than there are in two ticks, on any display.
_KEPT = 256
_ACTIONS = ~(MOVEMENT | int(InputFlag.RUN))


class SeenTimes:
    """Remembers the render times of the latest frames, and when the player pressed and clicked."""

    def __init__(self) -> None:
        self._frames: deque[tuple[int, float]] = deque(maxlen=_KEPT)
        self._events: deque[InputEvent] = deque(maxlen=_KEPT)

    def note_frame(self, now_us: int, render_tick: float) -> None:
        """Takes a frame that is about to be drawn."""
        self._frames.append((now_us, render_tick))

    def note_event(self, event: InputEvent) -> None:
        """Takes an event as it is posted."""
        if not isinstance(event, PointerMove) or event.subject is not None:
            self._events.append(event)

    def stamp(self, command: Command, tick_us: int, game: GameInfo) -> Command:
        """Adds the render time of the tick's first action or click, or else of the tick itself."""
        on_release = sum(action.on_release << action.bit for action in game.actions)
        released, pressed = command.released & on_release, command.pressed & _ACTIONS & ~on_release
        aimed_us = tick_us
        for event in self._events:
            match event:
                case Button(down=True):
                    is_aimed = event.flags & pressed
                case Button():  # A release need not name its flags.
                    is_aimed = (event.flags or _ACTIONS) & released
                case _:
                    is_aimed = command.click is not None and isinstance(event, Click | PointerMove)
            if is_aimed:
                aimed_us = min(aimed_us, event.time_us)
        self._events = deque((each for each in self._events if each.time_us > tick_us), _KEPT)
        if not self._frames:
            return command
        on_screen = (tick for at_us, tick in reversed(self._frames) if at_us <= aimed_us)
        render_time = int(next(on_screen, self._frames[0][1]) * SUBTICKS)
        # On the wire, 0 stands for a client that draws nothing.
        return command._replace(render_time=ticks.wrap(render_time) or 1)
