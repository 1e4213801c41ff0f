"""A process's transactions. Each blocks, and may be repeated when its fate is unknown."""

import contextlib
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple, Self

import sqlalchemy as sa

from tileglide_server.admission import digest
from tileglide_server.bans import Ban
from tileglide_server.saved import Texts
from tileglide_server.store import leases, notices, rows
from tileglide_server.store.claims import Claims
from tileglide_server.store.database import Database
from tileglide_server.store.directory import Directory
from tileglide_server.store.errors import LeaseLostError, StoreError, StoreMigratedError
from tileglide_server.store.records import (
    Checkpoint,
    Claim,
    GameSettings,
    News,
    Outcome,
    Poll,
    Topic,
)
from tileglide_server.store.schema import hero_data, heroes, homes, instances, processes, world
from tileglide_server.store.secrets import add_secrets, forget_oldest
from tileglide_server.store.upgrade import set_up

# A process that has just joined cannot know whether the database was away. The others try again
# four times a second, so this is long enough for them to renew.
_NEWCOMER_PATIENCE_S = 2.0

_ME: sa.BindParameter[int] = sa.bindparam("me")
_MINE = processes.c.epoch == _ME
_OWN_HERO = heroes.c.id == sa.bindparam("hero"), heroes.c.owner == _ME
_CHANGE_HERO = heroes.update().where(*_OWN_HERO)
_FORGET_HERO = heroes.delete().where(*_OWN_HERO)
_CLOSE_INSTANCE = instances.delete().where(
    instances.c.code == sa.bindparam("closed"), instances.c.owner == _ME
)
_EXPIRED = sa.select(processes.c.epoch).where(processes.c.renewed < sa.bindparam("before"), ~_MINE)
_IS_ALONE = ~sa.exists().where(~_MINE)
_IS_NEXT = ~sa.exists().where(
    ~_MINE,
    processes.c.waiting_since < sa.bindparam("since"),
    processes.c.renewed > sa.bindparam("silent"),
)
_TAKE_TURN = world.update().where(world.c.holder.is_(None)).values(holder=_ME)
_TAKE_IF_ALONE, _TAKE_IF_NEXT = _TAKE_TURN.where(_IS_ALONE), _TAKE_TURN.where(_IS_NEXT)
_CHANGE_WORLD = world.update().where(world.c.holder == _ME)
_WORLD = sa.select(world.c.edition, world.c.holder, _IS_ALONE)


class _Fenced(NamedTuple):
    """A transaction that holds this process's row."""

    connection: sa.Connection
    now: float
    checkpoint: int


