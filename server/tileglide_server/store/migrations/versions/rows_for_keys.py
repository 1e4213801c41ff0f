"""Gives saved data a row for each key, and adds further keys, bans, instances and the game's ID."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

from tileglide_server.store.errors import StoreError
from tileglide_server.store.names import skeleton
from tileglide_server.store.rows import key_columns

revision = "3"
down_revision = "2"

_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")
_HEROES_AT_A_TIME = 500


def upgrade() -> None:
    connection = op.get_bind()
    world_text = connection.scalar(sa.text("SELECT data FROM tileglide_world")) or "{}"
    if (world_rows := _rows(world_text)) is None:
        raise StoreError("it is damaged: the world's data is not a JSON object")
    # SQLite alters a table by making it anew, which would delete the rows that refer to it.
    op.execute("CREATE TABLE tileglide_old AS SELECT id, name, account, data FROM tileglide_heroes")
    op.create_index("tileglide_old_id", "tileglide_old", ["id"])
    _alter_tables()
    hero_data, world_data = _create_tables()
    if world_rows:
        connection.execute(world_data.insert().values(edition=0), world_rows)
    op.execute(
        "INSERT INTO tileglide_secrets (hero, digest, is_code)"
        " SELECT id, account, 1 = 0 FROM tileglide_old WHERE account IS NOT NULL"
    )
    _split_heroes(connection, hero_data)
    op.drop_table("tileglide_old")


def _alter_tables() -> None:
    op.add_column("tileglide_processes", sa.Column("waiting_since", sa.Double))
    with op.batch_alter_table("tileglide_world") as world:
        world.drop_column("data")
        world.add_column(sa.Column("game_id", sa.Text))
        world.add_column(sa.Column("fingerprint", sa.Text))
    counted = {"sqlite_autoincrement": True}
    with op.batch_alter_table("tileglide_heroes", table_kwargs=counted) as heroes:
        heroes.drop_column("data")
        heroes.add_column(sa.Column("skeleton", sa.Text))
        heroes.add_column(sa.Column("invitation", sa.Text))
        heroes.add_column(sa.Column("locked_until", sa.Double))
        heroes.add_column(sa.Column("address", sa.LargeBinary))
        heroes.add_column(sa.Column("founder", sa.LargeBinary))
        heroes.add_column(sa.Column("founded", sa.Double))
    op.create_index("ix_tileglide_heroes_skeleton", "tileglide_heroes", ["skeleton"], unique=True)
    op.create_index("ix_tileglide_heroes_founder", "tileglide_heroes", ["founder"])


def _create_tables() -> tuple[sa.Table, sa.Table]:
    def reference(name: str, target: str) -> sa.Column[int]:
        return sa.Column(name, _ID, sa.ForeignKey(target, ondelete="CASCADE"), nullable=False)

    op.create_table(
        "tileglide_secrets",
        sa.Column("id", _ID, primary_key=True),
        reference("hero", "tileglide_heroes.id"),
        sa.Column("digest", sa.LargeBinary, nullable=False, index=True),
        sa.Column("is_code", sa.Boolean, nullable=False),
        sa.UniqueConstraint("hero", "digest"),
    )
    op.create_table(
        "tileglide_instances",
        sa.Column("code", sa.Text, primary_key=True),
        reference("owner", "tileglide_processes.epoch"),
    )
    op.create_table(
        "tileglide_bans",
        sa.Column("folded_name", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("marks", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("until", sa.Double),
    )
    op.drop_table("tileglide_messages")  # It is empty, as no process runs.
    op.create_table(
        "tileglide_messages",
        sa.Column("id", _ID, primary_key=True),
        reference("recipient", "tileglide_processes.epoch"),
        sa.Column("body", sa.Text, nullable=False),
        sqlite_autoincrement=True,
    )
    hero_data = op.create_table(
        "tileglide_hero_data",
        sa.Column("id", _ID, primary_key=True),
        reference("hero", "tileglide_heroes.id"),
        sa.Column("key_hash", sa.LargeBinary, nullable=False, index=True),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("value", sa.Text, nullable=False),
        sa.UniqueConstraint("hero", "key_hash"),
    )
    world_data = op.create_table(
        "tileglide_world_data",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("key_hash", sa.LargeBinary, nullable=False, unique=True),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("value", sa.Text),
        sa.Column("edition", sa.BigInteger, nullable=False, index=True),
    )
    return hero_data, world_data


def _split_heroes(connection: sa.Connection, hero_data: sa.Table) -> None:
    page = sa.text("SELECT * FROM tileglide_old WHERE id > :last ORDER BY id LIMIT :most")
    set_skeleton = sa.text("UPDATE tileglide_heroes SET skeleton = :skeleton WHERE id = :hero")
    taken: set[str] = set()
    last = 0
    while heroes := connection.execute(page, {"last": last, "most": _HEROES_AT_A_TIME}).all():
        data: list[dict[str, Any]] = []
        skeletons = []
        for hero, name, account, text in heroes:
            if (rows := _rows(text)) is None:
                # It is kept for an operator to mend. As it is no JSON, its logins stay refused.
                rows = [{**key_columns("damaged"), "value": f"!{text}"}]
            data += ({**row, "hero": hero} for row in rows)
            # Owners of names that look alike all keep them. The first one stands for the look.
            if account is not None and (look := skeleton(name)) not in taken:
                taken.add(look)
                skeletons.append({"hero": hero, "skeleton": look})
        if data:
            connection.execute(hero_data.insert(), data)
        if skeletons:
            connection.execute(set_skeleton, skeletons)
        last = heroes[-1].id


def _rows(text: str) -> list[dict[str, Any]] | None:
    try:
        values = json.loads(text).items()
    except (ValueError, TypeError, RecursionError, AttributeError):
        return None
    return [
        {**key_columns(key), "value": json.dumps(value, separators=(",", ":"))}
        for key, value in values
    ]
