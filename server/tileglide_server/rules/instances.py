"""The running copies of regions, and the one decision of which copy a hero goes to.

Each region of the world has a *first* copy, which never closes. A full region opens *further*
copies, which anybody may be sent to. `world.open` makes a *private* copy, which a hero enters only
when the game names it. An empty copy that is not a first one sleeps, and closes after a while.
"""

from collections.abc import Callable, Container
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from weakref import WeakSet

from tileglide_protocol.grid import Direction, Tile
from tileglide_protocol.steps import walkable
from tileglide_server.rules.boards import Board, Boards
from tileglide_server.rules.status import thaw
from tileglide_server.rules.timers import Timer
from tileglide_server.saved import GoneError
from tileglide_server.world import Body, Player, Region
from tileglide_server.world.plan import RegionPlan, Spot

# It stops a loop that opens without end, long before memory runs out.
MAX_INSTANCES = 20_000
# An empty further copy is kept this long, for whoever has only stepped out.
_FURTHER_COPY_SECONDS = 20
# A code spells no word, and has no two characters that look alike. There are 190 million.
_CODE_LETTERS, _CODE_LENGTH = "BCDFGHJKLMNPQRSTVWXZ3479", 6
_CLOSED = "this instance has closed: check `closed` before you act on it"


@dataclass(slots=True, eq=False)
class Copy:
    """The engine's side of an `Instance`."""

    region: Region
    board: Board
    start: Tile
    is_private: bool = False
    linger_ticks: int | None = None
    """How long it stays open while it is empty. None is for ever."""
    code: str = ""
    data: dict[str, Any] = field(default_factory=dict)
    on_close: list[Callable[[], object]] = field(default_factory=list)
    closing: Timer | None = None
    is_closing: bool = False


class _WayBack(NamedTuple):
    """Where a hero left the shared world for a private copy."""

    region: Region
    door: Tile
    doorstep: Tile
    """The hero comes back here. It is beside the door, if the door has a trigger."""


class Hooks(NamedTuple):
    """What the game is told."""

    opened: Callable[[Region], object]
    arrived: Callable[[Player], object]
    closed: Callable[[Region], object]


