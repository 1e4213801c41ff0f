"""A game on a server at the far end of a socket, across as many connections as it takes."""

from collections.abc import Callable
from random import Random

from tileglide_client.address import Address
from tileglide_client.app import clock
from tileglide_client.app.downloads import Downloads
from tileglide_client.app.network import Closed, Network, Opened, Received
from tileglide_client.app.retries import Processes, Retries
from tileglide_client.assets import Assets
from tileglide_client.connection import Connection, Credentials, RefusedError
from tileglide_client.game import Game
from tileglide_client.presentation.frame import Frame
from tileglide_protocol.closing import CloseCode
from tileglide_protocol.errors import ProtocolError

# However much a server sends, frames and the close button go on. The rest waits for the next.
_MOST_READING_US = 100_000
# Longer than a stall that TCP is worth waiting out, than the longest tick, and than a server may
# hold a login.
_SILENCE_US = 8_000_000
_DIAL_S = 8
# With other processes to go to, one that has frozen is not worth that wait.
_SHORT_SILENCE_US = 5_000_000
_SHORT_DIAL_S = 2
# A hold this long needs explaining.
_OVERDUE_US = 1_000_000
# Hand-overs with no play between them. More are processes that disagree, and need time.
_MOST_HOPS = 4
_GUEST = Credentials()


class RemoteGame:
    """`report` is told, in one line, of a lost connection, of its return, and of a lost file."""

    def __init__(
        self,
        game: Game,
        address: Address,
        assets: Assets,
        report: Callable[[str], None],
        credentials: Credentials = _GUEST,
    ) -> None:
        self.game = game
        self.assets = assets
        self.has_played = False
        """Whether any MAP has been committed."""
        self.failure: str | None = None
        """Why there is no connection now, once there has been one."""
        self._report = report
        self._credentials = credentials
        self._processes = Processes(address)
        self._downloads = Downloads(assets)
        self._retries = Retries(Random())
        self._network: Network | None = Network(address, _DIAL_S)
        self._retry_us = 0
        self._playing_since_us: int | None = None
        self._heard_us = self._tick_us = self._hops = 0

    @property
    def status(self) -> str:
        """A few plain words for the player, or nothing while all is well."""
        if not self.has_played:
            return f"Connecting to {self._processes.first.url}"
        if self.failure is not None:
            return "Connection lost. Reconnecting…"
        if clock.now_us() - self._heard_us > self._tick_us + _OVERDUE_US:
            return "Waiting for the server…"
        return "Loading art" if self.assets.loading else ""

    def read(self) -> None:
        """Takes in what has arrived. Raises ConnectionError when there is no more to hope for."""
        began_us = clock.now_us()
        if self._network is None and began_us >= self._retry_us:
            dial_s = _SHORT_DIAL_S if self._processes.has_others else _DIAL_S
            self._network = Network(self._processes.current, dial_s)
        while self._network and self._network.events:
            match event := self._network.events.popleft():
                case Opened():
                    self._heard_us = began_us
                    self.game.connect(self._credentials if event.takes_logins else None)
                    self._network.send(self.game.outgoing(clock.now_us()))
                case Received():
                    self._receive(event)
                case Closed():
                    self._note_close(event)
            if clock.now_us() - began_us > _MOST_READING_US:
                break
        can_move_on = self._playing_since_us is not None and self._processes.has_others
        silence_us = _SHORT_SILENCE_US if can_move_on else _SILENCE_US
        if self.game.connection and began_us - self._heard_us > silence_us:
            self._lose(f"the server sent nothing for {silence_us // 1_000_000} s")

    def frame(self, now_us: int) -> Frame | None:
        """Runs a frame, and sends its commands before anything is drawn."""
        frame = self.game.frame(now_us)
        if self._network:
            self._network.send(self.game.outgoing(now_us))
        for line in self.assets.take_failures():
            self._report(line)
        return frame

    def close(self) -> None:
        """Leaves the game."""
        if self._network:
            self._network.close(for_good=True)

    def _receive(self, message: Received) -> None:
        connection = self.game.connection
        assert connection is not None, "messages come after `Opened`"
        addresses = connection.addresses
        try:
            is_map = self.game.receive(*message)
        except RefusedError as refusal:
            self._lose(f"the server refused: {refusal}", final=True)
        except ProtocolError as error:
            self._lose(f"the server sent a bad message ({error})")
        else:
            if is_map:
                self._note_map(connection, message.arrived_us)
            elif connection.transfer is not None:
                self._move(connection.transfer.url)
            elif connection.addresses is not addresses:
                self._processes.learn(connection.addresses)

    def _note_map(self, connection: Connection, arrived_us: int) -> None:
        replica, address = connection.replica, self._processes.current
        assert replica.header and replica.manifest, "a MAP has just been committed"
        self._heard_us, self._tick_us = clock.now_us(), replica.header.tick_duration_us
        if self._playing_since_us is None:
            if self.failure is not None and self.has_played:
                self._report(f"reconnected to {address.url}")
            self._playing_since_us, self.has_played, self.failure = arrived_us, True, None
            self._hops = 0
        self._downloads.fetch(address, replica.manifest, replica.game)

    def _note_close(self, closed: Closed) -> None:
        if closed.code == CloseCode.GOING_AWAY and self._playing_since_us is not None:
            self._retries.start_afresh()  # A restart is no failure, however soon after the last.
        final, busy = closed.code == CloseCode.REPLACED, closed.code == CloseCode.FULL
        self._lose(closed.reason, final=final, busy=busy)

    def _move(self, url: str) -> None:
        """Follows a hand-over at once. The picture and the keys that are held stay as they are."""
        self._hops += 1
        if self._hops > _MOST_HOPS:
            self._lose("the server's processes keep handing the hero on")
            return
        try:
            self._processes.current = self._processes.current.leads_to(url)
        except ValueError as error:
            self._lose(f"a hand-over failed: {error}", final=True)
            return
        if self._playing_since_us is not None:
            self._retries.start_afresh()
        self._hang_up()
        self._network = Network(self._processes.current, _SHORT_DIAL_S)

    def _hang_up(self) -> None:
        assert self._network is not None, "only a connection can be ended"
        self._network.close(for_good=False)
        if self.game.connection:
            self.game.disconnect()
        self._network = self._playing_since_us = None

    def _lose(self, reason: str, *, final: bool = False, busy: bool = False) -> None:
        retry_us = self._retries.after_failure(clock.now_us(), self._playing_since_us)
        self._hang_up()
        # A wrong address should fail at once. A world that has answered is worth waiting for.
        is_there = self.has_played or self._hops or busy or self.failure is not None
        if final or retry_us is None or not is_there:
            what = "lost the connection to" if self.has_played else "cannot join"
            raise ConnectionError(f"{what} {self._processes.first.url}: {reason}")
        if self.failure is None:
            what = "lost the connection" if self.has_played else "cannot join yet"
            self._report(f"{what}: {reason}; reconnecting")
        self.failure, self._retry_us, self._hops = reason, retry_us, 0
        self._processes.fail()
