"""A game on a server at the far end of a socket, across as many connections as it takes."""

from collections.abc import Callable

from tileglide_client.address import Address
from tileglide_client.app import clock
from tileglide_client.app.downloads import Downloads
from tileglide_client.app.network import Closed, Network, Opened, Received
from tileglide_client.assets import Assets
from tileglide_client.connection import Connection, RefusedError
from tileglide_client.game import Game
from tileglide_client.keyring import Keyring
from tileglide_client.presentation.frame import Frame
from tileglide_client.profile import ProfileError
from tileglide_client.reconnect import SLOW_AFTER_US, Reconnection, Retry, Stop
from tileglide_protocol import limits
from tileglide_protocol.closing import CloseCode
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.messages import Login, Welcome
from tileglide_protocol.text import plain

# However much a server sends, frames and the close button go on. The rest waits for the next frame.
_MOST_READING_US = 100_000
# A hold this long needs explaining.
_OVERDUE_US = 1_000_000
_ADVICE: dict[int | None, str] = {
    CloseCode.NAME_TAKEN: " (give another --name, or --recover with a recovery code)"
}


class RemoteGame:
    """Logs in, and reconnects as `Reconnection` decides.

    `report` is told, in one line, of a lost connection, of its return, and of a lost file. Without
    a `keyring`, the key is the login's own. If it `is_attended`, a player is watching: it then
    tries for ever, and sets `ending` where it would otherwise raise.
    """

    def __init__(
        self,
        game: Game,
        address: Address,
        assets: Assets,
        report: Callable[[str], None],
        login: Login,
        *,
        keyring: Keyring | None = None,
        is_attended: bool = False,
        page_url: str | None = None,
    ) -> None:
        self.game = game
        self.assets = assets
        self.is_attended = is_attended
        self.page_url = page_url or address.page_url
        """Where a friend or another device finds this world."""
        self.has_played = False
        """Whether any MAP has been committed."""
        self.failure: str | None = None
        """Why there is no connection now, if one was lost or refused."""
        self.ending: Stop | None = None
        """Set when it will not connect again before `join_again`."""
        self._home, self._report, self._keyring = address, report, keyring
        self._keys = keyring.keys if keyring else [login.key]
        self._downloads = Downloads(assets)
        self._network: Network | None = None
        self._has_answered = self._is_playing = False
        self._heard_us = self._tick_us = 0
        self._start(login, is_name_new=bool(login.recovery_code))

    @property
    def status(self) -> str:
        """A few plain words for the player, or nothing while all is well."""
        if self.ending is not None:
            return self.ending.sentence
        if self.failure is not None and self._retry.sentence:
            return self._retry.sentence
        if not self.has_played:
            return f"Connecting to {self._home.url}"
        if clock.now_us() - self._heard_us > self._tick_us + _OVERDUE_US:
            return "Waiting for the server…"
        return "Loading art" if self.assets.loading else ""

    def read(self) -> None:
        """Takes in what has arrived. Raises ConnectionError when there is no more to hope for."""
        began_us = clock.now_us()
        while self._network and self._network.events:
            match event := self._network.events.popleft():
                case Opened():
                    self._heard_us = began_us
                    self.game.connect(self._login)
                    self._network.send(self.game.outgoing(clock.now_us()))
                case Received():
                    self._receive(event)
                case Closed():
                    self._lose(None, event.reason)
            if clock.now_us() - began_us > _MOST_READING_US:
                break
        timeout_us = self._policy.timeout_us
        if self.game.connection and began_us - self._heard_us > timeout_us:
            self._lose(None, f"the server sent nothing for {timeout_us // 1_000_000} s")
        if not (self._network or self.ending) and clock.now_us() >= self._retry.at_us:
            self._dial()

    def frame(self, now_us: int) -> Frame | None:
        """Runs a frame, and sends its commands before anything is drawn."""
        frame = self.game.frame(now_us)
        if self._network:
            self._network.send(self.game.outgoing(now_us))
        for line in self.assets.take_failures():
            self._report(line)
        return frame

    def join_again(self, name: str | None = None, recovery_code: str = "", room: str = "") -> None:
        """Leaves any hero and logs in afresh: as the same player, by another name, or by a code."""
        self._hang_up(for_good=True)
        login = self._login._replace(
            name=plain(name, limits.MAX_NAME_BYTES) if name else self._login.name,
            token=b"",
            recovery_code=plain(recovery_code.strip(), limits.MAX_NAME_BYTES),
            room=plain(room.strip(), limits.MAX_WORD_BYTES) or self._login.room,
        )
        self._start(login, is_name_new=bool(name or recovery_code))

    def error(self) -> ConnectionError:
        """Why there is no connection, as one line for the terminal."""
        what = "lost the connection to" if self.has_played else "cannot join"
        advice = _ADVICE.get(self.ending.code if self.ending else None, "")
        return ConnectionError(f"{what} {self._home.url}: {self.failure}{advice}")

    def close(self) -> None:
        """Leaves the game."""
        if self._network:
            self._network.close(for_good=True)

    def _start(self, login: Login, *, is_name_new: bool) -> None:
        key, *self._untried_keys = self._keys
        self._login, self._is_name_new = login._replace(key=key), is_name_new
        self._policy = Reconnection(self._home.url, None if self.is_attended else SLOW_AFTER_US)
        self._retry = Retry(0, "")
        self.failure = self.ending = None
        self._dial()

    def _dial(self) -> None:
        try:
            self._address = self._home.leads_to(self._policy.url)
        except ValueError as error:
            self._lose(None, str(error))
        else:
            self._network = Network(self._address, self._policy.dial_timeout_us / 1e6)

    def _receive(self, message: Received) -> None:
        connection = self.game.connection
        assert connection is not None, "messages come after `Opened`"
        self._has_answered, addresses = True, connection.addresses
        try:
            is_map = self.game.receive(*message)
        except RefusedError as refusal:
            self._lose(CloseCode.REFUSED, str(refusal))
        except ProtocolError as error:
            self._lose(None, f"the server sent a bad message ({error})")
        else:
            if is_map:
                self._note_map(connection)
            elif connection.transfer is not None:
                self._hang_up()
                self._obey(self._policy.handed_over(connection.transfer.url, clock.now_us()))
            elif connection.farewell is not None:
                self._lose(*connection.farewell)
            elif connection.addresses is not addresses:
                self._policy.learn(connection.addresses)

    def _note_map(self, connection: Connection) -> None:
        replica = connection.replica
        assert connection.welcome and replica.header and replica.manifest, "a MAP was committed"
        self._heard_us, self._tick_us = clock.now_us(), replica.header.tick_duration_us
        if not self._is_playing:
            if self.failure is not None and self.has_played:
                self._report(f"reconnected to {self._address.url}")
            self._policy.played(self._heard_us)
            self._is_playing, self.has_played, self.failure = True, True, None
            self._remember_name(connection.welcome)
        self._downloads.fetch(self._address, replica.manifest, replica.game)

    def _remember_name(self, welcome: Welcome) -> None:
        if self._keyring and self._is_name_new and not welcome.is_guest:
            self._is_name_new = False
            try:
                self._keyring.remember(welcome.name)
            except ProfileError as error:
                self._report(f"{error}; give --name {welcome.name!r} next time")

    def _hang_up(self, *, for_good: bool = False) -> None:
        if self._network:
            self._network.close(for_good=for_good)
        if self.game.connection:
            self._login = self.game.connection.successor().login
            self.game.disconnect()
        self._network, self._is_playing = None, False

    def _lose(self, code: int | None, reason: str) -> None:
        self._hang_up()
        if code == CloseCode.NAME_TAKEN and self._untried_keys:
            self._login = self._login._replace(key=self._untried_keys.pop(0))
            return
        decision = self._policy.ended(code, reason, clock.now_us())
        if isinstance(decision, Retry) and self.failure is None and code != CloseCode.RELOADING:
            what = "lost the connection" if self.has_played else "cannot join yet"
            self._report(f"{what}: {reason}; reconnecting")
        self.failure = reason
        self._obey(decision)

    def _obey(self, decision: Retry | Stop) -> None:
        if isinstance(decision, Retry):
            self._retry = decision
            self.failure = self.failure or decision.sentence or None
            return
        self.ending, self.failure = decision, decision.reason
        if not (self.is_attended and self._has_answered):
            raise self.error()
