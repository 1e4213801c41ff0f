"""How far behind the server a player's picture is, and how far back its actions are judged.

Each command names the render time that its player was looking at. A client can lie about that, so
the server believes it only within two bounds: a fixed limit, and the round trip that the server has
measured over the last few reports. docs/fairness.md has the figures.
"""

from collections import deque
from statistics import median_high

from tileglide_protocol import ticks
from tileglide_protocol.commands import MOVEMENT, Command
from tileglide_protocol.messages import Report
from tileglide_protocol.steps import SUBTICKS

# On any link, a picture is a tick behind the newest MAP, and a press waits up to a tick to be sent.
_UNAVOIDABLE = 2 * SUBTICKS
# What a link may add to that. At eight ticks a second the two make 1 s, and 0.75 s for a hero as
# victim, whose own player would otherwise be hit long after it had got away.
MAX_LINK_US, MAX_LINK_AGAINST_HEROES_US = 750_000, 500_000
# What a client may add to its usual round trip, to hide the jitter of its link.
_JITTER_US = 125_000
# 2 s of walking, or 16 s at rest.
_REPORTS_KEPT = 16
# A link's lag changes little within this many ticks.
_STEADY_TICKS = 8


class Lag:
    """What one connection's reports have shown. Times are in subticks."""

    def __init__(self, tick_duration_us: int) -> None:
        self.tick_duration_us = tick_duration_us
        self.is_predicted = False
        """Whether the client says that it draws its hero ahead of the server."""
        self._round_trips: deque[int] = deque(maxlen=_REPORTS_KEPT)
        self._claims: deque[int] = deque(maxlen=_REPORTS_KEPT)
        self._plain_claim, self._plain_until = 0, -1  # of the last command with no action or click

    @property
    def usual_ticks(self) -> float:
        """How long after a tick the answer of a player who has just seen that tick is obeyed."""
        round_trip = median_high(self._round_trips or [0])
        claimed = median_high(self._claims or [round_trip + SUBTICKS])
        return min(max(claimed, round_trip), self.most()) / SUBTICKS

    def note_report(self, report: Report, obeyed_on: int) -> None:
        """Measures the time from the newest tick that a client had to the tick that it acts on."""
        self.is_predicted = report.is_predicted
        self._round_trips.append(ticks.difference(obeyed_on, report.seen_tick) * SUBTICKS)

    def note_command(self, command: Command, tick: int) -> int:
        """Returns how far back a command says that its player was looking: 0 if it does not say."""
        if not command.render_time:
            return 0
        claim = max(ticks.difference(tick * SUBTICKS, command.render_time), 0)
        self._claims.append(claim)
        if not (command.click or (command.pressed | command.released) & ~MOVEMENT):
            self._plain_claim, self._plain_until = claim, tick + _STEADY_TICKS
        return claim

    def press_age(self, claim: int, tick: int) -> int:
        """How long before its command a press was made: up to a tick, and half a tick if unknown.

        A command with no press names the last frame, so one with a press looks back this much more.
        """
        if tick > self._plain_until:
            return SUBTICKS // 2
        return min(max(claim - self._plain_claim, 0), SUBTICKS)

    def most(self, link_us: int = MAX_LINK_US) -> int:
        """The furthest back that this player is believed to be looking."""
        # The slowest quarter is left out, so that one report which is held back buys nothing.
        round_trips = sorted(self._round_trips or [0])
        measured = round_trips[(len(round_trips) - 1) * 3 // 4] + self._subticks(_JITTER_US)
        return _UNAVOIDABLE + min(measured, self._subticks(link_us))

    def _subticks(self, duration_us: int) -> int:
        return duration_us * SUBTICKS // self.tick_duration_us
