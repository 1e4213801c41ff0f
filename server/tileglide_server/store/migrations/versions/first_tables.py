"""The first tables. Revisions are numbered from 1, and a released one is never edited."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None

_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")
_PROCESS = "tileglide_processes.epoch"


def upgrade() -> None:
    op.create_table(
        "tileglide_processes",
        sa.Column("epoch", _ID, primary_key=True),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("room", sa.Integer, nullable=False),
        sa.Column("renewed", sa.Double, nullable=False),
        sa.Column("checkpoint", sa.BigInteger, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "tileglide_heroes",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("folded_name", sa.Text, unique=True),
        sa.Column("account", sa.LargeBinary),
        sa.Column("token", sa.LargeBinary, unique=True),
        sa.Column("owner", _ID, sa.ForeignKey(_PROCESS), index=True),
        sa.Column("expected_until", sa.Double, index=True),
        sa.Column("entrance", sa.Integer, nullable=False),
        sa.Column("map", sa.Text, nullable=False),
        sa.Column("x", sa.Integer, nullable=False),
        sa.Column("y", sa.Integer, nullable=False),
        sa.Column("depth", sa.Integer, nullable=False),
        sa.Column("data", sa.Text, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "tileglide_homes",
        sa.Column("region", sa.Text, primary_key=True),
        sa.Column("owner", _ID, sa.ForeignKey(_PROCESS, ondelete="CASCADE"), nullable=False),
    )
    op.create_table(
        "tileglide_world",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("saved_version", sa.Integer, nullable=False),
        sa.Column("data", sa.Text, nullable=False),
        sa.Column("edition", sa.BigInteger, nullable=False),
        sa.Column("holder", _ID, sa.ForeignKey(_PROCESS, ondelete="SET NULL")),
    )
    op.create_table(
        "tileglide_messages",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("recipient", _ID, sa.ForeignKey(_PROCESS, ondelete="CASCADE"), nullable=False),
        sa.Column("body", sa.Text, nullable=False),
    )
