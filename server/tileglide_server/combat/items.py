"""What lies on the ground to be walked over: potions, and arrows that missed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tileglide_server.combat.sounds import SOUNDS
from tileglide_server.rules import Entity, Hero, Location, Status, Ticks

if TYPE_CHECKING:
    from tileglide_server.combat.combat import Combat

POTION, SPENT_ARROW = "potion", "spent_arrow"
# It bounds the entities that a crowd holding its keys down can leave about.
MAX_LITTER = 256
# Half a minute: time enough to fetch an arrow after a fight.
_LITTER_TICKS = 240
_HASTE_TICKS = 64
_POTION_HEALTH = 50


class Items:
    """Puts them down, and gives them to whoever walks over them."""

    NAMES = (POTION, SPENT_ARROW)

    def __init__(self, combat: Combat) -> None:
        self._combat = combat
        self._litter: dict[Entity, None] = {}  # oldest first

    def drop(self, name: str, where: Location) -> Entity:
        """One of `NAMES`."""
        return self._combat.world.spawn(name, where, flat=True).on_touch(self._pick_up)

    def leave_arrow(self, shot: Entity) -> None:
        """Where a shot ended, if a hero could stand there."""
        if shot.location.blocked:
            return
        if len(self._litter) >= MAX_LITTER:
            next(iter(self._litter)).remove()
        arrow = self.drop(SPENT_ARROW, shot.location).on_remove(self._litter.pop)
        arrow.after(Ticks(_LITTER_TICKS), arrow.remove)
        self._litter[arrow] = None

    def _pick_up(self, item: Entity, hero: Hero) -> None:
        item.remove()
        item.play(SOUNDS["pick_up"])
        if item.kind == POTION:
            self._combat.heal(hero, _POTION_HEALTH)
            self._combat.afflict(hero, Status.HASTED, _HASTE_TICKS)
        else:
            self._combat.give_arrows(hero, 1)
