"""What lies on the ground to be walked over: potions, and arrows that missed."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

from tileglide_server.combat.sounds import SOUNDS
from tileglide_server.rules import Entity, Hero, Location, Ticks, World

POTION, SPENT_ARROW = "potion", "spent_arrow"
# It bounds the entities that a crowd holding its keys down can leave about.
MAX_LITTER = 256
# Half a minute: time enough to fetch an arrow after a fight.
_LITTER_TICKS = 240


class Items:
    """Puts items down, and calls `give(name, hero)` for whoever walks over one."""

    NAMES = (POTION, SPENT_ARROW)

    def __init__(self, world: World, give: Callable[[str, Hero], object]) -> None:
        self._world, self._give = world, give
        # Oldest first. It is weak, so that an instance which closes leaves none here.
        self._litter: WeakKeyDictionary[Entity, None] = WeakKeyDictionary()

    def drop(self, name: str, where: Location) -> Entity:
        """Puts down one of `NAMES`."""
        return self._world.spawn(name, where, flat=True).on_touch(self._pick_up)

    def leave_arrow(self, shot: Entity) -> None:
        """Puts an arrow where a shot ended, if a hero could stand there. One who does takes it."""
        if shot.location.blocked:
            return
        if len(self._litter) >= MAX_LITTER:
            self._litter.pop(oldest := next(iter(self._litter)))
            oldest.remove()
        arrow = self.drop(SPENT_ARROW, shot.location)
        arrow.on_remove(lambda gone: self._litter.pop(gone, None))
        arrow.after(Ticks(_LITTER_TICKS), arrow.remove)
        self._litter[arrow] = None
        heroes = (each for each in shot.location.entities if isinstance(each, Hero))
        if finder := next((hero for hero in heroes if not hero.frozen), None):
            self._pick_up(arrow, finder)

    def _pick_up(self, item: Entity, hero: Hero) -> None:
        item.remove()
        item.play(SOUNDS["pick_up"])
        self._give(item.kind, hero)
