"""The client's side of one connection, with no socket: bytes and a time in, bytes and state out."""

from tileglide_client.replica import Replica
from tileglide_client.replica.replica import Commit
from tileglide_client.replica.staging import Staging
from tileglide_protocol import limits, ticks
from tileglide_protocol.commands import Command
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.messages import (
    Hello,
    MapHeader,
    MapStart,
    Refusal,
    Report,
    ServerMessage,
    Welcome,
)
from tileglide_protocol.wire import decode_server, encode
from tileglide_protocol.wire.fast import write_report


class RefusedError(Exception):
    """The server will not have this client. The message is its reason."""


class Connection:
    """Shakes hands, commits MAPs to a replica, and reports back."""

    def __init__(self, name: str, token: bytes = b"") -> None:
        self.replica = Replica()
        self.welcome: Welcome | None = None
        self.header: MapHeader | None = None
        """That of the newest MAP."""
        self.skims = False
        """Once set, only headers are read and the replica goes stale. It is for load tests."""
        self._staging = Staging()
        self._outbox = [encode(Hello(name, token))]
        self._reported_us: int | None = None
        self._fault: ProtocolError | None = None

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

    def outgoing(self, now_us: int) -> list[bytes]:
        """Removes and returns the messages to send. Call it at least once a second."""
        if self._reported_us is None or now_us - self._reported_us >= limits.ACK_INTERVAL_US:
            self._report(None, now_us)
        messages, self._outbox = self._outbox, []
        return messages

    def _take(self, message: ServerMessage) -> Commit | None:
        if isinstance(message, Refusal):
            raise RefusedError(_explain(message))
        if isinstance(message, Welcome):
            if self.welcome is not None:
                raise ProtocolError("welcome", "it came twice")
            self.welcome = message
            return None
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
        self._outbox.append(write_report(Report(ticks.wrap(seen), ticks.wrap(now_us), command)))
        self._reported_us = now_us


def _explain(refusal: Refusal) -> str:
    if refusal.version == limits.VERSION:
        return refusal.reason
    return (
        f"the server speaks protocol version {refusal.version}, "
        f"this client version {limits.VERSION} ({refusal.reason})"
    )
