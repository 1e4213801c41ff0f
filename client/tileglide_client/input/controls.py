"""From events to one numbered command a tick."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from tileglide_client.input.buffer import InputBuffer
from tileglide_client.input.clock import InputClock
from tileglide_client.input.events import InputEvent, ReleaseAll, Utterance
from tileglide_client.input.focus import Focus
from tileglide_client.input.keys import Keymap
from tileglide_client.input.latch import Latch, TickInput
from tileglide_client.input.menu import Menu
from tileglide_client.input.panels import Panels
from tileglide_client.input.script import parse_script
from tileglide_client.input.script_player import ScriptPlayer, is_counted_in_ticks
from tileglide_protocol.commands import MOVEMENT, Command, Target, WalkTo
from tileglide_protocol.game_info import GameInfo
from tileglide_protocol.limits import COMMAND_BACKLOG_US
from tileglide_protocol.messages import Say
from tileglide_protocol.panels import NO_KEY, Panel, Pick


class InputMode(StrEnum):
    """Which of a frame's ticks an event goes to."""

    AGILE = "agile"  # the one that it happened in
    FRAME = "frame"  # the first, as in most engines; for comparison


class Poll(NamedTuple):
    """What one frame made of the input."""

    events: list[InputEvent]  # every one that was posted, before the menu saw it
    commands: list[tuple[int, Command]]  # for each tick that ran, its time and its input


class Controls:
    """Runs the input ticks of each frame."""

    def __init__(self, mode: InputMode) -> None:
        self.buffer = InputBuffer()
        self.menu = Menu()
        self.panels = Panels()
        self.scripts = ScriptPlayer(self.menu, by_frame=mode is InputMode.FRAME)
        self.clock: InputClock | None = None
        """None while there is no server to tick for."""
        self._mode = mode
        self._focus = Focus(self.menu, self.panels)
        self._latch = Latch()
        self.number = 0
        """The number of the last command."""
        self._tick_us = 0
        self._polled_us: int | None = None
        self._lines: list[Say] = []
        self._is_in_play = False

    def bind(self, game: GameInfo) -> None:
        """Takes up a game's actions."""
        if game != self.menu.keymap.game:
            self.menu.keymap = Keymap(game, self.menu.preferences)

    def show(self, panels: tuple[Panel, ...], now_us: int) -> None:
        """Takes the panels that a frame draws."""
        self.panels.show(panels, now_us)
        self._is_in_play = True

    def take_messages(self) -> list[Say | Pick]:
        """Removes and returns the lines of chat and the picks that are to be sent."""
        lines, self._lines = self._lines, []
        return [*lines, *self.panels.take_picks()]

    def run_script(self, script: str) -> None:
        """Starts a script. Raises ScriptError, with none of it started, if it has a mistake."""
        self.scripts.start(parse_script(script, self.menu.keymap.game))

    def poll(self, now_us: int, pick: Callable[[int, int], object]) -> Poll:
        """Runs a frame. `pick` says what a scripted click on a tile is a click on."""
        frozen = self._polled_us is not None and now_us - self._polled_us > COMMAND_BACKLOG_US
        self._polled_us = now_us
        if frozen:
            self.buffer.post(ReleaseAll(now_us))  # the player may have let go unseen
        if self.clock and (frozen or now_us - self.clock.next_us > COMMAND_BACKLOG_US):
            self.clock.skip_to(now_us)  # nobody expects these ticks, and the server has no room

        times_us = self.clock.due(now_us) if self.clock else []
        for event in self.scripts.events(times_us, now_us, pick):
            self.buffer.post(event)
        if self._is_in_play and self.clock:
            for event in self.scripts.replies(now_us, self.panels):
                self.buffer.post(event)
        posted: list[InputEvent] = []

        def screen(event: InputEvent) -> list[InputEvent]:
            posted.append(event)
            if isinstance(event, Utterance):
                self._utter(event)
                return []
            if self._mode is InputMode.FRAME and times_us and not is_counted_in_ticks(event):
                event = _brought_forward(event, times_us[0], now_us)
            return self._focus.screen(event)

        self.buffer.collect(screen)
        if frozen:
            self.buffer.take(now_us - 1)
        elif self.clock is None:
            # A key that stays down counts once there is a server. An old tap must not.
            self._latch.consume(self.buffer.take(now_us - COMMAND_BACKLOG_US))
        commands = [(time_us, self._tick(time_us)) for time_us in times_us]
        # In mid-walk a shift of phase could leave a server tick without its command.
        if self.clock and commands and not commands[-1][1].mask & MOVEMENT:
            self.clock.steer(now_us)
        return Poll(posted, commands)

    def input_time(self, now_us: int) -> float:
        """The time in input ticks: n when command n is made, and rising evenly to the next."""
        if self.clock is None:
            return self.number
        next_us = self.clock.next_us
        last_us = max(self._tick_us, next_us - 2 * self.clock.duration_us)
        return self.number + min(max((now_us - last_us) / max(next_us - last_us, 1), 0), 1)

    def preview(self) -> Command:
        """The next tick's command, if nothing more were to happen before it."""
        return _command(self.number + 1, self._latch.preview(self.buffer.waiting))

    def _utter(self, utterance: Utterance) -> None:
        if utterance.key == NO_KEY:
            self._lines.append(Say(utterance.text))
        else:
            self.panels.pick(utterance.key, utterance.text)

    def _tick(self, time_us: int) -> Command:
        self.number, self._tick_us = self.number + 1, time_us
        return _command(self.number, self._latch.consume(self.buffer.take(time_us)))


def _brought_forward(event: InputEvent, first_tick_us: int, now_us: int) -> InputEvent:
    in_frame = first_tick_us < event.time_us <= now_us
    return event._replace(time_us=first_tick_us) if in_frame else event


def _command(number: int, tick: TickInput) -> Command:
    click = tick.subject if isinstance(tick.subject, WalkTo | Target) else None
    return Command(number, tick.held, tick.pressed, tick.released, click)