class Store:
    """An open store, for one process. Use it from one thread at a time.

    Opening checks it and migrates it. A migration is committed only by `join`, or by a `with`
    block that ends well, so a game that fails to start leaves the store as it was.

    Every method raises StoreError if the database fails, and those after `join` raise
    LeaseLostError once this process has been given up for dead.
    """

    def __init__(self, database: Database, settings: GameSettings) -> None:
        self.database, self.settings = database, settings
        self.epoch = 0
        self.url = ""
        self.room = 0
        """The most heroes that this process takes, as its next transaction will publish."""
        try:
            with contextlib.ExitStack() as stack:
                connection = stack.enter_context(database.transaction(is_long=True))
                self.opened = set_up(database, connection, settings)
                migration = stack.pop_all() if self.opened.was_migrated else contextlib.ExitStack()
        except StoreError as error:
            raise type(error)(f"cannot use the store {database.name}: {error}") from None
        self._migration = migration
        self._lock_row = (
            sa.select(database.now, processes.c.checkpoint, database.signature)
            .where(_MINE)
            .with_for_update(key_share=True)
        )
        self._renew = processes.update().where(_MINE).values(renewed=database.now)
        self._renewed = self._steady_since = 0.0
        self._waiting_since: float | None = None

    @property
    def saved(self) -> Texts:
        """The world's data as it was at the opening, to give to the `Server`."""
        return self.opened.world

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with contextlib.closing(self.database):
            self._migration.__exit__(*error)  # type: ignore[arg-type]

    def commit_migration(self) -> None:
        """Makes a migration final, if the opening made one."""
        self._migration.close()

    def join(self) -> list[Ban]:
        """Takes a lease under a new epoch, and returns the bans."""
        self.commit_migration()
        with self.database.transaction() as connection:
            query = sa.select(world.c.saved_version, self.database.now).with_for_update(read=True)
            version, now = connection.execute(query).one()
            if version != self.settings.saved_version:
                raise StoreMigratedError(f"the store now has saved_version {version}")
            added = connection.execute(
                processes.insert().values(url=self.url, room=self.room, renewed=now, checkpoint=0)
            )
            bans = notices.read_bans(connection, now)
            self.database.wake_others(connection)
        assert added.inserted_primary_key is not None
        self.epoch, self._renewed, self._waiting_since = added.inserted_primary_key[0], now, None
        self._steady_since = now - leases.LEASE_S + _NEWCOMER_PATIENCE_S
        return bans

    def read_world(self) -> tuple[int, Texts]:
        """An edition, and all of the world's data, which is at least as new."""
        with self.database.transaction() as connection:
            return connection.scalars(sa.select(world.c.edition)).one(), rows.read_world(connection)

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
        with self._fenced(checkpoint=checkpoint.number) as (connection, now, written):
            if written >= checkpoint.number:
                return
            self._save_heroes(connection, checkpoint, now)
            if checkpoint.world or checkpoint.ends_turn:
                self._save_world(connection, checkpoint)
            if checkpoint.instances:
                self._save_instances(connection, checkpoint.instances)
            messages = checkpoint.messages
            if checkpoint.bans:
                notices.write_bans(connection, checkpoint.bans, now)
                messages = [*messages, [Topic.BANS]]
            if messages:
                notices.send(connection, messages, sender=self.epoch)
            if messages or checkpoint.ends_turn:
                self.database.wake_others(connection)

    def claim(self, claims: Sequence[Claim], regions: Collection[str] = ()) -> list[Outcome]:
        """Settles claims to heroes, and becomes the home of those `regions` that have none."""
        with self._fenced() as (connection, now, _):
            directory = self._read_directory(connection, now)
            return Claims(connection, self.settings, directory, now).settle(claims, regions)

    def poll(self, poll: Poll) -> News:
        """Reads what others have done, and takes the turn at the world's data if that is due."""
        with self._fenced() as (connection, now, _):
            directory = self._tend_leases(connection, now) if poll.is_heartbeat else None
            messages = notices.receive(connection, self.epoch, poll.handled)
            topics = {message[0] for each in messages.values() for message in each}
            bans = notices.read_bans(connection, now) if Topic.BANS in topics else None
            me = {"me": self.epoch}
            # Turns go in the order of asking, so that a busy process cannot starve the others.
            since = (self._waiting_since or now) if poll.wants_turn else None
            if since is None:
                connection.execute(_TAKE_IF_ALONE, me)
            else:
                queue = {"since": since, "silent": now - leases.SILENT_S}
                connection.execute(_TAKE_IF_NEXT, {**me, **queue})
            edition, holder, is_alone = connection.execute(_WORLD, me).one()
            self._waiting_since = None if holder == self.epoch else since
            changes = rows.read_world_changes(connection, poll.edition, edition)
        return News(edition, changes, holder == self.epoch, is_alone, directory, messages, bans)

    def has_instance_elsewhere(self, code: str) -> bool:
        """Whether another process runs the instance with a code, and can take a hero."""
        with self._fenced() as (connection, now, _):
            owner = connection.scalar(sa.select(instances.c.owner).where(instances.c.code == code))
            if owner is None or owner == self.epoch:
                return False
            host = self._read_directory(connection, now).processes.get(owner)
            return host is not None and host.has_room

    def best_heroes(
        self, path: Sequence[str], count: int, *, lowest: bool
    ) -> list[tuple[str, int | float]]:
        """The names and numbers of the heroes with the highest number at a path of their data."""
        with_key = hero_data.c.key_hash == rows.key_columns(path[0])["key_hash"]
        scores = sa.select(hero_data.c.hero).where(with_key)
        scores = self.database.number_in(scores, hero_data.c.value, path[1:])
        number = scores.selected_columns.number
        order = number.asc() if lowest else number.desc()
        best = scores.order_by(order.nulls_last(), hero_data.c.hero).limit(count).subquery()
        query = sa.select(heroes.c.id, heroes.c.name, best.c.number)
        query = query.join(best, best.c.hero == heroes.c.id)
        with self._fenced() as fenced:
            found = [row for row in fenced.connection.execute(query) if row.number is not None]
        found.sort(key=lambda row: (row.number if lowest else -row.number, row.id))
        return [(row.name, _as_saved(row.number)) for row in found]

    @contextlib.contextmanager
    def _fenced(self, **columns: int) -> Iterator[_Fenced]:
        """Every transaction proves that the lease still stands, and renews it."""
        me = {"me": self.epoch}
        with self.database.transaction() as connection:
            if (row := connection.execute(self._lock_row, me).first()) is None:
                raise LeaseLostError
            fenced = _Fenced(connection, *row[:2])
            if not 0 <= fenced.now - self._renewed <= leases.LEASE_S - leases.RENEWAL_S:
                self._steady_since = fenced.now
            yield fenced
            # A SQLite file has a lock in place of a lease, so an idle server writes nothing.
            if columns or self.database.is_shared:
                published = {"room": self.room, "waiting_since": self._waiting_since}
                connection.execute(self._renew, {**published, **columns, **me})
        self._renewed = fenced.now

    def _read_directory(self, connection: sa.Connection, now: float) -> Directory:
        directory = leases.read_directory(connection, self.settings, self.epoch, now)
        directory.processes[self.epoch].room = self.room
        return directory

    def _save_heroes(self, connection: sa.Connection, checkpoint: Checkpoint, now: float) -> None:
        me, saves = self.epoch, sorted(checkpoint.heroes, key=lambda each: each.id)
        moved = [{"hero": each.id, "me": me, **each.place._asdict()} for each in saves]
        rows.execute_for_each(connection, _CHANGE_HERO, moved)
        rows.write_heroes(connection, ((each.id, each.data) for each in saves))
        add_secrets(connection, checkpoint.recovery_codes, is_code=True)
        forget_oldest(connection, {hero for hero, _ in checkpoint.recovery_codes}, is_code=True)
        released = [
            {
                "hero": hero,
                "me": me,
                "owner": None,
                "entrance": entrance,
                "token": token and digest(token),
                "expected_until": token and now + leases.EXPECTED_S,
            }
            for hero, token, entrance, is_forgotten in checkpoint.releases
            if not is_forgotten
        ]
        rows.execute_for_each(connection, _CHANGE_HERO, released)
        forgotten = [{"hero": it.id, "me": me} for it in checkpoint.releases if it.is_forgotten]
        rows.execute_for_each(connection, _FORGET_HERO, forgotten)

    def _save_world(self, connection: sa.Connection, checkpoint: Checkpoint) -> None:
        holder = None if checkpoint.ends_turn else self.epoch
        turn = {"me": self.epoch, "holder": holder, "edition": checkpoint.edition}
        if not connection.execute(_CHANGE_WORLD, turn).rowcount:
            raise LeaseLostError  # Only a database that has lost commits can take a turn back.
        rows.write_world(connection, checkpoint.world, checkpoint.edition)

    def _save_instances(self, connection: sa.Connection, codes: dict[str, bool]) -> None:
        opened = [{"code": code, "owner": self.epoch} for code, is_open in codes.items() if is_open]
        closed = [{"closed": code, "me": self.epoch} for code in codes if not codes[code]]
        insert = rows.insert(connection, instances).on_conflict_do_nothing()
        rows.execute_for_each(connection, insert, opened)
        rows.execute_for_each(connection, _CLOSE_INSTANCE, closed)

    def _tend_leases(self, connection: sa.Connection, now: float) -> Directory | None:
        """Ends what has run out, and returns the directory if other processes can be in it."""
        if not self.database.is_shared:
            leases.stop_expecting(connection, now)
            return None
        self._end_expired_leases(connection, now)
        leases.stop_expecting(connection, now)
        directory = self._read_directory(connection, now)
        if surplus := directory.surplus_homes(self.settings.region_capacity):
            connection.execute(homes.delete().where(homes.c.region.in_(surplus)))
            directory.homes = {it: who for it, who in directory.homes.items() if it not in surplus}
        if len(directory.processes) > 1:
            directory.players = leases.read_players(connection, self.epoch)
        return directory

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


def _as_saved(number: int | float | Decimal) -> int | float:
    if isinstance(number, Decimal):
        return int(number) if number.as_tuple().exponent == 0 else float(number)
    return number
