"""Opens another copy of a region when those that there are have filled, and closes it again."""

from collections import Counter

from tileglide_server.world.engine import Engine
from tileglide_server.world.region import Region

# An empty copy is kept between one and two times this long, for whoever has only stepped out.
_TIDY_EVERY_US = 15_000_000


class Copies:
    """The copies of regions within one process."""

    def __init__(self, engine: Engine, capacity: int | None) -> None:
        self.capacity = capacity
        """The most heroes in one copy, if there is a limit."""
        self._engine = engine
        self._were_empty: set[Region] = set()
        self._tidy_at_us = 0

    def with_room(self, index: int) -> Region:
        """The oldest copy of one of the plan's regions that can take another hero. It is awake."""
        engine, region = self._engine, self._engine.copy_of(index)
        if self.capacity is not None:
            crowds = Counter(player.hero.region for player in engine.players)
            copies = (each for each in engine.regions if each.index == index)
            unfilled = (each for each in copies if crowds[each] < self.capacity)
            region = next(unfilled, None) or engine.open_region(index)
        region.asleep = False
        return region

    def tidy(self, game_us: int) -> None:
        """Closes further copies that have stood empty."""
        engine = self._engine
        if game_us >= self._tidy_at_us and len(engine.regions) > len(engine.plan.regions):
            further = engine.regions[len(engine.plan.regions) :]
            empty = set(further) - {player.region for player in engine.players}
            for region in further:
                if region in empty and region in self._were_empty:
                    engine.close_region(region)
            self._were_empty, self._tidy_at_us = empty, game_us + _TIDY_EVERY_US
