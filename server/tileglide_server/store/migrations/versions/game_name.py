"""Records which game a store belongs to."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.add_column("tileglide_world", sa.Column("game", sa.Text))
