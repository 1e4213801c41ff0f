"""The whole simulation, and the order of a tick. A seed decides all that happens."""

import math
from collections import deque
from collections.abc import Callable
from random import Random
from typing import Protocol

from tileglide_protocol.grid import Terrain, Tile
from tileglide_protocol.limits import COMMAND_BACKLOG_US
from tileglide_protocol.look import Look, Tag
from tileglide_protocol.records import ClearReason
from tileglide_protocol.steps import SUBTICKS
from tileglide_server.world.calendar import Calendar
from tileglide_server.world.crossings import crossings
from tileglide_server.world.plan import RegionPlan, WorldPlan
from tileglide_server.world.player import Player, PlayerEvents
from tileglide_server.world.region import Body, Region, Shared

# A few milliseconds. Clicks beyond it wait their turn, so a crowd cannot make a tick late.
_CLICK_TILES_PER_TICK = 2000
# How long a newcomer looks for a tile of its own before it shares one.
_MOST_SIDESTEPS = 200
# From this many heroes in a region on, a newcomer first walks a few long legs.
_CROWD, _LEGS_INTO_THE_CROWD = 32, 3


def backlog_ticks(tick_duration_us: int) -> int:
    """How many commands a player may have waiting."""
    return max(math.ceil(COMMAND_BACKLOG_US / tick_duration_us), 2)


class Events(PlayerEvents, Protocol):
    """All that the engine tells a game, apart from what its triggers ask for."""

    def run_timers(self) -> None:
        """The tick has reached the point at which the game's timers are called."""

    def swung(self, region: Region, door: Tile, is_open: bool) -> None:
        """A door has opened or shut."""

    def forgotten(self, body: Body) -> None:
        """The engine has let go of an entity that is gone, and will not name it again."""


