"""Runs one game on the engine: it makes the handles, calls the hooks and contains their faults."""

import difflib
import logging
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from itertools import count
from typing import Any, TypeVar

from tileglide_protocol import limits
from tileglide_protocol.extensions import ChatLine, Choose, Feature, Footstep, GameInfo
from tileglide_protocol.grid import Tile
from tileglide_server.maps.read.properties import key_of
from tileglide_server.rules import checks
from tileglide_server.rules.base import Rules
from tileglide_server.rules.catalogue import Catalogue
from tileglide_server.rules.chores import Chores
from tileglide_server.rules.entity import Entity
from tileglide_server.rules.hero import Hero
from tileglide_server.rules.loading import GamePlan, module_of
from tileglide_server.rules.location import Location, Placement, as_tile
from tileglide_server.rules.mistakes import GameError, blame
from tileglide_server.rules.saved import Entrance, Transactions
from tileglide_server.rules.world import World
from tileglide_server.world.body import Body
from tileglide_server.world.engine import Engine
from tileglide_server.world.plan import MapObject, Spawn, Spot
from tileglide_server.world.player import Player
from tileglide_server.world.region import Region

log = logging.getLogger("tileglide_server.rules")
_Result = TypeVar("_Result")
_MOST_WARNINGS = 200
_EACH_TICK = ("on_tick", "on_update")


