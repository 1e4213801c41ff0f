"""What a proxy has seen so far."""

from dataclasses import dataclass, field


@dataclass
class Traffic:
    """One direction, summed over all connections."""

    delivered_bytes: int = 0
    held_bytes: int = 0
    """Read from one side, and not yet handed to the other."""
    chunks: int = 0
    """Deliveries. A chunk is what one read returned: for a game, one message."""
    retransmits: int = 0
    total_delay_us: int = 0
    """The real time from read to delivery, summed over the chunks."""
    max_delay_us: int = 0

    @property
    def mean_delay_us(self) -> int:
        return self.total_delay_us // max(self.chunks, 1)


@dataclass
class Counts:
    """Connections, and their traffic. The proxy keeps these up to date in place."""

    open: int = 0
    accepted: int = 0
    failed: int = 0
    """Connections that never reached the target."""
    cut: int = 0
    down: Traffic = field(default_factory=Traffic)
    up: Traffic = field(default_factory=Traffic)
