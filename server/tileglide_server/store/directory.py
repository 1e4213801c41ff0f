"""Who runs what, as last read from the store, and which process takes a hero."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Process:
    """One `tileglide serve`."""

    epoch: int
    url: str
    room: int
    is_responsive: bool = True
    """Whether it has renewed its lease lately. If not, nobody is sent to it."""
    heroes: Counter[str] = field(default_factory=Counter)
    """How many are in each region, counting those on their way."""

    @property
    def load(self) -> int:
        return self.heroes.total()

    @property
    def has_room(self) -> bool:
        """Whether another hero can be sent to it."""
        return self.is_responsive and self.load < self.room


@dataclass
class Directory:
    """The processes of a world, seen from the one with the epoch `here`."""

    here: int
    processes: dict[int, Process]
    homes: dict[str, int] = field(default_factory=dict)
    players: list[tuple[str, bool]] = field(default_factory=list)
    """The name of everybody who is elsewhere, and whether that is a guest."""

    def choose(self, region: str, capacity: int) -> Process | None:
        """Where a hero should enter a region, or None if no process has room.

        Players are kept together: the region's home comes first, then the fullest copy with a
        place left. Only then is a copy opened, on the least loaded process.
        """
        able = self._able()
        for each in able:
            if each.epoch == self.homes.get(region) and each.heroes[region] < capacity:
                return each
        if unfilled := [each for each in able if each.heroes[region] % capacity]:
            return max(unfilled, key=lambda each: (each.heroes[region] % capacity, -each.epoch))
        return min(
            able, key=lambda each: (each.load, each.epoch != self.here, each.epoch), default=None
        )

    def surplus_homes(self, capacity: int) -> list[str]:
        """The empty regions that this process should give up, because another is far less busy.

        Otherwise a process that has been restarted would stay idle until some region filled.
        """
        here = self.processes[self.here]
        lead = here.load - min((each.load for each in self._able()), default=here.load)
        if lead < max(capacity // 4, 2):
            return []
        own = (region for region, owner in self.homes.items() if owner == self.here)
        return [region for region in own if not here.heroes[region]]

    @property
    def other_urls(self) -> list[str]:
        """Where a client could turn if this process were lost."""
        others = [each for each in self.processes.values() if each.epoch != self.here]
        return [each.url for each in others if each.is_responsive and each.room]

    def _able(self) -> list[Process]:
        return [each for each in self.processes.values() if each.has_room]
