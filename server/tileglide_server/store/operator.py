"""What an operator can do to a store, whether or not servers are running on it.

It never writes what a process owns. To change a hero it locks the row against logins, asks the
hero's process to let it go, and waits until that process has saved it for the last time.
"""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from secrets import token_bytes
from typing import Any, NamedTuple

import sqlalchemy as sa

from tileglide_server.admission import folded, hero_identity, hero_mark
from tileglide_server.bans import Ban
from tileglide_server.saved import Texts, check_hero, encode
from tileglide_server.store import leases, notices, rows, schema
from tileglide_server.store.database import Database, revision_of
from tileglide_server.store.errors import StoreError
from tileglide_server.store.records import Message, SavedPlace, Topic
from tileglide_server.store.schema import heroes, messages, processes, secrets
from tileglide_server.store.secrets import (
    add_secrets,
    code_digest,
    forget_oldest,
    new_recovery_code,
    read_keys,
)

# A process reads its messages every second, and the lease of one that is dead runs out in five.
PATIENCE_S = 12.0
_LOOK_EVERY_S = 0.1
_Hero = sa.Row[Any]


class HeroReport(NamedTuple):
    """A hero as it was last saved."""

    name: str
    identity: str | None
    """None for a guest."""
    place: SavedPlace
    server: str | None
    """The URL of the process that plays it."""
    data: Texts


class Operator:
    """Every method raises StoreError, with a message for the operator."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def check_version(self) -> None:
        """Raises StoreError unless the store's tables are today's."""
        with self._database.transaction() as connection:
            revision = revision_of(connection)
        if not revision:
            raise StoreError("no server has used this store yet")
        if revision < schema.REVISION:
            raise StoreError("the store is from an older tileglide: start the server on it first")

    def players(self) -> list[HeroReport]:
        """Everybody who is in the game, without their data."""
        with self._database.transaction() as connection:
            running = self._running(connection)
            playing = self._playing(connection, running)
        return [_report(hero, running, Texts()) for hero in playing]

    def hero(self, name: str) -> HeroReport:
        """One hero that is kept."""
        with self._database.transaction() as connection:
            hero = _owned(connection, name)
            data = rows.read_heroes(connection, [hero.id])[hero.id]
            return _report(hero, self._running(connection), data)

    def announce(self, text: str) -> None:
        """Adds a line to every player's chat."""
        with self._database.transaction() as connection:
            if not self._running(connection):
                raise StoreError("no server is running on this store")
            self._send(connection, [Topic.CHAT, "", text])

    def kick(self, name: str, reason: str) -> None:
        """Removes everybody of that name from the game."""
        with self._database.transaction() as connection:
            if not self._playing_as(connection, name):
                raise StoreError(f"nobody called {name!r} is playing")
            sent = self._send(connection, [Topic.KICK, name, reason])
        self._await_reading(sent)

    def ban(self, name: str, reason: str, seconds: float | None, *, with_address: bool) -> None:
        """Bans a hero and its keys and accounts. A guest has none, so it needs `with_address`."""
        with self._database.transaction() as connection:
            found = self._playing_as(connection, name) or [_owned(connection, name)]
            marks = set[bytes]().union(*read_keys(connection, [it.id for it in found]).values())
            marks |= {hero_mark(hero.account, hero.name) for hero in found if hero.account}
            if with_address:
                if not (addresses := {hero.address for hero in found if hero.address}):
                    raise StoreError(f"no address is known for {name!r}: leave out --address")
                marks |= addresses
            if not marks:
                raise StoreError(f"{name!r} is a guest with no key: only --address can ban it")
            ban = Ban(found[0].name, frozenset(marks), reason, seconds)
            sent = self._set_ban(connection, name, ban.joined_to(self._ban_on(connection, name)))
        self._await_reading(sent)

    def unban(self, name: str) -> None:
        """Lifts the ban on a name."""
        with self._database.transaction() as connection:
            if self._ban_on(connection, name) is None:
                raise StoreError(f"{name!r} is not banned")
            sent = self._set_ban(connection, name, None)
        self._await_reading(sent)

    def bans(self) -> list[Ban]:
        """Those that still hold."""
        with self._database.transaction() as connection:
            return notices.read_bans(connection, self._now(connection))

    def edit(self, name: str, path: Sequence[str], text: str | None) -> None:
        """Sets the JSON at a path of a hero's data, or deletes it if `text` is None."""

        def edited(connection: sa.Connection, hero: _Hero) -> str | None:
            texts = rows.read_heroes(connection, [hero.id])[hero.id]
            others = {key: each for key, each in texts.items() if key != path[0]}
            try:
                new = _edited(texts.get(path[0]), path, text)
                check_hero(rows.values_of(others if new is None else {**others, path[0]: new}))
            except (TypeError, ValueError, RecursionError) as error:
                raise StoreError(str(error)) from None
            return new

        def change(connection: sa.Connection, hero: _Hero) -> None:
            rows.write_heroes(connection, [(hero.id, {path[0]: edited(connection, hero)})])

        # A trial on the last save, so that a mistyped command disconnects nobody.
        with self._database.transaction() as connection:
            edited(connection, _owned(connection, name))
        self._change(name, change)

    def delete(self, name: str) -> None:
        """Deletes a hero for good, which frees its name."""
        delete = heroes.delete().where(heroes.c.id == sa.bindparam("hero"))
        self._change(name, lambda connection, hero: connection.execute(delete, {"hero": hero.id}))

    def recovery_code(self, name: str, *, revoke: bool) -> str:
        """Makes a code for a hero. With `revoke`, nothing else opens the hero any more."""
        code = new_recovery_code(token_bytes)

        def add(connection: sa.Connection, hero: _Hero) -> None:
            if revoke:
                connection.execute(secrets.delete().where(secrets.c.hero == hero.id))
                connection.execute(heroes.update().where(heroes.c.id == hero.id).values(token=None))
            add_secrets(connection, [(hero.id, code_digest(code))], is_code=True)
            forget_oldest(connection, [hero.id], is_code=True)

        if revoke:
            self._change(name, add)
        else:
            with self._database.transaction() as connection:
                add(connection, _owned(connection, name))
        return code

    def back_up(self, path: Path) -> None:
        """Writes the world, as of one save, to a file that does not exist yet."""
        if path.exists():
            raise StoreError(f"{path} exists already")
        if not path.parent.is_dir():
            raise StoreError(f"there is no folder {path.parent}")
        self._database.back_up(path)

    def _change(self, name: str, change: Callable[[sa.Connection, _Hero], object]) -> None:
        """Makes a change to a hero, at a moment when no process plays it."""
        began = time.monotonic()
        while (waited_s := time.monotonic() - began) < PATIENCE_S:
            with self._database.transaction() as connection:
                hero, now = _owned(connection, name), self._now(connection)
                row = heroes.update().where(heroes.c.id == hero.id)
                if not _is_played(hero):
                    connection.execute(row.values(locked_until=None))
                    change(connection, hero)
                    return
                # The lock runs out by itself if this command is interrupted.
                connection.execute(row.values(locked_until=now + 2 * leases.RENEWAL_S))
                self._send(connection, [Topic.RELEASE, hero.id])
            # After an outage, a process needs a moment to renew its lease.
            if waited_s > leases.SILENT_S or not self._database.is_shared:
                self._end_if_dead(hero.owner)
            time.sleep(_LOOK_EVERY_S)
        raise StoreError(f"the server that plays {name!r} has not let it go, so nothing is changed")

    def _end_if_dead(self, epoch: int) -> None:
        silence = sa.select(self._database.now - processes.c.renewed)
        with self._database.transaction() as connection:
            query = silence.where(processes.c.epoch == epoch).with_for_update(skip_locked=True)
            silent_s = connection.scalar(query)
            if silent_s is not None and not self._database.is_running(silent_s):
                leases.end_lease(connection, epoch, self._now(connection))

    def _now(self, connection: sa.Connection) -> float:
        return connection.scalars(sa.select(self._database.now)).one()

    def _running(self, connection: sa.Connection) -> dict[int, str]:
        return leases.read_running(connection, self._database)

    def _playing(self, connection: sa.Connection, running: dict[int, str]) -> Sequence[_Hero]:
        query = heroes.select().where(heroes.c.owner.in_(running)).order_by(heroes.c.name)
        return connection.execute(query).all()

    def _playing_as(self, connection: sa.Connection, name: str) -> list[_Hero]:
        playing = self._playing(connection, self._running(connection))
        return [hero for hero in playing if folded(hero.name) == folded(name)]

    def _ban_on(self, connection: sa.Connection, name: str) -> Ban | None:
        bans = notices.read_bans(connection, self._now(connection))
        return next((ban for ban in bans if folded(ban.name) == folded(name)), None)

    def _set_ban(self, connection: sa.Connection, name: str, ban: Ban | None) -> Sequence[int]:
        notices.write_bans(connection, {folded(name): ban}, self._now(connection))
        return self._send(connection, [Topic.BANS])

    def _send(self, connection: sa.Connection, message: Message) -> Sequence[int]:
        """Returns the IDs of the messages that running processes have yet to read."""
        notices.send(connection, [message])
        self._database.wake_others(connection)
        running = messages.c.recipient.in_(self._running(connection))
        return connection.scalars(sa.select(messages.c.id).where(running)).all()

    def _await_reading(self, sent: Sequence[int]) -> None:
        began = time.monotonic()
        while time.monotonic() - began < PATIENCE_S:
            with self._database.transaction() as connection:
                unread = (
                    messages.c.id.in_(sent),
                    messages.c.recipient.in_(self._running(connection)),
                )
                if not connection.scalar(sa.select(sa.exists().where(*unread))):
                    return
            time.sleep(_LOOK_EVERY_S)
        raise StoreError("a server has not answered; it will obey as soon as it does")


