"""A process's transactions. Each blocks, and may be repeated when its fate is unknown."""

import contextlib
import copy
import json
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import sqlalchemy as sa

from tileglide_server.store import leases
from tileglide_server.store.claims import Claims
from tileglide_server.store.database import (
    Database,
    PostgresDatabase,
    SqliteDatabase,
    read_location,
    shown,
)
from tileglide_server.store.errors import (
    LeaseLostError,
    StoreError,
    StoreMigratedError,
    warn_of_lost_change,
)
from tileglide_server.store.records import (
    Checkpoint,
    Claim,
    Data,
    GameSettings,
    Outcome,
    PollResult,
    digest,
    put,
    read_data,
    write_data,
)
from tileglide_server.store.schema import heroes, homes, messages, processes, world
from tileglide_server.store.upgrade import count_heroes, set_up

_MINE = processes.c.epoch == sa.bindparam("me")
_CHANGE_HERO = heroes.update().where(
    heroes.c.id == sa.bindparam("hero"), heroes.c.owner == sa.bindparam("me")
)
_INBOX = sa.select(messages.c.id, messages.c.body).where(messages.c.recipient == sa.bindparam("me"))
_TAKE_WORLD = world.update().where(world.c.holder.is_(None))
_FREE_WORLD = world.update().where(world.c.holder == sa.bindparam("me")).values(holder=None)
_LOCK_WORLD = sa.select(world.c.data).with_for_update()
_EDIT_WORLD = world.update().values(edition=world.c.edition + 1)
_EXPIRED = sa.select(processes.c.epoch).where(processes.c.renewed < sa.bindparam("before"), ~_MINE)
_WORLD = sa.select(
    world.c.edition,
    world.c.holder,
    sa.case((world.c.edition != sa.bindparam("known"), world.c.data)).label("data"),
)


class _Fenced(NamedTuple):
    """A transaction that holds this process's row."""

    connection: sa.Connection
    now: float
    checkpoint: int


