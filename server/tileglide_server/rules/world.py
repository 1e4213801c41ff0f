"""The handle by which a game reaches everything else."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

from tileglide_protocol import limits
from tileglide_protocol.game_info import ChatLine
from tileglide_protocol.look import Look, SubLayer
from tileglide_server.rules import checks
from tileglide_server.rules.background import Background
from tileglide_server.rules.boards import Board, Display
from tileglide_server.rules.closures import parts_of
from tileglide_server.rules.figures import Figure, as_figure
from tileglide_server.rules.grids import Legend, stamped
from tileglide_server.rules.handles import (
    Entity,
    Handles,
    Hero,
    Instance,
    Location,
    Placement,
    Where,
)
from tileglide_server.rules.instance_maps import InstanceMaps
from tileglide_server.rules.looks import live_body_of
from tileglide_server.rules.tiles import as_tile, region_of
from tileglide_server.rules.timers import Timer
from tileglide_server.rules.transactions import Transactions
from tileglide_server.rules.walking import FASTEST, SLOWEST
from tileglide_server.saved import Document, SavedData
from tileglide_server.world import MAX_SIZE, Region

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")
# It stops a loop that spawns without end, long before memory runs out.
MAX_SPAWNED = 100_000
_MOST_BEST_HEROES, _DEEPEST_KEY = 100, 4


class WorldParts(NamedTuple):
    """What only the world's handle uses."""

    board: Board
    document: Document
    transactions: Transactions
    background: Background
    maps: InstanceMaps


