"""Opens a store for a game."""

from collections.abc import Callable
from pathlib import Path

from tileglide_protocol.limits import MAX_TEXT_BYTES
from tileglide_protocol.text import plain
from tileglide_server.rules.loading import GamePlan
from tileglide_server.rules.mistakes import GameError, blame
from tileglide_server.store.places import map_key, region_names
from tileglide_server.store.records import Data, GameSettings, write_data
from tileglide_server.store.store import Store

# Where processes share a world, and the game sets none. With no limit, a world of one region would
# never spread. This many in one place take about a tenth of a core.
SHARED_REGION_CAPACITY = 200


def open_store(location: str | Path, game: GamePlan) -> Store:
    """Opens a SQLite file or a postgresql:// URL, and makes or migrates what is in it.

    Raises `StoreError`, or `GameError` if the game's migration does. Then nothing has changed.
    """
    rules, plan, names = game.rules, game.plan, region_names(game.plan)
    regions = zip(plan.regions, names, strict=True)
    settings = GameSettings(
        {map_key(each): name for region, name in regions for each in region.maps},
        names[plan.start.region],
        rules.region_capacity or SHARED_REGION_CAPACITY,
        rules.saved_version,
        _blaming(rules.migrate_hero),
        _blaming(rules.migrate_world),
        plain(game.name, MAX_TEXT_BYTES),
    )
    return Store(location, settings)


def _blaming(migrate: Callable[[Data, int], object]) -> Callable[[Data, int], None]:
    def call(data: Data, version: int) -> None:
        try:
            result = migrate(data, version)
            if result is not None and result is not data:
                raise TypeError("a migration changes `saved` in place, and returns nothing")
            write_data(data)
        except Exception as error:
            raise GameError(f"{blame(error, migrate)}; the store is unchanged") from error

    return call
