"""Runs a store on the caller's thread and in the caller's time, for `Playtest` and other tests."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from tileglide_server.admission import folded
from tileglide_server.rules.loading import GamePlan
from tileglide_server.saved import encode
from tileglide_server.server import ServerCore
from tileglide_server.store import rows
from tileglide_server.store.errors import LeaseLostError, StoreError
from tileglide_server.store.opening import settings_of
from tileglide_server.store.records import Job
from tileglide_server.store.rounds import Rounds
from tileglide_server.store.schema import heroes
from tileglide_server.store.store import Store


class InlineKeeper:
    """Stands in for `StoreKeeper`. Call `pump` after each call of the server."""

    def __init__(self, store: Store, server: ServerCore, now_us: int) -> None:
        self.rounds = Rounds(store, server, lambda: None)
        self.pump(now_us)

    def pump(self, now_us: int) -> None:
        """Does every job that is due."""
        while job := self.rounds.next_job(now_us):
            self.run(job, now_us)

    def run(self, job: Job, now_us: int) -> None:
        """Does one job."""
        try:
            result = job.work()
        except (StoreError, LeaseLostError) as error:
            self.rounds.fail(job, error, now_us)
        else:
            self.rounds.finish(job, result, now_us)

    def close(self, now_us: int) -> None:
        """Stops as a server does: every hero leaves, and all is saved."""
        self.rounds.stop()
        self.pump(now_us)
        if not self.rounds.has_stopped:
            raise StoreError(f"the last changes could not be saved: {self.rounds.health.why}")


def reopen(store: Store, game: GamePlan) -> Store:
    """Opens a store's database again, as a restart would. The game may have changed."""
    settings = settings_of(game)
    same_game = dataclasses.replace(settings, identity=store.settings.identity)
    return Store(store.database, same_game)


def put_world(store: Store, values: Mapping[str, Any]) -> None:
    """Gives a new store's world some data. Call it before the server is made."""
    store.saved.update({key: encode(value) for key, value in values.items()})
    with store.database.transaction() as connection:
        rows.write_world(connection, store.saved, store.opened.edition)


def read_hero(store: Store, name: str) -> dict[str, Any]:
    """What the store has of a hero."""
    with store.database.transaction() as connection:
        hero = _id_of(connection, name) or 0
        return rows.values_of(rows.read_heroes(connection, [hero])[hero])


def _id_of(connection: sa.Connection, name: str) -> int | None:
    query = sa.select(heroes.c.id).where(heroes.c.folded_name == folded(name))
    hero: int | None = connection.scalar(query)
    return hero