def _owned(connection: sa.Connection, name: str) -> _Hero:
    query = heroes.select().where(heroes.c.folded_name == folded(name))
    if (hero := connection.execute(query.with_for_update(key_share=True)).first()) is None:
        raise StoreError(f"no hero is called {name!r}")
    return hero


def _is_played(hero: _Hero) -> bool:
    return hero.owner is not None and hero.expected_until is None


def _report(hero: _Hero, running: dict[int, str], data: Texts) -> HeroReport:
    identity = hero.account and hero_identity(hero.account, hero.name)
    place = SavedPlace(hero.map, hero.x, hero.y, hero.depth)
    return HeroReport(hero.name, identity, place, running.get(hero.owner), data)


def _edited(old: str | None, path: Sequence[str], text: str | None) -> str | None:
    """The new JSON of the path's top-level key."""
    top = path[0]
    if len(path) == 1 and old is not None and text is None:
        return None  # The old value is not parsed, so a damaged one can be deleted.
    values = rows.values_of({top: old}) if old is not None and len(path) > 1 else {}
    inside = values
    for key in path[:-1]:
        if not isinstance(inside := inside.setdefault(key, {}), dict):
            raise StoreError(f"{key!r} is not a dict, so it has no keys: set it as a whole")
    if text is not None:
        inside[path[-1]] = rows.values_of({top: text})[top]
    elif path[-1] in inside:
        del inside[path[-1]]
    else:
        raise StoreError(f"this hero's data has no {' '.join(path)!r}")
    return encode(values[top])
