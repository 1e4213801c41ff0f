"""What the stock combat keeps for each hero and creature."""

from collections import Counter
from dataclasses import dataclass, field

from tileglide_server.combat.kinds import Kind, Side
from tileglide_server.rules import Entity, Status, Ticks

_SLOWED_FACTOR, _LEAST_FACTOR = 0.5, 1 / 16


@dataclass(eq=False)
class Fighter:
    """The state of an entity that can be hurt.

    It holds no reference to that entity, so it can be kept in a weak dictionary and end with it.
    """

    kind: Kind
    side: Side
    patrols: bool = False
    attacks: Counter[str] = field(default_factory=Counter)
    """How many of each it has made."""
    is_fallen: bool = False
    falls: int = 0
    _afflictions: Counter[Status] = field(default_factory=Counter)  # how many of each it has had
    _factors: tuple[float, float] | None = None  # while slowed: its speed factor before, and since
    _ran_before: bool | None = None  # while hasted

    def set_status(self, entity: Entity, status: Status, on: bool) -> None:
        """Puts a condition on or takes it off. The entity's own speeds are left as they are."""
        entity.status = entity.status | status if on else entity.status & ~status
        if Status.SLOWED in status:
            self._set_slowed(entity, on)
        if Status.HASTED in status:
            self._set_hasted(entity, on)

    def afflict(self, entity: Entity, status: Status, ticks: int) -> None:
        """Puts a condition on for a time, which starts afresh if it is on already."""
        self.set_status(entity, status, True)
        self._afflictions[status] += 1
        entity.after(Ticks(ticks), self._expire, entity, status, self._afflictions[status])

    def _expire(self, entity: Entity, status: Status, number: int) -> None:
        if number == self._afflictions[status]:
            self.set_status(entity, status, False)

    def _set_slowed(self, entity: Entity, on: bool) -> None:
        if on and self._factors is None:
            usual = entity.speed_factor
            entity.speed_factor = max(usual * _SLOWED_FACTOR, _LEAST_FACTOR)
            self._factors = usual, entity.speed_factor
        elif not on and self._factors is not None:
            (usual, slowed), self._factors = self._factors, None
            if entity.speed_factor == slowed:  # or else the game has set its own since
                entity.speed_factor = usual

    def _set_hasted(self, entity: Entity, on: bool) -> None:
        if on and self._ran_before is None:
            self._ran_before, entity.always_runs = entity.always_runs, True
        elif not on and self._ran_before is not None:
            entity.always_runs = self._ran_before
            self._ran_before = None