class Instances:
    """Every hero enters the world, changes its region and leaves through here."""

    def __init__(self, boards: Boards, hooks: Hooks, random_bytes: Callable[[int], bytes]) -> None:
        self.capacity: int | None = None
        """The most heroes in a copy that is not private, if there is a limit."""
        self.by_code: dict[str, Copy] = {}
        self.being_opened: Region | None = None
        """The copy whose Tiled objects the game is being given just now."""
        self._boards, self._stage, self._engine = boards, boards.stage, boards.stage.engine
        self._hooks, self._random_bytes = hooks, random_bytes
        self._copies: dict[Region, Copy] = {}
        self._private: WeakSet[Region] = WeakSet()  # those that have closed too
        self._public = [[self._add(region, None)] for region in self._engine.first_regions]
        self._players: dict[Body, Player] = {}
        self._way_back: dict[Player, _WayBack] = {}
        self._homes_elsewhere: set[int] = set()
        self._quitting: Player | None = None
        self._last_place: tuple[Player, Spot] | None = None

    def copy_of(self, region: Region) -> Copy:
        """The record of an open region. Raises `GoneError` if the region has closed."""
        if (copy := self._copies.get(region)) is None:
            raise GoneError(_CLOSED)
        return copy

    def record_of(self, region: Region) -> Copy:
        """Like `copy_of`, but a region that has closed gets a blank record."""
        if copy := self._copies.get(region):
            return copy
        copy = self._new_copy(region, None)
        copy.is_private, copy.is_closing = region in self._private, True
        return copy

    def is_first(self, region: Region) -> bool:
        """Whether a region is one of the world's own, which never close."""
        return region.index >= 0 and self._engine.first_regions[region.index] is region

    @property
    def in_private(self) -> Container[Player]:
        """The heroes who are in private copies."""
        return self._way_back

    # Where heroes go

    def choose(
        self, to: Spot, player: Player | None, named: Region | None = None, *, stay: bool = False
    ) -> Region | None:
        """The copy that a hero enters, or None if another process takes it. The first fit wins.

        `named` is the copy that the game asked for, if it did. A newcomer has no `player` yet.
        """
        own = self._copies[player.region] if player else None
        if named and (named in self._private or (own and named is own.region)):
            if (copy := self.copy_of(named)).is_closing and copy is not own:
                raise GoneError(_CLOSED)
            return named
        if named and named in self._copies and self._has_room(self._copies[named]):
            return named
        if own and own.region.index == to.region and not own.is_private:
            return own.region
        may_go = player and not stay and player is not self._quitting
        if player and may_go and self._stage.outside.takes(player, to):
            return None
        roomy = next(filter(self._has_room, self._public[to.region]), None)
        return (roomy or self._open_further(to.region)).region

    def send(
        self, player: Player, to: Spot, named: Region | None = None, *, stay: bool = False
    ) -> None:
        """Teleports a hero. Unless it must `stay`, another process may take it instead."""
        here, was_at, facing = player.region, player.hero.tile, player.hero.facing
        if (region := self.choose(to, player, named, stay=stay)) is None:
            player.is_leaving = player.is_leaving or not player.contacts.would_bounce
            return
        if not player.arrive(region, to.tile, force=stay) or region is here:
            return
        if region not in self._private:
            self._way_back.pop(player, None)
        elif player not in self._way_back:
            self._way_back[player] = _WayBack(here, was_at, _doorstep(here, was_at, facing))
        self._wake_or_sleep(here)
        self._wake_or_sleep(region)
        self._hooks.arrived(player)

    def go_back(self, player: Player) -> None:
        """Takes a hero out of a private copy, unless it has only just landed on the exit."""
        if way_back := self._way_back.get(player):
            is_on_exit = any(each.enter for each in player.contacts.standing_on)
            if not is_on_exit or player.contacts.allows_teleport(way_back.region, way_back.door):
                self._send_back(player)

    def admit(self, name: str, figure: int, at: Spot | None, *, is_guest: bool) -> Player:
        """Adds a hero. Unless it can stand `at` a spot, it goes to the start or near it."""
        engine = self._engine
        to = at if at and self._can_stand(at) else engine.plan.start
        region = self.choose(to, None)
        assert region is not None, "only a hero who is here already is handed over"
        tile = to.tile if to is at else engine.free_tile(region, to.tile)
        player = engine.add_player(name, figure, region, tile, is_guest=is_guest)
        self._players[player.hero] = player
        self._wake_or_sleep(region)
        return player

    def release(self, player: Player, last_hooks: Callable[[], object]) -> None:
        """Removes a hero, after its last hooks. They may move it, but only within this process."""
        self._quitting = player
        try:
            last_hooks()
            self._engine.leave(player)
        finally:
            self._quitting = None
        self._last_place = player, self.place_of(player)
        del self._players[player.hero]
        self._way_back.pop(player, None)
        self._wake_or_sleep(player.region)

    def place_of(self, player: Player) -> Spot:
        """The place to save. For a hero in a private copy, that is where it will go back to.

        It may still be asked of the hero who left last.
        """
        if self._last_place and self._last_place[0] is player:
            return self._last_place[1]
        if way_back := self._way_back.get(player):
            return Spot(way_back.region.index, way_back.doorstep)
        return Spot(player.region.index, player.hero.tile)

    def players_in(self, region: Region) -> list[Player]:
        """A region's players, in the order that they came."""
        return [self._players[hero] for hero in region.heroes]

    def set_home(self, index: int, is_here: bool) -> None:
        """Notes whether this process runs a region even while no hero is in it."""
        if is_here:
            self._homes_elsewhere.discard(index)
        else:
            self._homes_elsewhere.add(index)
        self._wake_or_sleep(self._engine.first_regions[index])

    # Opening and closing

    def open(
        self,
        index: int,
        plan: RegionPlan,
        start: Tile | None,
        linger_ticks: int | None,
        data: dict[str, Any],
    ) -> Copy:
        """Opens a private copy."""
        if len(self._copies) >= MAX_INSTANCES:
            raise RuntimeError(f"{MAX_INSTANCES} instances are open already: close some")
        copy = self._add(self._engine.open_region(index, plan), start)
        copy.is_private, copy.linger_ticks, copy.data = True, linger_ticks, data
        self._private.add(copy.region)
        self._place_objects(copy)
        return copy

    def close(self, copy: Copy) -> None:
        """Sends a copy's heroes back, and ends all that it owns."""
        if copy.is_closing:
            return
        copy.is_closing, region = True, copy.region
        if self.by_code.pop(copy.code, None):
            self._stage.outside.code_closed(copy.code)
        for hook in copy.on_close:
            hook()
        for player in self.players_in(region):
            player.contacts.let_go()
        while region.heroes:
            self._send_back(self._players[next(iter(region.heroes))])
        del self._copies[region]
        if not copy.is_private:
            self._public[region.index].remove(copy)
        self._stage.timers.end(region)
        self._engine.close_region(region)
        self._hooks.closed(region)
        copy.on_close.clear()
        copy.board.panels.clear()

    def code_of(self, copy: Copy) -> str:
        """A copy has no code until the game asks for it, so that no stranger can guess one.

        A closed copy's code leads nowhere, but a panel can still show it.
        """
        while not copy.code:
            number = int.from_bytes(self._random_bytes(8))
            base = len(_CODE_LETTERS)
            code = "".join(_CODE_LETTERS[number // base**at % base] for at in range(_CODE_LENGTH))
            copy.code = "" if code in self.by_code else code
            if copy.code and not copy.is_closing:
                self.by_code[code] = copy
                self._stage.outside.code_opened(code)
        return copy.code

    def _send_back(self, player: Player) -> None:
        # The timer that was to let it play again may end with the copy.
        player.is_watching = False
        thaw(player)
        region, _, tile = self._way_back[player]
        if region.ground.is_open(tile):
            self.send(player, Spot(region.index, tile), region, stay=True)
        else:  # the game has built on the tile meanwhile, and the hero could be walled in
            self.send(player, self._engine.plan.start, stay=True)

    def _add(self, region: Region, start: Tile | None) -> Copy:
        copy = self._copies[region] = self._new_copy(region, start)
        return copy

    def _new_copy(self, region: Region, start: Tile | None) -> Copy:
        world_start, first_map = self._engine.plan.start, region.ground.plan.maps[0]
        if start is None and region.index == world_start.region:
            start = world_start.tile
        start = start or first_map.start or Tile(first_map.bounds.x, first_map.bounds.y)
        board = Board(self._boards, lambda: region.heroes, is_shared=True)
        return Copy(region, board, start)

    def _place_objects(self, copy: Copy) -> None:
        outer, self.being_opened = self.being_opened, copy.region
        try:
            self._hooks.opened(copy.region)
        finally:
            self.being_opened = outer
        self._wake_or_sleep(copy.region)

    def _has_room(self, copy: Copy) -> bool:
        is_full = self.capacity is not None and len(copy.region.heroes) >= self.capacity
        return not (is_full or copy.is_closing)

    def _open_further(self, index: int) -> Copy:
        copy = self._add(self._engine.open_region(index, self._engine.plan.regions[index]), None)
        copy.linger_ticks = self._stage.ticks("the time", _FURTHER_COPY_SECONDS)
        self._public[index].append(copy)
        self._place_objects(copy)
        return copy

    def _can_stand(self, spot: Spot) -> bool:
        if not 0 <= spot.region < len(self._public):
            return False
        cell = self._engine.first_regions[spot.region].ground.cell_at(spot.tile)
        return cell is not None and walkable(cell)

    def _wake_or_sleep(self, region: Region) -> None:
        """Wakes a copy that has heroes. An empty one sleeps, and begins its wait to be closed."""
        if (copy := self._copies.get(region)) is None or copy.is_closing:
            return
        runs_empty = self.is_first(region) and region.index not in self._homes_elsewhere
        is_asleep = not (region.heroes or runs_empty)
        if is_asleep != region.asleep:
            self._engine.set_asleep(region, is_asleep)
            if not is_asleep:
                self._stage.timers.wake(region.entities.values())
        if region.heroes and copy.closing:
            copy.closing.cancel()
            copy.closing = None
        elif not (region.heroes or copy.closing or copy.linger_ticks is None):
            timers = self._stage.timers
            copy.closing = timers.add(self.close, (copy,), copy.linger_ticks, owner=region)


def is_code(text: str) -> bool:
    """Whether a text could be an instance's code."""
    return len(text) == _CODE_LENGTH and set(text) <= set(_CODE_LETTERS)


def _doorstep(region: Region, tile: Tile, facing: Direction) -> Tile:
    """A hero who came back onto the trigger that sent it away would be sent away again."""

    def is_quiet(tile: Tile) -> bool:
        is_trigger = any(each.enter for each in region.triggers_at(tile))
        return not (is_trigger or region.ground.is_warp(tile))

    exits = region.ground.exits(tile)
    behind_first = (exits[(facing + turn) % 8] for turn in (4, 3, 5, 2, 6, 1, 7, 0))
    return next(filter(is_quiet, [tile, *(each.tile for each in behind_first if each)]), tile)