class World(Display):
    """A game's `self.world`. What is shown through it, every player sees."""

    __slots__ = ("_engine", "_handles", "_parts", "_stage")  # so that `world.light = 0` is an error

    def __init__(self, handles: Handles, parts: WorldParts) -> None:
        self._handles, self._parts = handles, parts
        self._stage, self._engine = handles.stage, handles.stage.engine

    @property
    def tick(self) -> int:
        """The tick that is being simulated. There are usually eight a second."""
        return self._engine.calendar.tick

    @property
    def random(self) -> Random:
        """Seeded chance: the same seed and input give the same game."""
        return self._engine.random

    @property
    def saved(self) -> SavedData:
        """JSON values that are kept when the server stops."""
        return self._parts.document.data

    @property
    def properties(self) -> Mapping[str, Any]:
        """The custom properties of the first map."""
        return self._engine.plan.properties

    @property
    def heroes(self) -> list[Hero]:
        """Those of every instance, in the order that they joined."""
        return [self._handles.hero(player.hero) for player in self._engine.players]

    @property
    def start(self) -> Location:
        """Where new heroes begin."""
        return Location(self._handles, self._first_region, self._engine.plan.start.tile)

    def at(self, x: int, y: int, depth: int = 0) -> Location:
        """A tile of the region where heroes begin."""
        return Location(self._handles, self._first_region, as_tile((x, y, depth)))

    def find(self, name: str) -> Placement:
        """The Tiled object with a name, on any map. Raises LookupError if there is none."""
        return self._handles.find(name, self._first_region)

    def entities(self, kind: str | None = None) -> list[Entity]:
        """Those of every instance: all of them, or those of one kind."""
        found = (self._handles.entities_in(region, kind) for region in self._engine.regions)
        return [entity for entities in found for entity in entities]

    def spawn(
        self,
        figure: Figure | str,
        where: Where,
        *,
        kind: str = "",
        name: str = "",
        speed: float = 0.5,
        size: int = 1,
        blocks: bool = False,
        flat: bool | None = None,
    ) -> Entity:
        """Adds an entity. A `flat` one is drawn under others; by default, a still picture is."""
        figure, there = as_figure(figure), self._handles.locate(where, self._first_region)
        name = checks.prose("the name", name, limits.MAX_NAME_BYTES)
        kind = checks.label("the kind", kind, limits.MAX_TEXT_BYTES) or figure.name
        checks.number("speed", speed, SLOWEST, FASTEST)
        size = checks.whole("the size", size, 1, 1 if blocks else MAX_SIZE)
        region = self._handles.open_region_of(there, size)
        if len(region.entities) >= MAX_SPAWNED:
            raise ValueError(f"a region may hold {MAX_SPAWNED} entities")
        is_flat = len(figure.art.clips) == 1 and not blocks if flat is None else flat
        look = Look(
            figure=self._stage.catalogue.figure_number(figure),
            name=name,
            size=size,
            sub_layer=SubLayer.ITEM if is_flat else SubLayer.ACTOR,
        )
        body = region.create(look, there.tile)
        body.kind = kind
        entity = Entity(self._handles, body)
        if speed != body.gait.walk:
            entity.speed = speed
        if blocks:
            entity.blocks = True
        return entity

    def open(
        self,
        map: str | Path,
        grid: Sequence[Sequence[str]] | None = None,
        legend: Legend | None = None,
        *,
        data: Mapping[str, Any] | None = None,
        linger: float | None = 60,
    ) -> Instance:
        """Opens a private copy of a map. It closes by itself once it has been empty for `linger`.

        With a `grid`, the copy is made from rows of characters instead. The `legend` says which
        tile of the map each character copies: by an object's name, a tile's name, or (x, y).
        `data` is put into the instance's `data` before any `@placed` method is called for it.
        """
        linger_ticks = None if linger is None else self._stage.ticks("linger", linger)
        index, plan, home = self._parts.maps.find(map)
        if grid is not None:
            plan = stamped(plan, home, index, grid, legend or {})
            home = plan.maps[0]
        elif legend is not None:
            raise TypeError("a legend needs a grid")
        copy = self._handles.instances.open(index, plan, home.start, linger_ticks, dict(data or {}))
        return self._handles.instance(copy.region)

    def announce(self, text: str) -> None:
        """Adds a line to every player's chat log."""
        self._handles.chat.say(ChatLine("", checks.prose("the line", text, limits.MAX_TEXT_BYTES)))

    def warn(self, text: str) -> None:
        """Tells whoever runs the server of something odd, once."""
        self._stage.calls.warn(checks.prose("the warning", text, limits.MAX_CELL_BYTES))

    def unban(self, name: str) -> bool:
        """Lifts the ban on the hero with a name. Returns whether there was one."""
        return self._stage.outside.unban(checks.prose("the name", name, limits.MAX_NAME_BYTES))

    def after(
        self, seconds: float, hook: Callable[[*_Arguments], object], *arguments: *_Arguments
    ) -> Timer:
        """Calls `hook(*arguments)` later: on the nearest tick, and at the soonest on the next."""
        owner = self._owner_of(hook, arguments)
        return self._stage.timer(owner, seconds, hook, arguments, repeats=False)

    def every(
        self, seconds: float, hook: Callable[[*_Arguments], object], *arguments: *_Arguments
    ) -> Timer:
        """Calls `hook(*arguments)` again and again."""
        owner = self._owner_of(hook, arguments)
        return self._stage.timer(owner, seconds, hook, arguments, repeats=True)

    def background(
        self,
        work: Callable[[], _Result],
        then: Callable[[_Result], object],
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Runs slow work on another thread, and `then(result)` on a later tick.

        The work must touch no handle. If it raises, `failed(error)` is called, or else it is a
        mistake like any other.
        """
        checks.hook("the work", work)
        checks.hook("failed", failed or repr, "error")
        self._parts.background.start(work, checks.hook("then", then, "result"), failed)

    def best_heroes(
        self,
        key: str | Sequence[str],
        then: Callable[[list[tuple[str, int | float]]], object],
        *,
        count: int = 10,
        lowest: bool = False,
    ) -> None:
        """Soon calls `then([(name, number), ...])` for the heroes with the highest `saved[key]`.

        Those who are offline count too. A key within a key is written as `("inventory", "Gold")`.
        """
        path = tuple(key) if isinstance(key, list | tuple) else (key,)
        if not (0 < len(path) <= _DEEPEST_KEY and all(isinstance(each, str) for each in path)):
            raise TypeError(f"the key is {key!r}, not a text or up to {_DEEPEST_KEY} of them")
        count = checks.whole("the count", count, 1, _MOST_BEST_HEROES)
        found = partial(self._stage.calls.call, checks.hook("then", then, "best"))
        self._stage.outside.best_heroes(tuple(map(str, path)), count, found, bool(lowest))

    @contextmanager
    def all_or_nothing(self, *heroes: Hero) -> Iterator[None]:
        """If the block raises, its changes to saved data are undone, as those of a hook are.

        Use it where the hook catches the exception and goes on.
        """
        for hero in heroes:
            if not isinstance(hero, Hero):
                raise TypeError(f"all_or_nothing takes heroes, not {hero!r}")
            live_body_of(hero)
        with self._stage.calls.journal:
            yield

    def transaction(self, change: Callable[[*_Arguments], object], *arguments: *_Arguments) -> None:
        """Calls `change(*arguments)` soon, while no other process can change `saved`.

        A hero who quits meanwhile waits for it. One from `on_leave` can only read its hero.
        """
        checks.hook("the change", change, *checks.arguments(len(arguments)))
        calls, transactions = self._stage.calls, self._parts.transactions
        make = partial(calls.call, change, *arguments)
        transactions.add(make)
        calls.journal.on_undo(partial(transactions.withdraw, make))
        self._stage.outside.transact()

    @property
    def _first_region(self) -> Region:
        return self._engine.first_regions[self._engine.plan.start.region]

    def _board(self) -> Board:
        return self._parts.board

    def _owner_of(self, hook: object, arguments: tuple[object, ...]) -> Region | None:
        """A timer that works on a place in an instance, as a spawner's does, ends with it."""
        given = (*arguments, *parts_of(hook))
        if any(isinstance(each, Hero) for each in given):
            return None
        regions = (region_of(each) for each in given if isinstance(each, Location))
        instances = self._handles.instances
        mortal = (each for each in regions if not (instances.is_first(each) or each.is_closed))
        return next(mortal, instances.being_opened)
