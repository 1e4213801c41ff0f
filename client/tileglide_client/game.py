"""The client's core: bytes, events and a time go in; bytes and frames come out.

The window, the lab and a replay are thin shells around this. On each frame a shell hands over the
messages that have arrived, calls `frame`, and sends what `outgoing` returns.
"""

from dataclasses import dataclass
from functools import partial

from tileglide_client.connection import Connection
from tileglide_client.diagnostics import Diagnostics, MapArrival
from tileglide_client.input import Button, InputEvent, ScriptError
from tileglide_client.input.clock import InputClock
from tileglide_client.input.controls import Controls, InputMode, Poll
from tileglide_client.input.menu import Choice
from tileglide_client.input.script import check_script
from tileglide_client.motion.jitter import DEFAULT_MAX_ALLOWANCE_US
from tileglide_client.prediction.actions import ActionPredictor
from tileglide_client.prediction.hero import HeroPredictor
from tileglide_client.presentation.frame import Frame
from tileglide_client.presentation.presentation import Presentation
from tileglide_client.presentation.seen import SeenTimes
from tileglide_client.replica.clicks import click_on_tile
from tileglide_client.replica.replica import Commit
from tileglide_protocol.commands import Command, Target, WalkTo
from tileglide_protocol.game_info import Feature
from tileglide_protocol.grid import Tile
from tileglide_protocol.messages import Login, Say, Update
from tileglide_protocol.steps import slide


@dataclass(frozen=True)
class GameOptions:
    """What a player may choose."""

    name: str = "player"
    input_mode: InputMode = InputMode.AGILE
    predict: bool | None = None  # None leaves it to the game
    max_allowance_us: int = DEFAULT_MAX_ALLOWANCE_US


class Observer:
    """Watches a game's input and frames, in order. Override the methods that you need."""

    def connected(self) -> None:
        """A new connection starts."""

    def received(self, data: bytes, arrived_us: int) -> None:
        """A message is about to be read."""

    def committed(self, commit: Commit) -> None:
        """A MAP has been committed."""

    def disconnected(self) -> None:
        """The connection has ended."""

    def framed(self, now_us: int, events: list[InputEvent], frame: Frame | None) -> None:
        """A frame has run, on these newly posted events."""


class Game:
    """One player's client, across reconnections."""

    def __init__(self, options: GameOptions) -> None:
        self.options = options
        self.controls = Controls(options.input_mode)
        self.controls.menu.predict = options.predict
        self.diagnostics = Diagnostics()
        self.observers: list[Observer] = []
        self.connection: Connection | None = None
        self._last_connection: Connection | None = None
        self._presentation: Presentation | None = None
        self._predictor: HeroPredictor | None = None
        self._actions: ActionPredictor | None = None
        self._last_sent = 0  # the number of this connection's last command that was not idle
        self._seen = SeenTimes()
        self._tick_us = 1
        self._server_us = 0
        self._map_bytes = 0
        self._early_scripts: list[str] = []
        self._log: list[str] = []

    @property
    def is_predicting(self) -> bool:
        """Whether the hero is drawn ahead of the server: the player's choice, or the game's."""
        chosen, connection = self.controls.menu.predict, self._last_connection
        if chosen is None and connection is not None:
            return bool(connection.replica.game.features & Feature.PREDICT)
        return bool(chosen)

    def connect(self, login: Login | None = None) -> None:
        """Starts a connection, whose login is outgoing.

        With no `login`, it asks for the same hero as the last connection, or else for a new guest.
        """
        last = self._last_connection
        self.diagnostics.reconnections += bool(last and last.token and not last.transfer)
        if login is None and last is not None:
            self.connection = last.successor()
        else:
            self.connection = Connection(login or Login(self.options.name))
        self._last_connection, self._map_bytes = self.connection, 0
        self._predictor, self._last_sent, self._seen = None, 0, SeenTimes()
        self._actions = ActionPredictor(self.connection.replica)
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
        """Ends the connection. The newest MAP shows at once, unless it is a hand-over."""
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
            while self._early_scripts:
                self.controls.run_script(self._early_scripts.pop(0))
        self._switch_prediction()
        poll = self.controls.poll(now_us, self._pick)
        for event in poll.events:
            self._seen.note_event(event)
            if isinstance(event, Button) and event.down:
                self.diagnostics.note_press(event.time_us, event.flags)
        frame = self._present(now_us, [command for _, command in poll.commands])
        if frame is not None:
            self.controls.show(frame.panels, now_us)
            self._measure(frame, poll)
        self._send(poll, frame, now_us)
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
        for observer in self.observers:
            observer.committed(commit)

    def _switch_prediction(self) -> None:
        """Follows the setting. A predictor that is switched off stays until its hero is back."""
        is_wanted = self.controls.menu.is_predicting = self.is_predicting
        if self.connection is None:
            return
        self.connection.is_predicted = is_wanted
        if self._predictor is None and is_wanted:
            replica = self.connection.replica
            self._predictor = HeroPredictor(replica, self.controls.number, self._last_sent)
        elif self._predictor and (is_wanted or self._predictor.is_ahead):
            self._predictor.is_enabled = is_wanted
        else:
            self._predictor = None

    def _present(self, now_us: int, commands: list[Command]) -> Frame | None:
        lead, acts = None, []
        if predictor := self._predictor:
            now, coming = self.controls.input_time(now_us), self.controls.preview()
            lead = partial(predictor.lead, now=now, coming=coming)
            for command in commands:
                predictor.submit(command)
            if self._actions and predictor.is_enabled and predictor.tile:
                acts = self._actions.guess(commands, coming, predictor.tile)
        if self._presentation is None:
            return None
        for command in commands:
            self._presentation.note_command(command)
        interpolate = Choice.INTERPOLATION in self.controls.menu.switched_on
        return self._presentation.frame(now_us, interpolate=interpolate, lead=lead, acts=acts)

    def _measure(self, frame: Frame, poll: Poll) -> None:
        replica = self.connection.replica if self.connection else None
        if replica is None or replica.header is None or self._presentation is None:
            self.diagnostics.note_offline(frame.now_us)
            return
        for time_us, command in poll.commands:
            direction = command.direction(frame.manifest.projection)
            tile = Tile(*frame.hero.destination[:3])
            there = direction is not None and slide(replica.cells.get, tile, direction)
            can_step = bool(there) and not (replica.stride and replica.stride.is_frozen)
            self.diagnostics.note_command(time_us, can_step=can_step)
        delay_us, entities = self._presentation.timeline.delay_us, self._presentation.entity_count
        self.diagnostics.note_frame(frame, delay_us, self._tick_us, entities)

    def _send(self, poll: Poll, frame: Frame | None, now_us: int) -> None:
        messages, connection = self.controls.take_messages(), self.connection
        if connection is None:
            return
        if frame is not None and connection.replica.header:  # or else it is of the last connection
            self._seen.note_frame(now_us, frame.time.tick)
        for message in messages:
            if isinstance(message, Say):
                connection.say(message.text)
            else:
                connection.pick(*message)
        for time_us, command in poll.commands:
            connection.send(self._seen.stamp(command, time_us, connection.replica.game), now_us)
            self._last_sent = self._last_sent if command.is_idle else command.number

    def _pick(self, x: int, y: int) -> WalkTo | Target | None:
        return click_on_tile(self.connection.replica, x, y) if self.connection else None


def _describe(command: Command, frame: Frame | None) -> str:
    line = f"input tick {command.number}: mask {command.mask:#04x}"
    if frame is None:
        return line
    return f"{line}, tile {tuple(frame.hero.tile)}, clip {frame.hero.clip.name.lower()}"
