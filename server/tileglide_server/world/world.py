"""The whole simulation, and the order of turns within a tick. A seed decides all that happens."""

import math
from collections.abc import Iterable, Sequence
from random import Random

from tileglide_protocol.grid import Terrain, Tile
from tileglide_protocol.limits import COMMAND_BACKLOG_US
from tileglide_protocol.records import ClearReason
from tileglide_protocol.steps import SUBTICKS
from tileglide_server.world.calendar import Calendar
from tileglide_server.world.ground import Ground
from tileglide_server.world.kinds import HEROES, KINDS, STAND_IN, Kind
from tileglide_server.world.plan import Spawn, WorldPlan
from tileglide_server.world.player import Player
from tileglide_server.world.region import Region
from tileglide_server.world.roster import Roster
from tileglide_server.world.spawner import keep_spawning

# A few milliseconds. Clicks beyond it wait their turn, so a crowd cannot make a tick late.
_PATH_TILES_PER_TICK = 2000
# How long a newcomer looks for a tile of its own before it shares one.
_MOST_SIDESTEPS = 200
# From this many players on, a newcomer first walks a few long legs.
_CROWD, _LEGS_INTO_THE_CROWD = 32, 3


def backlog_ticks(tick_duration_us: int) -> int:
    """How many commands a player may have waiting."""
    return max(math.ceil(COMMAND_BACKLOG_US / tick_duration_us), 2)


class World:
    """Call `simulate`, let viewers read what happened, then call `finish_tick`."""

    def __init__(
        self,
        plan: WorldPlan,
        figure_names: Sequence[str],
        kinds: Iterable[Kind] = (),
        *,
        seed: int = 0,
        first_tick: int = 0,
    ) -> None:
        self.plan = plan
        self.calendar = Calendar(first_tick)
        self.random = Random(seed)
        roster = Roster(figure_names)
        self.regions = [Region(Ground(each), self.calendar, roster) for each in plan.regions]
        self.players: dict[Player, None] = {}
        self._joined = 0
        self._seeking: dict[Player, None] = {}  # an ordered set: each waits its turn once

        by_name = {kind.name.casefold(): kind for kind in (*KINDS, *kinds)}
        for region in self.regions:
            for spawn in region.ground.plan.spawns:
                self.spawn(region, by_name.get(spawn.kind.casefold(), STAND_IN), spawn)

    def spawn(self, region: Region, kind: Kind, spawn: Spawn) -> None:
        """Adds a creature or an item, which comes back whenever it is gone."""
        keep_spawning(region, kind, spawn, self.random)

    def join(self, name: str) -> Player:
        """Adds a hero at the start, or near it if that is taken."""
        region = self.regions[self.plan.start.region]
        hero = region.create(HEROES[self._joined % len(HEROES)], self._free_tile(region), name)
        hero.glide_end -= SUBTICKS  # so that its first command need not wait
        self._joined += 1
        player = Player(hero, self.regions, self.plan)
        self.players[player] = None
        return player

    def leave(self, player: Player) -> None:
        """Removes a hero."""
        player.hand_over(None)
        del self.players[player]
        player.region.remove(player.hero, ClearReason.GONE)

    def simulate(self, tick_duration_us: int) -> None:
        """Runs one tick."""
        tick, backlog = self.calendar.tick, backlog_ticks(tick_duration_us)
        self.calendar.run_due()
        for player in self.players:
            player.take_turn(tick, backlog)
            if player.goal is not None:
                self._seeking[player] = None
        searched = 0
        while self._seeking and searched < _PATH_TILES_PER_TICK:
            del self._seeking[player := next(iter(self._seeking))]
            searched += player.find_path()

        for region in self.regions:
            self._swing_doors(region)
            for minds in (region.minds, region.flights):
                for mind in list(minds.values()):
                    mind.take_turn(tick)

    def finish_tick(self) -> None:
        """Forgets what happened, and moves on to the next tick."""
        for region in self.regions:
            region.forget_tick()
        self.calendar.tick += 1

    def _swing_doors(self, region: Region) -> None:
        """A door is open while a hero is beside it."""
        ground = region.ground
        if ground.doors_beside:
            tiles = (player.hero.tile for player in self.players if player.region is region)
            doors = frozenset(door for tile in tiles for door in ground.doors_beside.get(tile, ()))
            if doors != ground.open_doors:
                ground.open_doors = doors

    def _free_tile(self, region: Region) -> Tile:
        """Steps away at random, so that the tile can be reached from the start."""
        tile, chance = self.plan.start.tile, self.random.random
        # A crowd that stood in one view would cost the square of its size, so it spreads out.
        spread = 2 * math.isqrt(len(self.players)) if len(self.players) >= _CROWD else 0
        for leg in range(_MOST_SIDESTEPS):
            far = spread and leg < _LEGS_INTO_THE_CROWD
            if not (far or region.at(tile)):
                break
            direction = int(chance() * 8)
            for _ in range(int(chance() * spread) if far else 1):
                there = region.ground.exits(tile)[direction]
                if there is None or there.terrain & Terrain.WARP:
                    break
                tile = there.tile
        return tile