class Runtime:
    """It is the engine's `Events`. With `strict`, a hook's exception is raised and not logged."""

    def __init__(
        self,
        game: GamePlan,
        *,
        seed: int = 0,
        first_tick: int = 0,
        tick_duration_us: int = limits.DEFAULT_TICK_US,
        saved: dict[str, Any] | None = None,
        strict: bool = False,
    ) -> None:
        self.tick_duration_us = tick_duration_us
        self.engine = Engine(game.plan, self, seed=seed, first_tick=first_tick)
        self.catalogue = Catalogue(game.plan.images)
        self.chores = Chores(self.engine.inbox, self.call)
        self.transactions = Transactions(self.engine.inbox)
        self.world = World(self, saved)
        self.warnings = list(game.plan.warnings)
        self.icons: dict[str, int] = {}
        self.mistakes: Counter[str] = Counter()
        """How often each line of the game has raised."""
        self._game = game
        self._declared = game.rules._declared
        self._hero_figures, self._newcomers = game.rules._hero_figures(), count()
        self._strict, self._is_started = strict, False
        self.rules = game.rules.__new__(game.rules)
        self.rules.world = self.world
        self.call(self._start)
        self._is_started = True

    @property
    def repeats(self) -> Mapping[int, int]:
        """See `Events`."""
        return self._declared.repeats

    def game_info(self) -> GameInfo:
        """What every client is told. Each adds the features that its own hero has."""
        rules, number = self.rules, self.catalogue
        steps = [
            (number.figure_number(f), number.sound_number(s)) for f, s in rules.footsteps.items()
        ]
        return GameInfo(
            rules.title or checks.prose("the name", self._game.name, limits.MAX_NAME_BYTES),
            Feature.CHAT if rules.chat else 0,
            tuple(self._declared.actions),
            tuple(sound._sha256 for sound in self.catalogue.sounds),
            tuple(Footstep(*each) for each in steps),
        )

    # From the server

    def join(
        self,
        name: str,
        *,
        saved: dict[str, Any] | None = None,
        at: Spot | None = None,
        region: Region | None = None,
        is_guest: bool = True,
        number: int | None = None,
        entrance: Entrance = Entrance.LOGIN,
    ) -> Player:
        """Adds a hero, and tells the game. Its `number`, from 1, picks its figure."""
        figures, turn = self._hero_figures, number - 1 if number else next(self._newcomers)
        figure = self.catalogue.figure_number(figures[turn % len(figures)])
        player = self.engine.join(name, figure, at=at, region=region, is_guest=is_guest)
        player.hero.kind = "hero"
        hero = Hero(self, player, saved)
        hero._show_hud()
        self.call(hero._show_inventory)
        hero._travelling = entrance is not Entrance.LOGIN
        self.call(self.rules.on_join, hero)
        hero._travelling = False
        if entrance is Entrance.WARP:
            self.arrived(player)
        return player

    def leave(self, player: Player, *, is_travelling: bool = False) -> None:
        """Tells the game, and removes a hero."""
        player.hero.handle._travelling = is_travelling
        self.call(self.rules.on_leave, player.hero.handle)
        self.engine.leave(player)

    def say(self, player: Player, text: str) -> None:
        """Takes a line of chat, for the next tick."""
        if self.rules.chat and text.strip():
            self.engine.inbox.append(
                partial(self.call, self._chat, player.hero.handle, text.strip())
            )

    def choose(self, player: Player, answer: Choose) -> None:
        """Takes the answer to a dialogue, for the next tick."""
        self.engine.inbox.append(partial(player.hero.handle._answer, *answer))

    def simulate(self) -> None:
        """Runs one tick."""
        self.chores.collect(wait=self._strict)
        self.engine.simulate(self.tick_duration_us)

    # From the engine

    def opened(self, region: Region) -> None:
        """Gives the game each of a region's objects, and then its spawn points."""
        plan = region.ground.plan
        for source in plan.objects:
            for method in self._declared.placed.get(key_of(source.kind), ()):
                spot = Placement(self, region, source)
                self.call(getattr(self.rules, method), spot, about=source.source)
        for spawn in plan.spawns:
            spot = Placement(self, region, _as_object(spawn))
            self.call(self.rules.on_spawn_point, spot, about=spawn.source)

    def arrived(self, player: Player) -> None:
        """See `Events`."""
        self.call(self.rules.on_arrive, player.hero.handle)

    def pressed(self, player: Player, flag: int) -> None:
        """See `Events`."""
        self.call(getattr(self.rules, self._declared.presses[flag]), player.hero.handle)

    def released(self, player: Player, flag: int, held_ticks: int) -> None:
        """See `Events`."""
        if method := self._declared.releases.get(flag):
            self.call(getattr(self.rules, method), player.hero.handle, held_ticks)

    def clicked(self, player: Player, body: Body) -> None:
        """See `Events`."""
        self.call(self.rules.on_click, player.hero.handle, body.handle)

    def swung(self, region: Region, door: Tile, is_open: bool) -> None:
        """See `Events`."""
        self.call(self.rules.on_door, Location(self, region, door), is_open)

    # For the handles

    def call(
        self, hook: Callable[..., _Result], *arguments: object, about: str = ""
    ) -> _Result | None:
        """Calls into the game. Once it has started, a mistake is logged and gives None."""
        try:
            return hook(*arguments)
        except Exception as error:
            where = blame(error, hook) + (f" (for {about})" if about else "")
            if self._strict or (isinstance(error, GameError) and not self._is_started):
                raise
            if not self._is_started:
                raise GameError(where) from error
            line = where.partition(": ")[0]
            self.mistakes[line] += 1
            # A timer may fail on every tick, so a line is logged ever more rarely.
            if (times := self.mistakes[line]).bit_count() == 1:
                suffix = f" ({times} times so far)" if times > 1 else ""
                log.error("%s%s", where, suffix, exc_info=error if times == 1 else None)
            return None

    def guarded(self, hook: Callable[..., object], *arguments: object) -> Callable[[], object]:
        """A game's function, made safe for the engine to call."""
        return partial(
            self.call, checks.hook("a callback", hook, *["entity"] * len(arguments)), *arguments
        )

    def for_hero(
        self, hook: Callable[..., object], owner: Location | Entity, *parameters: str
    ) -> Callable[..., object]:
        """The same for a trigger, which is given a player. One that is gone is not called."""
        checks.hook(
            "a trigger",
            hook,
            "entity" if isinstance(owner, Entity) else "location",
            "hero",
            *parameters,
        )

        def trigger(player: Player, *more: object) -> object:
            is_gone = isinstance(owner, Entity) and owner.gone
            return is_gone or self.call(hook, owner, player.hero.handle, *more)

        return trigger

    def locate(self, where: object, region: Region, depth: int = 0) -> Location:
        """Any `Where`. Bare numbers are in the region given, and two are at the depth given."""
        if isinstance(where, Location):
            return where
        if isinstance(where, Entity):
            return where.location
        tile = as_tile(where)
        is_flat = isinstance(where, tuple | list) and len(where) == 2
        return Location(self, region, tile._replace(depth=depth) if is_flat else tile)

    def find(self, name: str, first: Region) -> Placement:
        """The first Tiled object with a name."""
        regions = first, *self.engine.regions
        for region in regions:
            for source in region.ground.plan.objects:
                if source.name.casefold() == name.casefold():
                    return Placement(self, region, source)
        names = {source.name for region in regions for source in region.ground.plan.objects}
        raise LookupError(f"no object is named {name!r}{_hint(name, names)}")

    def warn(self, text: str) -> None:
        """Keeps a warning. One that comes during play is logged too."""
        if text not in self.warnings and len(self.warnings) < _MOST_WARNINGS:
            self.warnings.append(text)
            if self._is_started:
                log.warning("%s", text)

    def _start(self) -> None:
        rules, catalogue = self.rules, self.catalogue
        catalogue.collect(rules._hero_figures())
        for each in type(rules).__mro__[:-2]:
            module = module_of(each)
            catalogue.collect([*vars(each).values(), *(vars(module).values() if module else ())])
        self.icons = {name: catalogue.figure_number(icon) for name, icon in rules.icons.items()}
        self.call(partial(type(rules).__init__, rules))
        for region in self.engine.regions:
            self.opened(region)
        self.call(rules.on_start)
        catalogue.collect(vars(rules).values())
        self.game_info()
        self._warn_of_slips()

    def _warn_of_slips(self) -> None:
        kinds = {each.kind for region in self._game.plan.regions for each in region.objects}
        for kind in self._declared.kinds:
            if key_of(kind) not in map(key_of, kinds):
                self.warn(f"@placed({kind!r}) matches no object's class{_hint(kind, kinds)}")
        known = {name for name in vars(Rules) if not name.startswith("_")}
        for name in sorted({*dir(type(self.rules))} - known):
            if name in _EACH_TICK:
                self.warn(f"{name} is not a hook: use self.world.every(Ticks(1), ...)")
            elif not name.startswith("_") and (hint := _hint(name, known, 0.85)):
                self.warn(f"{name} means nothing to tileglide{hint}")

    def _chat(self, hero: Hero, text: str) -> None:
        said = None if hero.gone else self.rules.on_chat(hero, text)
        if said is not None and (
            said := checks.prose("what on_chat returned", said, limits.MAX_TEXT_BYTES)
        ):
            self.engine.chat.say(ChatLine(hero.name, said))


def _as_object(spawn: Spawn) -> MapObject:
    properties = {"item": spawn.is_item, "speed": spawn.speed}
    return MapObject(
        spawn.kind, spawn.name, spawn.tile, (), spawn.route, properties, source=spawn.source
    )


def _hint(name: str, names: set[str], likeness: float = 0.6) -> str:
    near = difflib.get_close_matches(name, sorted(names), 1, likeness)
    return f": did you mean {near[0]!r}?" if near else ""
