"""The client's side of one connection, with no socket: bytes and a time in, bytes and state out."""

from tileglide_client.replica import Replica
from tileglide_client.replica.replica import Commit
from tileglide_client.replica.staging import Staging
from tileglide_protocol import limits, ticks
from tileglide_protocol.closing import Farewell
from tileglide_protocol.commands import Command
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.game_info import Feature
from tileglide_protocol.messages import (
    Addresses,
    AskRecoveryCode,
    Continuation,
    Login,
    MapHeader,
    MapStart,
    RecoveryCode,
    Refusal,
    Report,
    Say,
    ServerMessage,
    Transfer,
    Welcome,
)
from tileglide_protocol.panels import Pick
from tileglide_protocol.text import plain
from tileglide_protocol.wire import decode_server, encode


class RefusedError(Exception):
    """The server will not have this client. The message is its reason."""


class Connection:
    """Shakes hands, commits MAPs to a replica, and reports back."""

    def __init__(self, login: Login) -> None:
        self.login = login
        self.replica = Replica()
        self.welcome: Welcome | None = None
        self.header: MapHeader | None = None
        """That of the newest MAP."""
        self.transfer: Transfer | None = None
        """Set once the server has handed the hero over. It sends nothing after that."""
        self.addresses: tuple[str, ...] = ()
        """The URLs of the world's other processes, to try if this connection is lost."""
        self.farewell: Farewell | None = None
        """Why the server has ended the connection, once it has said so."""
        self.recovery_code: str | None = None
        """The answer to `ask_recovery_code`. It is empty if the server could make none."""
        self.is_predicted = False
        """Whether the hero is drawn ahead of the server. Every report says so."""
        self.skims = False
        """Once set, only headers are read and the replica goes stale. It is for load tests."""
        self._staging = Staging()
        self._outbox = [encode(login)]
        self._reported_us: int | None = None
        self._active_us: int | None = None  # when it last had input, or else first reported
        self._fault: ProtocolError | None = None

    @property
    def token(self) -> bytes:
        """What the next connection must send to get the same hero."""
        if self.transfer is not None:
            return self.transfer.ticket
        return self.login.token if self.welcome is None else self.welcome.token

    def successor(self) -> "Connection":
        """A new connection that asks for the same hero, with the same credentials."""
        login = self.login._replace(token=self.token)
        if self.welcome or self.transfer:  # The server has used the codes.
            login = login._replace(recovery_code="", room="")
        if self.welcome and not self.welcome.is_guest:  # A recovery code may have changed the name.
            login = login._replace(name=self.welcome.name)
        successor = Connection(login)
        successor.skims, successor.is_predicted = self.skims, self.is_predicted
        return successor

    def receive(self, data: bytes) -> Commit | None:
        """Takes one message, and returns what it committed if it completes a MAP.

        After ProtocolError the replica is as it was. But it has missed a delta, so every later
        message raises the same error: reconnect.
        """
        if self._fault is not None:
            raise ProtocolError(self._fault.field, self._fault.reason)
        try:
            return self._take(decode_server(data))
        except ProtocolError as fault:
            self._fault = fault
            raise

    def send(self, command: Command, now_us: int) -> None:
        """Queues a tick's command, unless it has nothing in it."""
        if not command.is_idle:
            self._report(command, now_us)

    def say(self, text: str) -> bool:
        """Queues a line of chat, made to fit. Returns False if it is blank or there is no chat."""
        line = plain(text.strip(), limits.MAX_TEXT_BYTES)
        if not (line and self.replica.game.features & Feature.CHAT):
            return False
        self._outbox.append(encode(Say(line)))
        return True

    def pick(self, key: int, text: str = "") -> None:
        """Queues the pick of a row, with what its field holds, or the dismissal of a panel."""
        self._outbox.append(encode(Pick(key, plain(text, limits.MAX_TEXT_BYTES))))

    def ask_recovery_code(self) -> None:
        """Asks for a new code. `recovery_code` is None until the server has answered."""
        self.recovery_code = None
        self._outbox.append(encode(AskRecoveryCode()))

    def outgoing(self, now_us: int) -> list[bytes]:
        """Removes and returns the messages to send. Call it at least once a second."""
        if self._reported_us is None or now_us - self._reported_us >= self._ack_interval_us(now_us):
            self._report(None, now_us)
        messages, self._outbox = self._outbox, []
        return messages

    def _ack_interval_us(self, now_us: int) -> int:
        is_away = self._active_us is not None and now_us - self._active_us > limits.AWAY_AFTER_US
        return limits.AWAY_ACK_INTERVAL_US if is_away else limits.ACK_INTERVAL_US

    def _take(self, message: ServerMessage) -> Commit | None:
        match message:
            case MapStart() | Continuation():
                return self._take_part(message)
            case Refusal():
                raise RefusedError(_explain(message))
            case Welcome() if self.welcome is not None:
                raise ProtocolError("welcome", "it came twice")
            case Welcome():
                self.welcome = message
            case Transfer():
                self.transfer = message
            case Addresses():
                self.addresses = message.urls
            case Farewell():
                self.farewell = message
            case RecoveryCode():
                self.recovery_code = message.code
        return None

    def _take_part(self, message: MapStart | Continuation) -> Commit | None:
        if self.welcome is None:
            raise ProtocolError("map", "it came before the welcome")
        if self.skims:
            self.header = message.header if isinstance(message, MapStart) else self.header
            return None
        if (snapshot := self._staging.add(message)) is None:
            return None
        commit, self.header = self.replica.commit(snapshot), snapshot.header
        return commit

    def _report(self, command: Command | None, now_us: int) -> None:
        if self.welcome is None:
            return
        seen = self.header.simulation_tick if self.header else self.welcome.tick - 1
        report = Report(ticks.wrap(seen), ticks.wrap(now_us), command, self.is_predicted)
        self._outbox.append(encode(report))
        self._reported_us = now_us
        if command is not None or self._active_us is None:
            self._active_us = now_us


def _explain(refusal: Refusal) -> str:
    if refusal.version == limits.VERSION:
        return refusal.reason
    return (
        f"the server speaks protocol version {refusal.version}, "
        f"this client version {limits.VERSION} ({refusal.reason})"
    )