class Engine:
    """Call `simulate`, let viewers read what happened, then call `finish_tick`."""

    def __init__(
        self, plan: WorldPlan, events: Events, *, seed: int = 0, first_tick: int = 0
    ) -> None:
        self.plan = plan
        self.calendar = Calendar(first_tick)
        self.random = Random(seed)
        self.players: dict[Player, None] = {}
        self.inbox: deque[Callable[[], object]] = deque()
        """What has come from outside, to be run as the next tick starts. Any thread may append."""
        self.regions: dict[Region, None] = {}
        """Every open region, oldest first."""
        self.awake: dict[Region, None] = {}
        """The regions that a tick looks at."""
        self._events = events
        self._shared = Shared(self.calendar)
        self._by_hero: dict[Body, Player] = {}
        self._seeking: dict[Player, None] = {}  # an ordered set: each waits its turn once
        self.first_regions = [self.open_region(*each) for each in enumerate(plan.regions)]
        """The first copy of each of the plan's regions."""

    def open_region(self, index: int, plan: RegionPlan) -> Region:
        """Makes an empty copy of a plan. `index` is its place in the world's plan, or else -1."""
        region = Region(index, plan, self._shared)
        self.regions[region] = self.awake[region] = None
        return region

    def set_asleep(self, region: Region, asleep: bool) -> None:
        """Stops a region, so that it costs a tick nothing, or starts it again."""
        if asleep == region.asleep or region.is_closed:
            return
        region.asleep = asleep
        if asleep:
            del self.awake[region]
            region.cues.clear()
            region.ground.forget_footings()
        else:
            self.awake[region] = None

    def close_region(self, region: Region) -> None:
        """Does away with a region that no hero is in. Its entities go, and no hook is called."""
        self.set_asleep(region, True)
        region.is_closed = True
        del self.regions[region]
        for body in list(region.entities.values()):
            body.when_gone = ()
            region.remove(body, ClearReason.GONE)
        region.tile_triggers.clear()
        region.ground.forget_footings()

    def add_player(
        self, name: str, figure: int, region: Region, tile: Tile, *, is_guest: bool = True
    ) -> Player:
        """Puts a new hero on a tile."""
        hero = region.create(Look(figure, name=name, tags=Tag.HERO.value), tile)
        hero.glide_end -= SUBTICKS  # so that its first command need not wait
        player = self._by_hero[hero] = Player(hero, self._events, is_guest=is_guest)
        self.players[player] = None
        return player

    def free_tile(self, region: Region, near: Tile) -> Tile:
        """An empty tile for a newcomer. It is found by random steps, so it can be walked to."""
        tile, chance, crowd = near, self.random.random, len(region.heroes)
        # A crowd that stood in one view would cost the square of its size, so it spreads out.
        spread = 2 * math.isqrt(crowd) if crowd >= _CROWD else 0
        for leg in range(_MOST_SIDESTEPS):
            far = spread and leg < _LEGS_INTO_THE_CROWD
            if not (far or tile in region.occupants):
                break
            direction = int(chance() * 8)
            for _ in range(int(chance() * spread) if far else 1):
                there = region.ground.exits(tile)[direction]
                if there is None or there.terrain & Terrain.WARP:
                    break
                tile = there.tile
        return tile

    def leave(self, player: Player) -> None:
        """Removes a hero."""
        player.disconnect()
        player.contacts.let_go()
        del self.players[player], self._by_hero[player.hero]
        self._seeking.pop(player, None)
        player.region.remove(player.hero, ClearReason.GONE)

    def simulate(self, tick_duration_us: int) -> None:
        """Runs one tick: the inbox, heroes, doors, timers, walkers, projectiles, then touches."""
        tick, backlog = self.calendar.tick, backlog_ticks(tick_duration_us)
        for _ in range(len(self.inbox)):
            self.inbox.popleft()()
        for player in self.players:
            player.take_turn(tick, tick_duration_us, backlog)
            if player.walk.goal is not None:
                self._seeking[player] = None
        searched = 0
        while self._seeking and searched < _CLICK_TILES_PER_TICK:
            del self._seeking[player := next(iter(self._seeking))]
            searched += player.find_path(tick)

        for region in list(self.awake):
            self._swing_doors(region)
        self._events.run_timers()
        self._shared.paths.start_tick(tick)
        for region in list(self.awake):
            self._move_entities(region, tick)
        for region in self.awake:
            if region.has_usable_entities or region.tile_triggers:
                for hero in region.heroes:
                    self._by_hero[hero].update_prompt()

    def finish_tick(self) -> None:
        """Forgets what happened, once viewers have been told, and moves on to the next tick."""
        shared = self._shared
        for body in shared.with_steps:
            body.steps_this_tick = 0
        shared.with_steps.clear()
        with_news, shared.with_news = shared.with_news, []
        for body in with_news:
            body.news = None
            if body.is_gone and body.region.entities.get(body.entity_id) is body:
                shared.ids.release(body.region.entities.pop(body.entity_id))
                self._events.forgotten(body)
        for region in self.awake:
            region.cues.clear()
        self.calendar.tick += 1

    def _move_entities(self, region: Region, tick: int) -> None:
        for movers in (region.movers, region.flights):
            for body, mover in list(movers.items()):
                if movers.get(body) is mover:  # a hook may have removed or redirected it
                    mover.take_turn(tick)
        if region.gliding_triggers:
            for hero, body in list(crossings(region, tick)):
                self._by_hero[hero].touch(body)

    def _swing_doors(self, region: Region) -> None:
        """A door is open while somebody who uses doors is beside it."""
        ground = region.ground
        if ground.plan.doors:
            tiles = (tile for body in region.door_users for tile in body.tiles())
            doors = frozenset(door for tile in tiles for door in ground.doors_that_open_for(tile))
            if moved := doors ^ ground.open_doors:
                ground.set_open_doors(doors)
                for door in sorted(moved):
                    self._events.swung(region, door, door in doors)
