"""The handle by which a game reaches everything else."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from random import Random
from typing import TYPE_CHECKING, Any, TypeVar, TypeVarTuple

from tileglide_protocol import limits
from tileglide_protocol.extensions import ChatLine
from tileglide_protocol.records import SubLayer
from tileglide_server.rules import checks
from tileglide_server.rules.entity import FASTEST, SLOWEST, Entity
from tileglide_server.rules.figures import Figure, as_figure
from tileglide_server.rules.hero import Hero
from tileglide_server.rules.hud import MAX_WORLD_ROWS, HudValues
from tileglide_server.rules.location import Location, Placement, Where
from tileglide_server.rules.saved import SavedData
from tileglide_server.rules.timers import Timer
from tileglide_server.world.body import MAX_SIZE

if TYPE_CHECKING:
    from tileglide_server.rules.runtime import Runtime

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")
# It stops a loop that spawns without end, long before memory runs out.
MAX_SPAWNED = 100_000


class World:
    """A game's `self.world`."""

    def __init__(self, runtime: Runtime, saved: dict[str, Any] | None) -> None:
        self._runtime, self._engine = runtime, runtime.engine
        self._saved = SavedData(saved)
        self._hud = HudValues(MAX_WORLD_ROWS, self._show_hud)

    @property
    def tick(self) -> int:
        """The tick that is being simulated. There are usually eight a second."""
        return self._engine.calendar.tick

    @property
    def random(self) -> Random:
        """Chance, seeded: the same seed and input give the same game."""
        return self._engine.random

    @property
    def hud(self) -> HudValues:
        """Values that every player sees, above their own."""
        return self._hud

    @property
    def saved(self) -> SavedData:
        """JSON values that are kept when the server stops."""
        return self._saved

    @property
    def properties(self) -> Mapping[str, Any]:
        """The custom properties of the first map."""
        return self._engine.plan.properties

    @property
    def heroes(self) -> list[Hero]:
        """In the order that they joined."""
        return [player.hero.handle for player in self._engine.players]

    @property
    def start(self) -> Location:
        """Where new heroes begin."""
        region, tile = self._engine.plan.start
        return Location(self._runtime, self._engine.copy_of(region), tile)

    def at(self, x: int, y: int, depth: int = 0) -> Location:
        """A tile of the region where heroes begin."""
        return self.start.at(x, y, depth)

    def find(self, name: str) -> Placement:
        """The Tiled object with a name, on any map. Raises LookupError if there is none."""
        return self._runtime.find(name, self.start._region)

    def entities(self, kind: str | None = None) -> list[Entity]:
        """All of them, or those of one kind."""
        bodies = (body for region in self._engine.regions for body in region.entities.values())
        return [each.handle for each in bodies if not each.is_gone and kind in (None, each.kind)]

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
        figure, there = as_figure(figure), self._runtime.locate(where, self.start._region)
        name = checks.prose("the name", name, limits.MAX_NAME_BYTES)
        kind = checks.label("the kind", kind, limits.MAX_TEXT_BYTES) or figure.name
        checks.number("speed", speed, SLOWEST, FASTEST)
        size = checks.whole("the size", size, 1, 1 if blocks else MAX_SIZE)
        there._inside(size)
        if len(there._region.entities) >= MAX_SPAWNED:
            raise ValueError(f"a region may hold {MAX_SPAWNED} entities")
        is_flat = len(figure._art.clips) == 1 and not blocks if flat is None else flat
        number = self._runtime.catalogue.figure_number(figure)
        layer = SubLayer.ITEM if is_flat else SubLayer.ACTOR
        body = there._region.create(number, there.tile, size, layer)
        body.kind, body.name = kind, name
        entity = Entity(self._runtime, body)
        entity.speed = speed
        if blocks:
            entity.blocks = True
        return entity

    def announce(self, text: str) -> None:
        """Adds a line to every player's chat log."""
        self._engine.chat.say(ChatLine("", checks.prose("the line", text, limits.MAX_TEXT_BYTES)))

    def warn(self, text: str) -> None:
        """Tells whoever runs the server of something odd, once."""
        self._runtime.warn(checks.prose("the warning", text, limits.MAX_DIALOGUE_BYTES))

    def after(
        self, seconds: float, hook: Callable[[*_Arguments], object], *arguments: *_Arguments
    ) -> Timer:
        """Calls `hook(*arguments)` later: on the nearest tick, and at the soonest on the next."""
        return Timer(self._runtime, None, seconds, hook, arguments, repeats=False)

    def every(
        self, seconds: float, hook: Callable[[*_Arguments], object], *arguments: *_Arguments
    ) -> Timer:
        """Calls `hook(*arguments)` again and again."""
        return Timer(self._runtime, None, seconds, hook, arguments, repeats=True)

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
        self._runtime.chores.start(work, checks.hook("then", then, "result"), failed)

    @contextmanager
    def all_or_nothing(self, *heroes: Hero) -> Iterator[None]:
        """If the block raises, the saved data of these heroes and of the world is put back.

        No crash can split it either: all that one tick changes is saved together.
        """
        for hero in heroes:
            if not isinstance(hero, Hero):
                raise TypeError(f"all_or_nothing takes heroes, not {hero!r}")
            hero._check_is_here()  # one who has gone is saved no more
        live = [self._saved._values, *(hero.saved._values for hero in heroes)]
        before = copy.deepcopy(live)
        try:
            yield
        except BaseException:
            for values, old in zip(live, before, strict=True):
                values.clear()
                values.update(old)
            for hero in heroes:
                hero._show_inventory()
            raise

    def transaction(self, change: Callable[[*_Arguments], object], *arguments: *_Arguments) -> None:
        """Calls `change(*arguments)` soon, while no other process can change `saved`.

        It is all or nothing for the heroes among the arguments, and is left out if one has gone.
        """
        checks.hook("the change", change, *checks.arguments(len(arguments)))
        heroes = [each for each in arguments if isinstance(each, Hero)]

        def make() -> None:
            if not any(hero.gone for hero in heroes):
                with self.all_or_nothing(*heroes):
                    change(*arguments)

        self._runtime.transactions.add(partial(self._runtime.call, make))

    def _show_hud(self) -> None:
        for hero in self.heroes:
            hero._show_hud()
