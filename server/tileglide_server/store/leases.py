"""Who is alive. A process owns heroes and regions for as long as its row exists.

Every transaction that changes what a process owns begins by locking that row, and another process
ends a lease by deleting it. So a process that was given up for dead can write nothing at all, and
never half of a trade.
"""

import sqlalchemy as sa

from tileglide_server.store.database import Database
from tileglide_server.store.directory import Directory, Process
from tileglide_server.store.records import GameSettings
from tileglide_server.store.schema import heroes, homes, processes

RENEWAL_S = 1.0
# Five renewals, and short enough that a dead process's players are back within 10 s.
LEASE_S = 5.0
# A process that has missed a renewal or two is sent nobody.
SILENT_S = 2.5
# How long a hero between processes waits for its player. Its token is good for as long.
EXPECTED_S = 40.0

_OVERDUE = (
    sa.select(heroes.c.id)
    .where(heroes.c.expected_until <= sa.bindparam("now"))
    .limit(5000)
    .with_for_update(skip_locked=True)
)
_NOT_EXPECTED = dict.fromkeys(["owner", "token", "expected_until", "invitation"])
_PROCESSES = sa.select(processes.c.epoch, processes.c.url, processes.c.room, processes.c.renewed)
_HOMES = sa.select(homes.c.region, homes.c.owner)
_CROWDS = (
    sa.select(heroes.c.owner, heroes.c.map, sa.func.count())
    .where(heroes.c.owner.is_not(None))
    .group_by(heroes.c.owner, heroes.c.map)
)
_IS_GUEST = heroes.c.account.is_(None)
_PLAYERS = (
    sa.select(_IS_GUEST, sa.func.aggregate_strings(heroes.c.name, "\n"))
    .where(heroes.c.owner.is_not(None), heroes.c.owner != sa.bindparam("me"))
    .group_by(_IS_GUEST)
)


def end_lease(connection: sa.Connection, epoch: int, now: float) -> None:
    """Frees all that a process owns. Its players' tokens stay good for a while."""
    owned = heroes.update().where(heroes.c.owner == epoch)
    connection.execute(owned.values(owner=None, expected_until=now + EXPECTED_S))
    connection.execute(processes.delete().where(processes.c.epoch == epoch))


def stop_expecting(connection: sa.Connection, now: float) -> None:
    """Ends the visits of players who have not come back. Nothing is kept of a guest."""
    if ids := connection.scalars(_OVERDUE, {"now": now}).all():
        theirs = heroes.c.id.in_(ids)
        connection.execute(heroes.delete().where(theirs, heroes.c.account.is_(None)))
        connection.execute(heroes.update().where(theirs).values(_NOT_EXPECTED))


def read_directory(
    connection: sa.Connection, settings: GameSettings, here: int, now: float
) -> Directory:
    """Reads the directory, without the players' names."""
    found = {
        epoch: Process(epoch, url, room, epoch == here or now - renewed < SILENT_S)
        for epoch, url, room, renewed in connection.execute(_PROCESSES)
    }
    for each in found.values():
        # Most likely this process's own past. Whoever was sent there would only come back.
        if each.epoch != here and here in found and each.url == found[here].url:
            each.is_responsive = False
    for owner, map_name, count in connection.execute(_CROWDS):
        if owner in found:
            found[owner].heroes[settings.region_of(map_name)] += count
    return Directory(here, found, read_homes(connection))


def read_running(connection: sa.Connection, database: Database) -> dict[int, str]:
    """The URL of each process that may be running, by its epoch."""
    query = sa.select(processes.c.epoch, processes.c.url, database.now - processes.c.renewed)
    found = connection.execute(query)
    return {epoch: url for epoch, url, silent_s in found if database.is_running(silent_s)}


def read_homes(connection: sa.Connection) -> dict[str, int]:
    """The epoch of the process that runs each region's first copy."""
    return dict(connection.execute(_HOMES).all())


def read_players(connection: sa.Connection, here: int) -> list[tuple[str, bool]]:
    """Everybody on the other processes, as two long texts: a row for each would cost far more."""
    rows = connection.execute(_PLAYERS, {"me": here})
    return sorted((name, bool(guest)) for guest, names in rows for name in names.split("\n"))
