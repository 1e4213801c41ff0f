"""The whole simulation, and the order of a tick. A seed decides all that happens."""

import math
from collections import deque
from collections.abc import Callable
from random import Random

from tileglide_protocol.grid import Terrain, Tile
from tileglide_protocol.limits import COMMAND_BACKLOG_US
from tileglide_protocol.records import ClearReason
from tileglide_protocol.steps import SUBTICKS, walkable
from tileglide_server.world.calendar import Calendar
from tileglide_server.world.chat import Chat
from tileglide_server.world.events import Events
from tileglide_server.world.ground import Ground
from tileglide_server.world.plan import Spot, WorldPlan
from tileglide_server.world.player import Player
from tileglide_server.world.region import IdPool, Region

# A few milliseconds. Clicks beyond it wait their turn, so a crowd cannot make a tick late.
_PATH_TILES_PER_TICK = 2000
# How long a newcomer looks for a tile of its own before it shares one.
_MOST_SIDESTEPS = 200
# From this many players on, a newcomer first walks a few long legs.
_CROWD, _LEGS_INTO_THE_CROWD = 32, 3


def backlog_ticks(tick_duration_us: int) -> int:
    """How many commands a player may have waiting."""
    return max(math.ceil(COMMAND_BACKLOG_US / tick_duration_us), 2)


class Engine:
    """Call `simulate`, let viewers read what happened, then call `finish_tick`."""

    def __init__(
        self, plan: WorldPlan, events: Events, *, seed: int = 0, first_tick: int = 0
    ) -> None:
        self.plan = plan
        self.calendar = Calendar(first_tick)
        self.random = Random(seed)
        self.players: dict[Player, None] = {}
        self.chat = Chat(self.players)
        self.route: Callable[[Player, Spot], Region | None] = lambda _, to: self.copy_of(to.region)
        """Chooses the copy of a region that a hero enters. None means that it goes elsewhere."""
        self.inbox: deque[Callable[[], object]] = deque()
        """What has come from outside, to be run as the next tick starts. Any thread may append."""
        self._events = events
        self._ids = IdPool()
        self._seeking: dict[Player, None] = {}  # an ordered set: each waits its turn once
        self.regions = [self._new_region(index) for index in range(len(plan.regions))]
        """One copy of each of the plan's, in its order, and then any further copies."""

    def copy_of(self, index: int) -> Region:
        """The first copy of one of the plan's regions."""
        return self.regions[index]

    def open_region(self, index: int) -> Region:
        """Makes one more copy of one of the plan's regions."""
        self.regions.append(region := self._new_region(index))
        self._events.opened(region)
        return region

    def close_region(self, region: Region) -> None:
        """Does away with a further copy, which no hero is in."""
        self.regions.remove(region)
        region.asleep = True
        for body in list(region.entities.values()):
            body.when_gone = ()
            region.remove(body, ClearReason.GONE)
        region.forget_tick()

    def join(
        self,
        name: str,
        figure: int,
        *,
        at: Spot | None = None,
        region: Region | None = None,
        is_guest: bool = True,
    ) -> Player:
        """Adds a hero. Unless it can stand `at` a spot, it goes to the start or near it."""
        if at is None or not self.can_stand(at):
            region = self._copy_for(self.plan.start, region)
            tile = self._free_tile(region)
        else:
            region, tile = self._copy_for(at, region), at.tile
        hero = region.create(figure, tile)
        hero.name = name
        hero.glide_end -= SUBTICKS  # so that its first command need not wait
        player = Player(hero, self._events, lambda *way: self.route(*way), is_guest=is_guest)
        self.players[player] = None
        return player

    def can_stand(self, spot: Spot) -> bool:
        """Whether the world has such a tile, and it is open ground."""
        if not 0 <= spot.region < len(self.plan.regions):
            return False
        cell = self.copy_of(spot.region).ground.cell_at(spot.tile)
        return cell is not None and walkable(cell)

    def leave(self, player: Player) -> None:
        """Removes a hero."""
        player.hand_over(None)
        player.contacts.let_go()
        del self.players[player]
        self._seeking.pop(player, None)
        player.region.remove(player.hero, ClearReason.GONE)

    def simulate(self, tick_duration_us: int) -> None:
        """Runs one tick: the inbox, heroes, doors, timers, other walkers, then projectiles."""
        tick, backlog = self.calendar.tick, backlog_ticks(tick_duration_us)
        for _ in range(len(self.inbox)):
            self.inbox.popleft()()
        for player in self.players:
            player.take_turn(tick, backlog)
            if player.walk.goal is not None:
                self._seeking[player] = None
        searched = 0
        while self._seeking and searched < _PATH_TILES_PER_TICK:
            del self._seeking[player := next(iter(self._seeking))]
            searched += player.find_path(tick)

        awake = [region for region in self.regions if not region.asleep]
        for region in awake:
            self._swing_doors(region)
        self.calendar.run_due()
        for region in awake:
            for movers in (region.movers, region.flights):
                for body, mover in list(movers.items()):
                    if movers.get(body) is mover:  # a hook may have removed or redirected it
                        mover.take_turn(tick)

    def finish_tick(self) -> None:
        """Forgets what happened, and moves on to the next tick."""
        for region in self.regions:
            region.forget_tick()
        self.calendar.tick += 1

    def _new_region(self, index: int) -> Region:
        return Region(index, Ground(self.plan.regions[index]), self.calendar, self._ids)

    def _copy_for(self, spot: Spot, wanted: Region | None) -> Region:
        return wanted if wanted and wanted.index == spot.region else self.copy_of(spot.region)

    def _swing_doors(self, region: Region) -> None:
        """A door is open while a hero is beside it."""
        ground = region.ground
        if ground.doors_beside:
            tiles = (player.hero.tile for player in self.players if player.region is region)
            doors = frozenset(door for tile in tiles for door in ground.doors_that_open_for(tile))
            if moved := doors ^ ground.open_doors:
                ground.open_doors = doors
                for door in sorted(moved):
                    self._events.swung(region, door, door in doors)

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
