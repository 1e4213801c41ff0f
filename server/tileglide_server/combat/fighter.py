"""What the stock combat keeps for each hero and creature."""

from collections import Counter
from dataclasses import dataclass, field

from tileglide_server.combat.kinds import Kind, Side
from tileglide_server.rules import Entity, Hero, Status, Ticks, Timer

_SLOWEST = 1 / 16
_RUN_SPEED = 1


@dataclass(eq=False)
class Fighter:
    """An entity that can be hurt, and the conditions that it is under."""

    entity: Entity
    kind: Kind
    side: Side
    speed: float
    patrols: bool = False
    attacks: Counter[str] = field(default_factory=Counter)
    """How many of each it has made."""
    rising: Timer | None = None
    """What will get a fallen hero up."""
    _expiries: dict[Status, Timer] = field(default_factory=dict)

    @property
    def is_standing(self) -> bool:
        """Whether it has neither fallen nor left."""
        return not self.entity.gone and self.entity.health > 0

    def set_status(self, status: Status, on: bool) -> None:
        """Puts a condition on or takes it off, with what that does to its speed."""
        entity = self.entity
        entity.status = entity.status | status if on else entity.status & ~status
        if status not in Status.SLOWED | Status.HASTED:
            return
        scale = 0.5 if Status.SLOWED in entity.status else 1
        usual = max(self.speed, _RUN_SPEED) if Status.HASTED in entity.status else self.speed
        entity.speed = max(usual * scale, _SLOWEST)
        if isinstance(entity, Hero):
            entity.run_speed = _RUN_SPEED * scale

    def afflict(self, status: Status, ticks: int) -> None:
        """Puts a condition on for a time, which starts afresh if it is on already."""
        if earlier := self._expiries.get(status):
            earlier.cancel()
        self.set_status(status, True)
        self._expiries[status] = self.entity.after(Ticks(ticks), self.set_status, status, False)
