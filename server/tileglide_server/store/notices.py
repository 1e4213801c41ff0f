"""What processes and operators leave in the store for each other: messages and bans."""

import json
from collections.abc import Mapping, Sequence

import sqlalchemy as sa

from tileglide_server.bans import Ban
from tileglide_server.store.records import Message
from tileglide_server.store.rows import execute_for_each, insert
from tileglide_server.store.schema import bans, messages, processes

_INBOX = sa.select(messages.c.id, messages.c.body).where(messages.c.recipient == sa.bindparam("me"))


def send(connection: sa.Connection, sent: Sequence[Message], *, sender: int = 0) -> None:
    """Leaves messages for every process but their sender."""
    others = sa.select(processes.c.epoch, sa.literal(json.dumps(sent)))
    # Without the lock, a process that is just leaving would fail the whole transaction.
    others = others.where(processes.c.epoch != sender).with_for_update(read=True, key_share=True)
    connection.execute(messages.insert().from_select(["recipient", "body"], others))


def receive(
    connection: sa.Connection, epoch: int, handled: Sequence[int]
) -> dict[int, list[Message]]:
    """A process's messages, by ID. Each stays until it is `handled`, so none is lost on the way."""
    if handled:
        own = messages.c.recipient == epoch
        connection.execute(messages.delete().where(own, messages.c.id.in_(handled)))
    inbox = sorted(connection.execute(_INBOX, {"me": epoch}))
    return {number: json.loads(body) for number, body in inbox}


def read_bans(connection: sa.Connection, now: float) -> list[Ban]:
    """Those that still hold."""
    query = bans.select().where(bans.c.until.is_(None) | (bans.c.until > now))
    return [
        Ban(
            row.name,
            frozenset(map(bytes.fromhex, row.marks.split())),
            row.reason,
            None if row.until is None else row.until - now,
        )
        for row in connection.execute(query.order_by(bans.c.folded_name))
    ]


def write_bans(connection: sa.Connection, changes: Mapping[str, Ban | None], now: float) -> None:
    """Replaces or lifts the ban on each folded name, and forgets those that have run out."""
    is_over = bans.c.folded_name.in_(list(changes)) | (bans.c.until <= now)
    connection.execute(bans.delete().where(is_over))
    rows = [
        {
            "folded_name": name,
            "name": ban.name,
            "marks": " ".join(sorted(mark.hex() for mark in ban.marks)),
            "reason": ban.reason,
            "until": None if ban.left_s is None else now + ban.left_s,
        }
        for name, ban in changes.items()
        if ban is not None
    ]
    execute_for_each(connection, insert(connection, bans).on_conflict_do_nothing(), rows)
