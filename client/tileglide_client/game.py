"""The client's core: bytes, events and a time go in; bytes and frames come out.

The window, the lab and a replay are thin shells around this. On each frame a shell hands over the
messages that have arrived, calls `frame`, and sends what `outgoing` returns.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from tileglide_client.connection import Connection, Credentials
from tileglide_client.diagnostics import Diagnostics, MapArrival
from tileglide_client.input import Button, InputEvent, ScriptError
from tileglide_client.input.clock import InputClock
from tileglide_client.input.controls import Controls, InputMode, Poll
from tileglide_client.input.events import Utterance
from tileglide_client.input.menu import Choice
from tileglide_client.input.script import check_script
from tileglide_client.motion import Pose
from tileglide_client.motion.jitter import DEFAULT_MAX_ALLOWANCE_US
from tileglide_client.prediction.hero import HeroPredictor
from tileglide_client.presentation.frame import Frame
from tileglide_client.presentation.presentation import Presentation
from tileglide_client.replica.clicks import click_on_tile
from tileglide_client.replica.replica import Commit
from tileglide_protocol.commands import Command, Target, WalkTo
from tileglide_protocol.grid import Tile
from tileglide_protocol.messages import Update
from tileglide_protocol.steps import slide


@dataclass(frozen=True)
class GameOptions:
    """What a player may choose."""

    name: str = "player"
    input_mode: InputMode = InputMode.AGILE
    predict: bool = False
    max_allowance_us: int = DEFAULT_MAX_ALLOWANCE_US


class Observer:
    """Is told all that goes into a game and what comes out, in order. Override what is needed."""

    def connected(self) -> None:
        """A new connection starts."""

    def received(self, data: bytes, arrived_us: int) -> None:
        """A message is about to be read."""

    def disconnected(self) -> None:
        """The connection has ended."""

    def framed(self, now_us: int, events: list[InputEvent], frame: Frame | None) -> None:
        """A frame has run, on these newly posted events."""


class Game:
    """One player's client, across reconnections."""

    def __init__(self, options: GameOptions) -> None:
        self.options = options
        self.controls = Controls(options.input_mode)
        self.diagnostics = Diagnostics()
        self.observers: list[Observer] = []
        self.connection: Connection | None = None
        self._last_connection: Connection | None = None
        self._presentation: Presentation | None = None
        self._predictor: HeroPredictor | None = None
        self._render_tick = 0.0
        self._tick_us = 1
        self._server_us = 0
        self._map_bytes = 0
        self._early_scripts: list[str] = []
        self._log: list[str] = []

    @property
    def is_predicting(self) -> bool:
        """Whether the hero is drawn ahead of the server."""
        return self.options.predict

    def connect(self, credentials: Credentials | None = None) -> None:
        """Starts a connection, which asks for the same hero as the last. Its hello is outgoing.

        Give `credentials` only to a server that takes logins.
        """
        last = self._last_connection
        self.diagnostics.reconnections += bool(last and last.token and not last.transfer)
        self.connection = last.successor() if last else Connection(self.options.name)
        self._last_connection = self.connection
        if credentials is not None:
            self.connection.log_in(credentials)
        self._map_bytes = 0
        if self.options.predict:
            self._predictor = HeroPredictor(self.connection.replica, self.controls.number)
        for observer in self.observers:
            observer.connected()

    def receive(self, data: bytes, arrived_us: int) -> bool:
        """Takes one message, and returns whether it completed a MAP.

        After ProtocolError or RefusedError, the shell must disconnect.
        """
        connection = self.connection
        assert connection is not None, "connect first"
        for observer in self.observers:
            observer.received(data, arrived_us)
        welcomed, replica = connection.welcome is not None, connection.replica
        tick_before = replica.tick if replica.header else None
        commit = connection.receive(data)
        if not welcomed and connection.welcome is not None:
            self.controls.clock = InputClock(connection.welcome.tick_duration_us, arrived_us)
            return False
        self._map_bytes += len(data)
        if commit is None:
            return False
        if tick_before is None:
            cap_us, replaces = self.options.max_allowance_us, self._presentation
            self._presentation = Presentation(replica, cap_us, replaces=replaces)
        else:
            self._server_us += (commit.tick - tick_before) * self._tick_us
        self._take_in(commit, arrived_us)
        return True

    def disconnect(self) -> None:
        """Ends the connection. The last that is known stays on screen, all of it in a hand-over."""
        is_handed_over = self.connection and self.connection.transfer
        self.connection = self.controls.clock = self._predictor = None
        if self._presentation and not is_handed_over:
            self._presentation.disconnect()
        for observer in self.observers:
            observer.disconnected()

    def post(self, event: InputEvent) -> None:
        """Takes an input event, from any thread."""
        self.controls.buffer.post(event)

    def run_script(self, script: str) -> None:
        """Starts a script. Raises ScriptError, with none of it started, if it has a mistake.

        One that names a game's own action waits for the first MAP, and `frame` may then raise.
        """
        try:
            self.controls.run_script(script)
        except ScriptError:
            if self._presentation is not None:
                raise
            check_script(script)
            self._early_scripts.append(script)

    def frame(self, now_us: int) -> Frame | None:
        """Runs the input ticks that are due, and returns what to draw, if there is a map yet."""
        if self.connection and self.connection.replica.header:
            self._play_scripts(now_us)
        poll = self.controls.poll(now_us, self._pick)
        self._send(poll, now_us)
        frame = None
        if presentation := self._presentation:
            interpolate = Choice.INTERPOLATION in self.controls.menu.switched_on
            frame = presentation.frame(now_us, interpolate=interpolate, lead=self._lead(now_us))
            if frame is not None:
                self._render_tick = frame.time.tick
                self.controls.dialogue.show(frame.hud.dialogue)
                self._measure(frame, presentation, poll)
        if self.controls.scripts.tracing:
            self._log += (_describe(command, frame) for _, command in poll.commands)
        for observer in self.observers:
            observer.framed(now_us, poll.events, frame)
        return frame

    def outgoing(self, now_us: int) -> list[bytes]:
        """Removes and returns the messages to send."""
        return self.connection.outgoing(now_us) if self.connection else []

    def take_log(self) -> list[str]:
        """Removes and returns the lines that `input trace` has written."""
        lines, self._log = self._log, []
        return lines

    def _take_in(self, commit: Commit, arrived_us: int) -> None:
        assert self._presentation and self.controls.clock, "a MAP comes after the welcome"
        header = commit.snapshot.header
        self._tick_us = header.tick_duration_us
        self._presentation.commit(commit, arrived_us)
        if self.connection and (commit.snapshot.game or header.update is Update.NEW_MAP):
            self.controls.bind(self.connection.replica.game)
        self.controls.clock.observe(commit.tick, self._tick_us, commit.snapshot.echo, arrived_us)
        if self._predictor:
            self.diagnostics.corrections += self._predictor.confirm(commit)
        arrival = MapArrival(arrived_us, commit.tick, self._map_bytes, self._server_us)
        self.diagnostics.note_map(arrival, new_map=header.update is Update.NEW_MAP)
        self._map_bytes = 0

    def _measure(self, frame: Frame, presentation: Presentation, poll: Poll) -> None:
        replica = self.connection.replica if self.connection else None
        if replica is None or replica.header is None:
            self.diagnostics.note_offline(frame.now_us)
            return
        for time_us, command in poll.commands:
            direction = command.direction(frame.manifest.projection)
            tile = Tile(*frame.hero.destination[:3])
            there = direction is not None and slide(replica.cells.get, tile, direction)
            self.diagnostics.note_command(time_us, can_step=bool(there))
        delay_us, entities = presentation.timeline.delay_us, presentation.entity_count
        self.diagnostics.note_frame(frame, delay_us, self._tick_us, entities)

    def _play_scripts(self, now_us: int) -> None:
        """Those parts of them that need a game to be in play."""
        while self._early_scripts:
            self.controls.run_script(self._early_scripts.pop(0))
        for event in self.controls.scripts.replies(now_us, self.controls.dialogue.dialogue):
            self.post(event)

    def _lead(self, now_us: int) -> Callable[[Pose], Pose] | None:
        """What moves the hero ahead on this frame, if it is predicted."""
        if self._predictor is None:
            return None
        now, coming = self.controls.input_time(now_us), self.controls.preview()
        return partial(self._predictor.lead, now=now, render_tick=self._render_tick, coming=coming)

    def _send(self, poll: Poll, now_us: int) -> None:
        for event in poll.events:
            if isinstance(event, Button) and event.down:
                self.diagnostics.note_press(event.time_us, event.flags)
            elif isinstance(event, Utterance) and self.connection:
                self.connection.say(event.text)
        for answer in self.controls.dialogue.take_answers():
            if self.connection:
                self.connection.choose(*answer)
        for _, command in poll.commands:
            if self.connection:
                self.connection.send(command, now_us)
            if self._presentation:
                self._presentation.note_command(command)
            if self._predictor:
                self._predictor.submit(command)

    def _pick(self, x: int, y: int) -> WalkTo | Target | None:
        return click_on_tile(self.connection.replica, x, y) if self.connection else None


def _describe(command: Command, frame: Frame | None) -> str:
    line = f"input tick {command.number}: mask {command.mask:#04x}"
    if frame is None:
        return line
    return f"{line}, tile {tuple(frame.hero.tile)}, clip {frame.hero.clip.name.lower()}"
