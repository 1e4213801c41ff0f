"""The current tick, which the engine and all its regions share."""

from dataclasses import dataclass


@dataclass(slots=True, eq=False)
class Calendar:
    """Only the engine advances it. Unlike a tick on the wire, this one never wraps."""

    tick: int
    """The tick that is being simulated or, between two ticks, the next."""
