"""Opens a store for a game."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from tileglide_server.rules import Rules
from tileglide_server.rules.loading import GamePlan
from tileglide_server.rules.mistakes import GameError, blame
from tileglide_server.saved import check_hero, check_world
from tileglide_server.store.game_id import identity_of
from tileglide_server.store.locations import open_database
from tileglide_server.store.places import map_key, region_names
from tileglide_server.store.records import GameSettings, Migration
from tileglide_server.store.store import Store

# Where processes share a world, and the game sets none. With no limit, a world of one region would
# never spread. This many in one place take about a tenth of a core.
SHARED_REGION_CAPACITY = 200


def open_store(
    location: str | Path, game: GamePlan, *, clock: Callable[[], float] | None = None
) -> Store:
    """Opens a SQLite file or a PostgreSQL database, and makes or migrates what is in it.

    Raises `StoreError`, or `GameError` if the game's migration does. Then nothing has changed.
    A test can give a `clock`, in seconds, to stand in for the database's.
    """
    settings, database = settings_of(game), open_database(location)
    if clock is not None:
        database.use_clock(clock)
    try:
        return Store(database, settings)
    except BaseException:
        database.close()
        raise


def settings_of(game: GamePlan) -> GameSettings:
    """What the store must know of a game."""
    rules, plan, names = game.rules, game.plan, region_names(game.plan)
    regions = zip(plan.regions, names, strict=True)
    return GameSettings(
        {map_key(each): name for region, name in regions for each in region.maps},
        names[plan.start.region],
        rules.region_capacity or SHARED_REGION_CAPACITY,
        identity_of(game),
        rules.saved_version,
        _checked(rules.migrate_hero, check_hero),
        _checked(rules.migrate_world, check_world),
    )


def _checked(
    migrate: Callable[[dict[str, Any], int], object], check: Callable[[dict[str, Any]], object]
) -> Migration | None:
    """A game's migration, which now refuses what `saved` would. None if the game has none."""

    def call(values: dict[str, Any], version: int) -> None:
        try:
            result = migrate(values, version)
            if result is not None and result is not values:
                raise TypeError("a migration changes `saved` in place, and returns nothing")
            check(values)
        except Exception as error:
            raise GameError(f"{blame(error, migrate)}; the store is unchanged") from error

    return None if migrate in (Rules.migrate_hero, Rules.migrate_world) else call
