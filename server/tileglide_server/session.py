"""One connection, as the server's core sees it: what it may send, and whether it keeps up."""

from typing import NamedTuple

from tileglide_protocol import limits, ticks
from tileglide_protocol.closing import CloseCode
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.extensions import Login
from tileglide_protocol.messages import Echo, Report
from tileglide_server.interest.viewer import Viewer
from tileglide_server.jitter_buffer import JitterBuffer
from tileglide_server.rate import Allowance, RateLimit
from tileglide_server.world.player import Player

HELLO_TIMEOUT_US = 5_000_000
# How long a login may wait for its hero. It covers the lease of a process that has died.
LOGIN_TIMEOUT_US = 7_000_000
# A client that has not confirmed a MAP this long after it was sent has stopped reading. The kernel
# would hide that for minutes.
MAX_LAG_US = 10_000_000
# A player may say a line a second, after a burst of this many.
_CHAT_LINE_US, _CHAT_BURST = 1_000_000, 5


class Farewell(NamedTuple):
    """The end of a connection, and the reason that the client is given."""

    code: CloseCode
    reason: str

    @property
    def blames_client(self) -> bool:
        """Whether the client broke a rule. If so, its hero does not wait for it."""
        return self.code not in (
            CloseCode.GOING_AWAY,
            CloseCode.LAGGING,
            CloseCode.REPLACED,
            CloseCode.MOVED,
        )


class Session:
    """Made by `Server.connect`. A shell uses it only as the name of a connection."""

    def __init__(self, game_us: int, now_us: int) -> None:
        self.name = ""
        self.token = b""
        self.login = Login("")
        """What it said first, once it has a `name`. A hello is a login with no key."""
        self.can_follow = False
        """Whether its client can be sent to another process."""
        self.player: Player | None = None
        self.viewer: Viewer | None = None
        self.deadline_us = game_us + HELLO_TIMEOUT_US
        """In game time, which stands still while the server does: a pause blames nobody."""
        self.echo: Echo | None = None
        """For this tick's MAP."""
        self._awaited_tick: int | None = None
        self._confirmed_us = game_us
        self._last_command = 0
        self._reports = JitterBuffer()
        self._messages = RateLimit(now_us)
        self._chat_booked_us = game_us

    def floods(self, now_us: int, allowance: Allowance) -> bool:
        """Counts a message. Returns whether it is one too many."""
        return self._messages.exceeded(now_us, allowance.per_second, allowance.since_us)

    def may_chat(self, game_us: int) -> bool:
        """Counts a line of chat, unless it comes too soon."""
        booked_us = max(self._chat_booked_us, game_us) + _CHAT_LINE_US
        if is_in_time := booked_us - game_us <= _CHAT_BURST * _CHAT_LINE_US:
            self._chat_booked_us = booked_us
        return is_in_time

    def accept(self, report: Report, next_tick: int, game_us: int, now_us: int) -> None:
        """Takes in a report's proof of progress. Raises ProtocolError if it cannot be true."""
        behind = ticks.difference(next_tick, report.seen_tick)
        if behind < 1:
            raise ProtocolError("report.seen_tick", "that tick has not been sent")
        if report.command is not None:
            if report.command.number <= self._last_command:
                raise ProtocolError("report.command.number", "it does not increase")
            self._last_command = report.command.number
        if self._awaited_tick is None or next_tick - behind >= self._awaited_tick:
            self._awaited_tick, self.deadline_us = next_tick, game_us + MAX_LAG_US
            if self.can_follow and report.command is None:
                # One that reports less often, being away, must outlast as long a stall as others.
                gap_us = min(game_us - self._confirmed_us, limits.AWAY_ACK_INTERVAL_US)
                self.deadline_us += max(gap_us - limits.ACK_INTERVAL_US, 0)
            self._confirmed_us = game_us
        self._reports.put(report, now_us)

    def release_commands(self, backlog_ticks: int, now_us: int) -> bool:
        """Hands the player the commands that are meant for this tick, and sets `echo`.

        Returns whether the next tick must call it too, even if no more reports come.
        """
        if self.player is None:
            return False
        self.echo = self._reports.release(self.player.commands, backlog_ticks, now_us)
        return self.echo is not None or not self._reports.is_empty
