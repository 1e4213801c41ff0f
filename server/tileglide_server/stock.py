"""The public ways in. They are the only place where the engine meets the stock combat and games."""

import operator
import secrets
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from tileglide_protocol import limits
from tileglide_protocol.grid import Tile
from tileglide_server import maps
from tileglide_server.combat import Combat, Kind
from tileglide_server.content import DEFAULT_MAP, bundled_maps
from tileglide_server.games import bundled_games
from tileglide_server.maps import MapOptions
from tileglide_server.rules import Rules
from tileglide_server.rules.loading import GamePlan, import_rules, plan_game
from tileglide_server.server import DEFAULT_MAX_PLAYERS, ServerCore
from tileglide_server.world.plan import WorldPlan


def load_world(name: str | Path = DEFAULT_MAP, options: MapOptions | None = None) -> WorldPlan:
    """Reads a bundled map by its name, or a Tiled map by its path. Raises `MapError`."""
    return maps.load_world(_map_path(name), options or MapOptions())


def load_game(
    source: str | Path | type[Rules] = DEFAULT_MAP, options: MapOptions | None = None
) -> GamePlan:
    """Reads a game: a folder, a rules file, a `Rules` class or a bundled game's name.

    A map, by its name or its path, gets the stock combat. Raises `GameError` or `MapError`.
    """
    if isinstance(source, type) and issubclass(source, Rules):
        return plan_game(source, options)
    if not isinstance(source, str | Path):
        raise TypeError(f"a game is a folder, a map or a subclass of Rules, not {source!r}")
    if isinstance(source, str) and source in bundled_games():
        return plan_game(import_rules(bundled_games()[source]), options)
    path = _map_path(source)
    if path.is_dir() or path.suffix.lower() == ".py":
        return plan_game(import_rules(path), options)
    plan = load_world(path, options)
    return _with_stock_combat(plan)._replace(name=path.stem, source=path.resolve())


class Server(ServerCore):
    """A game in play, and the connections to it.

    It takes what `load_game` gives, or a bare world, which gets the stock combat. `kinds` adds to
    that combat's creatures. The same `seed`, with the same input, gives the same game.
    """

    def __init__(
        self,
        plan: GamePlan | WorldPlan,
        *,
        kinds: Iterable[Kind] = (),
        seed: int = 0,
        tick_duration_us: int = limits.DEFAULT_TICK_US,
        max_players: int = DEFAULT_MAX_PLAYERS,
        first_tick: int = 0,
        random_bytes: Callable[[int], bytes] = secrets.token_bytes,
        **internal: Any,
    ) -> None:
        game = plan if isinstance(plan, GamePlan) else _with_stock_combat(plan)
        if kinds := tuple(kinds):
            if not issubclass(game.rules, Combat):
                raise TypeError(f"kinds need the stock combat, which {game.name} does not use")
            more = {"kinds": (*game.rules.kinds, *kinds)}
            game = game._replace(rules=type(game.rules.__name__, (game.rules,), more))
        super().__init__(
            game,
            seed=seed,
            tick_duration_us=tick_duration_us,
            max_players=max_players,
            first_tick=first_tick,
            random_bytes=random_bytes,
            **internal,
        )

    @property
    def rules(self) -> Rules:
        """The running game. Code on the server's loop may use it between ticks."""
        return self.runtime.rules

    def spawn(self, kind: Kind, tile: Tile, name: str = "") -> None:
        """Adds a creature to the first map's region. It comes back after it dies."""
        if not isinstance(kind, Kind):
            raise TypeError(f"a Kind is needed, not {kind!r}")
        if not isinstance(self.rules, Combat):
            raise TypeError("this game does not use the stock combat: see rules.world.spawn")
        where = self.rules.world.at(*map(operator.index, tile))
        if where.blocked:
            raise ValueError(f"nothing can stand on {tuple(where.tile)}")
        self.rules.spawn(kind, where, name=name, respawn=True)


def _map_path(name: str | Path) -> Path:
    return bundled_maps().get(name, Path(name)) if isinstance(name, str) else name


def _with_stock_combat(plan: WorldPlan) -> GamePlan:
    return GamePlan(plan.regions[plan.start.region].maps[0].name, Combat, plan, Path(), plan.files)
