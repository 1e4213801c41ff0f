"""The two clients that a test player can have."""

from collections.abc import Callable
from typing import Protocol

from tileglide_client.connection import Connection
from tileglide_client.game import GameOptions, Observer
from tileglide_client.input import Button, Click
from tileglide_client.presentation.frame import Frame
from tileglide_client.replica.replica import Commit
from tileglide_protocol.closing import Farewell
from tileglide_protocol.commands import INPUT_BITS, Command, Target, WalkTo
from tileglide_protocol.messages import Login
from tileglide_server.session import Session
from tileglide_server.stock import Server
from tileglide_tools.lab.linked import LinkedClient
from tileglide_tools.link import Net

# A whole number, so that any stretch of this length holds exactly one frame of each client.
FRAME_US = 16_667


class Client(Protocol):
    """Its login is outgoing when it is made."""

    session: Session
    connection: Connection
    on_commit: Callable[[Commit], object]

    @property
    def is_in_play(self) -> bool:
        """Whether the player has a map on the screen."""

    def hold(self, flags: int, now_us: int) -> None:
        """Keeps just these input flags down."""

    def click(self, subject: WalkTo | Target, now_us: int) -> None:
        """Clicks once."""

    def run_until(self, now_us: int) -> None:
        """Runs the frames that come before a time."""

    def deliver(self, now_us: int) -> None:
        """Gives the server what has reached it by the time of a tick."""

    def receive(self, message: bytes | Farewell, now_us: int) -> None:
        """Takes a message that the server sends at a time."""

    def input_arrival(self) -> Callable[[int], bool]:
        """Gives a test of whether, by a time, the server has all the input made so far."""

    def has_shown(self, tick: int) -> bool:
        """Whether the player has seen a tick."""


class InstantClient:
    """Sends one command before each tick, and has the tick's MAP at once. It draws nothing."""

    def __init__(self, server: Server, login: Login, now_us: int) -> None:
        self.session, self.connection = server.connect(now_us), Connection(login)
        self.on_commit: Callable[[Commit], object] = lambda _: None
        self._server = server
        self._number = self._held = self._was_held = 0
        self._click: WalkTo | Target | None = None

    @property
    def is_in_play(self) -> bool:
        """See `Client`."""
        return self.connection.replica.header is not None

    def hold(self, flags: int, now_us: int) -> None:
        """See `Client`."""
        self._held = flags

    def click(self, subject: WalkTo | Target, now_us: int) -> None:
        """See `Client`."""
        self._click = subject

    def run_until(self, now_us: int) -> None:
        """See `Client`."""

    def deliver(self, now_us: int) -> None:
        """See `Client`."""
        held, before, self._number = self._held, self._was_held, self._number + 1
        command = Command(self._number, held, held & ~before, before & ~held, click=self._click)
        self._was_held, self._click = held, None
        self.connection.send(command, now_us)
        for data in self.connection.outgoing(now_us):
            self._server.receive(self.session, data, now_us)

    def receive(self, message: bytes | Farewell, now_us: int) -> None:
        """See `Client`."""
        if isinstance(message, bytes) and (commit := self.connection.receive(message)):
            self.on_commit(commit)

    def input_arrival(self) -> Callable[[int], bool]:
        """See `Client`."""
        return lambda _: True

    def has_shown(self, tick: int) -> bool:
        """See `Client`."""
        return True


class DrawingClient(Observer):
    """All of the window's client but its pixels, at 60 frames a second, on a link of its own."""

    def __init__(
        self, server: Server, login: Login, now_us: int, net: Net, seed: int, predict: bool | None
    ) -> None:
        options = GameOptions(login.name, predict=predict)
        self._linked = LinkedClient(
            server, net=net, seed=seed, options=options, frame_us=FRAME_US, now_us=now_us
        )
        self._game = game = self._linked.game
        game.observers.append(self)
        game.connect(login)
        assert game.connection is not None
        self.session, self.connection = self._linked.session, game.connection
        self.on_commit: Callable[[Commit], object] = lambda _: None
        self.frame: Frame | None = None
        """The one that is on the player's screen."""
        self._held = 0

    @property
    def is_in_play(self) -> bool:
        """See `Client`."""
        return self.frame is not None

    def committed(self, commit: Commit) -> None:
        """See `Observer`."""
        self.on_commit(commit)

    def hold(self, flags: int, now_us: int) -> None:
        """See `Client`."""
        for flag in (1 << bit for bit in range(INPUT_BITS)):
            if (flags ^ self._held) & flag:
                self._game.post(Button(now_us, f"key {flag}", bool(flags & flag), flag))
        self._held = flags

    def click(self, subject: WalkTo | Target, now_us: int) -> None:
        """See `Client`."""
        self._game.post(Click(now_us, subject))

    def run_until(self, now_us: int) -> None:
        """See `Client`."""
        while self._linked.next_frame_us < now_us:
            self.frame = self._linked.run_frame()

    def deliver(self, now_us: int) -> None:
        """See `Client`."""
        self._linked.deliver_to_server(now_us)

    def receive(self, message: bytes | Farewell, now_us: int) -> None:
        """See `Client`."""
        self._linked.send_down(message, now_us)

    def input_arrival(self) -> Callable[[int], bool]:
        """See `Client`. An event is in one of the next two commands."""
        controls, arrival_us = self._game.controls, None
        last_number = controls.number + 2

        def has_arrived(now_us: int) -> bool:
            nonlocal arrival_us
            if arrival_us is None and controls.number >= last_number:
                arrival_us = self._linked.delivered_by_us
            return arrival_us is not None and now_us >= arrival_us

        return has_arrived

    def has_shown(self, tick: int) -> bool:
        """See `Client`."""
        return self.frame is not None and self.frame.time.tick >= tick
