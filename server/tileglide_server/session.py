"""One connection, as the server's core sees it: its state, and whether it keeps up.

    OPENING -> LOGGING_IN -> PLAYING -> ABSENT -> LEAVING -> ENDED
                              ^   |
                              |   v
                              MOVING

Any state can also go straight to ENDED. Each but ENDED has a deadline.
"""

from collections.abc import Callable
from enum import Enum, auto

from tileglide_protocol import limits, ticks
from tileglide_protocol.bucket import TokenBucket
from tileglide_protocol.closing import CloseCode, Farewell
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.messages import Echo, Login, Report
from tileglide_server.admission import Origin
from tileglide_server.interest.viewer import Viewer
from tileglide_server.jitter_buffer import JitterBuffer
from tileglide_server.world.player import Player

# A client that has not confirmed a MAP this long after it was sent has stopped reading. The kernel
# would hide that for minutes.
MAX_LAG_US = 10_000_000
# How long a hero waits for its player after a cut. It covers noticing the cut and a few retries.
GRACE_US = 20_000_000
_OPENING_US = 5_000_000
# How long a login may wait for its hero. It covers the lease of a process that has died.
_LOGIN_US = 7_000_000

Reach = Callable[[str], str | None]
"""Turns another process's URL into the one at which a client can reach it, if there is one."""


class State(Enum):
    """Where a connection stands."""

    OPENING = auto()  # it has sent no login yet
    LOGGING_IN = auto()  # it waits for the game's check, and then for the store
    PLAYING = auto()
    MOVING = auto()  # its hero has left this process, and it waits to hear where to follow
    ABSENT = auto()  # the connection has ended, and its hero waits to be resumed
    LEAVING = auto()  # its hero is to be removed, once the waiting transactions have run
    ENDED = auto()


_PATIENCE_US = {
    State.OPENING: _OPENING_US,
    State.LOGGING_IN: _LOGIN_US,
    State.PLAYING: MAX_LAG_US,
    State.MOVING: _LOGIN_US,
    State.ABSENT: GRACE_US,
    State.LEAVING: GRACE_US,
    State.ENDED: 0,
}
_BLAMELESS = (
    CloseCode.GOING_AWAY,
    CloseCode.RELOADING,
    CloseCode.NOT_NOW,
    CloseCode.LAGGING,
    CloseCode.REPLACED,
    CloseCode.MOVED,
)


def blames_client(farewell: Farewell) -> bool:
    """Whether the client broke a rule. If so, its hero does not wait for it."""
    return farewell.code not in _BLAMELESS


class Session:
    """Made by `Server.connect`. A shell uses it only as the name of a connection."""

    def __init__(self, token: bytes, origin: Origin, reach: Reach, game_us: int) -> None:
        self.state = State.OPENING
        self.deadline_us = game_us + _PATIENCE_US[self.state]
        """In game time, which stands still while the server does: a pause blames nobody."""
        self.origin = origin
        self.reach = reach
        self.login = Login("")
        self.name = ""
        self.token = token
        """What will resume its hero."""
        self.account: bytes | None = None
        """The digest of the game's account for it, or else of its key."""
        self.keys: set[bytes] = set()
        """The digests of all keys and accounts that it, or its hero, is known to have.

        With the hero's own mark, they are what a ban holds against.
        """
        self.player: Player | None = None
        """While it is PLAYING, ABSENT or LEAVING."""
        self.viewer: Viewer | None = None
        """While it is PLAYING."""
        self.echo: Echo | None = None
        """For this tick's MAP."""
        self.has_reports = False
        """Whether a report or an echo is under way, so that the next tick must look at it."""
        self.messages = TokenBucket(1, 1)  # `MessageRate` sets its rate.
        self.chat = TokenBucket(limits.CHAT_INTERVAL_US, limits.CHAT_BURST)
        self._awaited_tick: int | None = None
        self._confirmed_us = game_us
        self._last_command = 0
        self._reports = JitterBuffer()

    @property
    def is_open(self) -> bool:
        """Whether the client is still connected."""
        return self.state not in (State.ABSENT, State.LEAVING, State.ENDED)

    @property
    def is_waiting(self) -> bool:
        """Whether the client waits to be given a hero, or to be told where its hero is."""
        return self.state in (State.LOGGING_IN, State.MOVING)

    def become(self, state: State, game_us: int) -> None:
        """Enters a state, and sets its deadline."""
        self.state, self.deadline_us = state, game_us + _PATIENCE_US[state]
        if state is not State.PLAYING and self.viewer is not None:
            self.viewer.leave()
            self.viewer, self.has_reports = None, False
        if state not in (State.PLAYING, State.ABSENT, State.LEAVING):
            self.player = None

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
            if report.command is None:
                # One that reports less often, being away, must outlast as long a stall as others.
                gap_us = min(game_us - self._confirmed_us, limits.AWAY_ACK_INTERVAL_US)
                self.deadline_us += max(gap_us - limits.ACK_INTERVAL_US, 0)
            self._confirmed_us = game_us
        self._reports.put(report, now_us)
        self.has_reports = True

    def release_commands(self, backlog_ticks: int, now_us: int) -> None:
        """Hands the player the commands that are meant for this tick, and sets `echo`."""
        assert self.player is not None, "only a session that plays has reports"
        self.echo = self._reports.release(self.player.commands, backlog_ticks, now_us)
        self.has_reports = self.echo is not None or not self._reports.is_empty
