"""What the stock combat keeps for each hero and creature."""

from collections import Counter
from dataclasses import dataclass, field

from tileglide_server.combat.kinds import Kind, Side
from tileglide_server.rules import Entity, Hero, Status, Ticks, Timer

_SLOWEST = 1 / 16
_RUN_SPEED = 1
_PACES = Status.SLOWED | Status.HASTED


@dataclass(eq=False)
class Fighter:
    """An entity that can be hurt, and the conditions that it is under."""

    entity: Entity
    kind: Kind
    side: Side
    patrols: bool = False
    attacks: Counter[str] = field(default_factory=Counter)
    """How many of each it has made."""
    rising: Timer | None = None
    """What will get a fallen hero up."""
    is_fallen: bool = False
    _usual: tuple[float, float] = (0, 0)  # its speeds before any condition changed them
    _expiries: dict[Status, Timer] = field(default_factory=dict)

    @property
    def is_standing(self) -> bool:
        """Whether it has neither fallen nor left."""
        return not (self.is_fallen or self.entity.gone)

    def set_status(self, status: Status, on: bool) -> None:
        """Puts a condition on or takes it off, with what that does to its speed."""
        entity = self.entity
        if status in _PACES and not entity.status & _PACES:
            self._usual = entity.speed, entity.run_speed if isinstance(entity, Hero) else _RUN_SPEED
        entity.status = entity.status | status if on else entity.status & ~status
        if status not in _PACES:
            return
        (walk, run), scale = self._usual, 0.5 if Status.SLOWED in entity.status else 1
        walk = max(walk, run) if Status.HASTED in entity.status else walk
        entity.speed = max(walk * scale, _SLOWEST)
        if isinstance(entity, Hero):
            entity.run_speed = max(run * scale, _SLOWEST)

    def afflict(self, status: Status, ticks: int) -> None:
        """Puts a condition on for a time, which starts afresh if it is on already."""
        if earlier := self._expiries.get(status):
            earlier.cancel()
        self.set_status(status, True)
        self._expiries[status] = self.entity.after(Ticks(ticks), self.set_status, status, False)
