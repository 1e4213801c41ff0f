"""A game on a server at the far end of a socket, across as many connections as it takes."""

from collections.abc import Callable
from random import Random

from tileglide_client.address import Address
from tileglide_client.app import clock
from tileglide_client.app.downloads import Downloads
from tileglide_client.app.network import Closed, Network, Opened, Received
from tileglide_client.app.retries import Retries
from tileglide_client.assets import Assets
from tileglide_client.connection import RefusedError
from tileglide_client.game import Game
from tileglide_client.presentation.frame import Frame
from tileglide_protocol.closing import CloseCode
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.manifest import Manifest

# However much a server sends, frames and the close button go on. The rest waits for the next.
_MOST_READING_US = 100_000
# Longer than a stall that TCP is worth waiting out, and than the longest tick.
_SILENCE_US = 8_000_000
# A hold this long needs explaining.
_OVERDUE_US = 1_000_000


class RemoteGame:
    """`report` is told, in one line, when the connection is lost and when it is back."""

    def __init__(
        self, game: Game, address: Address, assets: Assets, report: Callable[[str], None]
    ) -> None:
        self.game = game
        self.assets = assets
        self.has_played = False
        """Whether any MAP has been committed."""
        self.failure: str | None = None
        """Why there is no connection now, once there has been one."""
        self._address = address
        self._report = report
        self._downloads = Downloads(address, assets)
        self._retries = Retries(Random())
        self._network: Network | None = Network(address)
        self._retry_us = 0
        self._playing_since_us: int | None = None
        self._manifest: Manifest | None = None
        self._heard_us = self._tick_us = 0

    @property
    def status(self) -> str:
        """A line for the player, or nothing while all is well."""
        if self.failure is not None:
            return f"Connection lost: {self.failure}. Reconnecting"
        if not self.has_played:
            return f"Connecting to {self._address.url}"
        if clock.now_us() - self._heard_us > self._tick_us + _OVERDUE_US:
            return "Waiting for the server"
        return "Loading art" if self.assets.loading else ""

    def read(self) -> None:
        """Takes in what has arrived. Raises ConnectionError when there is no more to hope for."""
        began_us = clock.now_us()
        if self._network is None and began_us >= self._retry_us:
            self._network = Network(self._address)
        while self._network and self._network.events:
            match event := self._network.events.popleft():
                case Opened():
                    self._heard_us = began_us
                    self.game.connect()
                    self._network.send(self.game.outgoing(clock.now_us()))
                case Received():
                    self._receive(event)
                case Closed():
                    self._lose(event.reason, final=event.code == CloseCode.REPLACED)
            if clock.now_us() - began_us > _MOST_READING_US:
                break
        if self.game.connection and began_us - self._heard_us > _SILENCE_US:
            self._lose(f"no MAP came for {_SILENCE_US // 1_000_000} s")

    def frame(self, now_us: int) -> Frame | None:
        """Runs a frame, and sends its commands before anything is drawn."""
        frame = self.game.frame(now_us)
        if self._network:
            self._network.send(self.game.outgoing(now_us))
        return frame

    def close(self) -> None:
        """Leaves the game."""
        if self._network:
            self._network.close(for_good=True)

    def _receive(self, message: Received) -> None:
        try:
            if not self.game.receive(*message):
                return
        except RefusedError as refusal:
            self._lose(f"the server refused: {refusal}", final=True)
        except ProtocolError as error:
            self._lose(f"the server sent a bad message ({error})")
        else:
            self._note_map(message.arrived_us)

    def _note_map(self, arrived_us: int) -> None:
        replica = self.game.connection and self.game.connection.replica
        assert replica and replica.header and replica.manifest, "a MAP has just been committed"
        manifest, self._tick_us = replica.manifest, replica.header.tick_duration_us
        self._heard_us = clock.now_us()
        if self._playing_since_us is None:
            if self.failure is not None:
                self._report(f"reconnected to {self._address.url}")
            self._playing_since_us, self.has_played, self.failure = arrived_us, True, None
        if manifest is not self._manifest:
            self._manifest = manifest
            self._downloads.fetch(manifest)

    def _lose(self, reason: str, *, final: bool = False) -> None:
        assert self._network is not None, "only a connection can be lost"
        self._network.close(for_good=False)
        if self.game.connection:
            self.game.disconnect()
        retry_us = self._retries.after_failure(clock.now_us(), self._playing_since_us)
        self._network = self._playing_since_us = self._manifest = None
        if not self.has_played:
            raise ConnectionError(f"cannot join {self._address.url}: {reason}")
        if final or retry_us is None:
            raise ConnectionError(f"lost the connection to {self._address.url}: {reason}")
        if self.failure is None:
            self._report(f"lost the connection: {reason}; reconnecting")
        self.failure, self._retry_us = reason, retry_us
