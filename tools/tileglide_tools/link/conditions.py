"""What one direction of a network does to the bytes that cross it."""

from dataclasses import dataclass, field
from functools import cached_property
from statistics import median_low
from typing import NamedTuple

from tileglide_tools.errors import UsageError

# A minute outlasts any game's patience, so a longer delay is a mistake in the units.
MAX_DELAY_US = 60_000_000
# The `.delays` format gives each line one default tick.
DEFAULT_SLOT_US = 125_000
# Enough of a user's text to recognise it, and little enough to keep an error on one line.
QUOTED_CHARACTERS = 60

Recording = tuple[int | None, ...]
"""One-way delays in microseconds, one for each slot of time. None marks a slot that was lost."""


class Measurements(NamedTuple):
    """What a file holds."""

    delays_us: Recording
    are_round_trips: bool
    """Whether the file's own numbers are twice these."""


class NetError(UsageError):
    """A NET that cannot be understood or read."""


def quoted(text: str) -> str:
    """A user's text as it may stand in an error: short, and with control characters escaped."""
    return repr(text if len(text) <= QUOTED_CHARACTERS else text[:QUOTED_CHARACTERS] + "...")


@dataclass(frozen=True)
class Conditions:
    """The troubles of one direction. They add up, and the defaults are a perfect wire."""

    latency_us: int = 0
    """Every message takes this long."""
    jitter_us: int = 0
    """Each takes up to this much longer, uniformly."""
    tail_us: int = 0
    """Each takes this much longer on average: most far less, a few far more."""
    stall_us: int = 0
    """Nothing crosses during this last part of each `stall_period_us`."""
    stall_period_us: int = 0
    loss: float = 0.0
    """The chance that a segment has to be sent again."""
    bits_per_second: int = 0
    """The bandwidth, or 0 for no cap."""
    recording: Recording = field(default=(), repr=False)
    """Measured delays, played in a loop."""
    slot_us: int = DEFAULT_SLOT_US
    """How long each entry of the recording lasts."""

    @cached_property
    def typical_delay_us(self) -> int:
        """About what a message takes when nothing goes wrong."""
        measured = [delay for delay in self.recording if delay is not None]
        return self.latency_us + self.jitter_us // 2 + median_low(measured or [0])