class Store:
    """An open store, for one process. Use it from one thread at a time.

    Opening checks it and migrates it. Every method raises StoreError if the database fails, and
    those after `join` raise LeaseLostError once this process has been given up for dead.
    """

    def __init__(self, location: str | Path, settings: GameSettings) -> None:
        where = read_location(location)
        self.settings = settings
        self.epoch = 0
        self.url = ""
        self.room = 0
        """The most heroes that this process takes, as its next transaction will publish."""
        with contextlib.ExitStack() as undo:
            try:
                self.database: Database = (
                    SqliteDatabase(where) if isinstance(where, Path) else PostgresDatabase(where)
                )
                undo.callback(self.database.close)
                self.saved_at_opening = set_up(self.database, settings)
                self.heroes_at_opening = count_heroes(self.database)
            except StoreError as error:
                raise type(error)(f"cannot use the store {shown(where)}: {error}") from None
            undo.pop_all()
        self.saved = copy.deepcopy(self.saved_at_opening)
        """The world's data, for the `Server` to use and change."""
        self._lock_row = (
            sa.select(self.database.now, processes.c.checkpoint, self.database.signature)
            .where(_MINE)
            .with_for_update(key_share=True)
        )
        self._renew = processes.update().where(_MINE).values(renewed=self.database.now)
        self._contested: set[str] = set()
        self._edition = -1
        self._renewed = self._steady_since = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def join(self) -> Data:
        """Takes a lease under a new epoch, and returns the world's data."""
        with self.database.transaction() as connection:
            row = connection.execute(world.select().with_for_update(read=True)).one()
            if row.saved_version != self.settings.saved_version:
                raise StoreMigratedError(f"the store now has saved_version {row.saved_version}")
            now = connection.scalars(sa.select(self.database.now)).one()
            added = connection.execute(
                processes.insert().values(url=self.url, room=self.room, renewed=now, checkpoint=0)
            )
        assert added.inserted_primary_key is not None
        self.epoch, self._edition = added.inserted_primary_key[0], row.edition
        self._renewed = self._steady_since = now
        return read_data(row.data)

    def renew(self) -> None:
        """Renews the lease, as every other transaction also does."""
        with self._fenced():
            pass

    def leave(self) -> None:
        """Ends the lease, so that nobody has to wait for it."""
        with self._fenced() as fenced:
            leases.end_lease(fenced.connection, self.epoch, fenced.now)
            self.database.wake_others(fenced.connection)

    def save(self, checkpoint: Checkpoint) -> None:
        """Writes a checkpoint, unless it has been written."""
        with self._fenced(checkpoint=checkpoint.number) as fenced:
            if fenced.checkpoint >= checkpoint.number:
                return
            # Heroes first: those statements are the long ones, and lock only what is ours.
            self._save_heroes(fenced, checkpoint)
            if checkpoint.world or checkpoint.releases_world:
                self._save_world(fenced.connection, checkpoint)
            if checkpoint.messages:
                others = sa.select(processes.c.epoch, sa.literal(write_data(checkpoint.messages)))
                others = others.where(processes.c.epoch != self.epoch)
                fenced.connection.execute(
                    messages.insert().from_select(["recipient", "body"], others)
                )
            if checkpoint.messages or checkpoint.releases_world:
                self.database.wake_others(fenced.connection)

    def claim(self, claims: Sequence[Claim], regions: Collection[str] = ()) -> list[Outcome]:
        """Settles claims to heroes, and becomes the home of those `regions` that have none."""
        with self._fenced() as (connection, now, _):
            batch = Claims(
                connection, self.settings, self.epoch, now, is_shared=self.database.is_shared
            )
            for region in regions:
                batch.adopt(region, self.epoch)
            return [batch.settle(claim) for claim in claims]

    def poll(self, *, heartbeat: bool, wants_world: bool = False) -> PollResult:
        """Reads messages and the world's data. A `heartbeat` also looks after the leases."""
        with self._fenced() as (connection, now, _):
            directory = None
            if heartbeat:
                self._end_expired_leases(connection, now)
                leases.stop_expecting(connection, now)
                directory = leases.read_directory(connection, self.settings, self.epoch, now)
                for region in directory.surplus_homes(self.settings.region_capacity):
                    connection.execute(homes.delete().where(homes.c.region == region))
                    del directory.homes[region]
                directory.players = leases.read_players(connection, self.epoch)
            if inbox := sorted(connection.execute(_INBOX, {"me": self.epoch})):
                read = messages.c.id.in_([each.id for each in inbox])
                connection.execute(messages.delete().where(read))
            if wants_world:
                connection.execute(_TAKE_WORLD, {"holder": self.epoch})
            row = connection.execute(_WORLD, {"known": self._edition}).one()
        data = None if row.data is None else read_data(row.data)
        self._edition = row.edition
        lines = [line for each in inbox for line in json.loads(each.body)]
        return PollResult(directory, lines, data, row.holder == self.epoch)

    @contextlib.contextmanager
    def _fenced(self, **columns: int) -> Iterator[_Fenced]:
        """Every transaction proves that the lease still stands, and renews it."""
        me = {"me": self.epoch}
        with self.database.transaction() as connection:
            if (row := connection.execute(self._lock_row, me).first()) is None:
                raise LeaseLostError
            fenced = _Fenced(connection, *row[:2])
            if not 0 <= fenced.now - self._renewed <= leases.SILENT_S:
                self._steady_since = fenced.now
            yield fenced
            connection.execute(self._renew, {"room": self.room, **columns, **me})
        self._renewed = fenced.now

    def _save_heroes(self, fenced: _Fenced, checkpoint: Checkpoint) -> None:
        moved: list[dict[str, Any]] = []
        changed: list[dict[str, Any]] = []
        me = self.epoch
        for hero, (map_name, x, y, depth), data in checkpoint.heroes:
            row = {"hero": hero, "me": me, "map": map_name, "x": x, "y": y, "depth": depth}
            if data is None:
                moved.append(row)
            else:
                changed.append(row | {"data": data})
        released = [
            {
                "hero": hero,
                "me": me,
                "owner": None,
                "entrance": entrance,
                "token": token and digest(token),
                "expected_until": fenced.now + (leases.EXPECTED_S if token else 0),
            }
            for hero, token, entrance in checkpoint.releases
        ]
        for rows in (moved, changed, released):
            if rows:
                fenced.connection.execute(_CHANGE_HERO, rows)

    def _save_world(self, connection: sa.Connection, checkpoint: Checkpoint) -> None:
        if checkpoint.world:
            data = read_data(connection.scalars(_LOCK_WORLD).one())
            for key, (before, after) in checkpoint.world.items():
                # Outside a transaction the first writer wins, so none undoes what it has not seen.
                if checkpoint.releases_world or _holds(data, key, before):
                    put(data, key, after)
                elif not _holds(data, key, after) and key not in self._contested:
                    self._contested.add(key)
                    warn_of_lost_change(key)
            connection.execute(_EDIT_WORLD, {"data": write_data(data)})
        if checkpoint.releases_world:
            connection.execute(_FREE_WORLD, {"me": self.epoch})

    def _end_expired_leases(self, connection: sa.Connection, now: float) -> None:
        # If this process could not renew, perhaps nobody could: the database may have been away.
        if now - self._steady_since < leases.LEASE_S:
            return
        limits = {"before": now - leases.LEASE_S, "me": self.epoch}
        for epoch in connection.scalars(_EXPIRED, limits).all():
            self.database.disconnect(connection, epoch)
            still = _EXPIRED.where(processes.c.epoch == epoch).with_for_update(skip_locked=True)
            if connection.scalar(still, limits):
                leases.end_lease(connection, epoch, now)
                self.database.wake_others(connection)


def _holds(data: Data, key: str, text: str | None) -> bool:
    return key not in data if text is None else key in data and data[key] == json.loads(text)
